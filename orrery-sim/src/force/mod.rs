//! What an integrator asks of a force, and the forces that can act beside gravity.

mod closure;
mod drag;
mod extra;
mod extras;
mod oblateness;
mod relativity;

use orrery_core::{Bodies, Vec3Array, Vec3Span, Vector3, resize_for_overwrite};

pub use closure::Closure;
pub use extra::{ExtraForce, ExtraForceError};
pub(crate) use extras::Extras;

use crate::gravity::GravityError;

/// Where a force is wanted.
#[derive(Clone, Copy, Debug)]
pub enum Targets<'a> {
    /// On every body.
    All,
    /// On the bodies with these indices.
    Bodies(&'a [u32]),
    /// On massless, unsoftened test particles at these points.
    Points(Vec3Span<'a>),
}

impl Targets<'_> {
    /// How many targets there are.
    pub fn count(&self, bodies: &Bodies) -> usize {
        match self {
            Self::All => bodies.len(),
            Self::Bodies(indices) => indices.len(),
            Self::Points(points) => points.len(),
        }
    }

    /// The index of the body that is target number `target`, unless the targets are points.
    #[inline]
    pub(crate) fn body(&self, target: usize) -> Option<usize> {
        match self {
            Self::All => Some(target),
            Self::Bodies(indices) => Some(indices[target] as usize),
            Self::Points(_) => None,
        }
    }
}

/// The acceleration and the potential at each of some [`Targets`], in their order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// The accelerations.
    pub accelerations: Vec3Array,
    /// The potentials, per unit mass. A body's own mass is left out of its potential.
    pub potentials: Vec<f64>,
}

impl Field {
    /// Makes room for `len` targets, whose values are then arbitrary.
    pub(crate) fn resize(&mut self, len: usize) {
        self.accelerations.resize_for_overwrite(len);
        resize_for_overwrite(&mut self.potentials, len);
    }

    /// Gives each of the `targets` the acceleration and the potential that `on` finds for its body.
    /// It is an error if a target is no body.
    pub fn fill(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        mut on: impl FnMut(usize) -> (Vector3<f64>, f64),
    ) -> Result<(), ForceError> {
        self.resize(targets.count(bodies));
        let mut accelerations = self.accelerations.span_mut();
        for (target, potential) in self.potentials.iter_mut().enumerate() {
            let body = targets.body(target).filter(|&body| body < bodies.len());
            let (acceleration, depth) = on(body.ok_or(ForceError::NotABody)?);
            accelerations.set(target, acceleration);
            *potential = depth;
        }
        Ok(())
    }
}

/// How a [`Force`] must be treated, so that an integrator can refuse one that it would get wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It depends on the bodies' velocities.
    pub reads_velocities: bool,
    /// Its potentials do not account for it, so its work is entered in the energy budget instead.
    pub does_work: bool,
}

/// Why a [`Force`] could not be evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ForceError {
    /// Gravity failed.
    #[error(transparent)]
    Gravity(#[from] GravityError),
    /// A force that depends on the body was asked for at something else.
    #[error("this force acts on bodies only; give the indices of some")]
    NotABody,
    /// A force came out as NaN or infinite.
    #[error("{force} is not finite for the body with id {id} at time {time}")]
    NotFinite {
        /// The force's name.
        force: String,
        /// The body's id.
        id: u64,
        /// When.
        time: f64,
    },
    /// A force from outside this crate failed.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// Something that accelerates bodies.
///
/// The result must depend on the arguments alone, not on earlier calls: that is what lets a run be
/// looked at, stopped and resumed without changing a bit of it. It may read the targets and the
/// massive bodies; other tracers may be at another time.
pub trait Force: Send {
    /// What to call it in messages.
    fn name(&self) -> &str;

    /// How it must be treated.
    fn abilities(&self) -> Abilities;

    /// Fills `field` for the `targets`, with the `bodies` as they are at `time`.
    fn apply(
        &mut self,
        time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError>;
}
