//! How far to spread each body's light.
//!
//! The points of one leaf of a k-d tree search it together, one in each lane of a vector. Each keeps only
//! the squares of its least distances, in a list that minima and maxima keep sorted without a branch.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use orrery_core::Vec3Span;
use rayon::prelude::*;

use crate::kd_order::{self, Placed, SERIAL, first_half};

const NEIGHBOURS: usize = 32;

/// The size, over the root mean square distance to the neighbours. Less shows the single bodies as
/// blotches; more blurs thin tails.
const OVERLAP: f64 = 0.5;

const LANES: usize = 8;
/// The points in a leaf. They are searched for in groups of [`LANES`].
const LEAF: usize = 16;

/// For each of some finite positions, the size at which it merges with its 32 nearest neighbours into
/// smooth light: half the root mean square of their distances. One that has no neighbours, or coincides
/// with them all, has size 0.
pub fn neighbour_sizes(positions: Vec3Span<'_>) -> Vec<f64> {
    let count = positions.len();
    if count < 2 {
        return vec![0.0; count];
    }
    let (points, others) = (kd_order::arrange(positions, LANES), NEIGHBOURS.min(count - 1));
    Tree::new(&points).search(&points, others, |sum| OVERLAP * (sum / others as f64).sqrt())
}

/// For each of some `positions`, the root of the summed square distances to the nearest 32 of the `marks`,
/// of which there is at least one.
#[cfg(feature = "sources")]
pub(crate) fn spacings(positions: Vec3Span<'_>, marks: Vec3Span<'_>) -> Vec<f64> {
    let [points, marks] = [positions, marks].map(|it| kd_order::arrange(it, LANES));
    Tree::new(&marks).search(&points, NEIGHBOURS.min(marks.len()) - 1, f64::sqrt)
}

/// The least and the greatest coordinates.
type Bounds = [[f64; 3]; 2];

struct Tree<'a> {
    points: &'a [Placed],
    /// Those of each node's two children. A node is numbered by the last group of its first child.
    children: Vec<[Bounds; 2]>,
}

impl<'a> Tree<'a> {
    fn new(points: &'a [Placed]) -> Self {
        let mut children = vec![[Bounds::default(); 2]; points.len().div_ceil(LANES)];
        enclose(points, &mut children);
        Self { points, children }
    }

    /// What `finish` makes of the [sum](Self::sums_of_squares) for each of the `points`, in their first order.
    fn search(&self, points: &[Placed], others: usize, finish: impl Fn(f64) -> f64) -> Vec<f64> {
        let (level, mut results) = (Level::new(), vec![0.0; points.len()]);
        let squares: Vec<[f64; LANES]> = points
            .par_chunks(LANES)
            .map(|group| dispatch!(level, simd => self.sums_of_squares(simd, group, others)))
            .collect();
        for (point, sum) in points.iter().zip(squares.as_flattened()) {
            results[point.index] = finish(sum.min(f64::MAX));
        }
        results
    }

    /// For each point of `group`, the sum of the squared distances to the nearest and to so many `others`.
    #[inline(always)]
    fn sums_of_squares<S: Simd>(&self, simd: S, group: &[Placed], others: usize) -> [f64; LANES] {
        let along =
            |axis: usize| std::array::from_fn(|lane| group[lane.min(group.len() - 1)].at[axis]);
        let [x, y, z]: [[f64; LANES]; 3] = [along(0), along(1), along(2)];
        let at =
            [f64x8::from_slice(simd, &x), f64x8::from_slice(simd, &y), f64x8::from_slice(simd, &z)];
        // For a point of the tree, the first will be its own.
        let mut least = [f64x8::splat(simd, f64::INFINITY); NEIGHBOURS + 1];

        let mut stack = [(0, 0, f64x8::splat(simd, 0.0)); usize::BITS as usize];
        stack[0].1 = self.points.len();
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let (mut start, mut end, mut gap) = stack[depth];
            while gap.simd_lt(least[NEIGHBOURS]).any_true() {
                if end - start <= LEAF {
                    meet(simd, at, &self.points[start..end], &mut least);
                    break;
                }
                let middle = start + first_half(end - start);
                let [first, second] = &self.children[middle / LANES - 1];
                let first = (start, middle, squared_gap(simd, at, first));
                let second = (middle, end, squared_gap(simd, at, second));
                let (near, far) =
                    if first.2[0] <= second.2[0] { (first, second) } else { (second, first) };
                (start, end, gap) = near;
                stack[depth] = far;
                depth += 1;
            }
        }
        let mut sum = least[0];
        for &square in &least[1..=others] {
            sum += square;
        }
        sum.to_array()
    }
}

/// Finds the bounds of a node and of all below it. `children` has a place for each of its groups.
fn enclose(points: &[Placed], children: &mut [[Bounds; 2]]) -> Bounds {
    let both = |[a, b]: Bounds, [c, d]: Bounds| {
        [[0, 1, 2].map(|axis| a[axis].min(c[axis])), [0, 1, 2].map(|axis| b[axis].max(d[axis]))]
    };
    if points.len() <= LEAF {
        return points.iter().fold([points[0].at; 2], |bounds, point| both(bounds, [point.at; 2]));
    }
    let middle = first_half(points.len());
    let ((low, high), (before, after)) =
        (points.split_at(middle), children.split_at_mut(middle / LANES));
    let (first, second) = if points.len() < SERIAL {
        (enclose(low, before), enclose(high, after))
    } else {
        rayon::join(|| enclose(low, before), || enclose(high, after))
    };
    children[middle / LANES - 1] = [first, second];
    both(first, second)
}

#[inline(always)]
fn squared_gap<S: Simd>(simd: S, at: [f64x8<S>; 3], [low, high]: &Bounds) -> f64x8<S> {
    let mut sum = f64x8::splat(simd, 0.0);
    for axis in 0..3 {
        let gap = at[axis] - at[axis].max(low[axis]).min(high[axis]);
        sum += gap * gap;
    }
    sum
}

/// Puts the squared distances to `others` into the sorted list of the `least`.
#[inline(always)]
fn meet<S: Simd>(
    simd: S,
    at: [f64x8<S>; 3],
    others: &[Placed],
    least: &mut [f64x8<S>; NEIGHBOURS + 1],
) {
    // Whether one is near enough cannot be predicted, so those that are get packed together first.
    let mut near = [f64x8::splat(simd, 0.0); LEAF];
    let mut count = 0;
    for other in others {
        let [x, y, z] = [at[0] - other.at[0], at[1] - other.at[1], at[2] - other.at[2]];
        let square = x * x + y * y + z * z;
        near[count % LEAF] = square;
        count += usize::from(square.simd_lt(least[NEIGHBOURS]).any_true());
    }
    for &square in &near[..count] {
        for place in (1..=NEIGHBOURS).rev() {
            least[place] = least[place].min(least[place - 1].max(square));
        }
        least[0] = least[0].min(square);
    }
}
