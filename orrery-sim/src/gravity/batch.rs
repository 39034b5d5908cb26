//! The pair kernel: one target against a batch of sources, a vector of them at a time.

use std::{ops::Range, slice};

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::{
    Kernel,
    points::{Point, Points, Pull},
    survey::{SMALLEST_LENGTH, Scaling},
};
use crate::simd::{Lanes, MAX_LANES, Mask, Real, norm_squared, splat};

/// How many sources a batch holds: few enough to stay in the first-level cache, and for their sum in
/// `f32` to lose no digits to speak of.
const CAPACITY: usize = 512;
/// The length of a batch's arrays, which are written and read a little past their end.
const ROOM: usize = CAPACITY + MAX_LANES;
/// How many sources are copied at once. Copying past the end of a range saves a ragged loop.
const STRIDE: usize = 8;
const MASS: usize = 3;
const REACH: usize = 4;
/// The column of sums that holds [`Outcome::steepest`].
const STEEPEST: usize = 4;

/// What [`Batch::run`] sums: the field at the target.
pub const FIELD: u8 = 0;
/// The same, with the sum of the forces' sizes in place of the depth of the potential.
pub const MAGNITUDES: u8 = 1;
/// The field at the target, and the target's field at each source.
pub const MUTUAL: u8 = 2;

/// What one target makes of a batch.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub pull: Pull,
    /// The greatest acceleration over distance of any one source. It is found in `f32` only.
    pub steepest: f64,
    /// How many sources were left out because they cannot be told from the target.
    pub touching: u32,
}

/// How points are put into a batch.
#[derive(Clone, Copy)]
pub struct Frame {
    pub origin: Vector3<f64>,
    pub scaling: Scaling,
    pub kernel: Kernel,
}

/// The sources that have yet to be put into a batch.
pub struct Remaining<'a> {
    pub range: Range<usize>,
    pub later: slice::Iter<'a, Range<u32>>,
}

/// Sources in working units and in the precision `T`, relative to a nearby origin.
#[repr(C, align(64))]
pub struct Batch<T> {
    /// x, y, z, the [`MASS`], and the square of the kernel's [`REACH`].
    columns: [[T; ROOM]; 5],
    /// In a [`MUTUAL`] sum, the acceleration, the depth and the steepest pull at each source.
    reactions: [[T; ROOM]; 5],
    len: usize,
}

impl<T: Real> Default for Batch<T> {
    fn default() -> Self {
        let zeros = [T::default(); ROOM];
        Self { columns: [zeros; 5], reactions: [zeros; 5], len: 0 }
    }
}

impl<T: Real> Batch<T> {
    /// Fills the batch with the next of the `remaining` sources. False if there are none.
    #[inline(always)]
    pub fn load(
        &mut self,
        sources: Points<'_>,
        frame: &Frame,
        remaining: &mut Remaining<'_>,
    ) -> bool {
        let (count, [x, y, z]) = (sources.len(), sources.positions.components());
        let (masses, softenings) = (&sources.masses[..count], &sources.softenings[..count]);
        let columns = [&x[..count], &y[..count], &z[..count], masses, softenings];
        let Frame { origin, scaling: Scaling { length, mass }, kernel } = *frame;
        let shifts = [origin.x, origin.y, origin.z, 0.0, 0.0];
        let factors = [length, length, length, mass, length * kernel.reach()];
        let (Remaining { range, later }, mut len) = (remaining, 0);
        while len < CAPACITY {
            if Range::is_empty(range) {
                let Some(next) = later.next() else { break };
                *range = next.start as usize..next.end as usize;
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
                store(REACH, block(REACH));
            } else {
                for (column, values) in columns.iter().enumerate() {
                    store(column, &values[range.start..]);
                }
            }
            let taken = range.len().min(STRIDE).min(CAPACITY - len);
            range.start += taken;
            len += taken;
        }
        // The last vector is filled with massless sources, far from any target.
        self.columns[0][len..][..MAX_LANES].fill(T::narrow(1e12));
        self.columns[MASS][len..][..MAX_LANES].fill(T::default());
        self.len = len;
        len > 0
    }

    /// Adds the reactions to the first entries of `sums`, and forgets them.
    #[inline(always)]
    pub fn unload(&mut self, sums: [&mut [f64]; 5]) {
        for (column, (reactions, sums)) in self.reactions.iter_mut().zip(sums).enumerate() {
            for (reaction, sum) in reactions[..self.len].iter().zip(sums) {
                *sum = combine(column, *sum, reaction.widen() * T::CUBE_FACTOR);
            }
            reactions[..self.len + MAX_LANES].fill(T::default());
        }
    }

    /// Adds the field of the batch at one target to its `outcome`.
    ///
    /// In a [`MUTUAL`] sum, a source that touches makes both its own potential and the target's NaN.
    #[inline(always)]
    pub fn run<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        frame: &Frame,
        target: &Point,
        outcome: &mut Outcome,
    ) {
        let (width, zero) = (Lanes::<T, S>::LEN, splat::<T, S>(simd, 0.0));
        let target = Target::<T, S>::new(simd, frame, target);
        // Kept in memory, it leaves a mutual sum enough registers for its own sums.
        let target = if MODE == MUTUAL { std::hint::black_box(&target) } else { &target };
        let vectors = self.len.min(CAPACITY).div_ceil(width);
        let mut sums = [zero; 5];
        for first in (0..vectors).step_by(u64::BITS as usize) {
            let end = vectors.min(first + u64::BITS as usize);
            // A bit for each vector with a close pair. Those are put off to the next loop, as a branch
            // in this one would be unpredictable.
            let mut close = 0_u64;
            for vector in first..end {
                let pair = Pair::new(simd, &self.columns, vector * width, target);
                close = 2 * close + u64::from(pair.is_close.any_true());
                let force = pair.is_close.select(zero, T::inverse_cube::<S>(pair.square));
                self.add::<S, MODE>(simd, &mut sums, target, &pair, force, None);
            }
            while close != 0 {
                let vector = end - 1 - close.trailing_zeros() as usize;
                close &= close - 1;
                let pair = Pair::new(simd, &self.columns, vector * width, target);
                let reach = pair.reach.max(target.reach);
                let touches =
                    pair.square.simd_eq(zero) | pair.square.max(reach).simd_lt(least_square::<T>());
                outcome.touching += touches.to_bitmask().count_ones();
                let counts = pair.is_close & !touches;
                if MODE == MUTUAL || counts.any_true() {
                    let [force, depth] = frame.kernel.pull::<T, S>(simd, pair.square, reach);
                    let share = T::narrow(1.0 / T::CUBE_FACTOR);
                    let mut depth = counts.select(depth * share, zero);
                    if MODE == MUTUAL {
                        depth = touches.select(splat::<T, S>(simd, f64::NAN), depth);
                    }
                    let force = counts.select(force * share, zero);
                    self.add::<S, MODE>(simd, &mut sums, target, &pair, force, Some(depth));
                }
            }
        }
        let total = |sum: usize| sums[sum].reduce_sum().widen() * T::CUBE_FACTOR;
        outcome.pull +=
            Pull { acceleration: Vector3::new(total(0), total(1), total(2)), depth: total(3) };
        outcome.steepest = combine(
            STEEPEST,
            outcome.steepest,
            sums[STEEPEST].reduce_max().widen() * T::CUBE_FACTOR,
        );
    }

    /// Adds what a vector of pairs does, given the `force` over the distance for a unit mass, and the
    /// `depth` of its potential unless that is Newton's.
    #[inline(always)]
    fn add<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        sums: &mut [Lanes<T, S>; 5],
        target: &Target<T, S>,
        pair: &Pair<T, S>,
        force: Lanes<T, S>,
        depth: Option<Lanes<T, S>>,
    ) {
        let (action, reaction) = (pair.mass * force, target.mass * force);
        let width = Lanes::<T, S>::LEN;
        if !T::IS_DOUBLE {
            sums[STEEPEST] = greater::<T, S>(sums[STEEPEST], action);
            if MODE == MUTUAL {
                let slots = &mut self.reactions[STEEPEST][pair.start..][..width];
                greater::<T, S>(Lanes::<T, S>::from_slice(simd, slots), reaction)
                    .store_slice(slots);
            }
        }
        for sum in [3, 0, 1, 2] {
            let [ours, theirs, factor] = match (sum, depth) {
                (3, _) if MODE == MAGNITUDES => [action, reaction, pair.square.sqrt()],
                (3, Some(depth)) => [pair.mass, target.mass, depth],
                (3, None) => [action, reaction, pair.square],
                (axis, _) => [action, -reaction, pair.offset[axis]],
            };
            sums[sum] = ours.mul_add(factor, sums[sum]);
            if MODE == MUTUAL {
                let slots = &mut self.reactions[sum][pair.start..][..width];
                theirs.mul_add(factor, Lanes::<T, S>::from_slice(simd, slots)).store_slice(slots);
            }
        }
    }
}

/// Joins two partial results in one of the five columns of sums.
#[inline(always)]
pub fn combine(column: usize, a: f64, b: f64) -> f64 {
    match column {
        STEEPEST if a > b => a,
        STEEPEST => b,
        _ => a + b,
    }
}

/// The greater of two numbers that are not negative. Those have the order of their bits, and integer
/// instructions leave the busy floating-point units alone.
#[inline(always)]
fn greater<T: Real, S: Simd>(a: Lanes<T, S>, b: Lanes<T, S>) -> Lanes<T, S> {
    Lanes::<T, S>::from_bits(
        a.to_bits().cast_signed().max(b.to_bits().cast_signed()).cast_unsigned(),
    )
}

/// The least squared distance at which the force between point masses can be found.
#[inline(always)]
fn least_square<T: Real>() -> T {
    T::narrow(if T::IS_DOUBLE { f64::MIN_POSITIVE } else { SMALLEST_LENGTH * SMALLEST_LENGTH })
}

/// A target, in every lane. All lengths but the place are squared.
struct Target<T: Real, S: Simd> {
    place: [Lanes<T, S>; 3],
    mass: Lanes<T, S>,
    reach: Lanes<T, S>,
    /// The distance beyond which a point mass pulls on it by Newton's law.
    plain_beyond: Lanes<T, S>,
}

impl<T: Real, S: Simd> Target<T, S> {
    #[inline(always)]
    fn new(simd: S, frame: &Frame, point: &Point) -> Self {
        let Frame { origin, scaling, kernel } = *frame;
        let all = |value: f64| splat::<T, S>(simd, value);
        let place = (point.position - origin) * scaling.length;
        let reach = all(point.softening * (scaling.length * kernel.reach()));
        let plain_beyond = match kernel {
            Kernel::Spline => (reach * reach).max(least_square::<T>()),
            Kernel::Plummer => all(f64::INFINITY),
        };
        let (place, mass) =
            ([all(place.x), all(place.y), all(place.z)], all(point.mass * scaling.mass));
        Self { place, mass, reach: reach * reach, plain_beyond }
    }
}

/// One target and a vector of sources.
struct Pair<T: Real, S: Simd> {
    start: usize,
    offset: [Lanes<T, S>; 3],
    square: Lanes<T, S>,
    mass: Lanes<T, S>,
    reach: Lanes<T, S>,
    is_close: Mask<T, S>,
}

impl<T: Real, S: Simd> Pair<T, S> {
    #[inline(always)]
    fn new(simd: S, columns: &[[T; ROOM]; 5], start: usize, target: &Target<T, S>) -> Self {
        let load = |column: usize| {
            Lanes::<T, S>::from_slice(simd, &columns[column][start..start + Lanes::<T, S>::LEN])
        };
        let [x, y, z] = target.place;
        let offset = [load(0) - x, load(1) - y, load(2) - z];
        let (square, reach) = (norm_squared(offset), load(REACH));
        let limit = greater::<T, S>(reach, target.plain_beyond);
        let is_close = square.to_bits().cast_signed().simd_lt(limit.to_bits().cast_signed());
        Self { start, offset, square, mass: load(MASS), reach, is_close }
    }
}
