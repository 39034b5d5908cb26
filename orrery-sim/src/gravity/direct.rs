//! The direct sum: every target with every source.

use std::{
    ops::{Range, RangeInclusive},
    slice,
};

use orrery_core::{Vec3Span, Vector3};
use rayon::prelude::*;

use super::{
    pairs::{Batch, FIELD, MAX_TARGETS, Outcome, PairSum, Sources, combine},
    points::{Point, Points, Pull},
    vigil::Vigil,
};
use crate::simd::Real;

/// The fewest pairs that are worth handing to another thread.
const PAIRS_A_TASK: usize = 1 << 16;
/// The numbers of bodies for which each pair is used for both. Below, there is nothing to gain. Above,
/// the partial sums would take too much memory.
pub const MUTUAL_COUNTS: RangeInclusive<usize> = 2 * MAX_TARGETS..=1 << 17;

/// A direct sum over at least one source.
pub struct Direct<'a> {
    sources: Points<'a>,
    pairs: PairSum,
    vigil: Option<&'a Vigil<'a>>,
}

impl<'a> Direct<'a> {
    pub fn new(sources: Points<'a>, pairs: PairSum) -> Self {
        Self { sources, pairs: pairs.about(middle(sources.positions), f64::INFINITY), vigil: None }
    }

    /// The same sum, less the tiles of targets that the `vigil` does not admit.
    pub fn under(self, vigil: &'a Vigil<'a>) -> Self {
        Self { vigil: Some(vigil), ..self }
    }

    fn admits(&self, targets: usize) -> bool {
        self.vigil.is_none_or(|vigil| vigil.admits(targets))
    }

    fn within<'r>(&'r self, range: &'r Range<u32>) -> [Sources<'r>; 1] {
        [Sources { points: self.sources, ranges: slice::from_ref(range) }]
    }

    /// The field of all the sources at each `target(i)`, for `i` below `count`.
    pub fn sum<T: Real, const MODE: u8>(
        &self,
        count: usize,
        target: &(dyn Fn(usize) -> Point + Sync),
    ) -> Vec<Pull> {
        let sources = self.sources.len();
        // Smaller tiles copy the sources more often, but let a few targets use every thread.
        let tile = count.div_ceil(16).max(PAIRS_A_TASK / sources).clamp(4, MAX_TARGETS);
        let mut pulls = vec![Pull::default(); count];
        let (all, tiles) = (0..sources as u32, pulls.par_chunks_mut(tile).enumerate());
        tiles.with_min_len(PAIRS_A_TASK.div_ceil(tile * sources)).for_each_init(
            Batch::default,
            |batch, (number, pulls)| {
                if !self.admits(pulls.len()) {
                    return;
                }
                let targets = tile_of(|i| target(number * tile + i), pulls.len());
                self.pairs.sum::<T, MODE>(
                    batch,
                    &self.within(&all),
                    &targets[..pulls.len()],
                    pulls,
                );
            },
        );
        pulls
    }

    /// The field at each of the sources themselves.
    ///
    /// Each pair is used for both its bodies. The work is cut into a number of shares that depends only
    /// on the bodies, and each share has sums of its own, which are added up in a fixed order.
    pub fn sum_mutually<T: Real>(&self) -> Vec<Pull> {
        let (sources, count) = (self.sources, self.sources.len());
        let shares = count.div_ceil(512).min(32);
        let sums = self.sum_shares::<T>(0..shares, shares);
        let checked = (0..count).into_par_iter().with_min_len(1024).map(|i| {
            let column = |column: usize| sums[column * count + i];
            let pull = Pull {
                acceleration: Vector3::new(column(0), column(1), column(2)),
                depth: column(3),
            };
            let outcome = Outcome { pull, steepest: column(4), touching: 0 };
            let is_blurred =
                !T::IS_DOUBLE && !self.pairs.is_sharp(&sources.at(i), &outcome, pull.acceleration);
            (pull, is_blurred || !pull.is_finite())
        });
        let (mut pulls, is_spoilt): (Vec<Pull>, Vec<bool>) = checked.unzip();
        let spoilt: Vec<usize> = (0..count).filter(|&i| is_spoilt[i]).collect();
        let target = &|i: usize| sources.at(spoilt[i]);
        let mended = match self.pairs.finer::<T>() {
            Some(pairs) => Self { pairs, ..*self }.sum::<T, FIELD>(spoilt.len(), target),
            None => self.sum::<f64, FIELD>(spoilt.len(), target),
        };
        spoilt.into_iter().zip(mended).for_each(|(i, pull)| pulls[i] = pull);
        pulls
    }

    /// The sums of `some` of the `shares`. Halves are added as they end, while they are in the cache,
    /// and so few are held at once.
    fn sum_shares<T: Real>(&self, some: Range<usize>, shares: usize) -> Vec<f64> {
        if some.len() == 1 {
            return self.sum_share::<T>(some.start, shares);
        }
        let (count, middle) = (self.sources.len(), some.start.midpoint(some.end));
        let (mut sums, others) = rayon::join(
            || self.sum_shares::<T>(some.start..middle, shares),
            || self.sum_shares::<T>(middle..some.end, shares),
        );
        for (column, (sums, others)) in sums.chunks_mut(count).zip(others.chunks(count)).enumerate()
        {
            sums.iter_mut()
                .zip(others)
                .for_each(|(sum, &other)| *sum = combine(column, *sum, other));
        }
        sums
    }

    /// The five columns of sums of one of the `shares`: some tiles of bodies, each with itself and all
    /// later bodies.
    fn sum_share<T: Real>(&self, share: usize, shares: usize) -> Vec<f64> {
        let (pairs, count) = (&self.pairs, self.sources.len());
        let (batch, mut all) = (&mut Batch::<T>::default(), vec![0.0; 5 * count]);
        let mut columns = all.chunks_mut(count);
        let mut sums = [(); 5].map(|()| columns.next().unwrap_or_default());
        // Early tiles have the most partners, so tiles are dealt out forward and backward in turn.
        let rounds = (0..).step_by(2 * shares);
        let tiles = rounds.flat_map(|round| [round + share, round + 2 * shares - 1 - share]);
        for start in tiles.map(|tile| tile * MAX_TARGETS).take_while(|&start| start < count) {
            let (end, len) = (count.min(start + MAX_TARGETS), MAX_TARGETS.min(count - start));
            if !self.admits(len) {
                break;
            }
            let targets = &tile_of(|i| self.sources.at(start + i), len)[..len];
            let (own, outcomes) =
                (start as u32..end as u32, &mut [Outcome::default(); MAX_TARGETS][..len]);
            pairs.run::<T, FIELD>(batch, &self.within(&own), targets, outcomes);
            let (later, reactions) =
                (end as u32..count as u32, sums.each_mut().map(|s| &mut s[end..]));
            pairs.run_both_ways(batch, &self.within(&later), targets, outcomes, reactions);
            for (i, &mut Outcome { pull: Pull { acceleration: a, depth }, steepest, touching }) in
                (start..).zip(outcomes)
            {
                let depth = if touching > 1 { f64::NAN } else { depth };
                for (column, term) in [a.x, a.y, a.z, depth, steepest].into_iter().enumerate() {
                    sums[column][i] = combine(column, sums[column][i], term);
                }
            }
        }
        all
    }
}

/// The first `count` targets, and then arbitrary ones.
fn tile_of(target: impl Fn(usize) -> Point, count: usize) -> [Point; MAX_TARGETS] {
    std::array::from_fn(|i| if i < count { target(i) } else { Point::default() })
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
