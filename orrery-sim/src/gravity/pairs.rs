//! The sum over pairs of a few targets and some ranges of sources, which both methods end in.

use std::{ops::Range, slice};

use fearless_simd::Level;
use orrery_core::Vector3;

use super::{
    batch::{Batch, FIELD, Frame, MUTUAL, Outcome, Remaining},
    points::{Point, Points, Pull},
};
use crate::simd::{Real, with_simd};

/// The most targets that are summed at once.
pub const MAX_TARGETS: usize = 64;

/// Some sources, and how to sum their forces. The frame's origin should be near the targets.
#[derive(Clone, Copy)]
pub struct PairSum<'a> {
    pub sources: Points<'a>,
    pub frame: Frame,
    /// A result that rounding in `f32` may have put further out than this is found again in `f64`.
    pub tolerance: f64,
}

impl PairSum<'_> {
    #[inline(always)]
    fn frame<T: Real>(&self) -> Frame {
        // In f64 the difference of two close positions is exact only if neither has been shifted.
        if T::IS_DOUBLE { Frame { origin: Vector3::zeros(), ..self.frame } } else { self.frame }
    }

    /// Adds to `pulls`, which hold the rest of the field at the `targets`, the sources in `ranges`.
    ///
    /// A target that is a source must be within the ranges. A point mass that lies exactly on a
    /// target gives a result that is not finite.
    #[inline(never)]
    pub fn sum<T: Real, const MODE: u8>(
        &self,
        level: Level,
        batch: &mut Batch<T>,
        ranges: &[Range<u32>],
        targets: &[Point],
        pulls: &mut [Pull],
    ) {
        let outcomes = &mut [Outcome::default(); MAX_TARGETS][..targets.len()];
        self.run::<T, MODE>(level, batch, ranges, targets, outcomes);
        for ((target, pull), outcome) in targets.iter().zip(pulls).zip(outcomes) {
            let is_touched = outcome.touching > u32::from(target.mass > 0.0);
            let total = pull.acceleration + outcome.pull.acceleration;
            if !T::IS_DOUBLE && (is_touched || self.is_blurred(target, outcome, total)) {
                self.sum_precisely::<MODE>(level, ranges, target, pull);
                continue;
            }
            *pull += outcome.pull;
            if is_touched && MODE == FIELD {
                pull.depth += self.depth_of_touching(ranges, target);
            }
        }
    }

    /// Adds the sources in `ranges` to the `outcomes` of the `targets`, unchecked.
    #[inline(never)]
    pub fn run<T: Real, const MODE: u8>(
        &self,
        level: Level,
        batch: &mut Batch<T>,
        ranges: &[Range<u32>],
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        let frame = self.frame::<T>();
        let mut remaining = Remaining { range: 0..0, later: ranges.iter() };
        with_simd!(level, simd => while batch.load(self.sources, &frame, &mut remaining) {
            for (target, outcome) in targets.iter().zip(&mut *outcomes) {
                batch.run::<_, MODE>(simd, &frame, target, outcome);
            }
        });
    }

    /// As [`run`](Self::run) for the sources from `first` on, and adds the targets' field at each of
    /// those to the `reactions`.
    pub fn run_both_ways<T: Real>(
        &self,
        level: Level,
        batch: &mut Batch<T>,
        first: usize,
        targets: &[Point],
        outcomes: &mut [Outcome],
        reactions: &mut [Vec<f64>; 5],
    ) {
        let (frame, mut start) = (self.frame::<T>(), first);
        let mut remaining = Remaining { range: first..self.sources.len(), later: [].iter() };
        with_simd!(level, simd => while batch.load(self.sources, &frame, &mut remaining) {
            for (target, outcome) in targets.iter().zip(&mut *outcomes) {
                batch.run::<_, MUTUAL>(simd, &frame, target, outcome);
            }
            batch.unload(reactions.each_mut().map(|sums| &mut sums[start..]));
            start = remaining.range.start;
        });
    }

    /// Whether rounding in `f32` may have spoilt a target's `total` acceleration, as it does where a
    /// neighbour is very close, or where forces cancel.
    #[inline]
    pub fn is_blurred(&self, target: &Point, outcome: &Outcome, total: Vector3<f64>) -> bool {
        let place = (target.position - self.frame.origin) * self.frame.scaling.length;
        // Positions are rounded in proportion to their distance from the origin, and each force in
        // proportion to itself. No force is greater than the root of `steepest` times the depth.
        let squared = outcome.steepest
            * (outcome.steepest * place.norm_squared() + 16.0 * outcome.pull.depth);
        squared * f64::from(f32::EPSILON).powi(2)
            > (0.5 * self.tolerance).powi(2) * total.norm_squared()
    }

    #[cold]
    #[inline(never)]
    fn sum_precisely<const MODE: u8>(
        &self,
        level: Level,
        ranges: &[Range<u32>],
        target: &Point,
        pull: &mut Pull,
    ) {
        let (batch, targets) = (&mut Batch::default(), slice::from_ref(target));
        self.sum::<f64, MODE>(level, batch, ranges, targets, slice::from_mut(pull));
    }

    /// Other sources that lie exactly on a target exert no force, but deepen its potential by this.
    #[cold]
    fn depth_of_touching(&self, ranges: &[Range<u32>], target: &Point) -> f64 {
        let (scaling, mut itself) = (self.frame.scaling, Some((target.mass, target.softening)));
        let square =
            |source: &Point| ((source.position - target.position) * scaling.length).norm_squared();
        let sources = ranges.iter().flat_map(Range::clone).map(|i| self.sources.at(i as usize));
        sources
            .filter(|source| square(source) < f64::MIN_POSITIVE)
            .filter(|source| {
                itself.take_if(|own| *own == (source.mass, source.softening)).is_none()
            })
            .map(|source| {
                source.mass * scaling.mass
                    / (source.softening.max(target.softening) * scaling.length)
            })
            .sum()
    }
}
