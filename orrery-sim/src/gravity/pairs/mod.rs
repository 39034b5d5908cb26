//! The sum over pairs of a few targets and some ranges of sources, which both methods end in.
//!
//! It starts as coarsely as the tolerance allows, and the targets whose results may be spoilt go down a
//! ladder: the rough kernel, the fine one in `f32`, the fine one in `f64`.

mod batch;
mod fine;
mod rough;
mod sums;

use std::ops::Range;

use fearless_simd::{Level, Simd};
use orrery_core::Vector3;

pub use batch::{Batch, Frame, Sources};
pub use sums::{FIELD, MAGNITUDES, Outcome, combine};

use super::points::{Point, Pull};
use crate::simd::{Real, with_simd};
use batch::Remaining;
use sums::MUTUAL;

/// The most targets that are summed at once.
pub const MAX_TARGETS: usize = 64;

/// How to sum the forces of pairs.
#[derive(Clone, Copy)]
pub struct PairSum {
    level: Level,
    frame: Frame,
    tolerance: f64,
    /// Whether sums in `f32` start with the rough kernel.
    is_rough: bool,
    /// The square of the largest acceleration that an error may be measured against.
    ceiling: f64,
    /// About how far the sources are from the targets, unless the softening reaches further.
    span: f64,
}

impl PairSum {
    /// A sum that starts with the fine kernel.
    pub fn new(level: Level, frame: Frame, tolerance: f64) -> Self {
        Self {
            level,
            frame,
            tolerance,
            is_rough: false,
            ceiling: f64::INFINITY,
            span: f64::INFINITY,
        }
    }

    /// The same, starting with the rough kernel if that suits this many `sources`.
    pub fn hastened(self, sources: usize) -> Self {
        Self { is_rough: rough::suits(&self.frame, self.tolerance, sources), ..self }
    }

    /// The same for targets within a `radius` of `origin`, and their neighbours.
    #[inline]
    pub fn about(self, origin: Vector3<f64>, radius: f64) -> Self {
        Self { frame: Frame { origin, ..self.frame }, span: 2.0 * radius, ..self }
    }

    /// The same for a part of a field that is expected to come to this `acceleration` in all.
    pub fn within(self, acceleration: f64) -> Self {
        Self { ceiling: acceleration * acceleration, ..self }
    }

    /// The same without the rough kernel, if that makes a difference.
    pub fn finer<T: Real>(self) -> Option<Self> {
        self.is_rough::<T>().then_some(Self { is_rough: false, ..self })
    }

    #[inline(always)]
    fn is_rough<T: Real>(&self) -> bool {
        !T::IS_DOUBLE && self.is_rough
    }

    #[inline(always)]
    fn frame<T: Real>(&self) -> Frame {
        // In f64 the difference of two close positions is exact only if neither has been shifted.
        if T::IS_DOUBLE { Frame { origin: Vector3::zeros(), ..self.frame } } else { self.frame }
    }

    /// Adds the `sources` to the `pulls`, which hold the rest of the field at the `targets`.
    ///
    /// A target that has a mass must be among the sources. A point mass that lies exactly on a
    /// target gives a result that is not finite.
    #[inline(never)]
    pub fn sum<T: Real, const MODE: u8>(
        &self,
        batch: &mut Batch<T>,
        sources: &[Sources<'_>],
        targets: &[Point],
        pulls: &mut [Pull],
    ) {
        let outcomes = &mut [Outcome::default(); MAX_TARGETS][..targets.len()];
        self.run::<T, MODE>(batch, sources, targets, outcomes);
        let mut spoilt = 0_u64;
        for (i, ((target, pull), outcome)) in
            targets.iter().zip(&mut *pulls).zip(outcomes).enumerate()
        {
            let is_touched = outcome.touching > u32::from(target.mass > 0.0);
            let total = pull.acceleration + outcome.pull.acceleration;
            if !T::IS_DOUBLE && (is_touched || !self.is_sharp(target, outcome, total)) {
                spoilt |= 1 << i;
                continue;
            }
            *pull += outcome.pull;
            if is_touched && MODE == FIELD {
                pull.depth += self.depth_of_touching(sources, target);
            }
        }
        if spoilt != 0 {
            self.mend::<T, MODE>(batch, sources, targets, pulls, spoilt);
        }
    }

    /// Sums with more care for the targets that have a bit in `spoilt`.
    #[cold]
    fn mend<T: Real, const MODE: u8>(
        &self,
        batch: &mut Batch<T>,
        sources: &[Sources<'_>],
        targets: &[Point],
        pulls: &mut [Pull],
        spoilt: u64,
    ) {
        let places = || (0..targets.len()).filter(|i| spoilt >> i & 1 == 1);
        let (targets, mut mended): (Vec<Point>, Vec<Pull>) =
            places().map(|i| (targets[i], pulls[i])).unzip();
        match self.finer::<T>() {
            Some(finer) => finer.sum::<T, MODE>(batch, sources, &targets, &mut mended),
            None => self.sum::<f64, MODE>(&mut Batch::default(), sources, &targets, &mut mended),
        }
        places().zip(mended).for_each(|(i, pull)| pulls[i] = pull);
    }

    /// Adds the `sources` to the `outcomes` of the `targets`, unchecked.
    #[inline(never)]
    pub fn run<T: Real, const MODE: u8>(
        &self,
        batch: &mut Batch<T>,
        sources: &[Sources<'_>],
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        let (frame, mut remaining) = (self.frame::<T>(), Remaining::all_of(sources));
        with_simd!(self.level, simd => while batch.load(&frame, &mut remaining) {
            self.run_batch::<T, _, MODE>(simd, batch, &frame, targets, outcomes);
        });
    }

    /// As [`run`](Self::run) for sources that are not targets, and adds the targets' field at each of
    /// those to the `reactions`.
    pub fn run_both_ways<T: Real>(
        &self,
        batch: &mut Batch<T>,
        sources: &[Sources<'_>],
        targets: &[Point],
        outcomes: &mut [Outcome],
        mut reactions: [&mut [f64]; 5],
    ) {
        let (frame, mut remaining, mut done) = (self.frame::<T>(), Remaining::all_of(sources), 0);
        let factor = if self.is_rough::<T>() { 1.0 } else { T::CUBE_FACTOR };
        with_simd!(self.level, simd => while batch.load(&frame, &mut remaining) {
            self.run_batch::<T, _, MUTUAL>(simd, batch, &frame, targets, outcomes);
            batch.unload(factor, reactions.each_mut().map(|sums| &mut sums[done..]));
            done += batch.len;
        });
    }

    #[inline(always)]
    fn run_batch<T: Real, S: Simd, const MODE: u8>(
        &self,
        simd: S,
        batch: &mut Batch<T>,
        frame: &Frame,
        targets: &[Point],
        outcomes: &mut [Outcome],
    ) {
        if self.is_rough::<T>() {
            return batch.run_roughly::<S, MODE>(simd, frame, targets, outcomes);
        }
        for (target, outcome) in targets.iter().zip(outcomes) {
            batch.run_finely::<S, MODE>(simd, frame, target, outcome);
        }
    }

    /// Whether a sum in `f32` can be trusted with a target's `total` acceleration. It cannot where a
    /// neighbour is very close, or where forces cancel.
    #[inline]
    pub fn is_sharp(&self, target: &Point, outcome: &Outcome, total: Vector3<f64>) -> bool {
        const ROUNDING: f64 = f32::EPSILON as f64;
        let place = (target.position - self.frame.origin) * self.frame.scaling.length;
        // Positions are rounded in proportion to their distance from the origin, and each force errs in
        // proportion to itself. The forces' squares add up to less than `steepest` times the depth.
        let error =
            if self.is_rough { rough::error(self.frame.is_softened) } else { 4.0 * ROUNDING };
        let of_places = (2.0 * ROUNDING).powi(2) * outcome.steepest * place.norm_squared();
        let squared = outcome.steepest * (of_places + error * error * outcome.pull.depth);
        let total = total.norm_squared();
        let total = if total > self.ceiling { self.ceiling } else { total };
        // The sum of the forces' sizes is about the depth over the sources' distance.
        let Frame { kernel, scaling, is_softened, .. } = self.frame;
        let distance = self.span.max(target.softening * kernel.reach()) * scaling.length;
        let is_biased = self.is_rough
            && is_softened
            && (rough::BIAS * outcome.pull.depth).powi(2)
                > (self.tolerance * distance).powi(2) * total;
        squared <= (0.5 * self.tolerance).powi(2) * total && !is_biased && outcome.pull.is_finite()
    }

    /// Other sources that lie exactly on a target exert no force, but deepen its potential by this.
    #[cold]
    fn depth_of_touching(&self, sources: &[Sources<'_>], target: &Point) -> f64 {
        let (scaling, mut itself) = (self.frame.scaling, Some((target.mass, target.softening)));
        let square =
            |source: &Point| ((source.position - target.position) * scaling.length).norm_squared();
        let sources = sources.iter().flat_map(|Sources { points, ranges }| {
            ranges.iter().flat_map(Range::clone).map(|i| points.at(i as usize))
        });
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
