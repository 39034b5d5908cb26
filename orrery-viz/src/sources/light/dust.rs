//! Dust that the bodies state, or that their gas holds.

use std::f64::consts::PI;

use orrery_core::{Bodies, Species, Units};

use super::{origins::extent, scale::numbers};

/// What a kilogram of dust blocks of green light, in square metres, and the dust in a kilogram of gas.
const OPACITY: f64 = 2600.0;
const DUST_TO_GAS: f64 = 0.01;

/// Each body's cross section, if the bodies have a `dust` column of masses, or both gas and stars.
pub(super) fn cross_sections(bodies: &Bodies, units: &Units) -> Option<Vec<f64>> {
    let species = bodies.species();
    let has_stars =
        species.iter().any(|kind| [Species::Disc, Species::Bulge, Species::Stars].contains(kind));
    let in_gas =
        |body: orrery_core::Body| f64::from(body.species == Species::Gas) * DUST_TO_GAS * body.mass;
    let masses = numbers(bodies, "dust").or_else(|| {
        (has_stars && species.contains(&Species::Gas)).then(|| bodies.iter().map(in_gas).collect())
    })?;
    let masses = Vec::from_iter(masses.into_iter().map(|mass| mass.max(0.0)));
    let opacity = match units.scale() {
        Some(scale) => OPACITY * scale.mass / scale.length.powi(2),
        // With no physical scale, the inner half has an optical depth of about a half.
        None => PI * extent(bodies.positions()).1.powi(2) / masses.iter().sum::<f64>(),
    };
    Some(masses.into_iter().map(|mass| mass * opacity).collect())
}
