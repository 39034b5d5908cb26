//! The keys of a scene, and the messages for those that are wrong.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_path_to_error::Segment;
use toml::{Table, Value};

use super::{Entry, ForceTable, OutputTable, SceneError, Softening};
use crate::{
    IntegratorKind, Quantity, Units,
    gravity::{Device, Kernel, Method},
    nearest_name,
};

/// A scene as it is written. Each field is the key of that name, and `None` leaves the choice open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scene {
    /// The [version](Self::VERSION) of the format.
    pub version: Option<u32>,
    /// What bare numbers mean, and the units of every output.
    pub units: Option<Units>,
    /// The seed of the models' random numbers.
    pub seed: Option<u64>,
    /// The number of bodies in all the models together, shared in proportion to their own counts.
    #[serde(deserialize_with = "count")]
    pub count: Option<usize>,
    /// The files and models that the bodies come from.
    pub bodies: Vec<Entry>,
    /// The external fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<super::FieldTable>,
    /// How forces are found.
    pub gravity: GravityTable,
    /// The forces beside Newton's gravity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forces: Vec<ForceTable>,
    /// How bodies leave the simulation.
    pub events: Option<EventsTable>,
    /// How far to go, and by which steps.
    pub time: TimeTable,
    /// What to write, and when.
    pub output: OutputTable,
    /// The view, which only the renderer reads.
    pub camera: Option<Table>,
    /// The style of the pictures, which only the renderer reads.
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
#[serde(default, deny_unknown_fields, expecting = "a [time] table with an `end`")]
#[non_exhaustive]
pub struct TimeTable {
    /// The time at the start, in place of the files' own.
    pub start: Option<Quantity>,
    /// The time at which a run ends.
    pub end: Option<Quantity>,
    /// The integrator.
    #[serde(deserialize_with = "any_case")]
    pub integrator: IntegratorKind,
    /// A fixed step.
    pub step: Option<Quantity>,
    /// The accuracy parameter by which the integrator chooses its step.
    pub accuracy: Option<f64>,
    /// The energy error at which a run stops.
    pub max_energy_error: Option<f64>,
}

/// The `[events]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    pub const VERSION: u32 = 1;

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
        serde_path_to_error::deserialize(table).map_err(|error| {
            let names = error.path().iter().map(|segment| match segment {
                Segment::Seq { index } => index.to_string(),
                other => other.to_string(),
            });
            SceneError::key(Vec::from_iter(names).join("."), reword(error.inner().message()))
        })
    }

    /// The files that the scene and its bodies are read from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = self.bodies.iter().filter_map(|entry| entry.file.clone());
        files.chain(self.path.clone()).collect()
    }

    /// The scene as TOML, which reads back as the same scene.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        toml::to_string(self).map_err(|problem| SceneError::key("bodies", problem))
    }
}

/// Serde's `message` in a user's terms. It quotes an unknown name first and the known ones after.
fn reword(message: &str) -> String {
    if let Some(name) = message.strip_prefix("duplicate field ") {
        return format!("{name} is given twice, under two of its names; remove one");
    }
    let is_key = message.starts_with("unknown field");
    if !is_key && !message.starts_with("unknown variant") {
        return [
            ("invalid type:", "found"),
            ("invalid value:", "found"),
            ("expected f64", "expected a number"),
            ("expected u64", "expected a whole number, zero or more"),
            ("expected a sequence", "expected a list such as [0, 1.5, 3]"),
        ]
        .iter()
        .fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted.next().unwrap_or_default();
    let known = Vec::from_iter(quoted);
    let advice = (is_key.then(|| home_of(typed)).flatten())
        .or_else(|| {
            nearest_name(typed, known.clone()).map(|name| format!("did you mean `{name}`?"))
        })
        .unwrap_or_else(|| format!("use one of {}", known.join(", ")));
    if is_key {
        format!("unknown key; {advice}")
    } else {
        format!("`{typed}` is unknown; {advice}")
    }
}

/// Where the key `name` belongs, if a scene has it anywhere.
pub(super) fn home_of(name: &str) -> Option<String> {
    // Whatever the value, only an unknown key draws this complaint.
    fn has<T: de::DeserializeOwned>(name: &str) -> bool {
        let probe = Table::from_iter([(name.to_owned(), true.into())]);
        !T::deserialize(probe).is_err_and(|error| error.message().starts_with("unknown field"))
    }
    if has::<Scene>(name) {
        return Some("it belongs at the top of the scene, above the first [table]".to_owned());
    }
    let tables = [
        ("gravity", has::<GravityTable>(name)),
        ("time", has::<TimeTable>(name)),
        ("events", has::<EventsTable>(name)),
        ("output", has::<OutputTable>(name)),
        ("bodies.0", Entry::has_key(name)),
        ("fields.0", has::<super::FieldTable>(name)),
        ("forces.0", has::<ForceTable>(name)),
    ];
    let (table, _) = tables.into_iter().find(|&(_, found)| found)?;
    Some(format!("did you mean `{table}.{name}`?"))
}

/// Reads one of a set of names, in any letter case.
pub(super) fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?.trim().to_lowercase();
    T::deserialize(Value::String(name)).map_err(|error| de::Error::custom(error.message()))
}

/// Reads a number of bodies, which people also write as `1e6`.
pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    struct Visitor;

    impl de::Visitor<'_> for Visitor {
        type Value = usize;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a whole number of bodies, at least 1")
        }

        fn visit_f64<E: de::Error>(self, number: f64) -> Result<usize, E> {
            if number >= 1.0 && number.fract() == 0.0 {
                // TOML could not write a larger one back.
                return Ok((number as usize).min(isize::MAX as usize));
            }
            Err(E::invalid_value(de::Unexpected::Other(&number.to_string()), &self))
        }

        fn visit_i64<E: de::Error>(self, number: i64) -> Result<usize, E> {
            self.visit_f64(number as f64)
        }
    }

    deserializer.deserialize_any(Visitor).map(Some)
}
