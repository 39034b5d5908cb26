//! The lines of a text file, one at a time.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::at_line;
use crate::io::Problem;

/// A quote that is still open after this many lines is a stray one.
const MOST_LINES_IN_A_ROW: u64 = 1000;

pub(super) struct Lines {
    source: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    /// The text up to a line feed, which is several lines if they end in a bare carriage return.
    pending: String,
    taken: usize,
    /// The number of the line that was taken last, from 1.
    pub number: u64,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
        Ok(Self { source: BufReader::new(decoded), pending: String::new(), taken: 0, number: 0 })
    }

    /// Adds the next line, with its ending, to `text`. Returns whether there was one.
    pub fn append_to(&mut self, text: &mut String) -> io::Result<bool> {
        if self.taken == self.pending.len() {
            let mut bytes = std::mem::take(&mut self.pending).into_bytes();
            bytes.clear();
            self.source.read_until(b'\n', &mut bytes)?;
            // Bytes that are not UTF-8 do no harm in a comment, and are refused in a cell.
            self.pending = String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
            self.taken = 0;
        }
        let rest = &self.pending[self.taken..];
        let bare_return = rest.find('\r').filter(|&at| !rest[at + 1..].starts_with('\n'));
        let line = bare_return.map_or(rest, |at| &rest[..=at]);
        text.push_str(line);
        self.taken += line.len();
        self.number += u64::from(!line.is_empty());
        Ok(!line.is_empty())
    }

    /// Adds the next line to a row that began at `first_line` and has a quote open.
    pub fn continue_quote(&mut self, first_line: u64, text: &mut String) -> Result<(), Problem> {
        if self.number - first_line < MOST_LINES_IN_A_ROW && self.append_to(text)? {
            return Ok(());
        }
        Err(at_line(first_line, "a quote is never closed; close it, or remove it"))
    }
}

/// The text of a line that is a comment.
pub(super) fn comment(line: &str) -> Option<&str> {
    const SPREADSHEET_ERRORS: [&str; 6] =
        ["#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];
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
