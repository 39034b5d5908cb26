//! Reading a snapshot of any format.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    Error, Format, Header, Outputs, Problem, RunFolder, Snapshot,
    error::InFile,
    gadget, hdf5, horizons, moment, nemo,
    parts::{Opener, Parts},
    periodic, series, table, tipsy,
};
use crate::{Bodies, BodiesError, Dimension, Quantity, Units, ranks::Ranks};

/// Reads the snapshot at `path`. A split snapshot's base name, or any one of its files, gives the whole. A run's folder or a
/// trajectory gives its last output, a file from NEMO or Horizons its first time, and `PATH@TIME` that time.
///
/// The bodies are [valid](Bodies::validate), and their ids are unique.
pub fn read(path: impl AsRef<Path>) -> Result<Snapshot, Error> {
    Source::open(path.as_ref(), Take::All)?.read(None)
}

/// Reads only the bodies whose indices in [`read`]'s result are in `range`, which may be empty.
///
/// The header is that of the whole snapshot. Ids are made unique within the range.
pub fn read_range(path: impl AsRef<Path>, range: Range<usize>) -> Result<Snapshot, Error> {
    Source::open(path.as_ref(), Take::All)?.read(Some(range))
}

/// Reads this rank's slice of what [`read`] would give.
pub(crate) fn read_slice(path: &Path, ranks: &Ranks) -> Result<Snapshot, Error> {
    let source = Source::open(path, Take::Slice(ranks))?;
    let slice = ranks.slice(source.header().count);
    source.read_among(slice, ranks)
}

/// Reads what the file says about its bodies. That is quick, except that the rows of a text are counted.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header, Error> {
    Ok(Source::open(path.as_ref(), Take::Header)?.header().clone())
}

/// The files that `path` stands for: all those of a split snapshot, and all the outputs of a run.
pub(crate) fn files_of(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = &*moment::without_time(path.as_ref());
    let files = match Format::of_content(path).map(opener) {
        _ if path.is_dir() => RunFolder::new(path).output_files().ok().map(|mut files| {
            let others = series::snapshots_in(path).ok().filter(|_| files.is_empty());
            files.extend(others.into_iter().flatten().flat_map(files_of));
            files
        }),
        Ok(Some(open)) => Parts::find(path, None, open).ok().map(|parts| parts.paths),
        _ => None,
    };
    files.unwrap_or_else(|| vec![path.to_owned()])
}

/// The reader of a format whose snapshots may be split, or read in ranges.
pub(super) fn opener(format: Format) -> Option<Opener> {
    match format {
        Format::Hdf5 | Format::Trajectory => Some(|path, _| hdf5::open(path)),
        Format::Gadget => Some(|path, _| gadget::open(path)),
        Format::Tipsy => Some(|path, _| tipsy::open(path)),
        Format::Nemo => Some(nemo::open),
        Format::Horizons | Format::Table => None,
    }
}

/// Which bodies to keep of a format that gives them along with its header.
#[derive(Clone, Copy)]
pub(super) enum Take<'a> {
    Header,
    All,
    Slice(&'a Ranks),
}

/// A snapshot whose header is known.
pub(super) struct Source {
    path: PathBuf,
    content: Content,
    /// Complete notices, to go before the reader's own.
    pub notices: Vec<String>,
}

enum Content {
    Unread(Parts),
    /// With all the bodies, or with those that were to be [taken](Take).
    Read(Snapshot),
}

impl Source {
    pub fn open(path: &Path, take: Take<'_>) -> Result<Self, Error> {
        let (path, time) = moment::split(path);
        let (path, outputs) = (&*path, Outputs::of_run(&path)?);
        let at = |time, take| match &outputs {
            Some(outputs) => outputs.source_at(time, take),
            None => Self::of_file(path, time, take),
        };
        let Some(time) = time else { return at(None, take) };
        let time: Quantity = time.parse().in_file(path)?;
        if time.dimension().is_none() {
            return at(Some(time.in_units(&Units::NBODY, Dimension::TIME).in_file(path)?), take);
        }
        let any = outputs.as_ref().map_or_else(|| at(None, Take::Header), Outputs::any_source)?;
        at(Some(moment::in_file_units(&time, any.header()).in_file(path)?), take).map_err(|error| {
            Error { problem: moment::in_typed_unit(error.problem, &time, any.header()), ..error }
        })
    }

    /// The snapshot in a file that is no trajectory, which must be of this `time` if one is given.
    pub fn of_file(path: &Path, time: Option<f64>, take: Take<'_>) -> Result<Self, Error> {
        let format = Format::of_content(path).in_file(path)?;
        let source = match opener(format) {
            Some(open) => Self::new(path, Content::Unread(Parts::find(path, time, open)?)),
            None if format == Format::Horizons => {
                Self::of_snapshot(path, horizons::read(path, time).in_file(path)?)
            }
            None => Self::of_snapshot(path, table::read(path, take).in_file(path)?),
        }?;
        if let (Some(time), None) = (time, source.header().epochs) {
            moment::find(source.header().time.as_slice(), time).in_file(path)?;
        }
        Ok(source)
    }

    pub fn of_snapshot(path: &Path, snapshot: Snapshot) -> Result<Self, Error> {
        Self::new(path, Content::Read(snapshot))
    }

    fn new(path: &Path, content: Content) -> Result<Self, Error> {
        let source = Self { path: path.to_owned(), content, notices: Vec::new() };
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

    pub fn header(&self) -> &Header {
        match &self.content {
            Content::Unread(parts) => &parts.header,
            Content::Read(snapshot) => &snapshot.header,
        }
    }

    /// Reads the bodies in `range`, or all of them.
    pub fn read(self, range: Option<Range<usize>>) -> Result<Snapshot, Error> {
        let range = range.unwrap_or(0..self.header().count);
        self.read_among(range, &Ranks::alone())
    }

    /// Reads a `range` of the bodies on each of the `ranks`.
    fn read_among(self, range: Range<usize>, ranks: &Ranks) -> Result<Snapshot, Error> {
        let (path, count) = (&self.path, self.header().count);
        if range.start > range.end || range.end > count {
            return Err(Error::new(path, Problem::Range { range, count }));
        }
        let Snapshot { mut header, mut bodies, mut notices } = match self.content {
            Content::Unread(parts) => parts.read(path, range)?,
            Content::Read(taken) if range.len() == taken.bodies.len() => taken,
            Content::Read(all) => {
                Snapshot { bodies: all.bodies.select(&Vec::from_iter(range)), ..all }
            }
        };
        if !bodies.is_empty() {
            bodies.validate().in_file(path)?;
        }
        if header.format == Format::Tipsy
            && ranks.sum(bodies.len()) == count
            && periodic::fill_a_cube(&bodies, ranks)
        {
            header.fills_a_cube = true;
            notices.push(
                "the bodies fill a cube, so this may be a periodic or comoving box".to_owned(),
            );
        }
        if let repeats @ 1.. = ranks.make_ids_unique(&mut bodies) {
            notices.push(format!(
                "repeated ids were replaced ({repeats} of them); the file's ids are in the column `{}`",
                Bodies::ORIGINAL_ID
            ));
        }
        let notices = notices.iter().map(|notice| format!("{}: {notice}", path.display()));
        Ok(Snapshot { header, bodies, notices: self.notices.into_iter().chain(notices).collect() })
    }
}
