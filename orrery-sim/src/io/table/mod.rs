//! Text tables, one body to a row, as people and spreadsheets save them.

mod cells;
mod checks;
mod columns;
mod ecsv;
mod heading;
mod layout;
mod lines;
pub(super) mod number;
mod read;
mod rows;
mod sums;
mod units;
mod write;

#[cfg(feature = "plot")]
pub(crate) use cells::protect;
pub(super) use read::read;
pub(super) use write::write;

use super::Problem;

const NAME: &str = "name";
const GROUP: &str = "group";
/// The columns that every table has, in the order in which Orrery writes them.
const STATE: [&str; 7] = ["mass", "x", "y", "z", "vx", "vy", "vz"];

fn at_line(line: u64, message: impl Into<String>) -> Problem {
    Problem::Line { line, message: message.into() }
}

/// The fault of a `cell` that has lost letters because the file is in another encoding.
fn not_utf8(line: u64, cell: &str) -> Option<Problem> {
    let why = || format!("`{cell}` is not UTF-8; save the file as \"CSV UTF-8\"");
    cell.contains(char::REPLACEMENT_CHARACTER).then(|| at_line(line, why()))
}

/// What to do about a table whose columns cannot be told.
fn name_the_columns() -> String {
    format!("name the columns in a line above them, such as `{}`", STATE.join(","))
}
