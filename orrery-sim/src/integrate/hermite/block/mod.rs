//! One block step: all the nodes whose steps end at the same time.

mod contact;
mod forces;
mod pace;
mod perturbers;
mod quadrupoles;
mod regroup;

use fearless_simd::{f64x8, prelude::*};

use super::{
    cluster::{Cluster, GroupMemory},
    fields::Fields,
    group::{Group, Halt, Rules, Star},
    motion::Moving,
    scales::Survey,
    table::{Sketch, Table, ones},
};
use crate::{
    integrate::{Brake, error::explains_stall},
    simd::with_simd,
};
use forces::Force;
use regroup::Change;

/// What follows from a [`Cluster`], laid out for speed, and memory that steps reuse.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    is_filled: bool,
    rules: Rules,
    /// A row for each node.
    table: Table,
    sketch: Sketch,
    dues: Vec<f64>,
    massive: usize,
    heaviest: f64,
    /// The nodes that are groups.
    groups: Vec<usize>,
    /// For each of them, room for a copy. Only bodies with radii need it.
    copies: Vec<Group>,
    /// The nodes of the block, in rising order, and the force on each.
    active: Vec<usize>,
    forces: Vec<Force>,
    /// The groups that are in the block or have a perturber in it.
    involved: Vec<usize>,
    changes: Vec<Change>,
    /// For each node, whether one of the changes replaces it. While there are none, it is free for other
    /// marks, if they are cleared again.
    is_marked: Vec<bool>,
    /// Pairs of a node in the block and one that must end its step no later.
    invitations: Vec<[usize; 2]>,
    near: Vec<usize>,
    stars: [Vec<(Star, Moving)>; 2],
    group: GroupMemory,
    survey: Survey,
}

pub struct Block<'a> {
    cluster: &'a mut Cluster,
    memory: &'a mut Memory,
    fields: Option<Fields<'a>>,
    brake: &'a Brake,
    /// How many rows of the table are predicted for now.
    predicted: usize,
}

/// Why a block step was not completed, and when.
pub type Stop = (Halt, f64);

/// The earliest of the `dues`. It lists the `nodes` that have it.
fn earliest(dues: &[f64], nodes: &mut Vec<usize>) -> f64 {
    nodes.clear();
    with_simd!(fearless_simd::Level::new(), simd => {
        let (whole, rest) = dues.as_chunks::<8>();
        let mut least = f64x8::splat(simd, f64::INFINITY);
        for dues in whole {
            least = least.min(f64x8::from_slice(simd, dues));
        }
        let next = rest.iter().copied().fold(least.reduce_min(), f64::min);
        for (index, dues) in whole.iter().enumerate() {
            let lanes = f64x8::from_slice(simd, dues).simd_eq(next).to_bitmask();
            ones(lanes).for_each(|lane| nodes.push(8 * index + lane));
        }
        nodes.extend((8 * whole.len()..dues.len()).filter(|&node| dues[node] == next));
        next
    })
}

/// The last digit of the time, which is `now`, bounds steps from below.
fn shortest_step(now: f64) -> f64 {
    now * f64::EPSILON * 4.0
}

/// The place of a `node` among `nodes`, which rise.
fn rank(nodes: &[usize], node: usize) -> usize {
    nodes.partition_point(|&other| other < node)
}

impl<'a> Block<'a> {
    pub fn new(
        cluster: &'a mut Cluster,
        memory: &'a mut Memory,
        fields: Option<Fields<'a>>,
        brake: &'a Brake,
    ) -> Self {
        let mut block = Self { cluster, memory, fields, brake, predicted: 0 };
        if !block.memory.is_filled {
            block.fill_memory();
        }
        block
    }

    /// Groups the nodes of a new cluster, and chooses their first steps.
    pub fn start(&mut self) -> Result<(), Stop> {
        loop {
            self.find_forces()?;
            self.correct()?;
            self.plan_changes();
            if self.memory.changes.is_empty() {
                return self.settle();
            }
            self.regroup();
        }
    }

    /// If two bodies touch, the cluster is left as it was.
    pub fn step(&mut self) -> Result<(), Stop> {
        if let Some(pair) = self.cluster.contact {
            return Err((Halt::Contact(pair), self.cluster.now));
        }
        self.advance_groups()?;
        self.cluster.now = self.cluster.next;
        self.find_forces()?;
        self.correct()?;
        self.plan_changes();
        self.choose_steps()?;
        let cluster = &mut *self.cluster;
        cluster.steps_to_measure =
            cluster.steps_to_measure.saturating_sub(self.memory.active.len());
        if cluster.steps_to_measure == 0 && cluster.scales.can_change() {
            cluster.measure(&mut self.memory.survey);
            self.memory.rules = cluster.rules();
        }
        if self.memory.changes.is_empty() {
            self.schedule();
            return Ok(());
        }
        self.regroup();
        self.find_forces()?;
        self.correct()?;
        self.settle()
    }

    /// Starts the new nodes. Their steps say who perturbs them, which in turn changes their forces.
    fn settle(&mut self) -> Result<(), Stop> {
        self.choose_steps()?;
        self.find_involved();
        self.find_forces()?;
        self.correct()?;
        self.schedule();
        Ok(())
    }

    fn fill_memory(&mut self) {
        let (nodes, memory) = (&self.cluster.nodes, &mut *self.memory);
        memory.table.clear();
        nodes.iter().for_each(|node| memory.table.push(node.gm, &node.motion));
        memory.dues = nodes.iter().map(|node| node.due).collect();
        memory.groups = (0..nodes.len()).filter(|&node| nodes[node].group.is_some()).collect();
        memory.copies.resize(memory.groups.len(), Group::default());
        memory.is_marked = vec![false; nodes.len()];
        memory.massive = self.cluster.massive();
        memory.heaviest = nodes.iter().map(|node| node.gm).fold(0.0, f64::max);
        memory.rules = self.cluster.rules();
        memory.is_filled = true;
        self.predicted = 0;
        self.schedule();
    }

    /// Finds the next block.
    fn schedule(&mut self) {
        let Memory { dues, active, .. } = &mut *self.memory;
        self.cluster.next = earliest(dues, active);
        self.find_involved();
    }

    fn find_involved(&mut self) {
        let Memory { groups, active, involved, is_marked: is_active, .. } = &mut *self.memory;
        involved.clear();
        active.iter().for_each(|&node| is_active[node] = true);
        involved.extend(groups.iter().filter(|&&node| {
            let perturbers =
                self.cluster.nodes[node].group.iter().flat_map(|group| &group.perturbers);
            is_active[node] || perturbers.into_iter().any(|&perturber| is_active[perturber])
        }));
        active.iter().for_each(|&node| is_active[node] = false);
    }

    fn advance_groups(&mut self) -> Result<(), Stop> {
        let (cluster, memory) = (&mut *self.cluster, &mut *self.memory);
        let can_touch = cluster.largest_radius > 0.0;
        let mut first: Option<Stop> = None;
        for &node in &memory.involved {
            let Some(mut group) = cluster.nodes[node].group.take() else { continue };
            if can_touch {
                memory.copies[rank(&memory.groups, node)].copy_from(&group);
            }
            let surroundings = (self.fields, &memory.rules);
            let outcome =
                cluster.advance((node, &mut group), cluster.next, surroundings, &mut memory.group);
            if let Err(halt) = outcome
                && first.is_none_or(|(_, time)| group.time < time)
            {
                first = Some((halt, group.time.max(cluster.now)));
            }
            cluster.nodes[node].group = Some(group);
        }
        let Some(stop) = first else { return Ok(()) };
        for &node in memory.involved.iter().filter(|_| can_touch) {
            if let Some(group) = &mut cluster.nodes[node].group {
                group.copy_from(&memory.copies[rank(&memory.groups, node)]);
            }
        }
        Err(stop)
    }

    /// Makes sure that the first `rows` of the table are predicted for now.
    fn predict(&mut self, rows: usize) {
        if self.predicted < rows {
            self.memory.table.predict(rows, self.cluster.now);
            self.predicted = rows;
        }
    }

    fn correct(&mut self) -> Result<(), Stop> {
        let now = self.cluster.now;
        for (&index, force) in self.memory.active.iter().zip(&self.memory.forces) {
            if !(force.pull.value + force.pull.rate).sum().is_finite() {
                return Err(self.stall(index, force));
            }
            let node = &mut self.cluster.nodes[index];
            if self.fields.is_some() {
                let power = force.external.power.map(|each| each * node.gm);
                self.cluster.work += node.power.correct(now - node.motion.time, power);
            }

            node.motion.correct(now, force.pull);
            self.memory.table.set(index, &node.motion);
        }
        Ok(())
    }

    /// Blames a `node` that no step is short enough for, and whichever pulls on it hardest unless
    /// that is too far off, and a field is the cause.
    fn stall(&self, node: usize, force: &Force) -> Stop {
        let (nodes, now) = (&self.cluster.nodes, self.cluster.now);
        let strongest = force.strongest.filter(|&other| {
            let distance = (nodes[other].motion.at(now) - nodes[node].motion.at(now)).value.norm();
            let gm = nodes[node].gm + nodes[other].gm;
            self.fields.is_none() || explains_stall(gm, distance, shortest_step(now))
        });
        self.stop(Halt::Stuck, node, &Force { strongest, ..*force })
    }

    /// Blames a `node` and whichever pulls on it hardest.
    fn stop(&self, halt: fn([usize; 2]) -> Halt, node: usize, force: &Force) -> Stop {
        let pair = [node, force.strongest.unwrap_or(node)];
        (halt(pair.map(|node| self.cluster.nodes[node].star.index)), self.cluster.now)
    }
}
