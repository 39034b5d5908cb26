//! The gravity of bodies that have been drawn, for the models that set speeds by it.

use super::ModelError;
use crate::{
    Bodies, Field, Units,
    gravity::{Gravity, GravitySettings, Kernel},
    ranks::Ranks,
};

/// The most pairs that are summed exactly, in about a second.
const EXACT_PAIRS: usize = 1 << 30;

/// The field on the `bodies`: exact where that is quick, and otherwise far better than their noise.
pub(super) fn field(
    bodies: &Bodies,
    units: &Units,
    kernel: Kernel,
    ranks: &Ranks,
) -> Result<Field, ModelError> {
    ranks.validate(bodies)?;
    let massive = ranks.sum(bodies.masses().iter().filter(|&&mass| mass > 0.0).count());
    let tolerance =
        if massive.saturating_mul(ranks.sum(bodies.len())) <= EXACT_PAIRS { 0.0 } else { 1e-4 };
    let settings = GravitySettings { kernel, ..GravitySettings::with_tolerance(tolerance) };
    Ok(Gravity::among(units, settings, ranks)?.field_of_slice(bodies)?)
}

/// The size of the potential energy.
pub(super) fn binding(
    bodies: &Bodies,
    units: &Units,
    kernel: Kernel,
    ranks: &Ranks,
) -> Result<f64, ModelError> {
    let potentials = field(bodies, units, kernel, ranks)?.potentials;
    let each =
        bodies.masses().iter().zip(potentials).map(|(mass, potential)| -0.5 * mass * potential);
    Ok(ranks.sum(each.sum()))
}

/// Scales the velocities of `bodies` that move at all, so that they have this kinetic `energy`.
pub(super) fn set_kinetic_energy(bodies: &mut Bodies, energy: f64, ranks: &Ranks) {
    let now: f64 = bodies.iter().map(|body| 0.5 * body.mass * body.velocity.norm_squared()).sum();
    let now = ranks.sum(now);
    let factor = if now > 0.0 { (energy / now).sqrt() } else { 0.0 };
    bodies.velocities_mut().par_update(|_, velocity| factor * velocity);
}
