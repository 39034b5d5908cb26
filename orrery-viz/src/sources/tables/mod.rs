//! The `[camera]` and `[look]` tables of a scene.

mod camera;
mod field_look;
mod look;
#[cfg(feature = "schema")]
mod schema;

use std::{fmt::Display, ops::RangeInclusive};

use orrery_core::{Dimension, Quantity, Units, nearest_name};
use orrery_sim::scene::apply_setting;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

#[cfg(feature = "schema")]
pub use self::schema::scene_schema;
pub(super) use self::{
    camera::{Aim, CameraTable, View},
    field_look::FieldLook,
    look::{Between, Colouring, Look, Shown},
};
use super::SourceError;

/// Applies `settings` to a scene's `tables`, from which it first takes whatever would contradict them.
pub(super) fn apply(tables: &mut Table, settings: &[&str]) -> Result<(), SourceError> {
    let (parts, wholes): (Vec<&str>, Vec<&str>) =
        settings.iter().partition(|it| path_of(it).is_some());
    wholes.iter().try_for_each(|setting| apply_setting(tables, setting))?;
    for (name, key) in parts.iter().filter_map(|setting| path_of(setting)) {
        let rivals = match (name, key) {
            ("camera", "centre" | "follow") => &["centre", "follow"][..],
            ("look", "colour" | "quantity") => &["map", "range", "log", "colour_bar"],
            _ => &[key],
        };
        let Some(Value::Table(table)) = tables.get_mut(name) else { continue };
        table.retain(|name, _| !rivals.contains(&name));
        let frames = table.get_mut("keyframes").and_then(Value::as_array_mut);
        for frame in frames.into_iter().flatten().filter_map(Value::as_table_mut) {
            // A keyframe's time says when it holds, and is no rival of the picture's.
            frame.retain(|name, _| name == "time" || !rivals.contains(&name));
        }
    }
    Ok(parts.iter().try_for_each(|setting| apply_setting(tables, setting))?)
}

/// The table that a setting is for and its key there, unless it sets a whole table.
fn path_of(setting: &str) -> Option<(&str, &str)> {
    key_of(setting).split_once('.')
}

/// The outermost table or key that a `setting` is for.
pub(super) fn table_of(setting: &str) -> &str {
    path_of(setting).map_or(key_of(setting), |(table, _)| table.trim())
}

/// What a `setting` sets.
pub(super) fn key_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

/// Refuses the first key of `table` that is not `known`. `prefix` is the way to the table.
pub(super) fn check_keys(table: &Table, prefix: &str, known: &[&str]) -> Result<(), SourceError> {
    let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let problem = match nearest_name(key, known.iter().copied()) {
        Some(name) => format!("unknown key; did you mean `{prefix}{name}`?"),
        None => format!("not a key of a picture; use one of {}", known.join(", ")),
    };
    Err(SourceError::key(format!("{prefix}{key}"), problem))
}

/// One table of a scene, whose keys are all known.
pub(super) struct Keys<'a> {
    name: &'a str,
    table: Option<&'a Table>,
    units: &'a Units,
}

impl<'a> Keys<'a> {
    fn of(
        value: Option<&'a Value>,
        name: &'a str,
        known: &[&str],
        units: &'a Units,
    ) -> Result<Self, SourceError> {
        let table = match value {
            None => None,
            Some(Value::Table(table)) => {
                check_keys(table, &format!("{name}."), known)?;
                Some(table)
            }
            Some(_) => {
                let problem =
                    format!("this is a table; set its keys, such as `{name}.{}`", known[0]);
                return Err(SourceError::key(name, problem));
            }
        };
        Ok(Self { name, table, units })
    }

    /// The keys that are in no table.
    pub fn outermost(tables: &'a Table) -> Self {
        Self { name: "", table: Some(tables), units: &Units::NBODY }
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, SourceError> {
        let value = self.table.and_then(|table| table.get(key)).cloned();
        value.map(Value::try_into).transpose().map_err(|error| self.fault(key, error.message()))
    }

    fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, SourceError> {
        let (least, most) = (range.start(), range.end());
        (self.get(key).ok())
            .filter(|number| number.is_none_or(|number| range.contains(&number)))
            .ok_or_else(|| self.fault(key, format!("give a bare number from {least} to {most}")))
    }

    fn quantity(&self, key: &str, dimension: Dimension) -> Result<Option<f64>, SourceError> {
        self.get(key)?.map(|quantity| self.convert(key, &quantity, dimension)).transpose()
    }

    /// A list of `N` quantities. `advice` is for a list of another length.
    pub fn quantities<const N: usize>(
        &self,
        key: &str,
        dimension: Dimension,
        advice: &str,
    ) -> Result<Option<[f64; N]>, SourceError> {
        let Some(list) = self.get::<Vec<Quantity>>(key)? else { return Ok(None) };
        let values: Result<Vec<f64>, _> =
            list.iter().map(|quantity| self.convert(key, quantity, dimension)).collect();
        values?.try_into().map(Some).map_err(|_| self.fault(key, advice))
    }

    fn convert(&self, key: &str, value: &Quantity, kind: Dimension) -> Result<f64, SourceError> {
        value.in_units(self.units, kind).map_err(|error| self.fault(key, error))
    }

    fn fault(&self, key: &str, problem: impl Display) -> SourceError {
        SourceError::key(format!("{}.{key}", self.name).trim_start_matches('.'), problem)
    }
}
