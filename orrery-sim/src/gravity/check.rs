//! The measurement of force errors against the exact sum.

use fearless_simd::Level;
use serde::Serialize;

use super::{pairs::MAGNITUDES, points::Pull, problem::Problem};
use crate::{Field, ranks::Ranks};

/// Where forces cancel to less than this share of the sum of their sizes, errors are measured against
/// that share and not against the net force.
pub const CANCELLATION_FLOOR: f64 = 1e-3;

/// The relative force errors on a sample of bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ForceErrors {
    /// The median.
    pub median: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest.
    pub max: f64,
}

/// The indices among this rank's `count` bodies of `samples` different ones of every rank's, one from
/// each of as many equal stretches.
pub fn share_of_sample(count: usize, samples: usize, ranks: &Ranks) -> Vec<u32> {
    let (own, total) = ranks.place_of(count);
    let held = picks(total, samples).filter(|index| own.contains(index));
    held.map(|index| (index - own.start) as u32).collect()
}

fn picks(count: usize, samples: usize) -> impl Iterator<Item = usize> {
    let samples = samples.min(count);
    let pick = move |i: usize| {
        let (start, end) = (i * count / samples, (i + 1) * count / samples);
        // A scrambled place within the stretch, so as not to fall in step with a lattice.
        let scrambled = (i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        start + scrambled as usize % (end - start)
    };
    (0..samples).map(pick)
}

/// The errors of `field`, which holds every body, at the problem's targets.
pub fn measure(level: Level, problem: &Problem<'_>, field: &Field) -> ForceErrors {
    let targets = problem.targets();
    let exact = problem.sum_exactly::<MAGNITUDES>(level, targets.len(), &|i| targets.at(i));
    let error = |(target, exact): (usize, Pull)| {
        let found = field.accelerations.at(problem.targets.body(target)?);
        let miss = (found / problem.acceleration_unit() - exact.acceleration).norm();
        let scale = exact.acceleration.norm().max(CANCELLATION_FLOOR * exact.depth);
        Some(if miss == 0.0 { 0.0 } else { miss / scale })
    };
    let errors: Vec<f64> = exact.into_iter().enumerate().filter_map(error).collect();
    let (mut errors, _) = problem.ranks.concat(&errors);
    errors.sort_by(f64::total_cmp);
    let percentile = |percent: usize| {
        let rank = (errors.len() * percent).div_ceil(100);
        errors.get(rank.wrapping_sub(1)).copied().unwrap_or_default()
    };
    ForceErrors { median: percentile(50), p99: percentile(99), max: percentile(100) }
}
