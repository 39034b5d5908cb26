//! Why a run cannot start or go on.

use std::path::PathBuf;

use crate::{SimulationError, io, scene::SceneError, wording::listed};

/// Why a run cannot start or go on. Each message is complete, and says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The folder holds a run already.
    #[error(
        "{} holds a run; go on with it by `orrery resume`, choose another folder, or replace it with --force", .0.display()
    )]
    Exists(PathBuf),
    /// The folder holds other files.
    #[error("{} is not empty; choose another folder, or write beside its files with --force", .0.display())]
    NotEmpty(PathBuf),
    /// These files have the names of a run's, but no run is known to have written them.
    #[error(
        "the run would replace what is not recognisably an Orrery run's own: {}; move that away, or use another folder", listed(.0)
    )]
    Foreign(Vec<PathBuf>),
    /// Replacing the old run would delete this file, which the new one reads.
    #[error("{} is an input of this run, and would be replaced; choose another folder", .0.display())]
    WouldReplaceInput(PathBuf),
    /// Another process is writing the folder.
    #[error("{} is being written by another process; wait for it, or stop it", .0.display())]
    Busy(PathBuf),
    /// The outputs would not fit.
    #[error(
        "the run would write {}, but its disk has {} free; ask for fewer snapshots with `output.every`, or make room",
        size(*needed), size(*free)
    )]
    NoRoom {
        /// The bytes still to be written.
        needed: f64,
        /// The bytes that are free.
        free: f64,
    },
    /// The folder has nothing to resume from.
    #[error("{} holds no checkpoint; give the folder of a run", .0.display())]
    NoCheckpoint(PathBuf),
    /// The folder has no checkpoint, but it has outputs.
    #[error(
        "the checkpoints of {} are gone; start a new run from its last output by giving that folder to `orrery run`", .0.display()
    )]
    OnlySnapshots(PathBuf),
    /// The checkpoint is damaged, and there is no sound one before it.
    #[error("{} is damaged, with no sound checkpoint before it; start a new run from the last snapshot", .0.display())]
    Damaged(PathBuf),
    /// The checkpoint is of a later format.
    #[error("{} was written by a newer Orrery; resume it with that", .0.display())]
    Newer(PathBuf),
    /// The energy error has passed its bound. The run has stopped at a checkpoint.
    #[error(
        "stopped at time {time}, where the energy error of {error:.1e} passes the bound of {bound:e}; {cause}. To go on regardless, resume with a higher `time.max_energy_error`"
    )]
    EnergyError {
        /// The energy error.
        error: f64,
        /// The bound.
        bound: f64,
        /// When.
        time: f64,
        /// The likely cause, and what to do about it.
        cause: &'static str,
    },
    /// The scene cannot be used.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The simulation cannot start or go on.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] io::Error),
}

fn size(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.1} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

/// Names the file that a failure of the operating system concerns.
pub(super) fn in_file(path: &std::path::Path) -> impl Fn(std::io::Error) -> RunError {
    move |problem| io::Error::new(path, problem).into()
}
