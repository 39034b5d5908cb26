//! HDF5 in GADGET's layout: a `/Header`, and a group `/PartType<k>` for each type of body.
//!
//! Orrery's own files add `/Orrery`, which holds all that the layout has no place for, and end in
//! checksums. Its trajectories have a layout of their own.

mod array;
mod attributes;
mod file;
mod foreign;
mod hints;
mod labels;
mod motion;
mod own;
mod particles;
mod seal;
mod spread;
pub(crate) mod trajectory;
mod write;

use std::path::Path;

pub(super) use trajectory::Trajectory;
pub(super) use write::write;
pub(crate) use write::write_slices;

use super::{Error, Header, Problem, error::InFile, parts::Part};

pub(super) fn open(path: &Path) -> Result<Part, Problem> {
    let (file, seal) = file::open(path)?;
    if file.link_exists(own::GROUP) { own::open(&file, &seal) } else { foreign::open(&file, &seal) }
}

/// As [`read_header`](super::read_header), but a part of a snapshot is taken on its own.
pub(crate) fn read_own_header(path: &Path) -> Result<Header, Error> {
    match super::RunFolder::is_part(path) {
        true => Ok(open(path).in_file(path)?.header),
        false => super::read_header(path),
    }
}
