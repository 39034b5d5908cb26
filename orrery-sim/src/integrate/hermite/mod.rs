//! Star clusters: the fourth-order Hermite scheme with block steps, and regularised groups.
//!
//! Bodies that come close are joined into a [group](group), whose centre of mass the Hermite scheme moves
//! as one node. A group's perturbers, the nodes near it, raise tides on it and feel its members one by
//! one; to all others it is a point. `docs/clusters.md` has the method and its limits.

mod block;
mod cluster;
mod fields;
mod group;
mod motion;
mod scales;
mod table;

use orrery_core::{Bodies, Vec3Array};
use serde::{Deserialize, Serialize};

use super::{Contact, IntegrationError, Integrator, StepRule, System};
use crate::gravity::GravityError;
use block::{Block, Memory, Stop};
use cluster::{Cluster, GroupMemory, Node};
use fields::{Fields, Frame};
use group::{Group, Halt, Member, Star};
use motion::{Moving, Vector};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hermite {
    frame: Frame,
    cluster: Cluster,
    #[serde(skip)]
    memory: Memory,
}

impl Hermite {
    /// Aarseth's η. Steps go as its square root.
    pub const DEFAULT_ACCURACY: f64 = 0.1;

    pub fn new(
        rule: StepRule,
        start: f64,
        direction: f64,
        system: &System<'_>,
    ) -> Result<Self, IntegrationError> {
        let (bodies, forces) = (&*system.bodies, &*system.forces);
        let (unit, accuracy) = match rule {
            StepRule::Fixed(step) => (step, None),
            StepRule::Adaptive(accuracy) => (1.0, Some(accuracy)),
        };
        let frame = Frame { start, unit: unit * direction, origin: middle(bodies), g: forces.g };
        let nodes = bodies.iter().enumerate().map(|(index, body)| {
            let star = Star {
                index,
                gm: frame.inner_mass(body.mass),
                radius: forces.radii.get(index).copied().unwrap_or(0.0),
            };
            let phase = frame.inner_phase(body.position, body.velocity);
            Node::new(vec![Member::new(star, Moving::default())], phase, 0.0)
        });
        let cluster = Cluster::new(nodes.collect(), accuracy);
        let mut hermite = Self { frame, cluster, memory: Memory::default() };
        hermite.block(system).start().map_err(|stop| frame.error(stop, bodies))?;
        if accuracy.is_none() {
            hermite.rehearse(system);
        }
        Ok(hermite)
    }

    fn block<'a>(&'a mut self, system: &'a System<'_>) -> Block<'a> {
        let fields = Fields::new(&system.forces.extras.fields, self.frame);
        Block::new(&mut self.cluster, &mut self.memory, fields, &system.forces.brake)
    }

    /// The work of the fields so far.
    pub fn work(&self) -> f64 {
        self.work_until(self.cluster.now)
    }

    fn work_until(&self, inner_time: f64) -> f64 {
        let nodes = self.cluster.nodes.iter();
        let under_way = nodes.map(|node| node.power.work(inner_time - node.motion.time));
        self.frame.outer_energy(self.cluster.work + under_way.sum::<f64>())
    }

    /// Learns the higher derivatives from a trial step. A fixed step, unlike a chosen one, does not start
    /// so short that a time within it can be shown without them.
    fn rehearse(&mut self, system: &System<'_>) {
        let mut trial = self.clone();
        if trial.block(system).step().is_ok() {
            for (node, later) in self.cluster.nodes.iter_mut().zip(&trial.cluster.nodes) {
                for order in [4, 5] {
                    node.motion.terms[order] = later.motion.derivative(order, -later.motion.time);
                }
            }
            self.memory = Memory::default();
        }
    }
}

impl Integrator for Hermite {
    fn time(&self) -> f64 {
        self.frame.outer_time(self.cluster.now)
    }

    fn next_time(&self) -> f64 {
        self.frame.outer_time(self.cluster.next)
    }

    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError> {
        match self.block(system).step() {
            Ok(()) => Ok(None),
            Err((Halt::Contact(pair), time)) => {
                Ok(Some(Contact { time: self.frame.outer_time(time), pair }))
            }
            Err(stop) => Err(self.frame.error(stop, system.bodies)),
        }
    }

    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError> {
        let Self { frame, cluster, .. } = self;
        let time = frame.inner_time(time).max(cluster.now);
        system.forces.field_is_current = false;
        let surroundings = (Fields::new(&system.forces.extras.fields, *frame), &cluster.rules());
        let (memory, copy) = (&mut GroupMemory::default(), &mut Group::default());
        let (mut positions, mut velocities) = system.bodies.phase_space_mut();
        let mut place = |star: Star, phase| {
            let (position, velocity) = frame.outer_phase(phase);
            positions.set(star.index, position);
            velocities.set(star.index, velocity);
        };
        let shown = cluster.nodes.iter().enumerate().try_for_each(|(index, node)| {
            if node.group.is_none() {
                node.glance(time, &mut place);
                return Ok(());
            }
            cluster.foresee((index, copy), time, surroundings, memory)?;
            // Opening takes back the energy of tides that was lent to closed pairs.
            copy.open_all();
            copy.locate(node.motion.at(time), &mut place);
            Ok(())
        });
        shown.map_err(|halt| frame.error((halt, time), system.bodies))?;
        Ok(self.work_until(time))
    }

    fn peek(&self, bodies: &Bodies) -> [Vec3Array; 2] {
        let [mut positions, mut velocities] = [(); 2].map(|()| Vec3Array::zeros(bodies.len()));
        for node in &self.cluster.nodes {
            node.glance(self.cluster.now, &mut |star, phase| {
                let (position, velocity) = self.frame.outer_phase(phase);
                positions.set(star.index, position);
                velocities.set(star.index, velocity);
            });
        }
        [positions, velocities]
    }

    fn fits(&self, len: usize) -> bool {
        self.cluster.fits(len)
    }
}

impl Frame {
    fn error(&self, (halt, time): Stop, bodies: &Bodies) -> IntegrationError {
        let time = self.outer_time(time);
        let ids = |[a, b]: [usize; 2]| [a.min(b), a.max(b)].map(|index| bodies.ids()[index]);
        match halt {
            Halt::Unresolved(pair) => IntegrationError::Unresolved { ids: ids(pair), time },
            Halt::Braked => GravityError::Stopped.into(),
            Halt::Stuck([a, b]) if a == b => {
                IntegrationError::Stalled { id: bodies.ids()[a], time }
            }
            Halt::Stuck(pair) | Halt::Contact(pair) => {
                IntegrationError::Collision { ids: ids(pair), time }
            }
        }
    }
}

/// The median of each coordinate of the bodies with mass.
fn middle(bodies: &Bodies) -> Vector {
    Vector::from(bodies.positions().components().map(|axis| {
        let massive = axis.iter().zip(bodies.masses()).filter(|&(_, &mass)| mass > 0.0);
        let mut values: Vec<f64> = massive.map(|(&value, _)| value).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    }))
}
