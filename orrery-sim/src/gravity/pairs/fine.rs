//! The pair kernel that is good to about the last digit.

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, points::Point, survey::SMALLEST_LENGTH},
    batch::{Batch, CAPACITY, Frame, REACH},
    sums::{Depth, MUTUAL, Outcome, Pair, Target, greater, load},
};
use crate::simd::{Lanes, Mask, Real, splat};

impl<T: Real> Batch<T> {
    /// Adds the field of the batch at one target to its `outcome`.
    ///
    /// In a [`MUTUAL`] sum, a source that touches makes both its own potential and the target's NaN.
    #[inline(always)]
    pub(super) fn run_finely<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        frame: &Frame,
        target: &Point,
        outcome: &mut Outcome,
    ) {
        let (width, zero) = (Lanes::<T, S>::LEN, splat::<T, S>(simd, 0.0));
        let target = Target::<T, S>::new(simd, frame, target);
        // The squared distance beyond which a point mass pulls on the target by Newton's law.
        let plain_beyond = match frame.kernel {
            Kernel::Spline => target.reach.max(least_square::<T>()),
            Kernel::Plummer => splat::<T, S>(simd, f64::INFINITY),
        };
        let held = &(target, plain_beyond);
        // Kept in memory, they leave a mutual sum enough registers for its own sums.
        let (target, plain_beyond) = if MODE == MUTUAL { std::hint::black_box(held) } else { held };
        let vectors = self.len.min(CAPACITY).div_ceil(width);
        let mut sums = [zero; 5];
        for first in (0..vectors).step_by(u64::BITS as usize) {
            let end = vectors.min(first + u64::BITS as usize);
            // A bit for each vector with a close pair. Those are put off to the next loop, as a branch
            // in this one would be unpredictable.
            let mut close = 0_u64;
            for vector in first..end {
                let pair = self.pair(simd, vector * width, target);
                let is_close = self.is_close(&pair, *plain_beyond);
                close = 2 * close + u64::from(is_close.any_true());
                let force = is_close.select(zero, T::inverse_cube::<S>(pair.square));
                self.add::<S, MODE>(&mut sums, target, &pair, force, Depth::OverForce(pair.square));
            }
            while close != 0 {
                let vector = end - 1 - close.trailing_zeros() as usize;
                close &= close - 1;
                let pair = self.pair(simd, vector * width, target);
                let reach = load(simd, &self.columns[REACH], pair.start).max(target.reach);
                let touches =
                    pair.square.simd_eq(zero) | pair.square.max(reach).simd_lt(least_square::<T>());
                outcome.touching += touches.to_bitmask().count_ones();
                let counts = self.is_close(&pair, *plain_beyond) & !touches;
                if MODE == MUTUAL || counts.any_true() {
                    let [force, depth] = frame.kernel.pull::<T, S>(simd, pair.square, reach);
                    let share = T::narrow(1.0 / T::CUBE_FACTOR);
                    let mut depth = counts.select(depth * share, zero);
                    if MODE == MUTUAL {
                        depth = touches.select(splat::<T, S>(simd, f64::NAN), depth);
                    }
                    let force = counts.select(force * share, zero);
                    self.add::<S, MODE>(&mut sums, target, &pair, force, Depth::Itself(depth));
                }
            }
        }
        outcome.add::<T, S>(sums, T::CUBE_FACTOR);
    }

    #[inline(always)]
    fn is_close<S: Simd>(&self, pair: &Pair<T, S>, plain_beyond: Lanes<T, S>) -> Mask<T, S> {
        let reach = load(plain_beyond.token(), &self.columns[REACH], pair.start);
        let limit = greater::<T, S>(reach, plain_beyond);
        pair.square.to_bits().cast_signed().simd_lt(limit.to_bits().cast_signed())
    }
}

/// The least squared distance at which the force between point masses can be found.
#[inline(always)]
fn least_square<T: Real>() -> T {
    T::narrow(if T::IS_DOUBLE { f64::MIN_POSITIVE } else { SMALLEST_LENGTH * SMALLEST_LENGTH })
}
