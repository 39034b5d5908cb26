//! The `[camera]` and `[look]` tables of a scene.

use std::{fmt::Display, ops::RangeInclusive};

use orrery_core::{Dimension, Quantity, Species, Units, Vector3, nearest_name};
use serde::{Deserialize, de::DeserializeOwned};
use toml::{Table, Value};

use super::SourceError;
use crate::{Projection, RenderSettings};

/// What the user fixed of the camera. The rest is chosen from the bodies.
#[derive(Clone, Debug)]
pub(super) struct CameraTable {
    pub projection: Projection,
    pub centre: Option<Vector3<f64>>,
    pub width: Option<f64>,
    /// Inclination, azimuth and roll. Giving one makes the others 0.
    pub angles: Option<[f64; 3]>,
}

impl CameraTable {
    pub fn read(scene: &Table, units: &Units) -> Result<Self, SourceError> {
        const ANGLES: [&str; 3] = ["inclination", "azimuth", "roll"];
        let known = [&["projection", "centre", "width"][..], &ANGLES].concat();
        let keys = Keys::of(scene, "camera", &known)?;
        let length = |key, quantity: &Quantity| {
            quantity.in_units(units, Dimension::LENGTH).map_err(|error| keys.fault(key, error))
        };
        let centre = match keys.get::<Vec<Quantity>>("centre")?.as_deref() {
            None => None,
            Some([x, y, z]) => {
                Some([length("centre", x)?, length("centre", y)?, length("centre", z)?].into())
            }
            Some(_) => return Err(keys.fault("centre", "give three lengths, as in [0, 0, 0]")),
        };
        let width = keys.get("width")?.map(|width| length("width", &width)).transpose()?;
        if width.is_some_and(|width| width <= 0.0) {
            return Err(keys.fault("width", "give a length above 0"));
        }
        let [inclination, azimuth, roll] = ANGLES.map(|key| keys.number(key, -360.0..=360.0));
        let angles = [inclination?, azimuth?, roll?];
        Ok(Self {
            projection: keys.get("projection")?.unwrap_or_default(),
            centre,
            width,
            angles: angles
                .iter()
                .any(Option::is_some)
                .then(|| angles.map(Option::unwrap_or_default)),
        })
    }
}

/// What a body's colour tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Colouring {
    /// How crowded the place was in which it started.
    Crowding,
    /// The group that it came from.
    Group,
}

/// How the bodies are shown.
#[derive(Clone, Debug)]
pub(super) struct Look {
    /// Multiplies the automatic exposure.
    pub exposure: f64,
    pub stretch: Option<f32>,
    pub glow: f32,
    /// The share of the light that is in sharp stars.
    pub stars: Option<f64>,
    pub colour: Option<Colouring>,
    pub species: Option<Vec<Species>>,
}

impl Look {
    pub fn read(scene: &Table) -> Result<Self, SourceError> {
        let known =
            ["exposure", "stretch", "glow", "stars", "colour", "species", "quantity", "tone"];
        let keys = Keys::of(scene, "look", &known)?;
        keys.only("quantity", "light")?;
        keys.only("tone", "asinh")?;
        let usual = RenderSettings::default();
        let species = match keys.get("species")? {
            Some(Value::String(_)) => keys.get("species")?.map(|one| vec![one]),
            _ => keys.get("species")?,
        };
        Ok(Self {
            exposure: keys.number("exposure", 1e-6..=1e6)?.unwrap_or(1.0),
            stretch: keys.number("stretch", 1.0..=1e6)?.map(|value| value as f32),
            glow: keys.number("glow", 0.0..=10.0)?.map_or(usual.glow, |value| value as f32),
            stars: keys.number("stars", 0.0..=1.0)?,
            colour: keys.get("colour")?,
            species,
        })
    }
}

/// Refuses the first key of `table` that is not `known`. `prefix` is the way to the table.
pub(super) fn check_keys(table: &Table, prefix: &str, known: &[&str]) -> Result<(), SourceError> {
    let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let problem = match nearest_name(key, known.iter().copied()) {
        Some(name) => format!("unknown key; did you mean `{prefix}{name}`?"),
        None => format!("not a key of a picture; use one of {}", known.join(", ")),
    };
    Err(SourceError::Key { key: format!("{prefix}{key}"), problem })
}

/// One table of a scene, whose keys are all known.
struct Keys<'a> {
    name: &'a str,
    table: Option<&'a Table>,
}

impl<'a> Keys<'a> {
    fn of(scene: &'a Table, name: &'a str, known: &[&str]) -> Result<Self, SourceError> {
        let table = match scene.get(name) {
            None => None,
            Some(Value::Table(table)) => {
                check_keys(table, &format!("{name}."), known)?;
                Some(table)
            }
            Some(_) => {
                let problem =
                    format!("this is a table; set its keys, such as `{name}.{}`", known[0]);
                return Err(SourceError::Key { key: name.to_owned(), problem });
            }
        };
        Ok(Self { name, table })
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

    /// Checks a key that has one choice.
    fn only(&self, key: &str, choice: &str) -> Result<(), SourceError> {
        match self.get::<String>(key)? {
            Some(other) if other != choice => {
                Err(self.fault(key, format!("unknown choice `{other}`; use `{choice}`")))
            }
            _ => Ok(()),
        }
    }

    fn fault(&self, key: &str, problem: impl Display) -> SourceError {
        SourceError::Key { key: format!("{}.{key}", self.name), problem: problem.to_string() }
    }
}
