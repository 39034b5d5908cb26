//! The class behind `orrery_sim.Simulation`.

mod access;
mod callbacks;
mod saved;
mod session;
mod travel;

use std::{
    io::Write,
    mem,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use numpy::PyReadonlyArray1;
use orrery_sim::{
    Diagnostics, Event, IntegratorKind,
    integrate::Brake,
    io::{Header, write_atomically},
    scene::Scene,
};
use pyo3::{PyTraverseError, PyVisit, prelude::*, types::PyType};
use toml::Table;

use crate::{
    arrays::{self, fill, fill_vectors},
    attend::{Bar, Venue, attend, compute, notify},
    failure::{Failure, Result},
    settings::{Origin, Plain, Settings, changed},
    snapshot::Snapshot,
};
use access::Inner;
pub use access::Simulation;
use callbacks::PythonForce;
use session::{Session, Stage};
use travel::Goal;

impl Simulation {
    fn travel(
        &self,
        py: Python<'_>,
        goal: Goal,
        callback: Option<Py<PyAny>>,
        progress: Option<bool>,
    ) -> Result<()> {
        self.change_watched(py, Session::venue, progress, |session, watch| {
            session.travel(goal, callback.as_ref(), &self.is_interrupted, watch)
        })
    }

    /// The scene that goes on from here, after some more `settings`.
    pub fn future(&self, py: Python<'_>, settings: &[&str]) -> Result<Scene> {
        self.ask(py, |session| {
            if !session.forces.is_empty() {
                return Err(Failure::value(
                    "a force that is written in Python cannot be simulated as it is drawn; draw a list of snapshots",
                ));
            }
            let (scene, time) = (changed(&session.scene, &[], settings)?, session.time());
            if (scene.units, &scene.gravity.softening, scene.count)
                != (session.scene.units, &session.scene.gravity.softening, None)
            {
                return Err(Failure::value("the bodies cannot change for a picture; `set` that first"));
            }
            Ok(scene.continuing(session.bodies()?.clone(), time))
        })
    }
}

fn force(function: Py<PyAny>, is_interrupted: &Arc<AtomicBool>) -> PythonForce {
    let (function, is_interrupted) = (Arc::new(function), Arc::clone(is_interrupted));
    PythonForce { name: String::new(), function, reads_velocities: true, is_interrupted }
}

#[pymethods]
impl Simulation {
    #[new]
    fn restore(py: Python<'_>, saved: &[u8], forces: Vec<Py<PyAny>>) -> Result<Self> {
        let is_interrupted = Arc::default();
        let forces = forces.into_iter().map(|function| force(function, &is_interrupted)).collect();
        Ok(Self::new(compute(py, || Session::restore(saved, forces))?, is_interrupted))
    }

    #[expect(clippy::type_complexity, reason = "pickle's protocol")]
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyType>, (Vec<u8>, Vec<Py<PyAny>>))> {
        let saved = self.ask(py, Session::dump)?;
        let forces =
            self.hold()?.session.forces.iter().map(|it| it.function.clone_ref(py)).collect();
        Ok((py.get_type::<Self>(), (saved, forces)))
    }

    /// A force may refer to its simulation, and Python can free such a cycle only if it is shown it.
    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        let Ok(inner) = self.inner.try_lock() else { return Ok(()) };
        inner.session.forces.iter().try_for_each(|force| visit.call(&*force.function))
    }

    #[staticmethod]
    fn open(py: Python<'_>, origin: Origin, settings: Settings) -> Result<Self> {
        let venue = match &origin {
            Origin::Snapshot(given) if !settings.touch("bodies") => {
                Venue::of_sum(given.bodies.len().saturating_pow(2))
            }
            _ => Venue::Pool,
        };
        let mut session = attend(py, venue, Bar::NONE, |watch| {
            let brake = Brake::default();
            watch.brake_after(1, &brake);
            Session::open(origin, &settings, brake)
        })?;
        notify(py, &mem::take(&mut session.notices))?;
        Ok(Self::new(session, Arc::default()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.ask(py, |session| {
            let saved = session.dump()?;
            Ok(write_atomically(path, |file| file.write_all(&saved))?)
        })
    }

    fn advance_to(
        &self,
        py: Python<'_>,
        time: f64,
        callback: Option<Py<PyAny>>,
        progress: Option<bool>,
    ) -> Result<()> {
        self.travel(py, Goal::Time(time), callback, progress)
    }

    fn step(
        &self,
        py: Python<'_>,
        count: i64,
        callback: Option<Py<PyAny>>,
        progress: Option<bool>,
    ) -> Result<()> {
        self.travel(py, Goal::Steps(count), callback, progress)
    }

    fn add(&self, py: Python<'_>, keys: Plain<Table>, held: Option<Py<Snapshot>>) -> Result<()> {
        // A scene words the faults of its keys.
        let scene =
            Scene::from_table(Table::from_iter([("bodies".to_owned(), vec![keys.0].into())]));
        let entry = scene.map_err(Failure::of_entry)?.bodies.into_iter().next().unwrap_or_default();
        let entry = match held {
            Some(snapshot) => entry.holding(snapshot.get().shared()),
            None => entry,
        };
        self.change(py, |session| session.add(entry))
    }

    /// Removes the bodies that are not marked.
    fn keep(&self, py: Python<'_>, marks: PyReadonlyArray1<'_, bool>) -> Result<()> {
        let marks = marks.as_array().to_vec();
        self.change(py, |session| {
            let bodies = session.bodies()?;
            let kept = (0..bodies.len()).filter(|&index| marks.get(index) == Some(&true));
            let bodies = bodies.select(&Vec::from_iter(kept));
            session.redraft(bodies)
        })
    }

    fn assign(&self, py: Python<'_>, name: &str, values: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut bodies = self.ask(py, |session| session.bodies().cloned())?;
        match name {
            "positions" => fill_vectors(name, bodies.positions_mut(), &values.extract()?),
            "velocities" => fill_vectors(name, bodies.velocities_mut(), &values.extract()?),
            "masses" => fill(name, bodies.masses_mut(), &values.extract()?),
            _ => fill(name, bodies.softenings_mut(), &values.extract()?),
        }?;
        Ok(self.change(py, |session| session.redraft(bodies))?)
    }

    fn add_force(
        &self,
        py: Python<'_>,
        function: Py<PyAny>,
        name: String,
        reads_velocities: bool,
    ) -> Result<()> {
        let force = PythonForce { name, reads_velocities, ..force(function, &self.is_interrupted) };
        self.change(py, |session| session.add_force(force))
    }

    fn remove_forces(&self, py: Python<'_>) -> Result<()> {
        self.change(py, Session::remove_forces)
    }

    fn force_names(&self) -> Result<Vec<String>> {
        Ok(self.hold()?.session.forces.iter().map(|force| force.name.clone()).collect())
    }

    fn set(&self, py: Python<'_>, settings: Settings, blank: Vec<String>) -> Result<()> {
        self.change(py, |session| session.set(&settings, &blank))
    }

    fn time(&self) -> Result<f64> {
        Ok(self.hold()?.session.time())
    }

    fn epoch(&self) -> Result<Option<f64>> {
        Ok(self.hold()?.session.past.epoch)
    }

    fn count(&self) -> Result<usize> {
        Ok(self.hold()?.session.count())
    }

    fn steps(&self) -> Result<u64> {
        Ok(self.hold()?.session.steps())
    }

    fn scene(&self) -> Result<Plain<Table>> {
        Table::try_from(&self.hold()?.session.scene).map(Plain).map_err(Failure::value)
    }

    fn property(&self, py: Python<'_>, name: &str) -> Result<Py<PyAny>> {
        let Inner { session, shown } = &mut *self.hold()?;
        if let Some((_, array)) = shown.iter().find(|(known, _)| known == name) {
            return Ok(array.clone_ref(py));
        }
        let bodies = session.look(py, Session::bodies)?;
        let array = arrays::property(bodies, name, &py)?.unbind();
        shown.push((name.to_owned(), array.clone_ref(py)));
        Ok(array)
    }

    fn snapshot(&self, py: Python<'_>) -> Result<Snapshot> {
        self.ask(py, |session| {
            let header = Header::new(session.time(), session.units());
            Ok(Snapshot::of(header.with_scene(session.scene.to_toml()?), session.bodies()?.clone()))
        })
    }

    /// At most `count` snapshots of the past, the earliest first.
    fn retrace(&self, py: Python<'_>, count: usize) -> Result<Vec<Snapshot>> {
        self.ask(py, |session| {
            let (units, scene) = (session.units(), session.scene.to_toml()?);
            let Stage::Running(stepper) = &mut session.stage else { return Ok(Vec::new()) };
            let header = |time| Header::new(time, units).with_scene(scene.clone());
            let past = stepper.look()?.retrace(count).into_iter();
            Ok(past.map(|(time, bodies)| Snapshot::of(header(time), bodies)).collect())
        })
    }

    fn energy(&self, py: Python<'_>) -> Result<f64> {
        self.ask(py, |session| Ok(session.simulation()?.energy()?))
    }

    fn diagnostics(&self, py: Python<'_>) -> Result<Plain<Diagnostics>> {
        self.ask(py, |session| {
            let row = session.simulation()?.diagnostics()?;
            Ok(Plain(Diagnostics { steps: session.steps(), ..row }))
        })
    }

    fn events(&self, py: Python<'_>) -> Result<Plain<Vec<Event>>> {
        self.ask(py, |session| Ok(Plain(session.events()?.into_owned())))
    }

    /// The integrator, and a line that says how the bodies are moved.
    fn describe(&self, py: Python<'_>) -> Result<(Plain<IntegratorKind>, String)> {
        self.ask(py, |session| {
            let simulation = session.simulation()?;
            Ok((Plain(simulation.choice().integrator), simulation.describe()))
        })
    }
}
