//! A table's values, gathered column by column.

use std::{borrow::Cow, ops::Range};

use super::{
    at_line,
    cells::{is_total, unprotect},
    heading::{Heading, Role},
    not_utf8,
    number::{self, DecimalMarks},
};
use crate::{Column, Species, io::Problem, ranks::Ranks};

/// How spreadsheets, R, NumPy and Orrery write a number that is missing.
const MISSING: [&str; 5] = ["", "-", "NA", "nan", "NaN"];

/// The values of one column so far.
pub(super) enum Values {
    Numbers(Vec<f64>),
    Species(Vec<Species>),
    /// Cells whose kind is known only once all have been seen.
    Cells(Cells),
}

pub(super) struct Columns {
    pub values: Vec<Values>,
    pub rows: usize,
    /// The line of the last row, whether or not that is kept.
    pub last_line: u64,
    pub marks: DecimalMarks,
}

impl Columns {
    pub fn new(headings: &[Heading]) -> Self {
        let empty = |heading: &Heading| match heading.role {
            Role::State(_) | Role::Softening | Role::Radius => Values::Numbers(Vec::new()),
            Role::Species => Values::Species(Vec::new()),
            _ => Values::Cells(Cells::default()),
        };
        Self {
            values: headings.iter().map(empty).collect(),
            rows: 0,
            last_line: 0,
            marks: DecimalMarks::default(),
        }
    }

    /// Adds some `rows` of `later`, which has the same headings.
    pub fn append(&mut self, later: Self, rows: Range<usize>) {
        for pair in self.values.iter_mut().zip(later.values) {
            match pair {
                (Values::Numbers(all), Values::Numbers(more)) => all.extend(&more[rows.clone()]),
                (Values::Species(all), Values::Species(more)) => all.extend(&more[rows.clone()]),
                (Values::Cells(all), Values::Cells(more)) => all.append(&more, rows.clone()),
                _ => unreachable!("the headings fix the kind of each column"),
            }
        }
        self.rows += rows.len();
        self.last_line = self.last_line.max(later.last_line);
        self.marks.append(later.marks);
    }

    /// Adds a row, which has a cell for each of the `headings`.
    pub fn push(
        &mut self,
        line: u64,
        headings: &[Heading],
        cells: &[Cow<'_, str>],
    ) -> Result<(), Problem> {
        if let Some(label) =
            cells.iter().find(|cell| !cell.is_empty()).filter(|cell| is_total(cell))
        {
            return Err(at_line(line, format!("the row `{label}` is not a body; remove it")));
        }
        for ((values, heading), cell) in self.values.iter_mut().zip(headings).zip(cells) {
            let fault = |message| not_utf8(line, cell).unwrap_or_else(|| at_line(line, message));
            match values {
                Values::Numbers(numbers) => {
                    numbers.push(physical(heading, cell).map_err(fault)?);
                    self.marks.observe(line, cell);
                }
                Values::Species(all) => all.push(species(cell).map_err(fault)?),
                Values::Cells(_) if let Some(fault) = not_utf8(line, cell) => return Err(fault),
                Values::Cells(all) => all.push(cell),
            }
        }
        self.rows += 1;
        self.last_line = line;
        Ok(())
    }
}

fn physical(heading: &Heading, cell: &str) -> Result<f64, String> {
    let may_be_negative = matches!(heading.role, Role::State(1..));
    let requirement = match number::parse(cell) {
        // A body may have no radius.
        _ if heading.role == Role::Radius && MISSING.contains(&cell) => return Ok(f64::NAN),
        Some(value) if value.is_finite() && (may_be_negative || value >= 0.0) => return Ok(value),
        Some(value) if value.is_finite() => "it must be zero or more",
        Some(_) => "it must be a finite number",
        None if cell.is_empty() => return Err(format!("{} is empty; give a number", heading.text)),
        None if cell == heading.text => {
            "a second table with other headings needs a file of its own"
        }
        None => "write a plain number such as 1234.5 or 1.2e3, with no unit",
    };
    Err(format!("{} is `{}`; {requirement}", heading.text, cell.escape_debug()))
}

/// The species of this name, or of this GADGET type.
fn species(cell: &str) -> Result<Species, String> {
    let by_type = cell.parse().ok().and_then(|kind: usize| Species::ALL.get(kind).copied());
    let unnamed = by_type.or(cell.is_empty().then(Species::default));
    unnamed.map_or_else(|| cell.parse::<Species>().map_err(|error| error.to_string()), Ok)
}

/// Cells of text in one allocation.
#[derive(Default)]
pub(super) struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    fn append(&mut self, later: &Self, rows: Range<usize>) {
        let start_of = |row: usize| row.checked_sub(1).map_or(0, |before| later.ends[before]);
        let bytes = start_of(rows.start)..start_of(rows.end);
        self.ends.extend(later.ends[rows].iter().map(|end| self.text.len() + end - bytes.start));
        self.text.push_str(&later.text[bytes]);
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }

    pub fn is_blank(&self, ranks: &Ranks) -> bool {
        ranks.all(self.text.is_empty())
    }

    /// NBabel's mark of bodies that have no ids.
    pub fn are_all_minus_one(&self, ranks: &Ranks) -> bool {
        ranks.all(self.iter().all(|cell| number::parse(cell) == Some(-1.0)))
    }

    /// Each cell as a whole number, which `numpy.savetxt` writes as `1.0e+00`.
    pub fn whole_numbers(&self) -> impl Iterator<Item = Option<u64>> {
        let is_exact = |value: &f64| value.fract() == 0.0 && (0.0..2f64.powi(53)).contains(value);
        let real = move |cell| number::parse(cell).filter(is_exact).map(|value| value as u64);
        self.iter().map(move |cell| cell.parse().ok().or_else(|| real(cell)))
    }

    /// The cells as numbers, of which the empty ones are missing.
    fn numbers(&self, decimal_comma: bool) -> Option<Vec<f64>> {
        let other_mark = if decimal_comma { '.' } else { ',' };
        let parse = |cell: &str| if cell.is_empty() { Some(f64::NAN) } else { number::parse(cell) };
        let is_plain = |cell: &str| {
            !cell.contains(other_mark) || number::grouping_mark(cell) == Some(other_mark)
        };
        self.iter().map(|cell| parse(cell).filter(|_| is_plain(cell))).collect()
    }

    pub fn text(&self) -> Column {
        Column::Text(self.iter().map(|cell| unprotect(cell).to_owned()).collect())
    }

    /// The cells as the narrowest kind of column that loses nothing on any of the `ranks`.
    pub fn narrowest(&self, decimal_comma: bool, ranks: &Ranks) -> Column {
        let is_digits = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
        // `007` is a label, and a real number would round a catalogue's long ids.
        let is_label = |cell: &str| is_digits(cell) && cell.len() > 1 && cell.starts_with('0');
        let is_long = |cell: &str| is_digits(cell) && cell.len() > f64::DIGITS as usize;
        if self.is_blank(ranks) || ranks.any(self.iter().any(is_label)) {
            self.text()
        } else if let Some(integers) =
            ranks.if_all(self.iter().map(|cell| cell.parse().ok()).collect())
        {
            Column::Integers(integers)
        } else {
            let are_long = ranks.all(self.iter().all(|cell| cell.is_empty() || is_long(cell)));
            let numbers = ranks.if_all(self.numbers(decimal_comma)).filter(|_| !are_long);
            numbers.map_or_else(|| self.text(), Column::Numbers)
        }
    }
}
