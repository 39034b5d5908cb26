//! Turning systems, and putting one in orbit about another.

use nalgebra::Matrix3;

use super::{ModelError, error::require};
use crate::{Bodies, Units, Vector3, elements::Orbit, ranks::Ranks};

/// Turns `bodies` about the origin so that the z axis, about which a disc is made to turn, points
/// along `spin`. The x axis goes to the line where the disc rises through the x-y plane.
pub fn tilt(bodies: &mut Bodies, spin: impl Into<Vector3<f64>>) -> Result<(), ModelError> {
    let turn = turn_to(spin.into())?;
    bodies.positions_mut().par_update(|_, position| turn * position);
    bodies.velocities_mut().par_update(|_, velocity| turn * velocity);
    Ok(())
}

pub(super) fn turn_to(spin: Vector3<f64>) -> Result<Matrix3<f64>, ModelError> {
    let length = spin.norm();
    require("spin", length, length > 0.0, "a direction, such as [0, 0, 1]")?;
    let axis = spin / length;
    let node = Vector3::z().cross(&axis).try_normalize(0.0).unwrap_or_else(Vector3::x);
    Ok(Matrix3::from_columns(&[node, axis.cross(&node), axis]))
}

/// Puts `secondary` on an `orbit` about `primary`, each taken as a point at its centre of mass. Both
/// move, so that the centre of mass of the pair is where the primary's was, with its velocity.
///
/// ```
/// use orrery_sim::{Units, elements::{Orbit, Phase, Size}, models::{Plummer, put_in_orbit}};
///
/// let [mut one, mut other] = [1, 2].map(|seed| Plummer::henon(100).sample(&Units::NBODY, seed).unwrap());
/// let orbit = Orbit { phase: Phase::Approaching(30.0), ..Orbit::new(Size::Pericentre(2.0), 1.0) };
/// put_in_orbit(&mut one, &mut other, &orbit, &Units::NBODY)?;
/// assert!((other.centre_of_mass().norm() - 15.0).abs() < 1e-9);
/// # Ok::<(), orrery_sim::models::ModelError>(())
/// ```
pub fn put_in_orbit(
    primary: &mut Bodies,
    secondary: &mut Bodies,
    orbit: &Orbit,
    units: &Units,
) -> Result<(), ModelError> {
    let gm = units.g() * (primary.total_mass() + secondary.total_mass());
    let (position, velocity) = orbit.elements(gm)?.state();
    secondary.shift(
        primary.centre_of_mass() + position - secondary.centre_of_mass(),
        primary.centre_of_mass_velocity() + velocity - secondary.centre_of_mass_velocity(),
    );
    recoil(&mut [primary], secondary, &Ranks::alone());
    Ok(())
}

/// Moves a `system` and a `newcomer` to it as one, until their centre of mass is where the system's was.
pub(crate) fn recoil(system: &mut [&mut Bodies], newcomer: &mut Bodies, ranks: &Ranks) {
    let mass: f64 = system.iter().map(|part| ranks.total_mass(part)).sum();
    let share = ranks.total_mass(newcomer) / (mass + ranks.total_mass(newcomer));
    let [offset, boost] = [Ranks::centre_of_mass, Ranks::centre_of_mass_velocity].map(|mean| {
        let moments = system.iter().map(|part| ranks.total_mass(part) * mean(ranks, part));
        share * (moments.sum::<Vector3<f64>>() / mass - mean(ranks, newcomer))
    });
    if share > 0.0 && mass > 0.0 {
        system.iter_mut().for_each(|part| part.shift(offset, boost));
        newcomer.shift(offset, boost);
    }
}
