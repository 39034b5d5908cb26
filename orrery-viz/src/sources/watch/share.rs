//! An evenly spread share of a list.

use orrery_core::{Vec3Array, Vector3};
use rayon::prelude::*;

use super::SLOTS;

/// Every run of this many points has one in each slot. To draw a share is to draw the first slots.
const RUN: usize = SLOTS as usize;
/// Fewer points than this cost next to nothing, and each would be missed.
const FEWEST_THINNED: usize = 4096;

/// Some places in a list.
pub(super) struct Share {
    pub places: Vec<usize>,
    /// How many of the list each stands for.
    pub gain: f64,
}

impl Share {
    /// The first `slots` of a list of `count`.
    pub fn of(count: usize, slots: u32) -> Self {
        let slots = if count < FEWEST_THINNED { RUN } else { slots as usize };
        let (whole, place) = (count / RUN * slots, |it: usize| Self::place(it / slots, it % slots));
        let mut places = Vec::with_capacity(whole + slots);
        places.par_extend((0..whole).into_par_iter().with_min_len(FEWEST_THINNED).map(place));
        places.extend((whole..whole + slots).map(place).filter(|&place| place < count));
        Self { gain: count as f64 / places.len().max(1) as f64, places }
    }

    /// The place in a list of one `slot` of one `run`.
    pub fn place(run: usize, slot: usize) -> usize {
        // Each run is turned by its own amount, or a lattice of bodies would lose whole planes.
        let turn = ((run as u32).wrapping_mul(0x9e37_79b9) >> 24) as u8;
        run * RUN + usize::from((slot as u8).reverse_bits().wrapping_add(turn))
    }

    /// A vector for each place.
    pub fn vectors(&self, vector: impl Fn(usize) -> Vector3<f64> + Sync) -> Vec3Array {
        Vec3Array::from_fn(self.places.len(), |number| vector(self.places[number]))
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
        let mut all = Share::of(5000, SLOTS).places;
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..5000));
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
