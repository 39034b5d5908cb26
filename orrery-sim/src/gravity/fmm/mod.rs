//! The fast multipole method. `docs/gravity.md` explains how its stages fit together.

mod across;
mod background;
mod cutting;
pub(super) mod expansion;
mod far;
pub(super) mod forecast;
mod group;
mod job;
pub(super) mod judge;
mod layers;
mod moments;
mod momentum;
mod near;
mod outline;
mod patch;
mod sort;
mod stage;
mod stand_ins;
mod tree;
mod walk;

use fearless_simd::{Level, Simd, SimdBase};
use rayon::prelude::*;

use super::{
    Kernel, Plan, Precision,
    pairs::FIELD,
    points::Selection,
    problem::Problem,
    survey::{Bounds, CHUNK, Interval},
};
use crate::simd::{Lanes, Real, with_simd};
use crate::{Field, Targets};
use background::Background;
use job::{Buffers, Job, Part};
use judge::Budget;
use patch::{Cover, PAIR_COST, Patch};

/// The memory that one evaluation leaves to the next. No result depends on what it holds.
#[derive(Default)]
pub struct Fmm {
    buffers: Buffers,
    single: Vec<f32>,
    double: Vec<f64>,
}

/// The fitted settings for one order of expansion.
pub(super) struct Tuning {
    /// The tolerance at which the order is at its best.
    home: f64,
    /// [`Budget::allowance`] over the tolerance, there.
    allowance: f64,
    dominance: f64,
    inset: f32,
    leaf: usize,
    member_size: usize,
}

pub(super) const FOURTH: Tuning =
    Tuning { home: 1e-2, allowance: 0.55, dominance: 100.0, inset: 0.8, leaf: 16, member_size: 24 };
pub(super) const SIXTH: Tuning =
    Tuning { home: 1e-3, allowance: 0.43, dominance: 20.0, inset: 0.0, leaf: 20, member_size: 32 };
const TENTH: Tuning =
    Tuning { home: 1e-6, allowance: 0.2, dominance: 10.0, inset: 0.0, leaf: 32, member_size: 48 };

/// [`Budget::total`] over the tolerance.
const TOTAL: f64 = 1.5;

/// The tightest tolerance at which [`FOURTH`] is the faster order.
pub(super) const FOURTH_DOWN_TO: f64 = 8e-3;
/// The least share of their allowance that errors are held to.
const MOST_CAUTION: f64 = 0.35;

/// The share of their allowance that errors are held to among this many bodies. Among few a single
/// unlucky cell decides the 99th percentile, and care costs little.
pub(super) fn caution_among(count: usize) -> f64 {
    (count as f64 / 3000.0).clamp(MOST_CAUTION, 1.0)
}

impl Tuning {
    pub(super) fn budget(&self, kernel: Kernel, tolerance: f64, caution: f64) -> Budget {
        let Self { home, allowance, dominance, inset, .. } = *self;
        // At a fixed order, a tighter tolerance means more meetings, each of which must err less.
        let allowance = tolerance * allowance * (tolerance / home).powf(0.3).min(1.5);
        let (allowance, total) = (caution * allowance, caution * TOTAL * tolerance);
        Budget { kernel, tolerance, allowance, total, dominance, inset, is_foreign: false }
    }

    fn job<'a>(
        &self,
        level: Level,
        problem: &'a Problem<'a>,
        part: Part<'a>,
        tolerance: f64,
    ) -> Job<'a> {
        // Sparse targets make cells that are large beside the sources, whose errors are underestimated.
        let density = (part.all_targets as f64 / part.all_sources as f64 / 0.3).min(1.0);
        let mut caution = (density.powf(0.6) * caution_among(problem.all_bodies)).max(MOST_CAUTION);
        if problem.ranks.are_several() {
            // Small domains cut many cells into odd shapes, which err more.
            let share =
                part.all_sources.max(part.all_targets) as f64 / problem.ranks.count() as f64;
            caution *= (share / 1e5).powf(0.15).clamp(0.5, 1.0);
        }
        let Interval { low, high } = problem.survey.softenings;
        let layer_boundary =
            (low < high).then(|| layers::boundary(part.sources, problem.kernel)).flatten();
        if layer_boundary.is_some() {
            // The coarse layer's cells are large beside the fine one's, as those of sparse targets are.
            caution = (0.85 * caution).max(MOST_CAUTION);
        }
        let member_size = (self.member_size as f64 * density.sqrt().max(0.5)) as usize;
        let budget = self.budget(problem.kernel, tolerance, caution);
        Job { level, problem, part, budget, layer_boundary, leaf: self.leaf, member_size }
    }
}

/// The share of the tolerance that a background may use.
const BACKGROUND_SHARE: f64 = 0.3;

impl Fmm {
    /// Fills the `field`, which has room for the targets.
    pub fn solve(&mut self, level: Level, problem: &Problem<'_>, plan: Plan, field: &mut Field) {
        let whole = Part {
            targets: problem.targets(),
            sources: problem.sources(),
            all_targets: problem.all_targets,
            all_sources: problem.survey.massive,
            background: None,
            bounds: problem.bounds,
        };
        let tolerance = plan.tolerance.unwrap_or_default();
        let mut solver =
            Solver { memory: self, level, problem, whole, precision: plan.precision, tolerance };
        match (plan.precision == Precision::Single)
            .then(|| Cover::find(problem, tolerance))
            .flatten()
        {
            Some(cover) => solver.run_patches(cover, field),
            None => solver.run(whole, field),
        }
        if !problem.ranks.any(!matches!(problem.targets, Targets::All)) {
            let masses = problem.bodies.masses();
            momentum::cancel_net_force(masses, &mut field.accelerations, &problem.ranks);
        }
    }

    /// The work of each target, which is measured only among several ranks.
    pub fn costs(&self) -> impl Iterator<Item = f32> {
        self.buffers.costs()
    }

    pub fn forget_costs(&mut self) {
        self.buffers.tallies.clear();
    }
}

struct Solver<'a> {
    memory: &'a mut Fmm,
    level: Level,
    problem: &'a Problem<'a>,
    whole: Part<'a>,
    precision: Precision,
    tolerance: f64,
}

impl Solver<'_> {
    /// Fills the `field`, which has room for the targets of the `part`.
    fn run(&mut self, part: Part<'_>, field: &mut Field) {
        let Fmm { buffers, single, double } = self.memory;
        let job = |tuning: Tuning| tuning.job(self.level, self.problem, part, self.tolerance);
        match (self.precision, self.tolerance) {
            (Precision::Single, FOURTH_DOWN_TO..) => {
                job(FOURTH).run::<f32, 4, 25>(buffers, single, field)
            }
            (Precision::Single, _) => job(SIXTH).run::<f32, 6, 49>(buffers, single, field),
            (Precision::Double, 1e-4..) => job(SIXTH).run::<f64, 6, 49>(buffers, double, field),
            (Precision::Double, _) => job(TENTH).run::<f64, 10, 121>(buffers, double, field),
        }
    }

    /// Fills in the `field` at the targets of the `part` that have these `numbers`.
    fn run_some(&mut self, part: Part<'_>, numbers: &[u32], field: &mut Field) {
        let index = |&number: &u32| part.targets.index(number as usize) as u32;
        let (indices, mut found) = (Vec::from_iter(numbers.iter().map(index)), Field::default());
        found.resize(numbers.len());
        let targets = Selection { indices: Some(&indices), ..part.targets };
        let all_targets = self.problem.ranks.sum(numbers.len());
        self.run(Part { targets, all_targets, ..part }, &mut found);
        for (i, &number) in numbers.iter().enumerate() {
            field.accelerations.set(number as usize, found.accelerations.at(i));
            field.potentials[number as usize] = found.potentials[i];
        }
    }

    fn run_patches(&mut self, Cover { patches, mut strays }: Cover, field: &mut Field) {
        for patch in patches {
            strays.extend(self.run_patch(patch, field));
        }
        let (problem, left) = (self.problem, self.problem.ranks.sum(strays.len()));
        if left as f64 * PAIR_COST > 1.0 {
            self.run_some(self.whole, &strays, field);
        } else if left > 0 {
            let target = |i: usize| self.whole.targets.at(strays[i] as usize);
            let pulls = match problem.ranks.are_several() {
                true => problem.sum_exactly::<FIELD>(self.level, strays.len(), &target),
                false => problem.with_direct(self.level, self.tolerance, |direct| {
                    direct.sum::<f32, FIELD>(strays.len(), &target)
                }),
            };
            problem.store(strays.iter().map(|&number| number as usize).zip(pulls), field);
        }
        // Those that are left are of the last part alone.
        self.memory.forget_costs();
    }

    /// Fills in the `field` in a `patch`, and returns the targets for which that is not good enough.
    fn run_patch(&mut self, mut patch: Patch, field: &mut Field) -> Vec<u32> {
        let (problem, whole) = (self.problem, self.whole);
        let (background, near) = Background::of(self.level, problem, &patch);
        if let all_sources @ 1.. = problem.ranks.sum(near.len()) {
            let Patch { centre, horizon, .. } = patch;
            let bounds =
                Bounds { low: centre.add_scalar(-horizon), high: centre.add_scalar(horizon) };
            let sources = Selection { indices: Some(&near), ..whole.sources };
            let part =
                Part { sources, all_sources, background: Some(&background), bounds, ..whole };
            self.run_some(part, &patch.targets, field);
            let (error, allowed) = (
                background.error(),
                BACKGROUND_SHARE * self.tolerance / problem.acceleration_unit(),
            );
            patch.targets.retain(|&number| {
                let position = whole.targets.position(number as usize) * problem.scaling.length;
                error(position) > allowed * field.accelerations.at(number as usize).norm()
            });
        }
        patch.targets
    }
}

/// The number of lanes in a vector of `T`.
fn width<T: Real>(level: Level) -> usize {
    fn of<T: Real, S: Simd>(_: S) -> usize {
        Lanes::<T, S>::LEN
    }
    with_simd!(level, simd => of::<T, _>(simd))
}

/// Gives a buffer `len` arbitrary values, with every thread helping to write any that are new.
fn resize_in_parallel<T: Default + Send>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        // The number of cells wavers from step to step.
        *buffer = Vec::new();
        buffer.reserve_exact(len + len / 32);
    }
    buffer.truncate(len);
    buffer
        .par_extend((buffer.len()..len).into_par_iter().with_min_len(CHUNK).map(|_| T::default()));
}
