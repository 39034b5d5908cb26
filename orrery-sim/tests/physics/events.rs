//! Mergers and escapes.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body, Column, EventKind,
    IntegratorKind::{Auto, Ias15, Leapfrog, WisdomHolman},
    Settings, Simulation, Units, Vector3,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::systems::*;

#[test]
fn falling_bodies_merge_when_they_touch() {
    let (reach, total) = (0.03f64, 1.05f64);
    let bodies = with_radii([
        (Body::new(0.05, [1.0, 0.0, 0.0], [0.0, 0.1, 0.0]), 0.01),
        (Body::new(1.0, [0.0; 3], [0.0, 0.1, 0.0]), 0.02),
    ]);
    let when = ((reach * (1.0 - reach)).sqrt() + reach.sqrt().acos()) / (2.0 * total).sqrt();
    for integrator in ALL {
        let mut simulation = at(2.0, &bodies, with(integrator, None));
        let &[event] = simulation.events() else {
            panic!("{integrator}: {:?}", simulation.events())
        };
        assert_eq!((event.kind, event.id, event.into), (EventKind::Merger, 1, Some(2)));
        assert_abs_diff_eq!(event.time, when, epsilon = 1e-4);
        // What is lost is the energy of the relative motion, which is still that of the start.
        assert_relative_eq!(event.lost_energy, -0.05, max_relative = 5e-3);

        let merged = simulation.bodies();
        assert_eq!((merged.ids(), merged.masses()), (&[2][..], &[total][..]));
        assert_abs_diff_eq!(
            merged.at(0).position,
            Vector3::new(0.05 / total, 0.2, 0.0),
            epsilon = 1e-12
        );
        assert_eq!(
            merged.columns()["radius"],
            Column::Numbers(vec![(0.01f64.powi(3) + 0.02f64.powi(3)).cbrt()])
        );
        assert!(energy_error(&mut simulation) < integrator.energy_bound(), "{integrator}");
    }
}

#[test]
fn a_fast_small_body_does_not_tunnel() {
    let target = planet(1e-9, 1.0, 0.0, 1.0);
    for (miss, mergers) in [(0.9e-4, 1), (1.1e-4, 0)] {
        let bullet = Body::new(0.0, target.position + Vector3::z() * miss, -target.velocity);
        let passing = Bodies::from_iter([star(), target, bullet]);
        let before = at(-1.0, &passing, with(Ias15, None));
        let bodies = with_radii(before.bodies().iter().zip([0.0, 1e-4, 0.0]));
        for integrator in ALL {
            assert_eq!(
                at(2.0, &bodies, with(integrator, None)).events().len(),
                mergers,
                "{integrator}"
            );
        }
        let through = Settings { pass_through: true, ..with(Auto, None) };
        assert_eq!(at(2.0, &bodies, through).bodies().len(), 3);
    }
}

#[test]
fn accretion_conserves_mass_and_momentum_however_it_is_watched() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut rock = |k| {
        let mass = if k % 4 == 0 { 0.0 } else { 1e-5 };
        let orbit = (
            rng.random_range(1.0..1.3),
            rng.random_range(0.0..std::f64::consts::TAU),
            rng.random_range(0.9..1.1),
        );
        (planet(mass, orbit.0, orbit.1, orbit.2), 0.02)
    };
    let bodies = with_radii((0..40).map(&mut rock).chain([(star(), 0.005)]));
    for integrator in ALL {
        let mut unbroken = at(12.0, &bodies, with(integrator, None));
        assert!(unbroken.events().len() >= 5, "{integrator}: {}", unbroken.events().len());
        assert_eq!(unbroken.bodies().len() + unbroken.events().len(), bodies.len());
        assert_relative_eq!(
            unbroken.bodies().total_mass(),
            bodies.total_mass(),
            max_relative = 1e-15
        );
        let drift = unbroken.bodies().centre_of_mass_velocity() - bodies.centre_of_mass_velocity();
        assert!(drift.norm() < if integrator == ALL[4] { 1e-8 } else { 1e-15 }, "{integrator}");
        assert!(energy_error(&mut unbroken) < 0.1 * integrator.energy_bound(), "{integrator}");

        let mut watched = start(&bodies, with(integrator, None));
        for output in 1..=120 {
            let time = f64::from(output) / 10.0;
            watched.advance_to(time).unwrap();
            let due = unbroken.events().iter().filter(|event| event.time <= time);
            assert!(watched.events().iter().eq(due), "{integrator} at {time}");
            watched = resumed(&watched);
        }
        assert!(watched.bodies() == unbroken.bodies(), "{integrator}");
    }
}

#[test]
fn escapers_are_removed_only_on_request() {
    assert_eq!(at(100.0, &burrau(), Settings::default()).bodies().len(), 3);
    let mut simulation =
        at(100.0, &burrau(), Settings { escape_radius: Some(30.0), ..Settings::default() });
    let &[event] = simulation.events() else { panic!("{:?}", simulation.events()) };
    assert_eq!((event.kind, event.id, event.mass), (EventKind::Escape, 1, 3.0));
    assert!((30.0..31.0).contains(&event.x.hypot(event.y)));
    let books = simulation.diagnostics().unwrap();
    assert!(books.count == 2 && books.lost_energy > 1.0 && books.energy_error < 1e-11, "{books:?}");

    let flyby = kepler_pair(2.0);
    for integrator in [Leapfrog, WisdomHolman] {
        let simulation =
            at(50.0, &flyby, Settings { escape_radius: Some(10.0), ..with(integrator, None) });
        assert_eq!(simulation.bodies().ids(), [1]);
    }
}

#[test]
fn a_negative_radius_is_refused() {
    let refusal = Simulation::new(with_radii([(star(), -1.0)]), Units::NBODY, Settings::default());
    assert!(refusal.err().unwrap().to_string().contains("radius of the body with id 1"));
}
