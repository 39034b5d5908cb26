//! `PATH@TIME`, which names one time of a run or of a file that holds several.

use std::{borrow::Cow, path::Path};

use super::{Header, Problem, parts};
use crate::{Dimension, Quantity};

/// The file or folder that `path` names, and the time if it names one. A file's own name wins.
pub(super) fn split(path: &Path) -> (Cow<'_, Path>, Option<&str>) {
    let with_time = || {
        let (stored, time) = path.to_str()?.rsplit_once('@')?;
        let is_number = time.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        parts::locate(Path::new(stored)).filter(|_| is_number).zip(Some(Some(time)))
    };
    let whole = parts::locate(path).zip(Some(None));
    whole.or_else(with_time).unwrap_or((path.into(), None))
}

/// The file or folder that `path` names: `path` without any `@TIME`, or the first file of the split
/// snapshot whose base name that is.
pub fn without_time(path: &Path) -> Cow<'_, Path> {
    split(path).0
}

/// The number that `time` stands for in the file that has this `header`.
pub(super) fn in_file_units(time: &Quantity, header: &Header) -> Result<f64, Problem> {
    let why = match header.units {
        _ if header.ephemeris.is_some() => "its times are Julian dates",
        _ if header.is_time_the_scale_factor() => "its time is the scale factor",
        None => "it states no units",
        Some(units) => return Ok(time.in_units(&units, Dimension::TIME)?),
    };
    Err(Problem::Unsupported(format!("{why}; give a bare number after the @, not `{time}`")))
}

/// The index of `wanted` in `times`. It may be typed with fewer digits, if that leaves no doubt.
pub(super) fn find(times: &[f64], wanted: f64) -> Result<usize, Problem> {
    let distances = times.iter().map(|time| (time - wanted).abs()).enumerate();
    let (index, miss) = distances
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .ok_or_else(|| Problem::Unsupported("it states no time; leave out the @".to_owned()))?;
    let nearest = times[index];
    let slack = |typed: f64| {
        let others = times.iter().filter(|&&other| other != nearest);
        others.map(|other| 1e-3 * (other - typed).abs()).fold(1e-6 * typed.abs(), f64::min)
    };
    if miss <= slack(wanted) {
        return Ok(index);
    }
    // The slack is a little different at the time that will be typed.
    Err(Problem::NoSuchTime { wanted, nearest, slack: 0.99 * slack(nearest), unit: None })
}

/// The `problem`, with any times of the file that has this `header` in the unit of the `typed` one.
pub(super) fn in_typed_unit(problem: Problem, typed: &Quantity, header: &Header) -> Problem {
    let size = typed.unit().and_then(|unit| in_file_units(&unit.parse().ok()?, header).ok());
    match (problem, size) {
        (Problem::NoSuchTime { wanted, nearest, slack, .. }, Some(size)) => {
            let [wanted, nearest, slack] = [wanted, nearest, slack].map(|time| time / size);
            Problem::NoSuchTime { wanted, nearest, slack, unit: typed.unit().map(str::to_owned) }
        }
        (problem, _) => problem,
    }
}

/// For a file of these `times` whose first is read by default, a notice if it was and there are more.
pub(super) fn notice_of_others(times: &[f64], wanted: Option<f64>) -> Option<String> {
    let (&[first, .., last], None) = (times, wanted) else { return None };
    let count = times.len();
    Some(format!(
        "this is the first of {count} times, from {first} to {last}; add @TIME to the file's name for another"
    ))
}
