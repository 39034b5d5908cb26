//! Inputs of the kinds that break tree codes, on both methods, precisions and devices.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, Dimension, Field, Units, Vector3,
    gravity::{Device, Gravity, GravityError, GravitySettings, Kernel, Method},
};

use crate::{
    distributions::{at_rest, cube, plummer},
    reference::{Errors, exact, solver_on},
};

const CARD: Device = if cfg!(feature = "gpu") { Device::Gpu } else { Device::Cpu };
const CASES: [(Device, Method, f64); 7] = [
    (Device::Cpu, Method::Direct, 1e-2),
    (Device::Cpu, Method::Direct, 1e-12),
    (Device::Cpu, Method::Fmm, 1e-2),
    (Device::Cpu, Method::Fmm, 1e-4),
    (Device::Cpu, Method::Fmm, 1e-7),
    (CARD, Method::Direct, 1e-2),
    (CARD, Method::Fmm, 1e-2),
];

fn fields(bodies: &Bodies) -> [Result<Field, GravityError>; CASES.len()] {
    CASES.map(|(device, method, tolerance)| {
        solver_on(device, method, tolerance, Kernel::Spline).field(bodies)
    })
}

#[track_caller]
fn assert_exact_enough(bodies: &Bodies) {
    let exact = exact(bodies, Kernel::Spline, 1000);
    for (field, (device, method, tolerance)) in fields(bodies).into_iter().zip(CASES) {
        Errors::of(&field.unwrap(), &exact)
            .assert_within(tolerance, &format!("{device:?} {method:?}"));
    }
}

fn softened_plummer() -> Bodies {
    let mut bodies = plummer(4000);
    bodies.softenings_mut().fill(0.01);
    bodies
}

#[test]
fn coincident_bodies_work_if_softened_and_are_named_if_not() {
    let heap = std::iter::repeat_n(at_rest(0.01, [0.0; 3]), 100);
    let mut bodies: Bodies = heap.chain([at_rest(1.0, [1.0, 0.0, 0.0])]).collect();
    for field in fields(&bodies) {
        assert_eq!(field, Err(GravityError::Coincident([1, 2])));
    }
    bodies.softenings_mut().fill(0.1);
    for field in fields(&bodies).map(Result::unwrap) {
        assert_relative_eq!(field.accelerations.at(100), -Vector3::x(), epsilon = 1e-5);
        assert_relative_eq!(field.accelerations.at(57), Vector3::x(), epsilon = 1e-5);
        assert_relative_eq!(field.potentials[57], -(1.0 + 0.99 / 0.1), max_relative = 1e-5);
    }
}

#[test]
fn trees_of_any_depth_work() {
    let on_axis = |x: f64| at_rest(1.0, [x, 0.0, 0.0]);
    assert_exact_enough(&[0.0, 1e-12, 1.0].map(on_axis).into_iter().collect());
    for count in [60, 250] {
        assert_exact_enough(&(0..count).map(|k| on_axis(0.5_f64.powi(k))).collect());
    }
}

#[test]
fn tight_binaries_keep_their_digits() {
    let mut bodies = plummer(2000);
    let mut companions = bodies.clone();
    companions.shift(Vector3::new(1e-9, 2e-9, 0.0), Vector3::zeros());
    bodies.append(companions);
    assert_exact_enough(&bodies);
}

#[test]
fn escapers_spoil_nothing() {
    let mut bodies = Bodies::from_iter([at_rest(1e-6, [1e12, 0.0, 0.0])]);
    bodies.append(plummer(4000));
    assert_exact_enough(&bodies);
    bodies.append(Bodies::from_iter([at_rest(1e-6, [0.0, -1e25, 3.0])]));
    assert_exact_enough(&bodies);
}

#[test]
fn distance_from_the_origin_spoils_nothing() {
    let mut bodies = softened_plummer();
    bodies.shift(Vector3::new(1e6, 0.0, 0.0), Vector3::zeros());
    assert_exact_enough(&bodies);
    bodies.append(softened_plummer());
    assert_exact_enough(&bodies);
}

#[test]
fn a_galaxy_in_si_has_the_forces_that_it_has_in_kiloparsecs() {
    let factor = |dimension| Units::GALACTIC.factor_to(&Units::SI, dimension).unwrap();
    let (length, mass) = (factor(Dimension::LENGTH), factor(Dimension::MASS));
    let galactic = softened_plummer();
    let exact = exact(&galactic, Kernel::Spline, 1000);
    let in_si = |b: Body| Body {
        softening: b.softening * length,
        ..at_rest(b.mass * mass, b.position * length)
    };
    let bodies = galactic.iter().map(in_si).collect();
    let unit = factor(Dimension::VELOCITY).powi(2) * Units::GALACTIC.g();
    for (device, method, tolerance) in CASES {
        let settings =
            GravitySettings { device, method, ..GravitySettings::with_tolerance(tolerance) };
        let field = Gravity::new(&Units::SI, settings).unwrap().field(&bodies).unwrap();
        let found = |i| (field.accelerations.at(i) * length / unit, field.potentials[i] / unit);
        Errors::new(&exact, found).assert_within(tolerance, "SI");
    }
}

#[test]
fn a_star_feels_its_dust() {
    let mut bodies = Bodies::from_iter([at_rest(1.0, [-5.0, 0.0, 0.0])]);
    bodies.append(cube(2000));
    bodies.masses_mut()[1..].fill(1e-45);
    assert_exact_enough(&bodies);
}

#[test]
fn tracers_feel_gravity_and_exert_none() {
    let place = |body: Body| at_rest(0.0, body.position * 0.005 + Vector3::x() * 10.0);
    let tracers: Bodies = cube(100).iter().map(place).collect();
    let mut bodies = Bodies::from_iter([at_rest(1.0, [0.0; 3])]);
    bodies.append(tracers.clone());
    assert_exact_enough(&bodies);
    for field in fields(&bodies).map(Result::unwrap) {
        assert_eq!((field.accelerations.at(0), field.potentials[0]), (Vector3::zeros(), 0.0));
    }
    for field in fields(&tracers).map(Result::unwrap) {
        assert!(field.accelerations.as_flat().iter().chain(&field.potentials).all(|&x| x == 0.0));
    }
}

#[test]
fn fine_discs_in_coarse_haloes_keep_the_tolerance() {
    for kernel in [Kernel::Spline, Kernel::Plummer] {
        crate::reference::assert_galaxies_within("collision", 60_000, kernel, &[1e-2, 1e-3]);
    }
}
