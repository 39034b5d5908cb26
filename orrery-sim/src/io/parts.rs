//! What the binary readers share: a snapshot is one or more files, each a few runs of bodies.

use std::{
    borrow::Cow,
    ops::Range,
    path::{Path, PathBuf},
};

use super::{Error, Format, Header, Problem, Snapshot, binary::MotionPlaces, error::InFile};
use crate::{Bodies, memory::ensure_fits, pages::prefer_huge_pages};

/// One open file of a snapshot. Opening has checked that it holds what its header promises.
pub(super) struct Part {
    /// The header, with this file's own count.
    pub header: Header,
    /// How many files the snapshot has. 0 means 1.
    pub files: usize,
    pub notices: Vec<String>,
    pub rows: Box<dyn Rows>,
}

/// The bodies of one file.
pub(super) trait Rows {
    /// Copies `rows` into `bodies`, from the index `at` on. What the file lacks is left as it is.
    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem>;

    /// Whether filling is sure to give each body an id, which saves numbering them first.
    fn has_ids(&self) -> bool {
        false
    }

    /// Where the motion is, in a format that has it at fixed offsets.
    fn motion_places(&self) -> Result<MotionPlaces, Problem> {
        Err(super::like::unlike())
    }

    /// Puts the `time` and the motion of `bodies`, which are this file's in its order, into a `copy` of it.
    fn replace_motion(
        &self,
        copy: &Path,
        time: Option<f64>,
        bodies: &Bodies,
    ) -> Result<(), Problem> {
        Ok(self.motion_places()?.overwrite(copy, time, bodies)?)
    }
}

/// A binary format's reader. The time chooses among the snapshots of a file that holds several.
pub(super) type Opener = fn(&Path, Option<f64>) -> Result<Part, Problem>;

/// The files of a snapshot. They are open one at a time, since there may be thousands.
pub(super) struct Parts {
    pub header: Header,
    pub paths: Vec<PathBuf>,
    counts: Vec<usize>,
    notices: Vec<String>,
    open: Opener,
    /// The file, if it is the only one.
    only: Option<Part>,
}

impl Parts {
    /// Reads the headers of the file at `path` and of the others in its snapshot.
    pub fn find(path: &Path, time: Option<f64>, open: Opener) -> Result<Self, Error> {
        let part = open(path, time).in_file(path)?;
        let files = part.files;
        let mut parts = Self {
            paths: vec![path.to_owned()],
            counts: vec![part.header.count],
            header: part.header.clone(),
            notices: part.notices.clone(),
            open,
            only: (files <= 1).then_some(part),
        };
        if files > 1 {
            parts.add_siblings(path, files)?;
        }
        Ok(parts)
    }

    fn add_siblings(&mut self, path: &Path, files: usize) -> Result<(), Error> {
        let malformed = |message| Error::new(path, Problem::Malformed(message));
        let (before, after) = name_around_number(path, files).ok_or_else(|| {
            malformed(format!(
                "this is one of a snapshot's {files} files; keep them in one folder, numbered as in name.0 or name.0.hdf5"
            ))
        })?;
        (self.paths, self.counts, self.header.count) = (Vec::new(), Vec::new(), 0);
        for number in 0..files {
            let name = format!("{before}.{number}{after}");
            let sibling = path.with_file_name(&name);
            if !sibling.exists() {
                return Err(malformed(format!(
                    "the snapshot has {files} files, but {name} is missing; put them all in one folder"
                )));
            }
            let Part { header, notices, files: theirs, .. } =
                (self.open)(&sibling, None).in_file(&sibling)?;
            if theirs != files
                || header.time.map(f64::to_bits) != self.header.time.map(f64::to_bits)
            {
                return Err(malformed(format!(
                    "{name} belongs to another snapshot, as its time or number of files differs; replace it"
                )));
            }
            self.header.count = self.header.count.saturating_add(header.count);
            self.header.has_softening &= header.has_softening;
            self.counts.push(header.count);
            self.paths.push(sibling);
            for notice in notices {
                if !self.notices.contains(&notice) {
                    self.notices.push(notice);
                }
            }
        }
        Ok(())
    }

    /// Reads `range`, which lies within the snapshot that is known as `path`.
    pub fn read(mut self, path: &Path, range: Range<usize>) -> Result<Snapshot, Error> {
        ensure_fits(range.len(), Bodies::BYTES_EACH).in_file(path)?;
        let mut bodies = Bodies::unnumbered(range.len());
        let (positions, velocities) = bodies.phase_space_mut();
        [positions, velocities]
            .into_iter()
            .flat_map(|it| it.components())
            .for_each(prefer_huge_pages);
        prefer_huge_pages(bodies.masses_mut());
        prefer_huge_pages(bodies.ids_mut());
        prefer_huge_pages(bodies.softenings_mut());
        if !self.only.as_ref().is_some_and(|part| part.rows.has_ids()) {
            bodies.number_from(range.start as u64 + 1);
        }
        // An empty range still learns from the first file what columns there are.
        let nothing = range.is_empty().then_some(Overlap { run: 0, rows: 0..0, at: 0..0 });
        for Overlap { run, rows, at } in overlaps(&self.counts, range, 0).into_iter().chain(nothing)
        {
            let path = &self.paths[run];
            let mut part =
                self.only.take().map_or_else(|| (self.open)(path, None), Ok).in_file(path)?;
            if part.header.count != self.counts[run] {
                return Err(Error::new(path, Problem::Changed));
            }
            part.rows.fill(rows, &mut bodies, at.start).in_file(path)?;
        }
        // Some of the files may have had them, and tipsy's records always have something there.
        let may_be_filled = self.paths.len() > 1 || self.header.format == Format::Tipsy;
        if may_be_filled && !self.header.has_softening {
            bodies.softenings_mut().fill(0.0);
        }
        Ok(Snapshot { header: self.header, bodies, notices: self.notices })
    }
}

/// `path`, if it exists; else the first file of the snapshot that GADGET would know by that name.
/// GADGET's folder `snapdir_005` stands for the snapshot in it.
pub(super) fn locate(path: &Path) -> Option<Cow<'_, Path>> {
    const FIRST: [&str; 2] = [".0", ".0.hdf5"];
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if name.starts_with("snapdir")
        && let Ok(entries) = path.read_dir()
    {
        let is_first =
            |file: &PathBuf| FIRST.iter().any(|end| file.to_string_lossy().ends_with(end));
        let files = entries.flatten().map(|entry| entry.path());
        if let Ok([only]) = <[_; 1]>::try_from(Vec::from_iter(files.filter(is_first))) {
            return Some(only.into());
        }
    }
    if path.exists() {
        return Some(path.into());
    }
    let base = name.strip_suffix(".hdf5").unwrap_or(name);
    let mut firsts = FIRST.iter().map(|end| path.with_file_name(format!("{base}{end}")));
    firsts.find(|first| first.is_file()).map(Cow::Owned)
}

/// The text on either side of `.3` in `name.3` or `name.3.hdf5`, if there are more than 3 files.
fn name_around_number(path: &Path, files: usize) -> Option<(&str, &str)> {
    let name = path.file_name()?.to_str()?;
    [path.file_name(), path.file_stem()].into_iter().find_map(|numbered| {
        let numbered = numbered?.to_str()?;
        let (before, number) = numbered.rsplit_once('.')?;
        (number.parse::<usize>().ok()? < files).then(|| (before, &name[numbered.len()..]))
    })
}

/// The share of a range of bodies that lies in one of several consecutive runs.
pub(super) struct Overlap {
    /// Which run.
    pub run: usize,
    /// The bodies, counted from that run's start.
    pub rows: Range<usize>,
    /// Where they go.
    pub at: Range<usize>,
}

/// Splits `range`, which goes to the indices from `at` on, over runs of these `lengths`.
pub(super) fn overlaps(lengths: &[usize], range: Range<usize>, at: usize) -> Vec<Overlap> {
    let mut end = 0usize;
    let overlap = |(run, &length)| {
        let start = end;
        end = end.saturating_add(length);
        let (from, to) = (range.start.max(start), range.end.min(end));
        let place = |index| at + index - range.start;
        (from < to).then(|| Overlap {
            run,
            rows: from - start..to - start,
            at: place(from)..place(to),
        })
    };
    lengths.iter().enumerate().filter_map(overlap).collect()
}

/// Whether the header of a GADGET-like file that has no flag for it is that of a comoving run, in
/// which `time` is the scale factor. No one field tells, as isolated runs leave junk in each.
pub(super) fn looks_comoving(time: f64, redshift: f64, omega_matter: f64) -> bool {
    time > 0.0
        && (time * (1.0 + redshift) - 1.0).abs() < 1e-4
        && (redshift > 0.0 || omega_matter > 0.0)
}
