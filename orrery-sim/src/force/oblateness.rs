//! The quadrupole of a flattened body.

use orrery_core::{Bodies, Vector3};

use super::{Abilities, Field, Force, ForceError, Targets};

pub(super) struct Oblateness {
    /// The index of the flattened body.
    pub source: usize,
    /// G J2 R².
    pub strength: f64,
    /// A unit vector along the pole.
    pub axis: Vector3<f64>,
}

impl Oblateness {
    /// The acceleration and the potential at this `offset` from the source, per unit of its mass.
    fn at(&self, offset: Vector3<f64>) -> (Vector3<f64>, f64) {
        let (per_square, height) = (offset.norm_squared().recip(), offset.dot(&self.axis));
        let sine_squared = height * height * per_square;
        let scale = 0.5 * self.strength * per_square * per_square.sqrt();
        let direction = offset * (5.0 * sine_squared - 1.0) - self.axis * (2.0 * height);
        (direction * (3.0 * scale * per_square), scale * (3.0 * sine_squared - 1.0))
    }
}

impl Force for Oblateness {
    fn name(&self) -> &str {
        "J2"
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn apply(
        &mut self,
        _time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        let (masses, positions) = (bodies.masses(), bodies.positions());
        let on = |body| self.at(positions.at(body) - positions.at(self.source));
        field.fill(bodies, targets, |body| {
            if body != self.source {
                let (acceleration, potential) = on(body);
                return (acceleration * masses[self.source], potential * masses[self.source]);
            }
            // The source recoils. The energy of each pair is counted at the other body.
            let others = (0..bodies.len()).filter(|&other| other != body && masses[other] > 0.0);
            (others.map(|other| on(other).0 * -masses[other]).sum(), 0.0)
        })
    }
}
