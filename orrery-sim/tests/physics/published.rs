//! Orbits whose course has been published.

use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body, Dimension,
    IntegratorKind::{Auto, Ias15, Leapfrog, WisdomHolman},
    Quantity, Settings, Simulation, Units, Vector3,
    force::ExtraForce,
};

use crate::systems::*;

#[test]
fn a_year_is_as_long_in_every_system_of_units() {
    for units in [Units::SOLAR, Units::SI, Units::CLUSTER, Units::GALACTIC] {
        let value =
            |text: &str, kind| text.parse::<Quantity>().unwrap().in_units(&units, kind).unwrap();
        let (au, year) = (value("au", Dimension::LENGTH), value("365.256898 day", Dimension::TIME));
        let earth = Body::new(0.0, [au, 0.0, 0.0], [0.0, 2.0 * PI * au / year, 0.0]);
        let bodies =
            Bodies::from_iter([Body { mass: value("Msun", Dimension::MASS), ..star() }, earth]);
        for integrator in ALL {
            let mut simulation =
                Simulation::new(bodies.clone(), units, with(integrator, None)).unwrap();
            simulation.advance_to(year).unwrap();
            let miss = (simulation.bodies().at(1).position / au - Vector3::x()).norm();
            let allowed = if matches!(integrator, Ias15 | WisdomHolman) { 1e-7 } else { 1e-4 };
            assert!(miss < allowed, "{integrator} in {units}: {miss:e}");
        }
    }
}

#[test]
fn the_figure_eight_closes_a_hundred_times() {
    let mut simulation = built_in("figure-eight", &[]);
    assert_eq!(simulation.choice().integrator, Ias15);
    let first = start(simulation.bodies(), Settings::default());
    assert_abs_diff_eq!(
        simulation.diagnostics().unwrap().total_energy,
        -1.2871419918,
        epsilon = 1e-9
    );
    for (periods, allowed) in [(1.0, 1e-6), (100.0, 1e-4)] {
        simulation.advance_to(periods * 6.32591398).unwrap();
        assert!(gap(&simulation, &first) < allowed);
    }
    assert!(energy_error(&mut simulation) < 3e-15);
}

#[test]
fn burraus_lightest_body_escapes_and_leaves_a_binary() {
    let mut simulation = at(10.0, &burrau(), Settings::default());
    let expected = [[0.77848041, 0.14139230], [-2.02509248, 0.09721938], [1.15298574, -0.16261089]];
    for (body, [x, y]) in simulation.bodies().iter().zip(expected) {
        assert_abs_diff_eq!(body.position, Vector3::new(x, y, 0.0), epsilon = 1e-6);
    }
    simulation.advance_to(15.83).unwrap();
    assert_abs_diff_eq!(orbit(&simulation, 1, 2).pericentre(), 4.14e-4, epsilon = 1e-6);

    simulation.advance_to(100.0).unwrap();
    let (escaper, binary) = (simulation.bodies().at(0), orbit(&simulation, 1, 2));
    assert_abs_diff_eq!(escaper.position, Vector3::new(23.2, 68.5, 0.0), epsilon = 0.5);
    assert_abs_diff_eq!(
        escaper.velocity.y.atan2(escaper.velocity.x).to_degrees(),
        71.4,
        epsilon = 0.2
    );
    assert_abs_diff_eq!(binary.semi_major_axis(), 0.5525, epsilon = 0.003);
    assert_abs_diff_eq!(binary.eccentricity(), 0.9887, epsilon = 0.0003);
    assert!(energy_error(&mut simulation) < 1e-11);
}

#[test]
fn the_outer_planets_arrive_where_they_should() {
    let jupiter = Vector3::new(2.611079570, -5.079525497, -2.244720678);
    let pluto = Vector3::new(36.566950699, -13.767684401, -15.043469222);
    for (integrator, step, distance, energy) in [
        (Ias15, None, 1e-7, 3e-15),
        (WisdomHolman, Some(10.0), 3.0 * 4.5e-7, 3.0 * 5.3e-9),
        (Leapfrog, Some(10.0), 3.0 * 0.10, 3.0 * 4.1e-6),
    ] {
        let mut simulation = start(&outer_planets(), with(integrator, step));
        let at_start = simulation.diagnostics().unwrap().total_energy / OUTER_PLANETS_G;
        assert_relative_eq!(at_start, -3.215453183208e-8, max_relative = 1e-12, epsilon = 0.0);
        for output in 1..=50 {
            simulation.advance_to(4000.0 * f64::from(output)).unwrap();
            let error = energy_error(&mut simulation);
            assert!(error < energy, "{integrator}: {error:e}");
        }
        assert_abs_diff_eq!(simulation.bodies().at(1).position, jupiter, epsilon = distance);
        assert_abs_diff_eq!(simulation.bodies().at(5).position, pluto, epsilon = distance);
    }
}

#[test]
fn the_eight_planets_reach_the_year_2000() {
    for settings in
        [&["time.integrator=ias15"][..], &["time.integrator=wisdom-holman", "time.step=1"]]
    {
        let mut simulation = built_in("solar-system", settings);
        let energy = simulation.diagnostics().unwrap().total_energy;
        assert_relative_eq!(energy, -3.322588051548e-8, max_relative = 1e-11, epsilon = 0.0);
        simulation.advance_to(simulation.time() + 11144.5).unwrap();
        let positions = simulation.bodies().positions();
        for (planet, expected) in [
            (1, [-0.130064411, -0.400600837, -0.200496131]),
            (3, [-0.177149525, 0.887408507, 0.384737296]),
            (5, [4.001176716, 2.736579358, 1.075512307]),
        ] {
            let found = positions.at(planet) - positions.at(0);
            assert_abs_diff_eq!(found, Vector3::from(expected), epsilon = 1e-7);
        }
    }
}

#[test]
fn relativity_turns_mercurys_perihelion() {
    let sun = Body { mass: 2.959122082855911e-4, ..star() };
    let mercury = Body::new(0.0, [0.3074977516112289, 0.0, 0.0], [0.0, 0.0340618757409965, 0.0]);
    let (bodies, end) = (Bodies::from_iter([sun, mercury]), 100.0 * 87.969466);
    for (integrator, step, source) in
        [(Auto, None, None), (WisdomHolman, None, Some(1)), (Leapfrog, Some(0.02), None)]
    {
        let perihelion = |forces| {
            let simulation = at(end, &bodies, Settings { forces, ..with(integrator, step) });
            (orbit(&simulation, 1, 0).longitude_of_pericentre() + PI).rem_euclid(TAU)
        };
        let relativity = ExtraForce::Relativity { speed_of_light: 173.144632674, source };
        let advance = perihelion(vec![relativity]) - perihelion(Vec::new());
        assert_abs_diff_eq!(advance.to_degrees() * 3600.0 * 36525.0 / end, 42.98, epsilon = 0.05);
    }
}

#[test]
fn a_distant_companion_trades_inclination_for_eccentricity() {
    let mut simulation = built_in("kozai", &[]);
    let tracer = simulation.bodies().masses().iter().position(|&mass| mass == 0.0).unwrap();
    let mut peak = (0.0, 0.0, 0.0);
    for output in 1..=3300 {
        simulation.advance_to(10.0 * f64::from(output)).unwrap();
        let orbit = orbit(&simulation, tracer, 0);
        let (e, tilt) = (orbit.eccentricity(), orbit.inclination());
        assert_abs_diff_eq!(orbit.semi_major_axis(), 1.0, epsilon = 0.001);
        assert!((0.4185..0.4315).contains(&((1.0 - e * e).sqrt() * tilt.cos())));
        if e > peak.0 {
            peak = (e, tilt.to_degrees(), simulation.time());
        }
    }
    assert_abs_diff_eq!(peak.0, 0.838, epsilon = 0.01);
    assert_abs_diff_eq!(peak.1, 39.4, epsilon = 0.5);
    assert_relative_eq!(peak.2, 28170.0, max_relative = 0.03);
}
