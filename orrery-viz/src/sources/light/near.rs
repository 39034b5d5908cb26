//! Weighted means over the nearest of a set of points.

use std::{iter::Sum, ops::Mul};

use orrery_core::{Vec3Array, Vec3Span, Vector3};
use rayon::prelude::*;

use crate::{
    kd_order::{Placed, arrange},
    kd_tree::{LANES, Tree},
};

pub(super) struct Near(Tree);

/// The points round a place. Their weights sum to 1 and fall to nothing at the furthest, so that no
/// mean jumps when one point takes over from another.
pub(super) struct Neighbourhood {
    weights: Vec<(usize, f64)>,
    pub radius: f64,
}

impl Near {
    pub fn new(points: impl Iterator<Item = Vector3<f64>>) -> Self {
        Self(Tree::new(arrange(Vec3Array::from_iter(points).span(), LANES)))
    }

    /// The nearest `count` to a `place`.
    pub fn round(&self, place: Vector3<f64>, count: usize) -> Neighbourhood {
        Neighbourhood::of(self.0.nearest(&[Placed { at: place.into(), index: 0 }], count).remove(0))
    }

    /// The same for many `places`, which is quicker.
    pub fn round_each(&self, places: Vec3Span<'_>, count: usize) -> Vec<Neighbourhood> {
        self.round_arranged(&arrange(places, LANES), count)
    }

    /// The same for its own points.
    pub fn round_own(&self, count: usize) -> Vec<Neighbourhood> {
        self.round_arranged(&self.0.points, count)
    }

    fn round_arranged(&self, places: &[Placed], count: usize) -> Vec<Neighbourhood> {
        let of_group = places.par_chunks(LANES).flat_map_iter(|group| {
            let rounds = self.0.nearest(group, count).into_iter().map(Neighbourhood::of);
            group.iter().map(|place| place.index).zip(rounds)
        });
        let mut rounds: Vec<_> = of_group.collect();
        rounds.par_sort_unstable_by_key(|round| round.0);
        rounds.into_iter().map(|round| round.1).collect()
    }
}

impl Neighbourhood {
    /// From the indices and the square distances.
    fn of(mut weights: Vec<(usize, f64)>) -> Self {
        let reach = weights.iter().map(|point| point.1).fold(f64::MIN_POSITIVE, f64::max);
        weights.iter_mut().for_each(|point| point.1 = 1.0 + 1e-9 - point.1 / reach);
        let total: f64 = weights.iter().map(|point| point.1).sum();
        weights.iter_mut().for_each(|point| point.1 /= total);
        Self { weights, radius: reach.sqrt() }
    }

    pub fn mean<T: Mul<f64, Output = T> + Sum>(&self, value: impl Fn(usize) -> T) -> T {
        self.weights.iter().map(|&(index, weight)| value(index) * weight).sum()
    }
}
