//! Finding binary stars, whose orbits are no part of a cluster's dispersion.

use rayon::prelude::*;

use super::bins::CHUNK;
use crate::{Bodies, Units, Vector3};

/// How many of its semi-major axes a binary must keep from every other body.
const ALONE: f64 = 4.0;

type Point = (Vector3<f64>, usize);
/// Squared distances and indices, the nearest first. The very nearest is the body itself.
type Nearest = [(f64, usize); 3];

/// The pairs of massive, unsoftened bodies that are bound to each other, with no third within four
/// semi-major axes of either. The lower index comes first, in each pair and in the list.
pub fn binaries(bodies: &Bodies, units: &Units) -> Vec<[usize; 2]> {
    let stars = bodies.iter().zip(0..).filter(|(body, _)| body.mass > 0.0 && body.softening == 0.0);
    let mut tree = Vec::from_iter(stars.map(|(body, index)| (body.position, index)));
    arrange(&mut tree, 0);
    let nearest = |index: usize| {
        let mut found = [(f64::INFINITY, index); 3];
        search(&tree, 0, bodies.positions().at(index), &mut found);
        found
    };
    let pair = |&(_, first): &Point| {
        let [_, (square, second), (third, _)] = nearest(first);
        let (one, other) = (bodies.at(first), bodies.at(second));
        let speed = (one.velocity - other.velocity).norm_squared();
        let axis = (2.0 / square.sqrt() - speed / (units.g() * (one.mass + other.mass))).recip();
        let is_clear = |third: f64| axis > 0.0 && ALONE * axis < third.sqrt();
        (first < second && is_clear(third) && is_clear(nearest(second)[2].0))
            .then_some([first, second])
    };
    let mut pairs: Vec<_> = tree.par_iter().with_min_len(256).filter_map(pair).collect();
    pairs.sort_unstable();
    pairs
}

/// Makes `points` a k-d tree: the middle one parts the others along `axis`.
fn arrange(points: &mut [Point], axis: usize) {
    let count = points.len();
    if count > 1 {
        let (lower, _, upper) =
            points.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let half = |half| arrange(half, (axis + 1) % 3);
        if count > CHUNK {
            rayon::join(|| half(lower), || half(upper));
        } else {
            [lower, upper].into_iter().for_each(half);
        }
    }
}

fn search(tree: &[Point], axis: usize, place: Vector3<f64>, found: &mut Nearest) {
    let (lower, rest) = tree.split_at(tree.len() / 2);
    let Some((&(middle, index), upper)) = rest.split_first() else { return };
    let square = (middle - place).norm_squared();
    if square < found[2].0 {
        found[2] = (square, index);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let gap = place[axis] - middle[axis];
    let (near, far) = if gap < 0.0 { (lower, upper) } else { (upper, lower) };
    search(near, (axis + 1) % 3, place, found);
    if gap * gap < found[2].0 {
        search(far, (axis + 1) % 3, place, found);
    }
}
