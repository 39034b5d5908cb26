//! The elements of every body of a system.

use serde::{Deserialize, Serialize};

use super::{Elements, ElementsError, Orbit, positive, require};
use crate::{Bodies, Body, Vector3};

/// What each body of a system is taken to orbit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Frame {
    /// The primary, with the mass of the primary and the body.
    #[default]
    Heliocentric,
    /// The centre of mass of all, with the mass of all.
    Barycentric,
    /// The centre of mass of the primary and the bodies listed earlier, with their mass and the body's.
    Jacobi,
}

/// The index of the first of the heaviest bodies, which is the usual primary.
pub fn heaviest(bodies: &Bodies) -> Option<usize> {
    let masses = bodies.masses();
    (0..masses.len()).rev().max_by(|&a, &b| masses[a].total_cmp(&masses[b]))
}

/// The elements of each body about the one at index `primary`, where the constant of gravitation is `g`.
///
/// They are `None` for the primary, for a body that no mass attracts or that is at the very centre,
/// and for all if there is no such primary.
pub fn of_bodies(bodies: &Bodies, primary: usize, frame: Frame, g: f64) -> Vec<Option<Elements>> {
    if primary >= bodies.len() {
        return vec![None; bodies.len()];
    }
    let mut centre = match frame {
        Frame::Barycentric => Body::new(
            bodies.total_mass(),
            bodies.centre_of_mass(),
            bodies.centre_of_mass_velocity(),
        ),
        _ => bodies.at(primary),
    };
    let each = bodies.iter().enumerate().map(|(index, body)| {
        if index == primary {
            return None;
        }
        let gm = g * frame.attracting_mass(&centre, &body);
        let (position, velocity) =
            (body.position - centre.position, body.velocity - centre.velocity);
        frame.pass(&mut centre, &body);
        Elements::of(gm, position, velocity).ok()
    });
    each.collect()
}

/// A primary of `primary_mass`, followed by a body for each mass and orbit, as point masses with their
/// centre of mass at rest at the origin.
pub fn assemble(
    primary_mass: f64,
    orbits: &[(f64, Orbit)],
    frame: Frame,
    g: f64,
) -> Result<Bodies, ElementsError> {
    let mass = positive("mass of the primary", primary_mass)?;
    let at = |index| move |problem| ElementsError::Of { index, problem: Box::new(problem) };
    let mut total = mass;
    for (index, &(mass, _)) in orbits.iter().enumerate() {
        total += require("mass", mass, mass >= 0.0, "zero or more").map_err(at(index))?;
    }
    let mut centre = Body { mass, ..Body::default() };
    let mut rows = vec![centre];
    if frame == Frame::Barycentric {
        centre.mass = total;
    }
    for (index, (mass, orbit)) in orbits.iter().enumerate() {
        let mut body = Body { mass: *mass, ..centre };
        let gm = g * frame.attracting_mass(&centre, &body);
        let (position, velocity) = orbit.elements(gm).map_err(at(index))?.state();
        body.position += position;
        body.velocity += velocity;
        frame.pass(&mut centre, &body);
        rows.push(body);
    }
    let moment = |of: fn(&Body) -> Vector3<f64>| -> Vector3<f64> {
        rows.iter().map(|body| body.mass * of(body)).sum()
    };
    let (position, velocity) = (moment(|body| body.position), moment(|body| body.velocity));
    // Barycentric orbits are already about the origin, and the primary alone must balance them.
    let (moved, mass) = if frame == Frame::Barycentric { (1, mass) } else { (rows.len(), total) };
    for body in &mut rows[..moved] {
        body.position -= position / mass;
        body.velocity -= velocity / mass;
    }
    Ok(Bodies::from_iter(rows))
}

impl Frame {
    fn attracting_mass(self, centre: &Body, body: &Body) -> f64 {
        if self == Self::Barycentric { centre.mass } else { centre.mass + body.mass }
    }

    /// Moves `centre` on to what the body after `body` orbits.
    fn pass(self, centre: &mut Body, body: &Body) {
        if self == Self::Jacobi && body.mass > 0.0 {
            centre.mass += body.mass;
            centre.position += (body.position - centre.position) * (body.mass / centre.mass);
            centre.velocity += (body.velocity - centre.velocity) * (body.mass / centre.mass);
        }
    }
}
