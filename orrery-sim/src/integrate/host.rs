//! The leapfrog's arithmetic, on bodies in this process's memory.

use std::ops::Range;

use orrery_core::{Bodies, Vec3Array, Vector3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    IntegrationError, StepRule,
    leapfrog::{Backend, Clock, TOP_LEVEL},
    step_rule::Motion,
};
use crate::force::{Field, Force, Targets};

/// How many bodies a thread takes at a time.
const CHUNK: usize = 8192;
/// How much shorter a point mass's first step is, when nothing is known of how its force changes.
const FIRST_STEP_CAUTION: f64 = 1.0 / 16.0;

/// What the leapfrog remembers of each body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tracks {
    rule: StepRule,
    shared: bool,
    /// The velocity of the centre of mass.
    frame: [f64; 3],
    pub levels: Vec<u8>,
    /// At the start of each body's current step.
    pub accelerations: Vec3Array,
    /// The bodies whose steps have just ended, in rising order.
    #[serde(skip)]
    active: Vec<u32>,
}

impl Tracks {
    pub fn new(rule: StepRule, bodies: &Bodies, field: &Field) -> Self {
        Self {
            rule,
            shared: StepRule::is_shared(bodies),
            frame: bodies.centre_of_mass_velocity().into(),
            levels: vec![0; bodies.len()],
            accelerations: field.accelerations.clone(),
            active: Vec::new(),
        }
    }

    pub fn fits(&self, len: usize) -> bool {
        self.accelerations.len() == len
            && self.levels.len() == len
            && self.levels.iter().all(|&level| level <= TOP_LEVEL)
    }

    /// The longest first step of each body.
    pub fn first_steps<'a>(
        &self,
        bodies: &'a Bodies,
        field: &'a Field,
    ) -> impl Iterator<Item = f64> + use<'a> {
        let (rule, frame) = (self.rule, Vector3::from(self.frame));
        bodies.iter().enumerate().map(move |(i, body)| match rule {
            StepRule::Fixed(step) => step,
            StepRule::Adaptive(accuracy) => {
                let motion = Motion {
                    softening: body.softening,
                    velocity: body.velocity - frame,
                    acceleration: field.accelerations.at(i),
                    jerk: Vector3::zeros(),
                    potential: field.potentials[i],
                };
                let caution = if body.softening > 0.0 { 1.0 } else { FIRST_STEP_CAUTION };
                caution * motion.longest_step(accuracy)
            }
        })
    }

    /// Gives every body its first level and its first kick, and returns the lowest level.
    pub fn open(&mut self, clock: &Clock, bodies: &mut Bodies, field: &Field) -> u8 {
        let steps = self.first_steps(bodies, field);
        self.levels = steps.map(|longest| clock.level_for(longest).unwrap_or(0)).collect();
        let lowest = self.settle();
        let kick = |i: usize| self.accelerations.at(i) * (0.5 * clock.step(self.levels[i]));
        bodies.velocities_mut().par_update(|i, velocity| velocity + kick(i));
        lowest
    }

    /// Returns the lowest level, and puts every body on it if the step is shared.
    fn settle(&mut self) -> u8 {
        let lowest = self.levels.iter().copied().fold(TOP_LEVEL, u8::min);
        if self.shared {
            self.levels.fill(lowest);
        }
        lowest
    }
}

/// The places in `active` of the bodies in chunk number `chunk`.
fn active_in(active: &[u32], chunk: usize) -> Range<usize> {
    let first_from = |body: usize| active.partition_point(|&i| (i as usize) < body);
    first_from(chunk * CHUNK)..first_from((chunk + 1) * CHUNK)
}

pub(super) struct Host<'a> {
    pub tracks: &'a mut Tracks,
    pub bodies: &'a mut Bodies,
    pub force: &'a mut dyn Force,
    /// The force on each active body.
    pub field: &'a mut Field,
}

impl Backend for Host<'_> {
    fn drift(&mut self, duration: f64) {
        let (positions, velocities) = self.bodies.phase_space_mut();
        let chunks = positions.par_chunks(CHUNK).zip(velocities.span().par_chunks(CHUNK));
        chunks.for_each(|(positions, velocities)| {
            for (x, v) in positions.components().into_iter().zip(velocities.components()) {
                x.iter_mut().zip(v).for_each(|(x, v)| *x += v * duration);
            }
        });
    }

    fn forces(&mut self, time: f64, level: u8) -> Result<(), IntegrationError> {
        let Tracks { levels, active, .. } = self.tracks;
        // Every index is written and only some are kept, as a branch here would be unpredictable.
        active.resize(levels.len(), 0);
        let mut count = 0;
        for (i, &own) in levels.iter().enumerate() {
            active[count] = i as u32;
            count += usize::from(own <= level);
        }
        active.truncate(count);
        let targets = if count == levels.len() { Targets::All } else { Targets::Bodies(active) };
        Ok(self.force.apply(time, self.bodies, targets, self.field)?)
    }

    fn kick(&mut self, clock: &Clock) {
        let (Tracks { levels, active, .. }, field) = (&*self.tracks, &*self.field);
        let chunks = self.bodies.velocities_mut().par_chunks(CHUNK).enumerate();
        chunks.for_each(|(chunk, mut velocities)| {
            for place in active_in(active, chunk) {
                let body = active[place] as usize;
                let kick = field.accelerations.at(place) * (0.5 * clock.step(levels[body]));
                velocities.set(body % CHUNK, velocities.at(body % CHUNK) + kick);
            }
        });
    }

    fn assign_steps(&mut self, clock: &Clock, ceiling: u8) -> Result<u8, IntegrationError> {
        let Tracks { rule, frame, levels, accelerations, active, .. } = self.tracks;
        let (bodies, field) = (&*self.bodies, &*self.field);
        let chunks = levels.par_chunks_mut(CHUNK).zip(accelerations.span_mut().par_chunks(CHUNK));
        let stalled = chunks.enumerate().filter_map(|(chunk, (levels, mut accelerations))| {
            let mut stalled = None;
            for place in active_in(active, chunk) {
                let (body, acceleration) = (active[place] as usize, field.accelerations.at(place));
                let level = &mut levels[body % CHUNK];
                if let StepRule::Adaptive(accuracy) = *rule {
                    let motion = Motion {
                        softening: bodies.softenings()[body],
                        velocity: bodies.velocities().at(body) - Vector3::from(*frame),
                        acceleration,
                        jerk: (acceleration - accelerations.at(body % CHUNK)) / clock.step(*level),
                        potential: field.potentials[place],
                    };
                    match clock.level_for(motion.longest_step(accuracy)) {
                        // A step at most doubles, so one quiet moment cannot launch a long one.
                        Some(needed) => *level = needed.min(*level + 1).min(ceiling),
                        None => stalled = stalled.or(Some(body)),
                    }
                }
                accelerations.set(body % CHUNK, acceleration);
            }
            stalled
        });
        match stalled.min() {
            Some(body) => Err(collision(bodies, body, clock.time())),
            None => Ok(self.tracks.settle()),
        }
    }
}

fn collision(bodies: &Bodies, body: usize, time: f64) -> IntegrationError {
    let distance = |i: &usize| (bodies.positions().at(*i) - bodies.positions().at(body)).norm();
    let others = (0..bodies.len()).filter(|&i| i != body && bodies.masses()[i] > 0.0);
    let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(body);
    IntegrationError::Collision { ids: [body, nearest].map(|i| bodies.ids()[i]), time }
}
