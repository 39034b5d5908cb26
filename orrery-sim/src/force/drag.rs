//! Drag against a medium at rest.

use orrery_core::Bodies;

use super::{Abilities, Field, Force, ForceError, Targets};

pub(super) struct Drag {
    /// For each body, the share of its velocity that it loses in a unit of time.
    pub rates: Vec<f64>,
}

impl Force for Drag {
    fn name(&self) -> &str {
        "drag"
    }

    fn abilities(&self) -> Abilities {
        Abilities { reads_velocities: true, does_work: true }
    }

    fn apply(
        &mut self,
        _time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        let velocities = bodies.velocities();
        field.fill(bodies, targets, |body| (velocities.at(body) * -self.rates[body], 0.0))
    }
}
