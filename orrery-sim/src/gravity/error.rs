//! Why gravity cannot be computed.

use orrery_core::BodiesError;

use super::{GravitySettings, problem::MAX_BODIES};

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
    /// A graphics card was asked for, and there is none.
    #[error("{}; set `gravity.device` to \"cpu\" or \"auto\"", match cfg!(feature = "gpu") {
        true => "found no graphics card with a driver for Vulkan, Metal or Direct3D 12 that this process can use",
        false => "this build has no `gpu` feature, and computes gravity on the processor only",
    })]
    NoGpu,
    /// A graphics card was asked for by one of several ranks.
    #[error(
        "under MPI gravity runs on the processor, so `gravity.device` cannot be \"gpu\"; set it to \"cpu\" or \"auto\", or use one rank"
    )]
    GpuAmongRanks,
    /// The graphics card failed.
    #[error(transparent)]
    Card(#[from] CardError),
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
    /// The caller broke the evaluation off.
    #[error("the evaluation of gravity was stopped")]
    Stopped,
}

/// Why a graphics card cannot compute gravity.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CardError {
    /// It was asked for more digits than it computes with.
    #[error("a graphics card computes in single precision, and needs a `gravity.tolerance` of at least {min:e} and the `time.integrator` \"leapfrog\" or \"yoshida4\", which point masses do not have by default; start a run with those, or set `gravity.device` to \"auto\"", min = GravitySettings::TIGHTEST_GPU_TOLERANCE)]
    Tolerance,
    /// Its memory is full.
    #[error(
        "the graphics card has run out of memory; stop other programs that use it, or set `gravity.device` to \"cpu\""
    )]
    OutOfMemory,
    /// Two bodies are closer than its positions can tell. The processor takes over from it then.
    #[error("two bodies are too close for the graphics card to tell apart")]
    OutOfDigits,
    /// It was lost, or its driver refused something.
    #[error("the graphics card failed: {0}; try again, or set `gravity.device` to \"cpu\"")]
    Failed(String),
}
