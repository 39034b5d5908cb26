//! The softening length that suits a number of bodies.
//!
//! The rule is a third of the bodies' mean spacing, taken at the density that the densest quarter
//! of them exceed. It falls as the cube root of their number and, being local, gives two galaxies
//! far apart what it gives each alone.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::{Vec3Span, Vector3, ranks::Ranks};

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
    estimate_softening_among(positions, &Ranks::alone())
}

/// The same, where each of the `ranks` has a slice of the `positions`.
pub(crate) fn estimate_softening_among(positions: Vec3Span<'_>, ranks: &Ranks) -> Option<f64> {
    let (own, count) = ranks.place_of(positions.len());
    if count <= NEIGHBOURS {
        return None;
    }
    let probes = PROBES.min(count);
    let held = (0..probes).map(|probe| probe * count / probes).filter(|index| own.contains(index));
    let centres: Vec<[f64; 3]> = held.map(|index| positions.at(index - own.start).into()).collect();
    let mut nearest = vec![Nearest::NONE; centres.len()];
    ranks.ask(
        &centres,
        |all, _| all.par_iter().map(|&centre| Nearest::among(positions, centre.into()).0).collect(),
        |probe, squares| squares.into_iter().for_each(|squared| nearest[probe].include(squared)),
    );
    let own_reaches = Vec::from_iter(nearest.iter().map(|nearest| nearest.0[NEIGHBOURS].sqrt()));
    let (mut reaches, _) = ranks.concat(&own_reaches);
    reaches.sort_by(f64::total_cmp);
    let volume = 4.0 / 3.0 * PI * reaches[(DENSE_SHARE * probes as f64) as usize].powi(3);
    Some(for_number_density(NEIGHBOURS as f64 / volume)).filter(|length| length.is_normal())
}

/// The squares of the distances from a body to itself and to its nearest neighbours, in order.
#[derive(Clone)]
struct Nearest([f64; NEIGHBOURS + 1]);

impl Nearest {
    const NONE: Self = Self([f64::INFINITY; _]);

    fn among(positions: Vec3Span<'_>, centre: Vector3<f64>) -> Self {
        let mut nearest = Self::NONE;
        positions.iter().for_each(|position| nearest.include((position - centre).norm_squared()));
        nearest
    }

    #[inline]
    fn include(&mut self, squared: f64) {
        if squared < self.0[NEIGHBOURS] {
            let place = self.0.partition_point(|&other| other <= squared);
            self.0[place..].rotate_right(1);
            self.0[place] = squared;
        }
    }
}
