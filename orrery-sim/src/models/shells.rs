//! Spherical distributions of mass, and their softened gravity.

use std::f64::consts::PI;

use super::{
    smoothing::Smoothing,
    tables::{Between, Curve, Grid, running_sum},
};

/// A spherical distribution of mass, by how much of it lies within each radius.
pub(super) struct Shells {
    mass: f64,
    /// The logarithm of the share of the mass.
    share: Curve,
    /// The density, over the function that it was made from.
    pub scale: f64,
}

impl Shells {
    /// `mass` in all, within the `grid`, with a density in proportion to `density`.
    pub fn new(mass: f64, grid: Grid, density: impl Fn(f64) -> f64 + Sync) -> Self {
        let per_log = |radius: f64| 4.0 * PI * radius.powi(3) * density(radius);
        let samples = grid.map(|radius| [radius, radius * (0.5 * grid.step).exp()].map(per_log));
        let simpson = |pair: &[[f64; 2]]| (pair[0][0] + 4.0 * pair[0][1] + pair[1][0]) / 6.0;
        // Inside the grid, the density is a power of the radius.
        let core = samples[0][0] * grid.step / (samples[1][0] / samples[0][0]).ln();
        let within = running_sum(core, samples.windows(2).map(|pair| grid.step * simpson(pair)));
        let total = within[grid.len - 1];
        let values = within.iter().map(|part| (part / total).ln()).collect();
        Self { mass, share: Curve { grid, values }, scale: mass / total }
    }

    /// The mass of which so much lies `within` each radius of the `grid`; `None` if that is nothing.
    pub fn enclosing(grid: Grid, within: impl Fn(f64) -> f64 + Sync) -> Option<Self> {
        let masses = grid.map(within);
        let mass = masses.iter().copied().reduce(f64::max).filter(|&mass| mass > 0.0)?;
        let values = masses.iter().map(|part| (part / mass).max(1e-100).ln()).collect();
        Some(Self { mass, share: Curve { grid, values }, scale: 0.0 })
    }

    /// The same shells, `factor` times as heavy.
    pub fn times(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, ..self }
    }

    /// The mass that pulls as a softened point does.
    pub fn point(mass: f64, smoothing: Smoothing) -> Self {
        if smoothing.length == 0.0 {
            return Self { mass, share: Curve::new(Grid::new(1.0, 1.1), |_| 0.0), scale: 0.0 };
        }
        let grid = Grid::new(1e-3 * smoothing.length, smoothing.reach());
        Self::new(mass, grid, |radius| smoothing.density(radius))
    }

    /// The mass that pulls as [`new`](Self::new)'s does when it is softened.
    pub fn softened(
        mass: f64,
        grid: Grid,
        density: impl Fn(f64) -> f64 + Sync,
        smoothing: Smoothing,
    ) -> Self {
        if smoothing.length <= grid.inner() {
            return Self::new(mass, grid, density);
        }
        let inner = grid.inner().max(1e-2 * smoothing.length);
        let wider = Grid::new(inner, grid.outer() + smoothing.reach());
        Self::new(mass, wider, |radius| smoothing.average(&density, radius))
    }

    pub fn share_within(&self, radius: f64) -> f64 {
        self.share.at(radius).min(0.0).exp()
    }

    pub fn radius_holding(&self, share: f64) -> f64 {
        self.share.grid.at(Between::of(&self.share.values, share.ln()).blend(|node| node as f64))
    }
}

/// The inward acceleration that all the `sources` give at `radius`, with G = 1.
pub(super) fn pull(sources: &[Shells], radius: f64) -> f64 {
    let within: f64 = sources.iter().map(|shells| shells.mass * shells.share_within(radius)).sum();
    within / (radius * radius)
}
