//! Gravity on a graphics card. `docs/gpu.md` explains how its stages fit together.

mod lattice;
mod operators;
mod report;
mod solver;
mod text;
mod tree;
mod visit;

use orrery_core::Bodies;

pub(crate) use lattice::{Lattice, Placed};
pub(crate) use report::shared_words;
pub(crate) use solver::{FIRST_WORDS, Solver};
pub(crate) use text::basics;
pub(crate) use tree::SWEEPING_TEAMS;

use super::{
    CardError, Device, Gravity, GravityError, GravitySettings, Kernel, Method, Plan, Precision,
    survey::Survey,
};
use crate::{Targets, card::Adapter};
use visit::Visit;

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

/// The most bodies that a card holds at once, if this is the size of its `largest_array`.
fn most_bodies(largest_array: u64) -> usize {
    largest_array as usize / size_of::<[f32; 4]>()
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
            Adapter::get().filter(|it| it.is_discrete && count <= most_bodies(it.largest_array))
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
    /// The solver on the card.
    pub(crate) fn card_solver(&mut self) -> Result<&mut Solver, CardError> {
        let adapter = Adapter::get().ok_or(CardError::Failed("it is not there".into()))?;
        let solver = match self.card.take().filter(|solver| !solver.context.is_lost()) {
            Some(solver) => solver,
            None => {
                let context = adapter.open()?;
                context.guard(|| Ok(Box::new(Solver::new(context.clone()))))?
            }
        };
        Ok(self.card.insert(solver))
    }

    /// Puts `bodies` that fit the card, and may go as far as `margin` in their first step, on a new lattice.
    pub(crate) fn place(&mut self, bodies: &Bodies, margin: f64) -> Result<Placed, GravityError> {
        let problem = self.problem(bodies, Targets::All)?;
        let (context, whole) =
            (&self.card_solver()?.context, Visit::new(&problem, margin, usize::MAX));
        Ok(context.guard(|| whole.place(context, [0, 0]))?)
    }
}
