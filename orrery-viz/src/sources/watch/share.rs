//! An evenly spread share of a list.

use std::ops::Range;

use rayon::prelude::*;

/// Every run of this many points has one in each slot. To draw a share is to draw the first slots.
pub const SLOTS: u32 = 256;
const RUN: usize = SLOTS as usize;
/// Fewer points than this cost next to nothing, and each would be missed.
const FEWEST_THINNED: usize = 4096;

/// Some places in a list.
pub(crate) struct Share {
    pub places: Vec<usize>,
    /// How many of the list each stands for.
    pub gain: f64,
}

impl Share {
    /// The first `slots` of a list of `count`.
    pub fn of(count: usize, slots: u32) -> Self {
        let slots = if count < FEWEST_THINNED { SLOTS } else { slots };
        let places = Self::places(count, 0..count.div_ceil(RUN), 0..slots);
        Self { gain: count as f64 / places.len().max(1) as f64, places }
    }

    /// The places of these `slots` in some `runs` of a list of `count`.
    pub fn places(count: usize, runs: Range<usize>, slots: Range<u32>) -> Vec<usize> {
        let mut offsets = Vec::from_iter(slots.map(|slot| (slot as u8).reverse_bits()));
        offsets.sort_unstable();
        let of_run = |run: usize| {
            // Each run is turned by its own amount, or a lattice of bodies would lose whole planes.
            let turn = ((run as u32).wrapping_mul(0x9e37_79b9) >> 24) as u8;
            offsets.iter().map(move |offset| run * RUN + usize::from(offset.wrapping_add(turn)))
        };
        runs.into_par_iter().flat_map_iter(of_run).filter(|&place| place < count).collect()
    }

    /// A `value` for each place.
    pub fn map<T: Send>(&self, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.places.par_iter().with_min_len(FEWEST_THINNED).map(|&place| value(place)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slots_hold_each_place_once() {
        let mut all =
            [0..1, 1..100, 100..256].map(|slots| Share::places(1000, 0..4, slots)).concat();
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..1000));
    }

    #[test]
    fn a_share_leaves_no_long_gap_and_favours_no_plane_of_a_lattice() {
        for slots in [1, 3, 16, 160, 255] {
            let mut places = Share::of(1 << 20, slots).places;
            assert_eq!(places.len(), 4096 * slots as usize);
            places.sort_unstable();
            let widest = places.array_windows().map(|[a, b]| b - a).max().unwrap();
            assert!(widest <= 4 * 256 / slots as usize, "{widest} with {slots}");
            let in_plane = places.iter().filter(|place| *place % 256 == 7).count();
            assert!(in_plane.abs_diff(16 * slots as usize) <= 2 + slots as usize / 2);
        }
    }
}
