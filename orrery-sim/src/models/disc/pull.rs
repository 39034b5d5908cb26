//! The softened gravity in and above a disc.
//!
//! An exponential, a sech² and the potential of a body are each a mixture of Gaussians, and one
//! Gaussian blurs another in closed form. So the disc's field is a short sum, softening included.

use std::f64::consts::PI;

use nalgebra::Vector2;

use super::Disc;
use crate::{
    gravity::Kernel,
    models::{
        Background,
        shells::{Shells, pull},
        smoothing::Smoothing,
    },
};

/// The number of levels, from the plane upward, at which the field is found.
pub(super) const HEIGHTS: usize = 96;
/// Their spacing, in disc heights.
pub(super) const HEIGHT_STEP: f64 = 1.0 / 16.0;

/// The field that a disc's stars feel, with G = 1.
pub(in crate::models) struct Pull {
    height: f64,
    spheres: Vec<Shells>,
    background: Background,
    radial: Mixture,
    terms: Vec<Term>,
}

/// One Gaussian, exp(-sharpness d²), of a body's potential, and the disc's layer as it blurs that.
struct Term {
    sharpness: f64,
    layers: [Vector2<f64>; HEIGHTS],
}

impl Pull {
    /// The field of the `disc`, and of the `spheres` and the `background` about it.
    pub fn new(
        disc: &Disc,
        smoothing: Smoothing,
        spheres: Vec<Shells>,
        background: Background,
    ) -> Self {
        // The spline's cloud is all but a Gaussian; Plummer's potential is an exact mixture.
        let (blur, damping) = match smoothing.kernel {
            Kernel::Spline => (smoothing.spline_variance(), 0.0),
            Kernel::Plummer => (0.0, smoothing.length.powi(2)),
        };
        let vertical = Mixture::sech_squared(disc.height, blur);
        let term = |(root, width): (f64, f64)| {
            let sharpness = (root / disc.radius).powi(2);
            let weight = 2.0 / PI.sqrt() * width / disc.radius * (-sharpness * damping).exp();
            let level =
                |k: usize| vertical.blurred(sharpness, disc.height * HEIGHT_STEP * k as f64);
            Term { sharpness, layers: std::array::from_fn(|k| disc.mass * weight * level(k)) }
        };
        let terms = log_spaced(1e-4, 1e3 * disc.radius / disc.height, 0.3).map(term).collect();
        Self {
            height: disc.height,
            spheres,
            background,
            radial: Mixture::exponential(disc.radius, blur),
            terms,
        }
    }

    /// The inward and the downward acceleration at each level above `radius`.
    pub fn column(&self, radius: f64) -> [Vector2<f64>; HEIGHTS] {
        let mut column = std::array::from_fn(|k| {
            let place = Vector2::new(radius, self.height * HEIGHT_STEP * k as f64);
            place.normalize() * pull(&self.spheres, place.norm())
                + self.background.on_circles(place)
        });
        for Term { sharpness, layers } in &self.terms {
            let across = self.radial.blurred(*sharpness, radius);
            for (sum, layer) in column.iter_mut().zip(layers) {
                *sum += Vector2::new(across.y * layer.x, across.x * layer.y);
            }
        }
        column
    }
}

/// A unit mass in one or two dimensions, as the share and the variance of each of its Gaussians.
struct Mixture {
    dimensions: i32,
    parts: Vec<(f64, f64)>,
}

impl Mixture {
    /// Half the variance of an exponential's Gaussians follows a gamma distribution.
    fn exponential(scale: f64, blur: f64) -> Self {
        let part = |(s, width): (f64, f64)| {
            (2.0 * (s / PI).sqrt() * (-s).exp() * width, 2.0 * s * scale * scale + blur)
        };
        Self { dimensions: 2, parts: log_spaced(1e-6, 40.0, 0.4).map(part).collect() }
    }

    /// The widths of a sech²'s Gaussians follow Kolmogorov's distribution (Stefanski 1991).
    fn sech_squared(scale: f64, blur: f64) -> Self {
        let part = |(k, width): (f64, f64)| {
            let term = |n: i32| {
                let square = f64::from(n * n);
                (-1_f64).powi(n - 1) * square * (-2.0 * square * k * k).exp()
            };
            (8.0 * k * (1..20).map(term).sum::<f64>() * width, (k * scale).powi(2) + blur)
        };
        Self { dimensions: 1, parts: log_spaced(0.25, 3.5, 0.15).map(part).collect() }
    }

    /// The mass convolved with exp(-sharpness d²), at `x`; and how fast that falls with `x`.
    fn blurred(&self, sharpness: f64, x: f64) -> Vector2<f64> {
        let part = |&(share, variance): &(f64, f64)| {
            let spread = 1.0 + 2.0 * variance * sharpness;
            let rate = sharpness / spread;
            let value = share * spread.sqrt().powi(-self.dimensions) * (-rate * x * x).exp();
            Vector2::new(value, 2.0 * rate * x * value)
        };
        self.parts.iter().map(part).sum()
    }
}

/// The nodes and weights of the trapezoid rule in the logarithm, which for a smooth integrand that
/// dies away at both ends converges exponentially.
fn log_spaced(from: f64, to: f64, step: f64) -> impl Iterator<Item = (f64, f64)> {
    let nodes = std::iter::successors(Some(from), move |node| Some(node * step.exp()));
    nodes.take_while(move |&node| node < to).map(move |node| (node, node * step))
}
