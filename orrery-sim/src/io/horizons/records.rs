//! The records between `$$SOE` and `$$EOE`: a line of cells each, or a line with the date followed
//! by lines of values, with or without labels.

use crate::io::{Problem, table::number};

const STATE: [&str; 6] = ["X", "Y", "Z", "VX", "VY", "VZ"];
/// What separates the cells of a record, also once a spreadsheet has saved it.
const SEPARATORS: [char; 2] = [';', ','];

/// The cells of a line, which are parted by a separator or else by blanks.
pub(super) fn cells(line: &str) -> Vec<&str> {
    match SEPARATORS.into_iter().find(|&separator| line.contains(separator)) {
        Some(separator) => line.split(separator).map(super::bare).collect(),
        None => line.split_whitespace().collect(),
    }
}

/// The Julian date and the state of each record in `lines`, of which there is at least one.
pub(super) fn parse(
    lines: &[(u64, &str)],
    columns: &[String],
) -> Result<Vec<(f64, [f64; 6])>, Problem> {
    if lines.is_empty() {
        return Err(Problem::Malformed(
            "the Horizons table is empty; ask it for some dates".to_owned(),
        ));
    }
    let is_start =
        |line: &str| line.contains("A.D.") || line.contains("B.C.") || line.contains(SEPARATORS);
    lines.chunk_by(|_, (_, next)| !is_start(next)).map(|record| one(record, columns)).collect()
}

fn one(record: &[(u64, &str)], columns: &[String]) -> Result<(f64, [f64; 6]), Problem> {
    let (line, first) = record[0];
    // Each value with its line and its name.
    let mut values = Vec::new();
    let names = columns.iter().map(String::as_str);
    if first.contains(SEPARATORS) {
        values.extend(names.zip(cells(first)).map(|(name, value)| (line, name, value)));
    } else {
        let mut names = names.skip_while(|name| !STATE.contains(name));
        for &(line, text) in &record[1..] {
            let mut words = text.split([' ', '\t', '\u{a0}', '=']).filter(|word| !word.is_empty());
            while let Some(word) = words.next() {
                let pair = if text.contains('=') {
                    Some(word).zip(words.next())
                } else {
                    names.next().zip(Some(word))
                };
                values.extend(pair.map(|(name, value)| (line, name, value)));
            }
        }
    }

    let fault = |line, message| Problem::Line { line, message };
    let finite = |line, name: &str, value: &str| {
        let message =
            || format!("{name} is `{}`; it must be a finite number", value.escape_debug());
        number::parse(value).filter(|value| value.is_finite()).ok_or_else(|| fault(line, message()))
    };
    let mut state = [0.0; 6];
    for (slot, wanted) in state.iter_mut().zip(STATE) {
        let &(line, name, value) = values.iter().find(|(_, name, _)| *name == wanted).ok_or_else(|| {
            let advice = "ask Horizons for positions and velocities (VEC_TABLE=2), and keep its lines whole";
            fault(line, format!("the record has no {wanted}; {advice}"))
        })?;
        *slot = finite(line, name, value)?;
    }
    let date = cells(first).first().map_or("", |cell| cell.trim_end_matches('='));
    Ok((finite(line, "the Julian date", date)?, state))
}
