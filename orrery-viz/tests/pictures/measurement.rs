//! Pictures as measurements: many bodies, against closed forms and between the paths.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use orrery_core::Vec3Array;
use orrery_viz::{Camera, Colour, DepositPath, Points, Projection, Size};

use crate::{Sphere, difference, discrepancy, every_path, headless, plain, positions, total_red};

#[test]
fn a_picture_sums_to_the_mass_at_any_resolution() {
    let (sphere, mut gpu) = (Sphere::new(1_100_000), headless());
    // The million innermost lie within 3.9 of the centre.
    let (masses, camera) = (vec![Colour::WHITE * 1e-6; 1_000_000], Camera::new([0.0; 3], 10.0));
    for count in [1, 1_000_000] {
        let bodies = Points::new(sphere.at.span().slice(0..count), &masses[..count]);
        let bodies = gpu.upload(&[bodies.with_sizes(&sphere.sizes[..count])], &camera).unwrap();
        for size in [Size::new(128, 128), Size::new(1001, 901), Size::new(4096, 3584)] {
            // One body needs no more than a strip.
            let size = if count == 1 { Size::new(size.width, size.height / 8) } else { size };
            let image = gpu.measure(&bodies, &camera, &plain(), size).unwrap();
            assert_relative_eq!(total_red(&image), 1e-6 * count as f64, max_relative = 1e-4);
        }
    }
}

#[test]
fn a_plummer_sphere_has_its_profile() {
    let (sphere, camera) = (Sphere::new(400_000), Camera::new([0.0; 3], 12.0));
    let image =
        headless().measure(&[sphere.stars()], &camera, &plain(), Size::new(384, 384)).unwrap();
    let side = 12.0 / 384.0;
    let mut rings = [[0.0; 2]; 24];
    for (x, y) in (0..384).flat_map(|x| (0..384).map(move |y| (x, y))) {
        let radius = side * (f64::from(x) - 191.5).hypot(f64::from(y) - 191.5);
        if let Some([found, expected]) = rings.get_mut((4.0 * radius) as usize) {
            *found += f64::from(image.at(x, y).red);
            *expected += side * side / (PI * (1.0 + radius * radius).powi(2));
        }
    }
    for [found, expected] in rings {
        assert_relative_eq!(found, expected, max_relative = 0.03);
    }
}

#[test]
fn a_crowd_in_one_pixel_neither_saturates_nor_hides_a_faint_body() {
    for mut gpu in every_path() {
        let (count, tolerance) =
            if gpu.path() != DepositPath::Sprites { (10_000_000, 1e-5) } else { (300_000, 2e-3) };
        let (crowd, lights) = (Vec3Array::zeros(count), vec![Colour::WHITE * 0.1; count]);
        let (lone, faint) = (positions(&[[0.25, 0.0, 0.0]]), [Colour::WHITE * 1e-6]);
        let layers = [Points::new(crowd.span(), &lights), Points::new(lone.span(), &faint)];
        let camera = Camera::new([0.0; 3], 1.0);
        let image = gpu.measure(&layers, &camera, &plain(), Size::new(32, 32)).unwrap();
        assert_relative_eq!(total_red(&image), 0.1 * count as f64, max_relative = tolerance);
        let beside = (20..28).flat_map(|x| (12..20).map(move |y| (x, y)));
        let beside: f32 = beside.map(|(x, y)| image.at(x, y).red).sum();
        assert_relative_eq!(beside, 1e-6, max_relative = 1e-3, epsilon = 0.0);
    }
}

#[test]
fn light_of_any_magnitude_is_kept() {
    let at = positions(&[[0.0; 3]; 3]);
    for mut gpu in every_path() {
        for light in [0.0, 1e-30, 1e37] {
            let (lights, camera) = ([Colour::WHITE * light; 3], Camera::new([0.0; 3], 1.0));
            let layers = [Points::new(at.span(), &lights)];
            let image = gpu.measure(&layers, &camera, &plain(), Size::new(8, 8)).unwrap();
            let expected = 3.0 * f64::from(light);
            assert_relative_eq!(total_red(&image), expected, max_relative = 1e-5, epsilon = 0.0);
        }
    }
}

#[test]
fn the_paths_agree() {
    // More than two runs of sprites, the second of which spans two layers.
    let (sphere, size) = (Sphere::new(70_000), Size::new(301, 200));
    let [stars, sharp, dust] = sphere.layers();
    let layers = [stars, sharp, stars, dust];
    let level = Camera::new([0.1, 0.2, 0.3], 5.0);
    let camera = Camera { inclination: 50.0, projection: Projection::Perspective, ..level };
    let settings = orrery_viz::RenderSettings { exposure: 5.0, ..Default::default() };
    let [compute, others @ ..] = every_path().map(|mut gpu| {
        let light = gpu.measure(&layers, &camera, &settings, size).unwrap();
        (light, gpu.draw(&layers, &camera, &settings, size).unwrap())
    });
    for other in others {
        assert!(discrepancy(&compute.0, &other.0) < 1e-3);
        assert!(difference(&compute.1, &other.1) <= 1);
    }
}
