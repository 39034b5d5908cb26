//! Why a simulation cannot start or go on.

use orrery_core::BodiesError;

use crate::{
    external::FieldError,
    force::{ExtraForceError, ForceError},
    gravity::GravityError,
    integrate::IntegrationError,
};

/// Why a [`Simulation`](crate::Simulation) cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The bodies are not usable.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// Gravity cannot be computed.
    #[error(transparent)]
    Gravity(#[from] GravityError),
    /// An external field is not usable.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// An extra force is not usable.
    #[error(transparent)]
    ExtraForce(#[from] ExtraForceError),
    /// A force cannot be computed.
    #[error(transparent)]
    Force(#[from] ForceError),
    /// The bodies cannot be moved.
    #[error(transparent)]
    Integration(#[from] IntegrationError),
    /// A time is NaN or infinite.
    #[error("the time {0} is not a finite number")]
    Time(f64),
    /// The escape radius is not a length.
    #[error("the escape radius is {0}; it must be a positive, finite number")]
    EscapeRadius(f64),
    /// The column of radii holds something else.
    #[error("the `radius` column does not hold numbers; give lengths, or rename it")]
    Radii,
    /// Something that only one process can do was asked of several ranks.
    #[error("{0} cannot be shared among ranks; run on one, without mpirun or srun")]
    NotShareable(String),
    /// A checkpoint's parts do not fit together.
    #[error("the checkpoint is inconsistent; resume from an earlier one")]
    Checkpoint,
    /// A checkpoint cannot hold the caller's own forces, and one has not been given again.
    #[error("the simulation had a force named `{0}`; add it again before going on")]
    MissingForce(String),
}
