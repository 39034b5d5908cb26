//! Newton's third law, restored for the system as a whole.

use orrery_core::{Vec3Array, Vector3};
use rayon::prelude::*;

use super::super::survey::CHUNK;
use crate::ranks::Ranks;

/// Takes away the net force that the errors of the expansions leave.
///
/// Each body gives up the same share of its own acceleration. That share is at most the mean relative
/// error, so no body's error grows to speak of, however weak its force.
pub fn cancel_net_force(masses: &[f64], accelerations: &mut Vec3Array, ranks: &Ranks) {
    let size = |a: Vector3<f64>| a.abs().sum();
    let add = |sums: (Vector3<f64>, f64), (net, sizes)| (sums.0 + net, sums.1 + sizes);
    let chunks = accelerations.span().par_chunks(CHUNK).zip(masses.par_chunks(CHUNK));
    let sums = chunks.map(|(accelerations, masses)| {
        let forces = accelerations.iter().zip(masses).map(|(a, &mass)| a * mass);
        forces.map(|force| (force, size(force))).fold(Default::default(), add)
    });
    // Collected first, so that the order of the additions is fixed.
    let own = sums.collect::<Vec<_>>().into_iter().fold(Default::default(), add);
    let (net, sizes) = ranks.reduce(own, add);
    let share = net / sizes;
    if share.sum().is_finite() {
        accelerations.span_mut().par_update(|_, a| a - share * size(a));
    }
}
