//! A simulation whose bodies and settings can be changed as it goes. See `adr/0103`.

use std::borrow::Cow;

use orrery_sim::{
    Bodies, Dimension, Event, IntegratorKind, Simulation, Stepper, Units,
    integrate::Brake,
    run::{RunError, energy_bound, energy_breach},
    scene::{Entry, Scene, Setup},
};
use pyo3::exceptions::PyRuntimeError;
use serde::{Deserialize, Serialize};

use super::callbacks::PythonForce;
use crate::{
    failure::{Failure, Result},
    settings::{Origin, Settings, changed},
};

/// The most steps that may pass before a call ends with a check of the energy error.
const BETWEEN_CHECKS: u64 = 1024;

pub struct Session {
    /// All but the bodies. Its units are always stated.
    pub scene: Scene,
    pub stage: Stage,
    pub past: Past,
    pub forces: Vec<PythonForce>,
    /// What has not been passed on yet.
    pub notices: Vec<String>,
    pub brake: Brake,
}

pub enum Stage {
    /// Bodies and their time. They have been changed, and perhaps will be again before they move.
    Draft(Box<Bodies>, f64),
    Running(Box<Stepper>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Past {
    /// The steps from before the last change.
    pub steps: u64,
    /// The events likewise.
    pub events: Vec<Event>,
    /// The start, if the clock is that of a table from JPL Horizons.
    pub epoch: Option<f64>,
    /// The highest id that any body had before the last change.
    last_id: u64,
    /// The step, since that change, at which the energy error was last within its bound.
    checked: u64,
}

impl Session {
    pub fn open(origin: Origin, settings: &Settings, brake: Brake) -> Result<Self> {
        let scene = origin.scene(&settings.list())?;
        let mut session = Self {
            scene: scene.emptied(),
            stage: Stage::Draft(Box::default(), 0.0),
            past: Past::default(),
            forces: Vec::new(),
            notices: Vec::new(),
            brake,
        };
        if scene.bodies.is_empty() && scene.count.is_none() {
            session.scene.units.get_or_insert(Units::NBODY);
            session.stage = Stage::Draft(Box::default(), start_of(&session.scene)?);
        } else {
            let mut setup = scene.build()?;
            session.scene.units = Some(setup.units);
            session.notices = std::mem::take(&mut setup.notices);
            session.past.epoch = setup.epoch;
            session.stage = session.start(setup)?;
        }
        Ok(session)
    }

    fn start(&self, Setup { bodies, units, settings, scene, .. }: Setup) -> Result<Stage> {
        let mut simulation = Simulation::with_brake(bodies, units, settings, self.brake.clone())?;
        self.forces.iter().try_for_each(|force| simulation.add_force(force.clone()))?;
        energy_bound(&scene, &simulation)?;
        Ok(Stage::Running(Stepper::new(simulation).into()))
    }

    pub fn units(&self) -> Units {
        self.scene.units.unwrap_or(Units::NBODY)
    }

    pub fn time(&self) -> f64 {
        match &self.stage {
            Stage::Draft(_, time) => *time,
            Stage::Running(stepper) => stepper.time(),
        }
    }

    pub fn count(&self) -> usize {
        match &self.stage {
            Stage::Draft(bodies, _) => bodies.len(),
            Stage::Running(stepper) => stepper.count(),
        }
    }

    pub fn steps(&self) -> u64 {
        match &self.stage {
            Stage::Draft(..) => self.past.steps,
            Stage::Running(stepper) => self.past.steps + stepper.steps(),
        }
    }

    pub fn events(&mut self) -> Result<Cow<'_, [Event]>> {
        Ok(match &mut self.stage {
            Stage::Draft(..) => Cow::Borrowed(&self.past.events),
            Stage::Running(stepper) => {
                [&self.past.events, stepper.look()?.events()].concat().into()
            }
        })
    }

    pub fn bodies(&mut self) -> Result<&Bodies> {
        Ok(match &mut self.stage {
            Stage::Draft(bodies, _) => bodies,
            Stage::Running(stepper) => stepper.look()?.bodies(),
        })
    }

    /// The simulation, which is started if it is a draft.
    pub fn stepper(&mut self) -> Result<&mut Stepper> {
        if let Stage::Draft(bodies, time) = &self.stage {
            bodies.validate()?;
            self.stage =
                self.start(self.scene.continuing(Bodies::clone(bodies), *time).build()?)?;
        }
        match &mut self.stage {
            Stage::Running(stepper) => Ok(stepper),
            Stage::Draft(..) => unreachable!("it has just been started"),
        }
    }

    pub fn simulation(&mut self) -> Result<&mut Simulation> {
        Ok(self.stepper()?.look()?)
    }

    /// The highest id of any body, be it here or gone.
    fn last_id(&mut self) -> Result<u64> {
        let gone = self.events()?.iter().map(|event| event.id).max().unwrap_or(0);
        Ok(highest(self.bodies()?.ids()).max(gone).max(self.past.last_id))
    }

    fn replace(&mut self, stage: Stage) -> Result<()> {
        let (steps, events) = (self.steps(), self.events()?.into_owned());
        self.past = Past { steps, events, last_id: self.last_id()?, checked: 0, ..self.past };
        self.stage = stage;
        Ok(())
    }

    /// Goes on with other `bodies`.
    pub fn redraft(&mut self, bodies: Bodies) -> Result<()> {
        if !bodies.is_empty() {
            bodies.validate()?;
        }
        self.replace(Stage::Draft(bodies.into(), self.time()))
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let (scene, time) = (self.scene.clone(), self.time());
        let (count, has_own_ids) = (self.count(), entry.file.is_some());
        let (mut bodies, notices) =
            scene.adding(self.bodies()?, time, entry).map_err(Failure::of_entry)?;
        if !has_own_ids {
            // Events, forces and earlier snapshots still mean a body that has gone by its id.
            let (old, new) = bodies.ids_mut().split_at_mut(count);
            let skipped = self.last_id()? - highest(old);
            new.iter_mut().for_each(|id| *id = id.wrapping_add(skipped));
        }
        self.notices.extend(notices);
        self.redraft(bodies)
    }

    pub fn add_force(&mut self, force: PythonForce) -> Result<()> {
        if let Stage::Running(stepper) = &mut self.stage {
            stepper.look()?.add_force(force.clone())?;
        }
        self.forces.push(force);
        Ok(())
    }

    pub fn remove_forces(&mut self) -> Result<()> {
        if !self.forces.is_empty() {
            let bodies = self.bodies()?.clone();
            self.redraft(bodies)?;
            self.forces.clear();
        }
        Ok(())
    }

    /// Changes the settings and leaves out the `blank` keys, all or none. The integration starts
    /// anew only if that bears on it.
    pub fn set(&mut self, settings: &Settings, blank: &[String]) -> Result<()> {
        if let Some(key) = ["units", "count", "bodies"].into_iter().find(|key| settings.touch(key))
        {
            return Err(Failure::value(format!("`{key}` cannot change; make a new simulation")));
        }
        let mut scene = changed(&self.scene, blank, &settings.list())?;
        // Each integrator means something else by it: the 1e-8 of ias15 would stall a leapfrog.
        let earlier = match &mut self.stage {
            Stage::Draft(..) => self.scene.time.integrator,
            Stage::Running(stepper) => stepper.look()?.choice().integrator,
        };
        if scene.time.integrator != self.scene.time.integrator
            && ![IntegratorKind::Auto, scene.time.integrator].contains(&earlier)
            && !settings.touch("time.accuracy")
        {
            scene.time.accuracy = None;
        }
        let time = if settings.touch("time.start") { start_of(&scene)? } else { self.time() };
        if self.count() == 0 {
            self.stage = Stage::Draft(Box::default(), time);
        } else {
            let mut next = scene.continuing(self.bodies()?.clone(), time);
            if settings.touch("gravity.softening") {
                next.gravity.softening.clone_from(&scene.gravity.softening);
            }
            let setup = next.build()?;
            if !self.is_running_as(&setup)? {
                self.replace(self.start(setup)?)?;
            }
        }
        self.past.epoch.take_if(|_| settings.touch("time.start"));
        self.scene = scene;
        Ok(())
    }

    fn is_running_as(&mut self, setup: &Setup) -> Result<bool> {
        let Stage::Running(stepper) = &mut self.stage else { return Ok(false) };
        let simulation = stepper.look()?;
        energy_bound(&setup.scene, simulation)?;
        let from_now =
            orrery_sim::Settings { start: simulation.time(), ..simulation.settings().clone() };
        Ok(from_now == setup.settings
            && simulation.bodies().softenings() == setup.bodies.softenings())
    }

    /// Refuses an energy error past its bound, as a run does. Checks grow rarer, to stay cheap.
    pub fn check_energy(&mut self) -> Result<()> {
        let Stage::Running(stepper) = &mut self.stage else { return Ok(()) };
        let checked = self.past.checked;
        if stepper.steps() < checked + checked.clamp(1, BETWEEN_CHECKS) {
            return Ok(());
        }
        let simulation = stepper.look()?;
        let (row, bound) = (simulation.diagnostics()?, energy_bound(&self.scene, simulation)?);
        if let Some(RunError::EnergyError { error, time, cause, .. }) =
            energy_breach(&row, bound, simulation)
        {
            return Err(Failure::new::<PyRuntimeError>(format!(
                "at time {time}, the energy error of {error:.1e} passes the bound of {bound:e}; {cause}. To go on regardless, `set` a higher `max_energy_error`"
            )));
        }
        self.past.checked = row.steps;
        Ok(())
    }
}

fn highest(ids: &[u64]) -> u64 {
    ids.iter().copied().max().unwrap_or(0)
}

fn start_of(scene: &Scene) -> Result<f64> {
    let units = scene.units.unwrap_or(Units::NBODY);
    Ok(scene.time.start.as_ref().map_or(Ok(0.0), |it| it.in_units(&units, Dimension::TIME))?)
}
