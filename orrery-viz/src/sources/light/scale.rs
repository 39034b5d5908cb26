//! Numbers as colours.

use orrery_core::{Bodies, Column, Dimension, nearest_name};
use serde::Deserialize;

use crate::{
    Colour,
    sources::{Level, SourceError, quantile, tables::Look},
};

pub(in crate::sources) const SURFACE_DENSITY: Dimension =
    Dimension { length: -2, ..Dimension::MASS };

/// The share of the values that may lie beyond each end of a range that is chosen.
const OUTLIERS: f64 = 0.02;
/// Values that span more than this factor are shown on a logarithmic scale.
const WIDE: f64 = 100.0;
const AXES: [&str; 3] = ["x", "y", "z"];

/// A run of colours whose lightness changes evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ColourMap {
    /// Purple, green, yellow.
    Viridis,
    /// Blue, magenta, yellow.
    Plasma,
    /// Black, crimson, yellow.
    Inferno,
    /// Black, purple, cream.
    Magma,
    /// Blue, grey, yellow; the same to the colour-blind.
    Cividis,
    /// Blue, white, red; for numbers of either sign.
    Diverging,
}

impl ColourMap {
    /// The sRGB levels, from 0 to 1, a `share` of the way along.
    pub(crate) fn srgb(self, share: f64) -> [f32; 3] {
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        let (gradient, share) = match self {
            Self::Viridis => (colorous::VIRIDIS, share),
            Self::Plasma => (colorous::PLASMA, share),
            Self::Inferno => (colorous::INFERNO, share),
            Self::Magma => (colorous::MAGMA, share),
            Self::Cividis => (colorous::CIVIDIS, share),
            // Its darkest ends would be lost against the sky.
            Self::Diverging => (colorous::RED_BLUE, 0.9 - 0.8 * share),
        };
        gradient.eval_continuous(share).as_array().map(|level| f32::from(level) / 255.0)
    }

    fn light(self, share: f64) -> Colour {
        let [red, green, blue] = self.srgb(share).map(|level| match level {
            ..0.04045 => level / 12.92,
            _ => ((level + 0.055) / 1.055).powf(2.4),
        });
        Colour::new(red, green, blue)
    }
}

/// Which colour stands for which value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourScale {
    /// The colours.
    pub map: ColourMap,
    /// The values at their two ends, in the source's units.
    pub range: [f64; 2],
    /// Whether equal steps of colour are equal factors.
    pub is_logarithmic: bool,
}

impl ColourScale {
    /// The scale that `look` asks for, with the rest chosen to suit `values`.
    pub(in crate::sources) fn fitted(mut values: Vec<f64>, look: &Look) -> Self {
        values.retain(|&value| value.is_finite() && (value > 0.0 || look.log != Some(true)));
        let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(|share| quantile(&mut values, share));
        let reach = high.max(-low);
        let range =
            look.range.unwrap_or(if low * high < 0.0 { [-reach, reach] } else { [low, high] });
        let usual =
            if range[0] * range[1] < 0.0 { ColourMap::Diverging } else { ColourMap::Plasma };
        let is_logarithmic = look.log.unwrap_or(range[0] > 0.0 && range[1] > WIDE * range[0]);
        Self { map: look.map.unwrap_or(usual), range, is_logarithmic }
    }

    /// How far along the map a `value` is, from 0 at one end to 1 at the other.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        match self.is_logarithmic {
            _ if low == high => 0.5,
            true => (value / low).ln() / (high / low).ln(),
            false => (value - low) / (high - low),
        }
    }

    /// The opaque sRGB pixel that shows a `value`.
    pub fn pixel<L: Level>(&self, value: f64) -> [L; 4] {
        let [red, green, blue] = self.map.srgb(self.share(value));
        [red, green, blue, 1.0].map(|level| L::rounded(level * L::FULL))
    }

    /// Grey stands for a missing value.
    pub(super) fn light(&self, value: f64) -> Colour {
        if value.is_nan() { Colour::WHITE * 0.1 } else { self.map.light(self.share(value)) }
    }
}

/// A number that each body has.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sources) enum Measure {
    Mass,
    Speed,
    Position(usize),
    Velocity(usize),
    Column(String),
}

impl Measure {
    pub fn named(name: String) -> Self {
        let axis = |name: &str| AXES.iter().position(|&axis| axis == name);
        match (name.as_str(), axis(&name), name.strip_prefix('v').and_then(axis)) {
            ("mass", ..) => Self::Mass,
            ("speed", ..) => Self::Speed,
            (_, Some(axis), _) => Self::Position(axis),
            (_, _, Some(axis)) => Self::Velocity(axis),
            _ => Self::Column(name),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Mass => "mass".into(),
            Self::Speed => "speed".into(),
            Self::Position(axis) => AXES[*axis].into(),
            Self::Velocity(axis) => format!("v{}", AXES[*axis]),
            Self::Column(name) => name.clone(),
        }
    }

    pub fn dimension(&self) -> Dimension {
        match self {
            Self::Mass => Dimension::MASS,
            Self::Speed | Self::Velocity(_) => Dimension::VELOCITY,
            Self::Position(_) => Dimension::LENGTH,
            Self::Column(_) => Dimension::NONE,
        }
    }

    /// Each body's value, or NaN if it has none.
    pub fn values(&self, bodies: &Bodies) -> Vec<f64> {
        match self {
            Self::Mass => bodies.masses().to_vec(),
            Self::Speed => bodies.velocities().iter().map(|velocity| velocity.norm()).collect(),
            Self::Position(axis) => bodies.positions().components()[*axis].to_vec(),
            Self::Velocity(axis) => bodies.velocities().components()[*axis].to_vec(),
            Self::Column(name) => numbers(bodies, name).unwrap_or(vec![f64::NAN; bodies.len()]),
        }
    }

    /// Refuses a column that the bodies lack.
    pub fn check(&self, bodies: &Bodies) -> Result<(), SourceError> {
        let Self::Column(name) = self else { return Ok(()) };
        let known = Vec::from_iter(colourings(bodies));
        let advice = match nearest_name(name, known.iter().copied()) {
            _ if known.contains(&name.as_str()) => return Ok(()),
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("use one of {}", known.join(", ")),
        };
        Err(SourceError::key(
            "look.colour",
            format!("the bodies have no number `{name}`; {advice}"),
        ))
    }
}

/// All that `look.colour` can be for these `bodies`.
pub(in crate::sources) fn colourings(bodies: &Bodies) -> impl Iterator<Item = &str> {
    let columns = bodies.columns().iter().filter(|column| !matches!(column.1, Column::Text(_)));
    let words = "crowding species group galaxy temperature mass speed x y z vx vy vz".split(' ');
    words.chain(columns.map(|column| column.0.as_str()))
}

/// The column of numbers that has this name, in any letter case.
pub(super) fn numbers(bodies: &Bodies, name: &str) -> Option<Vec<f64>> {
    let columns = bodies.columns();
    let loosely = || columns.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
    match columns.get(name).or_else(loosely)? {
        Column::Numbers(values) => Some(values.clone()),
        Column::Integers(values) => Some(values.iter().map(|&value| value as f64).collect()),
        Column::Text(_) => None,
    }
}
