//! All that a simulation must remember, and its checkpoints.

use std::borrow::Cow;

use orrery_core::{Bodies, Units};
use serde::{Deserialize, Serialize};

use super::{Event, Settings, Simulation, SimulationError, advance::Course};
use crate::{
    diagnostics::Budget,
    gravity::{Device, Gravity},
    integrate::Choice,
    ranks::{Domain, Ranks},
};

/// Everything that a [`Simulation`] needs to go on exactly as it would have.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Checkpoint<'a>(pub(super) Cow<'a, State>);

impl Checkpoint<'_> {
    /// The same, to go on with gravity on another `device`.
    pub fn on_device(mut self, device: Device) -> Self {
        self.0.to_mut().settings.gravity.device = device;
        self
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub units: Units,
    pub settings: Settings,
    pub choice: Choice,
    /// The names of the caller's own forces.
    pub added_forces: Vec<String>,
    /// Between calls, the bodies as they are at `time`.
    pub bodies: Bodies,
    pub time: f64,
    pub steps: u64,
    pub budget: Budget,
    pub events: Vec<Event>,
    /// Absent until the direction of time is known.
    pub course: Option<Course>,
    #[serde(default)]
    pub domain: Domain,
    /// The tracers' own, if they keep their energy.
    #[serde(default)]
    pub tracer_budget: Option<Budget>,
}

impl State {
    pub fn solver(&self, ranks: &Ranks) -> Result<Gravity, SimulationError> {
        let mut settings = self.settings.gravity;
        // Made first, so that a tolerance out of range is refused even where it is not needed.
        let asked_for = Gravity::among(&self.units, settings, ranks)?;
        if !self.choice.integrator.sums_exactly() {
            return Ok(asked_for);
        }
        settings.tolerance = Some(0.0);
        Ok(Gravity::among(&self.units, settings, ranks)?)
    }
}

impl Simulation {
    /// The whole state, to be stored with serde and given to [`restore`](Self::restore).
    pub fn checkpoint(&self) -> Checkpoint<'_> {
        Checkpoint(Cow::Borrowed(&self.state))
    }

    /// The simulation that the `checkpoint` was taken of.
    pub fn restore(checkpoint: Checkpoint<'_>) -> Result<Self, SimulationError> {
        Self::restore_among(checkpoint, &Ranks::alone())
    }
}
