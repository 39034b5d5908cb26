//! The names in a run's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Error, Problem, error::InFile};

/// The folder that a run writes: its scene, its numbered snapshots and its diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// The names under `dir`, which need not exist yet.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self(dir.as_ref().to_owned())
    }

    /// The run in `dir`, which must hold at least one snapshot.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = Self::new(dir);
        folder.first_and_last_snapshots().map(|_| folder)
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where the resolved scene is.
    pub fn scene_path(&self) -> PathBuf {
        self.0.join("scene.toml")
    }

    /// Where the table of energies, momenta and force errors is.
    pub fn diagnostics_path(&self) -> PathBuf {
        self.0.join("diagnostics.csv")
    }

    /// Where the snapshot of this number is. The start is 0.
    pub fn snapshot_path(&self, number: usize) -> PathBuf {
        self.0.join(snapshot_name(number))
    }

    /// The snapshots that the folder holds now, in the order in which they were taken.
    pub fn snapshots(&self) -> Result<Vec<PathBuf>, Error> {
        let mut numbers = Vec::new();
        for entry in fs::read_dir(&self.0).in_file(&self.0)? {
            numbers.extend(entry.in_file(&self.0)?.file_name().to_str().and_then(snapshot_number));
        }
        numbers.sort_unstable();
        Ok(numbers.into_iter().map(|number| self.snapshot_path(number)).collect())
    }

    /// The first and the last snapshot, and how many there are.
    pub(super) fn first_and_last_snapshots(&self) -> Result<(PathBuf, PathBuf, usize), Error> {
        let all = self.snapshots()?;
        let (first, last) = all.first().zip(all.last()).ok_or(Problem::NotARun).in_file(&self.0)?;
        Ok((first.clone(), last.clone(), all.len()))
    }
}

fn snapshot_name(number: usize) -> String {
    format!("snapshot_{number:04}.hdf5")
}

fn snapshot_number(name: &str) -> Option<usize> {
    let number = name.strip_prefix("snapshot_")?.strip_suffix(".hdf5")?.parse().ok()?;
    (snapshot_name(number) == name).then_some(number)
}
