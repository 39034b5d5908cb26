//! Taking charge of a run's folder without harming what is there.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{RunError, checkpoint, error::in_file};
use crate::io::RunFolder;

const LOCK: &str = ".lock";

/// What to do about a folder that is not empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Delete the files of the run that it holds, and no others.
    Replace,
}

/// The sole right to write a folder. The system takes it back when the process ends, however it ends.
#[derive(Debug)]
pub(super) struct Lock(#[expect(dead_code, reason = "held, never read")] File);

impl Lock {
    /// Locks the folder, and removes the half-written files that a killed writer left in it.
    pub fn take(folder: &RunFolder) -> Result<Self, RunError> {
        let path = folder.path().join(LOCK);
        let file = File::options().create(true).append(true).open(&path).map_err(in_file(&path))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => RunError::Busy(folder.path().to_owned()),
            TryLockError::Error(error) => in_file(&path)(error),
        })?;
        let is_draft = |name: &String| name.starts_with(".orrery-") && name.ends_with(".partial");
        remove(
            names_in(folder)?.into_iter().filter(is_draft).map(|name| folder.path().join(name)),
        )?;
        Ok(Self(file))
    }
}

/// Whether there is anything to resume from.
pub(super) fn has_checkpoint(folder: &RunFolder) -> bool {
    checkpoint::paths(folder).iter().any(|path| path.exists())
}

/// The files that a new run in `folder` must delete first, if it may. Changes nothing.
pub(super) fn files_to_replace(
    folder: &RunFolder,
    existing: Existing,
    inputs: &[PathBuf],
) -> Result<Vec<PathBuf>, RunError> {
    if names_in(folder)?.iter().all(|name| name == LOCK) {
        return Ok(Vec::new());
    }
    if existing == Existing::Refuse {
        let refusal = if has_checkpoint(folder) { RunError::Exists } else { RunError::NotEmpty };
        return Err(refusal(folder.path().to_owned()));
    }
    // Checkpoints go first, so that a half-deleted run cannot be resumed.
    let mut files = Vec::from(checkpoint::paths(folder));
    files.extend([folder.scene_path(), folder.diagnostics_path()]);
    files.extend(folder.snapshots()?);
    files.retain(|file| file.symlink_metadata().is_ok());

    match find_input(&files, inputs) {
        Some(input) => Err(RunError::WouldReplaceInput(input.clone())),
        None => Ok(files),
    }
}

/// The first of `files` that is one of the `inputs`, by whatever name.
pub(super) fn find_input<'a>(files: &'a [PathBuf], inputs: &[PathBuf]) -> Option<&'a PathBuf> {
    let inputs = Vec::from_iter(inputs.iter().filter_map(|input| input.canonicalize().ok()));
    files.iter().find(|file| file.canonicalize().is_ok_and(|file| inputs.contains(&file)))
}

/// Checks that the folder's disk has room for `needed` bytes once the files in `replaced` are gone.
pub(super) fn ensure_room(
    folder: &RunFolder,
    needed: f64,
    replaced: &[PathBuf],
) -> Result<(), RunError> {
    let path = std::path::absolute(folder.path()).map_err(in_file(folder.path()))?;
    let existing = path.ancestors().find(|path| path.exists()).unwrap_or(&path);
    let freed: u64 =
        replaced.iter().filter_map(|file| Some(file.symlink_metadata().ok()?.len())).sum();
    let free = fs4::available_space(existing).map_err(in_file(existing))? as f64 + freed as f64;
    if needed <= free { Ok(()) } else { Err(RunError::NoRoom { needed, free }) }
}

pub(super) fn remove(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), RunError> {
    files.into_iter().try_for_each(|file| fs::remove_file(&file).map_err(in_file(file.as_ref())))
}

fn names_in(folder: &RunFolder) -> Result<Vec<String>, RunError> {
    match fs::read_dir(folder.path()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        }),
    }
    .map_err(in_file(folder.path()))
}
