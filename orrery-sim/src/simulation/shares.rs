//! Simulations of which each of several ranks has a share.

use std::borrow::Cow;

use orrery_core::Bodies;

use super::{Checkpoint, Settings, Simulation, SimulationError, State};
use crate::{
    IntegratorKind,
    integrate::{Choice, Leapfrog, Scheme},
    ranks::{Domain, Ranks},
};

impl Simulation {
    /// The ranks that share it.
    pub fn ranks(&self) -> &Ranks {
        &self.forces.ranks
    }

    /// The number of bodies on all the ranks.
    pub fn count(&self) -> usize {
        self.ranks().sum(self.bodies().len())
    }

    /// This rank's slice of all the bodies, in the order in which they were given.
    pub fn slice(&self) -> Cow<'_, Bodies> {
        let mut bodies = Cow::Borrowed(self.bodies());
        if self.ranks().are_several() {
            self.state.domain.routes_home(self.ranks()).move_bodies(bodies.to_mut());
        }
        bodies
    }

    /// The simulation that checkpoints were taken of, on any number of ranks.
    ///
    /// Each old rank's must be in just one new rank's `checkpoint`, which may have
    /// [absorbed](Checkpoint::absorb) several or be [without bodies](Checkpoint::without_bodies).
    /// Where each rank has its own again, the simulation goes on to the bit.
    pub fn restore_among(
        checkpoint: Checkpoint<'_>,
        ranks: &Ranks,
    ) -> Result<Self, SimulationError> {
        let mut state = checkpoint.0.into_owned();
        ranks.validate(&state.bodies)?;
        let len = state.bodies.len();
        let course = state.course.as_mut();
        if !state.domain.fits(len) || course.is_some_and(|it| !it.scheme.integrator().fits(len)) {
            return Err(SimulationError::Checkpoint);
        }
        let mut simulation = Self::from_state(state, ranks)?;
        if simulation.state.settle_among(ranks) {
            simulation.bind_forces()?;
        }
        Ok(simulation)
    }
}

impl State {
    /// Gives the bodies to these `ranks`, unless they have them as they should. Says whether any moved.
    fn settle_among(&mut self, ranks: &Ranks) -> bool {
        let Self { bodies, domain, course, .. } = self;
        let leapfrog = course.as_mut().and_then(|course| course.scheme.leapfrog());
        let routes = match ranks.are_several() {
            false if domain.is_unused() => return false,
            false => {
                let routes = std::mem::take(domain).routes_home(ranks);
                routes.move_bodies(bodies);
                routes
            }
            true if !ranks.any(!domain.is_drawn_for(ranks)) => return false,
            true => {
                if domain.is_unused() {
                    *domain = Domain::listed(0, bodies.len());
                }
                domain.redraw(bodies, leapfrog.as_deref().map_or(&[], Leapfrog::levels), ranks)
            }
        };
        leapfrog.into_iter().for_each(|leapfrog| leapfrog.follow(&routes));
        true
    }
}

impl Checkpoint<'_> {
    /// What a rank would have that had none of the bodies.
    pub fn without_bodies(&self) -> Checkpoint<'static> {
        let state = &*self.0;
        let course = state.course.as_ref().and_then(|course| match &course.scheme {
            Scheme::Leapfrog(leapfrog) => {
                Some(course.with(Scheme::Leapfrog(leapfrog.without_bodies().into())))
            }
            _ => None,
        });
        Checkpoint(Cow::Owned(State {
            settings: state.settings.clone(),
            choice: state.choice.clone(),
            added_forces: state.added_forces.clone(),
            bodies: state.bodies.select(&[]),
            events: state.events.clone(),
            course,
            domain: Domain::default(),
            ..*state
        }))
    }

    /// Takes over the bodies of another rank's checkpoint of the same moment.
    pub fn absorb(&mut self, other: Self) {
        if self.0.bodies.is_empty() {
            *self = other;
            return;
        }
        let (own, other) = (self.0.to_mut(), other.0.into_owned());
        own.bodies.append(other.bodies);
        own.domain.append(other.domain);
        let leapfrog = own.course.as_mut().and_then(|course| course.scheme.leapfrog());
        if let (Some(own), Some(Scheme::Leapfrog(other))) =
            (leapfrog, other.course.map(|it| it.scheme))
        {
            own.append(*other);
        }
    }
}

/// Refuses forces that need certain bodies at hand.
pub(super) fn ensure_forces_shareable(
    settings: &Settings,
    ranks: &Ranks,
) -> Result<(), SimulationError> {
    unless(!settings.forces.is_empty(), ranks, || "`forces` (relativity, j2 and drag)".to_owned())
}

/// Refuses the integrators for few bodies, each of whose steps needs them all.
pub(super) fn ensure_choice_shareable(
    choice: &Choice,
    ranks: &Ranks,
) -> Result<(), SimulationError> {
    unless(choice.integrator != IntegratorKind::Leapfrog, ranks, || {
        let reason = choice.reason.as_ref().map(|reason| format!(" (chosen as {reason})"));
        let (integrator, reason) = (choice.integrator, reason.unwrap_or_default());
        format!("the integrator {integrator}{reason}, unlike leapfrog,")
    })
}

/// Refuses `what` among several ranks, if it `is_used`.
pub(super) fn unless(
    is_used: bool,
    ranks: &Ranks,
    what: impl FnOnce() -> String,
) -> Result<(), SimulationError> {
    if is_used && ranks.are_several() { Err(SimulationError::NotShareable(what())) } else { Ok(()) }
}
