//! The built-in scenes against published and independently computed figures.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Simulation, Vector3,
    analysis::{Part, Population},
    elements::Elements,
    scene::Scene,
};

fn start(name: &str, settings: &[&str]) -> Simulation {
    let setup = Scene::open(name, settings).unwrap().build().unwrap();
    Simulation::new(setup.bodies, setup.units, setup.settings).unwrap()
}

fn at(simulation: &mut Simulation, time: f64) -> &Bodies {
    simulation.advance_to(time).unwrap();
    simulation.bodies()
}

/// The orbit of one body about another, with G = 1.
fn orbit(bodies: &Bodies, pair: [usize; 2]) -> Elements {
    let [a, b] = pair.map(|index| bodies.at(index));
    Elements::of(a.mass + b.mass, a.position - b.position, a.velocity - b.velocity).unwrap()
}

#[test]
fn the_figure_eight_closes() {
    let mut simulation = start("figure-eight", &[]);
    let before = simulation.bodies().clone();
    for (now, then) in at(&mut simulation, 6.325_913_98).iter().zip(before.iter()) {
        assert_relative_eq!(now.position, then.position, epsilon = 1e-6);
    }
}

#[test]
fn burraus_problem_ends_in_a_binary() {
    let binary = orbit(at(&mut start("pythagorean", &[]), 100.0), [1, 2]);
    assert_relative_eq!(binary.semi_major_axis(), 0.5525, epsilon = 0.003);
    assert_relative_eq!(binary.eccentricity(), 0.9887, epsilon = 0.0003);
}

#[test]
fn the_kozai_planet_reaches_its_greatest_eccentricity() {
    let planet = orbit(at(&mut start("kozai", &[]), 28_170.0), [1, 0]);
    assert_relative_eq!(planet.eccentricity(), 0.838, epsilon = 0.01);
    assert_relative_eq!(planet.inclination().to_degrees(), 39.2, epsilon = 1.0);
}

#[test]
fn the_planets_reach_their_places_of_the_year_2000() {
    let mut simulation = start("solar-system", &[]);
    let bodies = at(&mut simulation, 11_144.5);
    for (planet, expected) in [
        (1, [-0.130_064_411, -0.400_600_837, -0.200_496_131]),
        (3, [-0.177_149_525, 0.887_408_507, 0.384_737_296]),
        (5, [4.001_176_716, 2.736_579_358, 1.075_512_307]),
    ] {
        let place = bodies.at(planet).position - bodies.at(0).position;
        assert_relative_eq!(place, Vector3::from(expected), epsilon = 1e-7);
    }
}

#[test]
fn the_trojans_keep_to_their_sides_of_jupiter() {
    let mut simulation = start("trojans", &["count=100"]);
    for time in [50.0, 100.0, 150.0] {
        let bodies = at(&mut simulation, time);
        let jupiter = bodies.at(1).position.xy();
        for (index, asteroid) in bodies.positions().iter().enumerate().skip(2) {
            let lead = jupiter.perp(&asteroid.xy()).atan2(jupiter.dot(&asteroid.xy())).to_degrees();
            assert!((15.0..130.0).contains(&if index < 62 { lead } else { -lead }), "{lead}");
        }
    }
}

#[test]
fn toomres_antennae_throw_their_tails() {
    let mut simulation = start("antennae", &["count=684"]);
    let bodies = at(&mut simulation, 2.68);
    let galaxy = bodies.at(0).position;
    assert_relative_eq!(galaxy, Vector3::new(35.759, 4.807, 0.0), epsilon = 0.01);
    let distance = |position: &Vector3<f64>| (position - galaxy).norm();
    let disc = Vec::from_iter(bodies.positions().iter().skip(2).take(342));
    assert!(disc.iter().filter(|tracer| distance(tracer) > 50.0).count().abs_diff(125) <= 3);
    let farthest = disc.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    assert_relative_eq!(*farthest, Vector3::new(-63.4, -204.7, -66.4), epsilon = 1.0);
}

#[test]
fn the_cold_sphere_collapses_in_its_free_fall_time() {
    let mut simulation = start("cold-collapse", &["count=1000"]);
    let mut radius =
        |time| Population::of(at(&mut simulation, time), Part::All).unwrap().lagrangian_radius(0.5);
    let [first, halved, before, least, after] = [0.0, 0.908_914, 1.05, 1.13, 1.25].map(&mut radius);
    assert_relative_eq!(halved, 0.5 * first, max_relative = 0.06);
    assert!(least < before && least < after);
}

#[test]
fn the_spheres_keep_their_radii_for_a_crossing_time() {
    for (name, crossing) in [("plummer", 2.83), ("hernquist", 0.116)] {
        let mut simulation = start(name, &["count=4000"]);
        let [before, after] = [0.0, crossing]
            .map(|time| Population::of(at(&mut simulation, time), Part::All).unwrap());
        for share in [0.25, 0.5, 0.9] {
            let radii = [&before, &after].map(|sphere| sphere.lagrangian_radius(share));
            assert_relative_eq!(radii[0], radii[1], max_relative = 0.05);
        }
    }
}

#[test]
fn the_cluster_is_in_henon_units() {
    let books = start("cluster", &[]).diagnostics().unwrap();
    assert_relative_eq!(books.total_energy, -0.25, epsilon = 1e-12);
    assert_relative_eq!(books.virial_ratio, 0.5, epsilon = 1e-12);
}
