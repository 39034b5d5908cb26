//! The densest place of a crowd.

use orrery_core::Vector3;

use crate::sources::{median_point, quantile};

/// The share of the points whose distance sets the breadth of the weights.
const INNERMOST: f64 = 0.1;
const CLIMBS: usize = 24;

/// The weights, summing to 1, by which the mean of the `points` is the peak of density uphill of their
/// median. No point enters or leaves it at once, as in a shrinking sphere, so it does not jitter in a film.
pub(super) fn peak_weights(points: &[Vector3<f64>]) -> Vec<f64> {
    let (mut peak, mut weights) = (median_point(points.iter().copied()), Vec::new());
    for _ in 0..CLIMBS {
        let squares = Vec::from_iter(points.iter().map(|point| (point - peak).norm_squared()));
        let breadth = quantile(&mut squares.clone(), INNERMOST).max(f64::MIN_POSITIVE);
        weights = squares.iter().map(|square| (1.0 + square / breadth).powi(-3)).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        peak = points.iter().zip(&weights).map(|(point, &weight)| point * weight).sum();
    }
    weights
}
