//! The parts of a checkpoint of several ranks, which each write their own bodies.
//!
//! They count only once the checkpoint's own file lists them all, with their checksums.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    RunError,
    checkpoint::{self, Checksum},
    folder,
};
use crate::{Checkpoint, io::RunFolder, ranks::Ranks};

/// What a checkpoint says of its parts. That of one rank has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Parts {
    /// It counts the checkpoints since the first that had parts, so that no name is used twice.
    pub generation: u64,
    sums: Vec<Checksum>,
}

impl Parts {
    pub fn of_generation(generation: u64) -> Self {
        Self { generation, sums: Vec::new() }
    }

    pub fn are_none(&self) -> bool {
        self.sums.is_empty()
    }

    /// Writes each rank's `share` as a part of the checkpoint after that of this `generation`.
    pub fn write(
        folder: &RunFolder,
        generation: u64,
        share: &Checkpoint<'_>,
        ranks: &Ranks,
    ) -> Result<Self, RunError> {
        if !ranks.are_several() {
            return Ok(Self::of_generation(generation + u64::from(generation > 0)));
        }
        let path = path(folder, generation + 1, ranks.rank());
        let sum = checkpoint::write(&path, checkpoint::IN_PARTS, share)?;
        Ok(Self { generation: generation + 1, sums: ranks.gather(sum) })
    }

    /// Reads this rank's share of the parts into `into`. If any rank's is missing or damaged, all say so.
    pub fn read(
        &self,
        folder: &RunFolder,
        into: &mut Checkpoint<'static>,
        ranks: &Ranks,
    ) -> Result<(), RunError> {
        let mut damaged = None;
        for part in ranks.slice(self.sums.len()) {
            let path = path(folder, self.generation, part);
            match path.exists().then(|| checkpoint::read(&path)) {
                Some(Ok((share, sum))) if sum == self.sums[part] => into.absorb(share),
                None | Some(Ok(_) | Err(RunError::Damaged(_))) => damaged = damaged.or(Some(part)),
                Some(Err(error)) => return Err(error),
            }
        }
        let damaged = ranks.first_some(damaged).map(|part| path(folder, self.generation, part));
        damaged.map_or(Ok(()), |path| Err(RunError::Damaged(path)))
    }

    /// Removes the parts of all but this checkpoint and the one before it.
    pub fn remove_others(&self, folder: &RunFolder) -> Result<(), RunError> {
        if self.generation == 0 {
            return Ok(());
        }
        let is_kept = |&(generation, part): &(u64, usize)| {
            generation + 1 == self.generation
                || (generation == self.generation && part < self.sums.len())
        };
        let others = found(folder)?.into_iter().filter(|numbers| !is_kept(numbers));
        let others = others.map(|(generation, part)| path(folder, generation, part));
        folder::remove(others.filter(|path| checkpoint::is_one(path)))
    }
}

/// The files in a `folder` that have the names of parts.
pub(super) fn files(folder: &RunFolder) -> Result<Vec<PathBuf>, RunError> {
    Ok(found(folder)?
        .into_iter()
        .map(|(generation, part)| path(folder, generation, part))
        .collect())
}

fn name(generation: u64, part: usize) -> String {
    format!("checkpoint_{generation}.{part}.bin")
}

fn path(folder: &RunFolder, generation: u64, part: usize) -> PathBuf {
    folder.path().join(name(generation, part))
}

fn found(folder: &RunFolder) -> Result<Vec<(u64, usize)>, RunError> {
    let numbers = |found: &String| {
        let numbers = found.strip_prefix("checkpoint_")?.strip_suffix(".bin")?.split_once('.')?;
        let (generation, part) = (numbers.0.parse().ok()?, numbers.1.parse().ok()?);
        (name(generation, part) == *found).then_some((generation, part))
    };
    Ok(folder::names_in(folder)?.iter().filter_map(numbers).collect())
}
