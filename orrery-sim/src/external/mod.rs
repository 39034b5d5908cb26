//! Gravity from matter that is not simulated: a smooth galaxy, a black hole, a bar.
//!
//! An [`ExternalField`] is a [`Potential`] that is placed, and may move, turn and grow. It pulls on the
//! bodies and feels nothing in return. `docs/fields.md` has the formulae and the scene keys.
//!
//! ```
//! use orrery_sim::{Units, external::{ExternalField, Potential}};
//!
//! let units = Units::GALACTIC;
//! let galaxy = ExternalField::new(Potential::milky_way(&units)?);
//! galaxy.validate()?;
//! let pull = galaxy.at(units.g(), 0.0, [8.0, 0.0, 0.0].into()).acceleration;
//! assert!(((8.0 * pull.norm()).sqrt() - 220.0).abs() < 0.02);
//! # Ok::<(), orrery_sim::external::FieldError>(())
//! ```

mod field;
mod milky_way;
mod potential;

pub use field::{Circling, ExternalField, Growth, Sample};
pub use potential::Potential;

use crate::Vector3;

/// Why an external field cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// A parameter is out of its range.
    #[error("the field's {name} is {value}; it must be {requirement}")]
    Parameter {
        /// The parameter's name, which is also its key in a scene.
        name: &'static str,
        /// Its value, or the length of a vector.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
    /// The Milky Way was asked for in units that have no physical scale.
    #[error(
        "the Milky Way has a physical size, and these units have none; use units such as `galactic` or `cluster`"
    )]
    NoScale,
}

/// The shortest time scale of any of the `fields` for a body; infinite if there are none.
#[inline]
pub(crate) fn time_scale(
    fields: &[ExternalField],
    time: f64,
    position: Vector3<f64>,
    velocity: Vector3<f64>,
) -> f64 {
    let scales = fields.iter().map(|field| field.time_scale(time, position, velocity));
    scales.fold(f64::INFINITY, f64::min)
}

fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: &'static str,
) -> Result<(), FieldError> {
    let requirement = match (value.is_finite(), holds) {
        (true, true) => return Ok(()),
        (true, false) => requirement,
        (false, _) => "finite",
    };
    Err(FieldError::Parameter { name, value, requirement })
}

fn positive(name: &'static str, value: f64) -> Result<(), FieldError> {
    require(name, value, value > 0.0, "above zero")
}

fn not_negative(name: &'static str, value: f64) -> Result<(), FieldError> {
    require(name, value, value >= 0.0, "zero or more")
}
