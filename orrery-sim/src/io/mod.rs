//! Snapshots in files: Orrery's own, and those of other programs.
//!
//! A file that is read is told by its content; one that is written, by its extension. The formats
//! are described in `docs/formats.md`.
//!
//! ```
//! use orrery_sim::{Bodies, Body, Units, io};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("earth.csv");
//! let bodies = Bodies::from_iter([Body::new(3e-6, [1.0, 0.0, 0.0], [0.0, 6.28, 0.0])]);
//! for loss in io::write(&path, &io::Header::new(0.0, Units::SOLAR), &bodies)? {
//!     eprintln!("{loss}");
//! }
//! assert_eq!(io::read(&path)?.bodies, bodies);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod binary;
mod convert;
mod cosmology;
mod error;
mod format;
mod gadget;
#[cfg_attr(not(feature = "hdf5"), path = "no_hdf5.rs")]
mod hdf5;
mod horizons;
mod like;
mod losses;
mod moment;
mod nemo;
mod outputs;
mod parts;
mod periodic;
mod read;
mod run_folder;
mod same_file;
mod series;
mod snapshot;
mod summary;
mod table;
pub(crate) mod text;
mod tipsy;
mod write;

pub use atomic::{create_atomically, write_atomically};
pub use convert::{ConvertOptions, convert};
pub use cosmology::Cosmology;
pub use error::{Error, Problem};
pub use format::Format;
#[cfg(feature = "hdf5")]
pub(crate) use hdf5::{read_own_header, trajectory, write_slices};
pub use horizons::Ephemeris;
pub use like::{convert_like, write_like};
pub use moment::without_time;
pub use outputs::Outputs;
pub(crate) use read::{files_of, read_slice};
pub use read::{read, read_header, read_range};
pub use run_folder::RunFolder;
#[cfg(feature = "hdf5")]
pub(crate) use same_file::find_input;
pub use same_file::is_same_file;
pub use snapshot::{Header, Snapshot};
pub use summary::{RunSummary, Summary};
#[cfg(feature = "plot")]
pub(crate) use table::protect;
pub use write::write;
