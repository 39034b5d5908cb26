//! What stands for the module `hdf5` in a build without that feature.

use std::{convert::Infallible, ops::Range, path::Path};

use super::{Error, Header, Problem, Snapshot, parts::Part};
use crate::Bodies;

pub(super) fn open(_: &Path) -> Result<Part, Problem> {
    Err(Problem::NeedsHdf5)
}

pub(super) fn write(path: &Path, _: &Header, _: &Bodies) -> Result<(), Error> {
    Err(Error::new(path, Problem::NeedsHdf5))
}

pub(super) struct Trajectory(Infallible);

impl Trajectory {
    pub fn open(path: &Path) -> Result<Option<Self>, Problem> {
        path.metadata()?;
        Err(Problem::NeedsHdf5)
    }

    pub fn outputs(&self) -> impl Iterator<Item = (usize, f64)> {
        std::iter::empty()
    }

    pub fn read(&mut self, _: usize) -> Result<Snapshot, Problem> {
        match self.0 {}
    }

    pub fn read_some(
        &self,
        _: usize,
        _: impl Fn(usize) -> Range<usize>,
    ) -> Result<Snapshot, Problem> {
        match self.0 {}
    }
}
