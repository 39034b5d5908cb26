//! The fast multipole method. `docs/gravity.md` explains how its stages fit together.

mod expansion;
mod far;
mod forecast;
mod group;
mod job;
mod judge;
mod moments;
mod momentum;
mod near;
mod sort;
mod tree;
mod walk;

use fearless_simd::{Level, Simd, SimdBase};
use rayon::prelude::*;

use super::{Plan, Precision, problem::Problem, survey::CHUNK};
use crate::simd::{Lanes, Real, with_simd};
use crate::{Field, Targets};
use job::{Buffers, Job};
use judge::Budget;

/// The memory that one evaluation leaves to the next. No result depends on what it holds.
#[derive(Default)]
pub struct Fmm {
    buffers: Buffers,
    single: Vec<f32>,
    double: Vec<f64>,
}

/// The fitted settings for one order of expansion.
struct Tuning {
    /// The tolerance at which the order is at its best.
    home: f64,
    /// [`Budget::allowance`] over the tolerance, there.
    allowance: f64,
    dominance: f64,
    leaf: usize,
    member_size: usize,
}

const FOURTH: Tuning =
    Tuning { home: 1e-2, allowance: 0.55, dominance: 100.0, leaf: 16, member_size: 24 };
const SIXTH: Tuning =
    Tuning { home: 1e-3, allowance: 0.43, dominance: 20.0, leaf: 20, member_size: 32 };
const TENTH: Tuning =
    Tuning { home: 1e-6, allowance: 0.2, dominance: 10.0, leaf: 32, member_size: 48 };

impl Tuning {
    fn job<'a>(&self, level: Level, problem: &'a Problem<'a>, tolerance: f64) -> Job<'a> {
        let Self { home, allowance, dominance, leaf, member_size } = *self;
        // At a fixed order, a tighter tolerance means more meetings, each of which must err less.
        let allowance = tolerance * allowance * (tolerance / home).powf(0.3).min(1.5);
        let budget = Budget { kernel: problem.kernel, tolerance, allowance, dominance };
        Job { level, problem, budget, leaf, member_size }
    }
}

impl Fmm {
    /// Fills the `field`, which has room for the targets.
    pub fn solve(&mut self, level: Level, problem: &Problem<'_>, plan: Plan, field: &mut Field) {
        let Self { buffers, single, double } = self;
        let tolerance = plan.tolerance.unwrap_or_default();
        let job = |tuning: Tuning| tuning.job(level, problem, tolerance);
        match (plan.precision, tolerance) {
            (Precision::Single, 8e-3..) => job(FOURTH).run::<f32, 4, 25>(buffers, single, field),
            (Precision::Single, _) => job(SIXTH).run::<f32, 6, 49>(buffers, single, field),
            (Precision::Double, 1e-4..) => job(SIXTH).run::<f64, 6, 49>(buffers, double, field),
            (Precision::Double, _) => job(TENTH).run::<f64, 10, 121>(buffers, double, field),
        }
        if matches!(problem.targets, Targets::All) {
            momentum::cancel_net_force(problem.bodies.masses(), &mut field.accelerations);
        }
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
