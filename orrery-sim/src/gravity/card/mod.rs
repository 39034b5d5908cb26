//! Gravity on a graphics card. `docs/gpu.md` explains how its stages fit together.

mod lattice;
mod operators;
mod report;
mod solver;
mod text;
mod tree;

use std::time::{Duration, Instant};

use orrery_core::{Bodies, Vector3};
use rayon::prelude::*;

pub(crate) use lattice::{Lattice, Placed};
pub(crate) use report::shared_words;
pub(crate) use solver::{FIRST_WORDS, Solver};
pub(crate) use text::basics;
pub(crate) use tree::SWEEPING_TEAMS;

use super::{
    CardError, Device, Gravity, GravityError, GravitySettings, Kernel, Method, Plan, Precision,
    points::Points,
    problem::Problem,
    survey::{CHUNK, Survey},
};
use crate::{
    Field, Targets,
    card::{Adapter, Array, Commands, Context},
};

/// The number of targets, and of sources, from which `auto` takes a card.
const WORTH_A_CARD: usize = 50_000;

/// What a card is to compute.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub method: Method,
    pub tolerance: f64,
    pub kernel: Kernel,
    /// The highest level of the active bodies, unless all are.
    pub ceiling: Option<u8>,
    /// How many those are.
    pub active: usize,
}

impl Request {
    /// For no bodies yet.
    pub fn new(gravity: &Gravity, plan: Plan) -> Self {
        let GravitySettings { method, kernel, .. } = gravity.settings;
        let tolerance = plan.tolerance.unwrap_or_default();
        Self { method, tolerance, kernel, ceiling: None, active: 0 }
    }

    /// For the `active` ones among `count` bodies, whose levels are at most `ceiling`.
    pub fn among(self, count: usize, active: usize, ceiling: u8) -> Self {
        let ceiling = (active < count).then_some(ceiling);
        Self { method: method(self.method, count, active), ceiling, active, ..self }
    }
}

/// The method that was `asked` for, or the faster. Costs are in pairs, roughly as on an H100.
fn method(asked: Method, sources: usize, targets: usize) -> Method {
    let (sources, targets) = (sources as f64, targets as f64);
    match asked {
        Method::Auto if sources * targets < 1.5e9 + 700.0 * sources => Method::Direct,
        Method::Auto => Method::Fmm,
        chosen => chosen,
    }
}

pub(super) fn is_present() -> bool {
    Adapter::get().is_some()
}

/// The most bodies that an `adapter`'s arrays hold.
fn most_bodies(adapter: &Adapter) -> usize {
    adapter.largest_array as usize / size_of::<[f32; 4]>()
}

/// The processor's `plan` for some `targets` among `count` points, moved to a card if that is asked
/// for or is faster.
pub(super) fn prefer(
    plan: Plan,
    settings: &GravitySettings,
    survey: &Survey,
    [count, targets]: [usize; 2],
) -> Plan {
    let is_able = plan.tolerance >= Some(GravitySettings::TIGHTEST_GPU_TOLERANCE)
        && survey.massive > 0
        && survey.masses_fit_f32();
    let adapter = match settings.device {
        Device::Gpu if is_able => Adapter::get(),
        Device::Auto if is_able && targets.min(survey.massive) >= WORTH_A_CARD => {
            Adapter::get().filter(|it| it.is_discrete && count <= most_bodies(it))
        }
        _ => None,
    };
    adapter.map_or(plan, |adapter| Plan {
        method: method(settings.method, count, targets),
        precision: Precision::Single,
        card: Some(&adapter.name),
        ..plan
    })
}

impl Gravity {
    /// The solver on the card, for `count` points.
    pub(crate) fn card_solver(&mut self, count: usize) -> Result<&mut Solver, CardError> {
        let adapter = Adapter::get().ok_or(CardError::Failed("it is not there".into()))?;
        if count > most_bodies(adapter) {
            return Err(CardError::TooMany { count, most: most_bodies(adapter) });
        }
        let solver = match self.card.take().filter(|solver| !solver.context.is_lost()) {
            Some(solver) => solver,
            None => {
                let context = adapter.open()?;
                context.guard(|| Ok(Box::new(Solver::new(context.clone()))))?
            }
        };
        Ok(self.card.insert(solver))
    }

    /// Puts `bodies` that may go as far as `margin` in their first step on a new lattice.
    pub(crate) fn place(&mut self, bodies: &Bodies, margin: f64) -> Result<Placed, GravityError> {
        let problem = self.problem(bodies, Targets::All)?;
        let context = &self.card_solver(bodies.len())?.context;
        Ok(context.guard(|| place(context, &problem, &Lattice::new(&problem, margin)))?)
    }

    /// Fills the `field`, which has room for the targets. It is found `repeat` times, and the least
    /// time that this took without the transfers is returned.
    pub(super) fn solve_on_card(
        &mut self,
        problem: &Problem<'_>,
        plan: Plan,
        repeat: u32,
        field: &mut Field,
    ) -> Result<Duration, CardError> {
        let (lattice, count) = (Lattice::new(problem, 0.0), problem.point_count());
        let (targets, first_point) = (problem.targets, problem.bodies.len());
        let place_of = |target: usize| targets.body(target).unwrap_or(first_point + target);
        let mut levels = Vec::new();
        if !matches!(targets, Targets::All) {
            levels = vec![1_u8; count];
            (0..field.potentials.len()).for_each(|target| levels[place_of(target)] = 0);
        }
        let active = count - levels.iter().filter(|&&level| level > 0).count();
        let request = Request::new(self, plan).among(count, active, 0);
        let solver = self.card_solver(count)?;
        let context = solver.context.clone();
        let (pulls, duration) = context.guard(|| {
            let mut bodies = place(&context, problem, &lattice)?;
            if active < count {
                bodies.levels = Array::from_fn(&context, count, |i| levels[i].into())?;
            }
            context.wait()?;
            let mut duration = Duration::MAX;
            for _ in 0..repeat {
                let began = Instant::now();
                solver
                    .solve(&mut Commands::new(&context), &bodies, &request, &mut { FIRST_WORDS })?;
                duration = duration.min(began.elapsed());
            }
            Ok((bodies.field.to_vec(&context)?, duration))
        })?;
        let pull = |target| pulls[place_of(target)].map(f64::from);
        let unit = lattice.acceleration_unit();
        field
            .accelerations
            .span_mut()
            .par_update(|i, _| Vector3::from_row_slice(&pull(i)[..3]) * unit);
        let potentials = field.potentials.par_iter_mut().with_min_len(CHUNK).enumerate();
        potentials
            .for_each(|(i, potential)| *potential = 0.0 - pull(i)[3] * lattice.potential_unit);
        Ok(duration)
    }
}

/// Puts the bodies of a `problem` on the card, and after them its targets if those are other points.
fn place(context: &Context, problem: &Problem<'_>, lattice: &Lattice) -> Result<Placed, CardError> {
    let (bodies, count, targets) =
        (Points::of(problem.bodies), problem.bodies.len(), problem.targets());
    let point = |i: usize| if i < count { bodies.at(i) } else { targets.at(i - count) };
    let (coarse, fine) = (|i| lattice.coarse(&point(i)), |i| lattice.fine(&point(i)));
    Placed::new(context, lattice, problem.point_count(), coarse, fine)
}
