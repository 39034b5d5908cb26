//! Numbered frames.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use orrery_sim::io::create_atomically;
use tempfile::TempDir;

/// The most digits that a pattern may ask for.
const WIDEST: usize = 12;

/// The names that one such as `frames/%04d.png` stands for.
pub(crate) struct Sequence {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Sequence {
    /// `None` if the file's name has no `%d` or `%0Nd`.
    pub fn named(path: &Path) -> Option<Self> {
        let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
        let digits = match rest.split_once('d')? {
            ("", _) => 0,
            (digits, _) => digits.strip_prefix('0')?.parse().ok().filter(|&it| it <= WIDEST)?,
        };
        let (folder, after) = (path.parent()?.to_owned(), rest.split_once('d')?.1.to_owned());
        Some(Self { folder, before: before.to_owned(), digits, after })
    }

    fn name(&self, number: usize) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// The path of a frame. They are numbered from 0.
    pub fn path(&self, number: usize) -> PathBuf {
        self.folder.join(self.name(number))
    }

    /// A hidden folder for the frames until all are drawn, in the nearest folder that exists.
    pub fn draft(&self) -> io::Result<Draft<'_>> {
        let folder = std::path::absolute(self.path(0))?;
        let existing = folder.ancestors().skip(1).find(|it| it.exists()).unwrap_or(&folder);
        let folder =
            tempfile::Builder::new().prefix(".orrery-").suffix(".partial").tempdir_in(existing)?;
        Ok(Draft { sequence: self, folder })
    }
}

/// Frames that are removed unless they are published.
pub(crate) struct Draft<'a> {
    sequence: &'a Sequence,
    folder: TempDir,
}

impl Draft<'_> {
    /// Has `write` make a frame at the path that it is given.
    pub fn add(
        &self,
        number: usize,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        create_atomically(self.folder.path().join(self.sequence.name(number)), write)
    }

    /// Gives the frames their names, and makes their folder if there is none.
    pub fn publish(self, frames: usize) -> io::Result<()> {
        fs::create_dir_all(&self.sequence.folder)?;
        (0..frames).try_for_each(|number| {
            fs::rename(
                self.folder.path().join(self.sequence.name(number)),
                self.sequence.path(number),
            )
        })
    }
}
