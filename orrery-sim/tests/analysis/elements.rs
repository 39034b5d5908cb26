use std::f64::consts::{FRAC_PI_2, PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body, Vector3,
    elements::{self, Apse, Elements, ElementsError, Frame, Orbit, Phase, Size},
};
use proptest::prelude::*;

type State = (Vector3<f64>, Vector3<f64>);

#[track_caller]
fn assert_same((r, v): State, (expected_r, expected_v): State, tolerance: f64) {
    // A body at rest is judged against the circular speed for GM = 1.
    let speed = expected_v.norm().max(expected_r.norm().powf(-0.5));
    assert!((r - expected_r).norm() <= tolerance * expected_r.norm(), "{r} for {expected_r}");
    assert!((v - expected_v).norm() <= tolerance * speed, "{v} for {expected_v}");
}

#[test]
fn degenerate_orbits_have_finite_angles_and_come_back() {
    for (speed, axis, eccentricity, inclination) in
        [(1.0, 1.0, 0.0, 0.0), (-1.0, 1.0, 0.0, PI), (-1.2, 1.0 / 0.56, 0.44, PI)]
    {
        let state = (Vector3::x(), Vector3::y() * speed);
        let found = Elements::of(1.0, state.0, state.1).unwrap();
        assert_relative_eq!(found.semi_major_axis(), axis, max_relative = 1e-14);
        assert_abs_diff_eq!(found.eccentricity(), eccentricity, epsilon = 1e-14);
        assert_eq!(found.inclination(), inclination);
        let angles = [found.node(), found.argument_of_pericentre(), found.mean_anomaly()];
        assert_eq!(angles, [0.0; 3]);
        assert_same(found.state(), state, 1e-14);
        assert_same(found.orbit().elements(1.0).unwrap().state(), state, 1e-14);
    }
}

#[test]
fn a_radial_orbit_keeps_its_energy_and_its_line() {
    for line in [Vector3::x(), Vector3::z(), -Vector3::z(), Vector3::new(0.3, -0.7, 0.2)] {
        let r = line.normalize() * 2.0;
        for speed in [0.0, 0.4, -0.4, 1.0, -3.0] {
            let state = (r, r * (speed / 2.0));
            let found = Elements::of(1.0, state.0, state.1).unwrap();
            assert!(found.is_radial() && found.eccentricity() == 1.0);
            assert_abs_diff_eq!(
                1.0 / found.semi_major_axis(),
                1.0 - speed * speed,
                epsilon = 1e-14
            );
            assert_same(found.state(), state, 1e-14);
            assert_same(found.orbit().elements(1.0).unwrap().state(), state, 1e-13);
        }
    }
    let fall = Elements::of(2.0, [1.0, 0.0, 0.0], [0.0; 3]).unwrap();
    assert_relative_eq!(fall.time_since_pericentre().abs(), PI / 4.0, max_relative = 1e-15);
}

#[test]
fn the_angles_mean_what_the_textbooks_say() {
    let orbit = Orbit {
        inclination: 65f64.to_radians(),
        apse: Apse::Argument(FRAC_PI_2),
        ..Orbit::new(Size::SemiMajorAxis(1.0), 0.01)
    };
    let expected = ([0.0, 0.418392079123, 0.897244709166], [-1.010050503788, 0.0, 0.0]);
    assert_same(
        orbit.elements(1.0).unwrap().state(),
        (expected.0.into(), expected.1.into()),
        1e-11,
    );

    let polar = Elements::of(1.0, [0.0, 1.0, 0.0], [0.0, 0.0, 1.1]).unwrap();
    assert_eq!([polar.node(), polar.inclination()], [FRAC_PI_2; 2]);

    let mercury = ([0.3074977516112289, 0.0, 0.0], [0.0, 0.0340618757409965, 0.0]);
    let mercury = Elements::of(2.959122082855911e-4, mercury.0, mercury.1).unwrap();
    assert_abs_diff_eq!(mercury.eccentricity(), 0.20563593, epsilon = 1e-12);
    assert_abs_diff_eq!(mercury.period().unwrap(), 87.969466, epsilon = 1e-6);
}

#[test]
fn keplers_equation_is_solved_on_each_conic() {
    let distance = |eccentricity, mean| {
        let orbit = Orbit::new(Size::Pericentre(1.0), eccentricity);
        let found = Orbit { phase: Phase::MeanAnomaly(mean), ..orbit }.elements(3.0).unwrap();
        found.state().0.norm()
    };
    for x in [1e-3f64, 0.5, 3.0] {
        for e in [0.0, 0.5, 0.99] {
            let expected = (1.0 - e * x.cos()) / (1.0 - e);
            assert_relative_eq!(distance(e, x - e * x.sin()), expected, max_relative = 1e-13);
            assert_relative_eq!(distance(e, x - e * x.sin() - TAU), expected, max_relative = 1e-12);
        }
        assert_relative_eq!(distance(1.0, x + x.powi(3) / 3.0), 1.0 + x * x, max_relative = 1e-14);
        for (e, h) in [(1.01, x), (2.0, 10.0 * x), (1e4, x)] {
            let expected = (e * h.cosh() - 1.0) / (e - 1.0);
            assert_relative_eq!(distance(e, e * h.sinh() - h), expected, max_relative = 1e-13);
        }
    }
}

#[test]
fn nothing_jumps_at_the_parabola() {
    let state = |eccentricity| {
        let orbit = Orbit::new(Size::Pericentre(0.5), eccentricity);
        orbit.elements(1.0).unwrap().after(-40.0).state()
    };
    assert_same(state(1.0 - 1e-15), state(1.0), 1e-13);
    assert_same(state(1.0 + 1e-15), state(1.0), 1e-13);
}

#[test]
fn a_starting_distance_is_on_the_way_in() {
    for (eccentricity, distance) in [(0.0, 25.0), (0.5, 75.0), (0.5, 40.0), (1.0, 1e3), (3.0, 90.0)]
    {
        let orbit = Orbit::new(Size::Pericentre(25.0), eccentricity);
        let orbit = Orbit { phase: Phase::Approaching(distance), ..orbit };
        let (r, v) = orbit.elements(7.0).unwrap().state();
        assert_relative_eq!(r.norm(), distance, max_relative = 1e-14);
        assert!(r.dot(&v) < 1e-12);
    }
}

#[test]
fn impossible_orbits_are_refused_by_name() {
    let flyby = Orbit::new(Size::Pericentre(1.0), 2.0);
    let ellipse = Orbit::new(Size::SemiMajorAxis(1.0), 0.5);
    for (orbit, words) in [
        (Orbit { eccentricity: -0.1, ..ellipse }, "eccentricity is -0.1"),
        (Orbit { eccentricity: 1.5, ..ellipse }, "below zero for a hyperbola"),
        (Orbit { eccentricity: 1.0, ..ellipse }, "a parabola needs a pericentre"),
        (Orbit { size: Size::Period(1.0), ..flyby }, "with a period"),
        (Orbit { phase: Phase::TrueAnomaly(2.2), ..flyby }, "120.00 degrees"),
        (Orbit { phase: Phase::MeanLongitude(1.0), ..flyby }, "open orbit"),
        (Orbit { phase: Phase::Approaching(2.0), ..ellipse }, "apocentre, 1.5"),
        (Orbit { phase: Phase::MeanAnomaly(f64::NAN), ..ellipse }, "finite"),
        (Orbit { phase: Phase::SincePericentre(1e308), ..flyby }, "finite"),
    ] {
        let message = orbit.elements(9.0).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(Elements::of(1.0, [0.0; 3], [1.0; 3]), Err(ElementsError::AtCentre));
    assert!(Elements::of(0.0, [1.0; 3], [1.0; 3]).is_err());
}

#[test]
fn each_frame_has_its_own_centre_and_mass() {
    // A tracer circles a binary, whose second star is listed first.
    let bodies = Bodies::from_iter([
        Body::new(1.0, [0.75, 0.0, 0.0], [0.0, 1.5, 0.0]),
        Body::new(3.0, [-0.25, 0.0, 0.0], [0.0, -0.5, 0.0]),
        Body::new(0.0, [0.0, 16.0, 0.0], [-0.5, 0.0, 0.0]),
    ]);
    let primary = elements::heaviest(&bodies).unwrap();
    let is_circular = |frame| {
        let all = elements::of_bodies(&bodies, primary, frame, 1.0);
        Vec::from_iter(all.iter().map(|one| one.map(|one| one.eccentricity() == 0.0)))
    };
    assert_eq!(is_circular(Frame::Jacobi), [Some(true), None, Some(true)]);
    assert_eq!(is_circular(Frame::Heliocentric), [Some(true), None, Some(false)]);
    assert_eq!(is_circular(Frame::Barycentric), [Some(false), None, Some(true)]);
}

fn eccentricities() -> impl Strategy<Value = f64> {
    let tiny = || (-17.0..-1.0).prop_map(|power| 10f64.powf(power));
    let near_one = (tiny(), -1.0..1.0).prop_map(|(size, side)| 1.0 + size * side);
    prop_oneof![Just(0.0), Just(1.0), tiny(), near_one, 0.0..1.0, 1.0..30.0]
}

fn orbits(eccentricity: impl Strategy<Value = f64>) -> impl Strategy<Value = Orbit> {
    let inclination = prop_oneof![Just(0.0), Just(PI), 0.0..1e-12, -PI..PI];
    (0.1..10.0, eccentricity, inclination, 0.0..TAU, 0.0..TAU, -50.0..50.0).prop_map(
        |(pericentre, eccentricity, inclination, node, argument, time)| Orbit {
            size: Size::Pericentre(pericentre),
            eccentricity,
            inclination,
            node,
            apse: Apse::Argument(argument),
            phase: Phase::SincePericentre(time),
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn any_state_comes_back(
        r in [-1.0..1.0, -1.0..1.0, -1.0..1.0],
        v in [-2.0..2.0, -2.0..2.0, -2.0..2.0],
        radial_speed in -2.0..2.0f64,
        sideways in -18.0..1.0f64,
        scale in -20..20,
    ) {
        let (r, size) = (Vector3::from(r), 100f64.powi(scale));
        let v = r * radial_speed + Vector3::from(v) * 10f64.powf(sideways);
        let state = (r * size, v / size.sqrt());
        assert_same(Elements::of(1.0, state.0, state.1).unwrap().state(), state, 1e-13);
    }

    #[test]
    fn every_set_of_elements_gives_the_same_state(orbit in orbits(eccentricities())) {
        let state = orbit.elements(1.0).unwrap().state();
        let found = Elements::of(1.0, state.0, state.1).unwrap();
        assert_same(found.orbit().elements(1.0).unwrap().state(), state, 1e-12);
        let restated = |size, apse, phase| {
            let orbit = Orbit { size, apse, phase, ..found.orbit() };
            assert_same(orbit.elements(1.0).unwrap().state(), state, 1e-10);
        };
        let size = Size::Pericentre(found.pericentre());
        let argument = Apse::Argument(found.argument_of_pericentre());
        let longitude = Apse::Longitude(found.longitude_of_pericentre());
        restated(size, argument, Phase::TrueAnomaly(found.true_anomaly()));
        restated(size, longitude, Phase::TrueLongitude(found.true_longitude()));
        // Near a parabola, neither the axis nor the mean anomaly can hold the digits.
        if (found.eccentricity() - 1.0).abs() > 1e-2 {
            let axis = Size::SemiMajorAxis(found.semi_major_axis());
            restated(axis, argument, Phase::MeanAnomaly(found.mean_anomaly()));
            if let Some((period, mean)) = found.period().zip(found.mean_longitude()) {
                restated(Size::Period(period), longitude, Phase::MeanLongitude(mean));
            }
        }
    }

    #[test]
    fn the_state_obeys_newton(orbit in orbits(eccentricities())) {
        let now = orbit.elements(2.0).unwrap();
        let (r, v) = now.state();
        let step = 1e-4 * r.norm() / v.norm().max((2.0 / r.norm()).sqrt());
        let (before, after) = (now.after(-step).state(), now.after(step).state());
        assert_relative_eq!((after.0 - before.0) / (2.0 * step), v, epsilon = 1e-6 * v.norm());
        let pull = -2.0 * r / r.norm().powi(3);
        assert_relative_eq!((after.1 - before.1) / (2.0 * step), pull, epsilon = 1e-6 * pull.norm());
    }

    #[test]
    fn a_system_comes_back_in_each_frame(
        planets in prop::collection::vec((prop_oneof![Just(0.0), 0.0..1.0], orbits(0.0..3.0)), 0..5),
    ) {
        for frame in [Frame::Heliocentric, Frame::Barycentric, Frame::Jacobi] {
            let bodies = elements::assemble(1.5, &planets, frame, 0.7).unwrap();
            prop_assert!(bodies.centre_of_mass().norm() < 1e-12);
            prop_assert!(bodies.centre_of_mass_velocity().norm() < 1e-12);
            let all = elements::of_bodies(&bodies, 0, frame, 0.7);
            for (found, (_, orbit)) in all[1..].iter().zip(&planets) {
                let found = found.unwrap();
                assert_abs_diff_eq!(found.eccentricity(), orbit.eccentricity, epsilon = 1e-10);
                assert_same(found.state(), orbit.elements(found.gm()).unwrap().state(), 1e-11);
            }
        }
    }
}
