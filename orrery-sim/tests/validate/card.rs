//! The tolerance on a graphics card, at sizes that take a software one many minutes.

use orrery_sim::gravity::{Device, GravitySettings, Kernel, Method};

use crate::{
    distributions,
    reference::{Errors, exact, solver_on},
};

#[test]
fn the_tolerance_holds_at_scale_on_a_card() {
    let all = [1e-1, 1e-2, 1e-3, GravitySettings::TIGHTEST_GPU_TOLERANCE];
    let cases = [
        (100_000, 0.0, &all[..]),
        (100_000, 0.1, &all[1..3]),
        (100_000, 1.0, &all[1..3]),
        (1_000_000, 0.0, &all[1..3]),
    ];
    let mut misses = Vec::new();
    for (count, softening, tolerances) in cases {
        for (name, make) in distributions::ALL {
            let mut bodies = make(count);
            bodies.softenings_mut().iter_mut().for_each(|own| *own = own.max(softening));
            let exact = exact(&bodies, Kernel::Spline, 1000);
            for &tolerance in tolerances {
                let mut card = solver_on(Device::Gpu, Method::Fmm, tolerance, Kernel::Spline);
                let errors = Errors::of(&card.field(&bodies).unwrap(), &exact);
                let case = format!("{name} {count} {softening} {tolerance:e}");
                println!("{case}: {:.2} of it", errors.p99 / tolerance);
                misses.extend((!errors.are_within(tolerance)).then_some((case, errors)));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
