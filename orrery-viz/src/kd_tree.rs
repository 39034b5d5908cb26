//! Finds the nearest of a set of points.
//!
//! Several places that are close together search the tree at once, one in each lane of a vector. Each keeps
//! the squares of its least distances, in a list that minima and maxima keep sorted without a branch.

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};
use rayon::prelude::*;

use crate::kd_order::{Placed, SERIAL, first_half};

pub(crate) const LANES: usize = 8;
/// The points in a leaf.
const LEAF: usize = 16;
/// The neighbours whose distances are summed.
pub(crate) const NEIGHBOURS: usize = 32;

/// The least and the greatest coordinates.
type Bounds = [[f64; 3]; 2];

pub(crate) struct Tree {
    pub points: Vec<Placed>,
    /// Those of each node's two children. A node is numbered by the last group of its first child.
    children: Vec<[Bounds; 2]>,
    level: Level,
}

impl Tree {
    /// The `points` have been [arranged](crate::kd_order::arrange) in groups of [`LANES`].
    pub fn new(points: Vec<Placed>) -> Self {
        let mut children = vec![[Bounds::default(); 2]; points.len().div_ceil(LANES)];
        enclose(&points, &mut children);
        Self { points, children, level: Level::new() }
    }

    /// For each of some arranged `places`, the sum of the squared distances to the nearest point, which for
    /// one of the tree's own is itself, and to [`NEIGHBOURS`] more or all that there are.
    pub fn sums_of_squares(&self, places: &[Placed]) -> Vec<f64> {
        let mut sums = vec![0.0; places.len()];
        sums.par_chunks_mut(LANES).zip(places.par_chunks(LANES)).for_each(|(sums, group)| {
            let found = dispatch!(self.level, simd => self.sum(simd, group));
            sums.iter_mut().zip(found).for_each(|(sum, found)| *sum = found.min(f64::MAX));
        });
        sums
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, group: &[Placed]) -> [f64; LANES] {
        let mut least = [f64x8::splat(simd, f64::INFINITY); NEIGHBOURS + 1];
        self.search(simd, group, None, &mut least);
        let mut sum = f64x8::splat(simd, 0.0);
        for &square in least.iter().take(self.points.len()) {
            sum += square;
        }
        sum.to_array()
    }

    /// For each of a `group` of up to [`LANES`] places, the index and the squared distance of each of the
    /// nearest `count` points. The indices must be less than the number of points.
    #[cfg(feature = "sources")]
    pub fn nearest(&self, group: &[Placed], count: usize) -> Vec<Vec<(usize, f64)>> {
        let mask = self.points.len().next_power_of_two() as u64 - 1;
        let tagged = dispatch!(self.level, simd => self.tagged(simd, group, count, mask));
        let of_lane = |lane: usize| {
            let found = tagged.iter().map(|lanes| lanes[lane]).filter(|square| square.is_finite());
            let mut nearest = Vec::with_capacity(count);
            nearest.extend(found.map(|square| {
                ((square.to_bits() & mask) as usize, f64::from_bits(square.to_bits() & !mask))
            }));
            nearest
        };
        (0..group.len()).map(of_lane).collect()
    }

    #[cfg(feature = "sources")]
    #[inline(always)]
    fn tagged<S: Simd>(
        &self,
        simd: S,
        group: &[Placed],
        count: usize,
        mask: u64,
    ) -> Vec<[f64; LANES]> {
        let mut least = vec![f64x8::splat(simd, f64::INFINITY); count];
        self.search(simd, group, Some(mask), &mut least);
        least.into_iter().map(|lanes| lanes.to_array()).collect()
    }

    /// Fills the list of the `least` squares. The last bits of each, if there is a `mask` for them, give
    /// way to its point's index, which is thus sorted along with it.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        group: &[Placed],
        mask: Option<u64>,
        least: &mut [f64x8<S>],
    ) {
        let along =
            |axis: usize| std::array::from_fn(|lane| group[lane.min(group.len() - 1)].at[axis]);
        let [x, y, z]: [[f64; LANES]; 3] = [along(0), along(1), along(2)];
        let at =
            [f64x8::from_slice(simd, &x), f64x8::from_slice(simd, &y), f64x8::from_slice(simd, &z)];

        let mut stack = [(0, 0, f64x8::splat(simd, 0.0)); u32::BITS as usize];
        stack[0].1 = self.points.len();
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let (mut start, mut end, mut gap) = stack[depth];
            // With the greatest tag, a node that can only tie is passed over.
            while tag(gap, mask, usize::MAX).simd_lt(least[least.len() - 1]).any_true() {
                if end - start <= LEAF {
                    meet(simd, at, &self.points[start..end], mask, least);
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
    }
}

#[inline(always)]
fn tag<S: Simd>(square: f64x8<S>, mask: Option<u64>, index: usize) -> f64x8<S> {
    let Some(mask) = mask else { return square };
    ((square.min(f64::MAX).bitcast::<u64x8<S>>() & !mask) | (index as u64 & mask)).bitcast()
}

/// Finds the bounds of a node and of all below it. `children` has a place for each of its groups.
fn enclose(points: &[Placed], children: &mut [[Bounds; 2]]) -> Bounds {
    let both = |[a, b]: Bounds, [c, d]: Bounds| {
        [[0, 1, 2].map(|axis| a[axis].min(c[axis])), [0, 1, 2].map(|axis| b[axis].max(d[axis]))]
    };
    if points.len() <= LEAF {
        let none = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];
        return points.iter().fold(none, |bounds, point| both(bounds, [point.at; 2]));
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
    mask: Option<u64>,
    least: &mut [f64x8<S>],
) {
    // Whether one is near enough cannot be predicted, so those that are get packed together first.
    let mut near = [f64x8::splat(simd, 0.0); LEAF];
    let mut count = 0;
    for other in others {
        let [x, y, z] = [at[0] - other.at[0], at[1] - other.at[1], at[2] - other.at[2]];
        let square = tag(x * x + y * y + z * z, mask, other.index);
        near[count % LEAF] = square;
        count += usize::from(square.simd_lt(least[least.len() - 1]).any_true());
    }
    for &square in &near[..count] {
        for place in (1..least.len()).rev() {
            least[place] = least[place].min(least[place - 1].max(square));
        }
        least[0] = least[0].min(square);
    }
}

#[cfg(all(test, feature = "sources"))]
mod tests {
    use orrery_core::{Vec3Array, Vector3};
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::kd_order::arrange;

    #[test]
    fn the_nearest_are_those_of_a_search_of_every_pair() {
        let x = || prop_oneof![4 => -1.0..1.0, 2 => Just(0.5), 2 => 0.0..1e-12, 1 => -1e12..1e12];
        let config =
            ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), ..Default::default() };
        proptest!(config, |(points in vec([x(), x(), x()], 0..200), place in [x(), x(), x()], count in 1..50_usize)| {
            let all = Vec3Array::from_fn(points.len(), |index| points[index].into());
            let square = |index: usize| (all.at(index) - Vector3::from(place)).norm_squared();
            let mut truth = Vec::from_iter((0..all.len()).map(square));
            truth.sort_by(f64::total_cmp);
            let tree = Tree::new(arrange(all.span(), LANES));
            let mut found = tree.nearest(&[Placed { at: place, index: 0 }], count).remove(0);
            for (&(index, given), truth) in found.iter().zip(truth) {
                prop_assert!((given - truth).abs().max((square(index) - truth).abs()) <= 1e-12 * truth);
            }
            found.sort_by_key(|point| point.0);
            found.dedup_by_key(|point| point.0);
            prop_assert_eq!(found.len(), count.min(all.len()));
        });
    }
}
