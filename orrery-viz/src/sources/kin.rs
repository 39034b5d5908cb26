//! Families: the bodies of one species in one group.

use std::collections::BTreeMap;

use orrery_core::{Bodies, Vec3Array, Vec3Span};

/// The indices of each family, in order of group.
pub(super) fn families(bodies: &Bodies) -> Vec<Vec<usize>> {
    let mut families: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    let (kinds, mut start) =
        (Vec::from_iter(bodies.groups().iter().copied().zip(bodies.species().iter().copied())), 0);
    for run in kinds.chunk_by(PartialEq::eq) {
        families.entry(run[0]).or_default().extend(start..start + run.len());
        start += run.len();
    }
    families.into_values().collect()
}

/// The vectors at these indices.
pub(super) fn gather(vectors: Vec3Span<'_>, indices: &[usize]) -> Vec3Array {
    Vec3Array::from_fn(indices.len(), |i| vectors.at(indices[i]))
}

/// Takes a `measure` within each family. Among others, a few heavy bodies would get the size of many
/// light ones and show as blotches.
pub(super) fn among_kin(bodies: &Bodies, measure: fn(Vec3Span<'_>) -> Vec<f64>) -> Vec<f64> {
    let mut values = vec![0.0; bodies.len()];
    for members in families(bodies) {
        let measured = measure(gather(bodies.positions(), &members).span());
        members.iter().zip(measured).for_each(|(&index, value)| values[index] = value);
    }
    values
}
