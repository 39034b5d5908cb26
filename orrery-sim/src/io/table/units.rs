//! The units that a table's headings state.

use super::heading::Heading;
use crate::{Dimension, Quantity, Scale, UnitError, Units};

/// Headings' ways of saying that a column has no physical unit.
const NO_UNIT: [&str; 6] = ["", "-", "nbody", "n-body", "code", "code units"];
/// Headings' spellings, and the ones that [`Quantity`] reads. They are replaced in this order.
const SPELLINGS: [(&str, &str); 7] = [
    ("_per_", "/"),
    (" per ", "/"),
    ("_sun", "sun"),
    ("_", "/"),
    ("10^", "1e"),
    ("solar masses", "Msun"),
    ("solar mass", "Msun"),
];

/// The size in SI of a heading's `unit`, unless it says that there is none.
pub(super) fn size(unit: &str, dimension: Dimension) -> Result<Option<f64>, UnitError> {
    let unit = unit.trim_matches(|c: char| "()[]".contains(c) || c.is_whitespace());
    let unit = unit.strip_prefix("in ").unwrap_or(unit);
    if NO_UNIT.iter().any(|none| unit.eq_ignore_ascii_case(none)) {
        return Ok(None);
    }
    let respelt =
        || SPELLINGS.iter().fold(unit.to_owned(), |unit, (from, to)| unit.replace(from, to));
    let quantity = unit.parse().or_else(|_| respelt().parse::<Quantity>());
    let quantity = quantity.or_else(|error| run_together(unit).ok_or(error))?;
    quantity.dimension().ok_or_else(|| UnitError::UnknownUnit(unit.to_owned()))?;
    quantity.in_units(&Units::SI, dimension).map(Some)
}

/// A unit of speed that is written as one word: `ms`, `kms`, `kmps`, `auday`, `kms-1`.
fn run_together(unit: &str) -> Option<Quantity> {
    let word = unit.trim_end_matches("-1").trim_end_matches('^');
    let halves = word.char_indices().skip(1).map(|(at, _)| word.split_at(at));
    let mut readings = halves.filter_map(|(length, time)| {
        format!("{length}/{}", time.trim_start_matches('p')).parse::<Quantity>().ok()
    });
    readings.find(|reading| reading.dimension() == Some(Dimension::VELOCITY))
}

/// The table's units, and for each column the factor that puts it in them.
///
/// The first of the state's columns to give a unit of mass, of length and of velocity sets it.
pub(super) fn resolve(headings: &[Heading]) -> Result<(Option<Units>, Vec<f64>), String> {
    let size_of = |heading: &Heading| match (&heading.unit, heading.role.dimension()) {
        (Some(unit), Some(dimension)) => size(unit, dimension)
            .map_err(|error| format!("in the heading `{}`: {error}", heading.text)),
        _ => Ok(None),
    };
    let sizes = headings.iter().map(size_of).collect::<Result<Vec<_>, _>>()?;
    if sizes.iter().all(Option::is_none) {
        return Ok((None, vec![1.0; headings.len()]));
    }
    let columns = || headings.iter().zip(sizes.iter().copied());
    let base = |dimension, example| {
        let sets_it =
            |heading: &Heading| heading.is_state() && heading.role.dimension() == Some(dimension);
        columns().find_map(|(heading, size)| size.filter(|_| sets_it(heading))).ok_or_else(|| {
            format!(
                "only some headings state a unit; state that of {dimension} too, as in `{example}`"
            )
        })
    };
    let mass = base(Dimension::MASS, "mass (Msun)")?;
    let length = base(Dimension::LENGTH, "x (au)")?;
    let speed = base(Dimension::VELOCITY, "vx (km/s)")?;
    let factors = columns().map(|(heading, size)| match (size, heading.role.dimension()) {
        (Some(size), Some(Dimension::LENGTH)) => size / length,
        (Some(size), Some(Dimension::VELOCITY)) => size / speed,
        _ => 1.0,
    });
    let units = named_or_new(Scale { length, mass, time: length / speed });
    Ok((Some(units.map_err(|error| error.to_string())?), factors.collect()))
}

/// The named system that differs from `scale` only by rounding, or else a new one.
fn named_or_new(scale: Scale) -> Result<Units, UnitError> {
    let is_same = |other: Scale| {
        let ratios =
            [other.length / scale.length, other.mass / scale.mass, other.time / scale.time];
        ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-14)
    };
    let named = Units::NAMED.into_iter().find(|(_, units)| units.scale().is_some_and(is_same));
    named.map_or_else(|| Units::new(scale), |(_, units)| Ok(units))
}
