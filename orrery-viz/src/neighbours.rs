//! How far to spread each body's light.

use orrery_core::Vec3Span;
use rayon::prelude::*;

use crate::{
    kd_order::{arrange, restore},
    kd_tree::{LANES, NEIGHBOURS, Tree},
};

/// The size, over the root mean square distance to the neighbours. Less shows the single bodies as
/// blotches; more blurs thin tails.
const OVERLAP: f64 = 0.5;

/// For each of some finite positions, the size at which it merges with its 32 nearest neighbours into
/// smooth light: half the root mean square of their distances. One that has no neighbours, or coincides
/// with them all, has size 0.
pub fn neighbour_sizes(positions: Vec3Span<'_>) -> Vec<f64> {
    let tree = Tree::new(arrange(positions, LANES));
    restore(positions.len(), tree.points.par_iter().map(|point| point.index).zip(sizes_in(&tree)))
}

/// The same for the points of a `tree`, in its order.
pub(crate) fn sizes_in(tree: &Tree) -> impl IndexedParallelIterator<Item = f64> + use<> {
    let others = tree.points.len().saturating_sub(1).clamp(1, NEIGHBOURS) as f64;
    tree.sums_of_squares(&tree.points)
        .into_par_iter()
        .map(move |sum| OVERLAP * (sum / others).sqrt())
}
