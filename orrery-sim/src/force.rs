//! What an integrator asks of a force.

use orrery_core::{Bodies, Vec3Array, Vec3Span, resize_for_overwrite};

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
    pub fn body(&self, target: usize) -> Option<usize> {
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
    pub fn resize(&mut self, len: usize) {
        self.accelerations.resize_for_overwrite(len);
        resize_for_overwrite(&mut self.potentials, len);
    }
}

/// What a [`Force`] offers and needs, so that an integrator can refuse one that it would get wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It can give the rate of change of the acceleration.
    pub gives_jerks: bool,
    /// It depends on the bodies' velocities.
    pub reads_velocities: bool,
    /// It is computed on a graphics card.
    pub runs_on_card: bool,
}

/// Why a [`Force`] could not be evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ForceError {
    /// Gravity failed.
    #[error(transparent)]
    Gravity(#[from] GravityError),
    /// A force from outside this crate failed.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// Something that accelerates bodies.
///
/// The result must depend on the arguments alone, not on earlier calls: that is what lets a run be
/// looked at, stopped and resumed without changing a bit of it.
pub trait Force: Send {
    /// What to call it in messages.
    fn name(&self) -> &str;

    /// What it offers and needs.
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
