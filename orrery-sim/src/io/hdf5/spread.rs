//! Which bodies the rows of a dataset belong to, batch by batch.

use std::ops::Range;

use crate::Species;

/// A batch of vectors fits a core's cache, and is long beside a block of the checksums.
const BATCH: usize = 1 << 15;

/// The type that a species is filed under. Gas joins the halo, as yt wants densities of type 0.
fn kind_of(species: Species) -> u8 {
    (species as u8).max(1)
}

/// The number of bodies of these `species` that are filed under the type `kind`.
pub(super) fn count_of(species: &[Species], kind: usize) -> usize {
    let count = |few: &[Species]| {
        few.iter().map(|&it| u8::from(usize::from(kind_of(it)) == kind)).sum::<u8>()
    };
    // Sums of bytes vectorise well.
    species.chunks(128).map(|few| usize::from(count(few))).sum()
}

pub(super) struct Spread<'a> {
    /// The bodies in each batch but the last.
    pub batch: usize,
    pub shares: Vec<Share<'a>>,
}

/// The rows that belong to one batch of bodies.
pub(super) struct Share<'a> {
    pub rows: Range<usize>,
    /// The batch's species and the rows' type, unless every body has a row.
    among: Option<(&'a [Species], usize)>,
}

impl<'a> Spread<'a> {
    /// One of `rows` for each body, in batches that are `at_least` so long.
    pub fn whole(rows: Range<usize>, at_least: usize) -> Self {
        let batch = BATCH.max(at_least);
        let share = |start: usize| Share { rows: start..rows.end.min(start + batch), among: None };
        Self { batch, shares: rows.clone().step_by(batch).map(share).collect() }
    }

    /// A row, from `first` on, for each body of these `species` that is filed under the type `kind`.
    pub fn of_kind(species: &'a [Species], kind: usize, first: usize) -> Self {
        let mut end = first;
        let share = |species: &'a [Species]| {
            let count = count_of(species, kind);
            end += count;
            Share {
                rows: end - count..end,
                among: (count < species.len()).then_some((species, kind)),
            }
        };
        Self { batch: BATCH, shares: species.chunks(BATCH).map(share).collect() }
    }

    pub fn rows(&self) -> usize {
        self.shares.iter().map(|share| share.rows.len()).sum()
    }
}

impl Share<'_> {
    /// Whether every body of the batch has a row.
    pub fn is_whole(&self) -> bool {
        self.among.is_none()
    }

    /// Hands `take` each of `rows` with its body's index in the batch.
    #[inline]
    pub fn for_each<R>(&self, rows: impl Iterator<Item = R>, mut take: impl FnMut(usize, R)) {
        let Some((species, kind)) = self.among else {
            return rows.enumerate().for_each(|(i, row)| take(i, row));
        };
        let members = (0..species.len()).filter(|&i| usize::from(kind_of(species[i])) == kind);
        rows.zip(members).for_each(|(row, i)| take(i, row));
    }
}
