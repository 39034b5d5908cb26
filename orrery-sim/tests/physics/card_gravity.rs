//! The promise of `gravity.tolerance` on a graphics card, or on the software that stands for one.

use approx::assert_relative_eq;
use orrery_sim::{
    Bodies, Field, Species, Targets, Units, Vec3Array,
    gravity::{CardError, Device, Gravity, GravityError, GravitySettings, Kernel, Method},
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    distributions::{self, active_sets, at_rest, disc_in_halo, hernquist, plummer},
    reference::{Errors, exact, exact_at, solver_on},
};

const METHODS: [Method; 2] = [Method::Direct, Method::Fmm];

fn card(method: Method, tolerance: f64, kernel: Kernel) -> Gravity {
    solver_on(Device::Gpu, method, tolerance, kernel)
}

/// The field, which the card must have found itself.
#[track_caller]
fn field_from(mut card: Gravity, bodies: &Bodies) -> Field {
    assert!(card.time_on_card(bodies, 1.try_into().unwrap()).unwrap().is_some());
    card.field(bodies).unwrap()
}

#[test]
fn the_tolerance_holds_on_every_distribution() {
    for (name, make) in distributions::ALL {
        let bodies = make(5000);
        let exact = exact(&bodies, Kernel::Spline, 1000);
        for tolerance in [1e-1, 1e-2, 1e-3, GravitySettings::TIGHTEST_GPU_TOLERANCE] {
            let field = card(Method::Fmm, tolerance, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(tolerance, name);
        }
    }
}

#[test]
fn a_lone_body_whose_forces_cancel_keeps_the_promise() {
    // A sphere is drawn in mirrored pairs, so its middle feels no force, among neighbours that do.
    // It takes this many bodies for the solver to be at its most lenient.
    let sphere = hernquist(46_000);
    let bodies: Bodies = [at_rest(1e-5, [0.0; 3])].into_iter().chain(sphere.iter()).collect();
    let field = card(Method::Fmm, 1e-2, Kernel::Spline).field(&bodies).unwrap();
    let exact = exact(&bodies, Kernel::Spline, 1000);
    assert!(exact[0].acceleration.norm() < 1e-6 * exact[0].scale);
    Errors::of(&field, &exact).assert_within(1e-2, "mirrored");
}

#[test]
fn the_direct_sum_keeps_the_tolerance_where_forces_cancel() {
    for make in
        [distributions::line, distributions::ring, distributions::lattice, distributions::shell]
    {
        let bodies = make(2500);
        let exact = exact(&bodies, Kernel::Spline, 1000);
        for tolerance in [1e-2, GravitySettings::TIGHTEST_GPU_TOLERANCE] {
            let field = field_from(card(Method::Direct, tolerance, Kernel::Spline), &bodies);
            Errors::of(&field, &exact).assert_within(tolerance, "direct");
        }
    }
}

#[test]
fn the_tolerance_holds_for_every_softening() {
    let mut bodies = disc_in_halo(4000);
    for kernel in [Kernel::Spline, Kernel::Plummer] {
        for (halo, disc) in [(0.02, 0.02), (0.5, 0.0), (0.1, 0.4), (20.0, 20.0)] {
            bodies.softenings_mut()[..2000].fill(halo);
            bodies.softenings_mut()[2000..].fill(disc);
            let exact = exact(&bodies, kernel, 800);
            for method in METHODS {
                let field = card(method, 1e-2, kernel).field(&bodies).unwrap();
                let case = format!("{method:?}, {kernel:?}, {halo} and {disc}");
                Errors::of(&field, &exact).assert_within(1e-2, &case);
            }
        }
    }
}

#[test]
fn active_bodies_and_other_points_get_their_own_forces() {
    let mut bodies = hernquist(5000);
    let points = plummer(300);
    for method in METHODS {
        let (mut gravity, mut field) = (card(method, 1e-2, Kernel::Spline), Field::default());
        for (layout, active) in active_sets(&bodies, 200) {
            gravity.evaluate(&bodies, Targets::Bodies(&active), &mut field).unwrap();
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            Errors::in_order(&field, &exact).assert_within(1e-2, layout);
        }
        let positions = Vec3Array::from(points.positions());
        gravity.evaluate(&bodies, Targets::Points(positions.span()), &mut field).unwrap();
        let mut with_tracers = bodies.clone();
        with_tracers.append(points.iter().map(|point| at_rest(0.0, point.position)).collect());
        let exact = exact_at(&with_tracers, Kernel::Spline, &Vec::from_iter(5000..5300));
        Errors::in_order(&field, &exact).assert_within(1e-2, "points");
    }
    bodies.species_mut()[7] = Species::BlackHole;
    let field = card(Method::Fmm, 1e-1, Kernel::Spline).field(&bodies).unwrap();
    let truth = &exact_at(&bodies, Kernel::Spline, &[7])[0];
    assert_relative_eq!(field.accelerations.at(7), truth.acceleration, max_relative = 1e-12);
}

/// Each needs longer keys, or more digits than `f32` has, and none is left to the processor.
#[test]
fn far_and_tight_systems_stay_on_the_card() {
    let mut escaper = Bodies::from_iter([at_rest(1e-6, [1e12, 0.0, 0.0])]);
    escaper.append(plummer(3000));
    let mut apart = plummer(2000);
    apart.shift([1e6, 0.0, 0.0].into(), [0.0; 3].into());
    apart.append(plummer(1500));
    let (mut binaries, mut companions) = (plummer(1500), plummer(1500));
    companions.shift([1e-9, 2e-9, 0.0].into(), [0.0; 3].into());
    binaries.append(companions);
    for (name, bodies) in [("escaper", escaper), ("apart", apart), ("binaries", binaries)] {
        let exact = exact(&bodies, Kernel::Spline, 600);
        for method in METHODS {
            let field = field_from(card(method, 1e-2, Kernel::Spline), &bodies);
            Errors::of(&field, &exact).assert_within(1e-2, name);
        }
    }
}

#[test]
fn earlier_work_changes_no_bit() {
    for method in METHODS {
        let (bodies, mut used) = (hernquist(3000), card(method, 1e-2, Kernel::Spline));
        used.field(&distributions::line(3000)).unwrap();
        assert!(used.field(&bodies) == card(method, 1e-2, Kernel::Spline).field(&bodies));
    }
}

#[test]
fn the_exact_sum_is_refused_and_small_systems_stay_on_the_processor() {
    let settings = GravitySettings { device: Device::Gpu, ..GravitySettings::default() };
    let refusal = Gravity::new(&Units::NBODY, settings).unwrap().field(&plummer(10));
    assert_eq!(refusal, Err(GravityError::Card(CardError::Tolerance)));

    let plan = |device| solver_on(device, Method::Auto, 1e-2, Kernel::Spline).plan(&plummer(1000));
    assert_eq!([Device::Auto, Device::Gpu].map(|it| plan(it).device()), [Device::Cpu, Device::Gpu]);
}

/// From this count on, each thread takes several targets.
#[test]
fn the_tolerance_holds_for_many_bodies() {
    let bodies = hernquist(600_000);
    let field = card(Method::Auto, 1e-2, Kernel::Spline).field(&bodies).unwrap();
    Errors::of(&field, &exact(&bodies, Kernel::Spline, 200)).assert_within(1e-2, "many");
}

#[test]
fn auto_takes_no_software_card() {
    let plan =
        |device| solver_on(device, Method::Auto, 1e-2, Kernel::Spline).plan(&plummer(60_000));
    if plan(Device::Gpu).card.unwrap().contains("llvmpipe") {
        assert_eq!(plan(Device::Auto).card, None);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The counts straddle the sizes of a leaf, a group and a tile of the sort.
    #[test]
    fn any_count_scale_and_place_keep_the_tolerance(
        count in prop_oneof![1_usize..300, 2040_usize..2056],
        scale in -12_i32..12,
        shift in -1e5..1e5_f64,
    ) {
        let length = 10_f64.powi(scale);
        let moved = |body: orrery_sim::Body| at_rest(body.mass, body.position.add_scalar(shift) * length);
        let bodies: Bodies = distributions::cube(count).iter().map(moved).collect();
        let exact = exact(&bodies, Kernel::Spline, 300);
        for method in METHODS {
            let field = card(method, 1e-2, Kernel::Spline).field(&bodies).unwrap();
            Errors::of(&field, &exact).assert_within(1e-2, &format!("{method:?}"));
        }
    }
}
