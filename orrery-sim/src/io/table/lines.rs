//! A table's text, in blocks of whole lines that can be parsed side by side.

use std::{
    io::{self, Read},
    mem,
    path::Path,
};

use super::at_line;
use crate::io::{
    Problem,
    text::{self, Decoded, Lines},
};

const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];
const BLOCK_BYTES: usize = 1 << 17;
/// A quote that is still open after this many lines is a stray one.
const MOST_LINES_IN_A_ROW: u64 = 1000;

#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    lines_before: u64,
    /// Whether the file ends with it.
    pub is_last: bool,
}

impl Block {
    pub fn lines(&self) -> Lines<'_> {
        Lines { rest: &self.text, number: self.lines_before }
    }

    /// The part of it that `lines` have yet to give.
    pub fn rest(&self, lines: Lines<'_>) -> Self {
        Self { text: lines.rest.to_owned(), lines_before: lines.number, ..*self }
    }

    pub fn extend(&mut self, next: Self) {
        self.text.push_str(&next.text);
        self.is_last = next.is_last;
    }
}

pub(super) struct Blocks {
    source: Decoded,
    /// What has been read beyond the last block.
    ahead: Vec<u8>,
    lines_before: u64,
}

impl Blocks {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { source: text::open(path)?, ahead: Vec::new(), lines_before: 0 })
    }

    /// The next block, which is about `at_least` so long, or else of the usual length.
    pub fn next(&mut self, at_least: usize) -> io::Result<Block> {
        let mut bytes = mem::take(&mut self.ahead);
        let is_last = loop {
            let wanted = BLOCK_BYTES.max(at_least).max(bytes.len());
            bytes.reserve(wanted);
            if (&mut self.source).take(wanted as u64).read_to_end(&mut bytes)? < wanted {
                break true;
            }
            // A carriage return at the very end may be half of a line's ending.
            let whole = bytes.strip_suffix(b"\r").unwrap_or(&bytes);
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', whole) {
                self.ahead = bytes.split_off(end + 1);
                break false;
            }
        };
        let block =
            Block { text: text::from_bytes(bytes), lines_before: self.lines_before, is_last };
        self.lines_before += block.lines().count() as u64;
        Ok(block)
    }
}

/// Takes `lines` until they make a row that `complete` has a result for, which a row with a quote
/// open has not. `None` means that the lines ran out.
pub(super) fn take_row<'a, T>(
    lines: &mut Lines<'a>,
    complete: impl Fn(&'a str) -> Option<T>,
) -> Result<Option<(&'a str, T)>, Problem> {
    let start = *lines;
    while lines.next().is_some() {
        let text = &start.rest[..start.rest.len() - lines.rest.len()];
        if let Some(result) = complete(text) {
            return Ok(Some((text, result)));
        }
        if lines.number - start.number > MOST_LINES_IN_A_ROW {
            return Err(open_quote(start.number + 1));
        }
    }
    Ok(None)
}

pub(super) fn open_quote(line: u64) -> Problem {
    at_line(line, "a quote is never closed; close it, or remove it")
}

/// The text of a line that is a comment.
pub(super) fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    if SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error)) {
        return None;
    }
    ["#", "%", "!", "//", "```"]
        .into_iter()
        .find_map(|mark| Some(line.strip_prefix(mark)?.trim_start_matches(mark)))
}

/// Whether a line is blank, or is an empty row of a spreadsheet.
pub(super) fn is_empty(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;|\"\u{1a}".contains(c))
}

/// Whether a line holds no row.
pub(super) fn is_passed_over(line: &str) -> bool {
    is_empty(line) || comment(line).is_some()
}
