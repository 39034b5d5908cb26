//! Bodies, forces and an integrator, put together.

mod advance;
mod books;
mod error;
mod events;
mod past;
mod settings;
mod shares;
mod state;
mod stepper;

use orrery_core::{Bodies, Units};

pub use advance::Step;
pub use error::SimulationError;
pub use events::{Event, EventKind};
pub use settings::Settings;
pub use state::Checkpoint;
pub use stepper::Stepper;

use crate::{
    Field, Force,
    diagnostics::Budget,
    force::{ExtraForce, Extras},
    gravity::Plan,
    integrate::{Brake, Choice, Forces, IntegratorKind, System},
    ranks::{Domain, Ranks},
};
use state::State;

/// Bodies moving under their own gravity, and whatever else acts on them.
///
/// The steps do not depend on the times that are asked for, so the trajectory is the same to the bit
/// however often it is looked at, and on any number of threads.
pub struct Simulation {
    state: State,
    forces: Forces,
}

impl Simulation {
    /// Checks the bodies and the settings, chooses the integrator, and measures the energy at the start.
    pub fn new(bodies: Bodies, units: Units, settings: Settings) -> Result<Self, SimulationError> {
        Self::among(bodies, units, settings, &Ranks::alone())
    }

    /// As [`new`](Self::new), with a `brake` that works from the first evaluation of gravity on.
    pub fn with_brake(
        bodies: Bodies,
        units: Units,
        settings: Settings,
        brake: Brake,
    ) -> Result<Self, SimulationError> {
        let mut simulation = Self::unmeasured(bodies, units, settings, &Ranks::alone())?;
        simulation.set_brake(brake);
        simulation.open_books().map(|()| simulation)
    }

    /// Gives it a `brake`, which a checkpoint does not hold.
    pub fn set_brake(&mut self, brake: Brake) {
        self.forces.brake = brake;
    }

    /// As [`new`](Self::new), where each of the `ranks` gives a slice of the `bodies`.
    ///
    /// Whatever advances, measures or describes the simulation is then collective, and a watcher must
    /// give the same answer on every rank. [`bodies`](Self::bodies), [`field`](Self::field) and
    /// [`checkpoint`](Self::checkpoint) are those of this rank's share, which changes as the bodies move.
    pub fn among(
        bodies: Bodies,
        units: Units,
        settings: Settings,
        ranks: &Ranks,
    ) -> Result<Self, SimulationError> {
        let mut simulation = Self::unmeasured(bodies, units, settings, ranks)?;
        simulation.open_books().map(|()| simulation)
    }

    fn unmeasured(
        mut bodies: Bodies,
        units: Units,
        settings: Settings,
        ranks: &Ranks,
    ) -> Result<Self, SimulationError> {
        ranks.validate(&bodies)?;
        shares::ensure_forces_shareable(&settings, ranks)?;
        settings.fields.iter().try_for_each(|field| field.validate())?;
        ExtraForce::validate_all(&settings.forces, &bodies)?;
        if let Some(radius) = settings.escape_radius.filter(|&r| !(r > 0.0 && r.is_finite())) {
            return Err(SimulationError::EscapeRadius(radius));
        }
        let mut extras = Extras::new(units.g(), settings.fields.clone());
        extras.bind(&settings.forces, &bodies);
        let state = State {
            choice: Choice::new(&settings, &bodies, &extras, ranks)?,
            time: finite(settings.start)?,
            domain: Domain::deal(&mut bodies, ranks),
            units,
            settings,
            added_forces: Vec::new(),
            bodies,
            steps: 0,
            budget: Budget::default(),
            events: Vec::new(),
            course: None,
            tracer_budget: None,
        };
        Self::from_state(state, ranks)
    }

    fn from_state(state: State, ranks: &Ranks) -> Result<Self, SimulationError> {
        shares::ensure_forces_shareable(&state.settings, ranks)?;
        shares::ensure_choice_shareable(&state.choice, ranks)?;
        let g = state.units.g();
        let forces = Forces {
            g,
            kernel: state.settings.gravity.kernel,
            ranks: ranks.clone(),
            gravity: state.solver(ranks)?,
            field: Field::default(),
            field_is_current: false,
            extras: Extras::new(g, state.settings.fields.clone()),
            radii: Vec::new(),
            brake: Brake::default(),
        };
        let mut simulation = Self { state, forces };
        simulation.bind_forces().map(|()| simulation)
    }

    /// Sets the forces up for the bodies that there are now.
    fn bind_forces(&mut self) -> Result<(), SimulationError> {
        let State { settings, bodies, .. } = &self.state;
        self.forces.field_is_current = false;
        self.forces.extras.bind(&settings.forces, bodies);
        if !settings.pass_through {
            self.forces.radii = events::radii(bodies)?;
        }
        shares::unless(!self.forces.radii.is_empty(), self.ranks(), || {
            "mergers of bodies with a `radius`, which `events.merge = false` turns off,".to_owned()
        })
    }

    /// Lets a `force` of the caller's own act from now on, such as a [`Closure`](crate::force::Closure).
    /// With `auto` this may change the integrator.
    ///
    /// A checkpoint holds only the names of such forces. After [`restore`](Self::restore), add the
    /// same ones in the same order, and the simulation goes on to the bit.
    pub fn add_force(&mut self, force: impl Force + 'static) -> Result<(), SimulationError> {
        let name = force.name().to_owned();
        shares::unless(true, self.ranks(), || format!("the force `{name}`"))?;
        if self.state.added_forces.get(self.forces.extras.added.len()) == Some(&name) {
            self.forces.extras.added.push(Box::new(force));
            return Ok(());
        }
        let before = self.totals()?.energy();
        self.forces.extras.added.push(Box::new(force));
        let (State { settings, bodies, .. }, extras) = (&self.state, &self.forces.extras);
        let checked = Choice::new(settings, bodies, extras, self.ranks())
            .map_err(SimulationError::from)
            .and_then(|choice| Ok((choice, self.totals()?.energy())));
        let (choice, after) = checked.inspect_err(|_| drop(self.forces.extras.added.pop()))?;
        self.state.added_forces.push(name);
        self.state.budget.work += after - before;
        (self.state.choice, self.state.course, self.state.tracer_budget) = (choice, None, None);
        self.forces.gravity = self.state.solver(self.ranks())?;
        Ok(())
    }

    fn ensure_forces_are_back(&self) -> Result<(), SimulationError> {
        let missing = self.state.added_forces.get(self.forces.extras.added.len());
        missing.map_or(Ok(()), |name| Err(SimulationError::MissingForce(name.clone())))
    }

    /// The bodies at [`time`](Self::time), in the order in which they were given, less those that
    /// have merged or escaped.
    pub fn bodies(&self) -> &Bodies {
        &self.state.bodies
    }

    /// The time that the simulation has reached.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// The steps taken so far. With individual steps, any moment at which a body's step ends counts.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// The mergers and escapes so far.
    pub fn events(&self) -> &[Event] {
        &self.state.events
    }

    /// The units of every number that goes in and comes out.
    pub fn units(&self) -> &Units {
        &self.state.units
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.state.settings
    }

    /// How the forces on all the bodies are computed.
    pub fn plan(&self) -> Plan {
        self.forces.gravity.plan(self.bodies())
    }

    /// The integrator that moves the bodies, and why it does.
    pub fn choice(&self) -> &Choice {
        &self.state.choice
    }

    /// A line that says how gravity is computed and how the bodies are moved.
    pub fn describe(&self) -> String {
        let gravity = match self.state.choice.integrator {
            // It may take far pairs in single precision.
            IntegratorKind::Hermite => "direct sum".to_owned(),
            _ => self.plan().to_string(),
        };
        format!("{gravity}; {}", self.state.choice.describe(self.bodies(), self.ranks()))
    }

    /// Checks that a new device can find the forces, and lets the bodies stay on it if it is a card.
    #[cfg(feature = "hdf5")]
    pub(crate) fn take_up_device(&mut self) -> Result<(), SimulationError> {
        if !self.ranks().are_several()
            && let Some(leapfrog) = self.state.course.as_mut().and_then(|it| it.scheme.leapfrog())
        {
            leapfrog.reconsider_card();
        }
        self.field().map(drop)
    }

    fn system(&mut self) -> System<'_> {
        System {
            bodies: &mut self.state.bodies,
            forces: &mut self.forces,
            domain: &mut self.state.domain,
        }
    }

    /// The accelerations and potentials of the bodies' own gravity.
    pub fn field(&mut self) -> Result<&Field, SimulationError> {
        self.system().refresh_gravity()?;
        Ok(&self.forces.field)
    }
}

fn finite(time: f64) -> Result<f64, SimulationError> {
    if time.is_finite() { Ok(time) } else { Err(SimulationError::Time(time)) }
}
