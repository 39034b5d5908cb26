//! What is written over a picture. Only the words and the places are chosen here.

use orrery_core::{Dimension, Quantity, Units};
use orrery_sim::io::Header;

use super::{ColourMap, ColourScale, light::SURFACE_DENSITY};
use crate::Colour;

/// The most of a picture's width that its scale bar takes.
const LONGEST_BAR: f64 = 0.18;

/// The units in which each kind of quantity is written, from the largest.
const UNITS: [(Dimension, &[&str]); 5] = [
    (Dimension::LENGTH, &["Mpc", "kpc", "pc", "au", "km", "m"]),
    (Dimension::TIME, &["Gyr", "Myr", "kyr", "yr", "days", "hours", "s"]),
    (Dimension::MASS, &["Msun", "Mearth", "kg"]),
    (Dimension::VELOCITY, &["km/s", "m/s"]),
    (SURFACE_DENSITY, &["Msun/pc^2"]),
];

/// The words over one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Captions {
    /// The names of single bodies, the heaviest first.
    pub labels: Vec<Label>,
    /// The user's own words, perhaps in several lines.
    pub title: Option<String>,
    /// The time, such as `380 Myr`.
    pub clock: Option<String>,
    /// A round length.
    pub scale_bar: Option<ScaleBar>,
    /// What the colours stand for.
    pub colour_bar: Option<ColourBar>,
}

/// A body's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The name.
    pub text: String,
    /// Where the body is, in pixels from the left and from the top.
    pub place: [f32; 2],
    /// On which side of that the name stands: from -1 to 1, to the right and above.
    pub lean: [f32; 2],
    /// The radius of its point, in pixels.
    pub radius: f32,
    /// Its colour.
    pub colour: Colour,
}

/// A line of a round length.
#[derive(Clone, Debug, PartialEq)]
pub struct ScaleBar {
    /// The length, such as `20 kpc`.
    pub text: String,
    /// Its share of the picture's width.
    pub share: f64,
}

/// A colour map and the values along it.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourBar {
    /// The number that is shown, with its unit.
    pub title: String,
    /// The colours.
    pub map: ColourMap,
    /// Round values, each with its share of the way along.
    pub ticks: Vec<(f64, String)>,
}

/// The largest unit of which `value` is at least `least`: its name, and its size in `units`. N-body
/// units have no name.
fn unit_for(value: f64, least: f64, dimension: Dimension, units: &Units) -> (String, f64) {
    let names = UNITS.iter().filter(|kind| kind.0 == dimension).flat_map(|kind| kind.1);
    let sized = |name: &&str| {
        let size = name.parse::<Quantity>().ok()?.in_units(units, dimension).ok()?;
        Some((name.replace("sun", "☉").replace("earth", "⊕").replace("^2", "²"), size))
    };
    let sizes = Vec::from_iter(names.filter_map(sized));
    let fitting = sizes.iter().find(|unit| value.abs() >= least * unit.1).or(sizes.last());
    fitting.cloned().unwrap_or((String::new(), 1.0))
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than `value`.
fn round_below(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    power * [5.0, 2.0].into_iter().find(|digit| digit * power <= value).unwrap_or(1.0)
}

/// `value` to so many significant `figures`.
pub(crate) fn rounded(value: f64, figures: usize) -> f64 {
    format!("{value:.*e}", figures - 1).parse().unwrap_or(value)
}

/// A round number without the noise of its last bits, and as a power of ten if it would be long.
fn figure(value: f64) -> String {
    let value = rounded(value, 6);
    let is_short = value == 0.0 || (1e-3..1e5).contains(&value.abs());
    let text = if is_short { (value + 0.0).to_string() } else { format!("{value:e}") };
    text.replace('-', "−")
}

/// `value` to three figures, in a unit that suits it.
#[cfg(feature = "viewer")]
pub(super) fn amount(value: f64, dimension: Dimension, units: &Units) -> String {
    let (unit, size) = unit_for(value, 0.05, dimension, units);
    format!("{} {unit}", figure(rounded(value / size, 3))).trim_end().to_owned()
}

/// What a source's times count.
#[derive(Clone, Copy)]
pub(super) enum Calendar {
    Elapsed,
    ScaleFactor,
    /// The one moment of an ephemeris.
    JulianDate(f64),
}

impl Calendar {
    pub fn of(header: &Header) -> Self {
        match &header.ephemeris {
            Some(ephemeris) => Self::JulianDate(ephemeris.julian_date),
            None if header.is_time_the_scale_factor() => Self::ScaleFactor,
            None => Self::Elapsed,
        }
    }

    /// What the clock shows at `time`, in a picture or a film that goes up to `latest`.
    pub fn clock(self, time: f64, latest: f64, units: &Units) -> String {
        match self {
            Self::Elapsed => elapsed(time, latest, units),
            Self::ScaleFactor => format!("z = {:.2}", time.recip() - 1.0).replace('-', "−"),
            Self::JulianDate(date) => format!("JD {date}"),
        }
    }
}

/// `time`, with one unit and one number of decimals for all times up to `latest`.
fn elapsed(time: f64, latest: f64, units: &Units) -> String {
    let (unit, size) = unit_for(latest, 1.0, Dimension::TIME, units);
    let digits = if latest > 0.0 { (latest / size).log10().floor() } else { 2.0 };
    let number = format!("{:.*}", (2.0 - digits).clamp(0.0, 12.0) as usize, time / size);
    let number = number.replace('-', "−");
    match unit.as_str() {
        _ if latest == 0.0 => "t = 0".to_owned(),
        "" => format!("t = {number}"),
        _ => format!("{number} {unit}"),
    }
}

impl ScaleBar {
    pub(super) fn for_width(width: f64, units: &Units) -> Self {
        let unit_from = |least| unit_for(LONGEST_BAR * width, least, Dimension::LENGTH, units);
        let (unit, size) = match unit_from(0.5) {
            // A small share of the next unit reads better than a power of ten, as 0.01 au does than 2e6 km.
            (_, size) if LONGEST_BAR * width >= 1e5 * size => unit_from(1e-3),
            fitting => fitting,
        };
        let length = round_below(LONGEST_BAR * width / size);
        let text = format!("{} {unit}", figure(length)).trim_end().to_owned();
        Self { text, share: length * size / width }
    }
}

impl ColourBar {
    pub(super) fn of(scale: &ColourScale, name: &str, dimension: Dimension, units: &Units) -> Self {
        let (unit, size) = unit_for(scale.range[1].max(-scale.range[0]), 0.1, dimension, units);
        let [low, high] = scale.range.map(|end| end / size);
        let multiples = |low: f64, high: f64, step: f64| {
            ((low / step).ceil() as i64..=(high / step).floor() as i64)
                .map(move |it| it as f64 * step)
        };
        let values: Vec<f64> = match (high / low).log10() {
            _ if low >= high => vec![low],
            decades @ 1.5.. if scale.is_logarithmic => {
                let powers = multiples(low.log10(), high.log10(), (decades / 5.0).ceil());
                powers.map(|power| 10_f64.powf(power)).collect()
            }
            _ => multiples(low, high, round_below((high - low) / 2.2)).collect(),
        };
        let ticks = values.into_iter().map(|value| (scale.share(value * size), figure(value)));
        let title = if unit.is_empty() { name.to_owned() } else { format!("{name} ({unit})") };
        Self { title, map: scale.map, ticks: ticks.collect() }
    }
}
