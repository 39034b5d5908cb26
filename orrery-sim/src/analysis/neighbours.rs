//! The nearest few bodies to a place.

use super::bins::CHUNK;
use crate::Vector3;

type Point = (Vector3<f64>, usize);

/// Some bodies' positions and indices, as a k-d tree.
pub(super) struct Neighbours {
    pub points: Vec<Point>,
}

impl Neighbours {
    pub fn among(points: impl Iterator<Item = Point>) -> Self {
        let mut points = Vec::from_iter(points);
        arrange(&mut points, 0);
        Self { points }
    }

    /// The squared distances and the indices of the nearest to a body, itself first. If there are too few, the
    /// rest are the body again, infinitely far away.
    pub fn nearest<const N: usize>(&self, (position, index): Point) -> [(f64, usize); N] {
        let mut found = [(f64::INFINITY, index); N];
        search(&self.points, 0, position, &mut found);
        found
    }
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

fn search<const N: usize>(
    tree: &[Point],
    axis: usize,
    place: Vector3<f64>,
    found: &mut [(f64, usize); N],
) {
    let (lower, rest) = tree.split_at(tree.len() / 2);
    let Some((&(middle, index), upper)) = rest.split_first() else { return };
    let square = (middle - place).norm_squared();
    if square < found[N - 1].0 {
        found[N - 1] = (square, index);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let gap = place[axis] - middle[axis];
    let (near, far) = if gap < 0.0 { (lower, upper) } else { (upper, lower) };
    search(near, (axis + 1) % 3, place, found);
    if gap * gap < found[N - 1].0 {
        search(far, (axis + 1) % 3, place, found);
    }
}
