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
    #[cfg(feature = "hdf5")]
    pub(crate) fn events_path(&self) -> PathBuf {
        self.0.join("events.csv")
    }

    /// Where the output of this number is, if it has a file to itself. The start is 0.
    pub fn snapshot_path(&self, number: usize) -> PathBuf {
        self.0.join(name(SNAPSHOT, number))
    }

    /// Where the joined trajectory is.
    pub(crate) fn trajectory_path(&self) -> PathBuf {
        self.0.join("trajectory.hdf5")
    }

    /// Where the segment of the trajectory is that begins with the output of this number.
    pub fn segment_path(&self, first: usize) -> PathBuf {
        self.0.join(name(SEGMENT, first))
    }

    /// Where a `part` is of a snapshot that several ranks wrote in place of the file `whole`.
    pub(crate) fn part_path(whole: &Path, part: usize) -> PathBuf {
        whole.with_extension(format!("{part}.hdf5"))
    }

    /// Whether a file is named as such a part.
    #[cfg(feature = "hdf5")]
    pub(crate) fn is_part(path: &Path) -> bool {
        split_part(path).is_some()
    }

    /// The snapshots that the folder holds now, in order, each with its number. One that is in parts
    /// goes by the first.
    pub(crate) fn snapshots(&self) -> Result<Vec<(usize, PathBuf)>, Error> {
        let mut files = self.snapshot_files()?;
        files.retain(|(_, path)| split_part(path).is_none_or(|(_, part)| part == 0));
        Ok(files)
    }

    /// The same with every part, in the order in which they may have been written.
    pub(crate) fn snapshot_files(&self) -> Result<Vec<(usize, PathBuf)>, Error> {
        let mut files = self.numbered(|path| {
            number_in(
                &split_part(path).map_or_else(|| path.to_owned(), |(whole, _)| whole),
                SNAPSHOT,
            )
        })?;
        files.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::reverse);
        Ok(files)
    }

    /// The segments that the folder holds now, in order, each with the number of its first output.
    pub(crate) fn segments(&self) -> Result<Vec<(usize, PathBuf)>, Error> {
        self.numbered(|path| number_in(path, SEGMENT))
    }

    /// The joined trajectory, if there is one, and then the segments.
    pub(crate) fn trajectory_files(&self) -> Result<Vec<PathBuf>, Error> {
        let segments = self.segments()?.into_iter().map(|(_, path)| path);
        let joined = Some(self.trajectory_path()).filter(|path| path.symlink_metadata().is_ok());
        Ok(joined.into_iter().chain(segments).collect())
    }

    /// Every file that holds outputs.
    pub fn output_files(&self) -> Result<Vec<PathBuf>, Error> {
        let snapshots = self.snapshot_files()?.into_iter().map(|(_, path)| path);
        Ok(snapshots.chain(self.trajectory_files()?).collect())
    }

    fn numbered(
        &self,
        number: impl Fn(&Path) -> Option<usize>,
    ) -> Result<Vec<(usize, PathBuf)>, Error> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0).in_file(&self.0)? {
            let path = entry.in_file(&self.0)?.path();
            files.extend(number(&path).map(|number| (number, path)));
        }
        files.sort_unstable();
        Ok(files)
    }
}

fn name(stem: &str, number: usize) -> String {
    format!("{stem}_{number:04}.hdf5")
}

/// The file that a part stands in for, and its number.
fn split_part(path: &Path) -> Option<(PathBuf, usize)> {
    let stem = path.with_extension("");
    let (whole, part) = (stem.with_extension("hdf5"), stem.extension()?.to_str()?.parse().ok()?);
    (RunFolder::part_path(&whole, part) == path).then_some((whole, part))
}

fn number_in(path: &Path, stem: &str) -> Option<usize> {
    let found = path.file_name()?.to_str()?;
    let number =
        found.strip_prefix(stem)?.strip_prefix('_')?.strip_suffix(".hdf5")?.parse().ok()?;
    (name(stem, number) == found).then_some(number)
}
