//! Weighted means over the nearest of a set of points.

use std::{iter::Sum, num::NonZero, ops::Mul};

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use orrery_core::Vector3;
use rayon::prelude::*;

pub(super) struct Near(Option<ImmutableKdTree<f64, 3>>);

/// The points round a place. Their weights sum to 1 and fall to nothing at the furthest, so that no
/// mean jumps when one point takes over from another.
#[derive(Default)]
pub(super) struct Neighbourhood {
    pub weights: Vec<(usize, f64)>,
    pub radius: f64,
}

impl Near {
    pub fn new(points: impl Iterator<Item = Vector3<f64>>) -> Self {
        let points: Vec<[f64; 3]> = points.map(Into::into).collect();
        Self((!points.is_empty()).then(|| ImmutableKdTree::new_from_slice(&points).ok()).flatten())
    }

    /// The index and the square distance of each of the nearest `count`.
    fn nearest(&self, place: Vector3<f64>, count: usize) -> Vec<(usize, f64)> {
        let (Some(tree), Some(count)) = (&self.0, NonZero::new(count)) else { return Vec::new() };
        let found = tree.query(&place.into()).nearest_n::<SquaredEuclidean<f64>>(count).execute();
        found.iter().map(|point| (point.item as usize, point.distance)).collect()
    }

    pub fn round(&self, place: Vector3<f64>, count: usize) -> Neighbourhood {
        let mut weights = self.nearest(place, count);
        let reach = weights.iter().map(|point| point.1).fold(f64::MIN_POSITIVE, f64::max);
        weights.iter_mut().for_each(|point| point.1 = 1.0 + 1e-9 - point.1 / reach);
        let total: f64 = weights.iter().map(|point| point.1).sum();
        weights.iter_mut().for_each(|point| point.1 /= total);
        Neighbourhood { weights, radius: reach.sqrt() }
    }
}

impl Neighbourhood {
    /// That of each of some `points` among them all, which holds `count` of them.
    pub fn of_each(points: impl Iterator<Item = Vector3<f64>>, count: usize) -> Vec<Self> {
        let points = Vec::from_iter(points);
        let near = Near::new(points.iter().copied());
        points.into_par_iter().map(|point| near.round(point, count)).collect()
    }

    pub fn mean<T: Mul<f64, Output = T> + Sum>(&self, value: impl Fn(usize) -> T) -> T {
        self.weights.iter().map(|&(index, weight)| value(index) * weight).sum()
    }
}
