//! Kick-drift-kick leapfrog with individual steps.
//!
//! Time is counted in ticks. A body on level `l` takes steps of 2^l ticks, which start at multiples
//! of 2^l, so bodies on different levels keep meeting. This file is the schedule; a [`Backend`] does
//! the arithmetic.

use orrery_core::{Bodies, Vec3Array, Vector3};
use serde::{Deserialize, Serialize};

use super::{
    IntegrationError, Integrator, StepRule,
    host::{Host, Tracks},
};
use crate::force::{Field, Force};

/// The level of the shortest step at the start. The levels below it are for close encounters.
const STARTING_LEVEL: u8 = 48;
/// The level of the longest step. It leaves room in the tick count for 2^32 of them.
pub(super) const TOP_LEVEL: u8 = 95;

/// The operations on bodies that the schedule is made of.
pub(super) trait Backend {
    /// Moves every body along its velocity.
    fn drift(&mut self, duration: f64);

    /// Makes the bodies up to `level` the active ones, and finds the forces on them.
    fn forces(&mut self, time: f64, level: u8) -> Result<(), IntegrationError>;

    /// Accelerates each active body for half of its step.
    fn kick(&mut self, clock: &Clock);

    /// Gives each active body the level that it needs, at most `ceiling`, and returns the lowest
    /// level of any body.
    fn assign_steps(&mut self, clock: &Clock, ceiling: u8) -> Result<u8, IntegrationError>;
}

/// The link between ticks and time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Clock {
    start: f64,
    /// Negative when time runs backward.
    tick: f64,
    now: u128,
}

impl Clock {
    fn time_at(&self, ticks: u128) -> f64 {
        self.start + self.tick * ticks as f64
    }

    pub fn time(&self) -> f64 {
        self.time_at(self.now)
    }

    /// The signed length of a step on `level`.
    #[inline]
    pub fn step(&self, level: u8) -> f64 {
        self.tick * f64::from_bits((1023 + u64::from(level)) << 52)
    }

    /// The highest level whose step is no longer than `longest`, if there is one.
    #[inline]
    pub fn level_for(&self, longest: f64) -> Option<u8> {
        let exponent = ((longest / self.tick.abs()).to_bits() >> 52).checked_sub(1023)?;
        Some(exponent.min(TOP_LEVEL.into()) as u8)
    }
}

/// Second-order leapfrog, with a fixed step or with a power-of-two step for each body.
///
/// With a fixed step it is symplectic and time-reversible. Between steps the bodies' velocities are
/// those in the middle of each one's step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leapfrog {
    clock: Clock,
    lowest_level: u8,
    tracks: Tracks,
}

impl Leapfrog {
    /// Starts from the `bodies` at `time`, on which `force` gives `field`, and turns them into the
    /// working state. The sign of `direction` is that of the steps.
    pub fn new(
        rule: StepRule,
        time: f64,
        direction: f64,
        bodies: &mut Bodies,
        force: &dyn Force,
        field: &Field,
    ) -> Result<Self, IntegrationError> {
        if force.abilities().reads_velocities {
            let force = force.name().to_owned();
            return Err(IntegrationError::Pairing { integrator: "leapfrog", force });
        }
        let mut tracks = Tracks::new(rule, bodies, field);
        let tick = match (rule, tracks.first_steps(bodies, field).fold(f64::INFINITY, f64::min)) {
            (StepRule::Fixed(step), _) => step,
            (_, f64::INFINITY) => 1.0,
            (_, shortest) => (shortest.log2().floor() - f64::from(STARTING_LEVEL)).exp2(),
        };
        let clock = Clock { start: time, tick: tick.copysign(direction), now: 0 };
        let lowest_level = tracks.open(&clock, bodies, field);
        Ok(Self { clock, lowest_level, tracks })
    }

    /// For each body, the time from the start of its current step to `time`.
    fn elapsed(&self, time: f64) -> impl Fn(usize) -> f64 + Sync {
        let (Clock { tick, now, .. }, beyond) = (self.clock, time - self.time());
        let by_level: [f64; TOP_LEVEL as usize + 1] =
            std::array::from_fn(|level| tick * (now % (1 << level)) as f64 + beyond);
        move |body| by_level[usize::from(self.tracks.levels[body])]
    }

    /// How much more a body's opening kick was than that of a step of this `duration`.
    fn excess_kick(&self, body: usize, duration: f64) -> Vector3<f64> {
        let step = self.clock.step(self.tracks.levels[body]);
        self.tracks.accelerations.at(body) * (0.5 * (step - duration))
    }

    /// Whether this could be the state of an integration of `len` bodies.
    pub(crate) fn fits(&self, len: usize) -> bool {
        self.lowest_level <= TOP_LEVEL && self.clock.tick.is_normal() && self.tracks.fits(len)
    }
}

/// Advances to the next moment at which any body's step ends, and returns the new lowest level.
fn step(clock: &mut Clock, lowest: u8, backend: &mut impl Backend) -> Result<u8, IntegrationError> {
    backend.drift(clock.step(lowest));
    clock.now += 1 << lowest;
    let highest_ending = clock.now.trailing_zeros().min(TOP_LEVEL.into()) as u8;
    backend.forces(clock.time(), highest_ending)?;
    backend.kick(clock);
    let lowest = backend.assign_steps(clock, highest_ending)?;
    backend.kick(clock);
    Ok(lowest)
}

impl Integrator for Leapfrog {
    fn time(&self) -> f64 {
        self.clock.time()
    }

    fn next_time(&self) -> f64 {
        self.clock.time_at(self.clock.now + (1 << self.lowest_level))
    }

    fn direction(&self) -> f64 {
        self.clock.tick.signum()
    }

    fn step(
        &mut self,
        bodies: &mut Bodies,
        force: &mut dyn Force,
        field: &mut Field,
    ) -> Result<(), IntegrationError> {
        let mut host = Host { tracks: &mut self.tracks, bodies, force, field };
        self.lowest_level = step(&mut self.clock, self.lowest_level, &mut host)?;
        Ok(())
    }

    /// Each body takes a shortened step from the start of its current one to `time`.
    fn show_positions(&self, time: f64, bodies: &mut Bodies) {
        let (elapsed, beyond) = (self.elapsed(time), time - self.time());
        let (positions, velocities) = bodies.phase_space_mut();
        let excess = |i| self.excess_kick(i, elapsed(i)) * elapsed(i);
        positions.par_update(|i, position| position + (velocities.at(i) * beyond - excess(i)));
    }

    fn show_velocities(&self, time: f64, bodies: &mut Bodies, field: &Field) {
        let elapsed = self.elapsed(time);
        let closing = |i| field.accelerations.at(i) * (0.5 * elapsed(i));
        bodies.velocities_mut().par_update(|i, v| v - self.excess_kick(i, elapsed(i)) + closing(i));
    }

    fn velocities(&self, bodies: &Bodies) -> Vec3Array {
        let elapsed = self.elapsed(self.time());
        Vec3Array::from_fn(bodies.len(), |i| {
            bodies.velocities().at(i) - self.excess_kick(i, 2.0 * elapsed(i))
        })
    }
}
