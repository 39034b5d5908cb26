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
mod check;
mod direct;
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
mod watched;

use fearless_simd::Level;
use orrery_core::{Bodies, BodiesError, Species, Units};

pub use check::ForceErrors;
pub use instruction_set::InstructionSet;
pub use plan::{Plan, Precision};
pub use settings::{Device, GravitySettings, Kernel, Method};

use crate::force::{Abilities, Field, Force, ForceError, Targets};
use crate::{ranks::Ranks, simd::Real};
use direct::MUTUAL_COUNTS;
use few::FewSources;
use fmm::Fmm;
use pairs::FIELD;
use points::Pull;
use problem::{MAX_BODIES, Problem};
use survey::Survey;

/// Why gravity cannot be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GravityError {
    /// The bodies are not usable.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// The tolerance is out of range.
    #[error("`gravity.tolerance` is {0}; give a relative error from 0 (the exact sum) to {max}", max = GravitySettings::LOOSEST_TOLERANCE)]
    Tolerance(f64),
    /// The multipole method was asked for more than it can give.
    #[error("the multipole method cannot meet a `gravity.tolerance` of {0}; give at least {min:e}, or set `gravity.method` to \"direct\"", min = GravitySettings::TIGHTEST_FMM_TOLERANCE)]
    TooTightForFmm(f64),
    /// A graphics card was asked for.
    #[error(
        "this build computes gravity on the processor only; set `gravity.device` to \"cpu\" or \"auto\""
    )]
    NoGpu,
    /// A graphics card was asked for by one of several ranks.
    #[error(
        "under MPI gravity runs on the processor, so `gravity.device` cannot be \"gpu\"; set it to \"cpu\" or \"auto\", or use one rank"
    )]
    GpuAmongRanks,
    /// Two bodies with no softening are at one place. These are their ids.
    #[error("the bodies with ids {} and {} are at the same place, where the force is infinite; move one, or give them a softening with `gravity.softening`", .0[0], .0[1])]
    Coincident([u64; 2]),
    /// The field was asked for exactly at a point mass.
    #[error(
        "point {point} lies on the body with id {id}, where the force is infinite; move it, or soften the body"
    )]
    PointOnBody {
        /// The point's index.
        point: usize,
        /// The body's id.
        id: u64,
    },
    /// A target is not one of the bodies.
    #[error("there is no body with index {index} among {count}")]
    NoSuchBody {
        /// The index that was given.
        index: u32,
        /// The number of bodies.
        count: usize,
    },
    /// A field was checked against other bodies than its own.
    #[error("the field does not have one entry for each body")]
    FieldLength,
    /// There are more bodies or targets than can be indexed.
    #[error("{0} bodies are more than the {MAX_BODIES} that one process can take")]
    TooMany(usize),
    /// A position is not finite, or the forces overflow.
    #[error(
        "the positions or the forces are beyond the range of floating-point numbers; check the units, and that every number is finite"
    )]
    OutOfRange,
}

/// A gravity solver, with the memory that it reuses from one evaluation to the next.
///
/// It runs on rayon's current pool, in the best instruction set that the processor has. A result
/// depends only on the arguments: not on the number of threads, nor on earlier evaluations.
pub struct Gravity {
    g: f64,
    settings: GravitySettings,
    level: Level,
    fmm: Fmm,
    ranks: Ranks,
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
        if settings.device == Device::Gpu {
            return Err(GravityError::NoGpu);
        }
        Ok(Self {
            g: units.g(),
            settings,
            level: Level::new(),
            fmm: Fmm::default(),
            ranks: Ranks::alone(),
        })
    }

    /// The same solver, held to an instruction set other than the best.
    pub fn with_instruction_set(self, set: InstructionSet) -> Self {
        Self { level: set.0, ..self }
    }

    /// How the forces on all these `bodies` would be computed.
    pub fn plan(&self, bodies: &Bodies) -> Plan {
        let (survey, count) = (Survey::of(bodies).among(&self.ranks), self.ranks.sum(bodies.len()));
        Plan::new(&self.settings, &survey, count).among(&self.ranks)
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
        if self.settings.method != Method::Fmm
            && !self.ranks.are_several()
            && FewSources::try_sum(self, bodies, targets, field)
        {
            return Ok(());
        }
        self.evaluate_in_general(bodies, targets, field)
    }

    #[inline(never)]
    fn evaluate_in_general(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), GravityError> {
        let problem = Problem::among(bodies, targets, self.settings.kernel, self.g, &self.ranks)?;
        let count = targets.count(bodies);
        field.resize(count);
        self.fmm.forget_costs();
        if problem.survey.massive == 0 || problem.all_targets == 0 {
            problem.store((0..count).map(|i| (i, Pull::default())), field);
            return Ok(());
        }
        let plan =
            Plan::new(&self.settings, &problem.survey, problem.all_targets).among(&self.ranks);
        match (plan.method, plan.precision) {
            // Entering the pool once spares each stage the wait for a thread to wake.
            (Method::Fmm, _) => rayon::scope(|_| self.fmm.solve(self.level, &problem, plan, field)),
            _ if self.ranks.are_several() => self.sum_across(&problem, field),
            (_, Precision::Single) => self.sum_directly::<f32>(&problem, plan, field),
            (_, Precision::Double) => self.sum_directly::<f64>(&problem, plan, field),
        }
        let is_exact = plan.method == Method::Direct && plan.precision == Precision::Double;
        if problem.survey.has_black_holes && !is_exact {
            self.redo_black_holes(&problem, field);
        }
        problem.ensure_finite(field)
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
    pub fn release_memory(&mut self) {
        self.fmm = Fmm::default();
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
        let (targets, kernel) = (Targets::Bodies(&sample), self.settings.kernel);
        let problem = Problem::among(bodies, targets, kernel, self.g, &self.ranks)?;
        Ok(check::measure(self.level, &problem, field))
    }
}

impl Force for Gravity {
    fn name(&self) -> &str {
        "gravity"
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn apply(
        &mut self,
        _time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        Ok(self.evaluate(bodies, targets, field)?)
    }
}
