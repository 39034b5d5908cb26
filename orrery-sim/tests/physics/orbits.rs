//! The leapfrog and the simulation round it.

use std::{f64::consts::PI, ops::ControlFlow};

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, Dimension, Quantity, Settings, Simulation, SimulationError, Units, Vector3,
    gravity::{GravitySettings, Method},
    integrate::IntegrationError,
    models::Plummer,
};

use crate::distributions::at_rest;

fn start(bodies: Bodies, step: Option<f64>) -> Simulation {
    Simulation::new(bodies, Units::NBODY, Settings { step, ..Settings::default() }).unwrap()
}

/// Masses 1 and 0.001 at pericentre, with a semi-major axis of 1.
fn kepler_pair(e: f64) -> Bodies {
    let (r, v) = (1.0 - e, (1.001 * (1.0 + e) / (1.0 - e)).sqrt());
    let body = |mass, share: f64| Body::new(mass, [r * share, 0.0, 0.0], [0.0, v * share, 0.0]);
    Bodies::from_iter([body(1.0, -0.001 / 1.001), body(0.001, 1.0 / 1.001)])
}

/// How far the pair is from where Kepler's equation puts it.
fn kepler_miss(simulation: &Simulation, e: f64) -> f64 {
    let mean = simulation.time() * 1.001_f64.sqrt();
    let anomaly = (0..2000).fold(mean, |anomaly, _| mean + e * f64::sin(anomaly));
    let expected = Vector3::new(anomaly.cos() - e, (1.0 - e * e).sqrt() * anomaly.sin(), 0.0);
    let positions = simulation.bodies().positions();
    (positions.at(1) - positions.at(0) - expected).norm()
}

fn cluster(count: usize) -> Bodies {
    Plummer::henon(count).softening(0.02).sample(&Units::NBODY, 1).unwrap()
}

#[test]
fn halving_the_step_quarters_the_error_even_between_steps() {
    let miss = |step| {
        let mut simulation = start(kepler_pair(0.5), Some(step));
        simulation.advance_to(1.0).unwrap();
        assert_eq!(simulation.time(), 1.0);
        kepler_miss(&simulation, 0.5)
    };
    assert_relative_eq!(miss(0.006) / miss(0.003), 4.0, max_relative = 0.02);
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
fn a_fixed_step_retraces_its_path() {
    let mut simulation = start(kepler_pair(0.5), Some(1.0 / 64.0));
    simulation.advance_to(-10.0).unwrap();
    simulation.advance_to(0.0).unwrap();
    for (found, expected) in simulation.bodies().iter().zip(kepler_pair(0.5).iter()) {
        assert_relative_eq!(found.position, expected.position, epsilon = 1e-11);
        assert_relative_eq!(found.velocity, expected.velocity, epsilon = 1e-11);
    }
}

#[test]
fn the_figure_eight_closes() {
    let (x, v) =
        (Vector3::new(0.97000436, -0.24308753, 0.0), Vector3::new(-0.93240737, -0.86473146, 0.0));
    let bodies =
        [Body::new(1.0, x, -v / 2.0), Body::new(1.0, -x, -v / 2.0), Body::new(1.0, [0.0; 3], v)];
    let mut simulation = start(bodies.into_iter().collect(), None);
    let books = simulation.diagnostics().unwrap();
    assert_relative_eq!(books.total_energy, -1.2871419918, epsilon = 1e-9);
    simulation.advance_to(6.32591398).unwrap();
    assert_relative_eq!(simulation.bodies().at(0).position, x, epsilon = 1e-4);
}

#[test]
fn a_year_is_as_long_in_every_system_of_units() {
    for units in [Units::SOLAR, Units::SI, Units::CLUSTER, Units::GALACTIC] {
        let value =
            |text: &str, kind| text.parse::<Quantity>().unwrap().in_units(&units, kind).unwrap();
        let (au, year) = (value("au", Dimension::LENGTH), value("365.256898 day", Dimension::TIME));
        let earth = Body::new(0.0, [au, 0.0, 0.0], [0.0, 2.0 * PI * au / year, 0.0]);
        let bodies = Bodies::from_iter([at_rest(value("Msun", Dimension::MASS), [0.0; 3]), earth]);
        let mut simulation = Simulation::new(bodies, units, Settings::default()).unwrap();
        simulation.advance_to(year).unwrap();
        assert_relative_eq!(simulation.bodies().at(1).position / au, Vector3::x(), epsilon = 1e-4);
    }
}

#[test]
fn neither_looking_nor_stopping_changes_a_bit() {
    let new = || start(cluster(9000), None);
    assert!(new().describe().ends_with("a step for each body"));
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

#[test]
fn a_watcher_sees_every_step() {
    let mut simulation = start(kepler_pair(0.5), Some(0.01));
    let mut seen = Vec::new();
    let watch = |step: &orrery_sim::Step<'_>| {
        seen.push((step.number(), step.time(), step.positions().at(1), step.velocities().at(1)));
        if step.number() == 30 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    simulation.advance_watching(1.0, watch).unwrap();
    assert!(seen.iter().map(|step| step.0).eq(1..=30));
    let (planet, (_, time, position, velocity)) = (simulation.bodies().at(1), seen[29]);
    assert_eq!((simulation.time(), planet.position), (time, position));
    assert_relative_eq!(planet.velocity, velocity, epsilon = 1e-14);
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

#[test]
fn a_head_on_collision_is_named_with_its_time() {
    let bodies = Bodies::from_iter([at_rest(1.0, [-0.5, 0.0, 0.0]), at_rest(1.0, [0.5, 0.0, 0.0])]);
    match start(bodies, None).advance_to(1.0) {
        Err(SimulationError::Integration(IntegrationError::Collision { ids, time })) => {
            assert_eq!(ids, [1, 2]);
            assert_relative_eq!(time, PI / 4.0, max_relative = 1e-4);
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn tracers_alone_move_in_straight_lines() {
    let bodies = Bodies::from_iter([Body::new(0.0, [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]); 2]);
    let mut simulation = start(bodies, None);
    simulation.advance_to(1e6).unwrap();
    assert_eq!(simulation.bodies().at(1).position, Vector3::new(1.0, 2e6, 0.0));
    let books = serde_json::to_value(simulation.diagnostics().unwrap()).unwrap();
    assert!(books.as_object().unwrap().values().all(|value| value.is_number()), "{books}");
}

#[test]
fn bad_settings_are_errors() {
    for (step, accuracy, start) in [
        (Some(0.0), None, 0.0),
        (Some(f64::NAN), None, 0.0),
        (None, Some(-1.0), 0.0),
        (Some(0.1), Some(0.1), 0.0),
        (None, None, f64::INFINITY),
    ] {
        let settings = Settings { step, accuracy, start, ..Settings::default() };
        assert!(
            Simulation::new(kepler_pair(0.0), Units::NBODY, settings.clone()).is_err(),
            "{settings:?}"
        );
    }
    assert!(start(kepler_pair(0.0), None).advance_to(f64::NAN).is_err());
}
