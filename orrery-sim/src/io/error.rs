//! What can go wrong with a file.

use std::{
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use crate::{BodiesError, UnitError, memory::NotEnoughMemory, wording::shortest_within};

/// A file or folder that cannot be read or written, and why. Its message is complete.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

impl Error {
    /// A `problem` with the file or folder at `path`.
    pub fn new(path: impl AsRef<Path>, problem: impl Into<Problem>) -> Self {
        Self { path: path.as_ref().to_owned(), problem: problem.into() }
    }
}

/// Why a file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error("{0}{advice}", advice = advice(.0))]
    System(io::Error),
    /// The file has no bytes.
    #[error("the file is empty; give one that holds bodies")]
    Empty,
    /// The file ends early, in the way described.
    #[error("the file is cut off: {0}; copy or write it again")]
    CutOff(String),
    /// The file does not match its checksums.
    #[error("the file is damaged, as it fails its checksums; copy or write it again")]
    Damaged,
    /// Another process replaced the file between two looks at it.
    #[error("the file changed while it was being read; try again")]
    Changed,
    /// The file breaks the rules of its format, in the way described.
    #[error("{0}")]
    Malformed(String),
    /// A line of a table cannot be understood.
    #[error("line {line}: {message}")]
    Line {
        /// The line, counted from 1.
        line: u64,
        /// What is wrong with it.
        message: String,
    },
    /// The file is of a kind, or holds something, that Orrery does not handle.
    #[error("{0}")]
    Unsupported(String),
    /// The file is HDF5, and the crate was built without its feature `hdf5`.
    #[error("HDF5 files need the feature `hdf5` of orrery-sim, which this build lacks; turn it on")]
    NeedsHdf5,
    /// The HDF5 library failed, with this message.
    #[error("the HDF5 library reports: {0}")]
    Hdf5(String),
    /// The bodies asked for are not all in the file.
    #[error("bodies {range:?} were asked for, but the file holds 0..{count}")]
    Range {
        /// The indices asked for.
        range: Range<usize>,
        /// The number of bodies in the file.
        count: usize,
    },
    /// A run has no output at this index.
    #[error("output {index} was asked for, but there are {count}, counted from 0")]
    NoSuchOutput {
        /// The index asked for.
        index: usize,
        /// The number of outputs.
        count: usize,
    },
    /// `PATH@TIME` names a time that is not stored.
    #[error(
        "there is nothing at time {}{}; the nearest is @{}{}",
        shortest_within(*wanted, 4.0 * f64::EPSILON * wanted.abs()),
        unit.as_ref().map_or(", in the file's units".to_owned(), |unit| format!(" {unit}")),
        shortest_within(*nearest, *slack),
        unit.as_deref().unwrap_or_default()
    )]
    NoSuchTime {
        /// The time asked for.
        wanted: f64,
        /// The stored time that is nearest to it.
        nearest: f64,
        /// How far a time may be from that one, and still name it.
        slack: f64,
        /// The unit of all three, unless it is the file's.
        unit: Option<String>,
    },
    /// The output is there already.
    #[error("the file exists; choose another name, or replace it with --force")]
    Exists,
    /// The output is the input.
    #[error("the output would replace the input; choose another name")]
    SameFile,
    /// A folder holds no outputs of a run.
    #[error(
        "the folder holds no snapshots or trajectory of a run, nor one series such as snap_000, snap_001; give a run's folder or a file"
    )]
    NotARun,
    /// A file in a run's folder has a trajectory's name, but is something else.
    #[error("this is not a trajectory, despite its name; move it out of the run's folder")]
    NotATrajectory,
    /// The bodies are not usable.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// The units are not usable.
    #[error(transparent)]
    Units(#[from] UnitError),
    /// The bodies do not fit in memory.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
}

// Not `#[from]`, which would make it a source that reporters print a second time.
impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::NotFound => "; check the path",
        io::ErrorKind::IsADirectory => "; give a file",
        io::ErrorKind::NotADirectory => {
            "; a file is where a folder is needed, so give another path"
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "; check the permissions, or give another path"
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "; make room on the disk",
        io::ErrorKind::FileTooLarge => {
            "; raise the limit on the size of files, or use another disk"
        }
        _ => "",
    }
}

/// Names the file that a failure concerns.
pub(super) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, Error>;
}

impl<T, P: Into<Problem>> InFile<T> for Result<T, P> {
    fn in_file(self, path: &Path) -> Result<T, Error> {
        self.map_err(|problem| Error::new(path, problem))
    }
}
