//! Skies whose points never leave the card: each is a GLSL function of its identity and the time.
//!
//! Fields are kinematic models. Their points follow formulae and do not pull on each other, so none is
//! a solution of the N-body problem.
//!
//! A [`Field`] gives the [`Code`] and declares its [`Parameter`]s. A [`Sky`] is a field with values for
//! them, and its [`Sample`] of a [`Moment`] is drawn by the renderer as any points are.
//!
//! ```
//! use orrery_viz::fields::{Moment, Sky};
//!
//! let sky = Sky::open("black-hole", &["count=20000"])?;
//! let (camera, settings) = sky.staging(12.5);
//! let sample = sky.sample(&Moment::new(12.5, camera));
//! # #[cfg(feature = "headless")]
//! orrery_viz::Headless::new()?.draw(&sample, &camera, &settings, orrery_viz::Size::new(160, 90))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "sources")]
mod atlas;
mod black_hole;
mod code;
#[cfg(feature = "commits")]
pub mod commits;
mod error;
mod field;
mod parameter;
mod registry;
mod sample;
mod sky;
mod values;

#[cfg(feature = "sources")]
pub use atlas::Atlas;
pub(crate) use code::FAMILIES;
pub use code::{Code, Table, Uniform};
pub use error::FieldError;
pub use field::{Field, Hover, Label, Manner};
pub use parameter::{Kind, Parameter, Value};
pub use registry::names;
pub(crate) use sample::POINT_QUANTA;
pub use sample::{Moment, Probed, SLOTS, Sample, Usage};
pub use sky::Sky;
pub use values::Values;

/// An entry of a TOML table, as it would be typed after `--set`.
#[cfg(feature = "sources")]
pub(crate) fn as_setting(key: &str, value: &toml::Value) -> String {
    value.as_str().map_or_else(|| format!("{key}={value}"), |text| format!("{key}={text}"))
}
