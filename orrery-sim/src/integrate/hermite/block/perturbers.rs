//! Finds the nodes to which a group is more than a point.

use super::{Block, Memory};
use crate::integrate::hermite::{
    cluster::Node,
    group::{Group, influence},
};

/// A group is hard if its mass squared over its size is this many times a typical body's binding energy.
const HARD: f64 = 40.0;

impl Block<'_> {
    /// Lists them for the node's coming step, if it is a group.
    pub(super) fn list_perturbers(&mut self, index: usize) {
        let Some(group) = &self.cluster.nodes[index].group else { return };
        let is_swift = group.is_swift(&self.memory.rules);
        self.predict(self.cluster.nodes.len());
        let (cluster, memory) = (&mut *self.cluster, &mut *self.memory);
        let Node { gm, size, step, ref motion, .. } = cluster.nodes[index];
        let centre = motion.start();
        // A soft group holds little energy, so a stronger tide on it can be left out.
        let hardness = (gm * gm / (size * cluster.scales.energy * HARD)).cbrt();
        let sizes = memory.rules.reach
            * if cluster.scales.is_cluster() { hardness.clamp(0.25, 1.0) } else { 1.0 };
        let reach = size * if is_swift { memory.rules.guard } else { sizes };
        let Memory { table, near, heaviest, .. } = memory;
        table.near(cluster.nodes.len(), centre, step, reach * influence(*heaviest, gm), near);
        near.retain(|&other| {
            let least = (table.at(other) - centre).least_within(step) / reach;
            other != index && least.powi(3) * gm < cluster.nodes[other].gm.max(gm)
        });
        let feels_fields = self.fields.is_some_and(|fields| {
            fields.tide(cluster.now, centre.value, size) * (sizes * size).powi(3) > gm
        });
        if let Some(Group { perturbers, feels_fields: feels, .. }) =
            cluster.nodes[index].group.as_deref_mut()
        {
            perturbers.clone_from(near);
            *feels = feels_fields;
        }
    }
}
