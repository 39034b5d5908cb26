//! Text files: UTF-8, or UTF-16 with a byte-order mark, with any line ends.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub(super) type Decoded = DecodeReaderBytes<File, Vec<u8>>;

pub(super) fn open(path: &Path) -> io::Result<Decoded> {
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?))
}

/// The text in the first `limit` bytes of a file.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(from_bytes(bytes))
}

/// Bytes that are not UTF-8 do no harm in a comment, so each reader judges what replaces them.
pub(super) fn from_bytes(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// The lines of some text, each with its number and its ending.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub rest: &'a str,
    /// The number of the line that was taken last. The first of a file is 1.
    pub number: u64,
}

impl<'a> Iterator for Lines<'a> {
    type Item = (u64, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let length = match memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()) {
            Some(at) if self.rest[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None if self.rest.is_empty() => return None,
            None => self.rest.len(),
        };
        let line;
        (line, self.rest) = self.rest.split_at(length);
        self.number += 1;
        Some((self.number, line))
    }
}
