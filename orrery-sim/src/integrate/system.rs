//! What an integrator works on.

use std::ops::ControlFlow;

use orrery_core::{Bodies, Vector3};

use super::Brake;
use crate::{
    external::{self, ExternalField},
    force::{Extras, Field, ForceError, Targets},
    gravity::{Gravity, GravityError, Kernel},
    ranks::{Domain, Ranks},
};

/// The bodies and all that acts on them.
pub(crate) struct System<'a> {
    /// An integrator may use their positions and velocities as it likes, until it shows a time.
    pub bodies: &'a mut Bodies,
    pub forces: &'a mut Forces,
    pub domain: &'a mut Domain,
}

pub(crate) struct Forces {
    /// The constant of gravitation.
    pub g: f64,
    pub kernel: Kernel,
    /// Those that have the other bodies, if these are a share.
    pub ranks: Ranks,
    pub gravity: Gravity,
    /// The bodies' own gravity, as last evaluated.
    pub field: Field,
    /// Whether `field` belongs to all the bodies as they are now.
    pub field_is_current: bool,
    pub extras: Extras,
    /// Each body's radius, or nothing if no contact is looked for.
    pub radii: Vec<f64>,
    pub brake: Brake,
}

impl System<'_> {
    /// Finds the bodies' own gravity on the `targets`.
    pub fn evaluate_gravity(&mut self, targets: Targets<'_>) -> Result<(), GravityError> {
        let Forces { gravity, field, field_is_current, brake, .. } = self.forces;
        *field_is_current = false;
        gravity.evaluate_watching(self.bodies, targets, field, |_| match brake.is_pulled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })?;
        *field_is_current = matches!(targets, Targets::All);
        Ok(())
    }

    /// Finds the gravity on all the bodies, unless it is known.
    pub fn refresh_gravity(&mut self) -> Result<(), GravityError> {
        if self.forces.field_is_current { Ok(()) } else { self.evaluate_gravity(Targets::All) }
    }

    /// Finds the other forces on the `targets`, if there are any.
    pub fn evaluate_extras(&mut self, time: f64, targets: Targets<'_>) -> Result<(), ForceError> {
        match &mut self.forces.extras {
            extras if extras.is_empty() => Ok(()),
            extras => extras.evaluate(time, self.bodies, targets),
        }
    }

    /// Finds every force on every body.
    pub fn refresh(&mut self, time: f64) -> Result<(), ForceError> {
        self.refresh_gravity()?;
        self.evaluate_extras(time, Targets::All)
    }
}

impl Forces {
    pub fn pulls(&self) -> Pulls<'_> {
        let extra = (!self.extras.is_empty()).then_some(&self.extras.sum);
        Pulls { own: &self.field, extra, fields: &self.extras.fields }
    }
}

/// The last evaluation of gravity and of the other forces, taken together.
#[derive(Clone, Copy)]
pub(crate) struct Pulls<'a> {
    own: &'a Field,
    extra: Option<&'a Field>,
    fields: &'a [ExternalField],
}

impl Pulls<'_> {
    #[inline]
    pub fn acceleration(&self, target: usize) -> Vector3<f64> {
        let own = self.own.accelerations.at(target);
        self.extra.map_or(own, |extra| own + extra.accelerations.at(target))
    }

    /// The shortest time in which an external field could change much for one of the `bodies`.
    #[inline]
    pub fn time_scale(&self, time: f64, bodies: &Bodies, body: usize) -> f64 {
        if self.fields.is_empty() {
            return f64::INFINITY;
        }
        let (position, velocity) = (bodies.positions().at(body), bodies.velocities().at(body));
        external::time_scale(self.fields, time, position, velocity)
    }

    /// How deep in its potential a target with this `velocity` lies, as a squared speed.
    #[inline]
    pub fn depth(&self, target: usize, velocity: Vector3<f64>) -> f64 {
        // Some outside potentials pass through zero, and some forces have none.
        let outside = |extra: &Field| extra.potentials[target].abs() + velocity.norm_squared();
        self.own.potentials[target].abs() + self.extra.map_or(0.0, outside)
    }
}
