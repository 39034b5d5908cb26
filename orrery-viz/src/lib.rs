//! Draws bodies as a field of stars, with OpenGL 3.3.
//!
//! [`PointRenderer`] sums the light of [`Points`] as a [`Camera`] sees them, and finishes the picture
//! as [`RenderSettings`] say. It draws in a context that its caller owns. Two features, both on by
//! default, add to it:
//!
//! - `headless`: `Headless`, a renderer with a context of its own, which needs no display.
//! - `sources`: the module `sources`, which opens snapshots and runs, and chooses their colours, sizes,
//!   camera and exposure.

mod camera;
mod colour;
mod error;
#[cfg(feature = "headless")]
mod headless;
mod image;
mod points;
mod renderer;
mod settings;
#[cfg(feature = "sources")]
pub mod sources;

pub use camera::{Camera, Projection};
pub use colour::Colour;
pub use error::RenderError;
#[cfg(feature = "headless")]
pub use headless::Headless;
pub use image::{Image, Size, SizeError};
pub use points::Points;
pub use renderer::PointRenderer;
pub use settings::RenderSettings;
