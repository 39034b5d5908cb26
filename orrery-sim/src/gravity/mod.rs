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

mod check;
mod direct;
mod pairs;
mod plan;
mod problem;
mod settings;
mod simd;
mod softening;
mod survey;

use fearless_simd::Level;
use orrery_core::{Bodies, BodiesError, Units};

pub use check::ForceErrors;
pub use plan::{Plan, Precision};
pub use settings::{Device, GravitySettings, Kernel, Method};

use crate::force::{Abilities, Field, Force, ForceError, Targets};
use direct::Direct;
use pairs::{POTENTIALS, PairSum, Pull};
use problem::{MAX_BODIES, Problem};
use simd::Real;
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
    pulls: Vec<Pull>,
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
        Ok(Self { g: units.g(), settings, level: Level::new(), pulls: Vec::new() })
    }

    /// How the forces on all these `bodies` would be computed.
    pub fn plan(&self, bodies: &Bodies) -> Plan {
        Plan::new(&self.settings, &Survey::of(bodies), bodies.len())
    }

    /// The acceleration and the potential of every body.
    pub fn field(&mut self, bodies: &Bodies) -> Result<Field, GravityError> {
        let mut field = Field::default();
        self.evaluate(bodies, Targets::All, &mut field).map(|()| field)
    }

    /// Fills `field` with the gravity of the `bodies` at the `targets`.
    pub fn evaluate(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), GravityError> {
        let problem = Problem::new(bodies, targets, self.settings.kernel, self.g)?;
        if problem.survey.massive == 0 || problem.target_count() == 0 {
            return problem.deliver(field, |_| Pull::default());
        }
        let plan = Plan::new(&self.settings, &problem.survey, problem.target_count());
        match plan.precision {
            Precision::Single => self.solve::<f32>(&problem, plan, field),
            Precision::Double => self.solve::<f64>(&problem, plan, field),
        }
    }

    fn solve<T: Real>(
        &mut self,
        problem: &Problem<'_>,
        plan: Plan,
        field: &mut Field,
    ) -> Result<(), GravityError> {
        let resolution = PairSum::resolution::<T>(plan.tolerance.unwrap_or(0.0));
        self.pulls.resize(problem.target_count(), Pull::default());
        let direct = Direct::new(self.level, problem.pair_sum(resolution));
        direct.sum::<T, POTENTIALS>(&|i| problem.target(i), &mut self.pulls);
        problem.deliver(field, |i| self.pulls[i])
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
        let sample = check::sample(bodies.len(), samples);
        let problem = Problem::new(bodies, Targets::Bodies(&sample), self.settings.kernel, self.g)?;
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
