//! One evaluation for bodies that the host holds: there, solved, and back.
//!
//! Gravity is linear, so more points than the card's arrays hold go in pieces, two at a time.

use std::time::{Duration, Instant};

use orrery_core::Vector3;
use rayon::prelude::*;

use super::{
    super::{
        CardError, Gravity, GravitySettings, Plan,
        points::{Point, Points},
        problem::Problem,
        survey::CHUNK,
    },
    FIRST_WORDS, Lattice, Placed, Request, Solver,
};
use crate::{
    Field, Targets,
    card::{Array, Commands, Context},
};

/// The level of the points that are no targets.
const IDLE: u8 = 1;

/// A problem's bodies, and after them its targets if those are other points, dealt out like cards.
/// So each piece is a thinner copy of the whole, and their pulls do not cancel.
pub(super) struct Visit<'a> {
    problem: &'a Problem<'a>,
    lattice: Lattice,
    pieces: usize,
    /// Zero for the targets. Empty if all points are.
    levels: Vec<u8>,
}

impl<'a> Visit<'a> {
    /// For a card that holds at `most` so many points, which may go as far as `margin`.
    pub fn new(problem: &'a Problem<'a>, margin: f64, most: usize) -> Self {
        let count = problem.point_count();
        let pieces = if count <= most { 1 } else { count.div_ceil(most / 2) };
        let lattice = Lattice::new(problem, margin);
        let mut visit = Self { problem, lattice, pieces, levels: Vec::new() };
        if !matches!(problem.targets, Targets::All) {
            let mut levels = vec![IDLE; count];
            (0..problem.targets().len()).for_each(|target| levels[visit.point_of(target)] = 0);
            visit.levels = levels;
        }
        visit
    }

    fn point_of(&self, target: usize) -> usize {
        self.problem.targets.body(target).unwrap_or(self.problem.bodies.len() + target)
    }

    fn len_of(&self, piece: usize) -> usize {
        (self.problem.point_count() - piece).div_ceil(self.pieces)
    }

    fn level(&self, piece: usize, i: usize) -> u8 {
        self.levels.get(piece + i * self.pieces).copied().unwrap_or_default()
    }

    /// Puts the piece of the `targets` on the card, and after it that of the `sources` if it is
    /// another. Only the sources have mass.
    pub fn place(
        &self,
        context: &Context,
        [targets, sources]: [usize; 2],
    ) -> Result<Placed, CardError> {
        let Self { problem, lattice, pieces, .. } = self;
        let (bodies, others, own) =
            (Points::of(problem.bodies), problem.targets(), self.len_of(targets));
        let member = |piece: usize, i: usize| match piece + i * pieces {
            body if body < bodies.len() => bodies.at(body),
            other => others.at(other - bodies.len()),
        };
        let point = |i: usize| -> Point {
            match i.checked_sub(own) {
                None => member(targets, i).at_home(targets == sources),
                Some(i) => member(sources, i),
            }
        };
        let count = if targets == sources { own } else { own + self.len_of(sources) };
        let (coarse, fine) = (|i| lattice.coarse(&point(i)), |i| lattice.fine(&point(i)));
        let mut placed = Placed::new(context, lattice, count, coarse, fine)?;
        if count > own || !self.levels.is_empty() {
            let level = |i| if i < own { self.level(targets, i) } else { IDLE };
            placed.levels = Array::from_fn(context, count, |i| level(i).into())?;
        }
        Ok(placed)
    }

    /// The pulls of all the pieces on one, each found `repeat` times. The least times add to `spent`.
    fn pulls_on(
        &self,
        piece: usize,
        solver: &mut Solver,
        (request, repeat): (Request, u32),
        spent: &mut Duration,
    ) -> Result<Vec<[f32; 4]>, CardError> {
        let (context, len) = (solver.context.clone(), self.len_of(piece));
        let active = (0..len).into_par_iter().filter(|&i| self.level(piece, i) == 0).count();
        let mut pulls: Vec<[f32; 4]> = Vec::new();
        for sources in (0..self.pieces).filter(|_| active > 0) {
            let bodies = self.place(&context, [piece, sources])?;
            let (request, mut least) = (request.among(bodies.len(), active, 0), Duration::MAX);
            context.wait()?;
            for _ in 0..repeat {
                let (began, mut words) = (Instant::now(), FIRST_WORDS);
                solver.solve(&mut Commands::new(&context), &bodies, &request, &mut words)?;
                least = least.min(began.elapsed());
            }
            *spent += least;
            let mut more = bodies.field.to_vec(&context)?;
            more.truncate(len);
            let (sums, earlier) = (more.as_flattened_mut(), pulls.as_flattened());
            sums.par_iter_mut().zip(earlier).for_each(|(sum, earlier)| *sum += earlier);
            pulls = more;
        }
        Ok(pulls)
    }

    /// Fills the `field`, which has room for the targets, and returns the time without the transfers.
    fn solve(
        &self,
        solver: &mut Solver,
        (mut request, repeat): (Request, u32),
        field: &mut Field,
    ) -> Result<Duration, CardError> {
        if self.pieces > 1 {
            // Each piece errs relative to its own pull, which is noisier than the sum.
            request.tolerance =
                GravitySettings::TIGHTEST_GPU_TOLERANCE.max(request.tolerance / 2.0);
        }
        let mut spent = Duration::ZERO;
        let pulls: Vec<_> = solver.context.clone().guard(|| {
            let pulls_on = |piece| self.pulls_on(piece, solver, (request, repeat), &mut spent);
            (0..self.pieces).map(pulls_on).collect()
        })?;
        let pull = |target| {
            let point = self.point_of(target);
            pulls[point % self.pieces][point / self.pieces].map(f64::from)
        };
        let (unit, potential_unit) =
            (self.lattice.acceleration_unit(), self.lattice.potential_unit);
        let accelerations = field.accelerations.span_mut();
        accelerations.par_update(|i, _| Vector3::from_row_slice(&pull(i)[..3]) * unit);
        let potentials = field.potentials.par_iter_mut().with_min_len(CHUNK).enumerate();
        potentials.for_each(|(i, potential)| *potential = 0.0 - pull(i)[3] * potential_unit);
        Ok(spent)
    }
}

impl Gravity {
    /// Fills the `field`, which has room for the targets. It is found `repeat` times, and the least
    /// time that this took without the transfers is returned.
    pub(in crate::gravity) fn solve_on_card(
        &mut self,
        problem: &Problem<'_>,
        plan: Plan,
        repeat: u32,
        field: &mut Field,
    ) -> Result<Duration, CardError> {
        let request = Request::new(self, plan);
        let solver = self.card_solver()?;
        Visit::new(problem, 0.0, solver.most_bodies()).solve(solver, (request, repeat), field)
    }
}

#[cfg(test)]
mod tests {
    use orrery_core::Vec3Array;

    use super::*;
    use crate::{
        Units,
        card::in_turn,
        gravity::{Device, Method},
        models::Plummer,
    };

    #[test]
    fn pieces_add_up_to_the_exact_sum() {
        let _turn = in_turn();
        let mut bodies = Plummer::henon(4001).softening(0.01).sample(&Units::NBODY, 1).unwrap();
        bodies.softenings_mut()[..1000].fill(0.2);
        let points = Vec3Array::from_fn(700, |i| bodies.positions().at(i) * 1.01);
        let solver = |device, method, tolerance| {
            let settings = GravitySettings { device, method, tolerance, ..Default::default() };
            Gravity::new(&Units::NBODY, settings).unwrap()
        };
        let mut exact = solver(Device::Cpu, Method::Direct, Some(0.0));
        // Every fourth body leaves half of the six pieces with no target.
        let some = Vec::from_iter((0..4001).step_by(4));
        for targets in [Targets::All, Targets::Bodies(&some), Targets::Points(points.span())] {
            let mut truth = Field::default();
            exact.evaluate(&bodies, targets, &mut truth).unwrap();
            for method in [Method::Direct, Method::Fmm] {
                let (mut card, mut field) =
                    (solver(Device::Gpu, method, Some(2e-2)), Field::default());
                let (problem, plan) = (card.problem(&bodies, targets).unwrap(), card.plan(&bodies));
                let (visit, request) = (Visit::new(&problem, 0.0, 1600), Request::new(&card, plan));
                assert_eq!(visit.pieces, 6);
                field.resize(truth.potentials.len());
                visit.solve(card.card_solver().unwrap(), (request, 1), &mut field).unwrap();
                let is_missed = |&i: &usize| {
                    let (found, wanted) = (field.accelerations.at(i), truth.accelerations.at(i));
                    assert!((field.potentials[i] / truth.potentials[i] - 1.0).abs() < 2e-2);
                    (found - wanted).norm() > 2e-2 * wanted.norm()
                };
                let count = truth.potentials.len();
                assert!((0..count).filter(is_missed).count() <= count / 100, "{method:?}");
            }
        }
    }
}
