//! Opening and creating HDF5 files, with their checksums.

use std::{path::Path, sync::Arc};

use bytemuck::Pod;
use hdf5::{
    File, Group, H5Type,
    dataset::{AllocTime, FillTime},
};

use super::{
    array::Room,
    seal::{Seal, Sealer},
    spread::Spread,
};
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

pub(super) fn open(path: &Path) -> Result<(File, Arc<Seal>), Problem> {
    let seal = Seal::open(path)?;
    let file = unlocked().open(path).map_err(|error| match Problem::from(error) {
        Problem::Hdf5(error) => Problem::Malformed(format!(
            "the HDF5 file is cut off or damaged; copy or write it again ({error})"
        )),
        problem => problem,
    })?;
    seal.ensure_current()?;
    Ok((file, Arc::new(seal)))
}

/// A file that is being written. Nothing in it has a time stamp, so the same state gives the same bytes.
pub(super) struct Draft<'a> {
    file: File,
    sealer: &'a Sealer,
}

impl<'a> Draft<'a> {
    pub fn group(&self, name: &str) -> hdf5::Result<Group> {
        self.file.create_group_builder().obj_track_times(false).create(name)
    }

    /// Makes room for a dataset of this `shape`, in which there is no 0.
    pub fn room<T: H5Type + Pod>(
        &self,
        group: &Group,
        name: &str,
        shape: &[usize],
    ) -> Result<Room<'a>, Problem> {
        let builder = group.new_dataset::<T>().obj_track_times(false);
        let builder = builder.alloc_time(Some(AllocTime::Early)).fill_time(FillTime::Never);
        let dataset = builder.shape(shape).create(name)?;
        let offset =
            dataset.offset().ok_or_else(|| Problem::Hdf5(format!("{name} got no room")))?;
        let row_bytes = size_of::<T>() * shape[1..].iter().product::<usize>();
        self.sealer.expect_numbers(offset..offset + (shape[0] * row_bytes) as u64);
        Ok(Room { dataset, file: self.sealer, offset, row_bytes })
    }

    pub fn put<T: H5Type + Pod + Send + Sync>(
        &self,
        group: &Group,
        name: &str,
        values: &[T],
    ) -> Result<hdf5::Dataset, Problem> {
        let room = self.room::<T>(group, name, &[values.len()])?;
        room.gather(&Spread::whole(0..values.len(), 0), values).map(|()| room.dataset)
    }
}

/// Creates a sealed file of what `write` writes, whole or not at all.
pub(super) fn create(
    path: &Path,
    write: impl FnOnce(&Draft<'_>) -> Result<(), Problem>,
) -> Result<(), Error> {
    create_atomically(path, |name| -> Result<(), Problem> {
        let file = unlocked().with_fcpl(|list| list.obj_track_times(false)).create(name)?;
        let sealer = Sealer::open(name)?;
        let draft = Draft { file, sealer: &sealer };
        write(&draft)?;
        // Closing alone would not report a full disk.
        draft.file.flush()?;
        draft.file.close()?;
        Ok(sealer.finish()?)
    })
    .in_file(path)
}

/// Opens files without locks, which many clusters' file systems lack. No snapshot changes in place.
pub(super) fn unlocked() -> hdf5::FileBuilder {
    let mut builder = File::with_options();
    builder.fapl().file_locking(false);
    builder
}
