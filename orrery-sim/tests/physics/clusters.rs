//! The `hermite` integrator, against closed forms, `ias15` and the conservation of energy.

use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Body, Column, IntegratorKind, Settings, Simulation, Units, Vector3,
    elements::Elements,
    external::{ExternalField, Growth, Potential},
    models::{Binaries, Cluster, MassFunction, Plummer},
};

fn hermite() -> Settings {
    Settings { integrator: IntegratorKind::Hermite, ..Settings::default() }
}

fn start(bodies: &Bodies, settings: Settings) -> Simulation {
    Simulation::new(bodies.clone(), Units::NBODY, settings).unwrap()
}

fn at(time: f64, bodies: &Bodies, settings: Settings) -> Simulation {
    let mut simulation = start(bodies, settings);
    simulation.advance_to(time).unwrap();
    simulation
}

fn energy_error(simulation: &mut Simulation) -> f64 {
    simulation.diagnostics().unwrap().energy_error.abs()
}

/// The largest distance between a body's positions in the two.
fn gap(a: &Bodies, b: &Bodies) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| (a.position - b.position).norm()).fold(0.0, f64::max)
}

/// How far `hermite` is from `ias15` at `time`.
fn miss(time: f64, bodies: &Bodies, settings: Settings) -> f64 {
    let exact = Settings {
        integrator: IntegratorKind::Ias15,
        fields: settings.fields.clone(),
        ..hermite()
    };
    gap(at(time, bodies, settings).bodies(), at(time, bodies, exact).bodies())
}

fn model(count: usize) -> Cluster {
    Cluster::new(Plummer::henon(count)).virial_radius(1.0)
}

fn cluster(count: usize, seed: u64) -> Bodies {
    model(count).sample(&Units::NBODY, seed).unwrap()
}

/// Unequal stars, many of them in hard binaries.
fn lively(count: usize, seed: u64) -> Bodies {
    let binaries = Binaries { fraction: 0.3, semi_major_axes: None };
    let model = model(count).mass_function(MassFunction::KROUPA.between(0.1, 10.0));
    model.binaries(binaries).sample(&Units::NBODY, seed).unwrap()
}

/// A `body` as two, of which the second has this `share` of the mass, at pericentre.
fn halves(body: Body, share: f64, axis: f64, e: f64) -> [Body; 2] {
    let speed = (body.mass / axis * (1.0 + e) / (1.0 - e)).sqrt();
    [(1.0 - share, -share), (share, 1.0 - share)].map(|(part, lever)| {
        let position = body.position + Vector3::x() * (lever * axis * (1.0 - e));
        Body::new(part * body.mass, position, body.velocity + Vector3::y() * (lever * speed))
    })
}

fn orbit(bodies: &Bodies, pair: [usize; 2]) -> Elements {
    let [a, b] = pair.map(|index| bodies.at(index));
    Elements::of(a.mass + b.mass, b.position - a.position, b.velocity - a.velocity).unwrap()
}

fn with_radii(bodies: impl IntoIterator<Item = Body>, radius: f64) -> Bodies {
    let mut bodies = Bodies::from_iter(bodies);
    bodies.set_column("radius", Column::Numbers(vec![radius; bodies.len()])).unwrap();
    bodies
}

fn at_rest(mass: f64, x: f64, y: f64) -> Body {
    Body::new(mass, [x, y, 0.0], [0.0; 3])
}

/// A star and ten light planets, of which the first has a period of 2π.
fn planets(e: f64) -> Bodies {
    let planet = |k| {
        let [_, planet] = halves(at_rest(1.0, 0.0, 0.0), 1e-10, 2_f64.powi(k), e);
        planet
    };
    [at_rest(1.0, 0.0, 0.0)].into_iter().chain((0..10).map(planet)).collect()
}

fn burrau() -> Bodies {
    Bodies::from_iter([at_rest(3.0, 1.0, 3.0), at_rest(4.0, -2.0, -1.0), at_rest(5.0, 1.0, -1.0)])
}

#[test]
fn block_steps_converge_at_fourth_order() {
    // Steps go as the root of the accuracy, so these are a quarter as long.
    let misses = [0.016, 0.001].map(|accuracy| {
        let settings = || Settings { accuracy: Some(accuracy), ..hermite() };
        (1..=6).map(|seed| miss(0.5, &cluster(24, seed), settings()).ln()).sum::<f64>() / 6.0
    });
    let order = (misses[0] - misses[1]) / 4_f64.ln();
    assert!((3.5..5.0).contains(&order), "{order}");
}

#[test]
fn burraus_problem_ends_as_published() {
    let mut simulation = at(10.0, &burrau(), hermite());
    let expected = Vector3::new(0.77848041, 0.14139230, 0.0);
    assert!((simulation.bodies().at(0).position - expected).norm() < 1e-7);
    simulation.advance_to(100.0).unwrap();
    assert!(energy_error(&mut simulation) < 1e-10);
    let binary = orbit(simulation.bodies(), [1, 2]);
    assert_abs_diff_eq!(binary.semi_major_axis(), 0.5525, epsilon = 0.003);
    assert_abs_diff_eq!(binary.eccentricity(), 0.9887, epsilon = 0.0003);
}

#[test]
fn a_pair_goes_back_and_forth_on_its_conic() {
    for (axis, e) in [(1.0, 0.5), (1.0, 0.999), (-1.0, 2.0)] {
        let pair = Bodies::from_iter(halves(at_rest(1.001, 0.0, 0.0), 0.001 / 1.001, axis, e));
        assert!(miss(-10.0, &pair, hermite()) < 1e-9);
        let mut simulation = at(-10.0, &pair, hermite());
        simulation.advance_to(0.0).unwrap();
        assert!(gap(simulation.bodies(), &pair) < 1e-10, "{e}");
    }
}

#[test]
fn bodies_that_fall_head_on_bounce() {
    let pair = [at_rest(1.0, -0.5, 0.0), at_rest(1.0, 0.5, 0.0)];
    // A tracer on the axis keeps the fall radial, but takes the pair from the Kepler solver.
    let watched = pair.into_iter().chain([at_rest(0.0, 0.0, 20.0)]);
    for (bodies, error) in [(Bodies::from_iter(pair), 1e-9), (Bodies::from_iter(watched), 2e-8)] {
        let simulation = at(0.5 * PI, &bodies, hermite());
        assert_abs_diff_eq!(simulation.bodies().at(1).position.x, 0.5, epsilon = error);
    }
    let fixed = Settings { step: Some(0.01), ..hermite() };
    let error = start(&Bodies::from_iter(pair), fixed).advance_to(1.0).unwrap_err().to_string();
    assert!(error.contains("ids 1 and 2") && error.contains("time 0.7"), "{error}");
}

#[test]
fn a_very_tight_binary_costs_a_cluster_little() {
    let plain = cluster(100, 1);
    let stars = halves(plain.at(0), 0.5, 1e-6, 0.3).into_iter().chain(plain.iter().skip(1));
    let mut simulation = at(5.0, &stars.collect(), hermite());
    assert!(simulation.steps() < 2 * at(5.0, &plain, hermite()).steps());
    assert!(energy_error(&mut simulation) < 1e-6);
    assert_relative_eq!(
        orbit(simulation.bodies(), [0, 1]).semi_major_axis(),
        1e-6,
        max_relative = 1e-6
    );
}

#[test]
fn a_tight_stable_triple_does_not_stall_a_cluster() {
    // Its inner orbit goes round a hundred million times.
    let plain = cluster(100, 2);
    let [inner, third] = halves(plain.at(0), 0.3, 2e-6, 0.2);
    let triple = halves(inner, 0.4, 2e-7, 0.5).into_iter().chain([third]);
    let mut simulation = at(1.0, &triple.chain(plain.iter().skip(1)).collect(), hermite());
    assert!(energy_error(&mut simulation) < 1e-6);
    assert_relative_eq!(
        orbit(simulation.bodies(), [0, 1]).semi_major_axis(),
        2e-7,
        max_relative = 0.02
    );
}

#[test]
fn a_swift_pair_with_a_wide_companion_costs_a_cluster_little() {
    // The companion is too far to join the pair's group. Following its tide takes 100,000 steps.
    let plain = cluster(100, 2);
    let [inner, third] = halves(Body { mass: 0.03, ..plain.at(0) }, 0.3, 1.2e-2, 0.1);
    let triple = halves(inner, 0.5, 1e-4, 0.6).into_iter().chain([third]);
    let mut simulation = at(1.0, &triple.chain(plain.iter().skip(1)).collect(), hermite());
    let (steps, error) = (simulation.steps(), energy_error(&mut simulation));
    assert!(steps < 30_000 && error < 1e-5, "{steps}, {error:e}");
}

#[test]
fn two_binaries_that_join_and_part_keep_their_energy() {
    // The ring makes them part of a cluster, in which each is a group until they meet.
    let ring =
        (0..12).map(|k| f64::from(k).sin_cos()).map(|(y, x)| at_rest(1.0, 10.0 * x, 10.0 * y));
    for (sin, cos) in [0.0, 1.0, 2.0].map(f64::sin_cos) {
        let binaries = [(-1.0, 0.05), (1.0, 0.06)].into_iter().flat_map(|(side, axis)| {
            let (outward, above) = (Vector3::new(cos, sin, 0.0) * side, Vector3::z() * side);
            halves(Body::new(2.0, outward * 1.5 + above * 0.2, outward * -3.0), 0.5, axis, 0.5)
        });
        let error = energy_error(&mut at(1.0, &ring.clone().chain(binaries).collect(), hermite()));
        assert!(error < 2e-6, "{error:e}");
    }
}

#[test]
fn the_sum_in_f32_changes_little_in_any_units_or_place() {
    // Any accuracy below the default is summed in f64.
    let in_f64 = || Settings { accuracy: Some(0.1 - 1e-12), ..hermite() };
    let plain = cluster(300, 9);
    let twin = |body: Body| Body { position: body.position + Vector3::x() * 1e4, ..body };
    let apart: Bodies = plain.iter().chain(cluster(300, 10).iter().map(twin)).collect();
    for (bodies, length) in [(&plain, 1.0), (&plain, 2_f64.powi(100)), (&apart, 1.0)] {
        let scaled = |body: Body| {
            Body::new(body.mass * length.powi(3), body.position * length, body.velocity * length)
        };
        let bodies = bodies.iter().map(scaled).collect();
        let gap =
            gap(at(0.125, &bodies, hermite()).bodies(), at(0.125, &bodies, in_f64()).bodies())
                / length;
        assert!(gap > 0.0 && gap < 1e-7, "{gap:e}");
    }
}

#[test]
fn a_planet_drifts_no_faster_than_the_manual_says() {
    for e in [0.0, 0.3, 0.6] {
        let [usual, fine] = [0.1, 0.025].map(|accuracy| {
            let settings = Settings { accuracy: Some(accuracy), ..hermite() };
            orbit(at(1000.0 * TAU, &planets(e), settings).bodies(), [0, 1]).semi_major_axis() - 1.0
        });
        assert!(usual.abs() < 1e-3 && usual / fine > 20.0, "{e}: {usual:e}, {fine:e}");
    }
}

#[test]
fn steps_of_bodies_with_radii_allocate_nothing() {
    let [inner, third] = halves(at_rest(1.0, 0.0, 0.0), 0.3, 1.0, 0.2);
    let triple = halves(inner, 0.4, 1e-3, 0.1).into_iter().chain([third]);
    let moon = halves(planets(0.0).at(1), 0.5, 1e-5, 0.1);
    let system = planets(0.0)
        .iter()
        .take(1)
        .chain(moon)
        .chain(planets(0.0).iter().skip(2))
        .collect::<Vec<_>>();
    for bodies in [with_radii(triple, 1e-7), with_radii(system, 1e-7)] {
        let allocations = |end| {
            let mut simulation = at(100.0, &bodies, hermite());
            allocation_counter::measure(|| simulation.advance_to(end).unwrap()).count_total
        };
        allocations(101.0);
        assert_eq!(allocations(110.0), allocations(1000.0), "{}", bodies.len());
    }
}

#[test]
fn the_disruption_of_a_binary_converges_on_what_ias15_finds() {
    let plain = cluster(40, 3);
    let stars = halves(plain.at(0), 0.3, 4e-3, 0.6).into_iter().chain(plain.iter().skip(1));
    let bodies = stars.collect();
    assert!(!orbit(at(0.5, &bodies, hermite()).bodies(), [0, 1]).is_bound());
    // The encounter magnifies earlier errors a hundredfold.
    let miss = miss(0.5, &bodies, Settings { accuracy: Some(1e-3), ..hermite() });
    assert!(miss < 1e-6, "{miss:e}");
}

#[test]
fn small_clusters_keep_their_energy_through_collapse() {
    for (seed, count) in (1..).zip([2, 3, 5, 7, 12, 20, 33]) {
        for bodies in [cluster(count, seed), lively(count.max(4), seed)] {
            let error = energy_error(&mut at(20.0, &bodies, hermite()));
            assert!(error < 1e-4, "{count}: {error:e}");
        }
    }
}

#[test]
fn seven_stars_stay_a_cluster_when_two_of_them_pair() {
    for seed in 1..=30 {
        let error = energy_error(&mut at(20.0, &cluster(7, seed), hermite()));
        assert!(error < 1e-4, "{seed}: {error:e}");
    }
}

#[test]
fn neither_looking_nor_stopping_nor_threads_change_a_bit() {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (bodies, end) in [(burrau(), 30.0), (lively(300, 1), 0.5)] {
        let straight = on(1).install(|| at(end, &bodies, hermite()));
        let mut watched = start(&bodies, hermite());
        for part in 1..=7 {
            on(3).install(|| watched.advance_to(end * (f64::from(part) / 7.0)).unwrap());
            let stored = rmp_serde::to_vec_named(&watched.checkpoint()).unwrap();
            watched = Simulation::restore(rmp_serde::from_slice(&stored).unwrap()).unwrap();
        }
        assert!(straight.bodies() == watched.bodies());
    }
}

#[test]
fn units_and_the_origin_do_not_matter() {
    let (bodies, length, mass) = (cluster(40, 4), 3e16, 2e33);
    let speed = (Units::SI.g() * mass / length).sqrt();
    let far = Vector3::new(1e6, 0.0, 0.0);
    let scaled = |body: Body| {
        Body::new(body.mass * mass, (body.position + far) * length, body.velocity * speed)
    };
    let mut si =
        Simulation::new(bodies.iter().map(scaled).collect(), Units::SI, hermite()).unwrap();
    si.advance_to(0.5 * length / speed).unwrap();
    let back =
        si.bodies().iter().map(|body| Body { position: body.position / length - far, ..body });
    assert!(gap(&back.collect(), at(0.5, &bodies, hermite()).bodies()) < 2e-5);
}

#[test]
fn tracers_feel_each_star_of_a_binary_and_move_nothing() {
    let binary = halves(at_rest(1.0, 0.0, 0.0), 0.3, 1.0, 0.2);
    let tracers = (0..30).map(|k| {
        let (radius, (sin, cos)) = (3.0 + 0.1 * f64::from(k), f64::from(k).sin_cos());
        Body::new(
            0.0,
            [radius * cos, radius * sin, 0.0],
            Vector3::new(-sin, cos, 0.0) / radius.sqrt(),
        )
    });
    let bodies: Bodies = binary.into_iter().chain(tracers).collect();
    let miss = miss(TAU, &bodies, hermite());
    assert!(miss < 1e-4, "{miss:e}");
    assert!(gap(at(TAU, &bodies, hermite()).bodies(), &Bodies::from_iter(binary)) < 1e-11);
}

#[test]
fn a_cluster_feels_a_growing_galaxy_and_its_work_is_counted() {
    let galaxy = |from| ExternalField {
        position: [6.0, 0.0, 0.0],
        velocity: [0.0, 2.0, 0.0],
        growth: Some(Growth { start: 0.2, end: 0.7, from, to: 1.0 }),
        ..ExternalField::new(Potential::Plummer { mass: 30.0, radius: 1.0 })
    };
    let tracer = Bodies::from_iter([at_rest(0.0, 0.0, 0.0)]);
    let pair = Bodies::from_iter(halves(at_rest(1.0, 0.0, 0.0), 0.4, 0.05, 0.5));
    for (bodies, from) in [(cluster(30, 5), 0.0), (pair, 0.0), (tracer, 0.01)] {
        let settings = || Settings { fields: vec![galaxy(from)], ..hermite() };
        let (miss, error) =
            (miss(0.9, &bodies, settings()), energy_error(&mut at(0.9, &bodies, settings())));
        assert!(miss < 1e-4 && error < 1e-4, "{}: {miss:e}, {error:e}", bodies.len());
    }
}

#[test]
fn a_pair_inside_a_cluster_merges_when_it_touches() {
    // From rest at a distance d, the fall to r takes √(d³ / 2M) (acos √x + √(x - x²)), with x = r / d.
    let plain = cluster(50, 6);
    let (centre, distance, x) = (plain.at(0), 1e-4, 1e-3_f64);
    let pair = [-0.5, 0.5].map(|side| Body {
        mass: 0.5 * centre.mass,
        position: centre.position + Vector3::x() * (side * distance),
        ..centre
    });
    let bodies = with_radii(pair.into_iter().chain(plain.iter().skip(1)), 0.5 * x * distance);
    let simulation = at(0.1, &bodies, hermite());
    let fall =
        (distance.powi(3) / (2.0 * centre.mass)).sqrt() * (x.sqrt().acos() + (x - x * x).sqrt());
    assert_eq!(simulation.events().len(), 1);
    assert_relative_eq!(simulation.events()[0].time, fall, max_relative = 1e-7);
}

#[test]
fn mergers_are_those_that_ias15_finds() {
    let bullet = Body::new(1e-9, cluster(30, 7).at(3).position - Vector3::x(), [1e4, 0.0, 0.0]);
    let crowd = with_radii(cluster(30, 7).iter().chain([bullet]), 0.04);
    for (bodies, end) in [(crowd, 1.0), (with_radii(burrau().iter(), 3e-4), 17.0)] {
        let exact = at(end, &bodies, Settings { integrator: IntegratorKind::Ias15, ..hermite() });
        let found = at(end, &bodies, hermite());
        assert!(!exact.events().is_empty());
        assert_eq!(found.bodies().ids(), exact.bodies().ids());
        for (found, exact) in found.events().iter().zip(exact.events()) {
            assert_relative_eq!(found.time, exact.time, max_relative = 1e-4);
        }
    }
}
