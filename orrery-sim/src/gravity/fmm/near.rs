//! The end of the downward pass: the field at each point of a small target cell.

use std::ops::Range;

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::{
    super::{
        pairs::{FIELD, MAX_TARGETS, Sources},
        points::Pull,
    },
    far::Meeting,
    group::Spheres,
    judge::Judge,
    stage::{Stage, Tally, cost},
    walk::{Doubt, Heir, Scratch, Slots, Walk},
};
use crate::simd::{Lanes, Real, splat, with_simd};

/// A source cell is crowded if it has more bodies than this many members of a group.
const CROWD: usize = 3;

impl<T: Real, const P: usize, const LEN: usize> Walk<'_, T, P, LEN> {
    /// Fills the `slots` of a target cell that is not divided further.
    pub fn finish(&self, heir: &Heir<'_, T, LEN>, mut slots: Slots<'_>, scratch: &mut Scratch<T>) {
        let (cell, expected) = (&self.cells[heir.own as usize], &self.expected[heir.own as usize]);
        scratch.near.truncate(0);
        scratch.crowded.truncate(0);
        heir.inherit(0, &mut scratch.queue);
        for &Meeting { source: index, .. } in scratch.queue.as_slice() {
            let source = &self.sources.cells[index as usize];
            let is_crowded = source.len() > CROWD * self.member_size;
            scratch.near.push_if(!is_crowded, source.start..source.end);
            scratch.crowded.push_if(is_crowded, index);
        }
        scratch.standing.truncate(0);
        for stand_ins in heir.replaced().filter_map(|source| self.stand_ins.of(source)) {
            scratch.standing.push_if(true, stand_ins);
        }
        let shared = [&scratch.near, &scratch.standing].map(|list| list.as_slice().len());
        let width = super::width::<T>(self.level);
        // Each vector of targets opens crowded cells in its own way, and so has its own near field.
        let at_once = if scratch.crowded.as_slice().is_empty() { MAX_TARGETS } else { width };
        let pairs = self.pairs.about(cell.centre, cell.radius.into());
        let pairs =
            if self.stage == Stage::First { pairs.within(expected.acceleration) } else { pairs };

        for first in (0..cell.len()).step_by(at_once) {
            let (place, count) = (cell.start as usize + first, at_once.min(cell.len() - first));
            (self.fetch)(place, &mut scratch.targets[..count]);
            scratch.near.truncate(shared[0]);
            scratch.standing.truncate(shared[1]);
            let variance =
                with_simd!(self.level, simd => self.far_field(simd, heir, count, scratch));

            let variance = match self.stage {
                Stage::Whole => variance,
                _ => self.enter(heir, first..first + count, variance, &mut slots, scratch),
            };

            let Scratch { near, standing, batch, targets, pulls, doubts, .. } = scratch;
            let sources = [
                Sources { points: self.bodies, ranges: near.as_slice() },
                Sources { points: self.stand_ins.points(), ranges: standing.as_slice() },
            ];
            let pulls = &mut pulls[..count];
            if let Some(background) = self.background {
                background.add_to(&targets[..count], pulls);
            }
            if self.stage != Stage::Last || sources.iter().any(|it| !it.ranges.is_empty()) {
                pairs.sum::<T, FIELD>(batch, &sources, &targets[..count], pulls);
            }
            for (i, pull) in pulls.iter().enumerate() {
                slots.set(first + i, *pull);
                let doubt = match self.stage {
                    Stage::First => None,
                    // A source was lacking, so the pull says nothing of what to expect.
                    Stage::Last if variance == f64::INFINITY => Some(*expected),
                    _ => self.budget.review(pull, expected, variance),
                };
                if let Some(expected) = doubt {
                    doubts.push(Doubt { place: (place + i) as u32, expected });
                }
            }
        }
    }

    /// Enters the work and the `variance` of the scratch targets in their `own` slots, and adds any
    /// earlier stage's field to their pulls. Returns the variance so far.
    fn enter(
        &self,
        heir: &Heir<'_, T, LEN>,
        own: Range<usize>,
        variance: f64,
        slots: &mut Slots<'_>,
        scratch: &mut Scratch<T>,
    ) -> f64 {
        let Scratch { near, standing, crowded, queue, accepted, pulls, .. } = scratch;
        let mut work =
            heir.work + cost::of_target(near.as_slice().iter().chain(standing.as_slice()));
        if !crowded.as_slice().is_empty() {
            let [judged, accepted] = [queue, accepted].map(|list| list.as_slice().len());
            work += cost::of_sifting(judged, accepted, LEN) / own.len() as f32;
        }
        if self.stage == Stage::First {
            slots.tallies[own].fill(Tally::new(variance, work));
            return variance;
        }
        let mut earlier = 0.0;
        for (pull, index) in pulls.iter_mut().zip(own) {
            *pull += slots.at(index);
            earlier = slots.tallies[index].variance().max(earlier);
            slots.tallies[index].add_work(work);
        }
        earlier + variance
    }

    /// Puts the far field at the first `count` scratch targets in the scratch pulls, and returns
    /// the variance of its estimated errors.
    #[inline(always)]
    fn far_field<S: Simd>(
        &self,
        simd: S,
        heir: &Heir<'_, T, LEN>,
        count: usize,
        scratch: &mut Scratch<T>,
    ) -> f64 {
        let (cell, mut variance) = (&self.cells[heir.own as usize], heir.local.variance);
        for first in (0..count).step_by(Lanes::<T, S>::LEN) {
            let own = first..count.min(first + Lanes::<T, S>::LEN);
            let targets = &scratch.targets[own.clone()];
            let spheres = Spheres::at(simd, targets, self.budget.kernel, cell.centre);
            let mut fields = heir.local.shift::<S, 1>(simd, cell, &spheres);
            if !scratch.crowded.as_slice().is_empty() {
                let expected = &self.expected[heir.own as usize];
                let mut judge =
                    Judge::new(simd, self.budget, cell, spheres, splat::<T, S>(simd, 1.0), |_| {
                        expected
                    });
                if !self.sift(simd, &mut judge, own.len(), scratch) {
                    variance = f64::INFINITY;
                }
                self.sources.apply::<S, P, 1, LEN>(
                    simd,
                    &judge.spheres,
                    &scratch.accepted,
                    &mut fields,
                );
                variance += (0..own.len()).map(|lane| judge.variance(lane)).fold(0.0, f64::max);
            }
            for (lane, far) in scratch.pulls[own].iter_mut().enumerate() {
                let term = |term: usize| fields[term][lane].widen();
                *far =
                    Pull { acceleration: Vector3::new(term(1), term(2), term(3)), depth: term(0) };
            }
        }
        variance
    }

    /// Opens the crowded sources until each may act as a whole on all `count` targets, or is small.
    /// False if one that had to be opened is shut.
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        judge: &mut Judge<T, S>,
        count: usize,
        scratch: &mut Scratch<T>,
    ) -> bool {
        let Scratch { queue, accepted, near, standing, crowded, .. } = scratch;
        let lanes = (1 << count) - 1;
        queue.truncate(0);
        accepted.truncate(0);
        for &source in crowded.as_slice() {
            queue.push_if(true, Meeting { source, lanes });
        }
        let (mut next, mut is_complete) = (0, true);
        while let Some(&meeting) = queue.as_slice().get(next) {
            next += 1;
            let cell = &self.sources.cells[meeting.source as usize];
            let verdict = judge.judge::<P>(simd, cell);
            let acts = verdict.acceptable & lanes == lanes;
            if let Some(stand_ins) = self.stand_ins.of(meeting.source) {
                let verdict = match cell.is_shut() && !acts {
                    true => judge.judge_stand_ins_anywhere(simd, cell, &verdict),
                    false => judge.judge_stand_ins(simd, cell, &verdict),
                };
                if verdict.acceptable & lanes == lanes {
                    standing.push_if(true, stand_ins);
                    judge.accept(simd, &verdict, lanes);
                    continue;
                }
            }
            if cell.is_shut() & !acts {
                is_complete = false;
                continue;
            }
            // An expansion costs about as much as LEN² / 5 pairs.
            let is_small = cell.is_leaf() | (cell.len() * count <= LEN * LEN / 5);
            let children = cell.children(meeting.source);
            queue.extend_if(!acts & !is_small, children.map(|source| Meeting { source, lanes }));
            accepted.push_if(acts, meeting);
            near.push_if(!acts & is_small, cell.start..cell.end);
            judge.accept(simd, &verdict, lanes * u32::from(acts));
        }
        is_complete
    }
}
