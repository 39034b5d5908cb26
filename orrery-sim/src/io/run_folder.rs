//! The names in a run's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Error, error::InFile};

const SNAPSHOT: &str = "snapshot";
const SEGMENT: &str = "trajectory";

/// The names in the folder that a run writes. [`Outputs`](super::Outputs) reads what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// The names under `dir`, which need not exist yet.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self(dir.as_ref().to_owned())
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

    /// Where the table of mergers and escapes is, if there have been any.
    pub fn events_path(&self) -> PathBuf {
        self.0.join("events.csv")
    }

    /// Where the output of this number is, if it has a file to itself. The start is 0.
    pub fn snapshot_path(&self, number: usize) -> PathBuf {
        self.0.join(name(SNAPSHOT, number))
    }

    /// Where the joined trajectory is.
    pub fn trajectory_path(&self) -> PathBuf {
        self.0.join("trajectory.hdf5")
    }

    /// Where the segment of the trajectory is that begins with the output of this number.
    pub fn segment_path(&self, first: usize) -> PathBuf {
        self.0.join(name(SEGMENT, first))
    }

    /// The snapshot files that the folder holds now, in order, each with its number.
    pub fn snapshots(&self) -> Result<Vec<(usize, PathBuf)>, Error> {
        self.numbered(SNAPSHOT)
    }

    /// The segments that the folder holds now, in order, each with the number of its first output.
    pub fn segments(&self) -> Result<Vec<(usize, PathBuf)>, Error> {
        self.numbered(SEGMENT)
    }

    /// The joined trajectory, if there is one, and then the segments.
    pub fn trajectory_files(&self) -> Result<Vec<PathBuf>, Error> {
        let segments = self.segments()?.into_iter().map(|(_, path)| path);
        let joined = Some(self.trajectory_path()).filter(|path| path.symlink_metadata().is_ok());
        Ok(joined.into_iter().chain(segments).collect())
    }

    /// Every file that holds outputs.
    pub fn output_files(&self) -> Result<Vec<PathBuf>, Error> {
        let snapshots = self.snapshots()?.into_iter().map(|(_, path)| path);
        Ok(snapshots.chain(self.trajectory_files()?).collect())
    }

    fn numbered(&self, stem: &str) -> Result<Vec<(usize, PathBuf)>, Error> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0).in_file(&self.0)? {
            let entry = entry.in_file(&self.0)?;
            let number = entry.file_name().to_str().and_then(|found| number_in(found, stem));
            files.extend(number.map(|number| (number, entry.path())));
        }
        files.sort_unstable();
        Ok(files)
    }
}

fn name(stem: &str, number: usize) -> String {
    format!("{stem}_{number:04}.hdf5")
}

fn number_in(found: &str, stem: &str) -> Option<usize> {
    let number =
        found.strip_prefix(stem)?.strip_prefix('_')?.strip_suffix(".hdf5")?.parse().ok()?;
    (name(stem, number) == found).then_some(number)
}
