//! A leapfrog whose bodies stay on a graphics card, and come back only to be shown.
//!
//! The system's bodies and the tracks stay whole meanwhile, at the time when they last came back.
//! So if the card is lost, the integration is merely back at that time.

mod backend;
mod resident;

use std::{fmt, sync::Arc};

use orrery_core::Vec3Array;
use serde::{Deserialize, Serialize};

use super::{
    IntegrationError, System,
    host::Host,
    leapfrog::{Clock, Leapfrog, close_steps, step},
};
use crate::{
    card::{Commands, Context},
    force::ForceError,
    gravity::{CardError, GravityError, card::Request},
};
use backend::Card;
use resident::{Resident, Stored};

/// What a leapfrog knows of its bodies on a card.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct OnCard {
    /// As they were when they last came back.
    stored: Option<Stored>,
    #[serde(skip)]
    live: Option<Live>,
}

struct Live {
    context: Arc<Context>,
    request: Request,
    bodies: Resident,
    /// The clock and the lowest level of the system's own bodies, while those on the card are ahead.
    behind: Option<(Clock, u8)>,
}

/// Between a simulation's calls the card holds nothing that is not stored, so a clone can do without it.
impl Clone for OnCard {
    fn clone(&self) -> Self {
        Self { stored: self.stored.clone(), live: None }
    }
}

impl fmt::Debug for OnCard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnCard").finish_non_exhaustive()
    }
}

impl OnCard {
    pub fn fits(&self, len: usize) -> bool {
        self.stored.as_ref().is_none_or(|stored| stored.fits(len))
    }
}

impl Leapfrog {
    /// Takes the next step on the card, and says so, unless the bodies are not to be there.
    pub(super) fn step_on_card(
        &mut self,
        system: &mut System<'_>,
    ) -> Result<bool, IntegrationError> {
        let duration = self.clock.step(self.lowest_level);
        let Some(mut live) = self.take_live(system, duration)? else { return Ok(false) };
        live.behind.get_or_insert((self.clock, self.lowest_level));
        system.forces.field_is_current = false;
        let Live { context, request, bodies, .. } = &mut live;
        let outcome = context.guard(|| {
            let mut card = Card {
                commands: Commands::new(context),
                solver: system.forces.gravity.card_solver()?,
                request: *request,
                bodies,
                ids: system.bodies.ids(),
                tracks: &self.tracks,
                clock: self.clock,
                ceiling: 0,
            };
            let lowest = step(&mut self.clock, self.lowest_level, &mut card);
            card.commands.submit();
            Ok(lowest)
        });
        let outcome = outcome.map_err(|error| {
            self.fall_back(&live);
            system.forces.gravity.release_memory();
            GravityError::from(error)
        })?;
        self.card.get_or_insert_default().live = Some(live);
        self.lowest_level = match outcome {
            Ok(lowest) => lowest,
            Err(error) => {
                self.fetch_from_card(system)?;
                self.card = None;
                let IntegrationError::Force(ForceError::Gravity(GravityError::Card(
                    CardError::OutOfDigits,
                ))) = error
                else {
                    return Err(error);
                };
                close_steps(&self.clock, &mut Host { tracks: &mut self.tracks, system })?
            }
        };
        Ok(true)
    }

    /// The bodies on the card, with room for a drift of `duration`. They are put there if need be.
    fn take_live(
        &mut self,
        system: &mut System<'_>,
        duration: f64,
    ) -> Result<Option<Live>, GravityError> {
        let Some(card) = &mut self.card else { return Ok(None) };
        let will_do =
            |live: &mut Live| !live.context.is_lost() && live.bodies.voyage.has_room_for(duration);
        if let Some(live) = card.live.take_if(will_do) {
            return Ok(Some(live));
        }
        self.fetch_from_card(system)?;
        let stored = self.card.take().and_then(|card| card.stored);
        let (plan, forces) = (system.forces.gravity.plan(system.bodies), &mut *system.forces);
        // Other forces and the search for contacts run on the processor, and need the bodies there.
        if plan.card.is_none() || !forces.extras.is_empty() || !forces.radii.is_empty() {
            return Ok(None);
        }
        let request = Request::new(&forces.gravity, plan);
        let solver = forces.gravity.card_solver()?;
        if system.bodies.len() > solver.most_bodies() {
            return Ok(None);
        }
        let context = solver.context.clone();
        let bodies = match stored.filter(|stored| stored.voyage.has_room_for(duration)) {
            Some(stored) => context
                .guard(|| {
                    Resident::restore(&context, &stored, system.bodies, &self.tracks).map(Some)
                })
                .map_err(GravityError::from),
            None => Resident::embark(system, &self.tracks, request, [self.clock.time(), duration]),
        };
        let bodies = match bodies.inspect_err(|_| system.forces.gravity.release_memory()) {
            // A lattice would round what matters, or there is no room to keep the bodies there.
            Err(GravityError::Card(CardError::OutOfDigits | CardError::OutOfMemory)) => None,
            bodies => bodies?,
        };
        Ok(bodies.map(|bodies| Live { context, request, bodies, behind: None }))
    }

    /// Goes back to the time of the system's own bodies, as those on the card are lost.
    fn fall_back(&mut self, live: &Live) {
        (self.clock, self.lowest_level) = live.behind.unwrap_or((self.clock, self.lowest_level));
        self.card = Some(OnCard::default());
    }

    /// Brings the system's bodies and the tracks up to date, if those on a card are ahead.
    pub(super) fn fetch_from_card(&mut self, system: &mut System<'_>) -> Result<(), GravityError> {
        let is_ahead = |live: &mut Live| live.behind.is_some();
        let Some(mut live) = self.card.as_mut().and_then(|card| card.live.take_if(is_ahead)) else {
            return Ok(());
        };
        self.card = None;
        let fetched = live.bodies.fetch(&live.context, &mut self.tracks);
        let stored = fetched.inspect_err(|_| self.fall_back(&live))?;
        self.aside = Some(stored.phase_space(self.clock.time()));
        self.put_back(system);
        live.behind = None;
        self.card = Some(OnCard { stored: Some(stored), live: Some(live) });
        Ok(())
    }

    /// What [`peek`](super::Integrator::peek) gives, if the bodies on a card are ahead.
    pub(super) fn peek_at_card(&self) -> Option<[Vec3Array; 2]> {
        let live = self.card.as_ref()?.live.as_ref().filter(|live| live.behind.is_some())?;
        let mut tracks = self.tracks.clone();
        // If the card has failed, the next step says so.
        let stored = live.bodies.fetch(&live.context, &mut tracks).ok()?;
        let [positions, velocities] = stored.phase_space(self.clock.time());
        let velocities = self.clock.synchronised(&tracks, velocities.span());
        Some([positions, velocities])
    }
}
