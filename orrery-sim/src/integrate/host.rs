//! The leapfrog's arithmetic, on bodies in this process's memory.

use std::ops::Range;

use orrery_core::{Vec3Array, Vector3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    IntegrationError, StepRule, System,
    leapfrog::{Backend, Clock, TOP_LEVEL},
    step_rule::{Motion, finest_softening, first_steps},
};
use crate::{
    force::Targets,
    ranks::{Ranks, Routes},
};

/// How many bodies a thread takes at a time.
const CHUNK: usize = 8192;

/// What the leapfrog remembers of each body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tracks {
    pub rule: StepRule,
    pub shared: bool,
    /// The softening whose steps the others keep pace with; nothing if each goes by its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finest: Option<f64>,
    /// The velocity of the centre of mass.
    pub frame: [f64; 3],
    pub levels: Vec<u8>,
    /// At the start of each body's current step.
    pub accelerations: Vec3Array,
    /// The power of the extra forces then, per unit mass; nothing if there are none.
    pub powers: Vec<f64>,
    /// The work of the extra forces, up to the start of each body's current step.
    pub work: f64,
    /// The bodies whose steps have just ended, in rising order.
    #[serde(skip)]
    active: Vec<u32>,
    /// Their velocities in the middle of those steps, while the extra forces are found.
    #[serde(skip)]
    held: Vec<Vector3<f64>>,
}

impl Tracks {
    pub fn new(rule: StepRule, system: &System<'_>) -> Self {
        let (bodies, pulls) = (&*system.bodies, system.forces.pulls());
        let ranks = &system.forces.ranks;
        let shared = StepRule::is_shared_among(bodies, ranks);
        Self {
            rule,
            shared,
            finest: if shared { None } else { finest_softening(bodies, ranks) },
            frame: ranks.centre_of_mass_velocity(bodies).into(),
            levels: vec![0; bodies.len()],
            accelerations: Vec3Array::from_fn(bodies.len(), |i| pulls.acceleration(i)),
            powers: system.forces.extras.powers.clone(),
            work: 0.0,
            active: Vec::new(),
            held: Vec::new(),
        }
    }

    pub fn fits(&self, len: usize) -> bool {
        self.accelerations.len() == len
            && self.levels.len() == len
            && [0, len].contains(&self.powers.len())
            && self.levels.iter().all(|&level| level <= TOP_LEVEL)
    }

    /// Gives every body its first level and its first kick, and returns the lowest level.
    pub fn open(&mut self, clock: &Clock, system: &mut System<'_>) -> u8 {
        if let StepRule::Adaptive(accuracy) = self.rule {
            let steps = first_steps(accuracy, clock.time(), system);
            self.levels = steps.map(|longest| clock.level_for(longest).unwrap_or(0)).collect();
        }
        let lowest = self.settle(&system.forces.ranks);
        let kick = |i: usize| self.accelerations.at(i) * (0.5 * clock.step(self.levels[i]));
        system.bodies.velocities_mut().par_update(|i, velocity| velocity + kick(i));
        lowest
    }

    /// Returns the lowest level, and puts every body on it if the step is shared.
    fn settle(&mut self, ranks: &Ranks) -> u8 {
        let lowest = ranks.reduce(self.levels.iter().copied().fold(TOP_LEVEL, u8::min), u8::min);
        if self.shared {
            self.levels.fill(lowest);
        }
        lowest
    }

    /// Makes the bodies up to `level` the active ones.
    fn activate(&mut self, level: u8) {
        let Self { levels, active, .. } = self;
        // Every index is written and only some are kept, as a branch here would be unpredictable.
        active.resize(levels.len(), 0);
        let mut count = 0;
        for (i, &own) in levels.iter().enumerate() {
            active[count] = i as u32;
            count += usize::from(own <= level);
        }
        active.truncate(count);
    }

    /// Goes with the bodies to other ranks.
    pub fn follow(&mut self, routes: &Routes<'_>) {
        routes.move_values(&mut self.levels);
        routes.move_vectors(&mut self.accelerations);
        if routes.ranks().any(!self.powers.is_empty()) {
            routes.move_values(&mut self.powers);
        }
    }

    pub fn without_bodies(&self) -> Self {
        let (levels, accelerations, powers, active, held) = Default::default();
        Self { levels, accelerations, powers, active, held, ..*self }
    }

    pub fn append(&mut self, mut other: Self) {
        self.levels.append(&mut other.levels);
        self.accelerations =
            Vec3Array::concat(&[self.accelerations.span(), other.accelerations.span()]);
        self.powers.append(&mut other.powers);
    }
}

/// The places in `active` of the bodies in chunk number `chunk`.
fn active_in(active: &[u32], chunk: usize) -> Range<usize> {
    let first_from = |body: usize| active.partition_point(|&i| (i as usize) < body);
    first_from(chunk * CHUNK)..first_from((chunk + 1) * CHUNK)
}

pub(super) struct Host<'a, 'b> {
    pub tracks: &'a mut Tracks,
    pub system: &'a mut System<'b>,
}

impl Host<'_, '_> {
    /// Makes the bodies up to `level` the active ones, once the ranks have evened out their work if
    /// that is due. Returns whether those are all there are.
    #[inline]
    fn activate(&mut self, level: u8) -> bool {
        let System { bodies, forces, domain } = self.system;
        self.tracks.activate(level);
        let own = (self.tracks.active.len(), bodies.len());
        if !forces.ranks.are_several() {
            return own.0 == own.1;
        }
        let own = Vector3::new(own.0 as f64, own.1 as f64, domain.work_of(&self.tracks.active));
        let [active, all, work] = forces.ranks.sum(own).into();
        if domain.grows_stale(work, all as usize, &forces.ranks) {
            let routes = domain.redraw(bodies, &self.tracks.levels, &forces.ranks);
            self.tracks.follow(&routes);
            self.tracks.activate(level);
        }
        active == all
    }

    fn find_forces(&mut self, clock: &Clock, are_all_active: bool) -> Result<(), IntegrationError> {
        let active = &self.tracks.active;
        let targets = if are_all_active { Targets::All } else { Targets::Bodies(active) };
        self.system.evaluate_gravity(targets)?;
        for (&body, cost) in active.iter().zip(self.system.forces.gravity.costs()) {
            self.system.domain.charge(body as usize, cost);
        }
        if self.system.forces.extras.is_empty() { Ok(()) } else { self.extra_forces(clock) }
    }

    /// Gives the active bodies their closing and opening kicks by the forces that they had, as new
    /// ones cannot be found. They have drifted, and would otherwise be left with stale velocities.
    #[cold]
    fn coast(&mut self, clock: &Clock) {
        let Tracks { levels, accelerations, powers, work, active, .. } = self.tracks;
        for body in active.iter().map(|&body| body as usize) {
            let (own, step) = (self.system.bodies.at(body), clock.step(levels[body]));
            let velocity = own.velocity + accelerations.at(body) * step;
            self.system.bodies.velocities_mut().set(body, velocity);
            *work += powers.get(body).map_or(0.0, |power| own.mass * power * step);
        }
    }

    /// Finds the extra forces on the active bodies, at the velocities that these will about have
    /// after their closing kicks, and enters the work of the steps that end.
    fn extra_forces(&mut self, clock: &Clock) -> Result<(), IntegrationError> {
        let Tracks { levels, accelerations, powers, work, active, held, .. } = self.tracks;
        let bodies = || active.iter().map(|&body| body as usize);
        let half_step = |body: usize| 0.5 * clock.step(levels[body]);
        let mut velocities = self.system.bodies.velocities_mut();
        held.clear();
        held.extend(bodies().map(|body| velocities.at(body)));
        for (body, velocity) in bodies().zip(&*held) {
            velocities.set(body, velocity + accelerations.at(body) * half_step(body));
        }
        let outcome = self.system.evaluate_extras(clock.time(), Targets::Bodies(active));
        let mut velocities = self.system.bodies.velocities_mut();
        bodies().zip(&*held).for_each(|(body, &velocity)| velocities.set(body, velocity));
        outcome?;
        powers.resize(levels.len(), 0.0);
        let ranks = &self.system.forces.ranks;
        let mut share = if ranks.is_first() { *work } else { 0.0 };
        for (body, &power) in bodies().zip(&self.system.forces.extras.powers) {
            share += self.system.bodies.masses()[body] * (powers[body] + power) * half_step(body);
            powers[body] = power;
        }
        *work = ranks.sum(share);
        Ok(())
    }
}

impl Backend for Host<'_, '_> {
    fn drift(&mut self, duration: f64) {
        let (positions, velocities) = self.system.bodies.phase_space_mut();
        let chunks = positions.par_chunks(CHUNK).zip(velocities.span().par_chunks(CHUNK));
        chunks.for_each(|(positions, velocities)| {
            for (x, v) in positions.components().into_iter().zip(velocities.components()) {
                x.iter_mut().zip(v).for_each(|(x, v)| *x += v * duration);
            }
        });
    }

    fn forces(&mut self, clock: &Clock, level: u8) -> Result<(), IntegrationError> {
        let are_all_active = self.activate(level);
        self.find_forces(clock, are_all_active).inspect_err(|_| self.coast(clock))
    }

    fn kick(&mut self, clock: &Clock) {
        let (Tracks { levels, active, .. }, pulls) = (&*self.tracks, self.system.forces.pulls());
        let chunks = self.system.bodies.velocities_mut().par_chunks(CHUNK).enumerate();
        chunks.for_each(|(chunk, mut velocities)| {
            for place in active_in(active, chunk) {
                let body = active[place] as usize;
                let kick = pulls.acceleration(place) * (0.5 * clock.step(levels[body]));
                velocities.set(body % CHUNK, velocities.at(body % CHUNK) + kick);
            }
        });
    }

    fn assign_steps(&mut self, clock: &Clock, ceiling: u8) -> Result<u8, IntegrationError> {
        let Tracks { rule, finest, frame, levels, accelerations, active, .. } = self.tracks;
        let (bodies, pulls) = (&*self.system.bodies, self.system.forces.pulls());
        let time = clock.time();
        let chunks = levels.par_chunks_mut(CHUNK).zip(accelerations.span_mut().par_chunks(CHUNK));
        let stalled = chunks.enumerate().filter_map(|(chunk, (levels, mut accelerations))| {
            let mut stalled = None;
            for place in active_in(active, chunk) {
                let (body, acceleration) = (active[place] as usize, pulls.acceleration(place));
                let level = &mut levels[body % CHUNK];
                if let StepRule::Adaptive(accuracy) = *rule {
                    let jerk = (acceleration - accelerations.at(body % CHUNK)) / clock.step(*level);
                    let motion =
                        Motion::of((bodies, body), (pulls, place), time, (*frame).into(), jerk);
                    let mut longest = motion.longest_step(accuracy);
                    if let Some(finest) = finest.filter(|&it| it < bodies.softenings()[body]) {
                        longest = longest.min(motion.longest_step_in_company(accuracy, finest));
                    }
                    match clock.level_for(longest) {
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
            Some(body) => {
                Err(IntegrationError::stall_among(self.system, body, clock.step(0), time))
            }
            None => Ok(self.tracks.settle(&self.system.forces.ranks)),
        }
    }
}
