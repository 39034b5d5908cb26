//! The bodies between snapshots, and those of a scene.

use std::{
    f64::consts::TAU,
    ops::ControlFlow,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use approx::assert_relative_eq;
use orrery_core::{Bodies, Vector3};
use orrery_sim::{
    Simulation,
    run::{Existing, Run},
    scene::Scene,
};
use orrery_viz::sources::{Playback, Shot, Source};

use super::{SIZE, circling, disc, film, light, moved, write_run};
use crate::{headless, total_red};

fn run(scene: &str, settings: &[&str], folder: &Path) {
    let scene = Scene::open(scene, settings).unwrap();
    Run::create(scene, folder, Existing::Refuse).unwrap().complete(&mut ()).unwrap();
}

fn simulated(scene: &str, settings: &[&str], time: f64) -> Bodies {
    let setup = Scene::open(scene, settings).unwrap().build().unwrap();
    let mut simulation = Simulation::new(setup.bodies, setup.units, setup.settings).unwrap();
    simulation.advance_to(time).unwrap();
    simulation.bodies().clone()
}

fn play(source: impl AsRef<Path>, settings: &[&str]) -> Playback {
    Playback::new(Source::open(source, settings).unwrap()).unwrap()
}

#[test]
fn orbits_are_followed_between_snapshots_forward_and_backward() {
    for direction in [1.0, -1.0] {
        let folder = tempfile::tempdir().unwrap();
        write_run(folder.path(), (0..=8).map(|step| direction * f64::from(step) / 8.0), circling);
        let mut playback = play(&folder, &[]);
        for time in [0.03, 0.999, 0.44].map(|time| direction * time) {
            // The cubic's error on a circle is at most the fourth power of the angle, over 384.
            let miss =
                playback.at(time).unwrap().positions().at(1) - circling(time).positions().at(1);
            assert!(miss.norm() < (TAU / 8.0).powi(4) / 384.0);
        }
        assert!(playback.at(direction * 1.01).is_err() && playback.notices().is_empty());
    }
}

#[test]
fn a_crowd_is_interpolated_by_id_while_some_leave() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), [0.0, 1.0], |time| {
        let mut bodies = moved(disc(200), |at| at * (1.0 + time));
        bodies.velocities_mut().copy_from(disc(200).positions());
        bodies.select(&Vec::from_iter((0..200).rev().filter(|index| time == 0.0 || index % 7 > 0)))
    });
    let field = play(&folder, &[]).at(0.25).unwrap();
    let mut pairs = field.positions().iter().zip(Vec::from_iter(disc(200).positions().iter()));
    assert!(pairs.all(|(found, start)| (found - start * 1.25).norm() < 1e-12));
}

#[test]
fn distant_snapshots_are_integrated_on_with_the_runs_own_forces() {
    let cases: [(_, &[_], _); 3] = [
        ("kozai", &["time.end=200", "output.trajectory=true"], 137.0),
        ("pythagorean", &["time.end=-9", "output.every=3"], -7.0),
        // An external field holds it in its orbit.
        (
            "stream",
            &[
                "count=100",
                "bodies.0.mass=1e-12",
                "time.end=0.4",
                "output.every=0.2",
                "time.step=1e-3",
            ],
            0.3,
        ),
    ];
    for (scene, settings, time) in cases {
        let folder = tempfile::tempdir().unwrap();
        run(scene, settings, folder.path());
        let (mut playback, truth) = (play(&folder, &[]), simulated(scene, settings, time));
        let field = playback.at(time).unwrap();
        let misses =
            field.positions().iter().zip(truth.positions().iter()).map(|(a, b)| (a - b).norm());
        let worst = misses.fold(0.0, f64::max);
        assert!(worst < 1e-8, "{scene}: {worst}");
        assert!(playback.notices().concat().contains("integrated on"), "{scene}");
    }
}

#[test]
fn orbits_are_not_invented_where_the_forces_are_unknown() {
    for gap in [0.14, 0.4, 1.0] {
        let folder = tempfile::tempdir().unwrap();
        write_run(folder.path(), [0.0, gap, 2.0 * gap], circling);
        let mut playback = play(&folder, &[]);
        assert_eq!(playback.at(0.7 * gap).unwrap().time(), gap);
        assert!(playback.notices()[0].contains("the nearest is shown"));
        assert_eq!(
            play(&folder, &["look.between=interpolate"]).at(gap / 2.0).unwrap().time(),
            gap / 2.0
        );
    }
}

#[test]
fn a_scene_plays_as_it_runs_in_any_order() {
    let settings = ["count=200", "time.end=1"];
    let mut playback = play("plummer", &settings);
    for time in [0.3, 1.0, 0.6] {
        assert_eq!(
            playback.at(time).unwrap().positions(),
            simulated("plummer", &settings, time).positions()
        );
    }
    assert!(playback.at(1.1).is_err());
}

#[test]
fn a_film_of_a_scene_is_framed_and_exposed_for_what_is_to_come() {
    let settings = ["count=3000", "time.end=0.5", "bodies.0.velocity=[40,0,0]"];
    let frame = film(Source::open("plummer", &settings).unwrap())(0.5);
    assert!((frame.camera.centre - Vector3::x() * 20.0).norm() < 0.5);
    let source = Source::open("plummer", &["count=3000", "time.end=0"]).unwrap();
    let ratio = frame.settings.exposure / film(source)(0.0).settings.exposure;
    assert!((0.5..2.0).contains(&ratio), "{ratio}");
}

#[test]
fn a_trail_lies_along_the_orbit_behind_its_body() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..=12).map(|step| f64::from(step) / 12.0), circling);
    let view = ["camera.width=4", "camera.centre=[0,0,0]", "camera.inclination=0"];
    // At half a turn the planet is on the left, and has come over the top.
    let top_and_bottom = |trail| {
        let mut film = film(Source::open(folder.path(), &[&view[..], &[trail]].concat()).unwrap());
        film(0.9);
        let frame = film(0.5);
        let image = headless().draw(&frame.layers(), &frame.camera, &frame.settings, SIZE).unwrap();
        [5, 85].map(|y| image.at(80, y)[2] > 20)
    };
    assert_eq!(top_and_bottom("look.trail=1"), [true, false]);
    assert_eq!(top_and_bottom("look.trail=0.2"), [false, false]);
    assert_eq!(top_and_bottom("look.trail=0"), [false, false]);
}

#[test]
fn a_trajectory_plays_as_its_snapshots_do() {
    let play = |gathers: &str, within: &str| {
        let folder = tempfile::tempdir().unwrap();
        run("plummer", &["count=30", "time.end=1", gathers], folder.path());
        let path =
            if within.is_empty() { folder.path().to_owned() } else { folder.path().join(within) };
        let source = Source::open(path, &[]).unwrap();
        assert_eq!(source.times().len(), 101);
        total_red(&light(&film(source)(0.555)))
    };
    let expected = play("output.trajectory=false", "");
    assert!(expected > 0.0);
    for within in ["", "trajectory.hdf5"] {
        assert_eq!(play("output.trajectory=true", within), expected);
    }
}

#[test]
fn the_trails_of_a_still_cost_only_the_orbits_that_they_show() {
    let system = "units = 'solar'\nbodies = [{ mass = 1 }, { mass = 1e-3, orbit = { a = 1 } }]";
    let view = ["camera.width=4", "camera.centre=[0,0,0]", "camera.inclination=0"];
    let scene = |end: f64| format!("{system}\n[time]\nend = {end}\n[output]\nevery = 3000");
    let folder = tempfile::tempdir().unwrap();
    Run::create(scene(30_000.0).parse().unwrap(), folder.path(), Existing::Refuse)
        .and_then(|run| run.complete(&mut ()))
        .unwrap();
    let picture = |mut playback: Playback| {
        let (steps, mut gpu) = (Arc::new(AtomicUsize::new(0)), headless());
        let counter = steps.clone();
        playback.watch(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            ControlFlow::Continue(())
        });
        let shot = Shot::plan(&mut playback, 3e4..=3e4, SIZE, |a, b, c, d| gpu.measure(a, b, c, d));
        (light(&shot.unwrap().frame(playback.at(3e4).unwrap())), steps.load(Ordering::Relaxed))
    };
    let (traced, steps) = picture(play(&folder, &view));
    assert!((10..100).contains(&steps), "{steps}");
    // The ring is where the planet has been, 40 pixels from the middle. The star's haze falls outward.
    let on_circle = |radius: f64, step: u32| {
        let (sin, cos) = (f64::from(step) * TAU / 24.0).sin_cos();
        traced.at((80.0 + radius * cos) as u32, (45.0 + radius * sin) as u32).green
    };
    let lit = (0..24).filter(|&step| on_circle(40.0, step) > 10.0 * on_circle(30.0, step)).count();
    assert!(lit >= 20, "{lit}");

    // A scene takes too many steps on the way to record them all, and is traced back too.
    let source = Source::of_scene(scene(30_000.0).parse().unwrap(), &view).unwrap();
    let (simulated, _) = picture(Playback::new(source).unwrap());
    assert_relative_eq!(total_red(&simulated), total_red(&traced), max_relative = 0.01);
}
