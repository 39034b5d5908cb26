//! Softening, seen as the exact gravity of mass that is smoothed (Barnes 2012).

use std::sync::LazyLock;

use crate::gravity::Kernel;

/// The cloud that a softened body's mass is spread over.
#[derive(Clone, Copy)]
pub(super) struct Smoothing {
    pub kernel: Kernel,
    pub length: f64,
}

impl Smoothing {
    /// The radius that holds all of the cloud that matters.
    pub fn reach(self) -> f64 {
        match self.kernel {
            Kernel::Spline => self.kernel.reach() * self.length,
            Kernel::Plummer => 300.0 * self.length,
        }
    }

    /// The variance, along one axis, of the spline's cloud.
    pub fn spline_variance(self) -> f64 {
        0.075 * (Kernel::Spline.reach() * self.length).powi(2)
    }

    /// The cloud's density at a `distance` from its centre, up to a factor.
    pub fn density(self, distance: f64) -> f64 {
        self.shape(distance, -5, |edge, u| (edge - u).max(0.0).powi(3))
    }

    /// The cloud's mass in a slice at a `distance` from its centre, up to a factor.
    fn slice(self, distance: f64) -> f64 {
        self.shape(distance, -3, |edge, u| (edge - u).max(0.0).powi(4) * (edge + 4.0 * u))
    }

    fn shape(self, distance: f64, plummer_power: i32, piece: impl Fn(f64, f64) -> f64) -> f64 {
        let x = distance / self.length / self.kernel.reach();
        match self.kernel {
            Kernel::Spline => piece(1.0, x) - 4.0 * piece(0.5, x),
            Kernel::Plummer => (1.0 + x * x).sqrt().powi(plummer_power),
        }
    }

    /// A spherical `density`, averaged over the cloud about a point at `radius`.
    pub fn average(self, density: impl Fn(f64) -> f64, radius: f64) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        for [from, to] in
            [[(radius - self.reach()).max(0.0), radius], [radius, radius + self.reach()]]
        {
            for (shell, width) in quadrature(from, to) {
                let overlap = self.slice((radius - shell).abs()) - self.slice(radius + shell);
                let weight = shell * overlap * width;
                sum += weight * density(shell);
                weights += weight;
            }
        }
        sum / weights
    }
}

/// The nodes and weights of a rule that crowds both ends, so that it resolves a cusp or a peak of any
/// width there.
pub(super) fn quadrature(from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
    const STEP: f64 = 0.4;
    static SHARES: LazyLock<Vec<f64>> =
        LazyLock::new(|| (-45..=35).map(|k| (1.0 + (-STEP * k as f64).exp()).recip()).collect());
    let span = to - from;
    SHARES.iter().map(move |share| (from + span * share, span * STEP * share * (1.0 - share)))
}
