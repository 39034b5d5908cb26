//! Where the camera goes, and what is written over the picture.

use approx::assert_relative_eq;
use orrery_core::{Units, Vector3};
use orrery_viz::sources::Source;
use proptest::prelude::*;

use super::{SIZE, circling, disc, film, frame, moved, still, write_run};
use crate::difference;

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
fn the_camera_is_set_in_any_unit() {
    let settings =
        ["camera.width=4000 pc", "camera.centre=[1, 500 pc, 0]", "camera.inclination=30"];
    let (camera, _) = still(disc(500), &settings);
    assert_relative_eq!(camera.width, 4.0, max_relative = 1e-12);
    assert_relative_eq!(camera.centre, Vector3::new(1.0, 0.5, 0.0), max_relative = 1e-12);
    assert_eq!([camera.inclination, camera.azimuth, camera.roll], [30.0, 0.0, 0.0]);
}

#[test]
fn a_narrow_view_holds_the_remnant_and_not_the_middle_of_its_tail() {
    let mut bodies = disc(3000);
    let tail =
        |index: usize| Vector3::new(1.0, 0.3, 0.0) * (index.saturating_sub(2200) as f64 / 40.0);
    bodies.positions_mut().par_update(|index, position| position + tail(index));
    let camera = frame(bodies.clone(), &["camera.width=6", "camera.inclination=0"]).camera;
    for position in bodies.positions().iter().take(2200) {
        let place = camera.project(position).unwrap();
        assert!(place.x.abs().max(place.y.abs() * SIZE.aspect()) < 0.5, "{place}");
    }
    let [wide, free] = [&["camera.width=60"][..], &[]]
        .map(|width| frame(bodies.clone(), &[width, &["camera.inclination=0"]].concat()).camera);
    assert!(free.centre.x > 4.0 && (wide.centre - free.centre).norm() < 1e-9);
}

#[test]
fn the_camera_keeps_up_with_a_drift_and_ignores_a_jitter() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..20).map(f64::from), |time| {
        moved(disc(300), |at| at * (1.0 + 0.2 * (time % 2.0)) + Vector3::x() * 10.0 * time)
    });
    let mut film = film(Source::open(folder.path(), &[]).unwrap());
    for time in (0..19).map(f64::from) {
        let (now, next) = (film(time), film(time + 1.0));
        assert_relative_eq!(now.camera.centre.x, 10.0 * time, epsilon = 0.05);
        assert_relative_eq!(now.camera.width, next.camera.width, max_relative = 0.05);
        assert_eq!(now.settings, next.settings);
    }
}

#[test]
fn a_gliding_camera_never_crops_the_bodies() {
    // One shrinks and at the very end rebounds; the other circles faster than the camera can.
    let rebounding = |time: f64| (0.1 + (time - 17.0).abs(), Vector3::zeros());
    let orbiting = |time: f64| (1.0, Vector3::new(time.cos(), time.sin(), 0.0) * 30.0);
    for motion in [rebounding, orbiting] {
        let folder = tempfile::tempdir().unwrap();
        let bodies = |time| {
            let (size, middle) = motion(time);
            moved(disc(150), |at| at * size + middle)
        };
        write_run(folder.path(), (0..20).map(f64::from), bodies);
        let mut film = film(Source::open(folder.path(), &[]).unwrap());
        for time in (0..20).map(f64::from) {
            let camera = film(time).camera;
            for position in bodies(time).positions().iter() {
                let view = camera.rotation() * (position - camera.centre) / camera.width;
                assert!(view.x.abs().max(view.y.abs() * SIZE.aspect()) < 0.5, "at {time}: {view}");
            }
        }
    }
}

#[test]
fn the_camera_follows_a_body_and_orbits() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..=16).map(|step| f64::from(step) / 16.0), circling);
    let settings = ["camera.follow=2", "camera.orbit=360", "camera.azimuth=10"];
    let camera = film(Source::open(folder.path(), &settings).unwrap())(0.3).camera;
    assert_relative_eq!(camera.centre, circling(0.3).positions().at(1), epsilon = 1e-4);
    assert_relative_eq!(camera.azimuth, 118.0, epsilon = 1e-9);
}

#[test]
fn the_camera_follows_a_name_a_galaxy_or_the_mass() {
    let centre = |scene, settings: &[&str]| {
        film(Source::open(scene, &[settings, &["time.end=0"]].concat()).unwrap())(0.0).camera.centre
    };
    // The scene's own `centre` makes way.
    assert_eq!(centre("pythagorean", &["camera.follow=4"]), Vector3::new(-2.0, -1.0, 0.0));
    assert_relative_eq!(
        centre("pythagorean", &["camera.follow=mass"]).norm(),
        0.0,
        epsilon = 1e-12
    );
    let [a, b] = ["camera.follow=galaxy 1", "camera.follow=galaxy 2"]
        .map(|it| centre("collision", &["count=3000", it]));
    assert_relative_eq!((a - b).norm(), 65.0, epsilon = 0.5);
}

#[test]
fn a_narrow_view_of_two_galaxies_holds_the_larger_and_not_the_gap() {
    let galaxy = |count, x| moved(disc(count), move |at| at * at.norm() + Vector3::new(x, x, x));
    let mut bodies = galaxy(1100, 0.0);
    bodies.append(galaxy(1000, 20.0));
    bodies.number_from(1);
    for projection in ["camera.projection=orthographic", "camera.projection=perspective"] {
        let view = ["camera.width=1.5", "camera.inclination=0", projection];
        let centre = frame(bodies.clone(), &view).camera.centre;
        assert!(centre.norm() < 0.05, "{centre}");
    }
}

#[test]
fn keyframes_go_from_a_named_galaxy_to_another_and_to_a_point() {
    let camera = |setting: &str| {
        let scene = ["count=1000", "time.end=4e-6", "bodies.0.name=A", "bodies.1.name=B", setting];
        let mut film = film(Source::open("collision", &scene).unwrap());
        [0.0, 1e-6, 2e-6, 4e-6].map(|time| film(time).camera.centre)
    };
    let [a, b] = ["camera.follow=galaxy 1", "camera.follow=galaxy 2"].map(camera);
    let path = camera(
        "camera.keyframes=[{time=0,follow='A'},{time=2e-6,follow='b'},{time=4e-6,centre=[1,2,3]}]",
    );
    let expected = [a[0], (a[1] + b[1]) / 2.0, b[2], Vector3::new(1.0, 2.0, 3.0)];
    for (found, expected) in path.into_iter().zip(expected) {
        assert_relative_eq!(found, expected, epsilon = 1e-9);
    }
}

#[test]
fn a_cluster_in_a_field_is_followed_and_framed_but_a_stream_is_not() {
    let scene = "units = 'cluster'\nfields = [{ model = 'milky-way' }]\ntime = { end = 1 }";
    for (softening, is_followed) in [(0.0, true), (0.1, false)] {
        let folder = tempfile::tempdir().unwrap();
        let place = |time: f64| Vector3::new(time.cos(), time.sin(), 0.0) * 3000.0;
        write_run(folder.path(), (0..10).map(f64::from), |time| {
            // Half of the stars leave in one tail, from the core as from the rim.
            let mut bodies = disc(400);
            bodies.softenings_mut().fill(softening);
            bodies.positions_mut().par_update(|index, at| {
                let tail = Vector3::x() * (index % 2 * index) as f64 * 0.1 * time;
                at * at.norm() + place(time) + tail
            });
            bodies
        });
        let scene = format!("{scene}\nbodies = [{{ model = 'plummer' }}]");
        std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
        let camera = film(Source::open(folder.path(), &[]).unwrap())(9.0).camera;
        let is_held = (camera.centre - place(9.0)).norm() < 0.1 && camera.width < 10.0;
        assert_eq!(is_held, is_followed, "{camera:?}");
    }
}

#[test]
fn keyframes_are_passed_through_and_never_overshot() {
    let folder = tempfile::tempdir().unwrap();
    write_run(folder.path(), (0..=16).map(|step| f64::from(step) / 16.0), circling);
    let frames = "camera.keyframes=[{time=0.8,width=40,roll=400},{time=0.2,width=4,roll=0},{time=0.3,width=39}]";
    let mut film = film(Source::open(folder.path(), &[frames]).unwrap());
    for (time, width) in [(0.0, 4.0), (0.2, 4.0), (0.3, 39.0), (0.8, 40.0), (1.0, 40.0)] {
        assert_relative_eq!(film(time).camera.width, width, max_relative = 1e-12);
    }
    assert_relative_eq!(film(0.5).camera.roll, 200.0, max_relative = 1e-12);
    let widths = Vec::from_iter((0..=50).map(|step| film(f64::from(step) / 50.0).camera.width));
    assert!(widths.is_sorted());
}

#[test]
fn a_setting_overrides_a_scenes_keyframes_and_colour_bar() {
    let mut film = film(Source::open("solar-system", &["camera.width=9", "time.end=1"]).unwrap());
    assert_relative_eq!(film(0.0).camera.width, 9.0, max_relative = 1e-12);
    assert!(Source::open("cold-collapse", &["count=100", "look.colour=crowding"]).is_ok());
}

#[test]
fn captions_are_in_physical_units() {
    let settings = ["time.end=200", "camera.width=3.5", "camera.inclination=23.4"];
    let frame = film(Source::open("solar-system", &settings).unwrap())(100.0);
    let (bar, labels) = (frame.captions.scale_bar.unwrap(), frame.captions.labels);
    assert_eq!((bar.text.as_str(), frame.captions.clock.unwrap().as_str()), ("0.5 au", "100 days"));
    assert_relative_eq!(bar.share, 0.5 / 3.5, max_relative = 1e-9);
    let earth = labels.iter().find(|label| label.text == "Earth").unwrap().place;
    assert_relative_eq!((earth[0] - 80.0).hypot(earth[1] - 45.0), 160.0 / 3.5, max_relative = 0.02);
    assert!(labels[0].text == "Sun" && labels.iter().all(|label| label.text != "Neptune"));
}

#[test]
fn a_short_scale_bar_keeps_to_au_until_km_are_few() {
    for (width, text) in [("camera.width=0.08 au", "0.01 au"), ("camera.width=4e5 km", "50000 km")]
    {
        let bar = frame(disc(1), &[width, "look.scale_bar=true"]).captions.scale_bar.unwrap();
        assert_eq!(bar.text, text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_scale_bar_is_as_long_as_it_says(power in -12.0..4.0_f64) {
        let width = 10_f64.powf(power);
        let settings = [&format!("camera.width={width:e}"), "look.scale_bar=true"];
        let bar = frame(disc(1), &settings).captions.scale_bar.unwrap();
        let stated: orrery_core::Quantity = bar.text.parse().unwrap();
        let stated = stated.in_units(&Units::GALACTIC, orrery_core::Dimension::LENGTH).unwrap();
        prop_assert!((stated / (bar.share * width) - 1.0).abs() < 1e-9 && (0.07..0.181).contains(&bar.share));
    }
}
