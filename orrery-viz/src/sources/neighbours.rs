//! How far to spread each body's light.

use std::{collections::BTreeMap, num::NonZero};

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use orrery_core::{Bodies, Vec3Array, Vec3Span};
use rayon::prelude::*;

use super::ranks;

const NEIGHBOURS: usize = 32;

/// The size, over the root mean square distance to the neighbours. Less shows the single bodies as
/// blotches; more blurs thin tails.
const OVERLAP: f64 = 0.5;

/// From 0 for the most crowded position to 1 for the loneliest, evenly spread. It is judged on a scale that
/// takes in a few per cent of them, so that it follows the shape of a galaxy and not its clumps.
pub(super) fn loneliness(positions: Vec3Span<'_>) -> Vec<f64> {
    let sizes = sizes_among(positions, positions.len() / 1000 + 1);
    ranks(&sizes).into_iter().map(|rank| (rank as f64 + 0.5) / sizes.len() as f64).collect()
}

/// Takes a `measure` within each species of each group. Among others, a few heavy bodies would get the
/// size of many light ones and show as blotches.
pub(super) fn among_kin(bodies: &Bodies, measure: fn(Vec3Span<'_>) -> Vec<f64>) -> Vec<f64> {
    let mut families: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, kind) in bodies.groups().iter().zip(bodies.species()).enumerate() {
        families.entry(kind).or_default().push(index);
    }
    let mut values = vec![0.0; bodies.len()];
    for members in families.values() {
        let positions = Vec3Array::from_fn(members.len(), |i| bodies.positions().at(members[i]));
        members
            .iter()
            .zip(measure(positions.span()))
            .for_each(|(&index, value)| values[index] = value);
    }
    values
}

/// The sizes when only `every` so many bodies count as neighbours.
fn sizes_among(positions: Vec3Span<'_>, every: usize) -> Vec<f64> {
    let points: Vec<[f64; 3]> = positions.iter().step_by(every).map(Into::into).collect();
    let tree = (points.len() > 1).then(|| ImmutableKdTree::<f64, 3>::new_from_slice(&points));
    let Some(Ok(tree)) = tree else { return vec![0.0; positions.len()] };
    let others = NEIGHBOURS.min(points.len() - 1);
    let with_itself = NonZero::<usize>::MIN.saturating_add(others);
    let size = |point: [f64; 3]| {
        let nearest = tree.query(&point).nearest_n::<SquaredEuclidean<f64>>(with_itself).execute();
        let squares: f64 = nearest.iter().map(|neighbour| neighbour.distance).sum();
        OVERLAP * (squares.min(f64::MAX) / others as f64).sqrt()
    };
    positions.par_iter().map(Into::into).map(size).collect()
}
