//! Bodies in order of radius, and sums over bins of them.

use rayon::prelude::*;

use crate::Vector3;

/// The bodies that one thread takes at a time. It fixes the order of sums, and so their bits.
pub(super) const CHUNK: usize = 1 << 13;

/// A body, relative to a centre.
#[derive(Clone, Copy, Debug)]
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
        let keys = (0..count).into_par_iter().with_min_len(CHUNK);
        let mut keys: Vec<(u64, usize)> = keys.map(|i| (point(i).radius.to_bits(), i)).collect();
        keys.par_sort_unstable();
        let points: Vec<Point> =
            keys.par_iter().with_min_len(CHUNK).map(|key| point(key.1)).collect();
        let running = points.iter().scan(0.0, |sum, point| {
            *sum += point.weight;
            Some(*sum)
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
    let add = |(mut sums, total): ([f64; N], f64), values: [f64; N], scale: f64, weight: f64| {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
        (sums, total + weight)
    };
    let zero = ([0.0; N], 0.0);
    let chunks = points.par_chunks(CHUNK).map(|chunk| {
        chunk.iter().fold(zero, |sum, point| add(sum, value(point), point.weight, point.weight))
    });
    let chunks: Vec<_> = chunks.collect();
    let (sums, total) = chunks.into_iter().fold(zero, |sum, part| add(sum, part.0, 1.0, part.1));
    sums.map(|sum| sum / total)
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
