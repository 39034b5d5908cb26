//! Finding where a table begins, what separates its cells and what its columns are.

use std::borrow::Cow;

use super::{
    NAME, STATE, at_line,
    cells::Separator,
    ecsv,
    heading::{Heading, Role},
    lines::{self, Block, Blocks},
    name_the_columns, not_utf8, number, units,
};
use crate::io::{Problem, text::Lines};

/// A file with more lines of prose than this is no table.
const MOST_TITLE_LINES: usize = 100;
/// A line that names this many of the state's columns, or has this many numbers, is no title.
const TELLING_CELLS: usize = 3;

pub(super) struct Layout {
    pub separator: Separator,
    pub headings: Vec<Heading>,
    /// The line of the headings, or else of the first row.
    pub line: u64,
    /// Whether the columns have no headings, and are taken to be the customary ones.
    pub assumed: bool,
    /// The lines that were passed over as a title, with their text.
    pub titles: Vec<(u64, String)>,
}

impl Layout {
    /// Reads what comes before the first row, and returns the rest of the text that was read.
    pub fn find(blocks: &mut Blocks) -> Result<(Self, Block), Problem> {
        let mut block = blocks.next(0)?;
        loop {
            let mut lines = block.lines();
            let found = Self::find_in(&mut lines).map(|layout| {
                let mut layout = layout.with_units(&mut lines).with_row_names(lines);
                ecsv::take_units(block.lines(), &mut layout.headings);
                layout
            });
            if block.is_last || lines.clone().any(|(_, line)| !lines::is_passed_over(line)) {
                return Ok((found?, block.rest(lines)));
            }
            block.extend(blocks.next(block.text.len())?);
        }
    }

    /// Takes the lines up to the headings. If those are in a comment or absent, it leaves the first row.
    fn find_in(lines: &mut Lines<'_>) -> Result<Self, Problem> {
        let (mut titles, mut commented, mut numbered) = (Vec::new(), None, None);
        let is_whole =
            |text| lines::comment(text).is_some() || !Separator::may_leave_a_quote_open(text);
        while titles.len() <= MOST_TITLE_LINES && !lines.rest.is_empty() {
            let (start, line) = (*lines, lines.number + 1);
            let row = lines::take_row(lines, |text| is_whole(text).then_some(()))?;
            let (text, ()) = row.ok_or_else(|| lines::open_quote(line))?;
            if let Some(comment) = lines::comment(text) {
                commented = headings_in(&names_in(comment))
                    .map(|(_, headings)| (line, headings))
                    .or(commented);
            } else if let Some((separator, headings)) =
                headings_in(text).filter(|(by, all)| !is_prose(*by, all))
            {
                return Self { separator, headings, line, assumed: false, titles }.checked();
            } else if numbered.is_none() && only_numbers_columns(text) {
                numbered = Some((line, text.to_owned()));
            } else if let Some((separator, cells)) = row_in(text) {
                *lines = start;
                let mut layout = Self::of_first_row(separator, &cells, line, commented, titles)?;
                layout.titles.extend(numbered);
                return Ok(layout);
            } else if !lines::is_empty(text) {
                titles.push((line, text.to_owned()));
            }
        }
        Err(Problem::Malformed(format!(
            "no table of bodies was found in this text; give one row for each body, and {}",
            name_the_columns()
        )))
    }

    /// Takes the next row of `lines` if it gives the headings' units.
    fn with_units(mut self, lines: &mut Lines<'_>) -> Self {
        let (mut after, width) = (*lines, self.headings.len());
        let row = after.find(|(_, line)| !lines::is_passed_over(line));
        if let Some(cells) = row.and_then(|(_, line)| self.separator.row(line, width))
            && cells.len() == width
            && self.take_units(&cells)
        {
            *lines = after;
        }
        self
    }

    /// Makes room for the row names that R writes with no heading, if the next `lines` have them.
    fn with_row_names(mut self, lines: Lines<'_>) -> Self {
        let width = self.headings.len();
        let rows = lines.filter(|(_, line)| !lines::is_passed_over(line)).take(2);
        let has_name = |((_, line), number): ((u64, &str), u32)| {
            self.separator.row(line, width).is_some_and(|cells| {
                let is_name =
                    |cell: &str| number::parse(cell).is_none() || cell == number.to_string();
                cells.len() == width + 1 && (line.starts_with('"') || is_name(&cells[0]))
            })
        };
        if !self.assumed && rows.clone().next().is_some() && rows.zip(1..).all(has_name) {
            self.headings.insert(0, Heading::parse(""));
        }
        self
    }

    fn of_first_row(
        separator: Separator,
        cells: &[Cow<'_, str>],
        line: u64,
        commented: Option<(u64, Vec<Heading>)>,
        titles: Vec<(u64, String)>,
    ) -> Result<Self, Problem> {
        let filled = |cells: &[Cow<'_, str>]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let unclear =
            |line, why: &str| Err(at_line(line, format!("{why}; {}", name_the_columns())));
        if let Some((line, headings)) = commented {
            if headings.len() == cells.len() {
                return Self { separator, headings, line, assumed: false, titles }.checked();
            }
            let named =
                headings.iter().filter(|heading| heading.is_state()).map(|heading| heading.role);
            if !named.eq(Heading::usual().map(|heading| heading.role)) {
                return unclear(
                    line,
                    "this comment names columns, but not one for each cell of a row",
                );
            }
        }
        if let Some((line, title)) = titles.last()
            && let Some(title) = separator.row(title, cells.len())
            && filled(&title) == filled(cells)
        {
            let has =
                |name: &str| title.iter().any(|cell| cell.split([' ', '(']).next() == Some(name));
            if has("a") && has("e") {
                let why = "these are orbital elements; a table needs positions and velocities";
                return unclear(*line, why);
            }
            return unclear(
                *line,
                "this is neither a row of numbers nor headings that Orrery knows",
            );
        }
        if let Some((line, _)) = titles.iter().find(|(_, title)| is_mostly_numbers(title)) {
            let why =
                "this is neither a title nor a row like those below; mend it, or begin it with #";
            return Err(at_line(*line, why));
        }
        let first = cells.iter().find(|cell| !cell.is_empty());
        let label = match filled(cells).checked_sub(STATE.len()) {
            Some(0) => None,
            Some(1) if first.is_some_and(|cell| number::parse(cell).is_none()) => Some(NAME),
            Some(1) => Some("id"),
            _ => {
                return unclear(
                    line,
                    &format!("{} columns without headings cannot be told apart", filled(cells)),
                );
            }
        };
        let mut usual = label.map(Heading::parse).into_iter().chain(Heading::usual());
        let heading = |cell: &Cow<'_, str>| {
            if cell.is_empty() { Some(Heading::parse("")) } else { usual.next() }
        };
        let headings = cells.iter().filter_map(heading).collect();
        Ok(Self { separator, headings, line, assumed: true, titles })
    }

    /// Checks that no column comes twice and that the state is whole, or whole in a plane.
    fn checked(self) -> Result<Self, Problem> {
        let mut names = self.headings.iter();
        names.find_map(|heading| not_utf8(self.line, &heading.text)).map_or(Ok(()), Err)?;
        let mut seen = std::collections::HashMap::new();
        for heading in self.headings.iter().filter(|heading| !heading.text.is_empty()) {
            let name = (heading.role == Role::Extra).then_some(&heading.text);
            if let Some(earlier) = seen.insert((heading.role, name), &heading.text) {
                let both = format!("`{earlier}` and `{}`", heading.text);
                return Err(at_line(self.line, format!("{both} name the same column; rename one")));
            }
        }
        let missing = (0..STATE.len()).filter(|&k| !self.has(Role::State(k))).map(|k| STATE[k]);
        match &missing.collect::<Vec<_>>()[..] {
            [] | ["z", "vz"] => Ok(self),
            missing => Err(at_line(
                self.line,
                format!(
                    "there is no column for {}; a table needs {}",
                    missing.join(", "),
                    STATE.join(",")
                ),
            )),
        }
    }

    pub fn has(&self, role: Role) -> bool {
        self.headings.iter().any(|heading| heading.role == role)
    }

    /// Takes the units from `cells`, if they are a row of units under the headings.
    fn take_units(&mut self, cells: &[Cow<'_, str>]) -> bool {
        let is_unit = |(heading, cell): (&Heading, &Cow<'_, str>)| {
            let size = heading.role.dimension().map(|dimension| units::size(cell, dimension));
            !heading.is_state() || matches!(size, Some(Ok(_)))
        };
        // A cell such as `3 kg` is a value, unlike `kg` or `1e10 Msun`.
        let has_bare_unit = cells.iter().zip(&self.headings).any(|(cell, heading)| {
            heading.is_state()
                && (cell == "-"
                    || cell.starts_with(|c: char| c.is_alphabetic() || "([".contains(c)))
        });
        let are_units = has_bare_unit && self.headings.iter().zip(cells).all(is_unit);
        if are_units {
            let stated = self
                .headings
                .iter_mut()
                .zip(cells)
                .filter(|(_, cell)| !matches!(&***cell, "" | "-"));
            stated.for_each(|(heading, cell)| heading.unit = Some(cell.to_string()));
        }
        are_units
    }
}

/// What may be headings in a comment such as `columns: x y` or `1:x 2:y`.
fn names_in(comment: &str) -> String {
    let unnumbered = |word: &str| {
        let after =
            word.trim_start_matches(['(', '[']).strip_prefix(|c: char| c.is_ascii_digit())?;
        Some(
            after
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .strip_prefix([':', ')', ']'])?
                .to_owned(),
        )
    };
    let words = comment.split_inclusive([' ', '\t', ',']);
    let names =
        String::from_iter(words.map(|word| unnumbered(word).unwrap_or_else(|| word.to_owned())));
    names.split_once(':').map_or(&*names, |(_, names)| names).to_owned()
}

/// Whether a line that is no row of numbers is so like one that it may be a spoilt one.
fn is_mostly_numbers(line: &str) -> bool {
    let words = line.split(|c: char| c.is_whitespace() || ",;|".contains(c));
    let (numbers, others): (Vec<_>, Vec<_>) =
        words.filter(|word| !word.is_empty()).partition(|word| number::parse(word).is_some());
    // Numbers that overflow a fixed width run together, and keep only their points.
    let points = line.as_bytes().array_windows().filter(|[a, b]| *a == b'.' && b.is_ascii_digit());
    numbers.len().max(points.count()) > TELLING_CELLS.max(others.len())
}

/// Whether `line` has the headings that pandas (`0,1,2`), R (`V1 V2 V3`), MATLAB or a spreadsheet
/// gives to columns that have no names.
fn only_numbers_columns(line: &str) -> bool {
    let words = line.split(|c: char| c.is_whitespace() || ",;|\"".contains(c));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let counts_from = |(stem, first): (&str, usize)| {
        words.iter().zip(first..).all(|(word, number)| *word == format!("{stem}{number}"))
    };
    let styles = [("", 0), ("col", 0), ("V", 1), ("X", 1), ("Var", 1), ("Column", 1)];
    words.len() >= STATE.len() && styles.into_iter().any(counts_from)
}

/// The headings in `line`, if it names enough of the state's columns.
fn headings_in(line: &str) -> Option<(Separator, Vec<Heading>)> {
    let (separator, cells) = Separator::best_for(line, |cell| Heading::parse(cell).is_state());
    let mut names: Vec<String> = Vec::new();
    for cell in cells {
        // Blanks part a heading from its unit, and the words of the unit.
        let is_open = |name: &str| name.contains(['(', '[']) && !name.contains([')', ']']);
        match names.last_mut().filter(|_| separator == Separator::Blanks) {
            Some(name) if is_open(name) || cell.starts_with(['(', '[']) => {
                *name += &format!(" {cell}")
            }
            _ => names.push(cell.into_owned()),
        }
    }
    let headings: Vec<_> = names.iter().map(|name| Heading::parse(name)).collect();
    let named = headings.iter().filter(|heading| heading.is_state()).count();
    (named >= TELLING_CELLS).then_some((separator, headings))
}

/// Whether these are rather the words of a title, such as "positions x y z in kpc".
fn is_prose(separator: Separator, headings: &[Heading]) -> bool {
    let is_filler = |word: &str| ["in", "and", "of", "are", "the"].contains(&word);
    separator == Separator::Blanks && headings.iter().any(|heading| is_filler(&heading.text))
}

/// The cells of `line`, if they are numbers but for a name.
fn row_in(line: &str) -> Option<(Separator, Vec<Cow<'_, str>>)> {
    let is_number = |cell: &str| number::parse(cell).is_some();
    let (separator, cells) = Separator::best_for(line, is_number);
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
    (numbers >= TELLING_CELLS * (1 + words.min(1))).then_some((separator, cells))
}
