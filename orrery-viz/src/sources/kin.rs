//! Families: the bodies of one species in one group.

use std::collections::BTreeMap;

use orrery_core::{Bodies, Vec3Array, Vec3Span};
use rayon::prelude::*;

use crate::{
    kd_order::{SERIAL, arrange_some, restore},
    kd_tree::{LANES, Tree},
    neighbours::sizes_in,
};

/// The indices of each family, in order of group.
pub(super) fn families(bodies: &Bodies) -> Vec<Vec<usize>> {
    let (count, groups, species) = (bodies.len(), bodies.groups(), bodies.species());
    let kind = |index: usize| (groups[index], species[index]);
    let is_an_end = |&index: &usize| index == count || kind(index) != kind(index - 1);
    let ends: Vec<usize> = (1..count + 1).into_par_iter().filter(is_an_end).collect();
    let (mut families, mut start) = (BTreeMap::<_, Vec<usize>>::new(), 0);
    for end in ends {
        let run = (start..end).into_par_iter().with_min_len(SERIAL);
        families.entry(kind(start)).or_default().par_extend(run);
        start = end;
    }
    families.into_values().collect()
}

/// The vectors at these indices.
pub(super) fn gather(vectors: Vec3Span<'_>, indices: &[usize]) -> Vec3Array {
    Vec3Array::from_fn(indices.len(), |i| vectors.at(indices[i]))
}

/// The indices of all the bodies, a family after another, and each of those in the order of a k-d tree.
#[derive(Debug, Default)]
pub(super) struct Kin {
    pub order: Vec<usize>,
    /// Where each family ends.
    ends: Vec<usize>,
}

impl Kin {
    /// With each body's size among its own family. Among others, a few heavy bodies would get the size of
    /// many light ones and show as blotches.
    pub fn of(bodies: &Bodies) -> (Self, Vec<f64>) {
        let (mut kin, mut sizes) = (Self::default(), Vec::with_capacity(bodies.len()));
        kin.order.reserve_exact(bodies.len());
        for members in families(bodies) {
            let tree = Tree::new(arrange_some(bodies.positions(), members, LANES));
            kin.order.par_extend(tree.points.par_iter().map(|point| point.index));
            kin.ends.push(kin.order.len());
            sizes.par_extend(sizes_in(&tree));
        }
        let sizes = kin.by_body(&sizes);
        (kin, sizes)
    }

    pub fn families(&self) -> impl Iterator<Item = &[usize]> + Clone {
        [&0].into_iter()
            .chain(&self.ends)
            .zip(&self.ends)
            .map(|(&start, &end)| &self.order[start..end])
    }

    /// Puts `values` that are in its order back into that of the bodies.
    pub fn by_body(&self, values: &[f64]) -> Vec<f64> {
        restore(values.len(), self.order.par_iter().copied().zip(values.par_iter().copied()))
    }
}
