//! Joins nodes that have come close into a group, and splits a group that has spread.

use super::{Block, Memory, quadrupoles::reconcile};
use crate::integrate::hermite::{
    cluster::Node,
    group::{LARGEST_GROUP, LARGEST_TANGLE, entangled},
    scales::{FEW, Site},
};

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Join([usize; 2]),
    Split(usize, Site),
}

impl Block<'_> {
    /// Decides which nodes of the block are replaced. Only nodes that end a step together can join, so a
    /// close neighbour that is not in the block is invited to the next.
    pub(super) fn plan_changes(&mut self) {
        self.memory.changes.clear();
        if self.cluster.accuracy.is_none() {
            return;
        }
        for slot in 0..self.memory.active.len() {
            let (index, strongest) = (self.memory.active[slot], self.memory.forces[slot].strongest);
            if self.memory.is_marked[index] {
                continue;
            }
            if let Some(change) = self.split(index).or_else(|| self.join_any(index, strongest)) {
                let pair = match change {
                    Change::Join(pair) => pair,
                    Change::Split(node, _) => [node; 2],
                };
                pair.into_iter().for_each(|node| self.memory.is_marked[node] = true);
                self.memory.changes.push(change);
            }
        }
    }

    /// The site of a node, as far as it bears on links of up to this `length` with it or an `other`.
    fn site(&self, [index, other]: [usize; 2], length: f64) -> Site {
        let (centre, now) = (self.cluster.nodes[index].motion.start(), self.cluster.now);
        let Memory { table, massive, rules, .. } = &*self.memory;
        // The nearest row is the node's own.
        let spacing =
            table.distance_of_rank::<{ FEW + 1 }>(*massive, centre.value, Site::ROOM * length);
        let grasp = |node: usize| {
            self.cluster.nodes[node].group.as_ref().map_or(0.0, |group| group.grasp(rules))
        };
        Site {
            tide: self.fields.map_or(0.0, |fields| fields.tide(now, centre.value, length)),
            spacing,
            grasp: grasp(index).max(grasp(other)),
        }
    }

    fn split(&self, index: usize) -> Option<Change> {
        // A new group is left for a step, so that joining and splitting cannot go round in circles.
        let node = Some(&self.cluster.nodes[index]).filter(|node| node.step > 0.0)?;
        let site = self.site([index; 2], node.group.as_ref()?.diameter());
        let link = |masses| self.cluster.scales.close(masses, site);
        let holds = self.cluster.nodes[index].group.as_ref()?.holds_together(link);
        (!holds).then_some(Change::Split(index, site))
    }

    fn join_any(&mut self, index: usize, strongest: Option<usize>) -> Option<Change> {
        let perturber = |block: &Self, k: usize| {
            block.cluster.nodes[index].group.as_ref()?.perturbers.get(k).copied()
        };
        let (mut change, mut k) = (self.join(index, strongest?), 0);
        while change.is_none()
            && let Some(other) = perturber(self, k).filter(|&other| other < self.memory.massive)
        {
            (change, k) = (self.join(index, other), k + 1);
        }
        change
    }

    fn join(&mut self, index: usize, other: usize) -> Option<Change> {
        // Finding the site costs as much as a force, so it is put off until it can matter.
        if self.memory.is_marked[other] || !self.are_close([index, other], Site::EMPTY) {
            return None;
        }
        let site = self.site([index, other], self.orbit(index, other).distance());
        if !self.are_close([index, other], site) {
            return None;
        }
        if self.cluster.nodes[other].due > self.cluster.now {
            self.memory.invitations.push([index, other]);
            return None;
        }
        Some(Change::Join([index, other]))
    }

    fn are_close(&self, pair: [usize; 2], site: Site) -> bool {
        let [node, other] = pair.map(|k| &self.cluster.nodes[k]);
        let link = |masses| self.cluster.scales.close(masses, site);
        let gap = self.orbit(pair[0], pair[1]).distance() - node.size - other.size;
        if gap >= link([node.gm, other.gm]).max(entangled([node.size, other.size])) {
            return false;
        }
        let count = node.star_count() + other.star_count();
        let span = |node: &Node| node.group.as_ref().map_or(0.0, |group| group.span(link));
        let tangle = if count <= LARGEST_TANGLE { entangled([node, other].map(span)) } else { 0.0 };
        let offset = other.motion.at(self.cluster.now).value - node.motion.start().value;
        count <= LARGEST_GROUP
            && node.points().any(|(gm, own)| {
                other.points().any(|(other_gm, theirs)| {
                    (offset + theirs.value - own.value).norm() < link([gm, other_gm]).max(tangle)
                })
            })
    }

    /// Makes the changes. The new nodes are then the block.
    pub(super) fn regroup(&mut self) {
        // Nodes are about to be renumbered, so meanwhile perturbers go by their stars.
        for &index in &self.memory.groups {
            let Some(mut group) = self.cluster.nodes[index].group.clone() else { continue };
            for perturber in std::mem::take(&mut group.perturbers) {
                self.cluster.nodes[perturber]
                    .for_each_star(|star| group.perturbers.push(star.index));
            }
            self.cluster.nodes[index].group = Some(group);
        }
        let Memory { changes, groups, is_marked, rules, .. } = &mut *self.memory;
        let (now, scales, nodes) = (self.cluster.now, self.cluster.scales, &mut self.cluster.nodes);
        for change in changes.drain(..) {
            let (origin, mut parts) = match change {
                Change::Join(pair) => {
                    let [first, second] = pair.map(|k| nodes[k].clone());
                    let (origin, offset) =
                        (first.motion.start(), second.motion.start() - first.motion.start());
                    let mut members = second.into_members(rules);
                    members.iter_mut().for_each(|member| member.place.shift(offset));
                    (origin, vec![members, first.into_members(rules)])
                }
                Change::Split(index, site) => {
                    let Node { group: Some(group), motion, .. } = nodes[index].clone() else {
                        continue;
                    };
                    (motion.start(), group.split(|masses| scales.close(masses, site), rules))
                }
            };
            // A group that is not at this time has no perturber in the block, and so is far away.
            let others =
                groups.iter().filter(|&&other| !is_marked[other]).map(|&other| &nodes[other]);
            let others =
                others.filter(|other| other.group.as_ref().is_some_and(|group| group.time == now));
            let are_joining = matches!(change, Change::Join(_));
            // At the start nothing has been left out yet.
            if now > 0.0 {
                reconcile(&mut parts, (origin, now), others, are_joining);
            }
            if are_joining {
                parts = vec![parts.concat()];
            }
            nodes.extend(parts.into_iter().map(|members| Node::new(members, origin, now)));
        }
        let mut is_replaced = self.memory.is_marked.drain(..);
        nodes.retain(|_| is_replaced.next() != Some(true));
        drop(is_replaced);
        if !nodes.is_sorted_by_key(|node| node.gm == 0.0) {
            nodes.sort_by_key(|node| node.gm == 0.0);
        }
        renumber_perturbers(nodes);
        self.fill_memory();
    }
}

/// Turns each list of perturbers from stars back into nodes.
fn renumber_perturbers(nodes: &mut [Node]) {
    let mut node_of = vec![0; nodes.iter().map(Node::star_count).sum()];
    for (index, node) in nodes.iter().enumerate() {
        node.for_each_star(|star| node_of[star.index] = index);
    }
    for group in nodes.iter_mut().filter_map(|node| node.group.as_mut()) {
        group.perturbers.iter_mut().for_each(|star| *star = node_of[*star]);
        group.perturbers.sort_unstable();
        group.perturbers.dedup();
    }
}
