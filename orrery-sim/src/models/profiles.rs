//! The shapes of spheres that have a closed form.

use std::{f64::consts::PI, fmt::Debug};

use super::{ModelError, Sphere, error::require};

/// The shape of a [`Sphere`]. Lengths are in its scale radius.
///
/// The density is all that a new shape needs: its mass, potential and velocities are worked out.
pub trait Profile: Debug + Send + Sync + 'static {
    /// The density, up to a factor. It must be smooth, and must not rise outward.
    fn density(&self, radius: f64) -> f64;

    /// The radius of the [taper](Sphere::taper), unless another is set.
    fn taper(&self) -> f64;

    /// The radius at which the density reaches zero by itself.
    fn edge(&self) -> f64 {
        f64::INFINITY
    }

    /// Checks the shape's own parameters.
    fn check(&self) -> Result<(), ModelError> {
        Ok(())
    }
}

/// The sphere of Plummer (1911), the usual model of a star cluster: a flat core, and a density that
/// falls as r^-5. Half of its projected mass lies within its scale radius.
pub type Plummer = Sphere<PlummerProfile>;

/// The shape of a [`Plummer`] sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlummerProfile;

impl Plummer {
    /// `count` stars that weigh `mass` in all, with the scale `radius`.
    pub fn new(mass: f64, radius: f64, count: usize) -> Self {
        Self::of(PlummerProfile, mass, radius, count)
    }

    /// The standard sphere of N-body work: with G = 1, its mass is 1 and its expected energy -1/4.
    pub fn henon(count: usize) -> Self {
        Self::new(1.0, 3.0 * PI / 16.0, count)
    }
}

impl Profile for PlummerProfile {
    fn density(&self, radius: f64) -> f64 {
        (1.0 + radius * radius).sqrt().powi(-5)
    }

    fn taper(&self) -> f64 {
        50.0
    }
}

/// The sphere of Hernquist (1990), the usual model of an elliptical galaxy, a bulge or a dark halo: an
/// r^-1 cusp, and a density that falls as r^-4. A quarter of its mass lies within its scale radius.
pub type Hernquist = Sphere<HernquistProfile>;

/// The shape of a [`Hernquist`] sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HernquistProfile;

impl Hernquist {
    /// `count` stars that weigh `mass` in all, with the scale `radius`.
    pub fn new(mass: f64, radius: f64, count: usize) -> Self {
        Self::of(HernquistProfile, mass, radius, count)
    }
}

impl Profile for HernquistProfile {
    fn density(&self, radius: f64) -> f64 {
        (radius * (1.0 + radius).powi(3)).recip()
    }

    fn taper(&self) -> f64 {
        500.0
    }
}

/// The spheres of Dehnen (1993): an r^-γ cusp, and a density that falls as r^-4. γ = 1 is Hernquist's
/// and γ = 2 is Jaffe's.
pub type Dehnen = Sphere<DehnenProfile>;

/// The shape of a [`Dehnen`] sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DehnenProfile {
    gamma: f64,
}

impl Dehnen {
    /// `count` stars that weigh `mass` in all, with the scale `radius` and the inner slope `gamma`.
    pub fn new(mass: f64, radius: f64, gamma: f64, count: usize) -> Self {
        Self::of(DehnenProfile { gamma }, mass, radius, count)
    }
}

impl Profile for DehnenProfile {
    fn density(&self, radius: f64) -> f64 {
        (1.0 + radius.recip()).powf(self.gamma) * (1.0 + radius).powi(-4)
    }

    fn taper(&self) -> f64 {
        250.0 * (3.0 - self.gamma)
    }

    fn check(&self) -> Result<(), ModelError> {
        require("gamma", self.gamma, (0.0..=2.5).contains(&self.gamma), "from 0 to 2.5")
    }
}

/// The halo of Navarro, Frenk and White (1996): an r^-1 cusp, and a density that falls as r^-3.
pub type Nfw = Sphere<NfwProfile>;

/// The shape of an [`Nfw`] halo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NfwProfile {
    concentration: f64,
}

impl Nfw {
    /// `count` bodies of a halo with the scale `radius`, whose virial `mass` lies within
    /// `concentration` times that. The taper keeps that mass and the density well inside.
    pub fn new(mass: f64, radius: f64, concentration: f64, count: usize) -> Self {
        Self::of(NfwProfile { concentration }, mass, radius, count).species(crate::Species::Halo)
    }
}

impl Profile for NfwProfile {
    fn density(&self, radius: f64) -> f64 {
        (radius * (1.0 + radius).powi(2)).recip()
    }

    fn taper(&self) -> f64 {
        // At this radius the taper takes as much mass from inside the virial radius as it leaves outside.
        1.15 * self.concentration
    }

    fn check(&self) -> Result<(), ModelError> {
        let value = self.concentration;
        require("concentration", value, (1.0..=1e3).contains(&value), "from 1 to 1000")
    }
}
