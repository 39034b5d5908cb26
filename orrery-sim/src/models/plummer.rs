//! The sphere of Plummer (1911): a flat core, and a density that falls as r^-5.

use std::f64::consts::PI;

use super::{Profile, Sphere};

/// A Plummer sphere, the usual model of a star cluster. Half of its projected mass lies within its
/// scale radius.
pub type Plummer = Sphere<PlummerProfile>;

impl Plummer {
    /// The standard cluster of N-body work: with G = 1, its mass is 1 and its energy -1/4.
    ///
    /// It is cut at 99.9% of the mass, which keeps its expected energy within 0.2% of that value.
    pub fn henon(count: usize) -> Self {
        Self::new(1.0, 3.0 * PI / 16.0, count).cut(0.999)
    }
}

/// The shape of a [`Plummer`] sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlummerProfile;

impl Profile for PlummerProfile {
    fn density(&self, radius: f64) -> f64 {
        0.75 / PI * self.depth(radius).powi(5)
    }

    fn radius_holding(&self, fraction: f64) -> f64 {
        let sine = fraction.cbrt();
        sine / (1.0 - sine * sine).sqrt()
    }

    fn depth(&self, radius: f64) -> f64 {
        (1.0 + radius * radius).sqrt().recip()
    }

    fn distribution(&self, binding: f64) -> f64 {
        binding.powi(3) * binding.sqrt()
    }
}
