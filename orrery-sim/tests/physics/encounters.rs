//! What `wisdom-holman` hands over, against `ias15` alone.

use orrery_sim::{
    Bodies, Body,
    IntegratorKind::{Ias15, WisdomHolman},
    Vector3,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::systems::*;

/// A twentieth of an orbit at a distance of 1.
const STEP: Option<f64> = Some(0.314);

fn jupiter() -> Body {
    planet(1e-3, 1.0, 0.0, 1.0)
}

/// The largest gap to `ias15` and the largest energy error, at outputs up to `end`.
fn worst(bodies: &Bodies, end: f64) -> (f64, f64) {
    let mut mapped = start(bodies, with(WisdomHolman, STEP));
    let mut exact = start(bodies, with(Ias15, None));
    (1..=23).fold((0.0, 0.0), |(distance, energy), output| {
        for simulation in [&mut mapped, &mut exact] {
            simulation.advance_to(end * f64::from(output) / 23.0).unwrap();
        }
        (gap(&mapped, &exact).max(distance), energy_error(&mut mapped).max(energy))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_flyby_is_stepped_over(
        mass in prop::sample::select(&[0.0, 1e-4]),
        distance in -3.0..-0.7f64,
        speed in 0.2..2.0f64,
        heading in 0.0..std::f64::consts::TAU,
        lead in 2.0..3.0f64,
        sign in prop::sample::select(&[1.0, -1.0]),
    ) {
        // The flyby is set up at its closest, and taken back.
        let (distance, along) = (10f64.powf(distance), Vector3::new(heading.cos(), heading.sin(), 0.0));
        let velocity = jupiter().velocity + along * (speed * speed + 2e-3 / distance).sqrt();
        let guest = Body::new(mass, jupiter().position + Vector3::z() * distance, velocity);
        let before = at(-sign * lead, &Bodies::from_iter([star(), jupiter(), guest]), with(Ias15, None));
        let mut mapped = at(sign * 5.0, before.bodies(), with(WisdomHolman, STEP));
        let miss = gap(&mapped, &at(sign * 5.0, before.bodies(), with(Ias15, None)));
        prop_assert!(miss < 3e-3, "{miss:e}");
        prop_assert!(energy_error(&mut mapped) < 1e-5);
    }
}

#[test]
fn a_moon_keeps_its_orbit() {
    for mass in [0.0, 1e-5] {
        let offset = planet(mass, 0.01, 1.0, 1e-3f64.sqrt());
        let moon = Body::new(
            mass,
            jupiter().position + offset.position,
            jupiter().velocity + offset.velocity,
        );
        let bodies = Bodies::from_iter([star(), jupiter(), moon, planet(3e-4, 2.0, 2.0, 1.0)]);
        // A hundred of its orbits.
        let (distance, energy) = worst(&bodies, 20.0);
        assert!(distance < 5e-4 && energy < 1e-7, "{distance:e} {energy:e}");
    }
}

#[test]
fn a_comet_is_followed_past_the_star() {
    for mass in [0.0, 1e-5] {
        for speed in [0.03, 0.1, 0.3, 0.45, 0.55, 0.6, 0.7] {
            let bodies = Bodies::from_iter([
                star(),
                jupiter(),
                Body {
                    velocity: Vector3::new(0.0, 0.0, speed * 0.6),
                    ..planet(mass, 2.7, 2.0, 0.0)
                },
            ]);
            let (distance, energy) = worst(&bodies, 60.0);
            assert!(distance < 1e-3 && energy < 3e-7, "{mass}, {speed}: {distance:e} {energy:e}");
        }
    }
}

#[test]
fn tracers_move_nothing_and_threads_change_no_bit() {
    let planets = [star(), jupiter(), planet(3e-4, 1.8, 2.0, 1.0)];
    let tracer = |k| {
        let k = f64::from(k);
        planet(0.0, 0.6 + 0.002 * k, k, 0.9 + 0.2 * (7.0 * k).sin())
    };
    let all = Bodies::from_iter(planets.into_iter().chain((0..1100).map(tracer)));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| at(6.0, &all, with(WisdomHolman, STEP)))
    };
    let (one, alone) = (on(1), at(6.0, &Bodies::from_iter(planets), with(WisdomHolman, STEP)));
    assert!(one.bodies() == on(3).bodies());
    assert!(one.bodies().iter().take(3).eq(alone.bodies().iter()));
}

#[test]
fn a_crowd_of_planets_keeps_its_energy() {
    let embryo = |k| {
        let k = f64::from(k);
        let flat = planet(1e-6, 1.0 + 0.01 * k, 2.4 * k, 1.0 + 0.03 * (5.0 * k).sin());
        Body { velocity: flat.velocity + Vector3::z() * (0.02 * (3.0 * k).sin()), ..flat }
    };
    let bodies = Bodies::from_iter((0..70).map(embryo).chain([star()]));
    assert!(worst(&bodies, 20.0).0 < 1e-4);
    assert!(energy_error(&mut at(1000.0, &bodies, with(WisdomHolman, STEP))) < 3e-7);
}

#[test]
fn many_tracers_are_shown_as_exactly_as_a_few() {
    let planets = [star(), jupiter(), planet(3e-4, 1.8, 2.0, 1.0)];
    let tracer = |k| planet(0.0, 0.55 + 0.05 * f64::from(k), f64::from(k), 0.97);
    let run = |tracers: std::ops::Range<i32>, end| {
        let bodies = Bodies::from_iter(planets.into_iter().chain(tracers.map(tracer)));
        at(end, &bodies, with(WisdomHolman, STEP))
    };
    for end in [3.15, 3.3, -3.45] {
        let all = run(0..60, end);
        let halves = [run(0..30, end), run(30..60, end)];
        let alone = halves.iter().flat_map(|half| half.bodies().iter().skip(3));
        for (found, expected) in all.bodies().iter().skip(3).zip(alone) {
            let miss = (found.position - expected.position).norm()
                + (found.velocity - expected.velocity).norm();
            assert!(miss < 2e-6, "{miss:e} at {:?}", expected.position);
        }
    }
}
