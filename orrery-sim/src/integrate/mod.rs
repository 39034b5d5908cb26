//! Integrators, which move bodies through time. `docs/orbits.md` says which suits what.

mod brake;
#[cfg_attr(not(feature = "gpu"), path = "no_card.rs")]
mod card;
mod choice;
mod contact;
mod error;
mod hermite;
mod host;
mod ias15;
mod kepler;
mod leapfrog;
mod member;
mod scheme;
mod step_rule;
mod system;
mod wisdom_holman;
mod yoshida;

use orrery_core::{Bodies, Vec3Array};

pub use brake::Brake;
pub use choice::{Choice, IntegratorKind};
pub(crate) use contact::Contact;
pub use error::IntegrationError;
pub(crate) use leapfrog::Leapfrog;
pub(crate) use scheme::Scheme;
pub use step_rule::StepRule;
pub(crate) use system::{Forces, System};

/// A scheme that moves bodies in steps of its own choosing, which never depend on what is shown.
pub(crate) trait Integrator {
    /// The time at the end of the last step.
    fn time(&self) -> f64;

    /// A time that the next step will not pass.
    fn next_time(&self) -> f64;

    /// Takes the next step, unless two bodies would touch in it.
    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError>;

    /// Gives the system's bodies their positions and velocities at `time`, which lies between
    /// [`time`](Self::time) and [`next_time`](Self::next_time). Returns the work done on them since
    /// this integrator was started.
    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError>;

    /// The positions and the velocities just after a step, as well as they are known without
    /// another force.
    fn peek(&self, bodies: &Bodies) -> [Vec3Array; 2];

    /// Whether this could be the state of an integration of `len` bodies.
    fn fits(&self, len: usize) -> bool;
}
