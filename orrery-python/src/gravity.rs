//! Forces and potentials alone.

use std::{mem, sync::Mutex};

use numpy::{IntoPyArray, PyArray1, PyArray2};
use orrery_sim::{
    Bodies, Field, Targets, Units, Vec3Array,
    gravity::{Gravity, GravitySettings},
};
use pyo3::prelude::*;

use crate::{
    arrays::{Numbers, Vectors, fill, fill_vectors, hand_over},
    attend::{Bar, Venue, attend, lock},
    failure::Result,
    settings::Plain,
};

/// What the last call leaves to the next. Fresh memory would add a fifth to the time.
static WORKSPACE: Mutex<Option<Workspace>> = Mutex::new(None);

#[derive(Default)]
struct Workspace {
    bodies: Bodies,
    solver: Option<(Units, GravitySettings, Gravity)>,
}

/// Frees what is kept for the next call.
#[pyfunction]
pub fn release_memory() {
    lock(&WORKSPACE).take();
}

/// A fork may not touch its parent's hold on a graphics card, even to let go.
pub fn abandon_workspace() {
    mem::forget(lock(&WORKSPACE).take());
}

type Arrays<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<f64>>);

/// The accelerations and the potentials of the bodies, or at the `points`.
#[pyfunction]
pub fn field<'py>(
    py: Python<'py>,
    sources: (Vectors<'py>, Numbers<'py>, Numbers<'py>),
    points: Option<Vectors<'py>>,
    g: f64,
    settings: Plain<GravitySettings>,
    progress: Option<bool>,
) -> Result<Arrays<'py>> {
    let (positions, masses, softenings) = sources;
    let (units, settings) = (Units::NBODY.with_g(g)?, settings.0);
    let Workspace { mut bodies, solver } = lock(&WORKSPACE).take().unwrap_or_default();
    let count = positions.as_array().nrows();
    if bodies.len() != count {
        bodies = Bodies::unnumbered(count);
        // Messages then name a body by its index.
        bodies.ids_mut().iter_mut().zip(0..).for_each(|(id, index)| *id = index);
    }
    fill_vectors("positions", bodies.positions_mut(), &positions)?;
    fill("masses", bodies.masses_mut(), &masses)?;
    fill("softening", bodies.softenings_mut(), &softenings)?;
    let points = points.map(|given| {
        let mut points = Vec3Array::zeros(given.as_array().nrows());
        fill_vectors("at", points.span_mut(), &given).map(|()| points)
    });
    let points = points.transpose()?;

    let mut field = Field::default();
    let targets = points.as_ref().map_or(Targets::All, |it| Targets::Points(it.span()));
    let venue = Venue::of_sum(count.saturating_mul(targets.count(&bodies)));
    let gravity = attend(py, venue, Bar("summing", progress), |watch| {
        let mut gravity = match solver {
            Some((old, chosen, gravity)) if (old, chosen) == (units, settings) => gravity,
            _ => Gravity::new(&units, settings)?,
        };
        match venue {
            Venue::Here => gravity.evaluate(&bodies, targets, &mut field),
            _ => gravity.evaluate_watching(&bodies, targets, &mut field, |it| watch.report(it)),
        }?;
        Ok(gravity)
    })?;
    *lock(&WORKSPACE) = Some(Workspace { bodies, solver: Some((units, settings, gravity)) });
    Ok((hand_over(py, field.accelerations), field.potentials.into_pyarray(py)))
}
