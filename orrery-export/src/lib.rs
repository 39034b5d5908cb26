//! Stills, posters and films of snapshots, runs, scenes and fields, with no window.
//!
//! [`export`] writes a file, and [`render`] gives the pixels.
//!
//! ```
//! use orrery_sim::{Bodies, Body, Units};
//! use orrery_export::{Options, Size, Source, export};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("pair.png");
//! let pair = Bodies::from_iter([-1.0, 1.0].map(|x| Body::new(1.0, [x, 0.0, 0.0], [0.0; 3])));
//! let source = Source::of_bodies(pair, Units::NBODY, &["look.glow=0.3"])?;
//! let options = Options { size: Size::new(640, 360), ..Options::default() };
//! let report = export(source, &path, &options, |_| std::ops::ControlFlow::Continue(()))?;
//! assert_eq!(report.points, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod export;
mod film;
mod pipeline;
mod pixel;
mod still;
mod strips;
mod studio;
mod subject;

pub use error::ExportError;
pub use export::{Options, Progress, Report, export};
pub use orrery_viz::{
    Colour, Image, Size,
    sources::{FieldSource, Source},
};
pub use pixel::Pixel;
pub use studio::render;
pub use subject::Subject;

#[cfg(doctest)]
#[doc = include_str!("../../docs/pictures.md")]
struct Manual;
