//! Gravity between bodies, to an error that the caller names.
//!
//! ```
//! use orrery_sim::{Bodies, Body, Units, gravity::Gravity};
//!
//! let at_rest = |mass, x| Body::new(mass, [x, 0.0, 0.0], [0.0; 3]);
//! let bodies = Bodies::from_iter([at_rest(8.0, 0.0), at_rest(1.0, 2.0)]);
//! let field = Gravity::new(&Units::NBODY, Default::default())?.field(&bodies)?;
//! assert!((field.accelerations.at(1).x + 2.0).abs() < 1e-14);
//! assert!((field.potentials[1] + 4.0).abs() < 1e-14);
//! # Ok::<(), orrery_sim::gravity::GravityError>(())
//! ```

mod across;
#[cfg_attr(not(feature = "gpu"), path = "no_card.rs")]
pub(crate) mod card;
mod check;
mod direct;
mod error;
mod few;
mod fmm;
mod instruction_set;
mod pairs;
mod plan;
mod points;
mod problem;
mod settings;
mod softening;
mod survey;
mod vigil;

use std::{num::NonZero, ops::ControlFlow, time::Duration};

use fearless_simd::Level;
use orrery_core::{Bodies, Species, Units};

pub use check::ForceErrors;
pub use error::{CardError, GravityError};
pub use instruction_set::InstructionSet;
pub use plan::{Plan, Precision};
pub use settings::{Device, GravitySettings, Kernel, Method};

use crate::{Field, Targets, ranks::Ranks, simd::Real};
use direct::MUTUAL_COUNTS;
use few::FewSources;
use fmm::Fmm;
use pairs::FIELD;
use points::Pull;
use problem::Problem;
use survey::Survey;
use vigil::{Vigil, Watch};

/// A gravity solver, with the memory that it reuses from one evaluation to the next.
///
/// It runs on rayon's current pool, in the best instruction set that the processor has, or on a
/// graphics card. A result depends only on the arguments: not on the number of threads, nor on
/// earlier evaluations.
pub struct Gravity {
    g: f64,
    settings: GravitySettings,
    level: Level,
    fmm: Fmm,
    ranks: Ranks,
    card: Option<Box<card::Solver>>,
}

impl Gravity {
    /// A solver for bodies in these `units`.
    pub fn new(units: &Units, settings: GravitySettings) -> Result<Self, GravityError> {
        if let Some(tolerance) = settings.tolerance {
            if !(0.0..=GravitySettings::LOOSEST_TOLERANCE).contains(&tolerance) {
                return Err(GravityError::Tolerance(tolerance));
            }
            if settings.method == Method::Fmm && tolerance < GravitySettings::TIGHTEST_FMM_TOLERANCE
            {
                return Err(GravityError::TooTightForFmm(tolerance));
            }
        }
        if settings.device == Device::Gpu && !card::is_present() {
            return Err(GravityError::NoGpu);
        }
        let (level, fmm, ranks) = (Level::new(), Fmm::default(), Ranks::alone());
        Ok(Self { g: units.g(), settings, level, fmm, ranks, card: None })
    }

    /// The same solver, held to an instruction set other than the best.
    pub fn with_instruction_set(self, set: InstructionSet) -> Self {
        Self { level: set.0, ..self }
    }

    /// How the forces on all these `bodies` would be computed.
    pub fn plan(&self, bodies: &Bodies) -> Plan {
        let (survey, count) = (Survey::of(bodies).among(&self.ranks), self.ranks.sum(bodies.len()));
        let plan = Plan::new(&self.settings, &survey, count).among(&self.ranks);
        card::prefer(plan, &self.settings, &survey, [count; 2])
    }

    /// The least time of `repeat` evaluations for `bodies` that are already on a graphics card, or
    /// nothing if their forces are found on the processor.
    pub fn time_on_card(
        &mut self,
        bodies: &Bodies,
        repeat: NonZero<u32>,
    ) -> Result<Option<Duration>, GravityError> {
        let plan = self.plan(bodies);
        if plan.card.is_none() {
            return Ok(None);
        }
        let (problem, mut field) = (self.problem(bodies, Targets::All)?, Field::default());
        field.resize(bodies.len());
        Ok(self.try_card(&problem, plan, repeat.get(), &mut field)?)
    }

    fn problem<'a>(
        &self,
        bodies: &'a Bodies,
        targets: Targets<'a>,
    ) -> Result<Problem<'a>, GravityError> {
        Problem::among(bodies, targets, self.settings.kernel, self.g, &self.ranks)
    }

    /// The acceleration and the potential of every body.
    pub fn field(&mut self, bodies: &Bodies) -> Result<Field, GravityError> {
        let mut field = Field::default();
        self.evaluate(bodies, Targets::All, &mut field).map(|()| field)
    }

    /// Fills `field` with the gravity of the `bodies` at the `targets`.
    ///
    /// With up to 64 massive bodies and 500 targets it stays on this thread, and allocates nothing
    /// but room in the `field`.
    pub fn evaluate(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), GravityError> {
        self.evaluate_watching(bodies, targets, field, |_| ControlFlow::Continue(()))
    }

    /// As [`evaluate`](Self::evaluate), to the bit. In a long evaluation on the processor, the threads
    /// often tell `watch` what share is done. If that breaks, this fails with [`GravityError::Stopped`].
    #[inline]
    pub fn evaluate_watching(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
        watch: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<(), GravityError> {
        if self.settings.method != Method::Fmm
            && self.settings.device != Device::Gpu
            && !self.ranks.are_several()
            && FewSources::try_sum(self, bodies, targets, field)
        {
            return Ok(());
        }
        self.evaluate_in_general(bodies, targets, field, &watch)
    }

    #[inline(never)]
    fn evaluate_in_general(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
        watch: Watch<'_>,
    ) -> Result<(), GravityError> {
        let (mut problem, count) = (self.problem(bodies, targets)?, targets.count(bodies));
        problem.vigil = Vigil::new(watch, count);
        field.resize(count);
        self.fmm.forget_costs();
        if problem.survey.massive == 0 || problem.all_targets == 0 {
            problem.store((0..count).map(|i| (i, Pull::default())), field);
            return Ok(());
        }
        let plan =
            Plan::new(&self.settings, &problem.survey, problem.all_targets).among(&self.ranks);
        let is_on_card = self.try_card(&problem, plan, 1, field)?.is_some();
        match (plan.method, plan.precision) {
            _ if is_on_card => {}
            // Entering the pool once spares each stage the wait for a thread to wake.
            (Method::Fmm, _) => rayon::scope(|_| self.fmm.solve(self.level, &problem, plan, field)),
            _ if self.ranks.are_several() => self.sum_across(&problem, field),
            (_, Precision::Single) => self.sum_directly::<f32>(&problem, plan, field),
            (_, Precision::Double) => self.sum_directly::<f64>(&problem, plan, field),
        }
        let is_exact = plan.method == Method::Direct && plan.precision == Precision::Double;
        if problem.survey.has_black_holes && (is_on_card || !is_exact) {
            self.redo_black_holes(&problem, field);
        }
        problem.vigil.ensure_unbroken()?;
        problem.ensure_finite(field)
    }

    /// Fills the `field` on a card, if one is to do it and can, and returns how long that took.
    fn try_card(
        &mut self,
        problem: &Problem<'_>,
        plan: Plan,
        repeat: u32,
        field: &mut Field,
    ) -> Result<Option<Duration>, CardError> {
        let is_asked_for = self.settings.device == Device::Gpu;
        if is_asked_for && plan.tolerance < Some(GravitySettings::TIGHTEST_GPU_TOLERANCE) {
            return Err(CardError::Tolerance);
        }
        let counts = [problem.point_count(), field.potentials.len()];
        let plan = card::prefer(plan, &self.settings, &problem.survey, counts);
        match plan.card.map(|_| self.solve_on_card(problem, plan, repeat, field)).transpose() {
            Err(CardError::OutOfDigits) => Ok(None),
            Err(CardError::OutOfMemory) if !is_asked_for => {
                (self.card, self.settings.device) = (None, Device::Cpu);
                Ok(None)
            }
            // After a failure some of the solver's arrays may not exist.
            outcome => outcome.inspect_err(|_| self.card = None),
        }
    }

    fn sum_directly<T: Real>(&self, problem: &Problem<'_>, plan: Plan, field: &mut Field) {
        let tolerance = plan.tolerance.unwrap_or_default();
        let targets = problem.targets();
        let pulls = problem.with_direct(self.level, tolerance, |direct| {
            match problem.is_mutual() && MUTUAL_COUNTS.contains(&targets.len()) {
                true => direct.sum_mutually::<T>(),
                false => direct.sum::<T, FIELD>(targets.len(), &|i| targets.at(i)),
            }
        });
        problem.store(pulls.into_iter().enumerate(), field);
    }

    /// Gives black holes the exact sum: they sit where forces cancel, and much depends on each.
    fn redo_black_holes(&self, problem: &Problem<'_>, field: &mut Field) {
        let (targets, species) = (problem.targets(), problem.bodies.species());
        let is_hole = |&target: &usize| {
            problem.targets.body(target).is_some_and(|body| species[body] == Species::BlackHole)
        };
        let holes: Vec<usize> = (0..targets.len()).filter(is_hole).collect();
        let pulls =
            problem.sum_exactly::<FIELD>(self.level, holes.len(), &|i| targets.at(holes[i]));
        problem.store(holes.into_iter().zip(pulls), field);
    }

    /// Frees the memory that is kept for the next evaluation, about 80 bytes a body.
    pub(crate) fn release_memory(&mut self) {
        (self.fmm, self.card) = (Fmm::default(), None);
    }

    /// Measures the errors of the `field` of all the `bodies` against the exact sum, on a fixed choice
    /// of `samples` bodies.
    ///
    /// An error is relative to the size of the acceleration, or to a thousandth of the sum of the pair
    /// forces' sizes where those cancel further.
    pub fn check(
        &self,
        bodies: &Bodies,
        field: &Field,
        samples: usize,
    ) -> Result<ForceErrors, GravityError> {
        if field.accelerations.len() != bodies.len() {
            return Err(GravityError::FieldLength);
        }
        let sample = check::share_of_sample(bodies.len(), samples, &self.ranks);
        let problem = self.problem(bodies, Targets::Bodies(&sample))?;
        Ok(check::measure(self.level, &problem, field))
    }
}
