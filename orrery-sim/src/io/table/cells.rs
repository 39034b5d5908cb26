//! The cells of a row: separators, quotes, and text that a spreadsheet must not evaluate.

use std::borrow::Cow;

use super::{lines::comment, number};

/// Spreadsheets take a cell that begins with this as text.
pub(super) const TEXT_MARK: char = '\'';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Char(char),
    /// Any run of spaces and tabs.
    Blanks,
}

impl Separator {
    pub const SEMICOLON: Self = Self::Char(';');
    const TAB: Self = Self::Char('\t');

    /// Of those that suit a line equally well, the last is chosen.
    const ALL: [Self; 5] =
        [Self::Blanks, Self::Char('|'), Self::Char(','), Self::TAB, Self::SEMICOLON];

    /// Whether `line`, whose separator is not known yet, ends within a quoted cell.
    pub fn may_leave_a_quote_open(line: &str) -> bool {
        line.matches('"').count() % 2 == 1
            && Self::ALL.iter().any(|separator| separator.split(line).is_none())
    }

    /// The separator under which `line` has the most cells that `count`, with those cells.
    pub fn best_for(line: &str, counts: impl Fn(&str) -> bool) -> (Self, Vec<Cow<'_, str>>) {
        let score = |cells: &[Cow<'_, str>]| {
            let gaps = cells.iter().skip(1).filter(|cell| cell.is_empty()).count();
            (cells.iter().filter(|cell| counts(cell)).count(), std::cmp::Reverse(gaps))
        };
        let split = |separator: Self| {
            let mut cells = separator.split(line).unwrap_or_default();
            drop_empty_tail(&mut cells, 0);
            (separator, separator.parted(cells))
        };
        Self::ALL
            .map(split)
            .into_iter()
            .max_by_key(|(_, cells)| score(cells))
            .unwrap_or_else(|| split(Self::Blanks))
    }

    /// The cells of a row that should have `width` of them; `None` if a quote is still open.
    pub fn row(self, line: &str, width: usize) -> Option<Vec<Cow<'_, str>>> {
        let mut cells = self.split(line)?;
        drop_empty_tail(&mut cells, width);
        // A typed table may mix tabs with spaces, which look alike.
        if cells.len() != width && self == Self::TAB {
            return Some(
                Self::Blanks.split(line).filter(|cells| cells.len() == width).unwrap_or(cells),
            );
        }
        Some(if cells.len() < width { self.parted(cells) } else { cells })
    }

    /// The `cells` of a table of fixed widths, with the numbers that touch taken apart.
    fn parted(self, cells: Vec<Cow<'_, str>>) -> Vec<Cow<'_, str>> {
        let mut parted = Vec::new();
        for cell in cells {
            let numbers = match cell {
                Cow::Borrowed(plain) if self == Self::Blanks => number::touching(plain),
                _ => None,
            };
            match numbers {
                Some(numbers) => parted.extend(numbers.into_iter().map(Cow::Borrowed)),
                None => parted.push(cell),
            }
        }
        parted
    }

    fn split(self, line: &str) -> Option<Vec<Cow<'_, str>>> {
        let is_padding = |c: char| c.is_whitespace() && self != Self::Char(c);
        let (mut cells, mut rest) = (Vec::with_capacity(16), line);
        loop {
            rest = rest.trim_start_matches(is_padding);
            if self == Self::Blanks
                && (rest.is_empty() || rest.starts_with('#') && comment(rest).is_some())
            {
                return Some(cells);
            }
            let quoted = if rest.starts_with('"') { Some(take_quoted(&mut rest)?) } else { None };
            let end = match self {
                Self::Char(separator) => rest.find(separator),
                Self::Blanks => rest.find(char::is_whitespace),
            };
            let (plain, after) = rest.split_at(end.unwrap_or(rest.len()));
            let plain = plain.trim_end();
            cells.push(quoted.map_or(Cow::Borrowed(plain), |quoted| Cow::Owned(quoted + plain)));
            let mut after = after.chars();
            if after.next().is_none() {
                return Some(cells);
            }
            rest = after.as_str();
        }
    }
}

fn drop_empty_tail(cells: &mut Vec<Cow<'_, str>>, keep: usize) {
    while cells.len() > keep && cells.pop_if(|cell| cell.is_empty()).is_some() {}
}

/// Takes the quoted text from the start of `rest`. Within it, `""` is a quote.
fn take_quoted(rest: &mut &str) -> Option<String> {
    let mut text = String::new();
    loop {
        let (piece, after) = rest[1..].split_once('"')?;
        text.push_str(piece);
        *rest = after;
        if !after.starts_with('"') {
            return Some(text);
        }
        text.push('"');
    }
}

/// `text` as a cell of a CSV file.
pub(super) fn quote(text: &str) -> Cow<'_, str> {
    if text.contains([',', ';', '"', '\t', '\r', '\n']) || text.trim() != text {
        return format!("\"{}\"", text.replace('"', "\"\"")).into();
    }
    text.into()
}

/// `text` in a form that stays text in a spreadsheet, and that [`unprotect`] restores.
pub(crate) fn protect(text: &str) -> Cow<'_, str> {
    if needs_mark(text) { format!("{TEXT_MARK}{text}").into() } else { text.into() }
}

pub(super) fn unprotect(cell: &str) -> &str {
    cell.strip_prefix(TEXT_MARK).filter(|text| needs_mark(text)).unwrap_or(cell)
}

/// Whether `cell` labels a spreadsheet's row of sums or means.
pub(super) fn is_total(cell: &str) -> bool {
    let labels = ["total", "totals", "sum", "mean", "average"];
    labels.iter().any(|label| cell.trim_end_matches(':').eq_ignore_ascii_case(label))
}

/// Whether `text`, after any marks of its own, might be taken for a formula, a number, a date or a
/// total.
fn needs_mark(text: &str) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let text = text.trim_start_matches(TEXT_MARK);
    let letters = text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let is_month = letters.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&letters));
    let is_value = is_month || ["", "t", "tz", "am", "pm"].contains(&letters.as_str());
    text.starts_with(|c: char| "=+-@#".contains(c) || c.is_whitespace())
        || (is_value && text.contains(|c: char| c.is_ascii_digit()))
        || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_total(text)
        || number::parse(text).is_some()
}
