//! HDF5 in GADGET's layout: a `/Header`, and a group `/PartType<k>` for each type of body.
//!
//! Orrery's own files add `/Orrery`, which holds all that the layout has no place for.

mod attributes;
mod foreign;
mod own;
mod particles;
mod write;

use std::path::Path;

pub(super) use write::write;

use super::{Problem, parts::Part};

impl From<hdf5::Error> for Problem {
    fn from(error: hdf5::Error) -> Self {
        Self::Hdf5(error.to_string())
    }
}

pub(super) fn open(path: &Path) -> Result<Part, Problem> {
    let file = unlocked().open(path).map_err(|error| {
        Problem::Malformed(format!(
            "the HDF5 file is cut off or damaged; copy or write it again ({error})"
        ))
    })?;
    if file.link_exists(own::GROUP) { own::open(file) } else { foreign::open(file) }
}

/// Opens files without locks, which many clusters' file systems lack. No snapshot changes in place.
fn unlocked() -> hdf5::FileBuilder {
    let mut builder = hdf5::File::with_options();
    builder.fapl().file_locking(false);
    builder
}
