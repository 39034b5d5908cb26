//! The one file that holds a history: JSON, in gzip.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read},
    path::Path,
};

use flate2::{Compression, bufread::MultiGzDecoder, write::GzEncoder};
use orrery_sim::io::create_atomically;
use serde::{Deserialize, Serialize};

use super::{CommitsError, History, Repository, check_size};

const FORMAT: &str = "orrery-commits";
const VERSION: u32 = 1;
const GZIP: &[u8] = &[0x1f, 0x8b];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const MOST_BYTES: usize = 1 << 30;
/// As it is written, the name of the format is within this many bytes of the start.
const HEAD_BYTES: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Cache<'a> {
    format: String,
    version: u32,
    /// The host and the name of the account that it was read from, if any.
    pub account: Option<String>,
    /// The number of that account's repositories that are still to be read.
    pub unread: usize,
    pub repositories: Cow<'a, [Repository]>,
}

/// What every version has.
#[derive(Deserialize)]
struct Kind {
    format: String,
    version: u32,
}

impl<'a> Cache<'a> {
    pub fn new(account: Option<String>, unread: usize, repositories: &'a [Repository]) -> Self {
        let (format, repositories) = (FORMAT.to_owned(), repositories.into());
        Self { format, version: VERSION, account, unread, repositories }
    }

    fn read(path: &Path) -> Result<Self, CommitsError> {
        let text = unpacked(path)?;
        let fault = match serde_json::from_slice::<Self>(&text) {
            Ok(cache) => return check_kind(path, &cache.format, cache.version).map(|()| cache),
            Err(fault) => fault,
        };
        if let Ok(Kind { format, version }) = serde_json::from_slice(&text) {
            check_kind(path, &format, version)?;
        } else if !String::from_utf8_lossy(&text[..text.len().min(HEAD_BYTES)]).contains(FORMAT) {
            return Err(CommitsError::NotACache(path.to_owned()));
        }
        // The parser's own words would quote the file.
        let cause = format!("at line {}, column {}", fault.line(), fault.column());
        Err(CommitsError::Damaged { path: path.to_owned(), cause })
    }

    /// The file that a new history of `account` would replace. Anything but an earlier one is refused.
    pub fn earlier(path: &Path, account: Option<&str>) -> Result<Option<Self>, CommitsError> {
        match path.metadata() {
            // A device or a pipe, such as /dev/null, has no length either.
            Ok(file) if !file.is_file() => return Err(CommitsError::NotACache(path.to_owned())),
            Ok(file) if file.len() > 0 => {}
            _ => return Ok(None),
        }
        let cache = Self::read(path)?;
        if cache.account.as_deref() != account {
            return Err(CommitsError::OtherHistory(path.to_owned()));
        }
        Ok(Some(cache))
    }

    pub fn write(&self, path: &Path) -> Result<(), CommitsError> {
        let write = |draft: &Path| {
            let file = File::create(draft)?;
            #[cfg(unix)]
            if self.repositories.iter().any(|repository| repository.is_private) {
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            }
            let mut packer = BufWriter::new(GzEncoder::new(file, Compression::new(3)));
            serde_json::to_writer(&mut packer, self)?;
            packer.into_inner()?.finish().map(drop)
        };
        create_atomically::<_, io::Error>(path, write).map_err(CommitsError::in_file(path))
    }
}

fn check_kind(path: &Path, format: &str, version: u32) -> Result<(), CommitsError> {
    match (format, version) {
        (FORMAT, VERSION) => Ok(()),
        (FORMAT, _) => Err(CommitsError::Version { path: path.to_owned(), version }),
        _ => Err(CommitsError::NotACache(path.to_owned())),
    }
}

/// The file's text. What does not begin as a JSON object is refused without reading on.
fn unpacked(path: &Path) -> Result<Vec<u8>, CommitsError> {
    let mut file = BufReader::new(File::open(path).map_err(CommitsError::in_file(path))?);
    // A browser or a mail program may have unpacked it on the way.
    let is_packed = file.fill_buf().map_err(CommitsError::in_file(path))?.starts_with(GZIP);
    let mut reader: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut read_on = |text: &mut Vec<u8>, bytes: usize| {
        let read = (&mut reader).take(bytes as u64).read_to_end(text);
        read.map_err(|it| CommitsError::Damaged { path: path.to_owned(), cause: it.to_string() })
    };

    let mut head = Vec::new();
    read_on(&mut head, HEAD_BYTES)?;
    let mut text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).to_vec();
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(CommitsError::NotACache(path.to_owned()));
    }
    if read_on(&mut text, MOST_BYTES)? == MOST_BYTES {
        return Err(CommitsError::TooMany("bytes of history", MOST_BYTES));
    }
    Ok(text)
}

impl History {
    /// Opens a file that [`save`](Self::save) or [`GitHub::read`](super::GitHub::read) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, CommitsError> {
        let Cache { unread, repositories, .. } = Cache::read(path.as_ref())?;
        let notice = format!("the file lacks {unread} of the account's repositories");
        let notices = Vec::from_iter((unread > 0).then_some(notice));
        let history = Self { repositories: repositories.into_owned(), notices };
        check_size(history.repositories.len(), history.commit_count())?;
        Ok(history)
    }

    /// Writes the history, whole or not at all. It replaces only a file that it wrote itself.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), CommitsError> {
        Cache::earlier(path.as_ref(), None)?;
        Cache::new(None, 0, &self.repositories).write(path.as_ref())
    }
}
