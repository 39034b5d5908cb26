//! Lists of bodies of which each rank holds a slice, each after the one before.

use std::ops::Range;

use super::{Ranks, Routes, consecutive, within};
use crate::{
    Bodies, BodiesError, Vector3,
    memory::{self, NotEnoughMemory},
};

impl Ranks {
    /// This rank's slice of a list of `count`, if that is cut evenly.
    pub fn slice(&self, count: usize) -> Range<usize> {
        self.slice_for(self.rank(), count)
    }

    pub(super) fn slice_for(&self, rank: usize, count: usize) -> Range<usize> {
        let cut = |rank: usize| (rank as u128 * count as u128).div_ceil(self.count() as u128);
        cut(rank) as usize..cut(rank + 1) as usize
    }

    /// The rank whose [`slice`](Self::slice) of `count` has this `index`.
    pub(super) fn holder_of(&self, index: u64, count: u64) -> usize {
        (u128::from(index) * self.count() as u128 / u128::from(count)) as usize
    }

    /// Where this rank's slice of `len` lies in the whole list, and the length of that.
    pub(crate) fn place_of(&self, len: usize) -> (Range<usize>, usize) {
        let lengths = self.announce(std::iter::repeat_n(len, self.count()));
        let start = lengths[..self.rank()].iter().sum();
        (start..start + len, lengths.iter().sum())
    }

    /// Routes that cut a list anew, so that this rank's slice of `len` becomes one of `wanted`.
    pub(crate) fn routes_to_slices(&self, len: usize, wanted: usize) -> Routes<'_> {
        let (own, _) = self.place_of(len);
        let list = |slice| within(slice, &own).map(|index| index as u32).collect();
        Routes::new(self, consecutive(self.gather(wanted)).map(list).collect())
    }

    /// Checks that this machine has room for its ranks' shares of `count` bodies.
    pub(crate) fn ensure_fits(&self, count: usize, each: usize) -> Result<(), NotEnoughMemory> {
        let here = count as u128 * self.seat().on_machine as u128 / self.count() as u128;
        memory::ensure_fits(here as usize, each)
    }

    /// Keeps this rank's slice of `bodies` that every rank has made whole.
    pub(crate) fn keep_slice(&self, bodies: Bodies) -> Bodies {
        match self.are_several() {
            true => bodies.select(&Vec::from_iter(self.slice(bodies.len()))),
            false => bodies,
        }
    }

    /// The whole list of a `few` bodies, on every rank.
    pub(crate) fn join(&self, few: Bodies) -> Bodies {
        self.reduce(few, |mut all, more| {
            all.append(more);
            all
        })
    }

    /// As [`Bodies::validate`], for the whole list.
    pub(crate) fn validate(&self, bodies: &Bodies) -> Result<(), BodiesError> {
        if self.any(!bodies.is_empty()) && bodies.is_empty() { Ok(()) } else { bodies.validate() }
    }

    pub(crate) fn total_mass(&self, bodies: &Bodies) -> f64 {
        self.sum(bodies.total_mass())
    }

    pub(crate) fn centre_of_mass(&self, bodies: &Bodies) -> Vector3<f64> {
        self.mean(bodies, bodies.centre_of_mass())
    }

    pub(crate) fn centre_of_mass_velocity(&self, bodies: &Bodies) -> Vector3<f64> {
        self.mean(bodies, bodies.centre_of_mass_velocity())
    }

    /// The mean over the mass, or over tracers alone, of what is `own` for this rank's `bodies`.
    fn mean(&self, bodies: &Bodies, own: Vector3<f64>) -> Vector3<f64> {
        if !self.are_several() {
            return own;
        }
        let mut parts = self.gather((bodies.total_mass(), bodies.len(), own));
        if parts.iter().all(|&(mass, ..)| mass == 0.0) {
            parts.iter_mut().for_each(|(mass, count, _)| *mass = *count as f64);
        }
        let total: f64 = parts.iter().map(|&(weight, ..)| weight).sum();
        let parts = parts.into_iter().filter(|&(weight, ..)| weight > 0.0);
        parts.map(|(weight, _, mean)| mean * (weight / total)).sum()
    }
}
