//! Why a model cannot be made, and the checks that models share.

use crate::{
    Bodies, BodiesError, elements::ElementsError, gravity::GravityError, memory::NotEnoughMemory,
    ranks::Ranks,
};

/// Why a model cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A parameter is out of range.
    #[error("the model's `{name}` is {value}; it must be {requirement}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
    /// No velocities hold a part of the model in the shape that was asked for.
    #[error("the {part} has no equilibrium: {reason}")]
    NoEquilibrium {
        /// The part: a disc, a bulge, a halo or a sphere.
        part: &'static str,
        /// Why not, and what would have one.
        reason: String,
    },
    /// The two ends of a belt cannot be blended.
    #[error("the two ends of a belt must be stated by the same kinds of element")]
    UnlikeOrbits,
    /// An orbit about a field has no far end.
    #[error("an orbit about a field must be closed; give a `position` and a `velocity` instead")]
    OpenOrbit,
    /// The numbers describe no orbit.
    #[error(transparent)]
    Orbit(#[from] ElementsError),
    /// The parameters give bodies that cannot be used.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// The gravity of the bodies, which their speeds depend on, cannot be computed.
    #[error(transparent)]
    Gravity(#[from] GravityError),
    /// The bodies do not fit in memory.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
}

pub(super) type Checked = Result<(), ModelError>;

pub(super) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: &'static str,
) -> Checked {
    (holds && value.is_finite()).then_some(()).ok_or(ModelError::Parameter {
        name,
        value,
        requirement,
    })
}

pub(super) fn positive(name: &'static str, value: f64) -> Checked {
    require(name, value, value > 0.0, "a positive number")
}

pub(super) fn not_negative(name: &'static str, value: f64) -> Checked {
    require(name, value, value >= 0.0, "zero or more")
}

/// Checks that there are some bodies, and room for them and for a copy.
pub(super) fn drawable(count: usize, ranks: &Ranks) -> Checked {
    countable(count)?;
    Ok(ranks.ensure_fits(count, 2 * Bodies::BYTES_EACH)?)
}

pub(super) fn countable(count: usize) -> Checked {
    require("count", count as f64, count > 0, "at least 1")
}

/// Checks the parameters that every model with a mass has.
pub(super) fn massive(mass: f64, radius: f64, count: usize, softening: Option<f64>) -> Checked {
    positive("mass", mass)?;
    positive("radius", radius)?;
    not_negative("softening", softening.unwrap_or(0.0))?;
    countable(count)
}
