//! Vector tables from JPL Horizons: one body at many dates. A file may hold several in a row.

mod preamble;
mod records;

use std::path::Path;

use preamble::Preamble;
use serde::{Deserialize, Serialize};

use super::{
    Format, Header, Problem, Snapshot, moment,
    text::{self, Lines},
};
use crate::{
    Bodies, Body, Column, Dimension,
    constants::{DAY, GRAVITATIONAL_CONSTANT},
};

const START: &str = "$$SOE";
const END: &str = "$$EOE";
/// Horizons itself stops at about a fortieth of this.
const MOST_BYTES: u64 = 1 << 30;
/// Dates that differ by less than this many days, about a millisecond, are one.
const SAME_DATE: f64 = 1e-8;

/// What a table from JPL Horizons says about its coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ephemeris {
    /// The epoch. The header's time is the same moment, in the file's unit of time.
    pub julian_date: f64,
    /// The origin of the coordinates.
    pub centre: String,
    /// The direction of their axes, and the time scale unless that is dynamical time.
    pub frame: String,
    /// Whether the states are the true ones, and not those that an observer sees.
    pub geometric: bool,
    /// The bodies' GM together, in km³/s².
    pub gm_km3_s2: f64,
}

impl Ephemeris {
    /// Why bodies from `other` cannot join these, if they cannot.
    pub(crate) fn disagreement(&self, other: &Self) -> Option<String> {
        let (what, ours, theirs) = if self.centre != other.centre {
            ("centres", &self.centre, &other.centre)
        } else if self.frame != other.frame {
            ("frames", &self.frame, &other.frame)
        } else if (self.julian_date - other.julian_date).abs() > SAME_DATE {
            ("Julian dates", &self.julian_date.to_string(), &other.julian_date.to_string())
        } else {
            return None;
        };
        Some(format!(
            "the Horizons tables have different {what}, {ours} and {theirs}; ask Horizons for the same in all"
        ))
    }
}

/// Whether text that begins with `start` is from Horizons. A table may quote it in comments.
pub(super) fn recognise(start: &str) -> bool {
    let is_telling = |(_, line): (u64, &str)| {
        [START, preamble::TARGET].iter().any(|mark| bare(line).starts_with(mark))
    };
    Lines { rest: &unwrapped(start), number: 0 }.any(is_telling)
}

/// The lines that the Horizons API, by default, wraps in JSON.
fn unwrapped(text: &str) -> std::borrow::Cow<'_, str> {
    if text.trim_start().starts_with('{') { text.replace("\\n", "\n").into() } else { text.into() }
}

/// A line without its padding, or what a spreadsheet adds to it.
fn bare(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || "\",;".contains(c))
}

/// Reads the bodies at the Julian date `time`, or else at the first table's first.
pub(super) fn read(path: &Path, time: Option<f64>) -> Result<Snapshot, Problem> {
    if path.metadata()?.len() > MOST_BYTES {
        let why = "a file from Horizons may have up to 1 GB; ask it for fewer dates";
        return Err(Problem::Unsupported(why.to_owned()));
    }
    let text = text::read(path, u64::MAX)?;
    let text = unwrapped(&text);
    let mut lines = Lines { rest: &text, number: 0 }.map(|(number, line)| (number, bare(line)));
    let mut all: Option<Snapshot> = None;
    loop {
        let (above, is_followed) = take_until(&mut lines, START);
        if !is_followed {
            let is_begun = above.iter().any(|(_, line)| line.starts_with(preamble::TARGET));
            let cut = || Problem::CutOff(format!("a body from Horizons has no line {START}"));
            return all.filter(|_| !is_begun).ok_or_else(cut);
        }
        let preamble = Preamble::parse(&above)?;
        let (rows, is_ended) = take_until(&mut lines, END);
        if !is_ended {
            return Err(Problem::CutOff(format!("the Horizons table has no line {END}")));
        }
        let body = one_body(preamble, &rows, time)?;
        match &mut all {
            Some(all) => add(all, body)?,
            None => all = Some(body),
        }
    }
}

/// The lines that are not empty before the next `mark`, and whether that came.
fn take_until<'a>(
    lines: &mut impl Iterator<Item = (u64, &'a str)>,
    mark: &str,
) -> (Vec<(u64, &'a str)>, bool) {
    let mut taken = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
        if line.starts_with(mark) {
            return (taken, true);
        }
        taken.push((number, line));
    }
    (taken, false)
}

fn one_body(
    preamble: Preamble,
    rows: &[(u64, &str)],
    time: Option<f64>,
) -> Result<Snapshot, Problem> {
    let Preamble { name, id, gm, centre, frame, geometric, units, columns, mut notices } = preamble;
    let (dates, states): (Vec<_>, Vec<_>) = records::parse(rows, &columns)?.into_iter().unzip();
    let index = time.map_or(Ok(0), |time| moment::find(&dates, time))?;
    let (julian_date, [x, y, z, vx, vy, vz]) = (dates[index], states[index]);
    notices.extend(moment::notice_of_others(&dates, time));

    let mass = gm * 1e9 / GRAVITATIONAL_CONSTANT;
    let mut bodies = Bodies::from_iter([Body::new(mass, [x, y, z], [vx, vy, vz])]);
    bodies.ids_mut()[0] = id.unwrap_or(1);
    bodies.set_column("name", Column::Text(vec![name]))?;
    let day = DAY * crate::Units::SI.factor_to(&units, Dimension::TIME)?;
    let header = Header {
        format: Format::Horizons,
        count: 1,
        time: Some(julian_date * day),
        epochs: Some(dates.len()),
        units: Some(units),
        // Planets are point masses, whatever they are mixed with.
        has_softening: true,
        ephemeris: Some(Ephemeris { julian_date, centre, frame, geometric, gm_km3_s2: gm }),
        ..Header::default()
    };
    Ok(Snapshot { header, bodies, notices })
}

/// Adds the `body` of a later table to `all`.
fn add(all: &mut Snapshot, mut body: Snapshot) -> Result<(), Problem> {
    if let Some((ours, theirs)) = all.header.ephemeris.as_mut().zip(body.header.ephemeris.as_ref())
    {
        ours.disagreement(theirs).map_or(Ok(()), |why| Err(Problem::Malformed(why)))?;
        ours.geometric &= theirs.geometric;
        ours.gm_km3_s2 += theirs.gm_km3_s2;
    }
    all.header.units.map_or(Ok(()), |units| body.express_in(units))?;
    all.header.count += 1;
    all.bodies.append(body.bodies);
    body.notices.retain(|notice| !all.notices.contains(notice));
    all.notices.extend(body.notices);
    Ok(())
}
