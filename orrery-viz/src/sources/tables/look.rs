//! The `[look]` table.

use orrery_core::{Dimension, Species, Units};
use serde::Deserialize;
use toml::{Table, Value};

use super::{Keys, SourceError};
use crate::{
    Tone,
    sources::{
        ColourMap,
        light::{Measure, SURFACE_DENSITY},
    },
};

pub(super) const KEYS: [&str; 21] = [
    "exposure",
    "white",
    "stretch",
    "glow",
    "tone",
    "quantity",
    "species",
    "colour",
    "map",
    "range",
    "log",
    "stars",
    "young",
    "dust",
    "trail",
    "names",
    "scale_bar",
    "clock",
    "colour_bar",
    "title",
    "between",
];

/// What the pixels hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(in crate::sources) enum Shown {
    /// Painted light.
    #[default]
    Light,
    /// Mass for each unit of area.
    Density,
}

/// What a body's colour tells.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sources) enum Colouring {
    /// The age of its stars: stated, or else painted from how crowded its place was at the start.
    Crowding,
    Species,
    Group,
    Galaxy,
    Temperature,
    Number(Measure),
}

/// How a time between two snapshots is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(in crate::sources) enum Between {
    /// By interpolation where that is true to the orbits, and otherwise by integration.
    #[default]
    Auto,
    /// Always by interpolation.
    Interpolate,
    /// By the nearest snapshot.
    Nearest,
}

/// How the bodies are shown.
#[derive(Clone, Debug)]
pub(in crate::sources) struct Look {
    pub quantity: Shown,
    /// Multiplies the automatic exposure.
    pub exposure: f64,
    /// The light for each unit of area that is white, in place of what a meter finds.
    pub white: Option<f64>,
    pub stretch: Option<f32>,
    pub glow: Option<f32>,
    /// Whether a window keeps the glow however slow it is.
    pub is_glow_forced: bool,
    pub tone: Tone,
    pub species: Option<Vec<Species>>,
    pub colour: Option<Colouring>,
    pub map: Option<ColourMap>,
    /// The values at the ends of the map.
    pub range: Option<[f64; 2]>,
    pub log: Option<bool>,
    /// The share of the light that is in sharp stars.
    pub stars: Option<f64>,
    /// Multiplies the light of young clusters and glowing gas.
    pub young: f64,
    /// Multiplies the optical depth.
    pub dust: f64,
    /// How far back in time trails go.
    pub trail: Option<f64>,
    pub names: bool,
    pub scale_bar: bool,
    pub clock: bool,
    pub colour_bar: bool,
    pub title: Option<String>,
    pub between: Between,
}

impl Look {
    pub fn read(scene: &Table, units: &Units) -> Result<Self, SourceError> {
        let keys = Keys::of(scene.get("look"), "look", &KEYS, units)?;
        let species = match keys.get("species")? {
            Some(Value::String(_)) => keys.get("species")?.map(|one| vec![one]),
            _ => keys.get("species")?,
        };
        let quantity = keys.get("quantity")?.unwrap_or_default();
        let colour = keys.get::<String>("colour")?.map(|name| match name.as_str() {
            "crowding" => Colouring::Crowding,
            "species" => Colouring::Species,
            "group" => Colouring::Group,
            "galaxy" => Colouring::Galaxy,
            "temperature" => Colouring::Temperature,
            _ => Colouring::Number(Measure::named(name)),
        });
        let mapped = match (quantity, &colour) {
            (Shown::Density, _) => Some(SURFACE_DENSITY),
            (_, Some(Colouring::Number(measure))) => Some(measure.dimension()),
            _ => None,
        };
        let advice = "give the values at the two ends, the lower first";
        let is_glow_forced = keys.get::<Value>("glow")? == Some("force".into());
        let glow = if is_glow_forced { None } else { keys.number("glow", 0.0..=10.0)? };
        let look = Self {
            quantity,
            exposure: keys.number("exposure", 1e-6..=1e6)?.unwrap_or(1.0),
            stretch: keys.number("stretch", 1.0..=1e6)?.map(|value| value as f32),
            white: keys.number("white", f64::MIN..=f64::MAX).unwrap_or(Some(0.0)),
            glow: glow.map(|value| value as f32),
            is_glow_forced,
            tone: keys.get("tone")?.unwrap_or_default(),
            species,
            colour,
            map: keys.get("map")?,
            range: keys.quantities("range", mapped.unwrap_or(Dimension::NONE), advice)?,
            log: keys.get("log")?,
            stars: keys.number("stars", 0.0..=1.0)?,
            young: keys.number("young", 0.0..=100.0)?.unwrap_or(1.0),
            dust: keys.number("dust", 0.0..=100.0)?.unwrap_or(1.0),
            trail: keys.quantity("trail", Dimension::TIME)?,
            names: keys.get("names")?.unwrap_or(true),
            scale_bar: keys.get("scale_bar")?.unwrap_or(false),
            clock: keys.get("clock")?.unwrap_or(false),
            colour_bar: keys.get("colour_bar")?.unwrap_or(false),
            title: keys.get("title")?,
            between: keys.get("between")?.unwrap_or_default(),
        };
        let is_log = look.log.unwrap_or(quantity == Shown::Density);
        match look.range {
            Some([low, high]) if low >= high => return Err(keys.fault("range", advice)),
            Some([..=0.0, _]) if is_log => {
                return Err(keys.fault("range", "a logarithmic scale must start above 0"));
            }
            _ => {}
        }
        if look.white.is_some_and(|white| white < f64::MIN_POSITIVE) {
            return Err(keys.fault("white", "give a bare number above 0"));
        }
        if look.trail.is_some_and(|trail| trail < 0.0) {
            return Err(keys.fault("trail", "give a time above 0, or 0 for no trails"));
        }
        let of_map =
            [look.map.is_some(), look.range.is_some(), look.log.is_some(), look.colour_bar];
        match ["map", "range", "log", "colour_bar"].into_iter().zip(of_map).find(|key| key.1) {
            Some((key, _)) if mapped.is_none() => Err(keys.fault(
                key,
                "no number is shown as colour; set `look.colour` to one, such as `speed`, or `look.quantity` to `density`",
            )),
            _ => Ok(look),
        }
    }
}
