//! The centre of mass, and moving it.

use nalgebra::Vector3;

use super::Bodies;
use crate::Vec3Span;

impl Bodies {
    /// The sum of the masses.
    pub fn total_mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// The centre of mass; for tracers alone, their mean position.
    pub fn centre_of_mass(&self) -> Vector3<f64> {
        self.mean(self.positions())
    }

    /// The velocity of the [centre of mass](Self::centre_of_mass).
    pub fn centre_of_mass_velocity(&self) -> Vector3<f64> {
        self.mean(self.velocities())
    }

    fn mean(&self, vectors: Vec3Span<'_>) -> Vector3<f64> {
        let total = self.total_mass();
        let share = |mass: f64| if total > 0.0 { mass / total } else { 1.0 / self.len() as f64 };
        vectors.iter().zip(&self.masses).map(|(vector, &mass)| vector * share(mass)).sum()
    }

    /// Adds `offset` to every position and `boost` to every velocity.
    pub fn shift(&mut self, offset: Vector3<f64>, boost: Vector3<f64>) {
        self.positions_mut().par_update(|_, position| position + offset);
        self.velocities_mut().par_update(|_, velocity| velocity + boost);
    }
}
