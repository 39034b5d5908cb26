//! Where light lands, and how much of it.

use std::cell::RefCell;

use approx::assert_relative_eq;
use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Camera, Colour, Headless, Image, Points, Projection, RenderSettings, Size};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{difference, every_path, headless, plain, positions, total_red, with_compute};

fn one(gpu: &mut Headless, at: [f64; 3], size: f64, camera: &Camera, frame: Size) -> Image<Colour> {
    let (at, sizes) = (positions(&[at]), [size]);
    let point = Points::new(at.span(), &[Colour::WHITE]).with_sizes(&sizes);
    gpu.measure(&[point], camera, &plain(), frame).unwrap()
}

/// The light-weighted mean of a function of the pixels' centres.
fn mean(image: &Image<Colour>, value: impl Fn(f64, f64) -> f64) -> f64 {
    let width = image.size().width as usize;
    let weighted = image.pixels().iter().enumerate().map(|(i, pixel)| {
        f64::from(pixel.red) * value((i % width) as f64 + 0.5, (i / width) as f64 + 0.5)
    });
    weighted.sum::<f64>() / total_red(image)
}

fn centroid(image: &Image<Colour>) -> Vector3<f64> {
    Vector3::new(mean(image, |x, _| x), mean(image, |_, y| y), 0.0)
}

#[test]
fn a_point_keeps_its_light_place_and_size_anywhere_in_a_pixel() {
    for gpu in every_path().map(RefCell::new) {
        let config =
            ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |(x in -9.0..9.0, y in -9.0..9.0, octave in -4.0..3.5f64)| {
            let (size, camera) = (octave.exp2(), Camera::new([0.0; 3], 201.0));
            let image = one(&mut gpu.borrow_mut(), [x, y, 3.0], size, &camera, Size::new(201, 150));
            prop_assert!((total_red(&image) - 1.0).abs() < 1e-5);
            let centre = Vector3::new(100.5 + x, 75.0 - y, 0.0);
            prop_assert!((centroid(&image) - centre).norm() < 0.01 * size.max(1.0));
            let spread = mean(&image, |x, _| (x - centre.x).powi(2)).sqrt();
            prop_assert!((spread / size.hypot(0.5f64.sqrt()) - 1.0).abs() < 1e-3);
        });
    }
}

#[test]
fn light_does_not_depend_on_the_resolution() {
    for mut gpu in every_path() {
        for side in [16, 256, 1024] {
            for reach in [1e-4, 0.01, 0.2] {
                let camera = Camera::new([0.0; 3], 1.0);
                let image = one(&mut gpu, [0.0; 3], reach / 4.0, &camera, Size::new(side, side));
                assert_relative_eq!(total_red(&image), 1.0, max_relative = 1e-4);
            }
        }
    }
}

#[test]
fn a_frame_is_a_crop_of_a_wider_one() {
    let mut gpu = headless();
    let mut shares = Vec::new();
    for x in [0.99, 1.0, 1.01] {
        let narrow =
            one(&mut gpu, [x, 0.0, 0.0], 0.1, &Camera::new([0.0; 3], 2.0), Size::new(128, 128));
        let wide =
            one(&mut gpu, [x, 0.0, 0.0], 0.1, &Camera::new([0.0; 3], 4.0), Size::new(256, 128));
        shares.push(total_red(&narrow));
        for (x, y) in (0..128).flat_map(|x| (0..128).map(move |y| (x, y))) {
            assert_relative_eq!(narrow.at(x, y).red, wide.at(x + 64, y).red, epsilon = 1e-7);
        }
    }
    assert_relative_eq!(shares[1], 0.5, epsilon = 1e-5);
    assert_relative_eq!(shares[0] + shares[2], 1.0, epsilon = 1e-5);
    // A Gaussian would leave 0.540 inside. This bell is a little more pointed.
    assert!((0.54..0.555).contains(&shares[0]), "{shares:?}");
}

#[test]
fn a_point_far_broader_than_the_picture_lights_it_evenly() {
    for mut gpu in every_path() {
        // The last leaves 1e-13 of its light in view, which is near the end of what 64 bits can count.
        for size in [3.0, 1e3, 1e6] {
            let camera = Camera::new([0.0; 3], 1.0);
            let image = one(&mut gpu, [0.0, size, 0.0], size, &camera, Size::new(50, 50));
            let gaussian = (-0.5f64).exp() / (std::f64::consts::TAU * size * size);
            assert_relative_eq!(total_red(&image), gaussian, max_relative = 0.3, epsilon = 0.0);
        }
    }
}

#[test]
fn a_distant_crowd_is_not_rounded_away_by_perspective() {
    let camera = Camera { projection: Projection::Perspective, ..Camera::new([0.0; 3], 1.0) };
    let place =
        |i: usize| Vector3::new(300.0 * (i as f64).cos(), 300.0 * (i as f64).sin(), -1498.5);
    let (at, lights) = (Vec3Array::from_fn(100_000, place), vec![Colour::WHITE; 100_000]);
    let layers = [Points::new(at.span(), &lights)];
    let image = with_compute().measure(&layers, &camera, &plain(), Size::new(64, 64)).unwrap();
    assert_relative_eq!(total_red(&image), 0.1, max_relative = 2e-3);
}

#[test]
fn light_adds_and_nothing_hides() {
    let mut gpu = headless();
    let (near, far) = (positions(&[[0.0, 0.0, 1.0]]), positions(&[[0.02, 0.0, -1.0]]));
    let near = Points::new(near.span(), &[Colour { red: 3.0, green: 1.0, blue: 0.0 }]);
    let far =
        Points::new(far.span(), &[Colour { red: 1.0, green: 2.0, blue: 5.0 }]).with_sizes(&[0.1]);
    let camera = Camera::new([0.0; 3], 1.0);
    let [near, far, both] = [&[near][..], &[far], &[near, far]]
        .map(|layers| gpu.measure(layers, &camera, &plain(), Size::new(40, 40)).unwrap());
    for ((&near, &far), both) in near.pixels().iter().zip(far.pixels()).zip(both.pixels()) {
        assert_relative_eq!((near + far).channels()[..], both.channels()[..], epsilon = 1e-6);
    }
}

#[test]
fn the_camera_turns_as_documented() {
    let mut gpu = headless();
    let level = Camera::new([0.0; 3], 100.0);
    for (camera, [right, up]) in [
        (level, [10.0, 20.0]),
        (Camera { inclination: 90.0, ..level }, [10.0, 30.0]),
        (Camera { inclination: 90.0, azimuth: 90.0, ..level }, [20.0, 30.0]),
        (Camera { roll: 90.0, ..level }, [20.0, -10.0]),
        (Camera { projection: Projection::Perspective, ..level }, [12.5, 25.0]),
    ] {
        let image = one(&mut gpu, [10.0, 20.0, 30.0], 1.0, &camera, Size::new(100, 100));
        assert_relative_eq!(
            centroid(&image),
            Vector3::new(50.0 + right, 50.0 - up, 0.0),
            epsilon = 0.01
        );
    }
}

#[test]
fn a_camera_faces_any_way() {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() };
    proptest!(config, |(inclination in 0.0..180.0, azimuth in 0.0..360.0, roll in 0.0..360.0)| {
        let level = Camera::new([0.0; 3], 1.0);
        let wanted = Camera { inclination, azimuth, roll, ..level }.rotation();
        let found = level.facing(wanted.inverse() * Vector3::z(), wanted.inverse() * Vector3::x());
        prop_assert!((found.rotation().matrix() - wanted.matrix()).norm() < 1e-9);
    });
}

#[test]
fn perspective_follows_the_inverse_square_law_and_shows_nothing_behind_the_eye() {
    let mut gpu = headless();
    let camera = Camera { projection: Projection::Perspective, ..Camera::new([0.0; 3], 2.0) };
    for (z, flux) in [(-3.0, 0.25), (0.0, 1.0), (1.5, 4.0), (3.0, 0.0), (5.0, 0.0)] {
        let image = one(&mut gpu, [0.0, 0.0, z], 0.05, &camera, Size::new(64, 64));
        assert_relative_eq!(total_red(&image), flux, max_relative = 2e-3);
    }
}

#[test]
fn neither_the_origin_nor_the_unit_changes_the_picture() {
    let mut gpu = headless();
    let mut picture = |offset: f64, unit: f64| {
        let spiral =
            |i: usize| Vector3::new((i as f64).cos(), (i as f64).sin(), 0.3) * (i as f64 / 200.0);
        let at = Vec3Array::from_fn(200, |i| (spiral(i) + Vector3::x() * offset) * unit);
        let (lights, sizes) = ([Colour::new(1.0, 0.5, 0.2); 200], [0.02 * unit; 200]);
        let camera = Camera::new([offset * unit, 0.0, 0.0], 2.5 * unit);
        let settings = RenderSettings { exposure: 1e-3 * unit * unit, ..Default::default() };
        let points = Points::new(at.span(), &lights).with_sizes(&sizes);
        gpu.draw(&[points], &camera, &settings, Size::new(96, 96)).unwrap()
    };
    let near = picture(0.0, 1.0);
    assert!(near.at(48, 48)[0] > 200);
    assert!(difference(&near, &picture(1e9, 1.0)) <= 1);
    assert!(difference(&near, &picture(0.0, 3.0857e22)) <= 1);
}

#[test]
fn a_point_beyond_the_range_of_f32_adds_nothing() {
    let mut gpu = headless();
    for size in [0.0, 1e300] {
        let image = one(
            &mut gpu,
            [1e300, 0.0, -1e300],
            size,
            &Camera::new([0.0; 3], 1.0),
            Size::new(32, 32),
        );
        assert!(total_red(&image) < 1e-20);
    }
}
