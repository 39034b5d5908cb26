//! Bodies in order of radius, and sums over bins of them.

use nalgebra::SVector;
use rayon::prelude::*;

use super::sorting::sorted;
use crate::Vector3;

/// The bodies that one thread takes at a time. It fixes the order of sums, and so their bits.
pub(super) const CHUNK: usize = 1 << 13;

/// A body, relative to a centre.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub radius: f64,
    pub weight: f64,
    pub position: Vector3<f64>,
    pub velocity: Vector3<f64>,
}

/// At least one point, from the centre outward.
#[derive(Clone, Debug)]
pub(super) struct Outward {
    pub points: Vec<Point>,
    /// The weight up to each point, and last the total.
    before: Vec<f64>,
}

impl Outward {
    /// Sorts `point(i)`, for each `i` below `count`.
    pub fn new(count: usize, point: impl Fn(usize) -> Point + Sync) -> Self {
        // The bits of numbers that are not negative sort as the numbers do.
        let points = sorted(count, point, |point| point.radius.to_bits());
        let mut sum = 0.0;
        let running = points.iter().map(|point| {
            sum += point.weight;
            sum
        });
        Self { before: std::iter::once(0.0).chain(running).collect(), points }
    }

    pub fn total(&self) -> f64 {
        self.before[self.points.len()]
    }

    /// The fewest innermost points that hold `share` of the weight; at least one.
    pub fn holding(&self, share: f64) -> &[Point] {
        let count = self.before.partition_point(|&weight| weight < share * self.total());
        &self.points[..count.clamp(1, self.points.len())]
    }

    pub fn radius_holding(&self, share: f64) -> f64 {
        self.points[self.holding(share).len() - 1].radius
    }

    /// The points nearer than `radius`.
    pub fn within(&self, radius: f64) -> &[Point] {
        &self.points[..self.points.partition_point(|point| point.radius < radius)]
    }

    pub fn weight_within(&self, radius: f64) -> f64 {
        self.before[self.within(radius).len()]
    }

    /// The edges and the points of each bin that has any.
    pub fn bins<'a>(&'a self, edges: &'a [f64]) -> impl Iterator<Item = ([f64; 2], &'a [Point])> {
        edges.array_windows().filter_map(|&[inner, outer]| {
            let points = self.within(outer).get(self.within(inner).len()..)?;
            (!points.is_empty()).then_some(([inner, outer], points))
        })
    }

    /// The fewest points that make a bin worth measuring.
    pub fn fair_count(&self) -> usize {
        (2 * self.points.len().isqrt()).min(self.points.len())
    }

    /// The innermost radius, and those of the rising `candidates` that leave each bin a fair count.
    pub fn edges(&self, candidates: impl Iterator<Item = f64>) -> Vec<f64> {
        let (mut edges, mut passed) = (vec![self.points[0].radius], 0);
        for radius in candidates {
            let count = self.within(radius).len();
            let is_wide = radius.powi(3).is_normal() && radius > (1.0 + 1e-9) * edges[0];
            if is_wide && count >= passed + self.fair_count() {
                edges.push(radius);
                passed = count;
            }
        }
        edges
    }
}

/// The weighted mean of `value` over `points`.
pub(super) fn mean<const N: usize>(
    points: &[Point],
    value: impl Fn(&Point) -> [f64; N] + Sync,
) -> [f64; N] {
    let chunks = points.par_chunks(CHUNK).map(|chunk| {
        let (mut sums, mut total) = (SVector::<f64, N>::zeros(), 0.0);
        for point in chunk {
            let values = value(point);
            let terms = sums.as_mut_slice().iter_mut().zip(&values);
            terms.for_each(|(sum, value)| *sum += point.weight * value);
            total += point.weight;
        }
        (sums, total)
    });
    let (sums, totals): (Vec<_>, Vec<f64>) = chunks.unzip();
    (sums.iter().sum::<SVector<f64, N>>() / totals.iter().sum::<f64>()).into()
}

/// The weighted means and standard deviations of the three components of `value`.
pub(super) fn spread(points: &[Point], value: impl Fn(&Point) -> [f64; 3] + Sync) -> [[f64; 3]; 2] {
    let means = mean(points, &value);
    let squares =
        |point: &Point| (Vector3::from(value(point)) - Vector3::from(means)).map(|x| x * x);
    [means, mean(points, |point| squares(point).into()).map(f64::sqrt)]
}

/// `vector` at unit length, or zero if it has none.
pub(super) fn direction(vector: Vector3<f64>) -> Vector3<f64> {
    vector.try_normalize(0.0).unwrap_or_default()
}
