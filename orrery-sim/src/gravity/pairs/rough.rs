//! The pair kernel for loose tolerances, which takes the processor's bare estimate of a root.
//!
//! The spline is Newton's law with a polynomial added to the squared distance, fitted so that the force errs
//! by 0.06% at most, and not at all in the mean.

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, points::Point, softening::polynomial},
    batch::{Batch, CAPACITY, Frame, REACH},
    sums::{Depth, MUTUAL, Outcome, Pair, Target, greater, load},
};
use crate::simd::{Lanes, MAX_LANES, Real, splat};

/// With `H` this share of the spline's squared reach and `t = 1 - r²/H`, the squared distance gains
/// `H t⁴` times a polynomial in `t`, where that is positive.
const SUPPORT: f64 = 0.96;
/// That polynomial.
const FORCE: [f64; 4] = [1.330_436, -2.739_868, 2.445_432, -0.820_944];
/// The depth of the potential is the force over the distance, times a square that gains `H t³` times this.
const DEPTH: [f64; 3] = [0.31948, 0.05612, -0.10161];

/// The tightest tolerance for which the kernel is seldom tried in vain.
const TIGHTEST_TOLERANCE: f64 = 5e-3;
/// With fewer sources there is no time to save, and the digits might as well be right.
const FEWEST_SOURCES: usize = 512;

/// The error of the fit as a share of the sum of the forces' sizes. Sources at one distance all share it.
pub const BIAS: f64 = 5e-4;

/// Whether the kernel is worth trying.
pub fn suits(frame: &Frame, tolerance: f64, sources: usize) -> bool {
    let knows_the_law = frame.kernel == Kernel::Spline || !frame.is_softened;
    tolerance >= TIGHTEST_TOLERANCE && sources >= FEWEST_SOURCES && knows_the_law
}

/// The typical relative error of one force, between bodies that are `softened` or not.
#[inline]
pub fn error(softened: bool) -> f64 {
    if softened { 7e-4 } else { 3e-4 }
}

impl<T: Real> Batch<T> {
    /// Adds the field of the batch at each of the `targets` to its outcome.
    ///
    /// In a [`MUTUAL`] sum, point masses that touch give results that are not finite.
    #[inline(always)]
    pub(super) fn run_roughly<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        frame: &Frame,
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        if frame.is_softened {
            return self.run_softened::<S, MODE>(simd, frame, targets, outcomes);
        }
        // Two targets share each load and store, where there are registers enough for both.
        let paired = if Lanes::<T, S>::LEN == MAX_LANES { targets.len() / 2 * 2 } else { 0 };
        self.run_newtonian::<S, MODE, 2>(simd, frame, &targets[..paired], &mut outcomes[..paired]);
        self.run_newtonian::<S, MODE, 1>(simd, frame, &targets[paired..], &mut outcomes[paired..]);
    }

    #[inline(always)]
    fn run_newtonian<S: Simd, const MODE: u8, const AT_ONCE: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        let (width, zero) = (Lanes::<T, S>::LEN, splat::<T, S>(simd, 0.0));
        let vectors = self.len.min(CAPACITY).div_ceil(width);
        let groups = targets.as_chunks::<AT_ONCE>().0.iter();
        for (points, outcomes) in groups.zip(outcomes.as_chunks_mut::<AT_ONCE>().0) {
            let mut targets = [Target::<T, S>::new(simd, frame, &points[0]); AT_ONCE];
            for k in 1..AT_ONCE {
                targets[k] = Target::new(simd, frame, &points[k]);
            }
            let (mut sums, mut touching) = ([[zero; 5]; AT_ONCE], [zero; AT_ONCE]);
            for start in (0..vectors).map(|vector| vector * width) {
                for (k, target) in targets.iter().enumerate() {
                    let pair @ Pair { square, .. } = self.pair(simd, start, target);
                    let force = inverse_cube::<T, S>(square);
                    let force =
                        unless_touching::<T, S, MODE>(square, force, zero, &mut touching[k]);
                    self.add::<S, MODE>(
                        &mut sums[k],
                        target,
                        &pair,
                        force,
                        Depth::OverForce(square),
                    );
                }
            }
            for (k, outcome) in outcomes.iter_mut().enumerate() {
                outcome.touching += touching[k].reduce_sum().widen() as u32;
                outcome.add::<T, S>(sums[k], 1.0);
            }
        }
    }

    #[inline(always)]
    fn run_softened<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        frame: &Frame,
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        let (width, zero) = (Lanes::<T, S>::LEN, splat::<T, S>(simd, 0.0));
        let vectors = self.len.min(CAPACITY).div_ceil(width);
        for start in (0..vectors).map(|vector| vector * width) {
            let [support, inverse] = support::<T, S>(load(simd, &self.columns[REACH], start));
            support.store_slice(&mut self.columns[REACH][start..][..width]);
            inverse.store_slice(&mut self.per_reach[start..][..width]);
        }
        for (target, outcome) in targets.iter().zip(outcomes) {
            let target = &Target::<T, S>::new(simd, frame, target);
            let (mut sums, mut touching) = ([zero; 5], zero);
            // In one loop, the chain of operations is too long for the processor to overlap.
            self.find_squares::<S, MODE>(simd, vectors, target, &mut touching);
            for start in (0..vectors).map(|vector| vector * width) {
                let force = inverse_cube::<T, S>(load(simd, &self.squares[0], start));
                let depth = Depth::OverForce(load(simd, &self.squares[1], start));
                let pair = self.pair(simd, start, target);
                self.add::<S, MODE>(&mut sums, target, &pair, force, depth);
            }
            outcome.touching += touching.reduce_sum().widen() as u32;
            outcome.add::<T, S>(sums, 1.0);
        }
    }

    /// Finds the squares that stand for each distance in the force and in the potential.
    #[inline(always)]
    fn find_squares<S: Simd, const MODE: u8>(
        &mut self,
        simd: S,
        vectors: usize,
        target: &Target<T, S>,
        touching: &mut Lanes<T, S>,
    ) {
        let (width, [own, per_own]) = (Lanes::<T, S>::LEN, support::<T, S>(target.reach));
        for first in (0..vectors).step_by(u64::BITS as usize) {
            let (end, mut close) = (vectors.min(first + u64::BITS as usize), 0_u64);
            for start in (first..end).map(|vector| vector * width) {
                let square = self.pair(simd, start, target).square;
                let reach = greater::<T, S>(load(simd, &self.columns[REACH], start), own);
                close = 2 * close + u64::from(square.simd_lt(reach).any_true());
                for squares in &mut self.squares {
                    square.store_slice(&mut squares[start..][..width]);
                }
            }
            while close != 0 {
                let start = (end - 1 - close.trailing_zeros() as usize) * width;
                close &= close - 1;
                let square = load(simd, &self.squares[0], start);
                let reach = load(simd, &self.columns[REACH], start).max(own);
                let inside = (reach - square).max(T::default());
                let t = inside * load(simd, &self.per_reach, start).min(per_own);
                let cubic = inside * t * t;
                let force = (cubic * t).mul_add(polynomial::<T, S, 4>(simd, t, FORCE), square);
                let depth = cubic.mul_add(polynomial::<T, S, 3>(simd, t, DEPTH), square);
                let far = splat::<T, S>(simd, f64::INFINITY);
                let force = unless_touching::<T, S, MODE>(square, force, far, touching);
                force.store_slice(&mut self.squares[0][start..][..width]);
                depth.store_slice(&mut self.squares[1][start..][..width]);
            }
        }
    }
}

#[inline(always)]
fn inverse_cube<T: Real, S: Simd>(square: Lanes<T, S>) -> Lanes<T, S> {
    let inverse = T::rough_inverse_root::<S>(square);
    inverse * inverse * inverse
}

/// The `value`, or `otherwise` for sources that lie on the target, which are counted in `touching`.
#[inline(always)]
fn unless_touching<T: Real, S: Simd, const MODE: u8>(
    square: Lanes<T, S>,
    value: Lanes<T, S>,
    otherwise: Lanes<T, S>,
    touching: &mut Lanes<T, S>,
) -> Lanes<T, S> {
    if MODE == MUTUAL {
        return value;
    }
    let touches = square.simd_eq(T::default());
    *touching +=
        touches.select(splat::<T, S>(square.token(), 1.0), splat::<T, S>(square.token(), 0.0));
    touches.select(otherwise, value)
}

/// The squared radius of the fitted spline, which is never quite zero, and its inverse.
#[inline(always)]
fn support<T: Real, S: Simd>(reach_squared: Lanes<T, S>) -> [Lanes<T, S>; 2] {
    let support = reach_squared.mul_add(T::narrow(SUPPORT), T::narrow(1e-30));
    [support, support.recip()]
}
