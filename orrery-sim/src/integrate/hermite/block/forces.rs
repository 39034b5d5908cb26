//! The acceleration and the jerk of the nodes of a block.

use std::sync::Mutex;

use super::{Block, Memory, Stop};
use crate::integrate::hermite::{
    Hermite,
    cluster::Node,
    fields::Effect,
    group::{Halt, LARGEST_GROUP, Source},
    motion::Moving,
};

/// The pairs in one thread's turn.
const PAIRS_A_TURN: usize = 1 << 11;
/// The fewest turns for which it pays to wake a thread.
const TURNS_A_THREAD: usize = 3;
/// The fewest nodes in a block for which it pays to copy the table to f32.
const NODES_A_SKETCH: usize = 2;
/// The fewest nodes with mass for which it does.
const ROWS_A_SKETCH: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct Force {
    /// The acceleration and the jerk, from all causes.
    pub pull: Moving,
    /// The node that pulls hardest.
    pub strongest: Option<usize>,
    /// The part of the external fields.
    pub external: Effect,
}

impl Block<'_> {
    pub(super) fn find_forces(&mut self) -> Result<(), Stop> {
        self.predict(self.memory.massive);
        let mut forces = std::mem::take(&mut self.memory.forces);
        forces.resize(self.memory.active.len(), Force::default());
        let is_sketched = self.sketch();
        if !self.sum_over_points(is_sketched, &mut forces) {
            return Err((Halt::Braked, self.cluster.now));
        }
        self.resolve_groups(&mut forces);
        self.memory.forces = forces;
        Ok(())
    }

    /// Copies the table to f32, if that pays and the steps' own errors are far above its rounding.
    fn sketch(&mut self) -> bool {
        let (cluster, Memory { table, sketch, active, massive, .. }) =
            (&*self.cluster, &mut *self.memory);
        let is_wanted = active.len() >= NODES_A_SKETCH
            && *massive >= ROWS_A_SKETCH
            && cluster.accuracy.is_some_and(|accuracy| accuracy >= Hermite::DEFAULT_ACCURACY);
        // Digits are needed most where steps are shortest, so the origin is put there.
        let nodes = active.iter().map(|&node| &cluster.nodes[node]);
        if is_wanted && let Some(busiest) = nodes.min_by(|a, b| a.step.total_cmp(&b.step)) {
            let units = [cluster.scales.radius(), cluster.scales.crossing];
            sketch.draw(table, *massive, busiest.motion.at(cluster.now), units);
        }
        is_wanted
    }

    /// Where the sum over points takes a node to be.
    fn predicted(&self, node: usize) -> Moving {
        if node < self.memory.massive {
            self.memory.table.at(node)
        } else {
            self.cluster.nodes[node].motion.at(self.cluster.now)
        }
    }

    /// One thread sums each force whole, so the bits do not depend on which does. Returns whether all
    /// were found before the brake was pulled.
    fn sum_over_points(&self, is_sketched: bool, forces: &mut [Force]) -> bool {
        let Memory { active, massive, .. } = &*self.memory;
        // A field costs about as much as this many pairs.
        let cost = massive + if self.fields.is_some() { 256 } else { 32 };
        let turn = PAIRS_A_TURN.div_ceil(cost);
        let wanted = active.len() / (turn * TURNS_A_THREAD);
        let turns = Mutex::new(active.chunks(turn).zip(forces.chunks_mut(turn)));
        let take_turns = || {
            while !self.brake.is_pulled()
                && let Some((nodes, forces)) = turns.lock().ok().and_then(|mut turns| turns.next())
            {
                nodes
                    .iter()
                    .zip(forces)
                    .for_each(|(&node, force)| *force = self.force_on(node, is_sketched));
            }
        };
        if wanted < 2 {
            take_turns();
        } else {
            // This thread starts at once, so the time that the others take to wake is not lost.
            rayon::in_place_scope(|scope| {
                (1..wanted.min(rayon::current_num_threads()))
                    .for_each(|_| scope.spawn(|_| take_turns()));
                take_turns();
            });
        }
        turns.into_inner().is_ok_and(|left| left.len() == 0)
    }

    fn force_on(&self, index: usize, is_sketched: bool) -> Force {
        let phase = self.predicted(index);
        let Memory { table, sketch, massive, .. } = &*self.memory;
        let attraction = if is_sketched {
            sketch.attraction(table, phase)
        } else {
            table.attraction(*massive, phase)
        };
        let mut external = Effect::default();
        if let Some(fields) = self.fields {
            let (node, now) = (&self.cluster.nodes[index], self.cluster.now);
            match node.group.as_ref().filter(|group| group.feels_fields) {
                None => external = fields.effect(now, phase, node.step),
                Some(group) => {
                    for source in group.sources() {
                        let phase = phase + source.as_seen_over(node.step);
                        external.add(fields.effect(now, phase, node.step), source.gm / node.gm);
                    }
                }
            }
        }
        Force { pull: attraction.pull + external.pull, strongest: attraction.strongest, external }
    }

    /// Between a group and each of its perturbers, replaces the pull of one point with that of the members.
    fn resolve_groups(&self, forces: &mut [Force]) {
        let (nodes, active) = (&self.cluster.nodes, &self.memory.active);

        for &index in &self.memory.involved {
            let Node { gm, step, group: Some(group), .. } = &nodes[index] else { continue };
            if group.perturbers.is_empty() {
                continue;
            }
            let mut sources = [Source::default(); LARGEST_GROUP];
            sources.iter_mut().zip(group.sources()).for_each(|(slot, source)| *slot = source);
            let (centre, own_slot) = (self.predicted(index), active.binary_search(&index));
            // What the members do to a point, beyond what their centre of mass does.
            let excess = |point: usize, step: f64| {
                let offset = centre - self.predicted(point);
                sources[..group.members.len()].iter().fold(offset.pull(-gm), |sum, source| {
                    sum + (offset + source.as_seen_over(step)).pull(source.gm)
                })
            };
            for &perturber in &group.perturbers {
                if let Ok(slot) = active.binary_search(&perturber) {
                    forces[slot].pull += excess(perturber, nodes[perturber].step);
                }
                if let Ok(slot) = own_slot
                    && nodes[perturber].gm > 0.0
                {
                    forces[slot].pull += excess(perturber, *step) * (-nodes[perturber].gm / gm);
                }
            }
        }
    }
}
