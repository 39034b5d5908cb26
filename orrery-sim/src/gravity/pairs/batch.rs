//! Sources, copied into the form in which a vector of them at a time meets one target.

use std::{ops::Range, slice};

use orrery_core::Vector3;

use super::{
    super::{Kernel, points::Points, survey::Scaling},
    sums::combine,
};
use crate::simd::{MAX_LANES, Real};

/// How many sources a batch holds: few enough to stay in the first-level cache, and for their sum in
/// `f32` to lose no digits to speak of.
pub const CAPACITY: usize = 512;
/// The length of a batch's arrays, which are written and read a little past their end.
pub const ROOM: usize = CAPACITY + MAX_LANES;
/// How many sources are copied at once. Copying past the end of a range saves a ragged loop.
const STRIDE: usize = 8;
pub const MASS: usize = 3;
pub const REACH: usize = 4;

/// How points are put into a batch.
#[derive(Clone, Copy)]
pub struct Frame {
    pub origin: Vector3<f64>,
    pub scaling: Scaling,
    pub kernel: Kernel,
    /// Whether any source or target is softened.
    pub is_softened: bool,
}

/// Some ranges of some points.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub points: Points<'a>,
    pub ranges: &'a [Range<u32>],
}

/// The sources that have yet to be put into a batch.
pub struct Remaining<'a> {
    sources: &'a [Sources<'a>],
    /// What is left of the first of the sources.
    range: Range<usize>,
    later: slice::Iter<'a, Range<u32>>,
}

impl<'a> Remaining<'a> {
    #[inline(always)]
    pub fn all_of(sources: &'a [Sources<'a>]) -> Self {
        let later = sources.first().map(|first| first.ranges.iter()).unwrap_or_default();
        Self { sources, range: 0..0, later }
    }
}

/// Sources in working units and in the precision `T`, relative to a nearby origin.
#[repr(C, align(64))]
pub struct Batch<T> {
    /// x, y, z, the [`MASS`], and the square of the kernel's [`REACH`].
    pub(super) columns: [[T; ROOM]; 5],
    /// One over the last of those, for the rough spline.
    pub(super) per_reach: [T; ROOM],
    /// What the rough spline makes of one target's squared distances.
    pub(super) squares: [[T; ROOM]; 2],
    /// In a mutual sum, the acceleration, the depth and the steepest pull at each source.
    pub(super) reactions: [[T; ROOM]; 5],
    pub(super) len: usize,
}

impl<T: Real> Default for Batch<T> {
    fn default() -> Self {
        let zeros = [T::default(); ROOM];
        Self {
            columns: [zeros; 5],
            per_reach: zeros,
            squares: [zeros; 2],
            reactions: [zeros; 5],
            len: 0,
        }
    }
}

impl<T: Real> Batch<T> {
    /// Fills the batch with the next of the `remaining` sources. False if there are none.
    #[inline(always)]
    pub fn load(&mut self, frame: &Frame, remaining: &mut Remaining<'_>) -> bool {
        self.len = 0;
        while let [first, rest @ ..] = remaining.sources
            && self.take(first.points, frame, remaining)
        {
            *remaining = Remaining::all_of(rest);
        }
        // The last vector is filled with massless sources, far from any target.
        self.columns[0][self.len..][..MAX_LANES].fill(T::narrow(1e12));
        self.columns[MASS][self.len..][..MAX_LANES].fill(T::default());
        self.len > 0
    }

    /// Adds the remaining ranges of some `points`. False if the batch is full before they end.
    #[inline(always)]
    fn take(&mut self, points: Points<'_>, frame: &Frame, remaining: &mut Remaining<'_>) -> bool {
        let (count, [x, y, z]) = (points.len(), points.positions.components());
        let (masses, softenings) = (&points.masses[..count], &points.softenings[..count]);
        let columns = [&x[..count], &y[..count], &z[..count], masses, softenings];
        let Frame { origin, scaling: Scaling { length, mass }, kernel, is_softened } = *frame;
        let shifts = [origin.x, origin.y, origin.z, 0.0, 0.0];
        let factors = [length, length, length, mass, length * kernel.reach()];
        let (mut range, mut later, mut len) =
            (remaining.range.clone(), remaining.later.clone(), self.len);
        while len < CAPACITY {
            if range.is_empty() {
                let Some(next) = later.next() else { break };
                range = next.start as usize..next.end as usize;
            }
            let mut store = |column: usize, values: &[f64]| {
                let mut narrowed = [T::default(); STRIDE];
                for (narrowed, value) in narrowed.iter_mut().zip(values) {
                    let value = T::narrow((value - shifts[column]) * factors[column]);
                    *narrowed = if column == REACH { value * value } else { value };
                }
                self.columns[column][len..len + STRIDE].copy_from_slice(&narrowed);
            };
            if range.start + STRIDE <= count {
                // Written out, so that each copy is a few vector instructions.
                let block = |column: usize| &columns[column][range.start..range.start + STRIDE];
                store(0, block(0));
                store(1, block(1));
                store(2, block(2));
                store(MASS, block(MASS));
                if is_softened {
                    store(REACH, block(REACH));
                }
            } else {
                for (column, values) in columns.iter().enumerate() {
                    store(column, &values[range.start..]);
                }
            }
            let taken = range.len().min(STRIDE).min(CAPACITY - len);
            range.start += taken;
            len += taken;
        }
        (remaining.range, remaining.later, self.len) = (range, later, len);
        len < CAPACITY
    }

    /// Adds the reactions, times a `factor`, to the first entries of `sums`, and forgets them.
    #[inline(always)]
    pub fn unload(&mut self, factor: f64, sums: [&mut [f64]; 5]) {
        for (column, (reactions, sums)) in self.reactions.iter_mut().zip(sums).enumerate() {
            for (reaction, sum) in reactions[..self.len].iter().zip(sums) {
                *sum = combine(column, *sum, reaction.widen() * factor);
            }
            reactions[..self.len + MAX_LANES].fill(T::default());
        }
    }
}
