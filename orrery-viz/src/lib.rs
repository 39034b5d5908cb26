//! Draws bodies as a field of stars, with OpenGL 3.3 or later.
//!
//! [`PointRenderer`] sums the light of [`Points`] as a [`Camera`] sees them, and finishes the picture
//! as [`RenderSettings`] say. [`neighbour_sizes`] finds how far to spread each point.
//! The points may also be a [field](fields), which is worked out on the card.
//! It draws in a context that its caller owns. Four features, all on by
//! default, add to it:
//!
//! - `headless`: `Headless`, a renderer with a context of its own, which needs no display.
//! - `sources`: the module `sources`, which opens snapshots and runs, and chooses their colours, sizes,
//!   camera and exposure; and the atlas, whose studies are TOML.
//! - `viewer`: the module `viewer` and the program `orrery-view`, which show them in a window.
//! - `commits`: the field `commits`, which reads git repositories and GitHub.
//!
//! A fifth, `schema`, adds a JSON Schema of scene files.

#[cfg(all(doctest, feature = "headless"))]
#[doc = include_str!("../../docs/renderer.md")]
struct Manual;

#[cfg(all(doctest, feature = "headless", feature = "sources"))]
#[doc = include_str!("../../docs/atlas.md")]
struct AtlasManual;

mod black_body;
mod camera;
mod colour;
mod error;
pub mod fields;
#[cfg(feature = "headless")]
mod headless;
mod image;
mod kd_order;
mod kd_tree;
mod neighbours;
mod points;
mod renderer;
mod settings;
#[cfg(feature = "sources")]
pub mod sources;
mod tone;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use camera::{Camera, Projection};
pub use colour::Colour;
pub use error::RenderError;
#[cfg(feature = "headless")]
pub use headless::{Headless, Poster};
pub use image::{Image, Size, SizeError, Tile};
pub use neighbours::neighbour_sizes;
pub use points::{Layers, Points, Uploaded};
pub use renderer::{DepositPath, PointRenderer};
pub use settings::RenderSettings;
pub use tone::Tone;

/// Rises smoothly from 0 at `from` to 1 at `to`, as in GLSL.
#[inline(always)]
fn smoothstep<T: nalgebra::RealField + Copy>(from: T, to: T, value: T) -> T {
    let share = ((value - from) / (to - from)).clamp(T::zero(), T::one());
    share * share * (nalgebra::convert::<f64, T>(3.0) - (share + share))
}
