//! The fourth-order composition of three leapfrog steps (Yoshida 1990).

use orrery_core::{Bodies, Vec3Array};
use serde::{Deserialize, Serialize};

use super::{
    Contact, IntegrationError, Integrator, StepRule, System,
    contact::{Path, Sweep},
    step_rule::{Motion, shortest_first_step},
};
use crate::force::Targets;

/// 1 / (2 - 2^(1/3)).
const OUTER: f64 = 1.351_207_191_959_657_8;
const SHARES: [f64; 3] = [OUTER, 1.0 - 2.0 * OUTER, OUTER];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Yoshida {
    rule: StepRule,
    /// The time when the step last changed, and how many have been taken since.
    since: f64,
    taken: u64,
    /// Negative when time runs backward.
    step: f64,
    positions: Vec3Array,
    velocities: Vec3Array,
    accelerations: Vec3Array,
    /// The velocity of the centre of mass at the start.
    frame: [f64; 3],
    power: f64,
    pub(super) work: f64,
    #[serde(skip)]
    sweep: Sweep,
}

impl Yoshida {
    pub fn new(
        rule: StepRule,
        time: f64,
        direction: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        system.refresh(time)?;
        let (bodies, pulls) = (&*system.bodies, system.forces.pulls());
        let step = match rule {
            StepRule::Fixed(step) => step,
            StepRule::Adaptive(accuracy) => match shortest_first_step(accuracy, time, system)? {
                f64::INFINITY => 1.0,
                shortest => shortest,
            },
        };
        Ok(Self {
            rule,
            since: time,
            taken: 0,
            step: step.copysign(direction),
            positions: bodies.positions().into(),
            velocities: bodies.velocities().into(),
            accelerations: Vec3Array::from_fn(bodies.len(), |i| pulls.acceleration(i)),
            frame: bodies.centre_of_mass_velocity().into(),
            power: system.forces.extras.power(bodies, Targets::All),
            work: 0.0,
            sweep: Sweep::default(),
        })
    }

    /// The longest step from the system's state, which lies one step after this one's.
    fn longest_step(&self, accuracy: f64, system: &System<'_>) -> Result<f64, IntegrationError> {
        let (bodies, pulls) = (&*system.bodies, system.forces.pulls());
        let (time, mut longest, mut neediest) = (self.time(), f64::INFINITY, 0);
        for i in 0..bodies.len() {
            let jerk = (pulls.acceleration(i) - self.accelerations.at(i)) / self.step;
            let motion = Motion::of((bodies, i), (pulls, i), time, self.frame.into(), jerk);
            let own = motion.longest_step(accuracy);
            if own < longest {
                (longest, neediest) = (own, i);
            }
        }
        if time + longest == time {
            return Err(IntegrationError::stall_among(system, neediest, longest, time));
        }
        Ok(longest)
    }

    /// Puts the system's bodies `duration` past this state. Returns the work, and the power at the end.
    fn travel(&self, duration: f64, system: &mut System<'_>) -> Result<[f64; 2], IntegrationError> {
        let (mut time, mut work, mut power) = (self.time(), self.work, self.power);
        let opening = 0.5 * SHARES[0] * duration;
        system.bodies.positions_mut().copy_from(self.positions.span());
        (system.bodies.velocities_mut())
            .par_update(|i, _| self.velocities.at(i) + self.accelerations.at(i) * opening);
        for (stage, share) in SHARES.into_iter().enumerate() {
            let (drift, next) =
                (share * duration, SHARES.get(stage + 1).unwrap_or(&0.0) * duration);
            let (positions, velocities) = system.bodies.phase_space_mut();
            positions.par_update(|i, position| position + velocities.at(i) * drift);
            time += drift;
            system.evaluate_gravity(Targets::All)?;
            system.evaluate_extras(time, Targets::All)?;
            kick(system, 0.5 * drift);
            if !system.forces.extras.is_empty() {
                // The power depends on the velocities, which only now belong to this time.
                system.evaluate_extras(time, Targets::All)?;
                let before = power;
                power = system.forces.extras.power(system.bodies, Targets::All);
                work += 0.5 * drift * (before + power);
            }
            kick(system, 0.5 * next);
        }
        Ok([work, power])
    }
}

fn kick(system: &mut System<'_>, duration: f64) {
    let pulls = system.forces.pulls();
    system.bodies.velocities_mut().par_update(|i, v| v + pulls.acceleration(i) * duration);
}

impl Integrator for Yoshida {
    fn time(&self) -> f64 {
        self.since + self.step * self.taken as f64
    }

    fn next_time(&self) -> f64 {
        self.since + self.step * (self.taken + 1) as f64
    }

    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError> {
        let [work, power] = self.travel(self.step, system)?;
        let (bodies, forces, time) = (&*system.bodies, &*system.forces, self.time());
        let paths = forces.radii.iter().enumerate().map(|(body, &radius)| Path {
            body,
            radius,
            is_massive: bodies.masses()[body] > 0.0,
            positions: [self.positions.at(body), bodies.positions().at(body)],
            velocities: [self.velocities.at(body), bodies.velocities().at(body)],
        });
        if let Some(contact) = self.sweep.first_contact(time, self.step, paths) {
            return Ok(Some(contact));
        }
        (self.work, self.power, self.taken) = (work, power, self.taken + 1);
        self.positions.span_mut().copy_from(bodies.positions());
        self.velocities.span_mut().copy_from(bodies.velocities());
        if let StepRule::Adaptive(accuracy) = self.rule {
            // A step at most doubles, so one quiet moment cannot launch a long one.
            let step = self.longest_step(accuracy, system)?.min(2.0 * self.step.abs());
            (self.since, self.taken, self.step) = (self.time(), 0, step.copysign(self.step));
        }
        let pulls = forces.pulls();
        self.accelerations.span_mut().par_update(|i, _| pulls.acceleration(i));
        Ok(None)
    }

    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError> {
        Ok(self.travel(time - self.time(), system)?[0])
    }

    fn peek(&self, _: &Bodies) -> [Vec3Array; 2] {
        [self.positions.clone(), self.velocities.clone()]
    }

    fn fits(&self, len: usize) -> bool {
        let arrays = [&self.positions, &self.velocities, &self.accelerations];
        self.step.is_normal() && arrays.iter().all(|array| array.len() == len)
    }
}
