//! Telling a spreadsheet's last row of sums from a body that happens to equal the sum of the others.
//!
//! Round numbers match by design, and zeros match wherever the others are centred: a star may be as
//! heavy as the ring round it. So a match alone is only noted, and a refusal takes further signs.

use super::{
    at_line,
    cells::is_total,
    columns::{Cells, Columns, Values},
    heading::Role,
    layout::Layout,
    number,
};
use crate::{io::Problem, ranks::Ranks};

/// The share of a column's norm by which its sum may be off, as cells are rounded after summing.
const ROUNDING: f64 = 1e-3;
/// Below this share of a column's norm, a number is what arithmetic leaves of a zero.
const RESIDUE: f64 = 1e-12;

/// How a last cell equals the sum of those above it.
#[derive(Clone, Copy, PartialEq)]
enum Match {
    /// In its leading digits.
    Digits,
    /// Both are nothing, and the cell is a residue that nobody would type.
    Residue,
    /// Both are next to nothing.
    Zero,
}

/// What a last row has for a name or an id, where all the others have one.
#[derive(PartialEq)]
enum Label {
    Own,
    /// Nothing, the sum of the others', or a word such as `Total`.
    Lacking,
}

/// Refuses a last row that is the sum of the others, or returns a notice if it may as well be a body.
pub(super) fn check_last_row(
    layout: &Layout,
    columns: &Columns,
    ranks: &Ranks,
) -> Result<Option<String>, Problem> {
    let (own, count) = ranks.place_of(columns.rows);
    if count < 3 {
        return Ok(None);
    }
    let table = Table { ranks, count, ends_here: own.end == count };
    let all = || layout.headings.iter().map(|heading| heading.role).zip(&columns.values);
    let state = || {
        all().filter_map(|column| match column {
            (Role::State(k), Values::Numbers(numbers)) => Some((k, numbers.as_slice())),
            _ => None,
        })
    };
    let matches: Option<Vec<_>> = state().map(|(_, numbers)| table.match_in(numbers)).collect();
    let Some(matches) = matches.filter(|all| all.contains(&Match::Digits)) else { return Ok(None) };
    let cells_with = |kind| matches.iter().filter(|&&it| it == kind).count();
    let labels = Vec::from_iter(all().filter_map(|column| match column {
        (Role::Id | Role::Name, Values::Cells(cells)) => table.label_in(cells),
        _ => None,
    }));

    // The fewer the rows, the more cells match by chance.
    let enough = 7usize.saturating_sub(count).max(2);
    let is_labelled = labels.contains(&Label::Own);
    let is_sums = if is_labelled {
        cells_with(Match::Digits) >= enough.max(3)
    } else {
        let positions = state().filter(|(k, _)| (1..=3).contains(k)).map(|(_, numbers)| numbers);
        cells_with(Match::Digits) + cells_with(Match::Residue) >= enough
            || labels.contains(&Label::Lacking)
            || table.repeats_last_row(positions, columns.rows)
    };
    let (line, fact) = (columns.last_line, "the last row is the sum of the others");
    if is_sums {
        return Err(at_line(line, format!("{fact}; remove it, or move it up if it is a body")));
    }
    let notice =
        || format!("line {line}: {fact}, and is read as a body; remove it if it is not one");
    Ok((!is_labelled).then(notice))
}

/// The rows of all the ranks.
struct Table<'a> {
    ranks: &'a Ranks,
    count: usize,
    /// Whether the last row is among this rank's, if that has any.
    ends_here: bool,
}

impl Table<'_> {
    fn last_of(&self, numbers: &[f64]) -> f64 {
        self.ranks.first_some(numbers.last().copied().filter(|_| self.ends_here)).unwrap_or(0.0)
    }

    fn match_in(&self, numbers: &[f64]) -> Option<Match> {
        let last = self.last_of(numbers);
        let miss = (self.ranks.sum(numbers.iter().sum::<f64>()) - 2.0 * last).abs();
        let norm = self.ranks.sum(numbers.iter().map(|x| x * x).sum::<f64>()).sqrt();
        (norm.is_finite() && miss <= ROUNDING * norm).then(|| match last.abs() {
            0.0 => Match::Zero,
            size if size < RESIDUE * norm => Match::Residue,
            size if miss < 0.1 * size => Match::Digits,
            _ => Match::Zero,
        })
    }

    fn label_in(&self, cells: &Cells) -> Option<Label> {
        let last = cells.iter().last().filter(|_| self.ends_here).map(str::to_owned);
        let last = self.ranks.first_some(last)?;
        if last.is_empty() {
            let blanks = self.ranks.sum(cells.iter().filter(|cell| cell.is_empty()).count());
            return (blanks == 1).then_some(Label::Lacking);
        }
        // A spreadsheet sums text to 0. Among 1, 2, 3 or 0, 1, 2, 3, the last id is a sum by chance.
        let total = self.ranks.sum(cells.iter().filter_map(number::parse).sum::<f64>());
        let is_sum = number::parse(&last).is_some_and(|id| 2.0 * id == total && id != 3.0);
        Some(if (is_sum && self.count > 3) || is_total(&last) {
            Label::Lacking
        } else {
            Label::Own
        })
    }

    /// Whether another row has the same `numbers` as the last, in each of some columns of so many `rows`.
    fn repeats_last_row<'a>(&self, numbers: impl Iterator<Item = &'a [f64]>, rows: usize) -> bool {
        let columns = Vec::from_iter(numbers.map(|numbers| (numbers, self.last_of(numbers))));
        let is_alike = |&row: &usize| columns.iter().all(|&(numbers, last)| numbers[row] == last);
        self.ranks.sum((0..rows).filter(is_alike).count()) > 1
    }
}
