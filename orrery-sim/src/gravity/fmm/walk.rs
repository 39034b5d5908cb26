//! The downward pass, which hands each target cell the sources that its parent could not use.
//!
//! Only targets are written to, each by one task and in an order that the trees fix. That is what
//! makes the result the same on any number of threads.

use std::{hint::select_unpredictable, ops::Range};

use fearless_simd::{Level, prelude::*};
use orrery_core::Vec3SpanMut;

use super::{
    super::{
        pairs::{Batch, MAX_TARGETS, PairSum},
        points::{Point, Points, Pull},
    },
    background::Background,
    far::{Local, Meeting, Multipoles},
    forecast::Expected,
    group::{Group, List, Spheres},
    judge::{Budget, Judge},
    stage::{Stage, Tally, cost},
    stand_ins::StandIns,
    tree::Cell,
};
use crate::gravity::vigil::Vigil;
use crate::simd::{MAX_LANES, Real, lanes, with_simd};

/// The fewest targets whose halves are given to different threads.
const TARGETS_A_TASK: usize = 512;
/// A member that is not divided further has sources opened down to this share of its own radius.
const FINAL_OPENING: f64 = 0.6;

/// Where the results go, in working units and in the order of the targets' tree.
pub struct Slots<'a> {
    pub accelerations: Vec3SpanMut<'a>,
    pub depths: &'a mut [f64],
    /// Empty, if the walk is the [whole](Stage::Whole) of the job.
    pub tallies: &'a mut [Tally],
}

impl Slots<'_> {
    fn split_at(self, middle: usize) -> [Self; 2] {
        let (accelerations, depths) =
            (self.accelerations.split_at(middle), self.depths.split_at_mut(middle));
        let tallies = self.tallies.split_at_mut(middle.min(self.tallies.len()));
        [
            Self { accelerations: accelerations.0, depths: depths.0, tallies: tallies.0 },
            Self { accelerations: accelerations.1, depths: depths.1, tallies: tallies.1 },
        ]
    }

    #[inline]
    pub fn at(&self, index: usize) -> Pull {
        Pull { acceleration: self.accelerations.at(index), depth: self.depths[index] }
    }

    #[inline]
    pub fn set(&mut self, index: usize, pull: Pull) {
        self.accelerations.set(index, pull.acceleration);
        self.depths[index] = pull.depth;
    }
}

/// A target whose field turned out too weak for the errors that were allowed.
#[derive(Clone, Copy)]
pub struct Doubt {
    /// Its place in the tree of targets.
    pub place: u32,
    /// What is now known of its field.
    pub expected: Expected,
}

/// The memory that one task works in.
pub struct Scratch<T> {
    pub queue: List<Meeting>,
    pub accepted: List<Meeting>,
    /// The sources that are summed pair by pair.
    pub near: List<Range<u32>>,
    /// The stand-ins that are.
    pub standing: List<Range<u32>>,
    /// Cells with too many sources for that, which need a closer look.
    pub crowded: List<u32>,
    pub batch: Batch<T>,
    pub targets: [Point; MAX_TARGETS],
    pub pulls: [Pull; MAX_TARGETS],
    pub doubts: Vec<Doubt>,
}

impl<T: Real> Scratch<T> {
    #[inline(never)]
    fn new() -> Box<Self> {
        let (queue, accepted, near, standing, crowded, batch, doubts) = Default::default();
        let (targets, pulls) = ([Point::default(); _], [Pull::default(); _]);
        Box::new(Self { queue, accepted, near, standing, crowded, batch, targets, pulls, doubts })
    }
}

/// A target cell, with all that its ancestors have left it.
pub struct Heir<'a, T, const LEN: usize> {
    pub own: u32,
    pub local: &'a Local<T, LEN>,
    /// The sources that were left to the members of its group, of which it is in `lane`.
    left: &'a [Meeting],
    /// The sources that act on those members through their stand-ins.
    replaced: &'a [Meeting],
    lane: usize,
    /// What its ancestors' groups have cost, for each of their targets.
    pub work: f32,
}

impl<T, const LEN: usize> Heir<'_, T, LEN> {
    /// Fills the `queue` with the sources that were left to this cell, to be met by these `lanes`.
    #[inline(always)]
    pub fn inherit(&self, lanes: u32, queue: &mut List<Meeting>) {
        queue.truncate(0);
        for meeting in self.left {
            queue.push_if(meeting.lanes >> self.lane & 1 == 1, Meeting { lanes, ..*meeting });
        }
    }

    /// The sources that act on this cell through their stand-ins.
    #[inline(always)]
    pub fn replaced(&self) -> impl Iterator<Item = u32> {
        self.replaced.iter().filter(|m| m.lanes >> self.lane & 1 == 1).map(|meeting| meeting.source)
    }
}

/// A group, and what its far field leaves to its members.
struct Estate<T, const LEN: usize> {
    group: Group,
    locals: [Local<T, LEN>; MAX_LANES],
    left: List<Meeting>,
    replaced: List<Meeting>,
    work: f32,
}

#[derive(Clone, Copy)]
pub struct Walk<'a, T, const P: usize, const LEN: usize> {
    pub level: Level,
    pub stage: Stage,
    pub sources: Multipoles<'a, T>,
    /// Of the trees that the sources are in.
    pub roots: &'a [u32],
    /// The sources, in their tree's order.
    pub bodies: Points<'a>,
    pub stand_ins: &'a StandIns,
    pub background: Option<&'a Background>,
    pub pairs: PairSum,
    pub cells: &'a [Cell],
    /// Fills a slice with the targets from some place on, in working units.
    pub fetch: &'a (dyn Fn(usize, &mut [Point]) + Sync),
    pub expected: &'a [Expected],
    /// The size that [`Group::of`] aims at.
    pub member_size: usize,
    pub budget: Budget,
    pub vigil: &'a Vigil<'a>,
}

impl<T: Real, const P: usize, const LEN: usize> Walk<'_, T, P, LEN> {
    /// Fills the `slots`, and returns the targets that are in doubt.
    pub fn run(&self, slots: Slots<'_>) -> Vec<Doubt> {
        if self.cells.is_empty() {
            return Vec::new();
        }
        let mut scratch = Scratch::new();
        let left = &Vec::from_iter(self.roots.iter().map(|&source| Meeting { source, lanes: 1 }));
        let local = &Local { terms: [T::default(); LEN], variance: 0.0 };
        let root = Heir { own: 0, local, left, replaced: &[], lane: 0, work: 0.0 };
        self.descend(&root, slots, &mut scratch);
        scratch.doubts
    }

    /// Finishes a target cell through a group of its descendants.
    fn descend(&self, heir: &Heir<'_, T, LEN>, slots: Slots<'_>, scratch: &mut Scratch<T>) {
        let group =
            Group::of(self.cells, heir.own, super::width::<T>(self.level), self.member_size);
        let mut estate = Box::new(Estate {
            group,
            locals: [*heir.local; _],
            left: List::default(),
            replaced: List::default(),
            work: heir.work,
        });
        with_simd!(self.level, simd => self.meet(simd, heir, &mut estate, scratch));
        let [judged, accepted] = [&scratch.queue, &scratch.accepted].map(|it| it.as_slice().len());
        estate.work += cost::of_group(judged, accepted, LEN) / slots.depths.len() as f32;
        self.visit(&estate, 0..group.members().len(), slots, scratch);
    }

    /// Finishes the members in some `lanes` of a group.
    fn visit(
        &self,
        estate: &Estate<T, LEN>,
        lanes: Range<usize>,
        slots: Slots<'_>,
        scratch: &mut Scratch<T>,
    ) {
        let Estate { group, locals, left, replaced, work } = estate;
        let cell = |lane| &self.cells[group.cell(lane)];
        if lanes.len() == 1 {
            let lane = lanes.start;
            let heir = Heir {
                own: group.cell(lane) as u32,
                local: &locals[lane],
                left: left.as_slice(),
                replaced: replaced.as_slice(),
                lane,
                work: *work,
            };
            return match group.is_final(cell(lane)) {
                true => self.finish(&heir, slots, scratch),
                false => self.descend(&heir, slots, scratch),
            };
        }
        let (middle, is_large) =
            (lanes.start + lanes.len() / 2, slots.depths.len() >= TARGETS_A_TASK);
        let [low, high] = slots.split_at((cell(middle).start - cell(lanes.start).start) as usize);
        if is_large {
            let whole_tasks = [low.depths.len(), high.depths.len()].into_iter();
            if !self.vigil.admits(whole_tasks.filter(|&len| len < TARGETS_A_TASK).sum()) {
                return;
            }
            let ((), doubts) = rayon::join(
                || self.visit(estate, lanes.start..middle, low, scratch),
                || {
                    let mut scratch = Scratch::new();
                    self.visit(estate, middle..lanes.end, high, &mut scratch);
                    scratch.doubts
                },
            );
            scratch.doubts.extend(doubts);
        } else {
            self.visit(estate, lanes.start..middle, low, scratch);
            self.visit(estate, middle..lanes.end, high, scratch);
        }
    }

    /// Deals with the sources of a group: each acts on a member, is opened, or is left to the member.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        heir: &Heir<'_, T, LEN>,
        estate: &mut Estate<T, LEN>,
        scratch: &mut Scratch<T>,
    ) {
        let (Scratch { queue, accepted, .. }, Estate { group, locals, left, replaced, .. }) =
            (scratch, estate);
        let parent = &self.cells[heir.own as usize];
        let spheres = Spheres::<T, S>::of(simd, self.cells, group, parent.centre);
        let bodies = lanes::<T, S>(simd, |lane| self.cells[group.cell(lane)].len() as f64);
        let mut judge = Judge::new(simd, self.budget, parent, spheres, bodies, |lane| {
            &self.expected[group.cell(lane)]
        });
        // A source is opened for a member that is smaller than it, and left to one that is larger.
        let opening =
            |lane| if group.is_final(&self.cells[group.cell(lane)]) { FINAL_OPENING } else { 1.0 };
        let opened_above = judge.spheres.radii * lanes::<T, S>(simd, opening);

        let finals = opened_above.simd_lt(judge.spheres.radii).to_bitmask() as u32;

        heir.inherit(group.lanes(), queue);
        accepted.truncate(0);
        let mut next = 0;
        while let Some(&Meeting { source, mut lanes }) = queue.as_slice().get(next) {
            next += 1;
            let cell = &self.sources.cells[source as usize];
            let verdict = judge.judge::<P>(simd, cell);
            if self.stand_ins.of(source).is_some() {
                // Members that are divided further hand the source down whole.
                let verdict_on_them = judge.judge_stand_ins(simd, cell, &verdict);
                let standing = lanes & verdict_on_them.acceptable;
                let (taking, leaving) = (standing & finals, standing & !finals);
                replaced.push_if(taking != 0, Meeting { source, lanes: taking });
                left.push_if(leaving != 0, Meeting { source, lanes: leaving });
                judge.accept(simd, &verdict_on_them, taking);
                lanes &= !standing;
            }
            let refusing = lanes & !verdict.acceptable;
            let smaller = opened_above.simd_lt(T::narrow(cell.radius.into())).to_bitmask() as u32;
            let opens = (refusing & smaller != 0) & !cell.is_leaf();
            // Members that could take a source that is opened take its children: their lanes are free.
            let (taking, leaving) = select_unpredictable(
                opens,
                (0, refusing & !smaller),
                (lanes & !refusing, refusing),
            );
            let children = cell.children(source);
            queue.extend_if(
                opens,
                children.map(|source| Meeting { source, lanes: lanes & !leaving }),
            );
            accepted.push_if(taking != 0, Meeting { source, lanes: taking });
            left.push_if(leaving != 0, Meeting { source, lanes: leaving });
            judge.accept(simd, &verdict, taking);
        }

        let mut fields = heir.local.shift::<S, P>(simd, parent, &judge.spheres);
        self.sources.apply::<S, P, P, LEN>(simd, &judge.spheres, accepted, &mut fields);
        for (lane, local) in locals[..group.members().len()].iter_mut().enumerate() {
            local.terms = std::array::from_fn(|term| fields[term][lane]);
            local.variance += judge.variance(lane);
        }
    }
}
