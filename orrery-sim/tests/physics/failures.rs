//! What is said when a simulation cannot go on, and what is left to go on from.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use orrery_sim::{
    Bodies, Field,
    IntegratorKind::{self, Hermite, Ias15, Leapfrog, WisdomHolman, Yoshida4},
    Settings, Simulation, SimulationError, Targets, Units, Vector3,
    external::{ExternalField, Potential},
    force::Closure,
    gravity::{Device, Gravity, GravityError, GravitySettings, Method},
    integrate::{Brake, IntegrationError},
    models::Plummer,
};

use crate::systems::*;

const OUTPUTS: [f64; 2] = [0.31, 0.61];

fn cloud(count: usize, softening: f64) -> Bodies {
    let mut bodies = Plummer::new(1.0, 1.0, count).sample(&Units::NBODY, 1).unwrap();
    bodies.softenings_mut().fill(softening);
    bodies
}

/// A pair under a thrust that fails at its call of this `number`, and is then taken on; and its
/// energy error.
fn after_failure(integrator: IntegratorKind, number: usize) -> (Simulation, f64) {
    let calls = AtomicUsize::new(0);
    let thrust = Closure::new("thrust", move |_, _: &Bodies, body| {
        let is_failing = body == 0 && calls.fetch_add(1, Relaxed) == number;
        Vector3::y() * if is_failing { f64::NAN } else { 2e-3 * body as f64 }
    });
    let mut simulation = start(&kepler_pair(0.3), with(integrator, Some(0.02)));
    simulation.add_force(thrust.without_velocities()).unwrap();
    for time in OUTPUTS {
        simulation.advance_to(time).or_else(|_| simulation.advance_to(time)).unwrap();
    }
    let books = simulation.diagnostics().or_else(|_| simulation.diagnostics()).unwrap();
    (simulation, books.energy_error)
}

#[test]
fn a_simulation_goes_on_from_a_failed_force_on_its_path_and_with_its_books() {
    // A leapfrog's step that ends with its first forces errs by the jerk, about 5, times its square.
    // The mapping misses the half kick of the force that failed.
    for (integrator, allowed) in
        [(Leapfrog, 2e-3), (Yoshida4, 1e-6), (Ias15, 1e-12), (WisdomHolman, 2e-5)]
    {
        let (unbroken, usual) = after_failure(integrator, usize::MAX);
        for number in 1..200 {
            let (broken, error) = after_failure(integrator, number);
            let miss = gap(&broken, &unbroken);
            let loss = error - usual;
            assert!(miss.max(loss) < allowed, "{integrator}, call {number}: {miss:e}, {loss:e}");
        }
    }
}

#[test]
fn a_fall_onto_a_field_is_told_from_a_collision() {
    let hole = ExternalField::new(Potential::PointMass { mass: 1.0 });
    let falling = Bodies::from_iter([planet(1e-9, 1.0, 0.0, 0.0), planet(1e-9, 50.0, 1.0, 1.0)]);
    let meeting = Bodies::from_iter([planet(1.0, 50.0, 0.0, 0.0), planet(1.0, 51.0, 0.0, 0.0)]);
    for integrator in [Leapfrog, Yoshida4, Ias15, Hermite] {
        let settings = Settings { fields: vec![hole.clone()], ..with(integrator, None) };
        let failure = |bodies| match start(bodies, settings.clone()).advance_to(3.0) {
            Err(SimulationError::Integration(error)) => Some(error),
            _ => None,
        };
        // The fall takes π / √8.
        let error = failure(&falling);
        let Some(IntegrationError::Stalled { id: 1, time }) = error else {
            panic!("{integrator}: {error:?}");
        };
        assert!((time - 1.11072).abs() < 1e-3, "{integrator}: {time}");
        let error = failure(&meeting);
        let collides = matches!(error, Some(IntegrationError::Collision { ids: [1, 2], .. }));
        assert!(collides || (integrator == Hermite && error.is_none()), "{integrator}: {error:?}");
    }
}

#[test]
fn an_evaluation_can_be_watched_without_changing_a_bit_and_broken_off() {
    let bodies = cloud(6000, 0.01);
    let some = Vec::from_iter(0..3000);
    for method in [Method::Direct, Method::Fmm] {
        for targets in [Targets::All, Targets::Bodies(&some)] {
            let settings = GravitySettings { method, device: Device::Cpu, ..Default::default() };
            let mut gravity = Gravity::new(&Units::NBODY, settings).unwrap();
            let [mut plain, mut watched] = [(); 2].map(|()| Field::default());
            gravity.evaluate(&bodies, targets, &mut plain).unwrap();
            for (last, expected) in [(0.5, Err(GravityError::Stopped)), (1.0, Ok(()))] {
                let watch = |share| match share > last {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                };
                let outcome = gravity.evaluate_watching(&bodies, targets, &mut watched, watch);
                assert_eq!(outcome, expected, "{method:?}");
            }
            assert!(plain == watched, "{method:?}");
        }
    }
}

#[test]
fn a_brake_stops_the_start_or_a_step_until_it_is_released() {
    for (integrator, softening) in [(Leapfrog, 0.05), (Yoshida4, 0.05), (Hermite, 0.0)] {
        let (bodies, brake) = (cloud(200, softening), Brake::default());
        let braked = || {
            Simulation::with_brake(
                bodies.clone(),
                Units::NBODY,
                with(integrator, None),
                brake.clone(),
            )
        };
        brake.pull();
        assert!(braked().is_err_and(|error| error.to_string().contains("stopped")));
        brake.release();

        let mut simulation = braked().unwrap();
        let outcome = simulation.advance_watching(0.5, |step| {
            if step.number() == 3 {
                brake.pull();
            }
            ControlFlow::Continue(())
        });
        assert!(outcome.is_err() && simulation.steps() == 3, "{integrator}");
        brake.release();
        simulation.advance_to(0.5).unwrap();
        let miss = gap(&simulation, &at(0.5, &bodies, with(integrator, None)));
        assert!(miss < 1e-2 && energy_error(&mut simulation) < 1e-3, "{integrator}: {miss:e}");
    }
}

#[test]
fn point_masses_keep_their_integrator_under_a_tight_tolerance() {
    for (tolerance, expected) in [(1e-9, Hermite), (1e-8, Leapfrog)] {
        let gravity = GravitySettings::with_tolerance(tolerance);
        let simulation = start(&cloud(50, 0.0), Settings { gravity, ..Settings::default() });
        assert_eq!(simulation.choice().integrator, expected);
    }
}
