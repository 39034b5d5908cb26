//! One evaluation's inputs, checked and put in the terms that the solvers share.

use orrery_core::{Bodies, Vec3Array, Vector3};
use rayon::prelude::*;

use super::{
    GravityError, Kernel,
    pairs::{PairSum, Pull, Sources, Target},
    survey::{Bounds, CHUNK, Scaling, Survey},
};
use crate::{Field, Targets};

/// The most bodies, and the most targets, in one evaluation: indices are 32 bits wide.
pub const MAX_BODIES: usize = 2_000_000_000;

/// The massive bodies, where there are also tracers to leave out.
struct Massive {
    positions: Vec3Array,
    masses: Vec<f64>,
    softenings: Vec<f64>,
}

pub struct Problem<'a> {
    pub bodies: &'a Bodies,
    pub targets: Targets<'a>,
    pub survey: Survey,
    pub scaling: Scaling,
    pub kernel: Kernel,
    g: f64,
    massive: Option<Massive>,
}

impl<'a> Problem<'a> {
    pub fn new(
        bodies: &'a Bodies,
        targets: Targets<'a>,
        kernel: Kernel,
        g: f64,
    ) -> Result<Self, GravityError> {
        let count = bodies.len().max(targets.count(bodies));
        if count > MAX_BODIES {
            return Err(GravityError::TooMany(count));
        }
        let survey = Survey::of(bodies);
        if !survey.is_sound() {
            bodies.validate()?;
        }
        let bounds = match targets {
            Targets::Points(points) => survey.bounds.join(Bounds::of(points)),
            Targets::Bodies(indices) => match indices.iter().max() {
                Some(&index) if index as usize >= bodies.len() => {
                    return Err(GravityError::NoSuchBody { index, count: bodies.len() });
                }
                _ => survey.bounds,
            },
            Targets::All => survey.bounds,
        };
        let size = bounds.size().max(survey.softenings.high * kernel.reach());
        if !size.is_finite() {
            return Err(GravityError::OutOfRange);
        }
        let massive = (survey.massive < bodies.len()).then(|| {
            let kept: Vec<usize> =
                (0..bodies.len()).filter(|&i| bodies.masses()[i] > 0.0).collect();
            Massive {
                positions: Vec3Array::from_fn(kept.len(), |i| bodies.positions().at(kept[i])),
                masses: kept.iter().map(|&i| bodies.masses()[i]).collect(),
                softenings: kept.iter().map(|&i| bodies.softenings()[i]).collect(),
            }
        });
        let scaling = Scaling::new(size, survey.masses.high);
        Ok(Self { bodies, targets, survey, scaling, kernel, g, massive })
    }

    /// The bodies that have mass.
    pub fn sources(&self) -> Sources<'_> {
        match &self.massive {
            Some(Massive { positions, masses, softenings }) => {
                Sources { positions: positions.span(), masses, softenings }
            }
            None => Sources {
                positions: self.bodies.positions(),
                masses: self.bodies.masses(),
                softenings: self.bodies.softenings(),
            },
        }
    }

    pub fn target_count(&self) -> usize {
        self.targets.count(self.bodies)
    }

    #[inline]
    pub fn target(&self, number: usize) -> Target {
        let of_body = |values: &[f64]| self.targets.body(number).map_or(0.0, |body| values[body]);
        Target {
            position: self.targets.position(self.bodies, number),
            softening: of_body(self.bodies.softenings()),
            mass: of_body(self.bodies.masses()),
        }
    }

    pub fn pair_sum(&self, resolution: f64) -> PairSum<'_> {
        PairSum { sources: self.sources(), scaling: self.scaling, kernel: self.kernel, resolution }
    }

    /// What an acceleration in working units is multiplied by to put it in the user's.
    pub fn acceleration_unit(&self) -> f64 {
        self.g * (self.scaling.length / self.scaling.mass) * self.scaling.length
    }

    /// The acceleration and the potential that a `pull` stands for, in the user's units.
    #[inline]
    fn convert(&self, pull: Pull) -> (Vector3<f64>, f64) {
        let potential_unit = self.g * (self.scaling.length / self.scaling.mass);
        // Subtracting from zero keeps the sign off an empty sum.
        (pull.acceleration * self.acceleration_unit(), 0.0 - pull.depth * potential_unit)
    }

    /// Fills the `field` from each target's `pull`, unless one of them is not finite.
    pub fn deliver(
        &self,
        field: &mut Field,
        pull: impl Fn(usize) -> Pull + Sync,
    ) -> Result<(), GravityError> {
        field.resize(self.target_count());
        let accelerations = field.accelerations.span_mut().par_chunks(CHUNK);
        let chunks = accelerations.zip(field.potentials.par_chunks_mut(CHUNK)).enumerate();
        let failed = chunks.filter_map(|(chunk, (mut accelerations, potentials))| {
            let mut failed = None;
            for (i, potential) in potentials.iter_mut().enumerate() {
                let (acceleration, value) = self.convert(pull(chunk * CHUNK + i));
                accelerations.set(i, acceleration);
                *potential = value;
                if !(acceleration.sum() + value).is_finite() {
                    failed = failed.or(Some(chunk * CHUNK + i));
                }
            }
            failed
        });
        failed.min().map_or(Ok(()), |target| Err(self.explain(target)))
    }

    /// Why the field at a target is not finite.
    fn explain(&self, target: usize) -> GravityError {
        let (own, position) = (self.targets.body(target), self.target(target).position);
        let on_top = self.bodies.iter().enumerate().position(|(i, body)| {
            Some(i) != own && body.mass > 0.0 && body.softening == 0.0 && body.position == position
        });
        let ids = self.bodies.ids();
        match (own, on_top) {
            (Some(own), Some(other)) => GravityError::Coincident([ids[own], ids[other]]),
            (None, Some(other)) => GravityError::PointOnBody { point: target, id: ids[other] },
            (_, None) => GravityError::OutOfRange,
        }
    }
}
