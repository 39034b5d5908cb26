//! What holds for every integrator, and how `auto` chooses among them.

use std::{f64::consts::PI, ops::ControlFlow};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body,
    IntegratorKind::{self, Auto, Hermite, Ias15, Leapfrog, WisdomHolman, Yoshida4},
    Settings, Simulation, SimulationError, Units, Vector3,
    force::ExtraForce,
    gravity::{GravitySettings, Method},
    integrate::IntegrationError,
    models::Plummer,
};

use crate::systems::*;

fn two_planets(mass: f64) -> Bodies {
    Bodies::from_iter([star(), planet(mass, 1.0, 0.0, 1.0), planet(mass, 3.0, 2.0, 1.0)])
}

#[test]
fn halving_the_step_shows_each_order() {
    for (integrator, step, order) in
        [(Leapfrog, 0.006, 2.0), (Yoshida4, 0.012, 4.0), (Hermite, 0.012, 4.0)]
    {
        let miss =
            |step| kepler_miss(&at(20.0, &kepler_pair(0.5), with(integrator, Some(step))), 0.5);
        assert_abs_diff_eq!((miss(step) / miss(0.5 * step)).log2(), order, epsilon = 0.15);
    }
    // Two bodies alone would leave this one no error of second order.
    let planets =
        Bodies::from_iter([star(), planet(1e-3, 1.0, 0.0, 1.0), planet(1e-3, 1.5, 2.0, 1.0)]);
    let exact = at(20.0, &planets, with(Ias15, None));
    let miss = |step| gap(&at(20.0, &planets, with(WisdomHolman, Some(step))), &exact);
    assert_abs_diff_eq!((miss(0.05) / miss(0.025)).log2(), 2.0, epsilon = 0.15);

    // Only steps of much of an orbit leave this one an error above rounding.
    let circle = Bodies::from_iter([star(), planet(0.0, 1.0, 0.0, 1.0)]);
    let drift = |step| {
        let tracer = at(3000.0, &circle, with(Ias15, Some(step))).bodies().at(1);
        (0.5 * tracer.velocity.norm_squared() - tracer.position.norm().recip() + 0.5).abs()
    };
    assert_abs_diff_eq!((drift(3.0) / drift(1.5)).log2(), 15.0, epsilon = 1.0);
}

#[test]
fn the_corrector_leaves_an_error_of_second_order_in_the_masses() {
    let miss = |mass| {
        let run = |settings| at(20.05, &two_planets(mass), settings);
        gap(&run(with(WisdomHolman, Some(0.3))), &run(with(Ias15, None)))
    };
    assert_relative_eq!(miss(1e-4) / miss(1e-5), 100.0, max_relative = 0.05);
}

#[test]
fn outputs_hold_the_state_at_their_times() {
    for (e, integrator, step, allowed) in [
        (0.5, Auto, Some(0.03), 1e-8),
        (0.5, Ias15, Some(0.03), 1e-14),
        (0.5, Yoshida4, None, 1e-9),
        (0.999, Auto, None, 1e-11),
        (0.999, WisdomHolman, None, 1e-7),
    ] {
        let mut simulation = start(&kepler_pair(e), with(integrator, step));
        for output in 1..=10 {
            simulation.advance_to(0.1 * f64::from(output)).unwrap();
            let miss = kepler_miss(&simulation, e);
            assert!(miss < allowed, "{integrator}, e = {e}: {miss:e} at {}", simulation.time());
        }
    }
}

#[test]
fn going_back_and_forth_recovers_the_start() {
    let fixed = Some(1.0 / 32.0);
    for bodies in [kepler_pair(0.5), kepler_pair(2.0)] {
        for (integrator, step) in
            [(Auto, None), (WisdomHolman, fixed), (Yoshida4, fixed), (Leapfrog, fixed)]
        {
            let mut simulation = start(&bodies, with(integrator, step));
            for time in (1..=10).chain((0..10).rev()) {
                simulation.advance_to(-f64::from(time)).unwrap();
            }
            let miss = gap(&simulation, &start(&bodies, Settings::default()));
            assert!(miss < 1e-10, "{integrator}: {miss:e}");
        }
    }
}

#[test]
fn neither_looking_nor_stopping_changes_a_bit() {
    let scattering = Bodies::from_iter([
        star(),
        planet(1e-3, 1.0, 0.0, 1.0),
        planet(1e-3, 1.15, 0.5, 1.0),
        planet(0.0, 2.0, 1.0, 0.15),
    ]);
    for integrator in ALL {
        let bodies = if integrator == WisdomHolman { &scattering } else { &burrau() };
        let unbroken = at(30.0, bodies, with(integrator, None));
        for outputs in [7, 1000] {
            let mut watched = start(bodies, with(integrator, None));
            for output in 1..=outputs {
                watched.advance_to(30.0 * f64::from(output) / f64::from(outputs)).unwrap();
                if output % 3 == 0 {
                    watched = resumed(&watched);
                }
            }
            assert!(watched.bodies() == unbroken.bodies(), "{integrator}, {outputs} outputs");
            assert_eq!(watched.steps(), unbroken.steps());
        }
    }
}

#[test]
fn every_pairing_of_solver_and_integrator_is_right_or_refused() {
    let exact = at(50.0, &two_planets(1e-4), with(Ias15, None));
    let multipoles =
        GravitySettings { method: Method::Fmm, ..GravitySettings::with_tolerance(1e-6) };
    for integrator in ALL.into_iter().chain([Auto]) {
        for gravity in [GravitySettings::default(), multipoles] {
            let settings = Settings { gravity, ..with(integrator, None) };
            match Simulation::new(two_planets(1e-4), Units::NBODY, settings) {
                Ok(mut simulation) => {
                    simulation.advance_to(50.0).unwrap();
                    assert!(gap(&simulation, &exact) < 1e-3, "{integrator}");
                }
                Err(refusal) => {
                    assert_eq!(gravity, multipoles);
                    assert!(refusal.to_string().starts_with(&format!("{integrator} cannot")));
                }
            }
        }
    }
}

#[test]
fn a_head_on_collision_is_named_with_its_time() {
    let pair = |mass| {
        [Body::new(1.0, [-0.5, 0.0, 0.0], [0.0; 3]), Body::new(mass, [0.5, 0.0, 0.0], [0.0; 3])]
    };
    for (integrator, mass) in [(Auto, 1.0), (Leapfrog, 1.0), (Yoshida4, 1.0), (WisdomHolman, 1e-3)]
    {
        match start(&Bodies::from_iter(pair(mass)), with(integrator, None)).advance_to(2.0) {
            Err(SimulationError::Integration(IntegrationError::Collision { ids, time })) => {
                assert_eq!(ids, [1, 2]);
                assert_relative_eq!(time, PI / (8.0 + 8.0 * mass).sqrt(), max_relative = 1e-4);
            }
            other => panic!("{integrator}: {other:?}"),
        }
    }
}

#[test]
fn tracers_alone_move_in_straight_lines() {
    let bodies = Bodies::from_iter([Body::new(0.0, [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]); 2]);
    for integrator in [Auto, Leapfrog, Yoshida4, Hermite] {
        let mut simulation = at(1e6, &bodies, with(integrator, None));
        assert_relative_eq!(simulation.bodies().at(1).position, Vector3::new(1.0, 2e6, 0.0));
        let books = serde_json::to_value(simulation.diagnostics().unwrap()).unwrap();
        assert!(books.as_object().unwrap().values().all(|value| value.is_number()), "{books}");
    }
}

#[test]
fn ias15_is_not_slowed_by_rounding() {
    // The forces on the middle body cancel, and far from the origin positions have few digits left.
    let ring = (0..3).map(|k| planet(0.1, 1.0, 2.0 * PI / 3.0 * f64::from(k), 1.03));
    let mut bodies = Bodies::from_iter(ring.chain([star()]));
    for offset in [0.0, 1e9] {
        bodies.shift(Vector3::repeat(offset), Vector3::zeros());
        assert!(at(10.0, &bodies, with(Ias15, None)).steps() < 100);
    }
}

#[test]
fn ias15_softens_as_gravity_does() {
    let soft = |body: Body| Body { softening: 0.3, ..body };
    let bodies = Bodies::from_iter(burrau().iter().chain([burrau().at(0)]).map(soft));
    let mut simulation = at(5.0, &bodies, with(Ias15, None));
    assert!(energy_error(&mut simulation) < 1e-11);
    assert!(gap(&simulation, &at(5.0, &bodies, with(Yoshida4, Some(2e-4)))) < 1e-6);
}

#[test]
fn auto_takes_what_suits_the_bodies_and_says_why() {
    let chosen = |bodies: &Bodies, settings| start(bodies, settings).choice().integrator;
    let cluster = Plummer::henon(200).softening(0.0).sample(&Units::NBODY, 1).unwrap();
    let galaxy = Plummer::henon(200).softening(0.05).sample(&Units::NBODY, 1).unwrap();
    let tracers = (0..200).map(|k| planet(0.0, 5.0 + 0.01 * f64::from(k), f64::from(k), 1.0));
    let belt = Bodies::from_iter(two_planets(1e-3).iter().chain(tracers));
    let drag = vec![ExtraForce::Drag { stopping_time: 1.0, bodies: None }];
    assert_eq!(chosen(&burrau(), with(Auto, None)), Ias15);
    assert_eq!(chosen(&two_planets(1e-3), with(Auto, None)), Ias15);
    assert_eq!(chosen(&two_planets(1e-3), with(Auto, Some(0.1))), WisdomHolman);
    assert_eq!(chosen(&belt, with(Auto, None)), WisdomHolman);
    assert_eq!(chosen(&cluster, with(Auto, None)), Hermite);
    assert_eq!(chosen(&cluster, Settings { forces: drag, ..with(Auto, None) }), Ias15);
    let loose = || Settings { gravity: GravitySettings::with_tolerance(1e-3), ..with(Auto, None) };
    assert_eq!(chosen(&burrau(), loose()), Ias15);
    assert_eq!(chosen(&cluster, loose()), Leapfrog);
    let planets = (0..40).map(|k| planet(1e-6, 1.0 + 0.1 * f64::from(k), f64::from(k), 1.0));
    let binary = Bodies::from_iter(planets.chain([star(), planet(0.5, 100.0, 0.0, 1.2)]));
    assert_eq!(chosen(&binary, with(Auto, None)), Ias15);
    assert_eq!(chosen(&galaxy, with(Auto, None)), Leapfrog);
    assert_eq!(
        start(&burrau(), with(Auto, None)).describe(),
        "exact direct sum; ias15 with a shared, adaptive step, as there are few massive bodies"
    );
    let refusal = Simulation::new(burrau(), Units::NBODY, with(WisdomHolman, None)).err().unwrap();
    assert!(refusal.to_string().contains("no star"), "{refusal}");
}

#[test]
fn a_step_of_a_few_bodies_allocates_nothing() {
    for integrator in ALL {
        let allocations = |end| {
            let mut simulation = at(1000.0, &outer_planets(), with(integrator, None));
            allocation_counter::measure(|| simulation.advance_to(end).unwrap()).count_total
        };
        allocations(2000.0);
        assert_eq!(allocations(2000.0), allocations(50_000.0), "{integrator}");
    }
}

#[test]
fn a_watcher_sees_every_step() {
    let watched = |integrator: IntegratorKind| {
        let mut simulation = start(&kepler_pair(0.5), with(integrator, Some(0.01)));
        let mut seen = Vec::new();
        let watch = |step: &orrery_sim::Step<'_>| {
            seen.push((
                step.number(),
                step.time(),
                step.positions().at(1),
                step.velocities().at(1),
            ));
            if step.number() == 30 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        simulation.advance_watching(1.0, watch).unwrap();
        assert!(seen.iter().map(|step| step.0).eq(1..=30));
        let (planet, (_, time, position, velocity)) = (simulation.bodies().at(1), seen[29]);
        assert_eq!(simulation.time(), time);
        (planet.position - position).norm() + (planet.velocity - velocity).norm()
    };
    for integrator in ALL {
        let allowed = if integrator == WisdomHolman { 1e-6 } else { 1e-14 };
        assert!(watched(integrator) < allowed, "{integrator}");
    }
}

#[test]
fn bad_settings_are_errors() {
    for settings in [
        with(Auto, Some(0.0)),
        with(Auto, Some(f64::NAN)),
        Settings { accuracy: Some(-1.0), ..Settings::default() },
        Settings { accuracy: Some(1e-16), ..Settings::default() },
        Settings { accuracy: Some(0.1), ..with(Auto, Some(0.1)) },
        Settings { start: f64::INFINITY, ..Settings::default() },
        Settings { escape_radius: Some(0.0), ..Settings::default() },
    ] {
        assert!(
            Simulation::new(kepler_pair(0.0), Units::NBODY, settings.clone()).is_err(),
            "{settings:?}"
        );
    }
    assert!(start(&kepler_pair(0.0), Settings::default()).advance_to(f64::NAN).is_err());
}
