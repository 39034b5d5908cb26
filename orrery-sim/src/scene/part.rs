//! The bodies of one entry, and the reading of its file.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::{Entry, SceneError, evolvable::ensure_isolated, unit_hint};
use crate::{
    Bodies, Units,
    io::{self, Header},
    ranks::{Ranks, within},
};

/// The bodies of one entry, in the scene's units.
pub(super) struct Part {
    /// This rank's slice, which begins at the index `first`, of `count` in all.
    pub bodies: Bodies,
    pub first: usize,
    pub count: usize,
    /// The file that they were read from; `None` for a model or a single body.
    pub file: Option<(PathBuf, Header)>,
}

impl Part {
    pub fn new(bodies: Bodies, file: Option<(PathBuf, Header)>, ranks: &Ranks) -> Self {
        let (slice, count) = ranks.place_of(bodies.len());
        Self { bodies, first: slice.start, count, file }
    }

    /// A copy of those in a `range` of all the bodies that this rank holds.
    pub fn held_of(&self, range: Range<usize>) -> Bodies {
        let slice = self.first..self.first + self.bodies.len();
        self.bodies.select(&Vec::from_iter(within(range, &slice)))
    }

    /// Whether the bodies' file gave their softening.
    pub fn has_softening(&self) -> bool {
        self.file.as_ref().is_some_and(|(_, header)| header.has_softening)
    }
}

impl Entry {
    /// Checks that the keys belong together, and returns the header of the file, if there is one.
    pub(super) fn inspect(&self, key: &str) -> Result<Option<Header>, SceneError> {
        self.check_keys(key)?;
        let Some(path) = &self.file else { return Ok(None) };
        let header = match &self.held {
            Some(held) => held.header.clone(),
            None => io::read_header(path)?,
        };
        ensure_isolated(path, &header, key, self.isolated).map(|()| Some(header))
    }

    /// Reads the entry's file, and converts it to the scene's `units`.
    ///
    /// `is_stated` says whether the scene gave those units, and so vouches for a file that has none.
    pub(super) fn read(
        &self,
        path: &Path,
        key: &str,
        (units, is_stated): (Units, bool),
        notices: &mut Vec<String>,
        ranks: &Ranks,
    ) -> Result<Part, SceneError> {
        let mut snapshot =
            self.held.as_deref().cloned().map_or_else(|| io::read_slice(path, ranks), Ok)?;
        ensure_isolated(path, &snapshot.header, key, self.isolated)?;
        notices.append(&mut snapshot.notices);
        let stored = snapshot.header.units;
        if let Some((stored, given)) = stored.zip(self.units).filter(|(a, b)| a != b) {
            let path = path.display();
            notices
                .push(format!("{path}: read in `{key}.units` ({given}), not its own ({stored})"));
        }
        snapshot.header.units = self.units.or(stored);
        if snapshot.header.units.is_none() && !is_stated {
            return Err(SceneError::unusable(path, unit_hint::advice(&snapshot.bodies, ranks)));
        }
        snapshot.express_in(units).map_err(|problem| {
            let why = format!("{problem}; `{key}.units` says what the file's numbers mean");
            SceneError::unusable(path, why)
        })?;
        Ok(Part::new(snapshot.bodies, Some((path.to_owned(), snapshot.header)), ranks))
    }
}
