//! The integrator's own coordinates, and the external fields in them.

use serde::{Deserialize, Serialize};

use super::motion::{Moving, Vector};
use crate::external::ExternalField;

/// Inside the integrator, time starts at 0 and runs forward, so that steps which are powers of two add up
/// exactly. The origin is among the bodies, and masses are multiplied by G.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub start: f64,
    /// The caller's time for each unit of the integrator's. It is negative in a run backward.
    pub unit: f64,
    pub origin: Vector,
    pub g: f64,
}

impl Frame {
    pub fn outer_time(&self, time: f64) -> f64 {
        self.start + self.unit * time
    }

    pub fn inner_time(&self, time: f64) -> f64 {
        (time - self.start) / self.unit
    }

    pub fn inner_phase(&self, position: Vector, velocity: Vector) -> Moving {
        Moving { value: position - self.origin, rate: velocity * self.unit }
    }

    pub fn outer_phase(&self, phase: Moving) -> (Vector, Vector) {
        (phase.value + self.origin, phase.rate / self.unit)
    }

    pub fn inner_mass(&self, mass: f64) -> f64 {
        self.g * mass * self.unit * self.unit
    }

    pub fn outer_energy(&self, energy: f64) -> f64 {
        energy / self.inner_mass(self.unit * self.unit)
    }
}

/// The rate at which changing fields do work on a node, and its first two derivatives.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Power([f64; 3]);

impl Power {
    /// The work done in the first `elapsed` of a step.
    pub fn work(&self, elapsed: f64) -> f64 {
        let [value, rate, curvature] = self.0;
        elapsed * (value + 0.5 * elapsed * (rate + elapsed * curvature / 3.0))
    }

    /// Ends a `step` at which the power and its rate are as given, and returns the step's work.
    pub fn correct(&mut self, step: f64, [value, rate]: [f64; 2]) -> f64 {
        let [old_value, old_rate, _] = self.0;
        self.0 = [value, rate, if step > 0.0 { (rate - old_rate) / step } else { 0.0 }];
        step * (0.5 * (old_value + value) + step * (old_rate - rate) / 12.0)
    }
}

/// What the fields do to a moving point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// The acceleration and the jerk.
    pub pull: Moving,
    /// The power for each unit of mass, and its rate of change.
    pub power: [f64; 2],
}

impl Effect {
    pub fn add(&mut self, other: Self, weight: f64) {
        self.pull += other.pull * weight;
        self.power = [0, 1].map(|k| self.power[k] + other.power[k] * weight);
    }
}

/// One or more external fields.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a> {
    list: &'a [ExternalField],
    frame: Frame,
}

impl<'a> Fields<'a> {
    pub fn new(list: &'a [ExternalField], frame: Frame) -> Option<Self> {
        (!list.is_empty()).then_some(Self { list, frame })
    }

    pub fn acceleration(&self, time: f64, position: Vector) -> Vector {
        self.sample(time, position).0
    }

    /// Rates are central differences along the path, over a small part of the point's `step`.
    pub fn effect(&self, time: f64, phase: Moving, step: f64) -> Effect {
        let (acceleration, power) = self.sample(time, phase.value);
        let mut effect = Effect {
            pull: Moving { value: acceleration, ..Moving::default() },
            power: [power, 0.0],
        };
        if step > 0.0 {
            let half = step / 256.0;
            let [before, after] = [-half, half]
                .map(|shift| self.sample(time + shift, phase.value + phase.rate * shift));
            effect.pull.rate = (after.0 - before.0) * (0.5 / half);
            effect.power[1] = (after.1 - before.1) * (0.5 / half);
        }
        effect
    }

    /// About the largest gradient of the acceleration, over a `length`.
    pub fn tide(&self, time: f64, position: Vector, length: f64) -> f64 {
        let across = |axis: usize| {
            let half = Vector::ith(axis, 0.5 * length);
            self.acceleration(time, position + half) - self.acceleration(time, position - half)
        };
        (0..3).map(|axis| across(axis).norm() / length).fold(0.0, f64::max)
    }

    /// The acceleration, and the rate of change of the potential.
    fn sample(&self, time: f64, position: Vector) -> (Vector, f64) {
        let Frame { unit, origin, g, .. } = self.frame;
        let (mut acceleration, mut rate) = (Vector::zeros(), 0.0);
        for field in self.list {
            let sample = field.at(g, self.frame.outer_time(time), position + origin);
            acceleration += sample.acceleration;
            rate += sample.potential_rate;
        }
        (acceleration * (unit * unit), rate * (unit * unit * unit))
    }
}
