//! Chooses each node's next step.

use super::{Block, Stop, forces::Force, shortest_step};
use crate::integrate::hermite::{
    cluster::Node,
    group::{Halt, Orbit, Source},
    scales::Site,
};

impl Block<'_> {
    pub(super) fn choose_steps(&mut self) -> Result<(), Stop> {
        let now = self.cluster.now;
        // Steps divide the time, so that many end together.
        let (longest, shortest) = (largest_power_dividing(now), shortest_step(now));
        let widest = self.widest();
        for slot in 0..self.memory.active.len() {
            let (index, force) = (self.memory.active[slot], self.memory.forces[slot]);
            if self.memory.is_marked[index] {
                continue;
            }
            let neighbour = force.strongest.map(|other| self.orbit(index, other));
            let passage = self.limit_for_intruders(index);
            let node = &self.cluster.nodes[index];
            let (mut limit, size) = match self.cluster.accuracy {
                Some(accuracy) => {
                    let (limit, size) = self.limit_for_growth(node, neighbour);
                    (self.limit_for_orbit(node, &force, neighbour, accuracy).min(limit), size)
                }
                None if self.outruns_fixed_step(node, &force, neighbour) => {
                    return Err(self.stop(Halt::Unresolved, index, &force));
                }
                None => (1.0, 0.0),
            };
            limit = limit.min(longest).min(passage);
            if node.step > 0.0 {
                limit = limit.min(2.0 * node.step);
            } else if limit.is_infinite() {
                limit = 1.0;
            }
            self.cluster.nodes[index].size = size;
            if self.cluster.largest_radius > 0.0 {
                limit = self.limit_for_contact(index, limit, widest, shortest)?;
            }
            self.warn_neighbour(index, &force, neighbour);
            let step = self.limit_for_fields(index, &force, largest_power_within(limit));
            if step <= shortest {
                return Err(self.stall(index, &force));
            }
            self.cluster.nodes[index].step = step;
            self.set_due(index, now + step);
            self.list_perturbers(index);
        }
        while let Some([host, guest]) = self.memory.invitations.pop() {
            if self.memory.dues[host] > now {
                self.set_due(guest, self.memory.dues[guest].min(self.memory.dues[host]));
            }
        }
        Ok(())
    }

    /// Whether a node could fall onto its neighbour within one fixed step, with no contact to end the fall.
    fn outruns_fixed_step(&self, node: &Node, force: &Force, neighbour: Option<Orbit>) -> bool {
        force.strongest.zip(neighbour).is_some_and(|(other, orbit)| {
            // A fall from afar covers the last r in the time √(2r³ / 9GM).
            orbit.distance().powi(3) < 4.5 * orbit.gm
                && !orbit.comes_within(node.star.radius + self.cluster.nodes[other].star.radius)
        })
    }

    /// A node cannot foresee a fast body that was far off when it chose its step, so that body ends it.
    fn warn_neighbour(&mut self, index: usize, force: &Force, neighbour: Option<Orbit>) {
        if let (Some(other), Some(orbit), Some(accuracy)) =
            (force.strongest, neighbour, self.cluster.accuracy)
            && self.cluster.nodes[index].gm > 0.0
            && let step = self.memory.dues[other] - self.cluster.nodes[other].motion.time
            && step > accuracy.sqrt() * orbit.time_scale()
        {
            self.memory.invitations.push([index, other]);
        }
    }

    /// A step that follows each passage of a perturber by a member of a group, which the distance between the
    /// nodes does not show. A perturber whose step is longer is made to end it.
    fn limit_for_intruders(&mut self, index: usize) -> f64 {
        let (nodes, now) = (&self.cluster.nodes, self.cluster.now);
        let (node, mut limit) = (&nodes[index], f64::INFINITY);
        let (Some(group), Some(accuracy)) = (&node.group, self.cluster.accuracy) else {
            return limit;
        };
        for &other in group.perturbers.iter().take_while(|&&other| other < self.memory.massive) {
            let offset = self.memory.table.at(other) - node.motion.start();
            if offset.value.norm_squared() > (3.0 * node.size).powi(2) {
                continue;
            }
            let passage = |source: Source| Orbit {
                gm: source.gm + nodes[other].gm,
                phase: offset - source.as_seen_over(node.step),
            };
            let times = group.sources().map(|source| passage(source).time_scale());
            let step = 0.5 * accuracy.sqrt() * times.fold(f64::INFINITY, f64::min);
            if self.memory.dues[other] > now + 2.0 * step {
                self.memory.invitations.push([index, other]);
            }
            limit = limit.min(step);
        }
        limit
    }

    fn set_due(&mut self, node: usize, due: f64) {
        (self.cluster.nodes[node].due, self.memory.dues[node]) = (due, due);
    }

    /// About how `other` moves around a node, with which the table is already predicted.
    pub(super) fn orbit(&self, node: usize, other: usize) -> Orbit {
        let (node, gm) = (&self.cluster.nodes[node], self.cluster.nodes[other].gm);
        Orbit { gm: node.gm + gm, phase: self.memory.table.at(other) - node.motion.start() }
    }

    fn limit_for_orbit(
        &self,
        node: &Node,
        force: &Force,
        neighbour: Option<Orbit>,
        accuracy: f64,
    ) -> f64 {
        let scales = &self.cluster.scales;
        // A galaxy's pull says nothing about the step that the cluster's needs. Where forces cancel, their
        // sum says nothing either.
        let mut acceleration = (force.pull.value - force.external.pull.value).norm();
        acceleration = acceleration.max(0.01 * force.pull.value.norm());
        let (mut caution, mut ripple) = (accuracy.sqrt(), f64::INFINITY);
        if let Some((other, orbit)) = force.strongest.zip(neighbour) {
            let other = &self.cluster.nodes[other];
            // An error that keeps time with a binary would pump energy into it.
            for group in node.group.iter().chain(&other.group) {
                ripple = ripple.min(2.0 * group.ripple(orbit.distance()));
            }
            let distance = orbit.distance() + other.size;
            acceleration = acceleration.max(0.01 * other.gm / (distance * distance));
            // The same relative error costs more in a pair that holds more of the cluster's energy.
            let weight = node.gm * other.gm / (distance * scales.weighty);
            if weight > 1.0 {
                caution /= weight.sqrt().sqrt();
            }
        }
        let time_scale = if node.step > 0.0 {
            // Most of the error in the energy comes from close passes, which Aarseth's criterion
            // alone takes in too few steps.
            let passage = neighbour.map_or(f64::INFINITY, |orbit| 0.5 * orbit.time_scale());
            node.motion.time_scale(acceleration).min(passage)
        } else {
            let turning = acceleration / force.pull.rate.norm();
            0.125 * neighbour.map_or(f64::INFINITY, |orbit| orbit.time_scale().min(turning))
        };
        (caution * time_scale).min(accuracy.sqrt() * ripple).min(0.125 * scales.crossing)
    }

    /// A step in which a group cannot outgrow its list of perturbers, and its size during that step.
    fn limit_for_growth(&self, node: &Node, neighbour: Option<Orbit>) -> (f64, f64) {
        let Some(group) = &node.group else { return (f64::INFINITY, 0.0) };
        let (scales, greatest) = (&self.cluster.scales, group.greatest_diameter());
        let close = scales.close([0.5 * node.gm; 2], Site::EMPTY);
        if greatest < 2.0 * close {
            // Among few bodies nothing else bounds the step, and tracers' paths must look straight in it.
            let has_tracers = self.memory.massive < self.cluster.nodes.len();
            let is_free =
                scales.is_cluster() || group.is_kepler() && !group.feels_fields && !has_tracers;
            let limit = 100.0 * greatest / group.ejection_speed(greatest);
            return (if is_free { f64::INFINITY } else { limit }, greatest);
        }
        let diameter = group.diameter();
        let room = neighbour.map_or(0.0, |orbit| (orbit.distance() / 30.0).min(0.5 * close));
        let growth = room.max(0.5 * diameter);
        let size =
            if group.members.len() == 2 { greatest.min(diameter + growth) } else { 1.5 * diameter };
        (growth / group.ejection_speed(diameter + growth), size)
    }

    /// Halves a `step` until the fields at its end are about as foreseen. The past cannot tell of a field
    /// that is about to grow.
    fn limit_for_fields(&self, index: usize, force: &Force, mut step: f64) -> f64 {
        let (Some(fields), Some(accuracy)) = (self.fields, self.cluster.accuracy) else {
            return step;
        };
        let (node, now) = (&self.cluster.nodes[index], self.cluster.now);
        let (present, motion) = (force.external.pull, &node.motion);
        let scale = present.value.norm().max(motion.terms[2].norm());
        while step > now * 1e-9 + f64::MIN_POSITIVE {
            let centre = motion.derivative(0, step);
            let ahead = match node.group.as_ref().filter(|group| group.feels_fields) {
                None => fields.acceleration(now + step, centre),
                Some(_) => (node.points())
                    .map(|(gm, point)| {
                        fields.acceleration(now + step, centre + point.value) * (gm / node.gm)
                    })
                    .sum(),
            };
            let surprise = (ahead - present.value - present.rate * step).norm();
            let allowed = 2.0 * accuracy * scale + 1e-6 * accuracy * motion.terms[1].norm() / step;
            if surprise <= allowed {
                break;
            }
            step *= 0.5;
        }
        // The work of a deep potential can change abruptly where its force hardly does.
        let inside = if node.size > 0.0 { node.gm / node.size } else { 0.0 };
        let depth = inside
            + force.strongest.map_or(0.0, |other| {
                let orbit = self.orbit(index, other);
                orbit.gm / orbit.distance()
            });
        // A body alone has no energy to compare with, and a wide group's power is not its centre's.
        if node.gm * depth > 0.0 && node.group.as_ref().is_none_or(|group| !group.feels_fields) {
            let allowed = 1e-3 * accuracy * (depth + motion.terms[1].norm_squared());
            let [power, rate] = force.external.power;
            for _ in 0..4 {
                let ahead = fields.effect(now + step, motion.at(now + step), 0.0).power[0];
                if (ahead - power - rate * step).abs() * step <= allowed {
                    break;
                }
                step *= 0.5;
            }
        }
        step
    }
}

/// The largest power of two that is at most `value`.
fn largest_power_within(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

/// The largest power of two of which `value` is a multiple.
fn largest_power_dividing(value: f64) -> f64 {
    if value == 0.0 {
        return f64::INFINITY;
    }
    let zeros = value.to_bits().trailing_zeros().min(f64::MANTISSA_DIGITS - 1);
    largest_power_within(value) * f64::EPSILON * (1_u64 << zeros) as f64
}
