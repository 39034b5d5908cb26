//! The stages of one evaluation on one of several ranks.
//!
//! The targets meet this rank's sources while cuttings of the others' trees arrive, and then those.
//! The few that are left in doubt go to every rank, and meet its whole tree there.

use std::{ops::Range, panic, thread};

use rayon::prelude::*;

use super::{
    super::{
        pairs::FIELD,
        points::{Point, PointArrays, Pull, Selection},
    },
    cutting::{Grove, add_tops},
    far::Multipoles,
    forecast::Expected,
    job::{Buffers, Job, RETRIES, least_in_cells, slots},
    judge::Budget,
    outline::Region,
    resize_in_parallel,
    stage::{Stage, Tally},
    tree::{Cell, Order, Tree},
    walk::{Doubt, Slots, Walk},
};
use crate::{Field, ranks::consecutive, simd::Real};

/// About how many pieces the others are told of a rank's sources, and of its targets. Among very many
/// ranks it is fewer, as every rank hears of all.
fn detail(ranks: usize) -> usize {
    (65_536 / ranks).clamp(32, 256)
}

impl Job<'_> {
    pub fn run_across<T: Real, const P: usize, const LEN: usize>(
        &self,
        buffers: &mut Buffers,
        multipoles: &mut Vec<T>,
        field: &mut Field,
    ) {
        let (ranks, wanted) = (&self.problem.ranks, self.part.targets);
        self.grow::<T, P, LEN>(buffers, multipoles);
        let Buffers { sources, sorted, stand_ins, targets, expected, places, tallies } = buffers;
        // What the others send is the peak of a rank's memory, and these are not needed until after it.
        *places = Vec::new();
        let own_cells = sources.cells.len();
        let tops = add_tops(ranks, &mut sources.cells, detail(ranks.count()));
        let (forest, sources_order) = (&sources.cells[..], &sources.order);
        let (cells, order) = match self.problem.is_mutual() {
            true => (&forest[..own_cells], sources_order),
            false => (&targets.cells[..], &targets.order),
        };
        let root = if own_cells > 0 { &[0][..] } else { &[] };
        self.forecast::<T>(forest, &[root, &tops].concat(), cells, expected);

        let points = sorted.points();
        let fetch = &|first, slots: &mut [Point]| self.fetch_wanted(points, order, first, slots);
        let whole = (&forest[..own_cells], &multipoles[..], points, &*stand_ins);
        let own = self.walk::<T, P, LEN>(whole, cells, fetch, expected);
        let own = Walk { roots: root, stage: Stage::First, ..own };
        resize_in_parallel(tallies, wanted.len());
        let doubts = self.walk_twice(own, (forest, &tops), field, tallies);
        self.settle_across(own, order, doubts, slots(field));
        self.deliver(order, places, sorted.scratch(wanted.len()), field);
    }

    /// Fills the `field` from the sources of the `own` walk and then from the other ranks', whose
    /// trees have these `tops`. Returns the targets that are in doubt.
    fn walk_twice<T: Real, const P: usize, const LEN: usize>(
        &self,
        own: Walk<'_, T, P, LEN>,
        tops: (&[Cell], &[u32]),
        field: &mut Field,
        tallies: &mut [Tally],
    ) -> Vec<Doubt> {
        let ranks = &self.problem.ranks;
        let most = tallies.len() / detail(ranks.count());
        let outline = if own.cells.is_empty() { Vec::new() } else { own.outline(0, most, tops) };
        let (regions, lengths) =
            ranks.concat(&Vec::from_iter(outline.into_iter().map(Region::to_numbers)));
        let abroad = Walk { budget: Budget { is_foreign: true, ..own.budget }, ..own };
        let outlines = Vec::from_iter(consecutive(lengths)).into_par_iter().enumerate();
        // A rank with no regions may still have stray targets, which must find this tree's root.
        let cuttings = outlines.map(|(rank, range)| match rank == ranks.rank() {
            true => Default::default(),
            false => abroad.cutting(&regions[range]),
        });
        let (cuttings, sources) = (cuttings.collect(), (own.sources, own.bodies, own.stand_ins));

        let grove = thread::scope(|scope| {
            let trade = scope.spawn(|| Grove::trade(ranks, cuttings, sources, P * P));
            own.run(Slots { tallies, ..slots(field) });
            trade.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        });
        let others = Walk {
            sources: Multipoles { cells: &grove.cells, terms: grove.multipoles(), ..own.sources },
            roots: &grove.roots,
            bodies: grove.bodies.points(),
            stand_ins: &grove.stand_ins,
            fetch: &|first, slots| {
                (own.fetch)(first, slots);
                slots.iter_mut().for_each(|slot| *slot = slot.at_home(false));
            },
            background: None,
            stage: Stage::Last,
            ..abroad
        };
        others.run(Slots { tallies, ..slots(field) })
    }

    /// Finds the field again at the targets in doubt, from what each rank's `own` walk makes of them.
    fn settle_across<T: Real, const P: usize, const LEN: usize>(
        &self,
        own: Walk<'_, T, P, LEN>,
        order: &Order,
        mut doubts: Vec<Doubt>,
        mut results: Slots<'_>,
    ) {
        let target = |doubt: &Doubt| self.part.targets.at(order.point(doubt.place as usize));
        let far = |doubt: &Doubt| {
            let (mut point, mut pull) = ([Point::default()], [Pull::default()]);
            (own.fetch)(doubt.place as usize, &mut point);
            own.background.inspect(|background| background.add_to(&point, &mut pull));
            pull[0]
        };
        // One more try, as the first may have failed only for lack of a source.
        for _ in 0..=RETRIES {
            let questions = doubts.iter().map(|doubt| {
                let ([x, y, z, softening, mass], [acceleration, depth, magnitudes]) =
                    (target(doubt).to_numbers(), doubt.expected.to_numbers());
                [x, y, z, softening, mass, acceleration, depth, magnitudes]
            });
            let mut sums = Vec::from_iter(doubts.iter().map(|doubt| (far(doubt), 0.0)));
            let were_any = self.problem.ranks.ask(
                &Vec::from_iter(questions),
                |all, home| self.answer(own, all, home),
                |doubt, [pull @ .., variance]: [f64; 5]| {
                    sums[doubt].0 += Pull::from_numbers(pull);
                    sums[doubt].1 += variance;
                },
            );
            if !were_any {
                return;
            }
            let reviewed = doubts.iter().zip(sums).filter_map(|(doubt, (pull, variance))| {
                results.set(doubt.place as usize, pull);
                let expected = self.budget.review(&pull, &doubt.expected, variance)?;
                Some(Doubt { expected, ..*doubt })
            });
            doubts = reviewed.collect();
        }
        let pulls =
            self.problem.sum_exactly::<FIELD>(self.level, doubts.len(), &|i| target(&doubts[i]));
        doubts.iter().zip(pulls).for_each(|(doubt, pull)| results.set(doubt.place as usize, pull));
    }

    /// The pull of this rank's sources on some targets in doubt, of which those in the range `home` are
    /// its own, and the variance of its errors.
    fn answer<T: Real, const P: usize, const LEN: usize>(
        &self,
        own: Walk<'_, T, P, LEN>,
        questions: &[[f64; 8]],
        home: Range<usize>,
    ) -> Vec<[f64; 5]> {
        let point = |(i, &[point @ .., _, _, _]): (usize, &[f64; 8])| {
            Point::from_numbers(point).at_home(home.contains(&i))
        };
        let (count, mut points, mut tree) =
            (questions.len(), PointArrays::default(), Tree::default());
        points.concat(&[questions.iter().enumerate().map(point).collect()]);
        let targets = Selection { points: points.points(), indices: None };
        self.plant::<T>(&mut tree, targets, &mut vec![0.0; count]);
        let expected = &least_in_cells(&tree, |place| {
            let [.., acceleration, depth, magnitudes] = questions[tree.order.point(place)];
            Expected { acceleration, depth, magnitudes }
        });
        let fetch = &|first, slots: &mut [Point]| self.fetch(targets, &tree.order, first, slots);
        let (mut field, mut tallies) = (Field::default(), vec![Tally::default(); count]);
        field.resize(count);
        let walk = Walk { cells: &tree.cells, fetch, expected, background: None, ..own };
        walk.run(Slots { tallies: &mut tallies, ..slots(&mut field) });

        let mut answers = vec![[0.0; 5]; count];
        for (place, tally) in tallies.iter().enumerate() {
            let [x, y, z] = field.accelerations.at(place).into();
            answers[tree.order.point(place)] = [x, y, z, field.potentials[place], tally.variance()];
        }
        answers
    }
}
