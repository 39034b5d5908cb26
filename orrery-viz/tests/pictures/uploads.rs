//! Points that stay on the card.

use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Camera, DepositPath, Headless, Points, RenderError, Size};

use crate::{Sphere, discrepancy, every_path, headless, plain, with_compute};

#[test]
fn the_order_of_the_points_changes_no_bit() {
    let (sphere, mut gpu) = (Sphere::new(30_000), with_compute());
    let (camera, size) = (Camera::new([0.0; 3], 5.0), Size::new(200, 150));
    let as_given = gpu.measure(&sphere.layers(), &camera, &plain(), size).unwrap();
    let sorted = gpu.upload(&sphere.layers(), &camera).unwrap();
    assert!(as_given == gpu.measure(&sorted, &camera, &plain(), size).unwrap());
}

#[test]
fn nor_does_the_number_of_threads() {
    let (sphere, camera) = (Sphere::new(30_000), Camera::new([0.0; 3], 5.0));
    let [one, many] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut gpu = Headless::with_path(DepositPath::Processor).unwrap();
            gpu.measure(&sphere.layers(), &camera, &plain(), Size::new(200, 150)).unwrap()
        })
    });
    assert!(one == many);
}

#[test]
fn uploaded_points_serve_other_cameras_far_from_the_origin() {
    let (sphere, far) = (Sphere::new(3000), Vector3::new(1e9, -1e9, 0.0));
    let moved: Vec3Array = sphere.at.span().iter().map(|at| at + far).collect();
    let moved = [Points::new(moved.span(), &sphere.lights).with_sizes(&sphere.sizes)];
    let turned = Camera { inclination: 70.0, azimuth: 20.0, ..Camera::new([0.5, 0.0, 1.0], 3.0) };
    let size = Size::new(120, 90);
    for mut gpu in every_path() {
        let uploaded = gpu.upload(&moved, &Camera::new(far, 40.0)).unwrap();
        let expected = gpu.measure(&[sphere.stars()], &turned, &plain(), size).unwrap();
        let found = gpu.measure(
            &uploaded,
            &Camera { centre: turned.centre + far, ..turned },
            &plain(),
            size,
        );
        assert!(discrepancy(&expected, &found.unwrap()) < 1e-3);
        assert_eq!(gpu.measure(&uploaded, &turned, &plain(), size), Err(RenderError::CameraTooFar));
    }
}

#[test]
fn another_renderer_refuses_them() {
    let camera = Camera::new([0.0; 3], 1.0);
    let uploaded = headless().upload(&[], &camera).unwrap();
    let error = headless().draw(&uploaded, &camera, &plain(), Size::new(4, 4));
    assert_eq!(error, Err(RenderError::OtherRenderer));
}
