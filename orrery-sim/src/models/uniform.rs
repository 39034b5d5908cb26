//! The sphere of even density, which is no equilibrium.

use std::f64::consts::PI;

use super::{
    ModelError,
    draws::{Distribution, Draw, Draws},
    error::{drawable, massive, not_negative},
    softening, virial,
};
use crate::{Bodies, Units, Vector3, gravity::Kernel, ranks::Ranks};

/// A sphere of even density. It is cold, and collapses, unless it is given a virial ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Uniform {
    mass: f64,
    radius: f64,
    count: usize,
    virial_ratio: f64,
    softening: Option<f64>,
    kernel: Kernel,
}

impl Uniform {
    /// `count` stars that weigh `mass` in all, at rest within `radius`.
    pub fn new(mass: f64, radius: f64, count: usize) -> Self {
        Self { mass, radius, count, virial_ratio: 0.0, softening: None, kernel: Kernel::default() }
    }

    /// Gives the bodies Gaussian velocities, with this ratio of kinetic to potential energy. At 0.5
    /// the sphere changes its shape but keeps its size.
    pub fn virial_ratio(self, virial_ratio: f64) -> Self {
        Self { virial_ratio, ..self }
    }

    /// Sets the softening length; 0 makes point masses.
    pub fn softening(self, length: f64) -> Self {
        Self { softening: Some(length), ..self }
    }

    /// Sets the kernel that the simulation will soften with.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Draws the bodies.
    pub fn sample(&self, units: &Units, seed: u64) -> Result<Bodies, ModelError> {
        self.sample_slice(units, seed, &Ranks::alone())
    }

    /// This rank's slice of the bodies.
    pub(crate) fn sample_slice(
        &self,
        units: &Units,
        seed: u64,
        ranks: &Ranks,
    ) -> Result<Bodies, ModelError> {
        massive(self.mass, self.radius, self.count, self.softening)?;
        drawable(self.count, ranks)?;
        not_negative("virial_ratio", self.virial_ratio)?;
        let mut bodies =
            Draws::new(seed, 0).mirrored(self.count, ranks.slice(self.count), self, ranks);
        let estimate = self.radius * softening::for_number_density(0.75 / PI * self.count as f64);
        bodies.masses_mut().fill(self.mass / self.count as f64);
        bodies.softenings_mut().fill(self.softening.unwrap_or(estimate));
        if self.virial_ratio > 0.0 {
            let binding = virial::binding(&bodies, units, self.kernel, ranks)?;
            virial::set_kinetic_energy(&mut bodies, self.virial_ratio * binding, ranks);
        }
        ranks.validate(&bodies)?;
        Ok(bodies)
    }
}

impl Distribution for Uniform {
    fn position(&self, draw: &mut Draw) -> Vector3<f64> {
        self.radius * draw.even[0].cbrt() * draw.direction()
    }

    fn velocity(&self, _: Vector3<f64>, _: f64, draw: &mut Draw) -> Vector3<f64> {
        Vector3::from_fn(|_, _| if self.virial_ratio > 0.0 { draw.normal() } else { 0.0 })
    }
}
