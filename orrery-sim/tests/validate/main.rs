//! Physics that takes minutes, for `make validate`.

#[path = "../physics/distributions.rs"]
mod distributions;
mod kills;
mod orbits;
#[path = "../physics/reference.rs"]
mod reference;

#[cfg(feature = "gpu")]
mod card;
mod clusters;
mod galaxies;

use std::path::Path;

use orrery_sim::{
    Bodies, Settings, Simulation, Species, Units, Vector3,
    gravity::{Gravity, Kernel, Method},
    io,
};
use reference::{Errors, exact, exact_at, solver};

#[test]
fn the_tolerance_holds_at_scale_and_is_not_bought_too_dearly() {
    let decades = [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8];
    for (count, tolerances) in [(100_000, &decades[..]), (1_000_000, &[1e-2, 1e-3, 1e-6][..])] {
        for (name, make) in distributions::ALL {
            let bodies = make(count);
            let exact = exact(&bodies, Kernel::Spline, 2000);
            for &tolerance in tolerances {
                let field = solver(Method::Fmm, tolerance, Kernel::Spline).field(&bodies).unwrap();
                let errors = Errors::of(&field, &exact);
                println!("{name} {count} {tolerance:e}: {:.2} of it", errors.p99 / tolerance);
                errors.assert_within(tolerance, name);
                let is_smooth = ["hernquist", "plummer", "disc", "cube"].contains(&name);
                assert!(!is_smooth || errors.p99 > 0.1 * tolerance, "{name}: {errors:?}");
            }
        }
    }
}

#[test]
fn the_tolerance_holds_at_scale_for_active_bodies() {
    for (name, make) in distributions::ALL {
        let bodies = make(100_000);
        for (layout, active) in distributions::active_sets(&bodies, 2000) {
            let exact = exact_at(&bodies, Kernel::Spline, &active);
            for tolerance in [1e-1, 1e-2, 1e-3, 2e-4, 1e-4, 1e-6] {
                let errors = Errors::of_active(&bodies, &active, &exact, tolerance);
                println!("{name}, {layout}, {tolerance:e}: {:.2} of it", errors.p99 / tolerance);
                errors.assert_within(tolerance, name);
            }
        }
    }
}

#[test]
fn the_tolerance_holds_for_fine_discs_in_coarse_haloes() {
    for scene in ["collision", "milky-way", "milky-way-andromeda"] {
        for count in [20_000, 60_000, 400_000] {
            for kernel in [Kernel::Spline, Kernel::Plummer] {
                reference::assert_galaxies_within(scene, count, kernel, &[1e-1, 1e-2, 2e-3, 1e-4]);
            }
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median of each coordinate, which neither tidal tails nor escapers move.
fn centre(bodies: &Bodies) -> Vector3<f64> {
    bodies.positions().components().map(|axis| median(axis.to_vec())).into()
}

/// The separations are those of a public GADGET-4 run of the same file, with the same softenings.
#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn the_gadget_collision_follows_gadget_4() {
    let folder = std::env::var_os("ORRERY_SNAPSHOTS").unwrap();
    let mut bodies = io::read(Path::new(&folder).join("galaxy_littleendian.dat")).unwrap().bodies;
    for i in 0..bodies.len() {
        bodies.softenings_mut()[i] = if bodies.species()[i] == Species::Halo { 1.0 } else { 0.4 };
    }
    let plan = Gravity::new(&Units::GALACTIC, Default::default()).unwrap().plan(&bodies);
    assert_eq!(plan.method, Method::Fmm);
    let discs = [40_001..=50_000, 50_001..=60_000].map(|ids| {
        (0..bodies.len()).filter(|&i| ids.contains(&bodies.ids()[i])).collect::<Vec<_>>()
    });

    let mut simulation = Simulation::new(bodies, Units::GALACTIC, Settings::default()).unwrap();
    for (time, expected) in [
        (0.0, 199.95),
        (0.498046875, 123.07),
        (0.99609375, 12.76),
        (1.50390625, 68.85),
        (2.001953125, 51.62),
        (2.5, 14.37),
        (2.998046875, 1.29),
    ] {
        simulation.advance_to(time).unwrap();
        let [a, b] = discs.each_ref().map(|disc| centre(&simulation.bodies().select(disc)));
        let (separation, books) = ((a - b).norm(), simulation.diagnostics().unwrap());
        println!("t = {time}: {separation:.2} kpc, against {expected}; {:.1e}", books.energy_error);
        assert!((separation - expected).abs() < 4.0);
        assert!(books.energy_error < 2e-3);
    }
}
