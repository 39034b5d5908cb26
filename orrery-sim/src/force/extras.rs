//! The sum of all that acts on the bodies beside their own Newtonian gravity.

use orrery_core::{Bodies, Vector3, resize_for_overwrite};
use rayon::prelude::*;

use super::{ExtraForce, Field, Force, ForceError, Targets};
use crate::external::ExternalField;

/// How many bodies a thread takes at a time.
const CHUNK: usize = 2048;

pub(crate) struct Extras {
    g: f64,
    pub fields: Vec<ExternalField>,
    built_in: Vec<Box<dyn Force>>,
    /// Whether drag is all there is among those.
    is_only_drag: bool,
    /// The caller's own forces.
    pub added: Vec<Box<dyn Force>>,
    part: Field,
    /// What the last evaluation found. A body's energy in these forces is its mass times its potential.
    pub sum: Field,
    /// The rate at which each target's energy changes, per unit mass.
    pub powers: Vec<f64>,
}

impl Extras {
    pub fn new(g: f64, fields: Vec<ExternalField>) -> Self {
        let (part, sum, powers) = Default::default();
        let (built_in, added) = Default::default();
        Self { g, fields, built_in, is_only_drag: true, added, part, sum, powers }
    }

    /// Sets the built-in `forces` up for these `bodies`.
    pub fn bind(&mut self, forces: &[ExtraForce], bodies: &Bodies) {
        self.built_in = forces.iter().filter_map(|force| force.among(bodies, self.g)).collect();
        self.is_only_drag = forces.iter().all(|force| matches!(force, ExtraForce::Drag { .. }));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.built_in.is_empty() && self.added.is_empty()
    }

    /// The forces other than the external fields.
    pub fn forces(&self) -> impl Iterator<Item = &dyn Force> {
        self.built_in.iter().chain(&self.added).map(|force| &**force)
    }

    /// Whether a force on one body may change quickly as another passes by.
    pub fn act_between_bodies(&self) -> bool {
        !(self.is_only_drag && self.added.is_empty())
    }

    /// Whether a force on bodies that stay as they are may change with time.
    pub fn depend_on_time(&self) -> bool {
        !(self.added.is_empty() && self.fields.iter().all(ExternalField::is_steady))
    }

    /// Fills `sum` and `powers` for some of the `bodies`.
    pub fn evaluate(
        &mut self,
        time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
    ) -> Result<(), ForceError> {
        let body = |target| targets.body(target).unwrap_or(target);
        let ensure_finite = |field: &Field, name: &str| {
            let is_finite = |a: Vector3<f64>| a.sum().is_finite();
            let fault = field.accelerations.span().iter().position(|a| !is_finite(a));
            fault.map_or(Ok(()), |target| {
                let (force, id) = (name.to_owned(), bodies.ids()[body(target)]);
                Err(ForceError::NotFinite { force, id, time })
            })
        };
        self.sum_fields(time, targets.count(bodies), |target| bodies.positions().at(body(target)));
        ensure_finite(&self.sum, "an external field")?;

        let Self { built_in, added, part, sum, powers, .. } = self;
        let (velocities, mut accelerations) = (bodies.velocities(), sum.accelerations.span_mut());
        for force in built_in.iter_mut().chain(added) {
            force.apply(time, bodies, targets, part)?;
            if part.accelerations.len() != powers.len() || part.potentials.len() != powers.len() {
                let fault = format!("{} did not give one value for each target", force.name());
                return Err(ForceError::Other(fault.into()));
            }
            ensure_finite(part, force.name())?;
            let does_work = force.abilities().does_work;
            for (target, acceleration) in part.accelerations.span().iter().enumerate() {
                accelerations.set(target, accelerations.at(target) + acceleration);
                match does_work {
                    true => powers[target] += acceleration.dot(&velocities.at(body(target))),
                    false => sum.potentials[target] += part.potentials[target],
                }
            }
        }
        Ok(())
    }

    fn sum_fields(&mut self, time: f64, count: usize, at: impl Fn(usize) -> Vector3<f64> + Sync) {
        self.sum.resize(count);
        resize_for_overwrite(&mut self.powers, count);
        let (g, fields) = (self.g, &self.fields);
        if fields.is_empty() {
            let [x, y, z] = self.sum.accelerations.span_mut().components();
            let all = [x, y, z, &mut self.sum.potentials, &mut self.powers];
            return all.into_iter().for_each(|values| values.fill(0.0));
        }
        let chunks = (
            self.sum.accelerations.span_mut().par_chunks(CHUNK),
            self.sum.potentials.par_chunks_mut(CHUNK),
            self.powers.par_chunks_mut(CHUNK),
        );
        chunks.into_par_iter().enumerate().for_each(|(chunk, (mut pulls, potentials, powers))| {
            for i in 0..pulls.len() {
                let (mut acceleration, mut potential, mut power) = (Vector3::zeros(), 0.0, 0.0);
                for field in fields {
                    let sample = field.at(g, time, at(chunk * CHUNK + i));
                    acceleration += sample.acceleration;
                    potential += sample.potential;
                    power += sample.potential_rate;
                }
                pulls.set(i, acceleration);
                (potentials[i], powers[i]) = (potential, power);
            }
        });
    }

    /// The rate at which the last evaluation's `targets` together gain energy.
    pub fn power(&self, bodies: &Bodies, targets: Targets<'_>) -> f64 {
        let mass = |target| bodies.masses()[targets.body(target).unwrap_or(target)];
        self.powers.iter().enumerate().map(|(target, power)| mass(target) * power).sum()
    }
}
