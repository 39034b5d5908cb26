//! What is chosen for the user: sizes, colours, the camera and the exposure.

use std::{f64::consts::TAU, path::Path};

use approx::assert_relative_eq;
use orrery_core::{Bodies, Body, Species, Units, Vec3Array, Vector3};
use orrery_sim::{
    io::{self, Header, RunFolder},
    run::{Existing, Run},
    scene::Scene,
};
use orrery_viz::{
    Camera, Colour, Image, Points, Size,
    sources::{Playback, Shot, Source, neighbour_sizes},
};

use crate::{difference, headless, plain, total_red};

const SIZE: Size = Size::new(160, 90);

/// A sunflower: an even disc of radius 1 in the plane z = 0.
fn disc(count: usize) -> Bodies {
    let body = |i: usize| {
        let (radius, angle) = (((i as f64 + 0.5) / count as f64).sqrt(), 2.399_963 * i as f64);
        let position = [radius * angle.cos(), radius * angle.sin(), 0.0];
        Body { species: Species::Disc, ..Body::new(1.0, position, [0.0; 3]) }
    };
    (0..count).map(body).collect()
}

fn moved(
    mut bodies: Bodies,
    motion: impl Fn(Vector3<f64>) -> Vector3<f64> + Sync + Send,
) -> Bodies {
    bodies.positions_mut().par_update(|_, position| motion(position));
    bodies
}

fn write_run(folder: &Path, times: impl IntoIterator<Item = f64>, bodies: impl Fn(f64) -> Bodies) {
    for (number, time) in times.into_iter().enumerate() {
        let path = RunFolder::new(folder).snapshot_path(number);
        io::write(path, &Header::new(time, Units::GALACTIC), &bodies(time)).unwrap();
    }
}

fn plan(source: Source) -> (Playback, Shot) {
    let (times, mut gpu) = (source.start()..=source.end(), headless());
    let mut playback = Playback::new(source).unwrap();
    let shot =
        Shot::plan(&mut playback, times, SIZE, |a, b, c, d| gpu.measure(a, b, c, d)).unwrap();
    (playback, shot)
}

fn still(bodies: Bodies, settings: &[&str]) -> (Camera, Image) {
    let (mut playback, shot) = plan(Source::of_bodies(bodies, Units::GALACTIC, settings).unwrap());
    let (field, camera) = (playback.at(0.0).unwrap(), shot.camera(0.0));
    (camera, headless().draw(&field.layers(), &camera, shot.settings(), SIZE).unwrap())
}

#[test]
fn sizes_follow_the_spacing_of_the_bodies() {
    // In a plane with n bodies to unit area, the mean square distance to the nearest 32 is 16.5 / (pi n).
    let sizes = neighbour_sizes(disc(4000).positions());
    for size in &sizes[..2000] {
        assert_relative_eq!(*size, 0.5 * (16.5f64 / 4000.0).sqrt(), max_relative = 0.03);
    }
}

#[test]
fn too_few_neighbours_lose_no_light() {
    let mut gpu = headless();
    let few = [0, 1, 2, 10].map(|count| Vec3Array::concat(&[disc(count).positions()]));
    for at in few.into_iter().chain([50, 5000].map(Vec3Array::zeros)) {
        let (sizes, lights) = (neighbour_sizes(at.span()), vec![Colour::WHITE; at.len()]);
        let points = Points::new(at.span(), &lights).with_sizes(&sizes);
        let image = gpu.measure(&[points], &Camera::new([0.0; 3], 20.0), &plain(), SIZE).unwrap();
        assert_relative_eq!(total_red(&image), at.len() as f64, max_relative = 2e-3);
    }
}

#[test]
fn a_tilted_disc_is_seen_face_on_and_an_escaper_is_ignored() {
    let tilt = nalgebra::Rotation3::from_euler_angles(1.1, 0.4, 2.0);
    let mut bodies = moved(disc(3000), |position| {
        tilt * position * position.norm() + Vector3::new(5.0, 6.0, 7.0)
    });
    bodies
        .positions_mut()
        .par_update(|i, position| if i == 0 { Vector3::x() * 1e12 } else { position });
    let (camera, image) = still(bodies, &[]);
    assert_relative_eq!((camera.rotation() * tilt * Vector3::z()).z.abs(), 1.0, epsilon = 1e-3);
    assert_relative_eq!(camera.centre, Vector3::new(5.0, 6.0, 7.0), epsilon = 0.05);
    assert!((2.0..3.0).contains(&(camera.width / SIZE.aspect())));
    assert!(image.at(80, 45)[0] > 150 && image.at(2, 2)[0] < 10);
}

#[test]
fn the_picture_is_the_same_far_away_and_in_metres() {
    let bodies = || moved(disc(2000), |position| position * position.norm().powi(2));
    let (_, near) = still(bodies(), &[]);
    assert!(difference(&near, &still(moved(bodies(), |at| at + Vector3::x() * 1e6), &[]).1) <= 1);
    assert!(difference(&near, &still(moved(bodies(), |at| at * 3.0857e19), &[]).1) <= 1);
}

#[test]
fn each_of_a_few_bodies_is_seen_whatever_its_mass() {
    let planets = [(1.0, 0.0, 0.0), (1e-3, 5.0, 1.0), (3e-6, -4.0, 3.0), (0.0, 9.0, -3.0)];
    for count in 1..=planets.len() {
        let bodies: Bodies =
            planets[..count].iter().map(|&(m, x, y)| Body::new(m, [x, y, 0.0], [0.0; 3])).collect();
        let (camera, image) = still(bodies.clone(), &[]);
        for position in bodies.positions().iter() {
            let view = camera.rotation() * (position - camera.centre) * (160.0 / camera.width);
            let pixel = image.at((80.0 + view.x) as u32, (45.0 - view.y) as u32);
            assert!(pixel[..3].iter().any(|&level| level > 80), "{pixel:?} among {count}");
        }
    }
}

#[test]
fn a_single_body_shines_in_a_crowd() {
    let mut bodies = moved(disc(3000), |position| position + Vector3::x() * 3.0);
    bodies.append(Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3])]));
    let mut light = |group| {
        bodies.groups_mut()[3000] = group;
        let view = ["camera.centre=[0,0,0]", "camera.width=10", "camera.inclination=0"];
        still(bodies.clone(), &view).1.at(80, 45)[0]
    };
    let (alone, as_one_of_many) = (light(1), light(0));
    assert!(alone > 200 && alone > as_one_of_many, "{alone} against {as_one_of_many}");
}

#[test]
fn dark_matter_is_hidden_only_where_something_else_shines() {
    let seen = |others: Species, settings: &[&str]| {
        let mut bodies = disc(100);
        bodies.species_mut().fill(Species::Halo);
        bodies.species_mut()[..10].fill(others);
        Playback::new(Source::of_bodies(bodies, Units::NBODY, settings).unwrap())
            .map(|all| all.count())
    };
    assert_eq!(seen(Species::Disc, &[]).unwrap(), 10);
    assert_eq!(seen(Species::BlackHole, &[]).unwrap(), 100);
    assert_eq!(seen(Species::Disc, &["look.species=halo"]).unwrap(), 90);
    assert_eq!(seen(Species::Disc, &["look.species=[halo,disk]"]).unwrap(), 100);
    let absent = seen(Species::Disc, &["look.species=gas"]).unwrap_err();
    assert!(absent.to_string().contains("halo, disc"));
}

#[test]
fn groups_differ_in_colour() {
    let mut bodies = moved(disc(2000), |position| position - Vector3::x() * 2.0);
    bodies.append(moved(disc(2000), |position| position + Vector3::x() * 2.0));
    bodies.species_mut().fill(Species::Stars);
    bodies.groups_mut()[2000..].fill(1);
    let (_, image) = still(bodies, &["camera.width=8"]);
    let (left, right) = (image.at(40, 45), image.at(120, 45));
    assert!(left[0] > left[2] && right[2] > right[0], "{left:?} {right:?}");
}

#[test]
fn a_body_keeps_its_colour_when_it_moves_or_the_file_is_shuffled() {
    let folder = tempfile::tempdir().unwrap();
    // The disc turns inside out, so those that began in the crowded middle end at the rim.
    write_run(folder.path(), [0.0, 1.0], |time| match time {
        0.0 => moved(disc(4000), |at| at * at.norm_squared()),
        _ => moved(disc(4000), |at| at.normalize() * (1.0 - at.norm_squared()).sqrt())
            .select(&Vec::from_iter((0..4000).rev())),
    });
    let mut playback =
        Playback::new(Source::open(folder.path(), &["look.stars=0"]).unwrap()).unwrap();
    let mut warmth = |time| {
        let (field, camera) = (playback.at(time).unwrap(), Camera::new([0.0; 3], 4.0));
        let light = headless().measure(&field.layers(), &camera, &plain(), SIZE).unwrap();
        [80, 116].map(|x| light.at(x, 45).red > light.at(x, 45).blue)
    };
    assert_eq!([warmth(0.0), warmth(1.0)], [[true, false], [false, true]]);
}

#[test]
fn the_camera_is_set_in_any_unit() {
    let settings =
        ["camera.width=4000 pc", "camera.centre=[1, 500 pc, 0]", "camera.inclination=30"];
    let (camera, _) = still(disc(500), &settings);
    assert_relative_eq!(camera.width, 4.0, max_relative = 1e-12);
    assert_relative_eq!(camera.centre, Vector3::new(1.0, 0.5, 0.0), max_relative = 1e-12);
    assert_eq!([camera.inclination, camera.azimuth, camera.roll], [30.0, 0.0, 0.0]);
}

#[test]
fn wrong_keys_and_values_are_named() {
    for (setting, words) in [
        ("camera.center=[0,0,0]", "did you mean `camera.centre`?"),
        ("look.exposur=2", "did you mean `look.exposure`?"),
        ("camra.width=2", "did you mean `camera`?"),
        ("time.end=2", "not a key of a picture"),
        ("camera=2", "this is a table"),
        ("camera.width=3 Gyr", "a length is needed"),
        ("camera.width=0", "above 0"),
        ("camera.centre=[1,2]", "three lengths"),
        ("camera.projection=fisheye", "`orthographic` or `perspective`"),
        ("look.tone=sepia", "use `asinh`"),
        ("look.glow=nan", "from 0 to 10"),
        ("look.species=comet", "unknown species"),
        ("units=solar", "states its own"),
    ] {
        let error = Source::of_bodies(disc(3), Units::GALACTIC, &[setting]).err().unwrap();
        assert!(error.to_string().contains(words), "{setting}: {error}");
    }
}

fn circling(time: f64) -> Bodies {
    let (sin, cos) = (TAU * time).sin_cos();
    let planet = Body::new(0.0, [cos, sin, 0.0], [-TAU * sin, TAU * cos, 0.0]);
    Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3]), planet])
}

#[test]
fn orbits_are_followed_between_snapshots_forward_and_backward() {
    for direction in [1.0, -1.0] {
        let folder = tempfile::tempdir().unwrap();
        write_run(folder.path(), (0..=8).map(|step| direction * f64::from(step) / 8.0), circling);
        let (mut playback, shot) = plan(Source::open(folder.path(), &[]).unwrap());
        assert!(shot.is_fluid());
        assert_eq!(shot.camera(0.0), shot.camera(direction * 0.6));
        for time in [0.03, 0.44, 0.999].map(|time| direction * time) {
            // The cubic's error on a circle is at most the fourth power of the angle, over 384.
            let found = playback.at(time).unwrap().positions().at(1);
            assert!(
                (found - circling(time).positions().at(1)).norm() < (TAU / 8.0).powi(4) / 384.0
            );
        }
        assert!(playback.at(direction * 1.01).is_err());
    }
}

#[test]
fn a_trajectory_plays_as_its_snapshots_do() {
    let play = |gathers: &str, within: &str| {
        let (folder, settings) =
            (tempfile::tempdir().unwrap(), ["count=30", "time.end=1", gathers]);
        let scene = Scene::open("plummer", &settings).unwrap();
        Run::create(scene, &folder, Existing::Refuse).unwrap().complete(&mut ()).unwrap();
        let path =
            if within.is_empty() { folder.path().to_owned() } else { folder.path().join(within) };
        let (mut playback, shot) = plan(Source::open(path, &[]).unwrap());
        assert_eq!(playback.source().times().len(), 101);
        let field = playback.at(0.555).unwrap();
        total_red(
            &headless()
                .measure(&field.layers(), &shot.camera(0.555), shot.settings(), SIZE)
                .unwrap(),
        )
    };
    let expected = play("output.trajectory=false", "");
    assert!(expected > 0.0);
    for within in ["", "trajectory.hdf5"] {
        assert_eq!(play("output.trajectory=true", within), expected);
    }
}

#[test]
fn orbits_are_not_invented_between_distant_snapshots() {
    for gap in [0.4, 1.0] {
        let folder = tempfile::tempdir().unwrap();
        write_run(folder.path(), [0.0, gap, 2.0 * gap], circling);
        assert!(!plan(Source::open(folder.path(), &[]).unwrap()).1.is_fluid());
    }
}

#[test]
fn the_camera_keeps_up_with_a_drift_and_ignores_a_jitter() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..20).map(f64::from), |time| {
        moved(disc(300), |at| at * (1.0 + 0.2 * (time % 2.0)) + Vector3::x() * 10.0 * time)
    });
    let (_, shot) = plan(Source::open(folder.path(), &[]).unwrap());
    for time in (0..19).map(f64::from) {
        assert_relative_eq!(shot.camera(time).centre.x, 10.0 * time, epsilon = 0.05);
        assert_relative_eq!(
            shot.camera(time).width,
            shot.camera(time + 1.0).width,
            max_relative = 0.05
        );
    }
}
