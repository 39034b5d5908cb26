//! The sphere of Hernquist (1990): an r^-1 cusp, and a density that falls as r^-4.

use std::f64::consts::TAU;

use super::{Profile, Sphere};

/// A Hernquist sphere, the usual model of an elliptical galaxy, a bulge or a dark halo. A quarter
/// of its mass lies within its scale radius.
pub type Hernquist = Sphere<HernquistProfile>;

/// The shape of a [`Hernquist`] sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HernquistProfile;

impl Profile for HernquistProfile {
    fn density(&self, radius: f64) -> f64 {
        self.depth(radius).powi(3) / (TAU * radius)
    }

    fn radius_holding(&self, fraction: f64) -> f64 {
        let root = fraction.sqrt();
        root / (1.0 - root)
    }

    fn depth(&self, radius: f64) -> f64 {
        (1.0 + radius).recip()
    }

    fn distribution(&self, binding: f64) -> f64 {
        let (q, rest) = (binding.sqrt(), 1.0 - binding);
        let polynomial = (1.0 - 2.0 * binding) * (-8.0 * binding * rest - 3.0);
        (3.0 * q.asin() + q * rest.sqrt() * polynomial) / (rest * rest * rest.sqrt())
    }
}
