//! Flat rings of tracers on circular orbits.

use std::f64::consts::{PI, TAU};

use super::{
    Background, ModelError,
    draws::tracers,
    error::{drawable, not_negative, positive, require},
    placing::turn_to,
    virial,
};
use crate::{Bodies, Body, Units, Vector3, gravity::Kernel, ranks::Ranks};

/// Massless tracers, evenly spaced on concentric circles: a planet's rings, or the disc of a galaxy as
/// Toomre and Toomre (1972) modelled it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ring {
    radii: [f64; 2],
    count: usize,
    spin: Vector3<f64>,
    softening: f64,
    kernel: Kernel,
}

impl Ring {
    /// `count` tracers from `inner_radius` to `outer_radius`, which may be equal. They are twice as far
    /// apart along their circles as the circles are from one another.
    pub fn new(inner_radius: f64, outer_radius: f64, count: usize) -> Self {
        let radii = [inner_radius, outer_radius];
        Self { radii, count, spin: Vector3::z(), softening: 0.0, kernel: Kernel::default() }
    }

    /// Sets the direction of the angular momentum, as [`tilt`](super::tilt) does.
    pub fn spin(self, spin: impl Into<Vector3<f64>>) -> Self {
        Self { spin: spin.into(), ..self }
    }

    /// Sets the tracers' own softening length.
    pub fn softening(self, softening: f64) -> Self {
        Self { softening, ..self }
    }

    /// Sets the kernel that the simulation will soften with.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The tracers, about the centre of mass of `primary` and at the circular speed in its field.
    pub fn around(&self, primary: &Bodies, units: &Units) -> Result<Bodies, ModelError> {
        positive("mass", primary.total_mass())?;
        let centre = Body::new(0.0, primary.centre_of_mass(), primary.centre_of_mass_velocity());
        self.about(centre, primary, &Background::default(), units, &Ranks::alone())
    }

    /// This rank's slice of the tracers, about a `centre` that `primary` and the `background` share. Either may be empty.
    pub(crate) fn about(
        &self,
        Body { position: centre, velocity: drift, .. }: Body,
        primary: &Bodies,
        background: &Background,
        units: &Units,
        ranks: &Ranks,
    ) -> Result<Bodies, ModelError> {
        let [inner, outer] = self.radii;
        positive("inner_radius", inner)?;
        require("outer_radius", outer, outer >= inner, "at least the inner radius")?;
        not_negative("softening", self.softening)?;
        drawable(self.count, ranks)?;
        let (turn, circles) = (turn_to(self.spin)?, self.circles());
        let mut ring = tracers(ranks.slice(self.count), |index| {
            let circle = circles.partition_point(|&(_, first)| first <= index) - 1;
            let (radius, first) = circles[circle];
            let next = circles.get(circle + 1).map_or(self.count, |&(_, first)| first);
            let (sin, cos) = (TAU * (index - first) as f64 / (next - first) as f64).sin_cos();
            let state = [radius * Vector3::new(cos, sin, 0.0), Vector3::new(-sin, cos, 0.0)];
            Ok::<_, ModelError>(state.map(|vector| turn * vector))
        })?;
        ring.softenings_mut().fill(self.softening);

        let mut all = primary.clone();
        all.shift(-centre, -drift);
        all.append(ring.clone());
        let pulls = virial::field(&all, units, self.kernel, ranks)?.accelerations;
        let square = |i: usize| {
            let place = all.positions().at(primary.len() + i);
            -(pulls.at(primary.len() + i) + units.g() * background.pull(place)).dot(&place)
        };
        ring.velocities_mut().par_update(|i, forward| square(i).max(0.0).sqrt() * forward);
        ring.shift(centre, drift);
        Ok(ring)
    }

    /// The radius of each circle, and the index of its first tracer.
    fn circles(&self) -> Vec<(f64, usize)> {
        let ([inner, outer], count) = (self.radii, self.count as f64);
        let product = 2.0 * count * (outer - inner) / (PI * (outer + inner));
        let gaps = ((product + 0.25).sqrt() - 0.5).round();
        let radius =
            |circle: f64| inner + (outer - inner) * if gaps > 0.0 { circle / gaps } else { 0.5 };
        let total = 0.5 * (inner + outer) * (gaps + 1.0);
        let inside = |circle: f64| 0.5 * circle * (radius(0.0) + radius(circle - 1.0));
        let circles = (0..=gaps as usize).map(|circle| circle as f64);
        circles.map(|c| (radius(c), (count * inside(c) / total).round() as usize)).collect()
    }
}
