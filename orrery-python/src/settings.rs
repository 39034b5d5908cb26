//! Settings, units and scenes, from Python's plain values.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use orrery_sim::{
    Dimension, Quantity, Species, Units, io,
    scene::{BuiltIn, Scene},
};
use pyo3::{prelude::*, types::PyDict};
use pythonize::{depythonize, pythonize};
use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use crate::{
    failure::{Failure, Result},
    snapshot::Snapshot,
};

/// A value that passes to and from Python in the form that a scene gives it.
pub struct Plain<T>(pub T);

impl<'py, T: DeserializeOwned> FromPyObject<'_, 'py> for Plain<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(depythonize(&object).map_err(Failure::from)?))
    }
}

impl<'py, T: Serialize> IntoPyObject<'py> for Plain<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(pythonize(py, &self.0)?)
    }
}

/// A dict from keys such as `time.end` to their values, as the libraries' `KEY=VALUE` texts.
pub struct Settings(Vec<String>);

impl<'py> FromPyObject<'_, 'py> for Settings {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Plain::<Table>(table) = object.extract()?;
        Ok(Self(table.iter().map(|(key, value)| format!("{key}={value}")).collect()))
    }
}

impl Settings {
    pub fn list(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    /// Whether any sets `key`, or a part of it.
    pub fn touch(&self, key: &str) -> bool {
        self.0.iter().any(|it| it.strip_prefix(key).is_some_and(|it| it.starts_with(['.', '='])))
    }

    /// Those of the camera and the look, and the rest.
    pub fn split(&self) -> (Vec<&str>, Vec<&str>) {
        let is_of_picture =
            |it: &&str| matches!(it.split(['.', '=']).next(), Some("camera" | "look"));
        self.list().into_iter().partition(is_of_picture)
    }
}

/// What a scene is made from.
pub enum Origin {
    Path(PathBuf),
    Table(Table),
    Snapshot(Arc<io::Snapshot>),
}

impl<'py> FromPyObject<'_, 'py> for Origin {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(snapshot) = object.cast::<Snapshot>() {
            Ok(Self::Snapshot(snapshot.get().shared()))
        } else if object.is_instance_of::<PyDict>() {
            object.extract().map(|Plain(table)| Self::Table(table))
        } else {
            object.extract().map(Self::Path)
        }
    }
}

impl Origin {
    pub fn scene(self, settings: &[&str]) -> Result<Scene> {
        Ok(match self {
            Self::Path(path) => Scene::open(path, settings),
            Self::Table(table) => Scene::with_settings(table, settings),
            Self::Snapshot(snapshot) => Scene::holding(snapshot, settings),
        }?)
    }
}

/// The `scene` without the `blank` keys, such as `time.step`, and after some more `settings`.
pub fn changed(scene: &Scene, blank: &[String], settings: &[&str]) -> Result<Scene> {
    let mut table = Table::try_from(scene).map_err(Failure::value)?;
    for (part, key) in blank.iter().filter_map(|key| key.split_once('.')) {
        if let Some(Value::Table(part)) = table.get_mut(part) {
            part.remove(key);
        }
    }
    Ok(Scene::with_settings(table, settings)?)
}

/// The units as a scene writes them, their name, G, and the sizes in SI of length, mass and time.
type Resolved = (Plain<Units>, String, f64, Option<(f64, f64, f64)>);

#[pyfunction]
pub fn resolve_units(units: Plain<Units>, g: Option<f64>) -> Result<Resolved> {
    let units = g.map_or(Ok(units.0), |g| units.0.with_g(g))?;
    let scale = units.scale().map(|it| (it.length, it.mass, it.time));
    Ok((Plain(units), units.to_string(), units.g(), scale))
}

/// The value of `text`, which must have these powers of length, mass and time, if any are given.
#[pyfunction]
pub fn in_units(text: &str, units: Plain<Units>, powers: Option<(i32, i32, i32)>) -> Result<f64> {
    let quantity: Quantity = text.parse()?;
    let expected = powers.map(|(length, mass, time)| Dimension { length, mass, time });
    Ok(quantity.in_units(&units.0, expected.or(quantity.dimension()).unwrap_or(Dimension::NONE))?)
}

#[pyfunction]
pub fn species_names() -> [&'static str; 6] {
    Species::ALL.map(Species::name)
}

#[pyfunction]
pub fn built_in_scenes() -> BTreeMap<&'static str, &'static str> {
    BuiltIn::ALL.iter().map(|scene| (scene.name, scene.text)).collect()
}
