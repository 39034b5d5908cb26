//! The leapfrog's own steps.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, IntegratorKind, Settings, Simulation, Species, Units, Vector3,
    gravity::{Device, GravitySettings, Method},
    models::Plummer,
};

use crate::{
    distributions::at_rest,
    systems::{kepler_miss, kepler_pair, with},
};

fn start(bodies: Bodies, step: Option<f64>) -> Simulation {
    Simulation::new(bodies, Units::NBODY, with(IntegratorKind::Leapfrog, step)).unwrap()
}

fn cluster(count: usize) -> Bodies {
    Plummer::henon(count).softening(0.02).sample(&Units::NBODY, 1).unwrap()
}

#[test]
fn chosen_steps_follow_an_eccentric_orbit_either_way_in_time() {
    for (e, end) in [(0.5, 10.0), (0.9, 10.0), (0.5, -10.0)] {
        let mut simulation = start(kepler_pair(e), None);
        for output in 1..=10 {
            simulation.advance_to(end * f64::from(output) / 10.0).unwrap();
            assert!(kepler_miss(&simulation, e) < 3e-3, "e = {e}, t = {}", simulation.time());
        }
        assert!(simulation.diagnostics().unwrap().energy_error < 1e-4, "e = {e}");
    }
}

#[test]
fn neither_looking_nor_stopping_changes_a_bit() {
    let new = || start(cluster(9000), None);
    assert!(new().describe().contains("a step for each body"));
    let mut unbroken = new();
    unbroken.advance_to(0.5).unwrap();

    let mut watched = new();
    for output in 1..=7 {
        watched.advance_to(0.04 * f64::from(output)).unwrap();
        watched.diagnostics().unwrap();
    }
    watched.advance_watching(9.0, |_| ControlFlow::Break(())).unwrap();
    let stored = serde_json::to_string(&watched.checkpoint()).unwrap();
    let mut resumed = Simulation::restore(serde_json::from_str(&stored).unwrap()).unwrap();
    resumed.advance_to(0.5).unwrap();
    assert!(resumed.bodies() == unbroken.bodies());
    assert_eq!(resumed.diagnostics().unwrap(), unbroken.diagnostics().unwrap());
}

#[test]
fn individual_steps_follow_orbits_of_very_different_lengths() {
    let star = Body { softening: 0.02, ..at_rest(1.0, [0.0; 3]) };
    let radius = |i: usize| 1.0 + i as f64 / 90.0;
    let tracer = |i| Body {
        softening: 0.02,
        ..Body::new(0.0, [radius(i), 0.0, 0.0], [0.0, radius(i).powf(-0.5), 0.0])
    };
    let mut simulation = start((0..9000).map(tracer).chain([star]).collect(), None);
    simulation.advance_to(7.3).unwrap();
    for i in 0..9000 {
        let (sin, cos) = (7.3 * radius(i).powf(-1.5)).sin_cos();
        let body = simulation.bodies().at(i);
        assert_relative_eq!(body.position / radius(i), Vector3::new(cos, sin, 0.0), epsilon = 3e-3);
        assert_relative_eq!(
            body.velocity * radius(i).sqrt(),
            Vector3::new(-sin, cos, 0.0),
            epsilon = 3e-3
        );
    }
}

/// The steps that it takes to follow tracers with a `coarse` softening for two units of time, on
/// circles of radius 1.1 round a star with a `fine` one, and the farthest that they then stray.
pub fn circle_in_company(device: Device, coarse: f64, fine: f64) -> (u64, f64) {
    let (radius, count) = (1.1_f64, 8200);
    let at = |i: usize, time: f64| {
        let (sin, cos) = (i as f64 + time * radius.powf(-1.5)).sin_cos();
        (Vector3::new(cos, sin, 0.0) * radius, Vector3::new(-sin, cos, 0.0) / radius.sqrt())
    };
    let tracers = (0..count).map(|i| at(i, 0.0)).map(|(position, velocity)| Body {
        position,
        velocity,
        softening: coarse,
        ..at_rest(0.0, [0.0; 3])
    });
    let star = Body { softening: fine, species: Species::BlackHole, ..at_rest(1.0, [0.0; 3]) };
    let gravity =
        GravitySettings { device, method: Method::Fmm, ..GravitySettings::with_tolerance(1e-2) };
    let settings = Settings { gravity, ..with(IntegratorKind::Leapfrog, None) };
    let bodies = tracers.chain([star]).collect();
    let mut simulation = Simulation::new(bodies, Units::NBODY, settings).unwrap();
    simulation.advance_to(2.0).unwrap();
    let misses = (0..count).map(|i| (simulation.bodies().at(i).position - at(i, 2.0).0).norm());
    (simulation.steps(), misses.fold(0.0, f64::max))
}

#[test]
fn coarse_bodies_keep_pace_with_fine_ones_at_a_bounded_cost() {
    let (alone, rough) = circle_in_company(Device::Cpu, 0.3, 0.3);
    for fine in [0.02, 1e-6] {
        let (steps, miss) = circle_in_company(Device::Cpu, 0.3, fine);
        assert!(miss < rough / 3.0, "{miss} against {rough}");
        assert!(steps <= 8 * alone, "{steps} against {alone}");
    }
}

#[test]
fn a_cluster_keeps_its_energy_and_momentum() {
    let run = |gravity, step| {
        let settings = Settings { gravity, step, ..Settings::default() };
        let mut simulation = Simulation::new(cluster(2000), Units::NBODY, settings).unwrap();
        simulation.advance_to(20.0).unwrap();
        let books = simulation.diagnostics().unwrap();
        assert!(books.energy_error < 2e-3, "{books:?}");
        assert_relative_eq!(books.virial_ratio, 0.5, max_relative = 0.06);
        simulation.bodies().centre_of_mass_velocity().norm()
    };
    let multipoles = GravitySettings { method: Method::Fmm, ..GravitySettings::default() };
    let drifts = [
        run(GravitySettings::with_tolerance(0.0), Some(0.02)),
        run(GravitySettings::default(), None),
        run(multipoles, None),
    ];
    assert!(drifts[0] < 1e-13 && drifts[1] < 1e-6 && drifts[2] < 1e-6, "{drifts:?}");
}
