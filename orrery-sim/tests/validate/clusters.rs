//! Star clusters through core collapse and on.

use orrery_sim::{
    Simulation,
    analysis::{Part, Population},
    scene::Scene,
};
use rayon::prelude::*;

fn cluster(settings: &[&str]) -> Simulation {
    let setup = Scene::open("cluster", settings).unwrap().build().unwrap();
    Simulation::new(setup.bodies, setup.units, setup.settings).unwrap()
}

/// The middle of the 30 units of time in which the innermost 2% of the mass is most compact.
fn collapse_time(seed: u64) -> f64 {
    let mut simulation = cluster(&[&format!("seed={seed}")]);
    let mut radii = Vec::new();
    for time in 0..=500 {
        simulation.advance_to(f64::from(time)).unwrap();
        radii.push(Population::of(simulation.bodies(), Part::All).unwrap().lagrangian_radius(0.02));
    }
    let depths = radii.windows(31).map(|window| window.iter().map(|r| r.ln()).sum::<f64>());
    let (first, _) = depths.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let error = simulation.diagnostics().unwrap().energy_error;
    println!("seed {seed}: collapse at {}, energy error {error:.1e}", first + 15);
    assert!(error.abs() < 1e-4, "seed {seed}: {error:e}");
    (first + 15) as f64
}

/// Fokker-Planck models collapse after 15 to 17 relaxation times, which is 300 to 340 here.
#[test]
fn the_core_collapses_on_time_and_the_run_goes_on() {
    let times: Vec<f64> = (1..=8).into_par_iter().map(collapse_time).collect();
    assert!(times.iter().all(|time| (250.0..=420.0).contains(time)), "{times:?}");
    assert!((290.0..=370.0).contains(&(times.iter().sum::<f64>() / 8.0)), "{times:?}");
}

#[test]
fn unequal_stars_and_primordial_binaries_keep_their_energy() {
    let (kroupa, binaries) = ("bodies.0.imf=kroupa", "bodies.0.binary_fraction=0.5");
    [&[kroupa][..], &[binaries], &[kroupa, binaries]].into_par_iter().for_each(|settings| {
        let mut simulation = cluster(settings);
        simulation.advance_to(50.0).unwrap();
        let error = simulation.diagnostics().unwrap().energy_error;
        assert!(error.abs() < 1e-4, "{settings:?}: {error:e}");
    });
}
