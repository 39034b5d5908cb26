//! Orbital elements, to and from positions and velocities, for every conic.
//!
//! An [`Orbit`] is an orbit as people state it, by whichever elements they have. [`Elements`] is the
//! resolved orbit, which gives every element and the state. [`of_bodies`] and [`assemble`] do the
//! same for a whole system, in a [`Frame`].
//!
//! ```
//! use orrery_sim::elements::{Elements, Orbit, Phase, Size};
//!
//! let comet = Orbit { phase: Phase::MeanAnomaly(0.3), ..Orbit::new(Size::Pericentre(0.5), 0.9) };
//! let (position, velocity) = comet.elements(1.0)?.state();
//! assert!((Elements::of(1.0, position, velocity)?.semi_major_axis() - 5.0).abs() < 1e-12);
//! # Ok::<(), orrery_sim::elements::ElementsError>(())
//! ```
//!
//! # Conventions
//! Angles are in radians, against the x-y plane and the x axis. Anomalies lie in [-π, π] on a closed
//! orbit, and are negative before pericentre; other angles lie in [0, 2π). A longitude is a plain sum,
//! such as node + argument, on a retrograde orbit too. Where an angle has no meaning:
//!
//! | Orbit | Convention |
//! | --- | --- |
//! | In the x-y plane | The node is on the x axis |
//! | Circular | The pericentre is at the node |
//! | Radial | The eccentricity is 1 and the pericentre 0, in the least inclined plane that holds the line |

mod conic;
mod orbit;
mod osculating;
#[cfg(any(feature = "hdf5", feature = "plot"))]
mod secular;
mod system;

pub use orbit::{Apse, Orbit, Phase, Size};
pub use osculating::Elements;
#[cfg(any(feature = "hdf5", feature = "plot"))]
pub(crate) use secular::secular_period;
pub use system::{Frame, assemble, heaviest, of_bodies};

/// Why some numbers describe no orbit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ElementsError {
    /// An element is out of its range, or contradicts another.
    #[error("the {name} is {value}; it must be {requirement}")]
    Value {
        /// The element's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it should be.
        requirement: String,
    },
    /// The body is at the very point that it should orbit.
    #[error(
        "the body is at the centre of its orbit; an eccentricity of 1 with a semi-major axis is a radial orbit, and a parabola needs a pericentre"
    )]
    AtCentre,
    /// One of the orbits given to [`assemble`] is at fault.
    #[error("orbit {index}: {problem}")]
    Of {
        /// The orbit's place in the list, from 0.
        index: usize,
        /// What is wrong with it.
        problem: Box<ElementsError>,
    },
}

/// `value`, if it is finite and `holds`.
fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: impl std::fmt::Display,
) -> Result<f64, ElementsError> {
    let requirement = match (value.is_finite(), holds) {
        (true, true) => return Ok(value),
        (true, false) => requirement.to_string(),
        (false, _) => "a finite number".to_owned(),
    };
    Err(ElementsError::Value { name, value, requirement })
}

fn positive(name: &'static str, value: f64) -> Result<f64, ElementsError> {
    require(name, value, value > 0.0, "above zero")
}

fn finite(name: &'static str, value: f64) -> Result<f64, ElementsError> {
    require(name, value, true, "")
}
