//! A force that the caller writes as a function.

use orrery_core::{Bodies, Vector3};

use super::{Abilities, Field, Force, ForceError, Targets};

/// A [`Force`] that is a function from the time, the bodies and one body's index to that body's
/// acceleration. Its work is entered in the energy budget.
pub struct Closure<F> {
    name: String,
    acceleration: F,
    reads_velocities: bool,
}

impl<F: Fn(f64, &Bodies, usize) -> Vector3<f64> + Send> Closure<F> {
    /// The force that gives each body this `acceleration`. Messages and checkpoints use its `name`.
    pub fn new(name: impl Into<String>, acceleration: F) -> Self {
        Self { name: name.into(), acceleration, reads_velocities: true }
    }

    /// Promises that the function reads no velocity, which `yoshida4` needs to know.
    pub fn without_velocities(self) -> Self {
        Self { reads_velocities: false, ..self }
    }
}

impl<F: Fn(f64, &Bodies, usize) -> Vector3<f64> + Send> Force for Closure<F> {
    fn name(&self) -> &str {
        &self.name
    }

    fn abilities(&self) -> Abilities {
        Abilities { reads_velocities: self.reads_velocities, does_work: true }
    }

    fn apply(
        &mut self,
        time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        field.fill(bodies, targets, |body| ((self.acceleration)(time, bodies, body), 0.0))
    }
}
