//! The vocabulary that Orrery's simulator and renderer share: [`Bodies`], the vectors that they are
//! made of, and the [`Units`] that give their numbers a meaning.
//!
//! ```
//! use orrery_core::{Bodies, Body, Dimension, Quantity, Units};
//!
//! let softening = "400 pc".parse::<Quantity>()?.in_units(&Units::GALACTIC, Dimension::LENGTH)?;
//! let star = Body { softening, ..Body::new(1e-4, [8.0, 0.0, 0.0], [0.0, 220.0, 0.0]) };
//! let bodies = Bodies::from_iter([star]);
//! assert_eq!(bodies.softenings(), [0.4]);
//! # Ok::<(), orrery_core::UnitError>(())
//! ```

mod bodies;
mod column;
pub mod constants;
mod quantity;
#[cfg(feature = "schema")]
mod schema;
mod species;
mod suggest;
mod units;
mod vec3;

pub use bodies::{Bodies, BodiesError, Body};
pub use column::Column;
pub use nalgebra::Vector3;
pub use quantity::{Dimension, Quantity, UnitError};
pub use species::{Species, UnknownSpecies};
pub use units::{Scale, Units};
pub use vec3::{Component, LengthMismatch, Vec3Array, Vec3Span, Vec3SpanMut};

// What Orrery's other crates need, and its users do not.
#[doc(hidden)]
pub use {bodies::Arrays, suggest::nearest_name, vec3::resize_for_overwrite};
