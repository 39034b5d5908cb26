//! The energy error of tracers, and the past of a few bodies.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body,
    IntegratorKind::{Hermite, Ias15, Leapfrog, WisdomHolman},
    Settings, Vector3,
    external::{ExternalField, Potential},
    force::ExtraForce,
};

use crate::systems::*;

/// The `tracers` about a unit mass: as a field, and as a body that passes by.
fn about_a_mass(tracers: &[Body], settings: Settings) -> [(Bodies, Settings); 2] {
    let fields = vec![ExternalField::new(Potential::PointMass { mass: 1.0 })];
    let mut with_star = Bodies::from_iter(tracers.iter().copied().chain([star()]));
    with_star.shift(Vector3::zeros(), Vector3::new(3.0, 0.0, 4.0));
    let alone = Bodies::from_iter(tracers.iter().copied());
    [(alone, Settings { fields, ..settings.clone() }), (with_star, settings)]
}

#[test]
fn a_step_that_flings_a_tracer_out_shows_in_the_energy_error() {
    let plunging = planet(0.0, 1.0, 0.0, 0.1);
    for (bodies, settings) in about_a_mass(&[plunging], with(Leapfrog, Some(0.1))) {
        let mut simulation = resumed(&at(1.0, &bodies, settings));
        simulation.advance_to(10.0).unwrap();
        let (tracer, centre) = (simulation.bodies().at(0), simulation.bodies().iter().nth(1));
        let centre = centre.unwrap_or_default();
        let kinetic = 0.5 * (tracer.velocity - centre.velocity).norm_squared();
        let energy = kinetic - (tracer.position - centre.position).norm().recip();
        assert!(energy > 0.0);
        assert_relative_eq!(
            energy_error(&mut simulation),
            (energy + 0.995) / kinetic,
            epsilon = 1e-9
        );
    }
}

#[test]
fn tracers_that_are_followed_well_have_a_small_error_even_as_some_escape() {
    let tracers = [planet(0.0, 1.0, 0.0, 0.8), planet(0.0, 2.0, 1.0, 3.0)];
    for (integrator, allowed) in [(Ias15, 1e-13), (Hermite, 1e-4), (Leapfrog, 1e-4)] {
        let settings = Settings { escape_radius: Some(10.0), ..with(integrator, None) };
        for (bodies, settings) in about_a_mass(&tracers, settings) {
            let mut simulation = at(200.0, &bodies, settings);
            let error = energy_error(&mut simulation);
            assert!(simulation.events().len() == 1 && error < allowed, "{integrator}: {error:e}");
        }
    }
}

#[test]
fn tracers_whose_energy_should_change_are_not_held_to_it() {
    let drag = ExtraForce::Drag { stopping_time: 10.0, bodies: None };
    let [(bodies, held), _] = about_a_mass(&[planet(0.0, 1.0, 0.0, 1.0)], Settings::default());
    let moving = ExternalField { velocity: [0.3, 0.0, 0.0], ..held.fields[0].clone() };
    for settings in
        [Settings { forces: vec![drag], ..held.clone() }, Settings { fields: vec![moving], ..held }]
    {
        assert_eq!(energy_error(&mut at(3.0, &bodies, settings)), 0.0);
    }
}

#[test]
fn a_retraced_path_is_where_the_bodies_were() {
    let bodies = kepler_pair(0.5);
    assert!(start(&bodies, Settings::default()).retrace(100).is_empty());
    let simulation = at(20.0, &bodies, with(WisdomHolman, Some(0.01)));
    let (all, latest) = (simulation.retrace(1000), simulation.retrace(10));
    assert!(all[0].0 == 0.0 && all.is_sorted_by(|a, b| a.0 < b.0) && all[all.len() - 1].0 < 20.0);
    assert_eq!(latest, all[all.len() - 10..]);
    for (start, bodies) in all {
        let miss = kepler_miss(&at(start, &bodies, Settings { start, ..Settings::default() }), 0.5);
        assert!(miss < 1e-6, "{start}: {miss:e}");
    }
}
