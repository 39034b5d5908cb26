//! What is chosen for the user: sizes, colours, the camera and the exposure.

mod cameras;
mod captions;
mod colours;
mod motion;

use std::{f64::consts::TAU, path::Path};

use approx::assert_relative_eq;
use orrery_core::{Bodies, Body, Species, Units, Vec3Array, Vector3};
use orrery_sim::io::{self, Header, RunFolder};
use orrery_viz::{
    Camera, Colour, Image, Points, Size, neighbour_sizes,
    sources::{Frame, Playback, Shot, Source},
};

use crate::{headless, plain, total_red};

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
    let (times, mut gpu) = (source.span(), headless());
    let mut playback = Playback::new(source).unwrap();
    let shot =
        Shot::plan(&mut playback, times, SIZE, |a, b, c, d| gpu.measure(a, b, c, d)).unwrap();
    (playback, shot)
}

/// The frames of a film of all of `source`, at any time.
fn film(source: Source) -> impl FnMut(f64) -> Frame {
    let (mut playback, shot) = plan(source);
    move |time| shot.frame(playback.at(time).unwrap())
}

fn frame(bodies: Bodies, settings: &[&str]) -> Frame {
    film(Source::of_bodies(bodies, Units::GALACTIC, settings).unwrap())(0.0)
}

fn still(bodies: Bodies, settings: &[&str]) -> (Camera, Image) {
    let frame = frame(bodies, settings);
    (frame.camera, headless().draw(&frame.layers(), &frame.camera, &frame.settings, SIZE).unwrap())
}

fn light(frame: &Frame) -> Image<Colour> {
    headless().measure(&frame.layers(), &frame.camera, &frame.settings, SIZE).unwrap()
}

fn circling(time: f64) -> Bodies {
    let (sin, cos) = (TAU * time).sin_cos();
    let planet = Body::new(0.0, [cos, sin, 0.0], [-TAU * sin, TAU * cos, 0.0]);
    Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3]), planet])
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
        ("look.tone=sepia", "`aces`"),
        ("look.map=viridis", "no number is shown as colour"),
        ("look.trail=-1", "0 for no trails"),
        ("look={quantity='density',range=[0,1]}", "must start above 0"),
        ("look={colour='speed',range=['1 kpc',2]}", "a velocity is needed"),
        ("camera={follow=1,centre=[0,0,0]}", "leave out it or `centre`"),
        ("camera.keyframes=[{width=1}]", "`camera.keyframes.0.time`"),
        ("camera.keyframes=[{time=1,widht=1}]", "did you mean `camera.keyframes.0.width`?"),
        ("camera.keyframes=[{time=1},{time=1}]", "two are at time 1"),
        ("look.glow=nan", "from 0 to 10"),
        ("look.species=comet", "unknown species"),
        ("units=solar", "states its own"),
    ] {
        let error = Source::of_bodies(disc(3), Units::GALACTIC, &[setting]).err().unwrap();
        assert!(error.to_string().contains(words), "{setting}: {error}");
    }
}
