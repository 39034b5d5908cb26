//! Extra forces and fields that a step could miss, against `ias15` or a closed form.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use orrery_sim::{
    Bodies, Body,
    IntegratorKind::{Auto, Ias15, Leapfrog, WisdomHolman, Yoshida4},
    Settings, Simulation, Units, Vector3,
    external::{ExternalField, Growth, Potential},
    force::{Closure, ExtraForce},
};

use crate::systems::*;

/// The largest gap between `wisdom-holman` and `ias15` at a few outputs up to `end`.
fn mapping_miss(bodies: &Bodies, settings: &Settings, end: f64) -> f64 {
    let mut both = [WisdomHolman, Ias15]
        .map(|integrator| start(bodies, Settings { integrator, ..settings.clone() }));
    let mut miss = 0.0;
    for output in 1..=7 {
        both.iter_mut().for_each(|one| one.advance_to(end * f64::from(output) / 7.0).unwrap());
        miss = gap(&both[0], &both[1]).max(miss);
    }
    let unbroken = at(end, bodies, Settings { integrator: WisdomHolman, ..settings.clone() });
    assert!(unbroken.bodies() == both[0].bodies());
    miss
}

fn under(force: ExtraForce) -> Settings {
    Settings { forces: vec![force], ..Settings::default() }
}

fn within(field: ExternalField) -> Settings {
    Settings { fields: vec![field], ..Settings::default() }
}

#[test]
fn a_moon_feels_the_extra_forces_along_its_own_orbit() {
    let host = planet(1e-3, 1.0, 0.0, 1.0);
    for force in [
        ExtraForce::J2 { source: 2, j2: 0.015, radius: 2e-3, axis: [0.0, 0.6, 0.8] },
        ExtraForce::Relativity { speed_of_light: 100.0, source: None },
        ExtraForce::Drag { stopping_time: 300.0, bodies: Some(vec![3]) },
    ] {
        for mass in [0.0, 1e-7] {
            let offset = planet(0.0, 0.005, 1.0, 1e-3f64.sqrt());
            let moon =
                Body::new(mass, host.position + offset.position, host.velocity + offset.velocity);
            let bodies = Bodies::from_iter([star(), host, moon]);
            let miss = mapping_miss(&bodies, &under(force.clone()), 3.0);
            assert!(miss < 2e-5, "{force:?}, {mass}: {miss:e}");
        }
    }
}

#[test]
fn drag_far_quicker_than_the_step_is_followed() {
    let bodies =
        Bodies::from_iter([star(), planet(1e-3, 2.0, 2.0, 1.0), planet(0.0, 1.0, 0.0, 1.0)]);
    let drag = ExtraForce::Drag { stopping_time: 0.01, bodies: Some(vec![3]) };
    let miss = mapping_miss(&bodies, &under(drag), 3.0);
    assert!(miss < 1e-6, "{miss:e}");
}

#[test]
fn a_field_that_flies_by_is_not_stepped_over() {
    let bodies = Bodies::from_iter([star(), planet(1e-3, 1.0, 0.0, 1.0)]);
    let intruder = ExternalField {
        position: [0.0, 1.1, -100.0 * TAU / 4.0],
        velocity: [0.0, 0.0, 100.0],
        ..ExternalField::new(Potential::Plummer { mass: 0.05, radius: 0.02 })
    };
    let (settings, exact) = (within(intruder), with(Ias15, None));
    let exact = at(3.0, &bodies, Settings { fields: settings.fields.clone(), ..exact });
    assert!(gap(&exact, &at(3.0, &bodies, Settings::default())) > 5e-3);
    for integrator in ALL {
        let miss = gap(&at(3.0, &bodies, Settings { integrator, ..settings.clone() }), &exact);
        assert!(miss < 2e-4, "{integrator}: {miss:e}");
    }
}

#[test]
fn a_body_that_starts_where_no_force_acts_is_held() {
    let core = Potential::Logarithmic { speed: 1.0, radius: 1.0, axis_ratios: [1.0; 2] };
    let late = Some(Growth { start: 2.0, end: 4.0, from: 0.0, to: 1.0 });
    for softening in [0.0, 0.1] {
        let body = |mass, x, speed| Body {
            softening,
            ..Body::new(mass, [x, 0.0, 0.0], [0.0, speed, 0.0])
        };
        let soft_star = Body { softening: 1.0, ..star() };
        for (bodies, settings) in [
            (vec![soft_star, body(0.0, 0.0, 0.3)], Settings::default()),
            (vec![body(1.0, 0.0, 0.3)], within(ExternalField::new(core))),
            (
                vec![body(1.0, 0.5, 0.0)],
                within(ExternalField { growth: late, ..ExternalField::new(core) }),
            ),
        ] {
            let bodies = Bodies::from_iter(bodies);
            let run = |integrator| at(8.0, &bodies, Settings { integrator, ..settings.clone() });
            for integrator in [Leapfrog, Yoshida4] {
                let miss = gap(&run(integrator), &run(Ias15));
                assert!(miss < 1e-2, "{integrator}, {softening}, {settings:?}: {miss:e}");
            }
        }
    }
}

#[test]
fn a_closure_that_starts_from_nothing_is_followed() {
    for integrator in [Leapfrog, Yoshida4] {
        let mut simulation = start(&Bodies::from_iter([star()]), with(integrator, None));
        let ramp = Closure::new("ramp", |time: f64, _: &Bodies, _| Vector3::x() * time);
        simulation.add_force(ramp.without_velocities()).unwrap();
        simulation.advance_to(3.0).unwrap();
        assert_abs_diff_eq!(simulation.bodies().at(0).position.x, 4.5, epsilon = 1e-3);
    }
}

#[test]
fn a_fall_through_a_cusp_keeps_its_energy_or_is_named() {
    let bodies = Bodies::from_iter([planet(1e-9, 1.0, 0.0, 0.0), planet(1e-9, 50.0, 1.0, 1.0)]);
    let cusp = within(ExternalField::new(Potential::Hernquist { mass: 1.0, radius: 1.0 }));
    let mut simulation = at(30.0, &bodies, cusp);
    assert!(energy_error(&mut simulation) < 1e-12 && simulation.steps() > 10);

    let singular = Potential::Logarithmic { speed: 1.0, radius: 0.0, axis_ratios: [1.0; 2] };
    let alone = bodies.select(&[0]);
    let refusal = start(&alone, within(ExternalField::new(singular))).advance_to(3.0).unwrap_err();
    // The fall takes the root of π/2.
    assert!(refusal.to_string().contains("the body with id 1 at time 1.2533"), "{refusal}");
}

#[test]
fn a_body_that_a_field_holds_has_not_escaped() {
    let bodies = Bodies::from_iter([planet(1e-9, 1.0, 0.0, 3.0), planet(1e-9, 1.0, 2.0, 1.0)]);
    let field = ExternalField::new(Potential::PointMass { mass: 1.0 });
    let settings = Settings { escape_radius: Some(10.0), integrator: Auto, ..within(field) };
    assert_eq!(at(30.0, &bodies, settings).bodies().ids(), [2]);
}

#[test]
fn forces_that_cannot_be_meant_are_refused() {
    let relativity = |speed_of_light, source| ExtraForce::Relativity { speed_of_light, source };
    for (forces, expected) in [
        (vec![relativity(100.0, None), relativity(100.0, Some(1))], "would count twice"),
        (vec![relativity(1.0, None)], "above every body's speed"),
    ] {
        let settings = Settings { forces, ..Settings::default() };
        let refusal = Simulation::new(kepler_pair(0.5), Units::NBODY, settings).err().unwrap();
        assert!(refusal.to_string().contains(expected), "{refusal}");
    }
}
