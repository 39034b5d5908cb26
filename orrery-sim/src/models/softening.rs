//! The softening length that suits a number of bodies.
//!
//! The rule is a third of the bodies' mean spacing, taken at the density that the densest quarter
//! of them exceed. It falls as the cube root of their number and, being local, gives two galaxies
//! far apart what it gives each alone.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::{Vec3Span, Vector3};

/// The share of the bodies that are denser than the place where the spacing is taken.
pub(super) const DENSE_SHARE: f64 = 0.25;

const PROBES: usize = 256;
const NEIGHBOURS: usize = 16;

/// The softening for bodies of which there are `number_density` to a unit of volume.
pub(super) fn for_number_density(number_density: f64) -> f64 {
    number_density.cbrt().recip() / 3.0
}

/// A softening length for bodies at `positions` that stand for a smooth distribution of mass, such
/// as one species of a galaxy. It is `None` if they are too few, or too many coincide, to tell.
pub fn estimate_softening(positions: Vec3Span<'_>) -> Option<f64> {
    let count = positions.len();
    if count <= NEIGHBOURS {
        return None;
    }
    let probes = PROBES.min(count);
    let mut reaches: Vec<f64> = (0..probes)
        .into_par_iter()
        .map(|probe| reach(positions, positions.at(probe * count / probes)))
        .collect();
    reaches.sort_by(f64::total_cmp);
    let volume = 4.0 / 3.0 * PI * reaches[(DENSE_SHARE * probes as f64) as usize].powi(3);
    Some(for_number_density(NEIGHBOURS as f64 / volume)).filter(|length| length.is_normal())
}

/// The distance from the body at `centre` to the farthest of its nearest neighbours.
fn reach(positions: Vec3Span<'_>, centre: Vector3<f64>) -> f64 {
    let mut nearest = [f64::INFINITY; NEIGHBOURS + 1];
    for position in positions.iter() {
        let squared = (position - centre).norm_squared();
        if squared < nearest[NEIGHBOURS] {
            let place = nearest.partition_point(|&other| other <= squared);
            nearest[place..].rotate_right(1);
            nearest[place] = squared;
        }
    }
    nearest[NEIGHBOURS].sqrt()
}
