//! Numbers as people, spreadsheets and Fortran write them.

use super::{at_line, cells::Separator};
use crate::io::Problem;

/// The number in `cell`, which may have a decimal comma, a `D` or no letter for its exponent, a
/// typographic minus sign or a comment after it.
pub(in crate::io) fn parse(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let plain = |c| match c {
            ',' => '.',
            'D' | 'd' => 'e',
            '\u{2212}' => '-',
            c => c,
        };
        let plain = String::from_iter(without_comment(cell).chars().map(plain));
        plain.parse().ok().or_else(|| {
            // Fortran drops the letter to make room for an exponent of three digits.
            let (digits, exponent) = plain.split_at_checked(plain.len().checked_sub(4)?)?;
            let is_fortran = digits.contains('.') && exponent.starts_with(['+', '-']);
            is_fortran.then(|| format!("{digits}e{exponent}").parse().ok())?
        })
    })
}

fn without_comment(cell: &str) -> &str {
    cell.split_once(" #").map_or(cell, |(number, _)| number).trim()
}

/// Watches a table's commas and points, either of which might be grouping thousands.
#[derive(Default)]
pub(super) struct DecimalMarks {
    /// The first number with a comma, and its line.
    comma: Option<(u64, String)>,
    point: Option<(u64, String)>,
    /// Whether some comma stands where a separator of thousands cannot.
    surely_decimal_comma: bool,
}

impl DecimalMarks {
    pub fn observe(&mut self, line: u64, cell: &str) {
        let Some(at) = cell.bytes().position(|byte| b".,#".contains(&byte)) else { return };
        let first = match cell.as_bytes()[at] {
            b'.' => &mut self.point,
            b',' => {
                let (whole, fraction) =
                    (cell[..at].trim_start_matches(['-', '+']), &cell[at + 1..]);
                let may_group = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
                let is_group = fraction.len() == 3 && fraction.bytes().all(|b| b.is_ascii_digit());
                self.surely_decimal_comma |= !(may_group && is_group);
                &mut self.comma
            }
            _ => return,
        };
        first.get_or_insert_with(|| (line, cell.to_owned()));
    }

    /// Takes in what was observed further down the table.
    pub fn append(&mut self, later: Self) {
        self.comma = self.comma.take().or(later.comma);
        self.point = self.point.take().or(later.point);
        self.surely_decimal_comma |= later.surely_decimal_comma;
    }

    /// Whether the decimal mark is the comma, unless the table leaves that in doubt.
    pub fn is_comma(&self, separator: Separator) -> Result<bool, Problem> {
        let advice = "use one decimal mark throughout, and no separators of thousands";
        match (&self.comma, &self.point) {
            (None, _) => Ok(false),
            (Some((line, comma)), Some((other, point))) => Err(at_line(
                *line,
                format!(
                    "`{comma}` has a comma, but `{point}` on line {other} has a point; {advice}"
                ),
            )),
            _ if self.surely_decimal_comma || separator == Separator::SEMICOLON => Ok(true),
            (Some((line, comma)), None) => Err(at_line(
                *line,
                format!(
                    "the comma in `{comma}` may mark decimals or thousands; write a decimal point, or no comma"
                ),
            )),
        }
    }
}
