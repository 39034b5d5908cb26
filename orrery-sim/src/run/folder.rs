//! Taking charge of a run's folder without harming what is there.

use std::{
    fs::{self, File, TryLockError},
    io::{ErrorKind, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use super::{RunError, checkpoint, error::in_file, parts};
use crate::io::{self, Header, Problem, RunFolder, trajectory::Trajectory};

const LOCK: &str = ".lock";

/// How a run's text files begin, by which they are told from others of the same name.
pub(super) const SCENE_OPENING: &str = "# The scene of this run, as Orrery";
const DIAGNOSTICS_OPENING: &str = "time,steps,kinetic_energy,potential_energy,";

/// What to do about a folder that is not empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Delete the files of the run that it holds, and no others. Fail if others have their names.
    Replace,
}

/// The sole right to write a folder. The system takes it back when the process ends, however it ends.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Lock {
    /// Whether a run has ever been written in `folder`.
    pub fn exists(folder: &RunFolder) -> bool {
        folder.path().join(LOCK).exists()
    }

    /// Locks the folder, and removes the half-written files that a killed writer left in it.
    pub fn take(folder: &RunFolder) -> Result<Self, RunError> {
        let path = folder.path().join(LOCK);
        let file = open_to_write(&path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => RunError::Busy(folder.path().to_owned()),
            TryLockError::Error(error) => in_file(&path)(error),
        })?;
        remove(
            names_in(folder)?
                .into_iter()
                .filter(|name| is_draft(name))
                .map(|name| folder.path().join(name)),
        )?;
        Ok(Self(file))
    }
}

fn is_draft(name: &str) -> bool {
    name.starts_with(".orrery-") && name.ends_with(".partial")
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
    // Ranks that were stopped within their first checkpoint have left only parts that nothing lists.
    let mut unlisted = parts::files(folder)?;
    unlisted.retain(|part| checkpoint::is_one(part));
    let is_unlisted = |name: &str| unlisted.contains(&folder.path().join(name));
    if names_in(folder)?.iter().all(|name| name == LOCK || is_draft(name) || is_unlisted(name)) {
        return Ok(unlisted);
    }
    // Checkpoints go first, so that a half-deleted run cannot be resumed.
    let mut files = Vec::from(checkpoint::paths(folder));
    files.extend(parts::files(folder)?);
    files.extend([folder.scene_path(), folder.diagnostics_path(), folder.events_path()]);
    files.extend(folder.output_files()?);
    let (own, foreign) = own_and_foreign(folder, files);

    let path = folder.path().to_owned();
    match (existing, io::find_input(&own, inputs)) {
        (Existing::Refuse, _) if !own.is_empty() => Err(RunError::Exists(path)),
        _ if !foreign.is_empty() => Err(RunError::Foreign(foreign)),
        (Existing::Refuse, _) => Err(RunError::NotEmpty(path)),
        (_, Some(input)) => Err(RunError::WouldReplaceInput(input.clone())),
        (_, None) => Ok(own),
    }
}

/// The outputs that a folder holds, as a resumed run finds them.
#[derive(Default)]
pub(super) struct Inventory {
    /// The snapshot files from after the checkpoint.
    pub later_snapshots: Vec<PathBuf>,
    /// The segments from after the checkpoint.
    pub later_segments: Vec<PathBuf>,
    /// Whether the joined trajectory goes on beyond the checkpoint.
    pub is_joined_too_long: bool,
    /// The numbers of the outputs up to the checkpoint that are missing or cannot be opened.
    pub lost: Vec<usize>,
}

impl Inventory {
    /// Sorts the outputs by a checkpoint that has `count` of them. Fails if the resumed run would
    /// replace a file that is not its own.
    pub fn take(folder: &RunFolder, count: usize) -> Result<Self, RunError> {
        let split = |files: Vec<(usize, PathBuf)>| -> (Vec<_>, Vec<_>) {
            files.into_iter().partition(|&(number, _)| number < count)
        };
        let paths = |files: Vec<(usize, PathBuf)>| Vec::from_iter(files.into_iter().map(|it| it.1));
        let ((snapshots, _), (_, later_snapshots)) =
            (split(folder.snapshots()?), split(folder.snapshot_files()?));
        let (segments, later_segments) = split(folder.segments()?);
        let (later_snapshots, later_segments) = (paths(later_snapshots), paths(later_segments));
        let tables = [folder.diagnostics_path(), folder.events_path()];
        let replaced = [&later_snapshots[..], &later_segments, &tables];
        let (_, foreign) = own_and_foreign(folder, replaced.concat());
        if !foreign.is_empty() {
            return Err(RunError::Foreign(foreign));
        }

        let joined = Some(folder.trajectory_path()).filter(|path| path.exists());
        let mut sound = Vec::new();
        for path in joined.into_iter().chain(paths(segments)) {
            sound.extend(numbers_in(&path)?);
        }
        let is_joined_too_long = sound.iter().any(|numbers| numbers.end > count);
        let snapshots =
            snapshots.into_iter().filter(|(_, path)| io::read_header(path).is_ok_and(has_scene));
        sound.extend(snapshots.map(|(number, _)| number..number + 1));
        let mut is_lost = vec![true; count];
        sound
            .into_iter()
            .for_each(|it| is_lost[it.start.min(count)..it.end.min(count)].fill(false));
        let lost = (0..count).filter(|&number| is_lost[number]).collect();
        Ok(Self { later_snapshots, later_segments, is_joined_too_long, lost })
    }
}

/// The numbers of the outputs in a file of a trajectory.
pub(super) fn numbers_in(path: &Path) -> Result<Vec<Range<usize>>, io::Error> {
    let trajectory = Trajectory::open(path).and_then(|found| found.ok_or(Problem::NotATrajectory));
    let stretches = trajectory.map_err(|problem| io::Error::new(path, problem))?.stretches;
    Ok(stretches.iter().map(|stretch| stretch.numbers()).collect())
}

/// Sorts those of `files` that exist into what a run wrote here and the rest, by their content.
fn own_and_foreign(folder: &RunFolder, files: Vec<PathBuf>) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let checkpoints = checkpoint::paths(folder);
    // In any other folder, a run's scene or snapshot is a copy that someone chose to keep.
    let is_run = Lock::exists(folder) || checkpoints.iter().any(|path| checkpoint::is_one(path));
    let is_own = |path: &PathBuf| match path {
        _ if path.extension().is_some_and(|ending| ending == "bin") => checkpoint::is_one(path),
        _ if *path == folder.scene_path() => begins_with(path, SCENE_OPENING.as_bytes()),
        _ if *path == folder.events_path() => begins_with(path, b"time,kind,id,into,"),
        // It is empty until the first row.
        _ if *path == folder.diagnostics_path() => {
            begins_with(path, DIAGNOSTICS_OPENING.as_bytes()) || is_vacant(path)
        }
        // A killed run may have left only some of a snapshot's parts.
        _ => io::read_own_header(path).is_ok_and(has_scene),
    };
    let present = files.into_iter().filter(|file| file.symlink_metadata().is_ok());
    present.partition(|file| is_run && is_own(file))
}

fn has_scene(header: Header) -> bool {
    header.scene.is_some()
}

/// Whether nothing would be lost by writing a file at `path`.
pub(super) fn is_vacant(path: &Path) -> bool {
    path.metadata().ok().is_none_or(|file| file.is_file() && file.len() == 0)
}

pub(super) fn begins_with(path: &Path, opening: &[u8]) -> bool {
    let mut start = vec![0; opening.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == opening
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

/// Windows can neither lock nor shorten a file that was opened to append.
fn open_to_write(path: &Path) -> Result<File, RunError> {
    File::options().write(true).create(true).truncate(false).open(path).map_err(in_file(path))
}

/// Adds `rows` to a table, or none of them if the disk is full.
pub(super) fn append(path: &Path, rows: &[u8]) -> Result<(), RunError> {
    let mut file = open_to_write(path)?;
    let length = file.seek(SeekFrom::End(0)).map_err(in_file(path))?;
    file.write_all(rows).inspect_err(|_| drop(file.set_len(length))).map_err(in_file(path))
}

pub(super) fn remove(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), RunError> {
    files.into_iter().try_for_each(|file| fs::remove_file(&file).map_err(in_file(file.as_ref())))
}

pub(super) fn names_in(folder: &RunFolder) -> Result<Vec<String>, RunError> {
    match fs::read_dir(folder.path()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        }),
    }
    .map_err(in_file(folder.path()))
}
