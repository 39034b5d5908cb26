//! Functions of the radius and probability distributions, in tables.

use std::ops::{Add, Mul};

use rayon::prelude::*;

/// Radii that are evenly spaced in their logarithm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    start: f64,
    /// The logarithm of the ratio of neighbours.
    pub step: f64,
    pub len: usize,
}

impl Grid {
    /// From exactly `inner` to exactly `outer`, about 3% apart.
    pub fn new(inner: f64, outer: f64) -> Self {
        Self::with_step(inner, outer, 1.0 / 32.0)
    }

    pub fn with_step(inner: f64, outer: f64, step: f64) -> Self {
        let span = (outer / inner).ln();
        let cells = ((span / step) as usize).clamp(3, 4096);
        Self { start: inner.ln(), step: span / cells as f64, len: cells + 1 }
    }

    /// The radius at a `place`, which counts nodes from 0 and may lie between them.
    pub fn at(&self, place: f64) -> f64 {
        (self.start + self.step * place).exp()
    }

    pub fn place_of(&self, radius: f64) -> f64 {
        (radius.ln() - self.start) / self.step
    }

    pub fn inner(&self) -> f64 {
        self.at(0.0)
    }

    pub fn outer(&self) -> f64 {
        self.at((self.len - 1) as f64)
    }

    /// `value` at each radius.
    pub fn map<T: Send>(&self, value: impl Fn(f64) -> T + Sync) -> Vec<T> {
        (0..self.len).into_par_iter().map(|node| value(self.at(node as f64))).collect()
    }
}

/// A point in a table: a `fraction` of the way from the entry `index` to the next.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub index: usize,
    pub fraction: f64,
}

impl Between {
    /// The point at `place` among `len` entries, or the nearer end.
    pub fn new(place: f64, len: usize) -> Self {
        let index = (place as usize).min(len - 2);
        Self { index, fraction: (place - index as f64).clamp(0.0, 1.0) }
    }

    /// The point at which the `rising` values pass `value`.
    pub fn of(rising: &[f64], value: f64) -> Self {
        let index = rising.partition_point(|&other| other < value).clamp(1, rising.len() - 1) - 1;
        let gap = rising[index + 1] - rising[index];
        Self { index, fraction: if gap > 0.0 { (value - rising[index]) / gap } else { 0.0 } }
    }

    /// Interpolates linearly between the two entries.
    pub fn blend<T: Add<Output = T> + Mul<f64, Output = T>>(self, entry: impl Fn(usize) -> T) -> T {
        entry(self.index) * (1.0 - self.fraction) + entry(self.index + 1) * self.fraction
    }
}

/// A smooth function of the radius: cubic in its logarithm within the grid, and linear outside.
#[derive(Clone, Debug)]
pub(super) struct Curve {
    pub grid: Grid,
    pub values: Vec<f64>,
}

impl Curve {
    pub fn new(grid: Grid, value: impl Fn(f64) -> f64 + Sync) -> Self {
        Self { grid, values: grid.map(value) }
    }

    pub fn at(&self, radius: f64) -> f64 {
        let (place, len) = (self.grid.place_of(radius), self.grid.len);
        if !(0.0..=(len - 1) as f64).contains(&place) {
            let index = Between::new(place, len).index;
            return Between { index, fraction: place - index as f64 }.blend(|i| self.values[i]);
        }
        let first = (place as usize).clamp(1, len - 3) - 1;
        let ([a, b, c, d], x) =
            ([0, 1, 2, 3].map(|i| self.values[first + i]), place - first as f64);
        let third = (d - a - 3.0 * (c - b)) * (x - 2.0) / 3.0;
        a + x * (b - a + 0.5 * (x - 1.0) * (a - 2.0 * b + c + third))
    }

    /// The derivative with respect to the logarithm of the radius.
    pub fn slope(&self, radius: f64) -> f64 {
        let ratio = (0.5 * self.grid.step).exp();
        (self.at(radius * ratio) - self.at(radius / ratio)) / self.grid.step
    }
}

/// A probability distribution that is even within each of a row of cells.
pub(super) struct Histogram(Vec<f64>);

impl Histogram {
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        Self(running_sum(0.0, weights))
    }

    /// The point, among the edges of the cells, below which lies this `share` of the weight.
    pub fn quantile(&self, share: f64) -> Between {
        Between::of(&self.0, share * self.0[self.0.len() - 1])
    }
}

/// `first`, and then its sum with more and more of the `terms`.
pub(super) fn running_sum(first: f64, terms: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sum = 0.0;
    let add = |term| {
        sum += term;
        sum
    };
    std::iter::once(first).chain(terms).map(add).collect()
}
