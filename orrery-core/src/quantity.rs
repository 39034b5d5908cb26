//! Numbers with units, as people write them: "400 pc", "3 Gyr", "200 km/s".

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Units, constants::*, nearest_name};

/// The powers of length, mass and time that make up a kind of quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    /// The power of length.
    pub length: i32,
    /// The power of mass.
    pub mass: i32,
    /// The power of time.
    pub time: i32,
}

impl Dimension {
    /// A pure number.
    pub const NONE: Self = Self { length: 0, mass: 0, time: 0 };
    /// A length.
    pub const LENGTH: Self = Self { length: 1, ..Self::NONE };
    /// A mass.
    pub const MASS: Self = Self { mass: 1, ..Self::NONE };
    /// A time.
    pub const TIME: Self = Self { time: 1, ..Self::NONE };
    /// A velocity.
    pub const VELOCITY: Self = Self { time: -1, ..Self::LENGTH };
    /// A rate, or an angular speed in radians.
    pub const RATE: Self = Self { time: -1, ..Self::NONE };

    /// The units in which such a quantity is shown, from the smallest, each with its size in SI.
    pub fn round_units(self) -> &'static [(&'static str, f64)] {
        match self {
            Self::LENGTH => &[
                ("m", 1.0),
                ("km", 1e3),
                ("au", ASTRONOMICAL_UNIT),
                ("pc", PARSEC),
                ("kpc", 1e3 * PARSEC),
                ("Mpc", 1e6 * PARSEC),
            ],
            Self::MASS => &[("kg", 1.0), ("Msun", SOLAR_MASS)],
            Self::TIME => {
                &[("s", 1.0), ("day", DAY), ("yr", YEAR), ("Myr", 1e6 * YEAR), ("Gyr", 1e9 * YEAR)]
            }
            Self::VELOCITY => &[("m/s", 1.0), ("km/s", 1e3)],
            _ => &[],
        }
    }

    fn example_unit(self) -> String {
        match self {
            Self::LENGTH => "kpc, pc, au or m".to_owned(),
            Self::MASS => "Msun or kg".to_owned(),
            Self::TIME => "Gyr, yr, day or s".to_owned(),
            Self::VELOCITY => "km/s or au/day".to_owned(),
            Self { length, mass, time } => format!("m^{length} kg^{mass} s^{time}"),
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("a pure number"),
            Self::LENGTH => f.write_str("a length"),
            Self::MASS => f.write_str("a mass"),
            Self::TIME => f.write_str("a time"),
            Self::VELOCITY => f.write_str("a velocity"),
            Self { length, mass, time } => write!(f, "length^{length} mass^{mass} time^{time}"),
        }
    }
}

/// Why a quantity or a system of units cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum UnitError {
    /// The text is not a finite number followed by a unit.
    #[error(
        "`{0}` is not a quantity; write a finite number with a decimal point and a unit, such as \"1.5 kpc\""
    )]
    Syntax(String),
    /// The unit's name is not known.
    #[error("unknown unit `{0}`; {advice}", advice = unit_advice(.0))]
    UnknownUnit(String),
    /// The quantity is of another kind than the one that is needed.
    #[error("`{quantity}` is {found}, but {expected} is needed; use a unit such as {}", expected.example_unit())]
    Dimension {
        /// The quantity, as written.
        quantity: String,
        /// What it is.
        found: Dimension,
        /// What it should be.
        expected: Dimension,
    },
    /// The quantity should be an angle, and is not.
    #[error("`{0}` is not an angle; give a number of degrees, or use deg or rad")]
    NotAnAngle(String),
    /// The quantity is an angle, or holds one, where none belongs.
    #[error("`{quantity}` holds an angle, but {expected} is needed")]
    Angle {
        /// The quantity, as written.
        quantity: String,
        /// What it should be.
        expected: Dimension,
    },
    /// A physical quantity meets units that have no physical scale.
    #[error(
        "{0} cannot be converted, because N-body units (G = 1) have no physical scale; use bare numbers, or physical units such as `galactic`"
    )]
    NoScale(String),
    /// The name is that of no system of units.
    #[error(
        "unknown units `{0}`; use galactic, cluster, solar, si or nbody, or a table such as {{ length = \"au\", mass = \"kg\", time = \"day\" }}"
    )]
    UnknownSystem(String),
    /// A unit, or G, is zero, negative or not finite.
    #[error("{0} must be a positive, finite number")]
    NotPositive(&'static str),
}

/// Each unit's spellings (the usual one first), its size in SI and its dimension, by which they are sorted.
const UNITS: &[(&[&str], f64, Dimension)] = &[
    (&["m", "metre", "meter"], 1.0, Dimension::LENGTH),
    (&["cm"], 1e-2, Dimension::LENGTH),
    (&["km"], 1e3, Dimension::LENGTH),
    (&["Rearth", "R_earth"], EARTH_RADIUS, Dimension::LENGTH),
    (&["Rjup", "R_jup"], JUPITER_RADIUS, Dimension::LENGTH),
    (&["Rsun", "R_sun"], SOLAR_RADIUS, Dimension::LENGTH),
    (&["au"], ASTRONOMICAL_UNIT, Dimension::LENGTH),
    (&["ly", "lyr"], SPEED_OF_LIGHT * YEAR, Dimension::LENGTH),
    (&["pc", "parsec"], PARSEC, Dimension::LENGTH),
    (&["kpc"], 1e3 * PARSEC, Dimension::LENGTH),
    (&["Mpc"], 1e6 * PARSEC, Dimension::LENGTH),
    (&["kg"], 1.0, Dimension::MASS),
    (&["g"], 1e-3, Dimension::MASS),
    (&["Mearth", "M_earth"], EARTH_MASS, Dimension::MASS),
    (&["Mjup", "M_jup"], JUPITER_MASS, Dimension::MASS),
    (&["Msun", "M_sun", "Msol", "solMass", "M☉"], SOLAR_MASS, Dimension::MASS),
    (&["s", "sec", "second", "seconds"], 1.0, Dimension::TIME),
    (&["min", "minute", "minutes"], 60.0, Dimension::TIME),
    (&["hour", "hours", "hr"], 3600.0, Dimension::TIME),
    (&["day", "days", "d"], DAY, Dimension::TIME),
    (&["yr", "yrs", "year", "years"], YEAR, Dimension::TIME),
    (&["kyr"], 1e3 * YEAR, Dimension::TIME),
    (&["Myr"], 1e6 * YEAR, Dimension::TIME),
    (&["Gyr"], 1e9 * YEAR, Dimension::TIME),
];

/// Each unit of angle's spellings, and its size in radians.
const ANGLES: &[(&[&str], f64, Dimension)] = &[
    (&["deg", "degree", "degrees", "°"], DEGREE, Dimension::NONE),
    (&["rad", "radian", "radians"], 1.0, Dimension::NONE),
    (&["arcmin"], DEGREE / 60.0, Dimension::NONE),
    (&["arcsec"], DEGREE / 3600.0, Dimension::NONE),
];
const DEGREE: f64 = std::f64::consts::PI / 180.0;

/// Every spelling of every unit.
#[cfg(feature = "schema")]
pub(crate) fn unit_spellings() -> impl Iterator<Item = &'static str> {
    UNITS.iter().chain(ANGLES).flat_map(|(spellings, ..)| spellings.iter().copied())
}

/// Text is parsed before it is known what it should measure, so the nearest unit of each dimension is
/// offered, with what it measures.
fn unit_advice(typed: &str) -> String {
    let kinds = UNITS.chunk_by(|a, b| a.2 == b.2).map(|units| (units, units[0].2.to_string()));
    let kinds = kinds.chain([(ANGLES, "an angle".to_owned())]);
    let kinds = Vec::from_iter(
        kinds.map(|(units, kind)| (Vec::from_iter(units.iter().map(|unit| unit.0[0])), kind)),
    );
    let near = Vec::from_iter(kinds.iter().filter_map(|(names, kind)| {
        Some(format!("`{}` for {kind}", nearest_name(typed, names.iter().copied())?))
    }));
    if !near.is_empty() {
        return format!("did you mean {}?", near.join(", or "));
    }
    let all = kinds.iter().map(|(names, kind)| format!("{kind} takes {}", names.join(", ")));
    Vec::from_iter(all).join("; ")
}

/// A unit such as "km/s", with its size in SI.
#[derive(Clone, Debug, PartialEq)]
struct Unit {
    text: String,
    size: f64,
    dimension: Dimension,
    /// The power of angle.
    angle: i32,
}

impl FromStr for Unit {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let mut unit =
            Self { text: text.to_owned(), size: 1.0, dimension: Dimension::NONE, angle: 0 };
        for (place, product) in text.split('/').enumerate() {
            let is_separator = |c: char| c == '*' || c.is_whitespace();
            let mut factors = product.split(is_separator).filter(|f| !f.is_empty()).peekable();
            factors.peek().ok_or_else(|| UnitError::UnknownUnit(text.to_owned()))?;
            for factor in factors {
                unit.multiply(factor, if place == 0 { 1 } else { -1 })?;
            }
        }
        Ok(unit)
    }
}

impl Unit {
    /// Multiplies by a factor such as `pc`, `pc^3` or `s-1`, raised to `sign`.
    fn multiply(&mut self, factor: &str, sign: i32) -> Result<(), UnitError> {
        let unknown = || UnitError::UnknownUnit(factor.to_owned());
        let name = factor.trim_end_matches(|c: char| c.is_ascii_digit() || "^-".contains(c));
        let power = match factor[name.len()..].trim_start_matches('^') {
            "" => sign,
            digits => sign * i32::from(digits.parse::<i8>().map_err(|_| unknown())?),
        };
        let (_, size, dimension) = UNITS
            .iter()
            .chain(ANGLES)
            .find(|(spellings, ..)| spellings.iter().any(|s| s.eq_ignore_ascii_case(name)))
            // Letter case tells a megaparsec from a milliparsec.
            .filter(|_| name != "mpc")
            .ok_or_else(unknown)?;
        self.angle += if *dimension == Dimension::NONE { power } else { 0 };
        self.size *= size.powi(power);
        self.dimension.length += dimension.length * power;
        self.dimension.mass += dimension.mass * power;
        self.dimension.time += dimension.time * power;
        Ok(())
    }
}

/// A finite number, bare or with a unit. A bare one is in whatever [`Units`] it is used with.
///
/// It is parsed from text such as `400 pc`, `1e10 Msun`, `200 km/s`, `0.1 Msun/pc^3` or just `au`, and
/// serialised as that text, or as a number if it is bare.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    number: f64,
    unit: Option<Unit>,
}

impl Quantity {
    /// The value in `units`, once it is checked to be finite and of the `expected` dimension.
    pub fn in_units(&self, units: &Units, expected: Dimension) -> Result<f64, UnitError> {
        let value = match &self.unit {
            None => self.number,
            Some(unit) if unit.angle != 0 && (unit.angle, expected) != (1, Dimension::RATE) => {
                return Err(UnitError::Angle { quantity: self.to_string(), expected });
            }
            Some(unit) if unit.dimension != expected => {
                let quantity = self.to_string();
                return Err(UnitError::Dimension { quantity, found: unit.dimension, expected });
            }
            Some(unit) => {
                let scale = units.scale().ok_or_else(|| UnitError::NoScale(format!("`{self}`")))?;
                self.number * (unit.size / scale.size_of(expected))
            }
        };
        if value.is_finite() { Ok(value) } else { Err(UnitError::Syntax(self.to_string())) }
    }

    /// The value of an angle in degrees, which is what a bare number is in.
    pub fn in_degrees(&self) -> Result<f64, UnitError> {
        let value = match &self.unit {
            None => Some(self.number),
            Some(Unit { size, dimension: Dimension::NONE, angle: 1, .. }) => {
                Some(self.number * (size / DEGREE))
            }
            Some(_) => None,
        };
        value.filter(|it| it.is_finite()).ok_or_else(|| UnitError::NotAnAngle(self.to_string()))
    }

    /// The unit as it was written; `None` for a bare number.
    pub fn unit(&self) -> Option<&str> {
        self.unit.as_ref().map(|unit| unit.text.as_str())
    }

    /// The dimension of the unit; `None` for a bare number.
    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.as_ref().map(|unit| unit.dimension)
    }
}

impl From<f64> for Quantity {
    fn from(number: f64) -> Self {
        Self { number, unit: None }
    }
}

impl FromStr for Quantity {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let text = text.trim();
        let syntax = || UnitError::Syntax(text.to_owned());
        let is_numeric = |c: char| c.is_ascii_digit() || "+-.,eE".contains(c);
        let (digits, unit) = match text.find(|c| !is_numeric(c)) {
            _ if text.starts_with(char::is_alphabetic) => ("1", text),
            end => text.split_at(end.unwrap_or(text.len())),
        };
        let number = digits.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(syntax)?;
        let unit = Some(unit.trim()).filter(|unit| !unit.is_empty());
        Ok(Self { number, unit: unit.map(str::parse).transpose()? })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Unlike `Display`, `Debug` gives very large and small numbers an exponent.
        let number = format!("{:?}", self.number);
        f.write_str(number.strip_suffix(".0").unwrap_or(&number))?;
        self.unit.as_ref().map_or(Ok(()), |unit| write!(f, " {}", unit.text))
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.unit {
            None => serializer.serialize_f64(self.number),
            Some(_) => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(QuantityVisitor)
    }
}

struct QuantityVisitor;

impl de::Visitor<'_> for QuantityVisitor {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a finite number, or a number and a unit in quotes such as \"400 pc\"")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        if number.is_finite() {
            return Ok(number.into());
        }
        Err(E::invalid_value(de::Unexpected::Float(number), &self))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.parse().map_err(E::custom)
    }
}
