//! Taking a simulation through time, and through the events on the way.

use std::ops::ControlFlow;

use orrery_core::{Bodies, Vec3Array};
use serde::{Deserialize, Serialize};

use super::{Event, Simulation, SimulationError, events, finite};
use crate::integrate::{Contact, Integrator, Scheme, System};

/// The number of steps from one search for escapers to the next.
const ESCAPE_INTERVAL: u64 = 8;
/// The number of bodies from which a step may be shared among threads.
const SHARED_FROM: usize = 256;

/// An integration under way. The bodies meanwhile show a time within its next step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Course {
    pub scheme: Scheme,
    /// 1 if time runs forward and -1 if it runs backward.
    direction: f64,
    /// The work that had been done on the bodies when it started.
    earlier_work: f64,
}

impl Course {
    /// The same with another `scheme`.
    pub fn with(&self, scheme: Scheme) -> Self {
        Self { scheme, ..*self }
    }
}

/// A simulation just after one of its steps, as [`Simulation::advance_watching`] shows it.
///
/// Positions and velocities are worked out when asked for, without another force, and so are less
/// exact than the simulation's own once it has stopped.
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

    /// The bodies' ids. Mergers and escapes take some away.
    pub fn ids(&self) -> &[u64] {
        self.bodies.ids()
    }

    /// The bodies' masses.
    pub fn masses(&self) -> &[f64] {
        self.bodies.masses()
    }

    /// The bodies' positions and velocities, for the cost of either.
    pub fn phase_space(&self) -> [Vec3Array; 2] {
        self.integrator.peek(self.bodies)
    }

    /// The bodies' positions.
    pub fn positions(&self) -> Vec3Array {
        let [positions, _] = self.integrator.peek(self.bodies);
        positions
    }

    /// The bodies' velocities.
    pub fn velocities(&self) -> Vec3Array {
        let [_, velocities] = self.integrator.peek(self.bodies);
        velocities
    }
}

/// Whether the bodies are worked out at the end of some steps.
#[derive(Clone, Copy)]
pub(super) enum Arrival {
    Shown,
    /// The time is that of the last step, and the bodies are left as the integrator has them.
    Unseen,
}

/// Why the steps of a course have paused.
enum Pause {
    End,
    Contact(Contact),
    Escape(Vec<usize>),
}

impl Simulation {
    /// Moves the bodies to exactly `time`, which may lie in the past.
    pub fn advance_to(&mut self, time: f64) -> Result<(), SimulationError> {
        self.advance_watching(time, |_| ControlFlow::Continue(()))
    }

    /// As [`advance_to`](Self::advance_to), calling `watch` after each step, perhaps on another
    /// thread. If that breaks, the simulation stops at the end of the step, and can be advanced again.
    ///
    /// After an error the bodies are left where it happened, and can go on from there.
    pub fn advance_watching(
        &mut self,
        time: f64,
        watch: impl FnMut(&Step<'_>) -> ControlFlow<()> + Send,
    ) -> Result<(), SimulationError> {
        self.travel(time, Arrival::Shown, watch)
    }

    pub(super) fn travel(
        &mut self,
        time: f64,
        arrival: Arrival,
        mut watch: impl FnMut(&Step<'_>) -> ControlFlow<()> + Send,
    ) -> Result<(), SimulationError> {
        let end = finite(time)?;
        self.ensure_forces_are_back()?;
        if end == self.state.time {
            Ok(())
        } else if self.state.bodies.len() < SHARED_FROM {
            self.advance(end, arrival, &mut watch)
        } else {
            // From within the pool, work is handed out with no thread going to sleep.
            rayon::scope(|_| self.advance(end, arrival, &mut watch))
        }
    }

    /// Whether a course in this `direction` is under way.
    pub(super) fn is_heading(&self, direction: f64) -> bool {
        self.state.course.as_ref().is_some_and(|course| course.direction == direction)
    }

    /// Makes the bodies show the time that an [`Arrival::Unseen`] reached.
    pub(super) fn catch_up(&mut self) -> Result<(), SimulationError> {
        let Some(mut course) = self.state.course.take() else { return Ok(()) };
        self.show(&mut course, self.state.time)?;
        self.state.course = Some(course);
        Ok(())
    }

    fn advance(
        &mut self,
        mut end: f64,
        arrival: Arrival,
        watch: &mut impl FnMut(&Step<'_>) -> ControlFlow<()>,
    ) -> Result<(), SimulationError> {
        let direction = (end - self.state.time).signum();
        loop {
            let mut course = self.take_course(direction)?;
            let pause = self.follow(&mut course, &mut end, watch);
            match pause.inspect_err(|_| self.abandon(&mut course))? {
                Pause::End => {
                    match arrival {
                        Arrival::Shown => self.show(&mut course, end)?,
                        Arrival::Unseen => self.state.time = course.scheme.integrator().time(),
                    }
                    self.state.course = Some(course);
                    return Ok(());
                }
                Pause::Contact(Contact { time, pair }) => {
                    self.show(&mut course, time)?;
                    let radii = self.forces.radii.clone();
                    self.lose(|bodies| events::merge(time, bodies, radii, pair))?;
                }
                Pause::Escape(escapers) => {
                    let time = course.scheme.integrator().time();
                    self.show(&mut course, time)?;
                    let ranks = self.ranks().clone();
                    self.state.domain.remove(&escapers);
                    self.lose(|bodies| {
                        Ok(ranks.gather(events::remove(time, bodies, &escapers)).concat())
                    })?;
                }
            }
        }
    }

    /// The course in this `direction`, which is started if there is none.
    fn take_course(&mut self, direction: f64) -> Result<Course, SimulationError> {
        if let Some(course) = self.state.course.take_if(|course| course.direction == direction) {
            return Ok(course);
        }
        let state = &mut self.state;
        state.course = None;
        let mut system = System {
            bodies: &mut state.bodies,
            forces: &mut self.forces,
            domain: &mut state.domain,
        };
        let scheme = Scheme::start(&state.choice, state.time, direction, &mut system)?;
        Ok(Course { scheme, direction, earlier_work: state.budget.work })
    }

    /// Takes the steps that end by `end`, which `watch` may bring forward, up to the next event.
    fn follow(
        &mut self,
        course: &mut Course,
        end: &mut f64,
        watch: &mut impl FnMut(&Step<'_>) -> ControlFlow<()>,
    ) -> Result<Pause, SimulationError> {
        let direction = course.direction;
        // An output may fall between a contact and the end of its step.
        let mut contact_is_due = false;
        loop {
            let (state, integrator) = (&mut self.state, course.scheme.integrator());
            let mut system = System {
                bodies: &mut state.bodies,
                forces: &mut self.forces,
                domain: &mut state.domain,
            };
            while contact_is_due || direction * (*end - integrator.next_time()) >= 0.0 {
                if let Some(contact) = integrator.step(&mut system)? {
                    return Ok(Pause::Contact(contact));
                }
                state.steps += 1;
                let (number, bodies) = (state.steps, &*system.bodies);
                let is_stopped = watch(&Step { number, bodies, integrator }).is_break();
                if is_stopped {
                    (*end, contact_is_due) = (integrator.time(), false);
                }
                if let Some(radius) = state.settings.escape_radius
                    && number.is_multiple_of(ESCAPE_INTERVAL)
                    && let [positions, _] = integrator.peek(bodies)
                    && let time = integrator.time()
                    && let centres = state.settings.fields.iter().map(|it| it.centre_at(time).0)
                    && let ranks = &system.forces.ranks
                    && let escapers =
                        events::escapers(bodies, positions.span(), radius, centres, ranks)
                    && ranks.any(!escapers.is_empty())
                {
                    return Ok(Pause::Escape(escapers));
                }
                if is_stopped {
                    return Ok(Pause::End);
                }
            }
            contact_is_due = self.foresees_contact(course, *end);
            if !contact_is_due {
                return Ok(Pause::End);
            }
        }
    }

    /// Whether the steps to come would find a contact by `end`.
    fn foresees_contact(&mut self, course: &Course, end: f64) -> bool {
        if self.forces.radii.is_empty() {
            return false;
        }
        let (mut scheme, mut bodies) = (course.scheme.clone(), self.state.bodies.clone());
        let mut system = System {
            bodies: &mut bodies,
            forces: &mut self.forces,
            domain: &mut self.state.domain,
        };
        let (integrator, mut found) = (scheme.integrator(), Ok(None));
        while matches!(found, Ok(None)) && course.direction * (end - integrator.time()) > 0.0 {
            found = integrator.step(&mut system);
        }
        self.forces.field_is_current = false;
        // An error here may lie beyond the end. If it does not, showing that time will meet it.
        matches!(found, Ok(Some(contact)) if course.direction * (end - contact.time) >= 0.0)
    }

    fn show(&mut self, course: &mut Course, time: f64) -> Result<(), SimulationError> {
        let shown = course.scheme.integrator().show(time, &mut self.system());
        let work = shown.inspect_err(|_| self.abandon(course))?;
        (self.state.time, self.state.budget.work) = (time, course.earlier_work + work);
        Ok(())
    }

    /// Makes the bodies show how a `course` that cannot go on ended.
    fn abandon(&mut self, course: &mut Course) {
        let integrator = course.scheme.integrator();
        let [positions, velocities] = integrator.peek(&self.state.bodies);
        self.state.bodies.positions_mut().copy_from(positions.span());
        self.state.bodies.velocities_mut().copy_from(velocities.span());
        self.state.time = integrator.time();
        self.state.budget.work = course.earlier_work + course.scheme.work();
        self.forces.field_is_current = false;
    }

    /// Lets `change` take bodies away, and enters the events that it returns in the books.
    fn lose(
        &mut self,
        change: impl FnOnce(&mut Bodies) -> Result<Vec<Event>, SimulationError>,
    ) -> Result<(), SimulationError> {
        let (before, tracers_before) = (self.totals()?.energy(), self.tracer_totals().energy());
        self.state.events.extend(change(&mut self.state.bodies)?);
        self.bind_forces()?;
        let lost_energy = before - self.totals()?.energy();
        self.state.budget.lost += lost_energy;
        if let Some(last) = self.state.events.last_mut() {
            last.lost_energy = lost_energy;
        }
        let lost_to_tracers = tracers_before - self.tracer_totals().energy();
        if let Some(budget) = &mut self.state.tracer_budget {
            budget.lost += lost_to_tracers;
        }
        Ok(())
    }
}
