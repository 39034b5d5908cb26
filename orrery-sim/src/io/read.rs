//! Reading a snapshot of any format.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    Error, Format, Header, Problem, Snapshot,
    error::InFile,
    gadget,
    parts::{Opener, Parts},
};
use crate::{Bodies, BodiesError};

/// Reads the snapshot at `path`. Any one file of a split snapshot gives the whole.
///
/// The bodies are [valid](Bodies::validate), and their ids are unique.
pub fn read(path: impl AsRef<Path>) -> Result<Snapshot, Error> {
    let path = path.as_ref();
    let source = Source::open(path)?;
    let all = 0..source.header().count;
    source.read(path, all)
}

/// Reads only the bodies whose indices in [`read`]'s result are in `range`, which may be empty.
///
/// The header is that of the whole snapshot. Ids are made unique within the range.
pub fn read_range(path: impl AsRef<Path>, range: Range<usize>) -> Result<Snapshot, Error> {
    Source::open(path.as_ref())?.read(path.as_ref(), range)
}

/// Reads what the file says about its bodies. That is quick, except that a table is read whole.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header, Error> {
    Ok(Source::open(path.as_ref())?.header().clone())
}

/// Every file that reading `path` opens.
pub(super) fn files_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    match opener(path).in_file(path)? {
        Some(open) => Ok(Parts::find(path, open)?.paths),
        None => Ok(vec![path.to_owned()]),
    }
}

/// The reader of the binary format that `path` is in; `None` for text.
fn opener(path: &Path) -> Result<Option<Opener>, Problem> {
    match Format::of_content(path)? {
        #[cfg(feature = "hdf5")]
        Format::Hdf5 => Ok(Some(super::hdf5::open)),
        #[cfg(not(feature = "hdf5"))]
        Format::Hdf5 => Err(Problem::NeedsHdf5),
        Format::Gadget => Ok(Some(gadget::open)),
        Format::Tipsy => Ok(Some(super::tipsy::open)),
        Format::Table => Ok(None),
    }
}

/// A snapshot whose header is known.
enum Source {
    Binary(Parts),
    Table(Box<Snapshot>),
}

impl Source {
    fn open(path: &Path) -> Result<Self, Error> {
        let source = match opener(path).in_file(path)? {
            Some(open) => Self::Binary(Parts::find(path, open)?),
            None => Self::Table(Box::new(super::table::read(path).in_file(path)?)),
        };
        let header = source.header();
        if header.count == 0 {
            return Err(Error::new(path, BodiesError::Empty));
        }
        if let Some(time) = header.time.filter(|time| !time.is_finite()) {
            let message = format!("the time in the header is {time}; it must be a finite number");
            return Err(Error::new(path, Problem::Malformed(message)));
        }
        Ok(source)
    }

    fn header(&self) -> &Header {
        match self {
            Self::Binary(parts) => &parts.header,
            Self::Table(snapshot) => &snapshot.header,
        }
    }

    fn read(self, path: &Path, range: Range<usize>) -> Result<Snapshot, Error> {
        let count = self.header().count;
        if range.start > range.end || range.end > count {
            return Err(Error::new(path, Problem::Range { range, count }));
        }
        let mut snapshot = match self {
            Self::Binary(parts) => parts.read(path, range)?,
            Self::Table(all) if range.len() == count => *all,
            Self::Table(all) => {
                Snapshot { bodies: all.bodies.select(&Vec::from_iter(range)), ..*all }
            }
        };
        if !snapshot.bodies.is_empty() {
            snapshot.bodies.validate().in_file(path)?;
        }
        let repeats = snapshot.bodies.make_ids_unique();
        if repeats > 0 {
            snapshot.notices.push(format!(
                "repeated ids were replaced ({repeats} of them); the file's ids are in the column `{}`",
                Bodies::ORIGINAL_ID
            ));
        }
        for notice in &mut snapshot.notices {
            *notice = format!("{}: {notice}", path.display());
        }
        Ok(snapshot)
    }
}
