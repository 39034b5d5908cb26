//! Bodies, gravity and an integrator, put together.

use std::{borrow::Cow, ops::ControlFlow};

use orrery_core::{Bodies, BodiesError, Units, Vec3Array, Vec3Span};
use serde::{Deserialize, Serialize};

use crate::{
    Diagnostics, Field, Targets,
    diagnostics::Totals,
    gravity::{Gravity, GravityError, GravitySettings, Plan},
    integrate::{IntegrationError, Integrator, IntegratorKind, Leapfrog, StepRule},
};

/// How many bodies each [`Diagnostics`] checks against the exact sum.
const CHECKED_BODIES: usize = 200;

/// How a [`Simulation`] is run. The default suits any bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How gravity is computed.
    pub gravity: GravitySettings,
    /// How the bodies are moved.
    pub integrator: IntegratorKind,
    /// A fixed step for all bodies. Without it each body's step follows its acceleration.
    pub step: Option<f64>,
    /// The accuracy of the chosen steps, which go as its square root. The default is
    /// [`StepRule::DEFAULT_ACCURACY`].
    pub accuracy: Option<f64>,
    /// The time at the start.
    pub start: f64,
}

/// Why a [`Simulation`] cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The bodies are not usable.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// Gravity cannot be computed.
    #[error(transparent)]
    Gravity(#[from] GravityError),
    /// The bodies cannot be moved.
    #[error(transparent)]
    Integration(#[from] IntegrationError),
    /// A time is NaN or infinite.
    #[error("the time {0} is not a finite number")]
    Time(f64),
    /// A checkpoint's parts do not fit together.
    #[error("the checkpoint is inconsistent; resume from an earlier one")]
    Checkpoint,
}

/// Everything that a [`Simulation`] needs to go on exactly as it would have.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Checkpoint<'a>(Cow<'a, State>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    units: Units,
    settings: Settings,
    /// Between calls, the bodies as they are at `time`.
    bodies: Bodies,
    time: f64,
    steps: u64,
    totals_at_start: Totals,
    /// Absent until the direction of time is known.
    course: Option<Course>,
}

/// The integration itself, set aside while the bodies show the state at a time between its steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Course {
    leapfrog: Leapfrog,
    positions: Vec3Array,
    velocities: Vec3Array,
}

/// A simulation just after one of its steps, as [`Simulation::advance_watching`] shows it.
pub struct Step<'a> {
    number: u64,
    bodies: &'a Bodies,
    integrator: &'a dyn Integrator,
}

impl Step<'_> {
    /// How many steps have been taken since the start, this one included.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The time at the end of the step.
    pub fn time(&self) -> f64 {
        self.integrator.time()
    }

    /// The bodies' positions.
    pub fn positions(&self) -> Vec3Span<'_> {
        self.bodies.positions()
    }

    /// The bodies' velocities, extrapolated for those that are in the middle of a longer step.
    pub fn velocities(&self) -> Vec3Array {
        self.integrator.velocities(self.bodies)
    }
}

/// Bodies moving under their own gravity.
///
/// The steps do not depend on the times that are asked for, so the trajectory is the same to the bit
/// however often it is looked at, and on any number of threads.
pub struct Simulation {
    state: State,
    gravity: Gravity,
    field: Field,
    /// Whether `field` belongs to all the bodies as they are now.
    field_is_current: bool,
}

impl Simulation {
    /// Checks the bodies and the settings, and measures the energy at the start.
    pub fn new(bodies: Bodies, units: Units, settings: Settings) -> Result<Self, SimulationError> {
        bodies.validate()?;
        StepRule::new(settings.step, settings.accuracy)?;
        let time = finite(settings.start)?;
        let mut gravity = Gravity::new(&units, settings.gravity)?;
        let field = gravity.field(&bodies)?;
        let totals_at_start = Totals::of(&bodies, &field.potentials);
        let state =
            State { units, settings, bodies, time, steps: 0, totals_at_start, course: None };
        Ok(Self { state, gravity, field, field_is_current: true })
    }

    /// The bodies at [`time`](Self::time), in the order in which they were given.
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
        self.gravity.plan(self.bodies())
    }

    /// A line that says how gravity is computed and how the bodies are moved.
    pub fn describe(&self) -> String {
        let steps = match self.state.settings.step {
            Some(step) => format!("a fixed step of {step}"),
            None if StepRule::is_shared(self.bodies()) => "a shared, adaptive step".to_owned(),
            None => "a step for each body".to_owned(),
        };
        format!("{}; leapfrog with {steps}", self.plan())
    }

    /// Moves the bodies to exactly `time`, which may lie in the past.
    pub fn advance_to(&mut self, time: f64) -> Result<(), SimulationError> {
        self.advance_watching(time, |_| ControlFlow::Continue(()))
    }

    /// As [`advance_to`](Self::advance_to), calling `watch` after each step. If that breaks, the
    /// simulation stops at the end of the step, and can be advanced again.
    ///
    /// After an error the bodies are left where it happened.
    pub fn advance_watching(
        &mut self,
        time: f64,
        mut watch: impl FnMut(&Step<'_>) -> ControlFlow<()>,
    ) -> Result<(), SimulationError> {
        let mut end = finite(time)?;
        if end == self.state.time {
            return Ok(());
        }
        let direction = (end - self.state.time).signum();
        let mut leapfrog = self.take_course(direction)?;
        let Self { state, gravity, field, field_is_current } = self;
        *field_is_current = false;
        while direction * (end - leapfrog.next_time()) >= 0.0 {
            if let Err(error) = leapfrog.step(&mut state.bodies, gravity, field) {
                // The course cannot go on, but the bodies should show how it ended.
                let velocities = leapfrog.velocities(&state.bodies);
                state.bodies.velocities_mut().copy_from(velocities.span());
                state.time = leapfrog.time();
                return Err(error.into());
            }
            state.steps += 1;
            *field_is_current = field.potentials.len() == state.bodies.len();
            let (number, bodies) = (state.steps, &state.bodies);
            if watch(&Step { number, bodies, integrator: &leapfrog }).is_break() {
                end = leapfrog.time();
                break;
            }
        }
        self.show(leapfrog, end)
    }

    /// Puts the bodies back on their course, or starts one if there is none in this `direction`.
    fn take_course(&mut self, direction: f64) -> Result<Leapfrog, SimulationError> {
        if let Some(course) = self.state.course.take()
            && course.leapfrog.direction() == direction
        {
            self.state.bodies.positions_mut().copy_from(course.positions.span());
            self.state.bodies.velocities_mut().copy_from(course.velocities.span());
            return Ok(course.leapfrog);
        }
        self.refresh_field()?;
        let State { settings, bodies, time, .. } = &mut self.state;
        let rule = StepRule::new(settings.step, settings.accuracy)?;
        Ok(Leapfrog::new(rule, *time, direction, bodies, &self.gravity, &self.field)?)
    }

    /// Sets the course aside, and makes the bodies show the state at `time`.
    fn show(&mut self, leapfrog: Leapfrog, time: f64) -> Result<(), SimulationError> {
        self.state.time = time;
        self.field_is_current &= time == leapfrog.time();
        // The solver's memory and these copies would together be the peak of a whole run.
        self.gravity.release_memory();
        let positions = self.state.bodies.positions().into();
        leapfrog.show_positions(time, &mut self.state.bodies);
        self.refresh_field()?;
        self.gravity.release_memory();
        let velocities = self.state.bodies.velocities().into();
        leapfrog.show_velocities(time, &mut self.state.bodies, &self.field);
        self.state.course = Some(Course { leapfrog, positions, velocities });
        Ok(())
    }

    fn refresh_field(&mut self) -> Result<(), GravityError> {
        if !self.field_is_current {
            self.gravity.evaluate(&self.state.bodies, Targets::All, &mut self.field)?;
            self.field_is_current = true;
        }
        Ok(())
    }

    /// The bodies' accelerations and potentials.
    pub fn field(&mut self) -> Result<&Field, SimulationError> {
        self.refresh_field()?;
        Ok(&self.field)
    }

    /// Energies, momenta and the measured force error, at a cost in proportion to the bodies.
    pub fn diagnostics(&mut self) -> Result<Diagnostics, SimulationError> {
        self.refresh_field()?;
        let State { bodies, time, steps, totals_at_start, .. } = &self.state;
        let errors = self.gravity.check(bodies, &self.field, CHECKED_BODIES)?;
        Ok(Totals::of(bodies, &self.field.potentials).report(
            totals_at_start,
            *time,
            *steps,
            errors,
        ))
    }

    /// The whole state, to be stored with serde and given to [`restore`](Self::restore).
    pub fn checkpoint(&self) -> Checkpoint<'_> {
        Checkpoint(Cow::Borrowed(&self.state))
    }

    /// The simulation that the `checkpoint` was taken of.
    pub fn restore(checkpoint: Checkpoint<'_>) -> Result<Self, SimulationError> {
        let state = checkpoint.0.into_owned();
        state.bodies.validate()?;
        if let Some(Course { leapfrog, positions, velocities }) = &state.course {
            let len = state.bodies.len();
            if !(leapfrog.fits(len) && positions.len() == len && velocities.len() == len) {
                return Err(SimulationError::Checkpoint);
            }
        }
        let gravity = Gravity::new(&state.units, state.settings.gravity)?;
        Ok(Self { state, gravity, field: Field::default(), field_is_current: false })
    }
}

fn finite(time: f64) -> Result<f64, SimulationError> {
    if time.is_finite() { Ok(time) } else { Err(SimulationError::Time(time)) }
}
