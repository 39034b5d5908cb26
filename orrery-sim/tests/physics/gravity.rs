//! The promise of `gravity.tolerance`, for every way of asking for a force.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Body, Field, Species, Targets, Units, Vec3Array,
    gravity::{Gravity, GravityError, GravitySettings, InstructionSet, Kernel, Method},
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    distributions::{self, active_sets, at_rest, disc_in_halo, hernquist, plummer},
    reference::{Errors, exact, exact_at, softened, solver},
};

const METHODS: [Method; 2] = [Method::Direct, Method::Fmm];

#[test]
fn the_spline_is_the_field_of_its_density() {
    let density = |u: f64| match u < 0.5 {
        true => 1.0 - 6.0 * u * u + 6.0 * u.powi(3),
        false => 2.0 * (1.0 - u).powi(3),
    };
    let integral = |from: f64, to: f64, power: i32| {
        let (steps, width) = (20_000, (to - from) / 20_000.0);
        let middles = (0..steps).map(|i| from + (f64::from(i) + 0.5) * width);
        middles.map(|u| 32.0 * density(u) * u.powi(power) * width).sum::<f64>()
    };
    for u in [0.01, 0.3, 0.5, 0.7, 0.999] {
        let (mass, depth) = softened(Kernel::Spline, u, 1.0 / 2.8);
        assert_relative_eq!(mass, integral(0.0, u, 2), max_relative = 1e-7);
        assert_relative_eq!(depth, mass / u + integral(u, 1.0, 1), max_relative = 1e-7);
    }
}

#[test]
fn the_tolerance_holds_on_every_distribution() {
    for (name, make) in distributions::ALL {
        let bodies = make(8000);
        let exact = exact(&bodies, Kernel::Spline, 1500);
        for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8] {
            let field = solver(Method::Fmm, tolerance, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(tolerance, name);
        }
    }
}

/// At these counts a ring's forces cancel just to the floor, which is where errors count for most.
#[test]
fn the_tolerance_holds_on_the_worst_rings() {
    for count in [14_000, 17_000, 20_000] {
        let bodies = distributions::ring(count);
        let exact = exact(&bodies, Kernel::Spline, 1500);
        for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6] {
            let field = solver(Method::Auto, tolerance, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(tolerance, "ring");
        }
    }
}

#[test]
fn the_direct_sum_in_f32_keeps_the_tolerance_where_forces_cancel() {
    for make in
        [distributions::line, distributions::ring, distributions::lattice, distributions::shell]
    {
        let bodies = make(2500);
        let exact = exact(&bodies, Kernel::Spline, 1000);
        for tolerance in [1e-2, 1e-4] {
            let field = solver(Method::Direct, tolerance, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(tolerance, "direct");
        }
    }
}

#[test]
fn the_tolerance_holds_for_every_softening() {
    let mut bodies = disc_in_halo(6000);
    for kernel in [Kernel::Spline, Kernel::Plummer] {
        for (halo, disc) in [(0.02, 0.02), (0.5, 0.0), (0.1, 0.4), (20.0, 20.0)] {
            bodies.softenings_mut()[..3000].fill(halo);
            bodies.softenings_mut()[3000..].fill(disc);
            let exact = exact(&bodies, kernel, 800);
            for (method, tolerance) in METHODS.into_iter().flat_map(|m| [(m, 1e-2), (m, 1e-5)]) {
                let field = solver(method, tolerance, kernel).field(&bodies).unwrap();
                let case = format!("{method:?}, {kernel:?}, {halo} and {disc}");
                Errors::of(&field, &exact).assert_within(tolerance, &case);
            }
        }
    }
}

/// Cells far smaller than the softening act through stand-ins, and close pairs by a fitted spline.
#[test]
fn the_tolerance_holds_under_heavy_softening() {
    for (name, make) in distributions::ALL {
        let mut bodies = make(4000);
        let spread = median_distance(&bodies);
        for shares in [[0.1; 3], [1.0; 3], [0.0, 0.2, 0.6]] {
            for (i, softening) in bodies.softenings_mut().iter_mut().enumerate() {
                *softening = spread * shares[i % 3];
            }
            let exact = exact(&bodies, Kernel::Spline, 360);
            for tolerance in [1e-1, 1e-2, 5e-3, 1e-3] {
                let field = solver(Method::Fmm, tolerance, Kernel::Spline).field(&bodies).unwrap();
                let case = format!("{name} with {shares:?}");
                Errors::of(&field, &exact).assert_within(tolerance, &case);
            }
        }
    }
}

fn median_distance(bodies: &Bodies) -> f64 {
    let half = bodies.len() / 2;
    let distance =
        |i: usize| (bodies.positions().at(i) - bodies.positions().at(i / 2 + half)).norm();
    let mut distances: Vec<f64> = (0..half).map(distance).collect();
    *distances.select_nth_unstable_by(half / 2, f64::total_cmp).1
}

#[test]
fn the_tolerance_holds_for_active_bodies_however_they_lie() {
    for (name, make) in distributions::ALL {
        let bodies = make(12_000);
        for (layout, active) in active_sets(&bodies, 300) {
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            for tolerance in [1e-2, 2e-4] {
                let errors = Errors::of_active(&bodies, &active, &exact, tolerance);
                errors.assert_within(tolerance, &format!("{name}, {layout}"));
            }
        }
    }
}

#[test]
fn the_tolerance_holds_in_a_hollow_that_the_softening_spans() {
    // All the sources lie at one distance, so errors in the kernel's shape add up while the forces cancel.
    let mut bodies = distributions::shell(20_000);
    for softening in [0.25, 0.3, 0.35] {
        bodies.softenings_mut().fill(softening);
        for (layout, active) in active_sets(&bodies, 300) {
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            let errors = Errors::of_active(&bodies, &active, &exact, 1e-2);
            errors.assert_within(1e-2, &format!("{softening}, {layout}"));
        }
    }
}

#[test]
fn threads_do_not_change_the_forces_on_active_bodies() {
    let mut bodies = hernquist(50_000);
    bodies.softenings_mut().fill(0.1);
    for (layout, active) in active_sets(&bodies, 500) {
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let (mut gravity, mut field) =
                (solver(Method::Fmm, 1e-2, Kernel::Spline), Field::default());
            pool.install(|| gravity.evaluate(&bodies, Targets::Bodies(&active), &mut field))
                .unwrap();
            field
        });
        assert!(one == five, "{layout}");
    }
}

#[test]
fn every_instruction_set_keeps_the_tolerance() {
    let mut bodies = hernquist(5002);
    bodies.softenings_mut()[..2000].fill(0.05);
    let exact = exact(&bodies, Kernel::Spline, 1000);
    for set in InstructionSet::available() {
        let multipoles = [1e-2, 1e-3, 1e-5, 1e-8].map(|tolerance| (Method::Fmm, tolerance));
        let sums = [1e-2, 1e-4, 1e-13].map(|tolerance| (Method::Direct, tolerance));
        for (method, tolerance) in multipoles.into_iter().chain(sums) {
            let mut gravity = solver(method, tolerance, Kernel::Spline).with_instruction_set(set);
            let errors = Errors::of(&gravity.field(&bodies).unwrap(), &exact);
            errors.assert_within(tolerance, &format!("{method:?} in {set:?}"));
        }
        let (mut gravity, mut field) =
            (solver(Method::Fmm, 1e-2, Kernel::Spline).with_instruction_set(set), Field::default());
        let [_, (_, core), ..] = active_sets(&bodies, 50);
        gravity.evaluate(&bodies, Targets::Bodies(&core), &mut field).unwrap();
        let errors = Errors::in_order(&field, &exact_at(&bodies, Kernel::Spline, &core));
        errors.assert_within(1e-2, &format!("a core in {set:?}"));
    }
}

#[test]
fn neither_threads_nor_earlier_evaluations_change_a_bit() {
    for (method, count) in [(Method::Direct, 3000), (Method::Fmm, 40_000)] {
        let bodies = disc_in_halo(count);
        let mut gravity = solver(method, 1e-2, Kernel::Spline);
        let first = gravity.field(&bodies).unwrap();
        for threads in [1, 3, 8] {
            gravity.field(&plummer(count / threads)).unwrap();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| gravity.field(&bodies)).unwrap() == first, "{method:?}");
        }
    }
}

#[test]
fn some_of_the_bodies_get_their_forces_in_the_order_asked_for() {
    let mut bodies = hernquist(20_000);
    bodies.softenings_mut().fill(0.01);
    for samples in [2, 40, 1500] {
        let exact = exact(&bodies, Kernel::Spline, samples);
        let chosen: Vec<u32> = exact.iter().rev().map(|truth| truth.index as u32).collect();
        for method in METHODS {
            let (mut gravity, mut field) = (solver(method, 1e-3, Kernel::Spline), Field::default());
            gravity.evaluate(&bodies, Targets::Bodies(&chosen), &mut field).unwrap();
            let found = |body: usize| {
                let place = chosen.iter().position(|&i| i as usize == body).unwrap();
                (field.accelerations.at(place), field.potentials[place])
            };
            Errors::new(&exact, found).assert_within(1e-3, &format!("{samples} by {method:?}"));
        }
    }
}

#[test]
fn points_feel_what_tracers_would() {
    let sources = plummer(10_000);
    let points: Vec3Array = hernquist(1000).positions().into();
    let mut both = Bodies::from_iter(points.span().iter().map(|point| at_rest(0.0, point)));
    both.append(sources.clone());
    let mut exact = exact(&both, Kernel::Spline, both.len());
    exact.truncate(points.len());
    for method in METHODS {
        let (mut gravity, mut field) = (solver(method, 1e-3, Kernel::Spline), Field::default());
        gravity.evaluate(&sources, Targets::Points(points.span()), &mut field).unwrap();
        Errors::of(&field, &exact).assert_within(1e-3, "points");
        Errors::of(&gravity.field(&both).unwrap(), &exact).assert_within(1e-3, "tracers");
    }
}

#[test]
fn a_huddle_of_points_gets_its_field_among_the_bodies_or_far_from_all() {
    let sources = plummer(10_000);
    for (size, distance) in [(0.0, 0.3), (0.05, 0.3), (0.05, 1e4)] {
        let place = |body: Body| (body.position * size).add_scalar(distance);
        let points: Vec3Array = distributions::cube(300).iter().map(place).collect();
        let mut both = Bodies::from_iter(points.span().iter().map(|point| at_rest(0.0, point)));
        both.append(sources.clone());
        let exact = exact_at(&both, Kernel::Spline, &Vec::from_iter(0..300));
        let (mut gravity, mut field) =
            (solver(Method::Fmm, 1e-3, Kernel::Spline), Field::default());
        gravity.evaluate(&sources, Targets::Points(points.span()), &mut field).unwrap();
        Errors::of(&field, &exact).assert_within(1e-3, &format!("{size} at {distance}"));
    }
}

#[test]
fn a_few_sources_are_summed_exactly_and_without_allocating() {
    for (massive, tracers) in [(1, 0), (2, 0), (5, 0), (64, 0), (9, 301), (3, 20_000)] {
        let mut bodies = distributions::cube(massive + tracers);
        bodies.masses_mut()[massive..].fill(0.0);
        for (kernel, length) in
            [(Kernel::Spline, 0.0), (Kernel::Spline, 0.2), (Kernel::Plummer, 0.2)]
        {
            bodies.softenings_mut().iter_mut().step_by(3).for_each(|softening| *softening = length);
            let exact = exact(&bodies, kernel, 400);
            for set in InstructionSet::available() {
                let mut gravity = solver(Method::Auto, 1e-2, kernel).with_instruction_set(set);
                let mut field = gravity.field(&bodies).unwrap();
                Errors::of(&field, &exact).assert_within(1e-13, &format!("{massive} in {set:?}"));
                let (last, expected) =
                    ([bodies.len() as u32 - 1], field.potentials[bodies.len() - 1]);
                let counted = allocation_counter::measure(|| {
                    for targets in [Targets::All, Targets::Bodies(&last)] {
                        gravity.evaluate(&bodies, targets, &mut field).unwrap();
                    }
                });
                assert_relative_eq!(field.potentials[0], expected, max_relative = 1e-14);
                assert!(counted.count_total == 0 || tracers > 1000);
            }
        }
    }
}

#[test]
fn black_holes_get_the_exact_sum() {
    let mut bodies = Bodies::from_iter([Body {
        species: Species::BlackHole,
        ..at_rest(0.01, [0.0, 0.01, 0.0])
    }]);
    bodies.append(hernquist(10_000));
    bodies.softenings_mut()[1..].fill(0.01);
    let mut gravity = Gravity::new(&Units::NBODY, GravitySettings::default()).unwrap();
    assert_eq!(gravity.plan(&bodies).method, Method::Fmm);
    let exact = exact(&bodies, Kernel::Spline, 1);
    Errors::of(&gravity.field(&bodies).unwrap(), &exact[..1]).assert_within(1e-11, "black hole");
}

#[test]
fn point_masses_get_the_exact_sum_unless_asked_otherwise() {
    let bodies = plummer(10_000);
    let plan = |settings| Gravity::new(&Units::NBODY, settings).unwrap().plan(&bodies);
    let (exact, loose) =
        (plan(GravitySettings::default()), plan(GravitySettings::with_tolerance(1e-2)));
    assert_eq!((exact.method, exact.tolerance), (Method::Direct, None));
    assert_eq!((loose.method, loose.tolerance), (Method::Fmm, Some(1e-2)));
}

#[test]
fn the_built_in_check_agrees_with_the_plain_sum() {
    let bodies = distributions::lattice(3000);
    let mut gravity = solver(Method::Fmm, 1e-2, Kernel::Spline);
    let field = gravity.field(&bodies).unwrap();
    let found = gravity.check(&bodies, &field, usize::MAX).unwrap();
    let truth = Errors::of(&field, &exact(&bodies, Kernel::Spline, bodies.len()));
    assert_relative_eq!(found.p99, truth.p99, max_relative = 1e-6);
    assert_relative_eq!(found.max, truth.max, max_relative = 1e-6);
}

#[test]
fn bad_requests_are_errors() {
    let new = |settings| Gravity::new(&Units::NBODY, settings).err();
    let loose = GravitySettings::with_tolerance;
    assert_eq!(new(loose(0.5)), Some(GravityError::Tolerance(0.5)));
    assert!(new(loose(f64::NAN)).is_some());
    assert!(new(GravitySettings { method: Method::Fmm, ..loose(0.0) }).is_some());

    let (mut gravity, mut bodies) = (solver(Method::Fmm, 1e-2, Kernel::Spline), plummer(100));
    let mut ask =
        |bodies: &Bodies, targets| gravity.evaluate(bodies, targets, &mut Field::default());
    assert!(matches!(ask(&bodies, Targets::Bodies(&[100])), Err(GravityError::NoSuchBody { .. })));
    let nowhere = Vec3Array::from_iter([[f64::NAN, 0.0, 0.0]]);
    assert_eq!(ask(&bodies, Targets::Points(nowhere.span())), Err(GravityError::OutOfRange));
    let on_a_body = Vec3Array::from_iter([bodies.at(7).position]);
    let error = ask(&bodies, Targets::Points(on_a_body.span()));
    assert_eq!(error, Err(GravityError::PointOnBody { point: 0, id: 8 }));
    bodies.positions_mut().components()[1][50] = f64::NAN;
    assert!(matches!(ask(&bodies, Targets::All), Err(GravityError::Bodies(_))));
    assert_eq!(ask(&Bodies::default(), Targets::All), Ok(()));
}

fn any_body() -> impl Strategy<Value = Body> {
    let sometimes_zero = |decades: std::ops::Range<f64>| prop_oneof![1 => Just(0.0), 3 => decades.prop_map(|d| 10_f64.powf(d))];
    let place = ([-1.0..1.0, -1.0..1.0, -1.0..1.0], -3.0..3.0, 0..3);
    (sometimes_zero(-8.0..2.0), sometimes_zero(-4.0..0.0), place).prop_map(
        |(mass, softening, ([x, y, z], decades, clump))| {
            let size = 10_f64.powf(decades);
            Body {
                softening,
                ..at_rest(mass, [x * size + 50.0 * f64::from(clump), y * size, z * size])
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_tolerance_holds_for_ragged_bodies(
        bodies in proptest::collection::vec(any_body(), 1..700),
        decades in -8.0..-1.0,
    ) {
        let (bodies, tolerance) = (Bodies::from_iter(bodies), 10_f64.powf(decades));
        let exact = exact(&bodies, Kernel::Spline, bodies.len());
        for method in METHODS {
            let field = solver(method, tolerance, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(tolerance, &format!("{method:?}"));
        }
    }
}
