//! Finding binary stars, whose orbits are no part of a cluster's dispersion.

use rayon::prelude::*;

use super::neighbours::Neighbours;
use crate::{Bodies, Units};

/// How many of its semi-major axes a binary must keep from every other body.
const ALONE: f64 = 4.0;

/// The pairs of massive, unsoftened bodies that are bound to each other, with no third within four
/// semi-major axes of either. The lower index comes first, in each pair and in the list.
pub fn binaries(bodies: &Bodies, units: &Units) -> Vec<[usize; 2]> {
    let stars = bodies.iter().zip(0..).filter(|(body, _)| body.mass > 0.0 && body.softening == 0.0);
    let tree = Neighbours::among(stars.map(|(body, index)| (body.position, index)));
    let nearest = |index: usize| tree.nearest::<3>((bodies.positions().at(index), index));
    let pair = |&(_, first): &(_, usize)| {
        let [_, (square, second), (third, _)] = nearest(first);
        let (one, other) = (bodies.at(first), bodies.at(second));
        let speed = (one.velocity - other.velocity).norm_squared();
        let axis = (2.0 / square.sqrt() - speed / (units.g() * (one.mass + other.mass))).recip();
        let is_clear = |third: f64| axis > 0.0 && ALONE * axis < third.sqrt();
        (first < second && is_clear(third) && is_clear(nearest(second)[2].0))
            .then_some([first, second])
    };
    let mut pairs: Vec<_> = tree.points.par_iter().with_min_len(256).filter_map(pair).collect();
    pairs.sort_unstable();
    pairs
}
