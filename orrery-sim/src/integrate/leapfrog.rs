//! Kick-drift-kick leapfrog with individual steps.
//!
//! Time is counted in ticks. A body on level `l` takes steps of 2^l ticks, which start at multiples
//! of 2^l, so bodies on different levels keep meeting. This file is the schedule; a [`Backend`] does
//! the arithmetic.

mod shares;

use orrery_core::{Bodies, Vec3Array, Vec3Span, Vector3};
use serde::{Deserialize, Serialize};

use super::{
    Contact, IntegrationError, Integrator, StepRule, System,
    card::OnCard,
    contact::{Path, Sweep},
    host::{Host, Tracks},
    step_rule::shortest_first_step,
};
use crate::force::Targets;

/// The number of bodies from which memory counts for more than the time to take it anew.
const LARGE_SYSTEM: usize = 1 << 20;
/// The level of the shortest step at the start. The levels below it are for close encounters.
const STARTING_LEVEL: u8 = 48;
/// The level of the longest step. It leaves room in the tick count for 2^32 of them.
pub(super) const TOP_LEVEL: u8 = 95;

/// The operations on bodies that the schedule is made of.
pub(super) trait Backend {
    /// Moves every body along its velocity.
    fn drift(&mut self, duration: f64);

    /// Makes the bodies up to `level` the active ones, and finds the forces on them.
    fn forces(&mut self, clock: &Clock, level: u8) -> Result<(), IntegrationError>;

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

    /// For each body, the time from the start of its current step to `time`.
    fn elapsed(self, tracks: &Tracks, time: f64) -> impl Fn(usize) -> f64 + Sync {
        let (Self { tick, now, .. }, beyond) = (self, time - self.time());
        let by_level: [f64; TOP_LEVEL as usize + 1] =
            std::array::from_fn(|level| tick * (now % (1 << level)) as f64 + beyond);
        move |body| by_level[usize::from(tracks.levels[body])]
    }

    /// How much more a body's opening kick was than that of a step of this `duration`.
    fn excess_kick(&self, tracks: &Tracks, body: usize, duration: f64) -> Vector3<f64> {
        tracks.accelerations.at(body) * (0.5 * (self.step(tracks.levels[body]) - duration))
    }

    /// The velocities now, from those in the `middle` of each body's step.
    pub fn synchronised(self, tracks: &Tracks, middle: Vec3Span<'_>) -> Vec3Array {
        let elapsed = self.elapsed(tracks, self.time());
        let velocity = |i| middle.at(i) - self.excess_kick(tracks, i, 2.0 * elapsed(i));
        Vec3Array::from_fn(middle.len(), velocity)
    }
}

/// Second-order leapfrog, with a fixed step or with a power-of-two step for each body.
///
/// With a fixed step it is symplectic and time-reversible. It works on the system's own bodies, whose
/// velocities between steps are those in the middle of each one's step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leapfrog {
    pub(super) clock: Clock,
    pub(super) lowest_level: u8,
    pub(super) tracks: Tracks,
    /// The working positions and velocities, while the bodies show a time between steps.
    pub(super) aside: Option<[Vec3Array; 2]>,
    /// Absent once the bodies have been found to belong on the processor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) card: Option<OnCard>,
    #[serde(skip)]
    sweep: Sweep,
}

impl Leapfrog {
    pub fn new(
        rule: StepRule,
        time: f64,
        direction: f64,
        system: &mut System<'_>,
    ) -> Result<Self, IntegrationError> {
        system.refresh(time)?;
        let costs = system.forces.gravity.costs().enumerate();
        costs.for_each(|(body, cost)| system.domain.charge(body, cost));
        let mut tracks = Tracks::new(rule, system);
        let tick = match rule {
            StepRule::Fixed(step) => step,
            StepRule::Adaptive(accuracy) => match shortest_first_step(accuracy, time, system)? {
                f64::INFINITY => 1.0,
                shortest => (shortest.log2().floor() - f64::from(STARTING_LEVEL)).exp2(),
            },
        };
        let clock = Clock { start: time, tick: tick.copysign(direction), now: 0 };
        let lowest_level = tracks.open(&clock, system);
        let card = (!system.forces.ranks.are_several()).then(OnCard::default);
        Ok(Self { clock, lowest_level, tracks, aside: None, card, sweep: Sweep::default() })
    }

    /// Has the next step ask again whether the bodies belong on a card.
    #[cfg(feature = "hdf5")]
    pub fn reconsider_card(&mut self) {
        self.card.get_or_insert_default();
    }

    /// Makes the system's bodies the working state again.
    pub(super) fn put_back(&mut self, system: &mut System<'_>) {
        if let Some([positions, velocities]) = self.aside.take() {
            system.bodies.positions_mut().copy_from(positions.span());
            system.bodies.velocities_mut().copy_from(velocities.span());
            system.forces.field_is_current = false;
        }
    }

    /// The first contact during the next drift.
    fn contact(&mut self, system: &System<'_>) -> Option<Contact> {
        let (time, duration) = (self.time(), self.clock.step(self.lowest_level));
        let paths = system.forces.radii.iter().enumerate().map(|(index, &radius)| {
            let body = system.bodies.at(index);
            Path {
                body: index,
                radius,
                is_massive: body.mass > 0.0,
                positions: [body.position, body.position + body.velocity * duration],
                velocities: [body.velocity; 2],
            }
        });
        self.sweep.first_contact(time, duration, paths)
    }
}

/// Advances to the next moment at which any body's step ends, and returns the new lowest level.
pub(super) fn step(
    clock: &mut Clock,
    lowest: u8,
    backend: &mut impl Backend,
) -> Result<u8, IntegrationError> {
    backend.drift(clock.step(lowest));
    clock.now += 1 << lowest;
    close_steps(clock, backend)
}

/// Ends the steps that end now and starts the next, and returns the new lowest level.
pub(super) fn close_steps(
    clock: &Clock,
    backend: &mut impl Backend,
) -> Result<u8, IntegrationError> {
    let highest_ending = clock.now.trailing_zeros().min(TOP_LEVEL.into()) as u8;
    backend.forces(clock, highest_ending)?;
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

    fn step(&mut self, system: &mut System<'_>) -> Result<Option<Contact>, IntegrationError> {
        self.put_back(system);
        if let Some(contact) = self.contact(system) {
            return Ok(Some(contact));
        }
        if self.card.is_none() || !self.step_on_card(system)? {
            let mut host = Host { tracks: &mut self.tracks, system };
            self.lowest_level = step(&mut self.clock, self.lowest_level, &mut host)?;
        }
        Ok(None)
    }

    /// Each body takes a shortened step from the start of its current one to `time`.
    fn show(&mut self, time: f64, system: &mut System<'_>) -> Result<f64, IntegrationError> {
        self.put_back(system);
        self.fetch_from_card(system)?;
        // The solver's memory and the copies here would together be the peak of a whole run.
        let make_room = |system: &mut System<'_>| {
            if system.bodies.len() * system.forces.ranks.count() >= LARGE_SYSTEM {
                system.forces.gravity.release_memory();
            }
        };
        let (elapsed, beyond) = (self.clock.elapsed(&self.tracks, time), time - self.time());
        let excess_kick = |i, duration| self.clock.excess_kick(&self.tracks, i, duration);
        system.forces.field_is_current &= beyond == 0.0;

        make_room(system);
        let working_positions: Vec3Array = system.bodies.positions().into();
        let (positions, velocities) = system.bodies.phase_space_mut();
        let excess = |i| excess_kick(i, elapsed(i)) * elapsed(i);
        positions.par_update(|i, position| position + (velocities.at(i) * beyond - excess(i)));
        // After an error the bodies are the working state again.
        let shown = system.refresh_gravity();
        shown.inspect_err(|_| system.bodies.positions_mut().copy_from(working_positions.span()))?;

        make_room(system);
        let working_velocities: Vec3Array = system.bodies.velocities().into();
        system.bodies.velocities_mut().par_update(|i, v| v - excess_kick(i, 2.0 * elapsed(i)));
        system.evaluate_extras(time, Targets::All).inspect_err(|_| {
            system.bodies.positions_mut().copy_from(working_positions.span());
            system.bodies.velocities_mut().copy_from(working_velocities.span());
            system.forces.field_is_current = false;
        })?;
        let pulls = system.forces.pulls();
        let change = |i| pulls.acceleration(i) - self.tracks.accelerations.at(i);
        system.bodies.velocities_mut().par_update(|i, v| v + change(i) * (0.5 * elapsed(i)));

        let powers = self.tracks.powers.iter().zip(&system.forces.extras.powers).enumerate();
        let masses = system.bodies.masses();
        let work: f64 = powers.map(|(i, (then, now))| masses[i] * (then + now) * elapsed(i)).sum();
        drop(elapsed);
        self.aside = Some([working_positions, working_velocities]);
        Ok(self.tracks.work + 0.5 * system.forces.ranks.sum(work))
    }

    fn peek(&self, bodies: &Bodies) -> [Vec3Array; 2] {
        self.peek_at_card().unwrap_or_else(|| {
            [bodies.positions().into(), self.clock.synchronised(&self.tracks, bodies.velocities())]
        })
    }

    fn fits(&self, len: usize) -> bool {
        self.lowest_level <= TOP_LEVEL
            && self.clock.tick.is_normal()
            && self.tracks.fits(len)
            && self.card.as_ref().is_none_or(|card| card.fits(len))
            && self.aside.iter().flatten().all(|array| array.len() == len)
    }
}
