//! The clusters, nebulae and lanes of one cloud.
//!
//! Lengths are in the cloud's reach and light in the old light of the bodies that it stands for, so the
//! look depends on neither the units nor the number of bodies. The numbers were chosen by eye.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

use super::{
    chance::{Dice, salt},
    grain::{Grain, unit},
    hues::{NEBULA, NEBULA_CORE, YOUNG_CLUSTER, YOUNG_HAZE},
    medium::Member,
    near::Neighbourhood,
};
use crate::{
    Colour,
    sources::{smoothstep, star_field::Speck},
};

pub(super) const NEIGHBOURS: usize = 32;

/// The light of a cloud's haze, clusters and nebula at the height of a burst of star formation.
const HAZE_LIGHT: f64 = 1.7;
const CLUSTER_LIGHT: f64 = 1.9;
const NEBULA_LIGHT: f64 = 20.0;
const CLUSTERS: usize = 8;
/// The share of the clouds that have a nebula.
const NEBULOUS: f64 = 0.06;
/// The cross sections of a lane and of the veil round it.
const LANE_DUST: f64 = 0.19;
const VEIL_DUST: f64 = 0.07;
/// The clumps in each half of a lane, and the distance between them.
const CLUMPS: usize = 8;
const STRIDE: f64 = 0.14;

/// A cloud at one time.
pub(super) struct Cloud {
    pub member: Member,
    /// The place of its body among those of the moment.
    pub carrier: usize,
    pub position: Vector3<f64>,
    /// The direction to its galaxy's core.
    pub inward: Vector3<f64>,
    /// Keeps a vector's part along the grain.
    pub along: Matrix3<f64>,
    /// The distance to the furthest of its neighbours.
    pub reach: f64,
    /// How much more crowded it is than its surroundings, relative to the typical cloud.
    pub squeeze: f64,
}

/// Moves each cloud across the grain toward those that are within `grip` of its reach, some `passes`
/// over. Gives where it ends, and the radius of its neighbourhood in `rounds`.
pub(super) fn threads(
    clouds: &[&Cloud],
    rounds: &[Neighbourhood],
    (passes, grip): (usize, f64),
) -> Vec<(Vector3<f64>, f64)> {
    let mut places = Vec::from_iter(clouds.iter().map(|cloud| cloud.position));
    for _ in 0..passes {
        let pulled = |((cloud, round), place): ((&&Cloud, &Neighbourhood), &Vector3<f64>)| {
            let pull = round.mean(|other| {
                let offset = places[other] - place;
                let across = offset - cloud.along * offset;
                let distance = across / (grip * round.radius);
                across.push(1.0) * (1.0 + 0.25 * distance.norm_squared()).powi(-2)
            });
            place + pull.xyz() / pull.w
        };
        places = clouds.par_iter().zip(rounds).zip(&places).map(pulled).collect();
    }
    places.into_iter().zip(rounds.iter().map(|round| round.radius)).collect()
}

impl Cloud {
    /// A blue haze, a handful of clusters and perhaps a nebula, near the cloud's place on its `thread`.
    /// `typical` is the reach of most clouds.
    pub fn young_light(
        &self,
        thread: Vector3<f64>,
        typical: f64,
        light: f64,
    ) -> Vec<Speck<Colour>> {
        let Self { member: Member { id, loneliness, .. }, reach, .. } = *self;
        let burst = smoothstep(0.7, 2.4, self.squeeze) * smoothstep(0.0, 0.4, loneliness);
        if burst <= 0.0 {
            return Vec::new();
        }
        let speck = |position, size, colour: Colour, share: f64| Speck {
            position,
            size,
            amount: colour * (light * burst * share) as f32,
        };
        // Thin gas makes fewer clusters and hardly glows, which keeps the outskirts from being confetti.
        let thickness = (typical / reach).min(1.0);
        let middle = self.position.lerp(&thread, 0.8);
        let mut specks =
            vec![speck(middle, 0.16 * reach, YOUNG_HAZE, HAZE_LIGHT * thickness.sqrt())];

        let mut dice = Dice::new(id, salt::CLUSTER);
        let richness =
            CLUSTER_LIGHT * thickness.powf(0.85) * dice.brightness(0.6) / CLUSTERS as f64;
        specks.extend((0..CLUSTERS).map(|_| {
            let offset = self.along * dice.scatter() * 0.2 + dice.scatter() * 0.09;
            speck(middle + offset * reach, 0.0, YOUNG_CLUSTER, richness * dice.brightness(0.6))
        }));

        let mut dice = Dice::new(id, salt::NEBULA);
        if dice.share() < NEBULOUS {
            let glow = NEBULA_LIGHT * burst * dice.brightness(0.5) * thickness.powf(2.5);
            let size = 0.07 * reach * thickness;
            specks.push(speck(thread, 0.3 * size, NEBULA_CORE, 0.4 * glow));
            specks.extend(
                (0..4).map(|_| speck(thread + dice.scatter() * size, size, NEBULA, glow / 4.0)),
            );
        }
        specks
    }

    /// A ragged streak of dust that follows the grain both ways from the cloud's place on its thread.
    pub fn lane(
        &self,
        (thread, reach): (Vector3<f64>, f64),
        grain: &Grain,
        typical: f64,
        amount: f64,
    ) -> Vec<Speck<f64>> {
        let mut dice = Dice::new(self.member.id, salt::SPECKS);
        let thickness = (1.3 * typical / reach).min(1.0).powf(2.7);
        // The rim of a disc, from which tails are drawn, is poor in dust.
        let richness = 1.0 - 0.85 * smoothstep(0.55, 0.95, self.member.loneliness);
        let depth =
            smoothstep(0.4, 1.5, self.squeeze) * thickness * richness * dice.brightness(0.4);
        let area = amount * depth * reach * reach;
        if area <= 0.0 {
            return Vec::new();
        }
        // Dust lines the inner edge of an arm.
        let middle = thread + self.inward * (0.25 * self.reach);
        let mut specks =
            vec![Speck { position: middle, size: 0.2 * reach, amount: VEIL_DUST * area }];
        let heading = self.along * unit(dice.scatter());
        for mut heading in [heading, -heading] {
            let mut place = middle;
            for step in 0..CLUMPS {
                if step == CLUMPS / 2 {
                    heading = grain.at(place).0 * heading;
                }
                place += heading * (STRIDE * reach);
                let weight = dice.brightness(0.4);
                specks.push(Speck {
                    position: place + dice.scatter() * (0.05 * reach),
                    size: 0.044 * reach * weight.sqrt(),
                    amount: LANE_DUST * area * weight / (2 * CLUMPS) as f64,
                });
            }
        }
        specks
    }
}
