//! Why an integration cannot start or go on.

use orrery_core::Bodies;

use super::{IntegratorKind, System};
use crate::{force::ForceError, gravity::GravityError};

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
    /// The accuracy is one that the integrator cannot work to.
    #[error("`time.accuracy` is {value:e}; {integrator} takes {least:e} to {most:e}, and defaults to {default:e}", default = integrator.default_accuracy())]
    Accuracy {
        /// The integrator.
        integrator: IntegratorKind,
        /// The accuracy that was given.
        value: f64,
        /// The smallest that it takes.
        least: f64,
        /// The largest.
        most: f64,
    },
    /// The integrator would give wrong results with these bodies or forces.
    #[error("{integrator} cannot integrate {what}; set `time.integrator` to \"auto\"")]
    Pairing {
        /// The integrator.
        integrator: IntegratorKind,
        /// What it cannot take.
        what: String,
    },
    /// Two bodies came so close that no step is short enough.
    #[error(
        "the bodies with ids {} and {} collide at time {time}; give them radii, so that they merge, or a softening with `gravity.softening`",
        ids[0], ids[1]
    )]
    Collision {
        /// The body that needs the step, and its nearest neighbour.
        ids: [u64; 2],
        /// When.
        time: f64,
    },
    /// An outside force changes so fast that no step is short enough.
    #[error(
        "no step is short enough for the body with id {id} at time {time}; look for a force that is infinite there, or give a `time.step`"
    )]
    Stalled {
        /// The body that needs the step.
        id: u64,
        /// When.
        time: f64,
    },
    /// Two bodies could meet within one fixed step.
    #[error(
        "the bodies with ids {} and {} are too close for `time.step` at time {time}; leave it out, so that close passes are regularised",
        ids[0], ids[1]
    )]
    Unresolved {
        /// The two bodies.
        ids: [u64; 2],
        /// When.
        time: f64,
    },
    /// The equations of a fixed step have no solution that can be found.
    #[error("`time.step` is too long for the motion at time {0}; lower it, or leave it out")]
    StepTooLong(f64),
}

impl From<GravityError> for IntegrationError {
    fn from(error: GravityError) -> Self {
        Self::Force(error.into())
    }
}

impl IntegrationError {
    /// The error for a `body` that no step is short enough for, when an `other` is to blame.
    pub(super) fn stall(bodies: &Bodies, body: usize, other: Option<usize>, time: f64) -> Self {
        let id = bodies.ids()[body];
        match other.map(|other| bodies.ids()[other]) {
            Some(other) => Self::Collision { ids: [id.min(other), id.max(other)], time },
            None => Self::Stalled { id, time },
        }
    }

    /// The same for a `body` that needs less than this `step`, in the `system` as it was at `time`.
    pub(super) fn stall_among(system: &System<'_>, body: usize, step: f64, time: f64) -> Self {
        let (bodies, forces, masses) = (&*system.bodies, &*system.forces, system.bodies.masses());
        let distance = |i: &usize| (bodies.positions().at(*i) - bodies.positions().at(body)).norm();
        let others = (0..bodies.len()).filter(|&i| i != body && masses[i] > 0.0);
        let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(|other| {
            let gm = forces.g * (masses[body] + masses[*other]);
            forces.extras.is_empty() || explains_stall(gm, distance(other), step)
        });
        Self::stall(bodies, body, nearest, time)
    }
}

/// Whether a pair of the mass `gm`, at this `distance`, can be what makes a `step` too long. If it is
/// far apart for such a step, an outside force is.
pub(super) fn explains_stall(gm: f64, distance: f64, step: f64) -> bool {
    /// The number of steps to fall together from which that is not what makes them short.
    const FAR_IN_STEPS: f64 = 1e9;
    distance.powi(3) <= gm * (FAR_IN_STEPS * step).powi(2)
}
