//! Numbers as people, spreadsheets and Fortran write them.

use super::{at_line, cells::Separator};
use crate::io::Problem;

/// The number in `cell`, which may have a decimal comma, a `D` or no letter for its exponent, a
/// typographic minus sign, grouped thousands or a comment after it.
pub(in crate::io) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let plain = |c| match c {
            ',' => '.',
            'D' | 'd' => 'e',
            '\u{2212}' => '-',
            c => c,
        };
        let cell = without_comment(cell);
        let grouping = grouping_mark(cell);
        let plain = String::from_iter(cell.chars().filter(|&c| Some(c) != grouping).map(plain));
        plain.parse().ok().or_else(|| {
            // Fortran drops the letter to make room for an exponent of three digits.
            let (digits, exponent) = plain.split_at_checked(plain.len().checked_sub(4)?)?;
            let is_fortran = digits.contains('.') && exponent.starts_with(['+', '-']);
            is_fortran.then(|| format!("{digits}e{exponent}").parse().ok())?
        })
    })
}

/// The numbers in a `cell` such as `0.1D+01-0.2D+01`, where a minus sign took the last blank of a
/// fixed width. Each has a point, which tells it from an exponent.
pub(super) fn touching(cell: &str) -> Option<Vec<&str>> {
    let (mut numbers, mut start) = (Vec::new(), 0);
    for (at, _) in cell.match_indices('-') {
        let next = cell[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        if at > 0 && next.starts_with('.') {
            numbers.push(&cell[start..at]);
            start = at;
        }
    }
    numbers.push(&cell[start..]);
    (start > 0 && numbers.iter().all(|number| parse(number).is_some())).then_some(numbers)
}

/// The mark that groups the thousands of `cell`, if it can be no decimal mark: `1.234,5`, `1,234,567`.
pub(super) fn grouping_mark(cell: &str) -> Option<char> {
    let at = cell.bytes().position(|byte| b".,".contains(&byte))?;
    if !matches!(cell.as_bytes().get(at + 4), Some(b'.' | b',')) {
        return None;
    }
    let (mark, decimal) = if cell[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    (is_grouped(whole, mark) && !fraction.contains(mark)).then_some(mark)
}

/// Whether `text` could be a whole number whose thousands this `mark` groups.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['-', '+', '\u{2212}']).split(mark);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
    groups.next().is_some_and(|first| leads(first) && is_digits(first))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

fn without_comment(cell: &str) -> &str {
    cell.split_once(" #").map_or(cell, |(number, _)| number).trim()
}

/// Watches a table's commas and points, either of which might be grouping thousands.
#[derive(Default)]
pub(super) struct DecimalMarks {
    comma: Sightings,
    point: Sightings,
}

/// What has been seen of one mark in the place of a decimal mark.
#[derive(Default)]
struct Sightings {
    /// The first such number, and its line.
    first: Option<(u64, String)>,
    /// Whether it has stood where a separator of thousands cannot.
    is_sure: bool,
}

impl DecimalMarks {
    pub fn observe(&mut self, line: u64, cell: &str) {
        let mark = match cell.bytes().find(|byte| b".,#".contains(byte)) {
            None | Some(b'#') => return,
            Some(mark) => char::from(mark),
        };
        let is_grouping = grouping_mark(cell).is_some();
        let seen = if (mark == ',') != is_grouping { &mut self.comma } else { &mut self.point };
        if !seen.is_sure {
            seen.is_sure = is_grouping || !is_grouped(without_comment(cell), mark);
            seen.first.get_or_insert_with(|| (line, cell.to_owned()));
        }
    }

    /// Takes in what was observed further down the table.
    pub fn append(&mut self, later: Self) {
        for (seen, later) in [(&mut self.comma, later.comma), (&mut self.point, later.point)] {
            seen.first = seen.first.take().or(later.first);
            seen.is_sure |= later.is_sure;
        }
    }

    /// Whether the decimal mark is the comma, unless the table leaves that in doubt. Semicolons are
    /// what spreadsheets part cells with where it is.
    pub fn is_comma(&self, separator: Separator) -> Result<bool, Problem> {
        let expects_commas = separator == Separator::SEMICOLON;
        let in_doubt = |(line, cell): &(u64, String), mark| {
            let advice = "save the table with no separators of thousands, or with more decimals";
            let why = format!("the {mark} in `{cell}` may mark decimals or thousands; {advice}");
            Err(at_line(*line, why))
        };
        match (&self.comma.first, &self.point.first) {
            (Some((line, comma)), Some((other, point))) => Err(at_line(
                *line,
                format!(
                    "`{comma}`, and `{point}` on line {other}, differ in their marks; use one decimal mark throughout, and no separators of thousands"
                ),
            )),
            (Some(first), None) if !self.comma.is_sure && !expects_commas => {
                in_doubt(first, "comma")
            }
            (None, Some(first)) if !self.point.is_sure && expects_commas => {
                in_doubt(first, "point")
            }
            (comma, point) => Ok(comma.is_some() || (expects_commas && point.is_none())),
        }
    }
}
