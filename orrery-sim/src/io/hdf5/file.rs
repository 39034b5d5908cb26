//! Opening and creating HDF5 files, with their checksums.

use std::{ops::Range, path::Path};

use hdf5::{File, Group, types::TypeDescriptor};

use super::seal::{self, Seal};
use crate::io::{Error, Problem, create_atomically, error::InFile};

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

pub(super) fn open(path: &Path) -> Result<(File, Seal), Problem> {
    let seal = Seal::open(path)?;
    let file = unlocked().open(path).map_err(|error| match Problem::from(error) {
        Problem::Hdf5(error) => Problem::Malformed(format!(
            "the HDF5 file is cut off or damaged; copy or write it again ({error})"
        )),
        problem => problem,
    })?;
    Ok((file, seal))
}

/// Creates a sealed file of what `write` writes, whole or not at all.
pub(super) fn create(
    path: &Path,
    write: impl FnOnce(&File) -> Result<(), Problem>,
) -> Result<(), Error> {
    create_atomically(path, |draft| -> Result<(), Problem> {
        let file = unlocked().with_fcpl(|list| list.obj_track_times(false)).create(draft)?;
        write(&file)?;
        let numbers = plain_numbers(&file)?;
        // Closing alone would not report a full disk.
        file.flush()?;
        file.close()?;
        Ok(seal::append(draft, &numbers)?)
    })
    .in_file(path)
}

pub(super) fn new_group(file: &File, name: &str) -> hdf5::Result<Group> {
    file.create_group_builder().obj_track_times(false).create(name)
}

/// The bytes of `file` that the library copies without interpreting them. A small file is not
/// worth the search.
fn plain_numbers(file: &File) -> hdf5::Result<Vec<Range<u64>>> {
    const SMALL: u64 = 1 << 18;
    let mut numbers = Vec::new();
    for group in if file.size() < SMALL { Vec::new() } else { file.groups()? } {
        for dataset in group.datasets()? {
            if dataset.dtype()?.to_descriptor()? != TypeDescriptor::VarLenUnicode {
                numbers.extend(dataset.offset().map(|at| at..at + dataset.storage_size()));
            }
        }
    }
    Ok(numbers)
}

/// Opens files without locks, which many clusters' file systems lack. No snapshot changes in place.
fn unlocked() -> hdf5::FileBuilder {
    let mut builder = File::with_options();
    builder.fapl().file_locking(false);
    builder
}
