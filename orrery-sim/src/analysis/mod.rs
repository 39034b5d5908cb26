//! Measurements of a set of bodies: where it is, how large, how it moves, and what it is made of.
//!
//! A [`Population`] is all the bodies or a [`Part`] of them, seen from a [`Centre`]. It gives radii,
//! profiles and a [`Shape`], and as a [`Disc`] its thickness and its [`Bar`]. Each measurement takes
//! O(N log N) time or less, and gives the same bits at any thread count. `docs/analysis.md` defines them.
//!
//! ```
//! use orrery_sim::{Units, analysis::{Part, Population}, models::Plummer};
//!
//! let bodies = Plummer::henon(5000).sample(&Units::NBODY, 1)?;
//! let cluster = Population::of(&bodies, Part::All).ok_or("no bodies")?;
//! assert!((cluster.lagrangian_radius(0.5) - 0.77).abs() < 0.04);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binaries;
mod binding;
mod bins;
mod centre;
mod core_radius;
mod disc;
mod friends;
mod neighbours;
mod part;
mod population;
mod projection;
mod report;
mod shape;
mod sorting;
mod tree;

pub use binaries::binaries;
#[cfg(feature = "plot")]
pub(crate) use binaries::bound_pairs;
pub use binding::{bound_bodies, circular_speeds};
pub use centre::Centre;
pub use core_radius::core_radius;
pub use disc::{Bar, Disc, Ring};
pub use friends::friends_of_friends;
pub use part::Part;
pub use population::{Population, Shell};
pub use projection::Projection;
pub use report::{Clump, Clumps, DiscReport, OrbitReport, PartReport, Report, ReportOptions};
pub use shape::Shape;

#[cfg(feature = "plot")]
pub(crate) use report::{Binary, Circled, Spheroid, Subject, name_of};
