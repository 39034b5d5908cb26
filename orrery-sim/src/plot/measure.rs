//! The quantities on a sheet, and the units in which it shows them.

use super::figure::{Axis, Scale, short};
use crate::{Dimension, constants::*, io::Header};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// In degrees.
    Angle,
    Length,
    Mass,
    Time,
    Speed,
    /// A mass over this power of length.
    MassPer(i32),
    /// A count over this power of length.
    CountPer(i32),
}

/// A quantity: its heading in a table, its name on an axis, and its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure(pub &'static str, pub &'static str, pub Kind);

pub const TIME: Measure = Measure("time", "time", Kind::Time);
pub const COORDINATES: [Measure; 3] = [
    Measure("x", "x", Kind::Length),
    Measure("y", "y", Kind::Length),
    Measure("z", "z", Kind::Length),
];

/// A unit's name, and its size in SI or in the file's unit.
type Unit = (&'static str, f64);

/// The units of a sheet: round ones that suit the system, or none if the file has no physical scale.
pub struct SheetUnits {
    length: Unit,
    mass: Unit,
    time: Unit,
    speed: Unit,
}

impl SheetUnits {
    /// The units for a system of about this `size` that is seen over this `duration`.
    pub fn new(header: &Header, size: f64, duration: f64) -> Self {
        let Some(scale) =
            header.units.and_then(|units| units.scale()).filter(|_| !header.cosmological)
        else {
            let bare = ("", 1.0);
            return Self { length: bare, mass: bare, time: bare, speed: bare };
        };
        let suited = |units: &[Unit], value: f64| {
            *units.iter().rfind(|(_, size)| value >= 0.1 * size).unwrap_or(&units[0])
        };
        let [lengths, times] = [Dimension::LENGTH, Dimension::TIME].map(Dimension::round_units);
        let mut own = lengths.iter().filter(|(_, size)| *size >= ASTRONOMICAL_UNIT);
        let own = own.find(|(_, size)| (size / scale.length - 1.0).abs() < 1e-3);
        let length = own.copied().unwrap_or_else(|| suited(lengths, size * scale.length));
        let time = suited(times, 0.2 * if duration > 0.0 { duration } else { 1.0 } * scale.time);
        let (mass, speed) = match length.1 < ASTRONOMICAL_UNIT {
            true => (("kg", 1.0), (if length.1 == 1.0 { "m/s" } else { "km/s" }, length.1)),
            false => (("Msun", SOLAR_MASS), ("km/s", 1e3)),
        };
        let own = |(name, size): Unit, dimension| (name, size / scale.size_of(dimension));
        Self {
            length: own(length, Dimension::LENGTH),
            mass: own(mass, Dimension::MASS),
            time: own(time, Dimension::TIME),
            speed: own(speed, Dimension::VELOCITY),
        }
    }

    /// The unit of `kind` as a scene would spell it, and its size in the file's units.
    pub fn unit(&self, kind: Kind) -> (String, f64) {
        let per = |(name, size): Unit, power| {
            let name = format!("{name}/{}^{power}", self.length.0);
            (
                if self.length.0.is_empty() { String::new() } else { name },
                size / self.length.1.powi(power),
            )
        };
        let (name, size) = match kind {
            Kind::Number => ("", 1.0),
            Kind::Angle => ("deg", 1.0),
            Kind::Length => self.length,
            Kind::Mass => self.mass,
            Kind::Time => self.time,
            Kind::Speed => self.speed,
            Kind::MassPer(power) => return per(self.mass, power),
            Kind::CountPer(power) => return per(("1", 1.0), power),
        };
        (name.to_owned(), size)
    }

    /// The unit of `kind` as it is printed.
    pub fn symbol(&self, kind: Kind) -> String {
        self.unit(kind).0.replace("Msun", "M☉").replace("^2", "²").replace("^3", "³")
    }

    pub fn axis(&self, Measure(_, name, kind): Measure, scale: Scale) -> Axis {
        Axis { name: name.to_owned(), unit: self.symbol(kind), scale }
    }

    /// A value in the file's units, as it is printed.
    pub fn text(&self, value: f64, kind: Kind) -> String {
        format!("{} {}", short(value / self.unit(kind).1, 4), self.symbol(kind))
            .trim_end()
            .to_owned()
    }
}
