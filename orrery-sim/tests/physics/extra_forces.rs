//! Forces beside Newton's, with each integrator, and their place in the energy budget.

use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body,
    IntegratorKind::{Auto, Hermite, Ias15, Leapfrog, WisdomHolman, Yoshida4},
    Settings, Simulation, SimulationError, Units, Vector3,
    external::{ExternalField, Growth, Potential},
    force::{Closure, ExtraForce},
    models::Plummer,
};

use crate::systems::*;

fn drag(stopping_time: f64, bodies: Option<Vec<u64>>) -> Vec<ExtraForce> {
    vec![ExtraForce::Drag { stopping_time, bodies }]
}

fn signed(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

#[test]
fn drag_takes_angular_momentum_or_is_refused() {
    for integrator in ALL {
        let settings = Settings { forces: drag(100.0, None), ..with(integrator, None) };
        match Simulation::new(kepler_pair(0.9), Units::NBODY, settings) {
            Ok(mut simulation) => {
                let before = simulation.diagnostics().unwrap();
                simulation.advance_to(10.0).unwrap();
                let after = simulation.diagnostics().unwrap();
                let left = after.angular_momentum_z / before.angular_momentum_z;
                assert_abs_diff_eq!(left, 0.904837, epsilon = 1e-5);
                assert!(after.work < 0.1 * before.total_energy, "{integrator}");
                assert!(
                    after.energy_error < 0.1 * integrator.energy_bound(),
                    "{integrator}: {after:?}"
                );
            }
            Err(refusal) => {
                assert!(matches!(integrator, Yoshida4 | Hermite));
                assert!(
                    refusal.to_string().starts_with(&format!("{integrator} cannot integrate drag"))
                );
            }
        }
    }
}

#[test]
fn drag_holds_back_only_the_bodies_named() {
    let bodies = Bodies::from_iter([Body::new(0.0, [0.0; 3], [1.0, 0.0, 0.0]); 2]);
    let simulation =
        at(3.0, &bodies, Settings { forces: drag(2.0, Some(vec![2])), ..with(Auto, None) });
    assert_relative_eq!(simulation.bodies().at(0).position.x, 3.0);
    assert_relative_eq!(
        simulation.bodies().at(1).position.x,
        2.0 * (1.0 - (-1.5f64).exp()),
        epsilon = 1e-14
    );
}

#[test]
fn an_oblate_body_turns_the_nodes_back() {
    let (j2, radius, tilt, end) = (1e-3, 0.3, 0.5f64, 100.0 * TAU);
    let satellite = Body::new(1e-4, [1.0, 0.0, 0.0], [0.0, tilt.cos(), tilt.sin()]);
    let forces = vec![ExtraForce::J2 { source: 1, j2, radius, axis: [0.0, 0.0, 2.0] }];
    for (integrator, energy) in [(Ias15, 1e-14), (WisdomHolman, 1e-8), (Yoshida4, 1e-9)] {
        let settings = Settings { forces: forces.clone(), ..with(integrator, None) };
        let mut simulation = at(end, &Bodies::from_iter([star(), satellite]), settings);
        let expected = -1.5 * j2 * radius * radius * tilt.cos() * end;
        assert_relative_eq!(signed(orbit(&simulation, 1, 0).node()), expected, max_relative = 3e-3);
        let books = simulation.diagnostics().unwrap();
        assert!(books.energy_error < energy && books.work == 0.0, "{integrator}: {books:?}");
        assert_relative_eq!(books.momentum_y, 1e-4 * tilt.cos(), max_relative = 1e-10);
    }
}

#[test]
fn relativity_turns_a_binary_of_equal_stars() {
    let (e, c) = (0.6f64, 1000.0);
    let speed = ((1.0 + e) / (1.0 - e)).sqrt();
    let half = |side: f64| {
        Body::new(0.5, [0.5 * side * (1.0 - e), 0.0, 0.0], [0.0, 0.5 * side * speed, 0.0])
    };
    let forces = vec![ExtraForce::Relativity { speed_of_light: c, source: None }];
    let mut binary = Bodies::from_iter([half(1.0), half(-1.0)]);
    // The advance does not depend on the frame, though many of the terms do.
    binary.shift(Vector3::zeros(), Vector3::new(0.3, 0.4, 0.0));
    let mut simulation = at(50.0 * TAU, &binary, Settings { forces, ..with(Auto, None) });
    let advance = signed(orbit(&simulation, 0, 1).longitude_of_pericentre()) / 50.0;
    assert_relative_eq!(advance, 6.0 * PI / (c * c * (1.0 - e * e)), max_relative = 2e-3);
    assert!(energy_error(&mut simulation) < 1e-13);
}

#[test]
fn a_field_pulls_as_a_body_would() {
    let bodies = Bodies::from_iter([planet(0.0, 1.0, 0.0, 0.8)]);
    let expected = at(7.0, &Bodies::from_iter([bodies.at(0), star()]), with(Ias15, None));
    let fields = vec![ExternalField::new(Potential::PointMass { mass: 1.0 })];
    for (integrator, allowed) in
        [(Auto, 1e-13), (Yoshida4, 1e-8), (Hermite, 1e-3), (Leapfrog, 1e-3)]
    {
        let simulation =
            at(7.0, &bodies, Settings { fields: fields.clone(), ..with(integrator, None) });
        let miss = (simulation.bodies().at(0).position - expected.bodies().at(0).position).norm();
        assert!(miss < allowed, "{integrator}: {miss:e}");
    }
}

#[test]
fn the_work_of_a_changing_field_is_accounted_for() {
    let field = ExternalField {
        position: [6.0, 0.0, 0.0],
        velocity: [0.0, 0.3, 0.0],
        growth: Some(Growth { start: 1.0, end: 8.0, from: 0.0, to: 1.0 }),
        ..ExternalField::new(Potential::Plummer { mass: 0.5, radius: 3.0 })
    };
    let run = |bodies, integrator| {
        let mut simulation =
            at(10.01, bodies, Settings { fields: vec![field.clone()], ..with(integrator, None) });
        let books = simulation.diagnostics().unwrap();
        assert!(books.work < -0.02, "{integrator}: {books:?}");
        let allowed = if integrator == Ias15 { 1e-13 } else { 0.1 * integrator.energy_bound() };
        assert!(books.energy_error < allowed, "{integrator}: {books:?}");
        simulation
    };
    let pair = Bodies::from_iter([
        Body { velocity: Vector3::z(), ..star() },
        Body { velocity: Vector3::new(0.0, 1.0, 1.0), ..planet(1e-3, 1.0, 0.0, 0.0) },
    ]);
    let exact = run(&pair, Ias15);
    for integrator in ALL {
        assert!(gap(&run(&pair, integrator), &exact) < 1e-3, "{integrator}");
    }
    run(&Plummer::henon(300).softening(0.05).sample(&Units::NBODY, 1).unwrap(), Leapfrog);
}

#[test]
fn the_rounding_of_time_does_not_stall_ias15() {
    let tracer = Bodies::from_iter([planet(0.0, 1.0, 0.0, 0.0)]);
    let plummer = ExternalField::new(Potential::Plummer { mass: 1.0, radius: 1.0 });
    for start in [0.0, 0.7] {
        let growth = Some(Growth { start, end: 3.0, from: 0.0, to: 1.0 });
        let fields = vec![ExternalField { growth, ..plummer.clone() }];
        let run = |integrator, step| {
            at(5.0, &tracer, Settings { fields: fields.clone(), ..with(integrator, step) })
        };
        assert!(gap(&run(Ias15, None), &run(Yoshida4, Some(1e-3))) < 1e-9);
    }
    let shaken = |start: f64| {
        let mut simulation =
            super::systems::start(&tracer, Settings { start, ..Settings::default() });
        let shake = move |time: f64, _: &Bodies, _| Vector3::x() * (time - start).cos();
        simulation.add_force(Closure::new("shake", shake)).unwrap();
        simulation.advance_to(start + 20.0).unwrap();
        assert_abs_diff_eq!(
            simulation.bodies().at(0).position.x,
            2.0 - 20f64.cos(),
            epsilon = 1e-7
        );
        simulation.steps()
    };
    assert!(shaken(1e7) <= shaken(0.0));
}

#[test]
fn a_closure_acts_from_when_it_is_added_and_after_a_checkpoint() {
    let thrust = || {
        let push = |time: f64, _: &Bodies, _| Vector3::x() * if time > 2.0 { 0.5 } else { 0.0 };
        Closure::new("thrust", push).without_velocities()
    };
    let mut simulation = at(1.0, &kepler_pair(0.5), Settings::default());
    simulation.add_force(thrust()).unwrap();
    simulation.advance_to(3.0).unwrap();
    let mut other = resumed(&simulation);
    assert!(matches!(other.advance_to(4.0), Err(SimulationError::MissingForce(_))));
    other.add_force(thrust()).unwrap();
    for simulation in [&mut simulation, &mut other] {
        simulation.advance_to(4.0).unwrap();
    }
    assert!(other.bodies() == simulation.bodies());
    assert_abs_diff_eq!(simulation.bodies().centre_of_mass(), Vector3::x(), epsilon = 1e-12);
    assert!(kepler_miss(&simulation, 0.5) < 1e-12 && energy_error(&mut simulation) < 1e-11);
}

#[test]
fn ias15_finds_the_moment_when_a_force_is_switched_on() {
    for onset in (0..100).map(|k| 1.0 + 0.01 * f64::from(k)) {
        let mut simulation = start(&kepler_pair(0.5), Settings::default());
        let push = move |time: f64, _: &Bodies, _| Vector3::x() * f64::from(time > onset);
        simulation.add_force(Closure::new("thrust", push)).unwrap();
        simulation.advance_to(3.0).unwrap();
        let gained = simulation.bodies().centre_of_mass_velocity().x;
        assert_abs_diff_eq!(gained, 3.0 - onset, epsilon = 1e-11);
    }
}

#[test]
fn a_force_that_cannot_act_is_named_and_changes_nothing() {
    let mut simulation = start(&kepler_pair(0.5), with(Yoshida4, None));
    let wind = Closure::new("wind", |_, bodies: &Bodies, i| -bodies.velocities().at(i));
    assert!(
        simulation
            .add_force(wind)
            .unwrap_err()
            .to_string()
            .contains("wind, which reads velocities")
    );
    let void =
        Closure::new("void", |_, _: &Bodies, _| Vector3::repeat(f64::NAN)).without_velocities();
    assert!(simulation.add_force(void).unwrap_err().to_string().contains("void is not finite"));
    simulation.advance_to(1.0).unwrap();
    assert!(kepler_miss(&simulation, 0.5) < 1e-9);

    for forces in [drag(0.0, None), drag(1.0, Some(vec![3]))] {
        let settings = Settings { forces, ..Settings::default() };
        assert!(Simulation::new(kepler_pair(0.5), Units::NBODY, settings).is_err());
    }
}
