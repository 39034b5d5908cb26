//! Making ids unique among bodies that are on several ranks.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

use rayon::prelude::*;

use super::{Ranks, Routes, consecutive, within};
use crate::{Bodies, Column};

impl Ranks {
    /// Whether no two of all the ranks' `values` are equal. Several ranks compare 128-bit digests.
    pub(crate) fn all_differ<T: Eq + Hash>(&self, values: impl Iterator<Item = T>) -> bool {
        if !self.are_several() {
            return all_differ(values);
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let digest = |value| [0, 1].map(|salt| hasher.hash_one((salt, &value)));
        let digests = Vec::from_iter(values.map(digest));
        let keepers = digests.iter().map(|digest| digest[0] as usize % self.count());
        let kept = Routes::by(self, keepers.enumerate()).carry(|index| digests[index]);
        self.all(all_differ(kept.into_iter()))
    }

    /// As [`Bodies::make_ids_unique`] does for the whole list, of which `bodies` are a slice.
    pub(crate) fn make_ids_unique(&self, bodies: &mut Bodies) -> usize {
        if !self.are_several() {
            return bodies.make_ids_unique();
        }
        // Each id has a keeper. Those that may be handed out, from 1 to the count, are kept in slices.
        let (ids, count) = (bodies.ids(), self.sum(bodies.len()));
        let keeper = |id: u64| match id.wrapping_sub(1) {
            index if index < count as u64 => self.holder_of(index, count as u64),
            other => self.holder_of(other.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32, 1 << 32),
        };
        let mut is_repeat = repeats(ids);
        let firsts = (0..ids.len()).filter(|&index| !is_repeat[index]);
        let routes = Routes::by(self, firsts.map(|index| (index, keeper(ids[index]))));
        let mut kept = routes.carry(|index| ids[index]);
        let verdicts = Vec::from_iter(repeats(&kept).into_iter().map(u8::from));
        routes.carry_back(&verdicts, |index, verdict| is_repeat[index] = verdict == 1);

        let wanted = self.gather(is_repeat.iter().filter(|&&is| is).count());
        let total = wanted.iter().sum();
        if total == 0 {
            return 0;
        }
        kept.par_sort_unstable();
        let candidates = self.slice(count).map(|index| index as u64 + 1);
        let unused = Vec::from_iter(candidates.filter(|id| kept.binary_search(id).is_err()));
        let (own, _) = self.place_of(unused.len());
        let gifts = Vec::from_iter(consecutive(wanted).map(|range| &unused[within(range, &own)]));
        let (fresh, _) = self.exchange(&gifts);

        if !bodies.columns().contains_key(Bodies::ORIGINAL_ID) {
            let originals = Column::Integers(ids.to_vec());
            bodies.set_column(Bodies::ORIGINAL_ID, originals).expect("each body has an id");
        }
        let repeated = bodies.ids_mut().iter_mut().zip(is_repeat).filter(|&(_, is)| is);
        repeated.zip(fresh).for_each(|((id, _), fresh)| *id = fresh);
        total
    }
}

fn all_differ<T: Eq + Hash>(mut values: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    values.all(|value| seen.insert(value))
}

/// Whether each of the `ids` repeats an earlier one.
fn repeats(ids: &[u64]) -> Vec<bool> {
    let mut sorted = Vec::from_iter(ids.iter().copied().zip(0..));
    sorted.par_sort_unstable();
    let mut is_repeat = vec![false; ids.len()];
    for [(earlier, _), (id, index)] in sorted.array_windows::<2>() {
        is_repeat[*index] = id == earlier;
    }
    is_repeat
}
