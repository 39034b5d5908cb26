//! Finding binary stars, whose orbits are no part of a cluster's dispersion.

use rayon::prelude::*;

use super::{
    bins::CHUNK,
    neighbours::{Nearest, nearest},
    tree::Point,
};
use crate::{Bodies, Units};

/// How many of its semi-major axes a binary must keep from every other body.
const ALONE: f64 = 4.0;

/// The pairs of massive, unsoftened bodies that are bound to each other, with no third within four
/// semi-major axes of either. The lower index comes first, in each pair and in the list.
pub fn binaries(bodies: &Bodies, units: &Units) -> Vec<[usize; 2]> {
    bound_pairs(bodies, units, ALONE)
}

/// The same, with no third body within a `clearance` of semi-major axes.
pub(crate) fn bound_pairs(bodies: &Bodies, units: &Units, clearance: f64) -> Vec<[usize; 2]> {
    let stars = bodies.iter().zip(0..).filter(|(body, _)| body.mass > 0.0 && body.softening == 0.0);
    let mut stars = Vec::from_iter(stars.map(|(body, index)| Point { at: body.position, index }));
    let nearest = nearest::<2>(&mut stars);
    let pair = |(star, &[(square, partner), (third, _)]): (&Point, &Nearest<2>)| {
        let (first, second) = (star.index, stars[partner].index);
        // No orbit is smaller than half of the distance, which spares most stars a look at the bodies.
        if first >= second || clearance * clearance * square >= 4.0 * third {
            return None;
        }
        let (one, other) = (bodies.at(first), bodies.at(second));
        let speed = (one.velocity - other.velocity).norm_squared();
        let axis = (2.0 / square.sqrt() - speed / (units.g() * (one.mass + other.mass))).recip();
        let is_clear = axis > 0.0 && clearance * axis < third.min(nearest[partner][1].0).sqrt();
        is_clear.then_some([first, second])
    };
    let all = stars.par_iter().zip(&nearest).with_min_len(CHUNK);
    let mut pairs: Vec<_> = all.filter_map(pair).collect();
    pairs.sort_unstable();
    pairs
}
