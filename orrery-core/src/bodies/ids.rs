//! Numbering bodies, and keeping their ids apart.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{BATCH, Bodies};
use crate::Column;

impl Bodies {
    /// The column in which [`make_ids_unique`](Self::make_ids_unique) keeps the ids that it replaces.
    pub const ORIGINAL_ID: &str = "original_id";

    /// Gives the bodies the ids `first`, `first` + 1 and so on.
    pub fn number_from(&mut self, first: u64) {
        let ids = self.ids.par_iter_mut().enumerate().with_min_len(BATCH);
        ids.for_each(|(index, id)| *id = first.wrapping_add(index as u64));
    }

    /// Gives an unused id to each body that repeats an earlier one's, and returns how many did.
    ///
    /// If any did, the ids as they were go into the column [`ORIGINAL_ID`](Self::ORIGINAL_ID), unless
    /// that already holds earlier ones.
    pub fn make_ids_unique(&mut self) -> usize {
        if are_plainly_unique(&self.ids) {
            return 0;
        }
        let mut sorted = self.ids.clone();
        sorted.par_sort_unstable();
        sorted.dedup();
        let repeats = self.len() - sorted.len();
        if repeats > 0 {
            let originals = Column::Integers(self.ids.clone());
            self.columns.entry(Self::ORIGINAL_ID.to_owned()).or_insert(originals);
            let unused = (1..).filter(|id| sorted.binary_search(id).is_err());
            let mut seen = HashSet::new();
            let repeated = self.ids.iter_mut().filter(|id| !seen.insert(**id));
            repeated.zip(unused).for_each(|(id, fresh)| *id = fresh);
        }
        repeats
    }
}

/// Whether `ids` rise, or are small and all different. Most are, and that is quicker to see than to sort.
fn are_plainly_unique(ids: &[u64]) -> bool {
    let is_new = |seen: &mut [u64], id: u64| {
        let (word, bit) = (seen.get_mut(usize::try_from(id / 64).ok()?)?, 1 << (id % 64));
        (*word & bit == 0).then(|| *word |= bit)
    };
    let rises =
        |start: usize| ids[start..ids.len().min(start + BATCH + 1)].is_sorted_by(|a, b| a < b);
    (0..ids.len()).into_par_iter().step_by(BATCH).all(rises) || {
        let mut seen = vec![0; ids.len()];
        ids.iter().all(|&id| is_new(&mut seen, id).is_some())
    }
}
