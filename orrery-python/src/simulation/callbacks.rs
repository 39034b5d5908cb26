//! Forces and per-step callbacks that are written in Python.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::PyArray1;
use orrery_sim::{
    Bodies, Field, Force, Step, Targets, Vec3Array,
    force::{Abilities, ForceError},
};
use pyo3::{exceptions::PyKeyboardInterrupt, prelude::*};

use crate::arrays::{Vectors, fill_vectors, hand_over};

/// Calls `function` with a state of the bodies, in arrays of its own.
fn call<'py>(
    function: &Bound<'py, PyAny>,
    time: f64,
    phase_space: [Vec3Array; 2],
    masses: &[f64],
    ids: &[u64],
) -> PyResult<Bound<'py, PyAny>> {
    let py = function.py();
    let [positions, velocities] = phase_space.map(|vectors| hand_over(py, vectors));
    let (masses, ids) = (PyArray1::from_slice(py, masses), PyArray1::from_slice(py, ids));
    function.call1((time, positions, velocities, masses, ids))
}

/// Shows a `step` to the `callback`, and returns whether that asks to stop.
pub fn show(callback: &Py<PyAny>, step: &Step<'_>) -> PyResult<bool> {
    let phase_space = step.phase_space();
    Python::attach(|py| {
        call(callback.bind(py), step.time(), phase_space, step.masses(), step.ids())?.is_truthy()
    })
}

/// A function that gives every body's acceleration.
#[derive(Clone)]
pub struct PythonForce {
    pub name: String,
    pub function: Arc<Py<PyAny>>,
    pub reads_velocities: bool,
    /// Set by a Ctrl-C that arrived within the function.
    pub is_interrupted: Arc<AtomicBool>,
}

impl PythonForce {
    fn accelerations(&self, py: Python<'_>, time: f64, bodies: &Bodies) -> PyResult<Vec3Array> {
        let phase_space = bodies.phase_space().map(Vec3Array::clone);
        let given = call(self.function.bind(py), time, phase_space, bodies.masses(), bodies.ids())?;
        let mut all = Vec3Array::zeros(bodies.len());
        fill_vectors(&self.name, all.span_mut(), &given.extract::<Vectors<'_>>()?)?;
        Ok(all)
    }
}

impl Force for PythonForce {
    fn name(&self) -> &str {
        &self.name
    }

    fn abilities(&self) -> Abilities {
        Abilities { reads_velocities: self.reads_velocities, does_work: true }
    }

    fn apply(
        &mut self,
        time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        let all = Python::attach(|py| match self.accelerations(py, time, bodies) {
            // A step that is broken off loses digits, so the first Ctrl-C waits for its end.
            Err(error)
                if error.is_instance_of::<PyKeyboardInterrupt>(py)
                    && !self.is_interrupted.swap(true, Relaxed) =>
            {
                self.accelerations(py, time, bodies)
            }
            result => result,
        });
        let all = all.map_err(|raised| ForceError::Other(raised.into()))?;
        field.fill(bodies, targets, |body| (all.at(body), 0.0))
    }
}
