//! What both pair kernels are made of: a target, a vector of pairs, and the sums that they add to.

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::{
    super::points::{Point, Pull},
    batch::{Batch, Frame, MASS},
};
use crate::simd::{Lanes, Real, norm_squared, splat};

/// What a kernel sums: the field at the target.
pub const FIELD: u8 = 0;
/// The same, with the sum of the forces' sizes in place of the depth of the potential.
pub const MAGNITUDES: u8 = 1;
/// The field at the target, and the target's field at each source.
pub const MUTUAL: u8 = 2;

/// After the three sums of the acceleration come these.
const DEPTH: usize = 3;
const STEEPEST: usize = 4;

/// What one target makes of some sources.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub pull: Pull,
    /// The greatest acceleration over distance of any one source. It is found in `f32` only.
    pub steepest: f64,
    /// How many sources were left out because they cannot be told from the target.
    pub touching: u32,
}

impl Outcome {
    /// Adds the `sums`, times a `factor`.
    #[inline(always)]
    pub(super) fn add<T: Real, S: Simd>(&mut self, sums: [Lanes<T, S>; 5], factor: f64) {
        let total = |sum: usize| sums[sum].reduce_sum().widen() * factor;
        self.pull +=
            Pull { acceleration: Vector3::new(total(0), total(1), total(2)), depth: total(DEPTH) };
        let steepest = sums[STEEPEST].reduce_max().widen() * factor;
        self.steepest = combine(STEEPEST, self.steepest, steepest);
    }
}

/// Joins two partial results of one of the five sums.
#[inline(always)]
pub fn combine(sum: usize, a: f64, b: f64) -> f64 {
    match sum {
        STEEPEST if a > b => a,
        STEEPEST => b,
        _ => a + b,
    }
}

/// The greater of two numbers that are not negative. Those have the order of their bits, and integer
/// instructions leave the busy floating-point units alone.
#[inline(always)]
pub fn greater<T: Real, S: Simd>(a: Lanes<T, S>, b: Lanes<T, S>) -> Lanes<T, S> {
    Lanes::<T, S>::from_bits(
        a.to_bits().cast_signed().max(b.to_bits().cast_signed()).cast_unsigned(),
    )
}

/// A target, in every lane.
#[derive(Clone, Copy)]
pub struct Target<T: Real, S: Simd> {
    place: [Lanes<T, S>; 3],
    mass: Lanes<T, S>,
    /// Squared.
    pub reach: Lanes<T, S>,
}

impl<T: Real, S: Simd> Target<T, S> {
    #[inline(always)]
    pub fn new(simd: S, frame: &Frame, point: &Point) -> Self {
        let Frame { origin, scaling, kernel, .. } = *frame;
        let all = |value: f64| splat::<T, S>(simd, value);
        let place = (point.position - origin) * scaling.length;
        let reach = all(point.softening * (scaling.length * kernel.reach()));
        let place = [all(place.x), all(place.y), all(place.z)];
        Self { place, mass: all(point.mass * scaling.mass), reach: reach * reach }
    }
}

/// One target and the vector of sources at `start`.
pub struct Pair<T: Real, S: Simd> {
    pub start: usize,
    offset: [Lanes<T, S>; 3],
    pub square: Lanes<T, S>,
}

/// The depth of the potential of a unit mass.
#[derive(Clone, Copy)]
pub enum Depth<V> {
    Itself(V),
    /// Over the force over the distance. By Newton's law this is the squared distance.
    OverForce(V),
}

/// The vector at `start` in a column of a batch.
#[inline(always)]
pub fn load<T: Real, S: Simd>(simd: S, column: &[T], start: usize) -> Lanes<T, S> {
    Lanes::<T, S>::from_slice(simd, &column[start..start + Lanes::<T, S>::LEN])
}

impl<T: Real> Batch<T> {
    #[inline(always)]
    pub(super) fn pair<S: Simd>(&self, simd: S, start: usize, target: &Target<T, S>) -> Pair<T, S> {
        let along = |axis: usize| load(simd, &self.columns[axis], start) - target.place[axis];
        let offset = [along(0), along(1), along(2)];
        Pair { start, offset, square: norm_squared(offset) }
    }

    /// Adds what a vector of pairs does, given the `force` over the distance for a unit mass.
    #[inline(always)]
    pub(super) fn add<S: Simd, const MODE: u8>(
        &mut self,
        sums: &mut [Lanes<T, S>; 5],
        target: &Target<T, S>,
        pair: &Pair<T, S>,
        force: Lanes<T, S>,
        depth: Depth<Lanes<T, S>>,
    ) {
        let (simd, width) = (force.token(), Lanes::<T, S>::LEN);
        let mass = load(simd, &self.columns[MASS], pair.start);
        let (action, reaction) = (mass * force, target.mass * force);
        if !T::IS_DOUBLE {
            sums[STEEPEST] = greater::<T, S>(sums[STEEPEST], action);
            if MODE == MUTUAL {
                let slots = &mut self.reactions[STEEPEST][pair.start..][..width];
                greater::<T, S>(load(simd, slots, 0), reaction).store_slice(slots);
            }
        }
        for sum in [DEPTH, 0, 1, 2] {
            let [ours, theirs, factor] = match (sum, depth) {
                (DEPTH, Depth::OverForce(square)) if MODE == MAGNITUDES => {
                    [action, reaction, force * square * square * T::narrow(T::CUBE_FACTOR)]
                }
                (DEPTH, _) if MODE == MAGNITUDES => [action, reaction, pair.square.sqrt()],
                (DEPTH, Depth::Itself(depth)) => [mass, target.mass, depth],
                (DEPTH, Depth::OverForce(square)) => [action, reaction, square],
                (axis, _) => [action, -reaction, pair.offset[axis]],
            };
            sums[sum] = ours.mul_add(factor, sums[sum]);
            if MODE == MUTUAL {
                let slots = &mut self.reactions[sum][pair.start..][..width];
                theirs.mul_add(factor, load(simd, slots, 0)).store_slice(slots);
            }
        }
    }
}
