//! Systems of units, each with its value of G.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Dimension, Quantity, UnitError, constants::*};

/// The sizes in SI of a system's units of length, mass and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The unit of length, in metres.
    pub length: f64,
    /// The unit of mass, in kilograms.
    pub mass: f64,
    /// The unit of time, in seconds.
    pub time: f64,
}

impl Scale {
    /// The size in SI of this system's unit for `dimension`.
    pub fn size_of(&self, dimension: Dimension) -> f64 {
        self.length.powi(dimension.length)
            * self.mass.powi(dimension.mass)
            * self.time.powi(dimension.time)
    }

    const fn gravitational_constant(&self) -> f64 {
        let speed = self.length / self.time;
        GRAVITATIONAL_CONSTANT * self.mass / (self.length * speed * speed)
    }
}

/// A system of units: what the numbers of a simulation mean, and so what G is.
///
/// It is serialised as a name, or as a table of `length`, `mass`, `time` (or `velocity`) and
/// optionally `G`. A table of `G` alone has no physical scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    scale: Option<Scale>,
    g: f64,
}

impl Units {
    /// G = 1, with no physical scale.
    pub const NBODY: Self = Self { scale: None, g: 1.0 };
    /// kpc, 1e10 Msun and km/s, which make the unit of time 0.978 Gyr.
    pub const GALACTIC: Self = Self::physical(1e3 * PARSEC, 1e10 * SOLAR_MASS, PARSEC);
    /// pc, Msun and Myr.
    pub const CLUSTER: Self = Self::physical(PARSEC, SOLAR_MASS, 1e6 * YEAR);
    /// au, Msun and Julian years.
    pub const SOLAR: Self = Self::physical(ASTRONOMICAL_UNIT, SOLAR_MASS, YEAR);
    /// Metres, kilograms and seconds.
    pub const SI: Self = Self::physical(1.0, 1.0, 1.0);

    /// The systems that have a name.
    pub const NAMED: [(&str, Self); 5] = [
        ("nbody", Self::NBODY),
        ("galactic", Self::GALACTIC),
        ("cluster", Self::CLUSTER),
        ("solar", Self::SOLAR),
        ("si", Self::SI),
    ];

    const fn physical(length: f64, mass: f64, time: f64) -> Self {
        let scale = Scale { length, mass, time };
        Self { scale: Some(scale), g: scale.gravitational_constant() }
    }

    /// The system with these units of length, mass and time.
    pub fn new(Scale { length, mass, time }: Scale) -> Result<Self, UnitError> {
        let units = Self::physical(
            positive(length, "the unit of length")?,
            positive(mass, "the unit of mass")?,
            positive(time, "the unit of time")?,
        );
        positive(units.g, "G in these units").map(|_| units)
    }

    /// The same units with another value of G, to reproduce a code that has its own.
    pub fn with_g(self, g: f64) -> Result<Self, UnitError> {
        Ok(Self { g: positive(g, "G")?, ..self })
    }

    /// The constant of gravitation in these units.
    pub fn g(&self) -> f64 {
        self.g
    }

    /// The sizes of the units, unless they have no physical scale.
    pub fn scale(&self) -> Option<Scale> {
        self.scale
    }

    /// The system's name, if it is one of [`NAMED`](Self::NAMED).
    pub fn name(&self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|(_, units)| units == self).map(|(name, _)| name)
    }

    /// What a value of `dimension` in these units is multiplied by to put it in `target`.
    pub fn factor_to(&self, target: &Self, dimension: Dimension) -> Result<f64, UnitError> {
        match (self.scale, target.scale) {
            (Some(from), Some(to)) => Ok(from.size_of(dimension) / to.size_of(dimension)),
            _ if self == target => Ok(1.0),
            _ => Err(UnitError::NoScale(format!("values in {self}, wanted in {target},"))),
        }
    }

    /// A `value` in these units as people say it, such as "508.5 Myr", to at most so many `digits`.
    /// `None` if the units have no physical scale, or the dimension no [round unit](Dimension::round_units).
    pub fn spell(&self, value: f64, dimension: Dimension, digits: usize) -> Option<String> {
        let (value, units) = (value * self.scale?.size_of(dimension), dimension.round_units());
        // Other codes' parsecs and suns are a little off the true ones.
        let fitting = units.iter().rfind(|(_, size)| value.abs() >= 0.99 * size);
        let (name, size) = fitting.or(units.first())?;
        Some(format!("{} {name}", figure(value / size, digits)))
    }
}

fn figure(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-3..1e6).contains(&f64::abs(rounded));
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

fn positive(value: f64, what: &'static str) -> Result<f64, UnitError> {
    if value > 0.0 && value.is_finite() { Ok(value) } else { Err(UnitError::NotPositive(what)) }
}

impl FromStr for Units {
    type Err = UnitError;

    /// Reads a system's name, in any letter case.
    fn from_str(text: &str) -> Result<Self, UnitError> {
        let typed = text.trim().replace('-', "");
        let named = Self::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        named.map(|(_, units)| units).ok_or_else(|| UnitError::UnknownSystem(text.to_owned()))
    }
}

/// A system is shown by its name, or else by the sizes of its units. `{:#}` shows both.
impl fmt::Display for Units {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DIGITS: usize = 7;
        let kinds = [Dimension::LENGTH, Dimension::MASS, Dimension::TIME, Dimension::VELOCITY];
        let sizes = kinds.into_iter().filter_map(|kind| self.spell(1.0, kind, DIGITS));
        let sizes = Vec::from_iter(sizes.chain([format!("G = {}", figure(self.g, DIGITS))]));
        match self.name() {
            Some(name) if f.alternate() => write!(f, "{name}: {}", sizes.join(", ")),
            Some(name) => f.write_str(name),
            None => f.write_str(&sizes.join(", ")),
        }
    }
}

/// The form in which a system with no name is written.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    /// The unit of length, such as "kpc".
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<Quantity>,
    /// The unit of mass, such as "1e10 Msun".
    #[serde(skip_serializing_if = "Option::is_none")]
    mass: Option<Quantity>,
    /// The unit of time, such as "Myr".
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Quantity>,
    /// The unit of velocity, in place of `time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    velocity: Option<Quantity>,
    /// The constant of gravitation, in place of the true value.
    #[serde(rename = "G", alias = "g", skip_serializing_if = "Option::is_none")]
    g: Option<f64>,
}

impl Table {
    fn of(units: &Units) -> Result<Self, UnitError> {
        let Some(scale) = units.scale else {
            return Ok(Self { g: Some(units.g), ..Self::default() });
        };
        let quantity = |size: f64, unit: &str| format!("{size:e} {unit}").parse().map(Some);
        Ok(Self {
            length: quantity(scale.length, "m")?,
            mass: quantity(scale.mass, "kg")?,
            time: quantity(scale.time, "s")?,
            velocity: None,
            g: Some(units.g).filter(|&g| g != scale.gravitational_constant()),
        })
    }

    fn resolve<E: de::Error>(self) -> Result<Units, E> {
        let si = |quantity: Quantity, dimension| match quantity.dimension() {
            Some(_) => quantity.in_units(&Units::SI, dimension).map_err(E::custom),
            None => Err(E::custom(format!("`{quantity}` names no unit; write it as in \"1 kpc\""))),
        };
        let scaled = |length, mass, time| {
            Units::new(Scale { length, mass: si(mass, Dimension::MASS)?, time }).map_err(E::custom)
        };
        let length = self.length.map(|length| si(length, Dimension::LENGTH)).transpose()?;
        let units = match (length, self.mass, self.time, self.velocity) {
            (None, None, None, None) if self.g.is_some() => Units::NBODY,
            (Some(length), Some(mass), Some(time), None) => {
                scaled(length, mass, si(time, Dimension::TIME)?)?
            }
            (Some(length), Some(mass), None, Some(velocity)) => {
                scaled(length, mass, length / si(velocity, Dimension::VELOCITY)?)?
            }
            _ => return Err(E::custom("give `length`, `mass`, and one of `time` and `velocity`")),
        };
        self.g.map_or(Ok(units), |g| units.with_g(g).map_err(E::custom))
    }
}

impl Serialize for Units {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.name() {
            Some(name) => serializer.serialize_str(name),
            None => Table::of(self).map_err(serde::ser::Error::custom)?.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Units {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UnitsVisitor)
    }
}

struct UnitsVisitor;

impl<'de> de::Visitor<'de> for UnitsVisitor {
    type Value = Units;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name such as \"galactic\", or a table of length, mass and time")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Units, E> {
        name.parse().map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Units, A::Error> {
        Table::deserialize(de::value::MapAccessDeserializer::new(map))?.resolve()
    }
}
