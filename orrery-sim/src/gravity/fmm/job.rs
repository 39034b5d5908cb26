//! The stages of one evaluation, in order.

use std::{
    slice,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use fearless_simd::Level;
use rayon::prelude::*;

use super::{
    super::{
        direct::Direct,
        pairs::FIELD,
        points::{Point, PointArrays, Points, Pull, Selection, fill},
        problem::Problem,
        survey::{Bounds, CHUNK, Scaling},
    },
    background::Background,
    far::Multipoles,
    forecast::{Expected, Forecast},
    group::List,
    judge::Budget,
    moments, resize_in_parallel,
    stage::{Stage, Tally},
    stand_ins::StandIns,
    tree::{Builder, Cell, Order, Tree},
    walk::{Doubt, Slots, Walk},
};
use crate::Field;
use crate::simd::Real;

/// How often targets in doubt are tried again before they get the exact sum.
pub const RETRIES: usize = 3;

#[derive(Default)]
pub struct Buffers {
    pub sources: Tree,
    /// The sources in their tree's order. Before and after they are needed, it is scratch space.
    pub sorted: PointArrays,
    pub stand_ins: StandIns,
    /// Not used where the targets are just the sources.
    pub targets: Tree,
    pub expected: Vec<Expected>,
    /// Where each target is in its tree.
    pub places: Vec<AtomicU32>,
    /// In the order of the targets' tree, and only among several ranks.
    pub tallies: Vec<Tally>,
}

impl Buffers {
    pub fn costs(&self) -> impl Iterator<Item = f32> {
        let places = self.places.iter().take(self.tallies.len());
        places.map(|place| self.tallies[place.load(Relaxed) as usize].work())
    }
}

/// Some of a problem's targets, and what acts on them.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub targets: Selection<'a>,
    pub sources: Selection<'a>,
    /// How many targets and sources all the ranks have in it.
    pub all_targets: usize,
    pub all_sources: usize,
    /// The field of the other sources.
    pub background: Option<&'a Background>,
    /// Round the targets and the sources.
    pub bounds: Bounds,
}

pub struct Job<'a> {
    pub level: Level,
    pub problem: &'a Problem<'a>,
    pub part: Part<'a>,
    pub budget: Budget,
    /// The [softening](super::layers::boundary) above which points have a subtree of their own.
    pub layer_boundary: Option<f64>,
    /// The most points in a leaf.
    pub leaf: usize,
    /// The size that [`Group::of`](super::group::Group::of) aims at.
    pub member_size: usize,
}

impl Job<'_> {
    /// Fills the `field` with expansions of order `P`, which have `LEN` terms.
    pub fn run<T: Real, const P: usize, const LEN: usize>(
        &self,
        buffers: &mut Buffers,
        multipoles: &mut Vec<T>,
        field: &mut Field,
    ) {
        if self.problem.ranks.are_several() {
            return self.run_across::<T, P, LEN>(buffers, multipoles, field);
        }
        self.grow::<T, P, LEN>(buffers, multipoles);
        let Buffers { sources, sorted, stand_ins, targets, expected, places, .. } = buffers;
        let Tree { cells, order } = if self.problem.is_mutual() { &*sources } else { &*targets };
        self.forecast::<T>(&sources.cells, &[0], cells, expected);

        let points = sorted.points();
        let fetch = &|first, slots: &mut [Point]| self.fetch_wanted(points, order, first, slots);
        let whole = (&sources.cells[..], &multipoles[..], points, &*stand_ins);
        let walk = self.walk::<T, P, LEN>(whole, cells, fetch, expected);
        let doubts = walk.run(slots(field));
        self.settle(walk, order, doubts, slots(field));
        self.deliver(order, places, sorted.scratch(order.len()), field);
    }

    /// Builds the trees, and all that is known of the sources' cells. A rank may lack either tree.
    pub fn grow<T: Real, const P: usize, const LEN: usize>(
        &self,
        Buffers { sources, sorted, stand_ins, targets, .. }: &mut Buffers,
        multipoles: &mut Vec<T>,
    ) {
        let Self { level, problem, .. } = *self;
        let (kernel, massive, wanted) = (problem.kernel, self.part.sources, self.part.targets);
        if problem.is_mutual() || wanted.len() == 0 {
            *targets = Tree::default();
        } else {
            self.plant::<T>(targets, wanted, sorted.scratch(wanted.len()));
        }
        if massive.len() == 0 {
            (*sources, *sorted, *stand_ins) = Default::default();
            return;
        }
        // The fewer the targets, the less a fine tree of sources is worth. Other ranks' meet it too.
        let meeting = wanted.len().max(self.part.all_targets.div_ceil(problem.ranks.count()));
        let coarseness = (massive.len() / meeting / 16).isqrt().clamp(1, 16);
        sources.build(massive, self.builder(self.leaf * coarseness), sorted.scratch(massive.len()));
        let index = |place| massive.index(sources.order.point(place));
        sorted.gather(massive.points, problem.scaling, massive.len(), index);
        let points = sorted.points();
        resize_in_parallel(multipoles, sources.cells.len() * P * P);
        moments::measure_sources::<T, P, LEN>(
            level,
            kernel,
            points,
            &mut sources.cells,
            multipoles,
        );
        stand_ins.build(&sources.cells, points);
    }

    /// Fills in what is `expected` in each of the `targets`, from the `sources` under these `roots`.
    pub fn forecast<T: Real>(
        &self,
        sources: &[Cell],
        roots: &[u32],
        targets: &[Cell],
        expected: &mut Vec<Expected>,
    ) {
        let Self { level, member_size, part: Part { background, .. }, .. } = *self;
        resize_in_parallel(expected, targets.len());
        if !targets.is_empty() {
            let forecast = Forecast { level, sources, roots, targets, background, member_size };
            forecast.fill::<T>(0, expected, &mut List::default());
        }
    }

    /// The walk of the target `cells` through one tree of sources.
    pub fn walk<'a, T: Real, const P: usize, const LEN: usize>(
        &'a self,
        (sources, terms, bodies, stand_ins): (&'a [Cell], &'a [T], Points<'a>, &'a StandIns),
        cells: &'a [Cell],
        fetch: &'a (dyn Fn(usize, &mut [Point]) + Sync),
        expected: &'a [Expected],
    ) -> Walk<'a, T, P, LEN> {
        let Self { level, problem, budget, member_size, .. } = *self;
        Walk {
            level,
            stage: Stage::Whole,
            sources: Multipoles { cells: sources, terms, kernel: problem.kernel },
            roots: &[0],
            bodies,
            stand_ins,
            background: self.part.background,
            pairs: problem
                .pair_sum(level, Scaling::NONE, budget.tolerance)
                .hastened(problem.survey.massive),
            cells,
            fetch,
            expected,
            member_size,
            budget,
            vigil: &problem.vigil,
        }
    }

    /// As [`fetch`](Self::fetch) for the job's own targets, which may be just the `sorted` sources.
    #[inline]
    pub fn fetch_wanted(
        &self,
        sorted: Points<'_>,
        order: &Order,
        first: usize,
        slots: &mut [Point],
    ) {
        match self.problem.is_mutual() {
            true => (first..).zip(slots).for_each(|(place, slot)| *slot = sorted.at(place)),
            false => self.fetch(self.part.targets, order, first, slots),
        }
    }

    fn builder(&self, leaf: usize) -> Builder {
        let Self { level, problem, layer_boundary, part: Part { bounds, .. }, .. } = *self;
        let (is_on_lattice, scaling) = (problem.ranks.are_several(), problem.scaling);
        Builder { level, bounds, is_on_lattice, layer_boundary, scaling, leaf }
    }

    /// Makes `tree` the tree of some `targets`.
    pub fn plant<T: Real>(&self, tree: &mut Tree, targets: Selection<'_>, scratch: &mut [f64]) {
        let Problem { kernel, scaling, .. } = *self.problem;
        tree.build(targets, self.builder(self.leaf), scratch);
        moments::measure_targets::<T>(self.level, kernel, targets, scaling, tree);
    }

    /// Fills `slots` with the `targets` from the place `first` on, in working units.
    pub fn fetch(&self, targets: Selection<'_>, order: &Order, first: usize, slots: &mut [Point]) {
        let Scaling { length, mass } = self.problem.scaling;
        for (place, slot) in (first..).zip(slots) {
            let point = targets.at(order.point(place));
            *slot = Point {
                position: point.position * length,
                softening: point.softening * length,
                mass: point.mass * mass,
            };
        }
    }

    /// Finds the field again at the targets in doubt, with what is now known of it.
    fn settle<T: Real, const P: usize, const LEN: usize>(
        &self,
        walk: Walk<'_, T, P, LEN>,
        order: &Order,
        mut doubts: Vec<Doubt>,
        mut results: Slots<'_>,
    ) {
        let wanted = self.part.targets;
        for _ in 0..RETRIES {
            if doubts.is_empty() {
                return;
            }
            let index = |doubt: &Doubt| wanted.index(order.point(doubt.place as usize)) as u32;
            let indices: Vec<u32> = doubts.iter().map(index).collect();
            let (targets, mut tree) =
                (Selection { indices: Some(&indices), ..wanted }, Tree::default());
            self.plant::<T>(&mut tree, targets, &mut vec![0.0; doubts.len()]);
            let sorted: Vec<Doubt> =
                (0..doubts.len()).map(|place| doubts[tree.order.point(place)]).collect();

            let mut again = Field::default();
            again.resize(sorted.len());
            let fetch =
                &|first, slots: &mut [Point]| self.fetch(targets, &tree.order, first, slots);
            let expected = &least_in_cells(&tree, |place| sorted[place].expected);
            doubts = Walk { cells: &tree.cells, fetch, expected, ..walk }.run(slots(&mut again));
            doubts.iter_mut().for_each(|doubt| doubt.place = sorted[doubt.place as usize].place);
            for (i, doubt) in sorted.iter().enumerate() {
                let pull =
                    Pull { acceleration: again.accelerations.at(i), depth: again.potentials[i] };
                results.set(doubt.place as usize, pull);
            }
        }
        let target = |i: usize| {
            let mut point = [Point::default()];
            (walk.fetch)(doubts[i].place as usize, &mut point);
            point[0]
        };
        let direct = Direct::new(walk.bodies, walk.pairs);
        for (i, mut pull) in direct.sum::<f64, FIELD>(doubts.len(), &target).into_iter().enumerate()
        {
            if let Some(background) = walk.background {
                background.add_to(&[target(i)], slice::from_mut(&mut pull));
            }
            results.set(doubts[i].place as usize, pull);
        }
    }

    /// Puts the `field` into the user's order and units.
    pub fn deliver(
        &self,
        order: &Order,
        places: &mut Vec<AtomicU32>,
        scratch: &mut [f64],
        field: &mut Field,
    ) {
        resize_in_parallel(places, order.len());
        let all = (0..order.len()).into_par_iter().with_min_len(CHUNK);
        all.for_each(|place| places[order.point(place)].store(place as u32, Relaxed));
        let (acceleration, potential) =
            (self.problem.acceleration_unit(), -self.problem.potential_unit());
        let [x, y, z] = field.accelerations.span_mut().components();
        for (values, unit) in [
            (x, acceleration),
            (y, acceleration),
            (z, acceleration),
            (&mut field.potentials, potential),
        ] {
            fill(scratch, |place| values[place] * unit);
            fill(values, |target| scratch[places[target].load(Relaxed) as usize]);
        }
    }
}

pub fn slots(field: &mut Field) -> Slots<'_> {
    Slots {
        accelerations: field.accelerations.span_mut(),
        depths: &mut field.potentials,
        tallies: &mut [],
    }
}

/// For each cell of a `tree`, the least that is `expected` at any of its places.
pub fn least_in_cells(tree: &Tree, expected: impl Fn(usize) -> Expected) -> Vec<Expected> {
    let mut least = vec![Expected::default(); tree.cells.len()];
    for (own, cell) in tree.cells.iter().enumerate().rev() {
        least[own] = if cell.is_leaf() {
            cell.points().map(&expected).reduce(Expected::least).unwrap_or_default()
        } else {
            let [first, second] = cell.children(own as u32);
            least[first as usize].least(least[second as usize])
        };
    }
    least
}
