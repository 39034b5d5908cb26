//! The built-in forces beside Newton's, as settings.

use std::collections::HashSet;

use orrery_core::{Bodies, Vector3};
use serde::{Deserialize, Serialize};

use super::{Force, drag::Drag, oblateness::Oblateness, relativity::Relativity};

/// The most bodies between all of which relativity is computed, at a cost of their number squared.
const MOST_RELATIVISTIC_BODIES: usize = 10_000;

/// A force that acts beside Newton's gravity. Bodies are named by their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExtraForce {
    /// General relativity, to first post-Newtonian order.
    Relativity {
        /// In the simulation's units.
        speed_of_light: f64,
        /// The one body whose gravity is relativistic, which is cheaper. `None` takes all.
        source: Option<u64>,
    },
    /// The quadrupole of a body that is flattened at its poles. The body recoils; its axis is fixed.
    J2 {
        /// The flattened body.
        source: u64,
        /// The coefficient.
        j2: f64,
        /// The equatorial radius that the coefficient refers to.
        radius: f64,
        /// The direction of the pole.
        axis: [f64; 3],
    },
    /// An acceleration of `-velocity / stopping_time`.
    Drag {
        /// The time in which it alone would take a body's speed down by a factor of e.
        stopping_time: f64,
        /// The bodies that feel it. `None` takes all.
        bodies: Option<Vec<u64>>,
    },
}

/// Why an [`ExtraForce`] cannot act.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ExtraForceError {
    /// A parameter is out of range.
    #[error("`{name}` is {value}; it must be {requirement}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
    /// The force names a body that does not exist.
    #[error("a force names the body with id {0}, and there is none")]
    NoSuchBody(u64),
    /// Relativity was asked for between too many bodies.
    #[error(
        "relativity between all of {0} massive bodies is past the limit of {MOST_RELATIVISTIC_BODIES}; name the one body that matters"
    )]
    TooMany(usize),
    /// Two forces are the same effect of the same body.
    #[error("two forces give the {0} of one body, which would count twice; take one of them out")]
    Twice(&'static str),
}

impl ExtraForce {
    /// Checks each of the `forces`, and that none repeats another.
    pub(crate) fn validate_all(forces: &[Self], bodies: &Bodies) -> Result<(), ExtraForceError> {
        for (place, force) in forces.iter().enumerate() {
            force.validate(bodies)?;
            if let Some(effect) = forces[..place].iter().find_map(|other| force.overlap(other)) {
                return Err(ExtraForceError::Twice(effect));
            }
        }
        Ok(())
    }

    /// The effect that both this and an `other` give, if there is one.
    fn overlap(&self, other: &Self) -> Option<&'static str> {
        match (self, other) {
            (Self::Relativity { source: a, .. }, Self::Relativity { source: b, .. }) => {
                (a == b || a.is_none() || b.is_none()).then_some("relativity")
            }
            (Self::J2 { source: a, .. }, Self::J2 { source: b, .. }) => (a == b).then_some("J2"),
            _ => None,
        }
    }

    /// Checks the parameters, and that the `bodies` hold those that the force names.
    pub(crate) fn validate(&self, bodies: &Bodies) -> Result<(), ExtraForceError> {
        let check = |name, value: f64, is_sound: bool, requirement| {
            let fault = ExtraForceError::Parameter { name, value, requirement };
            if is_sound && value.is_finite() { Ok(()) } else { Err(fault) }
        };
        let positive = |name, value| check(name, value, value > 0.0, "a positive number");
        let named = match self {
            Self::Relativity { speed_of_light, source } => {
                let speeds = bodies.velocities().iter().map(|velocity| velocity.norm());
                let is_fastest = *speed_of_light > speeds.fold(0.0, f64::max);
                check("speed_of_light", *speed_of_light, is_fastest, "above every body's speed")?;
                let massive = massive(bodies).count();
                if source.is_none() && massive > MOST_RELATIVISTIC_BODIES {
                    return Err(ExtraForceError::TooMany(massive));
                }
                source.as_slice()
            }
            Self::J2 { source, j2, radius, axis } => {
                check("j2", *j2, true, "a finite number")?;
                positive("radius", *radius)?;
                let length = Vector3::from(*axis).norm();
                check("axis", length, length > 0.0, "a direction such as [0, 0, 1]")?;
                std::slice::from_ref(source)
            }
            Self::Drag { stopping_time, bodies } => {
                positive("stopping_time", *stopping_time)?;
                bodies.as_deref().unwrap_or_default()
            }
        };
        let mut missing: HashSet<u64> = named.iter().copied().collect();
        for id in bodies.ids() {
            missing.remove(id);
        }
        missing.into_iter().min().map_or(Ok(()), |id| Err(ExtraForceError::NoSuchBody(id)))
    }

    /// The force among these `bodies`, unless its source has merged or escaped.
    pub(super) fn among(&self, bodies: &Bodies, g: f64) -> Option<Box<dyn Force>> {
        let index = |id: u64| bodies.ids().iter().position(|&other| other == id);
        Some(match *self {
            Self::Relativity { speed_of_light, source: None } => {
                Box::new(Relativity::new(g, speed_of_light, massive(bodies)))
            }
            Self::Relativity { speed_of_light, source: Some(id) } => {
                Box::new(Relativity::new(g, speed_of_light, [index(id)?].into_iter()))
            }
            Self::J2 { source, j2, radius, axis } => Box::new(Oblateness {
                source: index(source)?,
                strength: g * j2 * radius * radius,
                axis: Vector3::from(axis).normalize(),
            }),
            Self::Drag { stopping_time, bodies: ref chosen } => {
                let chosen = chosen.as_ref().map(HashSet::<&u64>::from_iter);
                let feels = |id| chosen.as_ref().is_none_or(|chosen| chosen.contains(id));
                let rate = |id| if feels(id) { stopping_time.recip() } else { 0.0 };
                Box::new(Drag { rates: bodies.ids().iter().map(rate).collect() })
            }
        })
    }
}

fn massive(bodies: &Bodies) -> impl Iterator<Item = usize> {
    (0..bodies.len()).filter(|&body| bodies.masses()[body] > 0.0)
}
