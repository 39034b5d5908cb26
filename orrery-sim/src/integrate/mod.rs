//! Integrators, which move bodies through time under a [`Force`].

mod host;
mod leapfrog;
mod step_rule;

use orrery_core::{Bodies, Vec3Array};
use serde::{Deserialize, Serialize};

pub use leapfrog::Leapfrog;
pub use step_rule::StepRule;

use crate::force::{Field, Force, ForceError};

/// Which integrator to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IntegratorKind {
    /// Whichever suits the bodies.
    #[default]
    Auto,
    /// [`Leapfrog`].
    Leapfrog,
}

/// Why the bodies cannot be moved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IntegrationError {
    /// The force failed.
    #[error(transparent)]
    Force(#[from] ForceError),
    /// A setting is zero, negative or not finite.
    #[error("`time.{name}` is {value}; it must be a positive, finite number")]
    NotPositive {
        /// The setting's name.
        name: &'static str,
        /// Its value.
        value: f64,
    },
    /// Both a fixed step and an accuracy were given.
    #[error("`time.accuracy` has no effect with a fixed `time.step`; give only one of them")]
    StepAndAccuracy,
    /// The integrator would give wrong results with this force.
    #[error("{integrator} cannot integrate {force}, which depends on velocities")]
    Pairing {
        /// The integrator's name.
        integrator: &'static str,
        /// The force's name.
        force: String,
    },
    /// Two bodies came so close that no step is short enough.
    #[error(
        "the bodies with ids {} and {} collide at time {time}; give them a softening with `gravity.softening`",
        ids[0], ids[1]
    )]
    Collision {
        /// The body that needs the step, and its nearest neighbour.
        ids: [u64; 2],
        /// When.
        time: f64,
    },
}

/// A scheme that moves bodies in steps of its own choosing.
///
/// Between steps the bodies are the integrator's working state: their positions are those at
/// [`time`](Self::time), but their velocities need not be.
pub trait Integrator {
    /// The time at the end of the last step.
    fn time(&self) -> f64;

    /// The time at which the next step will end.
    fn next_time(&self) -> f64;

    /// 1 if time runs forward and -1 if it runs backward.
    fn direction(&self) -> f64;

    /// Takes the next step, and leaves in `field` the force on the bodies whose steps end with it.
    fn step(
        &mut self,
        bodies: &mut Bodies,
        force: &mut dyn Force,
        field: &mut Field,
    ) -> Result<(), IntegrationError>;

    /// Moves the working state's positions to `time`, which lies within the next step. To go on
    /// afterwards, the caller must put back the positions and the velocities as they were.
    fn show_positions(&self, time: f64, bodies: &mut Bodies);

    /// Then does the same for the velocities, given the `field` at those positions.
    fn show_velocities(&self, time: f64, bodies: &mut Bodies, field: &Field);

    /// The velocities at [`time`](Self::time), as well as they are known without another force.
    fn velocities(&self, bodies: &Bodies) -> Vec3Array;
}
