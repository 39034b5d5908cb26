//! Contact between the bodies of different nodes.
//!
//! No step is longer than the time in which its node could reach another, so the steps of two bodies
//! that are about to touch shrink until they do.

use super::{Block, Memory, Stop, rank};
use crate::integrate::hermite::{
    cluster::Node,
    group::{Orbit, Star},
    motion::Moving,
};

impl Block<'_> {
    /// The furthest from its node that the surface of any body is.
    pub(super) fn widest(&self) -> f64 {
        if self.cluster.largest_radius == 0.0 {
            return 0.0;
        }
        let sizes = self.memory.groups.iter().map(|&node| self.cluster.nodes[node].size);
        sizes.fold(0.0, f64::max) + self.cluster.largest_radius
    }

    /// Shortens the `step` of a node so that it ends before any contact, and notes a contact now.
    pub(super) fn limit_for_contact(
        &mut self,
        index: usize,
        mut step: f64,
        widest: f64,
        shortest: f64,
    ) -> Result<f64, Stop> {
        let (node, now) = (&self.cluster.nodes[index], self.cluster.now);
        if let Some(group) = &node.group {
            // The group finds its own contacts. This only keeps it from finding them late.
            step = step.min(group.time_to_contact().max(step * 1e-3).max(1024.0 * shortest));
        }
        // A tracer's step follows whatever has mass, so the tracer looks out for both.
        let rows = self.memory.massive;
        let (cluster, Memory { table, near, stars, group, groups, copies, rules, .. }) =
            (&mut *self.cluster, &mut *self.memory);
        let node = &cluster.nodes[index];
        let (centre, extent) = (node.motion.start(), node.size + cluster.largest_radius);
        table.near(rows, centre, step, 2.0 * (extent + widest), near);
        let mut contact = None;
        for &other in near.iter().filter(|&&other| other != index) {
            let (offset, neighbour) = (table.at(other) - centre, &cluster.nodes[other]);
            let radius = |node: &Node| {
                if node.group.is_some() {
                    node.size + cluster.largest_radius
                } else {
                    node.star.radius
                }
            };
            let margin = (2.0 * (radius(node) + radius(neighbour))).max(offset.value.norm() / 3.0);
            if offset.least_within(step) > margin {
                continue;
            }
            for (node, stars) in [index, other].into_iter().zip(&mut *stars) {
                stars.clear();
                let keep = &mut |star, phase| stars.push((star, phase));
                if cluster.nodes[node].group.as_ref().is_none_or(|group| group.time == now) {
                    cluster.nodes[node].glance(now, keep);
                    continue;
                }
                let copy = &mut copies[rank(groups, node)];
                cluster
                    .foresee((node, copy), now, (self.fields, rules), group)
                    .map_err(|halt| (halt, now))?;
                copy.locate(cluster.nodes[node].motion.at(now), keep);
            }
            let theirs = neighbour.motion.derivative(2, now - neighbour.motion.time);
            let between = (theirs - node.motion.terms[2]).norm();
            for (first, second) in
                stars[0].iter().flat_map(|a| stars[1].iter().map(move |b| (a, b)))
            {
                let reach = first.0.radius + second.0.radius;
                if reach == 0.0 || first.0.gm + second.0.gm == 0.0 {
                    continue;
                }
                let orbit = Orbit { gm: first.0.gm + second.0.gm, phase: second.1 - first.1 };
                let acceleration = between
                    + orbit.gm / orbit.phase.value.norm_squared()
                    + pull_within(first, &stars[0])
                    + pull_within(second, &stars[1]);
                let rounding = 4.0 * f64::EPSILON * centre.value.amax();
                let safe = orbit.safe_time(reach, acceleration);
                if orbit.touches(reach + rounding) || safe <= 2.0 * shortest {
                    contact = Some([first.0.index, second.0.index]);
                } else {
                    step = step.min(safe);
                }
            }
        }
        cluster.contact = cluster.contact.or(contact);
        Ok(step)
    }
}

/// A bound on the acceleration that the other `stars` of its node give a star.
fn pull_within((star, phase): &(Star, Moving), stars: &[(Star, Moving)]) -> f64 {
    let others = stars.iter().filter(|(other, _)| other.index != star.index);
    others.map(|(other, at)| other.gm / (at.value - phase.value).norm_squared()).sum()
}
