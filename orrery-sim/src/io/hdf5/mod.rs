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
        // The library buries the system's reason, such as a full disk, in lines of its own state.
        let message = error.to_string();
        let code = message
            .split_once("errno = ")
            .and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
        match code {
            Some(code) if cfg!(unix) => std::io::Error::from_raw_os_error(code).into(),
            _ => Self::Hdf5(message),
        }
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
