//! The text above a table: which body it is, how heavy, and in what coordinates.

use super::START;
use crate::{
    Scale, Units,
    constants::{ASTRONOMICAL_UNIT, DAY},
    io::{Problem, table::number},
};

pub(super) const TARGET: &str = "Target body name";

/// The GM in km³/s² of each planet with its moons, from DE440. Horizons gives none for barycentres.
const BARYCENTRES: [f64; 9] = [
    22_031.868_551,
    324_858.592,
    403_503.235_625,
    42_828.375_816,
    126_712_764.1,
    37_940_584.841_8,
    5_794_556.4,
    6_836_527.100_58,
    975.5,
];
/// What NAIF adds to the number of an asteroid to make its id.
const FIRST_ASTEROID: u64 = 20_000_000;

pub(super) struct Preamble {
    pub name: String,
    /// NAIF's id, if the body has one that is not negative.
    pub id: Option<u64>,
    /// In km³/s².
    pub gm: f64,
    pub centre: String,
    pub frame: String,
    pub geometric: bool,
    pub units: Units,
    /// The names of the columns, from the date on.
    pub columns: Vec<String>,
    pub notices: Vec<String>,
}

impl Preamble {
    pub fn parse(lines: &[(u64, &str)]) -> Result<Self, Problem> {
        let required = |key| {
            field(lines, key).ok_or_else(|| {
                Problem::Malformed(format!(
                    "there is no line `{key}` above {START}; give a vector table with all that Horizons writes above it"
                ))
            })
        };
        let (_, target) = required(TARGET)?;
        let is_vectors = |(_, kind): (u64, String)| !kind.to_lowercase().contains("elements");
        let (line, units) = field(lines, "Output units")
            .filter(|_| field(lines, "Output type").is_none_or(is_vectors))
            .ok_or_else(|| {
                let why = "this output of Horizons has no vectors; ask it for a Vector Table (EPHEM_TYPE=VECTORS)";
                Problem::Unsupported(why.to_owned())
            })?;
        let units = units_named(&units).ok_or_else(|| Problem::Line {
            line,
            message: format!("the units `{units}` are unknown; ask Horizons for AU-D or KM-S"),
        })?;
        let (_, mut centre) = required("Center body name")?;
        if let Some((_, site)) = field(lines, "Center-site name")
            && !site.eq_ignore_ascii_case("BODY CENTER")
            && !site.eq_ignore_ascii_case("GEOCENTRIC")
        {
            centre = format!("{centre} at {site}");
        }
        let columns = columns(lines);
        let mut frame = frame(&required("Reference frame")?.1, field(lines, "Coordinate syst"));
        if columns.first().is_some_and(|date| date.starts_with("JDUT")) {
            frame.push_str(" in UT");
        }
        let kind = field(lines, "Output type").map(|(_, kind)| kind.to_uppercase());
        let is_seen = |kind: String| {
            ["CORRECTED", "ASTROMETRIC", "APPARENT"].iter().any(|word| kind.contains(word))
        };

        let (name, id) = name_and_id(&target);
        let of_system = || BARYCENTRES.get((id? as usize).checked_sub(1)?).copied();
        let (gm, notice) = match (lines.iter().find_map(|(_, line)| gm_in(line)), of_system()) {
            (Some(gm), _) => (gm, None),
            (None, Some(gm)) => (gm, Some(format!("takes its GM from DE440, {gm} km^3/s^2"))),
            (None, None) => {
                (0.0, Some("has no GM here, so it is a tracer without mass".to_owned()))
            }
        };
        let notices = Vec::from_iter(notice.map(|notice| format!("{name} {notice}")));
        let geometric = !kind.is_some_and(is_seen);
        Ok(Self { name, id, gm, centre, frame, geometric, units, columns, notices })
    }
}

/// The line and the value of the last `key: value {remark}`.
fn field(lines: &[(u64, &str)], key: &str) -> Option<(u64, String)> {
    lines.iter().rev().find_map(|&(number, line)| {
        let (_, value) = line.strip_prefix(key)?.split_once(':')?;
        let value = value.split('{').next().unwrap_or(value);
        Some((number, Vec::from_iter(value.split_whitespace()).join(" ")))
    })
}

fn units_named(name: &str) -> Option<Units> {
    let (length, time) = match name.to_uppercase().as_str() {
        "AU-D" => (ASTRONOMICAL_UNIT, DAY),
        "KM-S" => (1e3, 1.0),
        "KM-D" => (1e3, DAY),
        _ => return None,
    };
    Units::new(Scale { length, mass: 1.0, time }).ok()
}

/// One name for a frame. Before 2020 its plane had a line of its own.
fn frame(stated: &str, plane: Option<(u64, String)>) -> String {
    let plane = plane.map(|(_, plane)| plane).unwrap_or_default();
    match (stated, plane.split_whitespace().next()) {
        ("ICRF/J2000.0", Some("Ecliptic")) => "Ecliptic of J2000.0".to_owned(),
        ("ICRF/J2000.0", Some("Earth") | None) => "ICRF".to_owned(),
        _ => format!("{stated} {plane}").trim_end().to_owned(),
    }
}

/// The names from the line that begins with the Julian date's up to the next rule of stars.
fn columns(lines: &[(u64, &str)]) -> Vec<String> {
    let first = lines.iter().rposition(|(_, line)| line.starts_with("JD")).unwrap_or(lines.len());
    let names = lines[first..].iter().take_while(|(_, line)| !line.starts_with('*'));
    names.flat_map(|(_, line)| super::records::cells(line)).map(str::to_owned).collect()
}

/// Takes apart `Jupiter (599)` and `1 Ceres (A801 AA)`.
fn name_and_id(target: &str) -> (String, Option<u64>) {
    let parts = target.strip_suffix(')').and_then(|target| target.rsplit_once('('));
    let (name, code) = parts.map_or((target, ""), |(name, code)| (name.trim_end(), code));
    let asteroid = || FIRST_ASTEROID.checked_add(name.split(' ').next()?.parse().ok()?);
    (if name.is_empty() { code } else { name }.to_owned(), code.parse().ok().or_else(asteroid))
}

/// The value in `GM (km^3/s^2) = 1.5 +- 0.1`, in any of its spellings.
fn gm_in(line: &str) -> Option<f64> {
    line.match_indices("GM").find_map(|(at, _)| {
        let (label, value) = line[at + 2..].split_once('=')?;
        let is_gm = !line[..at].ends_with(char::is_alphanumeric)
            && (label.trim().is_empty() || label.contains("km"))
            && label.len() < 32
            && !label.contains("sigma");
        let value = value.split("+-").next()?.split_whitespace().next().filter(|_| is_gm)?;
        let power = label.split_once("10^").map_or("0", |(_, power)| {
            power.split(|c: char| !(c.is_ascii_digit() || c == '-')).next().unwrap_or(power)
        });
        Some(number::parse(value)? * 10f64.powi(power.parse().ok()?))
    })
}
