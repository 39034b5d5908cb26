//! Bodies as light.

use orrery_core::{Bodies, Body, Vec3Array, Vec3Span};

use super::{FEW, neighbour_sizes, neighbours::among_kin, palette::Palette};
use crate::{Colour, Points};

/// The visible bodies at one time, each as a patch of smooth light and a sharp star.
#[derive(Clone, Debug)]
pub struct StarField {
    time: f64,
    ids: Vec<u64>,
    positions: Vec3Array,
    velocities: Vec3Array,
    sizes: Vec<f64>,
    smooth: Vec<Colour>,
    sharp: Vec<Colour>,
}

impl StarField {
    pub(super) fn new(time: f64, bodies: &Bodies, palette: &Palette) -> Self {
        let bodies = palette.visible(bodies);
        let lights = palette.lights(bodies.ids());
        Self {
            time,
            ids: bodies.ids().to_vec(),
            positions: Vec3Array::concat(&[bodies.positions()]),
            velocities: Vec3Array::concat(&[bodies.velocities()]),
            sizes: among_kin(&bodies, neighbour_sizes),
            smooth: lights.iter().map(|light| light.smooth).collect(),
            sharp: lights.iter().map(|light| light.sharp).collect(),
        }
    }

    /// The time that it shows.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Where the bodies are, in order of id.
    pub fn positions(&self) -> Vec3Span<'_> {
        self.positions.span()
    }

    /// What to give the renderer.
    pub fn layers(&self) -> [Points<'_>; 2] {
        let smooth = Points::new(self.positions(), &self.smooth).with_sizes(&self.sizes);
        [smooth, Points::new(self.positions(), &self.sharp)]
    }

    /// The field a `share` of the way to `next`, along the cubics that match the positions and the
    /// velocities at both ends. `None` if they are not the same bodies.
    pub(super) fn toward(&self, next: &Self, share: f64) -> Option<Self> {
        let (gap, rest) = (next.time - self.time, 1.0 - share);
        let position = |i| {
            let chord = next.positions.at(i) - self.positions.at(i);
            let bend = self.velocities.at(i) * rest - next.velocities.at(i) * share;
            self.positions.at(i)
                + chord * (share * share * (3.0 - 2.0 * share))
                + bend * (gap * share * rest)
        };
        (self.ids == next.ids).then(|| Self {
            time: self.time + share * gap,
            positions: Vec3Array::from_fn(self.ids.len(), position),
            sizes: self.sizes.iter().zip(&next.sizes).map(|(a, b)| a * rest + b * share).collect(),
            ..self.clone()
        })
    }
}

/// Whether two sets of the same bodies, `gap` apart in time, are close enough for cubics to follow the
/// orbits: of all of a few bodies, or of two thirds of a crowd, whose dense core no eye can follow.
pub(super) fn orbits_are_resolved(before: &Bodies, after: &Bodies, gap: f64) -> bool {
    // On a circle, the chord and the mean velocity disagree by this much after a quarter turn.
    const MISMATCH: f64 = 0.2;
    let drift = (before.centre_of_mass_velocity() + after.centre_of_mass_velocity()) / 2.0;
    let is_resolved = |(a, b): &(Body, Body)| {
        let mismatch = b.position - a.position - (a.velocity + b.velocity) * (gap / 2.0);
        let speed = (a.velocity - drift).norm().max((b.velocity - drift).norm());
        mismatch.norm() <= MISMATCH * (speed + 1e-6 * drift.norm()) * gap.abs()
    };
    let needed = if before.len() <= FEW { before.len() } else { before.len() * 2 / 3 };
    before.ids() == after.ids()
        && before.iter().zip(after.iter()).filter(is_resolved).count() >= needed
}
