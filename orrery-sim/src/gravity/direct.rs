//! The direct sum: every target with every source.

use fearless_simd::{Level, dispatch};
use orrery_core::{Vec3Span, Vector3};

use super::{
    pairs::{Batch, PairSum, Pull, Target},
    simd::Real,
};

/// The fewest pairs that are worth handing to another thread.
const PAIRS_A_TASK: usize = 1 << 16;

/// A direct sum over at least one source.
pub struct Direct<'a> {
    level: Level,
    pairs: PairSum<'a>,
    origin: Vector3<f64>,
}

impl<'a> Direct<'a> {
    pub fn new(level: Level, pairs: PairSum<'a>) -> Self {
        Self { level, pairs, origin: middle(pairs.sources.positions) }
    }

    /// Sets `pulls[i]` to the field of all the sources at `target(i)`.
    pub fn sum<T: Real, const FOURTH: bool>(
        &self,
        target: &(dyn Fn(usize) -> Target + Sync),
        pulls: &mut [Pull],
    ) {
        self.split_targets::<T, FOURTH>(0, target, pulls);
    }

    fn split_targets<T: Real, const FOURTH: bool>(
        &self,
        first: usize,
        target: &(dyn Fn(usize) -> Target + Sync),
        pulls: &mut [Pull],
    ) {
        let sources = self.pairs.sources.masses.len();
        if pulls.len() > PairSum::MAX_TARGETS && pulls.len() * sources > PAIRS_A_TASK {
            let middle = (pulls.len() / 2).next_multiple_of(PairSum::MAX_TARGETS);
            let (low, high) = pulls.split_at_mut(middle);
            rayon::join(
                || self.split_targets::<T, FOURTH>(first, target, low),
                || self.split_targets::<T, FOURTH>(first + middle, target, high),
            );
            return;
        }
        let batch = &mut Batch::default();
        let mut targets = [Target::default(); PairSum::MAX_TARGETS];
        for (number, pulls) in pulls.chunks_mut(PairSum::MAX_TARGETS).enumerate() {
            let targets = &mut targets[..pulls.len()];
            for (i, slot) in targets.iter_mut().enumerate() {
                *slot = target(first + number * PairSum::MAX_TARGETS + i);
            }
            self.run::<T, FOURTH>(batch, 0..sources as u32, targets, pulls);
        }
    }

    fn run<T: Real, const FOURTH: bool>(
        &self,
        batch: &mut Batch<T>,
        sources: std::ops::Range<u32>,
        targets: &[Target],
        pulls: &mut [Pull],
    ) {
        let Self { level, pairs, origin } = self;
        dispatch!(*level, simd => pairs.sum::<T, _, FOURTH>(simd, batch, &[sources], *origin, targets, pulls));
    }
}

/// A point among most of the `points`, whatever a few far ones do: the median of a sample.
fn middle(points: Vec3Span<'_>) -> Vector3<f64> {
    const SAMPLE: usize = 15;
    let median = |axis: &[f64]| {
        let mut sample: [f64; SAMPLE] = std::array::from_fn(|i| axis[i * axis.len() / SAMPLE]);
        *sample.select_nth_unstable_by(SAMPLE / 2, f64::total_cmp).1
    };
    points.components().map(median).into()
}
