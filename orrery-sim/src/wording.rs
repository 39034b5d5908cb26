//! Numbers and lists in messages.

use std::path::PathBuf;

use crate::{Dimension, Units};

/// `count` with the words that agree with it, as in "1 body" and "2 bodies".
pub(crate) fn counted<N>(count: N, one: &str, many: &str) -> String
where
    N: std::fmt::Display + PartialEq + From<u8>,
{
    format!("{count} {}", if count == N::from(1) { one } else { many })
}

/// The first few of `paths`, and how many more there are.
#[cfg_attr(not(feature = "hdf5"), expect(dead_code, reason = "only runs list files"))]
pub(crate) fn listed(paths: &[PathBuf]) -> String {
    const SHOWN: usize = 5;
    let names = Vec::from_iter(paths.iter().take(SHOWN).map(|path| path.to_string_lossy()));
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// What follows a bare `time` to say what it comes to, as in " (2 Gyr)". It is empty if that is unknown.
pub(crate) fn time_aside(time: f64, units: Option<Units>) -> String {
    let spelt = units.filter(|_| time != 0.0).and_then(|it| it.spell(time, Dimension::TIME, 4));
    spelt.map_or_else(String::new, |spelt| format!(" ({spelt})"))
}

/// An estimate to two digits, which is all that it is good for.
pub(crate) fn rounded(estimate: f64) -> f64 {
    format!("{estimate:.1e}").parse().unwrap_or(estimate)
}

/// The number of the fewest digits that is within `slack` of `value`.
pub(crate) fn shortest_within(value: f64, slack: f64) -> f64 {
    let mut roundings = (0..16).filter_map(|places| format!("{value:.places$e}").parse().ok());
    roundings.find(|rounded: &f64| (rounded - value).abs() <= slack).unwrap_or(value)
}
