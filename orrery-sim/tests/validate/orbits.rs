//! The long-term errors of the few-body integrators.

use std::array::from_fn;

use orrery_sim::{IntegratorKind, Settings, Simulation, Vector3, scene::Scene};
use rayon::prelude::*;

const YEAR: f64 = 365.25;

/// The signed energy errors of the Sun and the giant planets at these `years`, after a `nudge`.
fn errors<const N: usize>(integrator: IntegratorKind, nudge: u8, years: [f64; N]) -> [f64; N] {
    let setup = Scene::open("solar-system", &[] as &[&str]).unwrap().build().unwrap();
    let mut giants = setup.bodies.select(&[0, 5, 6, 7, 8]);
    let jupiter = giants.at(1).position + Vector3::repeat(1e-5 * f64::from(nudge));
    giants.positions_mut().set(1, jupiter);
    let settings = Settings { integrator, ..Settings::default() };
    let mut simulation = Simulation::new(giants, setup.units, settings).unwrap();
    let at_start = simulation.diagnostics().unwrap().total_energy;
    years.map(|years| {
        simulation.advance_to(years * YEAR).unwrap();
        (simulation.diagnostics().unwrap().total_energy - at_start) / at_start.abs()
    })
}

/// The mean and the root mean square of 16 runs' errors, at each of these `years`.
fn spread(integrator: IntegratorKind, years: [f64; 2]) -> [(f64, f64); 2] {
    let runs: Vec<_> = (0..16).into_par_iter().map(|run| errors(integrator, run, years)).collect();
    let mean =
        |when: usize, power| runs.iter().map(|run| run[when].powi(power)).sum::<f64>() / 16.0;
    let spread = [0, 1].map(|when| (mean(when, 1), mean(when, 2).sqrt()));
    println!("{integrator} after {years:?} years, mean and rms: {spread:?}");
    spread
}

#[test]
fn the_energy_error_of_ias15_is_a_random_walk() {
    let [(_, early), (bias, late)] = spread(IntegratorKind::Ias15, [1e4, 1e6]);
    // A hundred times as long gives ten times the error; a drift would give a hundred times.
    assert!(late < 20.0 * early);
    assert!(bias.abs() < 0.6 * late);
}

#[test]
fn the_energy_error_of_wisdom_holman_does_not_grow() {
    // It peaks at each conjunction of Jupiter and Saturn, so one cycle of those is taken whole.
    let cycle = |from: f64| from_fn::<_, 40, _>(|half_years| from + 0.5 * half_years as f64);
    let [early, late] = [1e3, 1e7].map(|from| {
        let mut errors = errors(IntegratorKind::WisdomHolman, 0, cycle(from)).map(f64::abs);
        errors.sort_by(f64::total_cmp);
        println!(
            "wisdom-holman after {from} years: median {:e}, most {:e}",
            errors[20], errors[39]
        );
        errors
    });
    assert!(late[20] < 3.0 * early[20] && late[39] < 3e-8);
}
