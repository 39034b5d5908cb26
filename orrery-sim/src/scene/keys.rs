//! The keys at the top of a scene, and those of its plainest tables.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{
    Entry, FieldTable, ForceTable, OutputTable, SceneError, Softening, mistakes,
    values::{any_case, count},
};
use crate::{
    IntegratorKind, Quantity, Units,
    gravity::{Device, Kernel, Method},
};

/// A scene as it is written. Each field is the key of that name, and `None` leaves the choice open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scene {
    /// The version of the scene format.
    pub(crate) version: Option<u32>,
    /// What bare numbers mean, and the units of every output.
    pub units: Option<Units>,
    /// The seed of the models' random numbers.
    pub(crate) seed: Option<u64>,
    /// The number of bodies in all the models together, shared in proportion to their own counts.
    #[serde(deserialize_with = "count")]
    pub count: Option<usize>,
    /// The files, models and single bodies, in order.
    pub bodies: Vec<Entry>,
    /// Gravity from matter that is not simulated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fields: Vec<FieldTable>,
    /// How forces are found.
    pub gravity: GravityTable,
    /// The forces beside Newton's gravity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) forces: Vec<ForceTable>,
    /// How bodies leave the simulation.
    pub(crate) events: Option<EventsTable>,
    /// How far to go, and by which steps.
    pub time: TimeTable,
    /// What to write, and when.
    pub(crate) output: OutputTable,
    /// The view, which only the renderer reads.
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub camera: Option<Table>,
    /// The style of the pictures, which only the renderer reads.
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub look: Option<Table>,
    /// The file that the scene was read from.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// What was assumed in opening it, which building it passes on.
    #[serde(skip)]
    pub(super) notices: Vec<String>,
    /// How many entries at the start are parts of one system, to which the rest are added.
    #[serde(skip)]
    pub(super) settled: usize,
}

/// The `[gravity]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a [gravity] table")]
#[non_exhaustive]
pub struct GravityTable {
    /// The solver.
    #[serde(deserialize_with = "any_case")]
    pub method: Method,
    /// The hardware.
    #[serde(deserialize_with = "any_case")]
    pub device: Device,
    /// The relative force error that 99% of the bodies stay under.
    pub tolerance: Option<f64>,
    /// The shape of the softened force.
    #[serde(deserialize_with = "any_case")]
    pub kernel: Kernel,
    /// The softening of the bodies whose entry has none.
    pub softening: Option<Softening>,
}

/// The `[time]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a [time] table with an `end`")]
#[non_exhaustive]
pub struct TimeTable {
    /// The time at the start, in place of the files' own.
    pub start: Option<Quantity>,
    /// The time at which a run ends. It may lie before the start.
    pub end: Option<Quantity>,
    /// The integrator.
    #[serde(deserialize_with = "any_case")]
    pub integrator: IntegratorKind,
    /// A fixed step. Without it, the integrator chooses.
    pub step: Option<Quantity>,
    /// The accuracy parameter by which the integrator chooses its step. Lower is more exact.
    pub accuracy: Option<f64>,
    /// The energy error at which a run stops.
    pub max_energy_error: Option<f64>,
}

/// The `[events]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an [events] table")]
#[non_exhaustive]
pub struct EventsTable {
    /// Whether bodies with radii merge when they touch, as they do by default.
    pub merge: Option<bool>,
    /// The distance from the centre of mass beyond which bodies are removed.
    pub escape_radius: Option<Quantity>,
}

impl Scene {
    /// The version of the format that this release writes. It reads every earlier one too.
    pub(crate) const VERSION: u32 = 1;

    /// The scene that `table` describes.
    pub fn from_table(table: Table) -> Result<Self, SceneError> {
        let version = table.get("version").and_then(Value::as_integer);
        if let Some(version) = version.filter(|&version| version > Self::VERSION.into()) {
            let problem = format!("the scene is of format {version}; use a newer Orrery");
            return Err(SceneError::key("version", problem));
        }
        let is_no_list = |name: &&str| table.get(*name).is_some_and(|list| !list.is_array());
        if let Some(name) = ["bodies", "fields", "forces"].into_iter().find(is_no_list) {
            let problem =
                format!("this is a list: head each entry [[{name}]], with two pairs of brackets");
            return Err(SceneError::key(name, problem));
        }
        serde_path_to_error::deserialize(table).map_err(mistakes::explain)
    }

    /// The files that the scene and its bodies are read from.
    #[cfg(feature = "hdf5")]
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let files = self.bodies.iter().filter_map(|entry| entry.file.clone());
        files.chain(self.path.clone()).collect()
    }

    /// The scene as TOML, which reads back as the same scene.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        toml::to_string(self).map_err(|problem| SceneError::key("bodies", problem))
    }
}
