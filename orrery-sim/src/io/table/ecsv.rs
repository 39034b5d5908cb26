//! The units that Astropy's ECSV states in the comments above a table.

use super::{heading::Heading, lines};
use crate::io::text::Lines;

/// Gives the `headings` the units that the comments at the start of `lines` list for them.
///
/// The list is YAML, but Astropy writes each `key: value` of a column on one line.
pub(super) fn take_units(lines: Lines<'_>, headings: &mut [Heading]) {
    let mut comments = lines.map_while(|(_, line)| lines::comment(line)).map(str::trim);
    if !comments.next().is_some_and(|first| first.starts_with("%ECSV")) {
        return;
    }
    let list = comments.skip_while(|&line| line != "datatype:");
    let pairs = list.flat_map(|line| line.split([',', '{', '}'])).filter_map(|pair| {
        let (key, value) = pair.split_once(':')?;
        Some((key.trim_start_matches(['-', ' ']), value.trim().trim_matches(['\'', '"'])))
    });
    let mut column = None;
    for pair in pairs {
        match (pair, column) {
            (("name", name), _) => column = headings.iter().position(|it| it.text == name),
            (("unit", unit), Some(index)) => {
                headings[index].unit.get_or_insert_with(|| unit.to_owned());
            }
            // What follows in the column, or after the list, may have units of its own.
            (("datatype" | "meta", _), _) => column = None,
            _ => {}
        }
    }
}
