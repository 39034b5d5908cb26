//! Writing a sheet, and never over a file that is worth more.

use std::{fs::File, io::Read, path::Path};

use super::{
    Sheet,
    figure::SIGNATURE,
    table::{FIRST_HEADINGS, write_csv},
};
use crate::io::{self, Error, Problem, RunFolder};

/// The bytes at the start of a file in which a sheet says what it is.
const OPENING: u64 = 128;

#[derive(Clone, Copy)]
enum Format {
    Png,
    Svg,
    Csv,
}

impl Sheet {
    /// Writes the sheet as `.png` or `.svg`, or its numbers as `.csv`, whole or not at all.
    ///
    /// An earlier sheet at `path` is replaced; any other file only with `overwrite`; an input never.
    pub fn write(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<(), Error> {
        let (path, draft) = (path.as_ref(), &self.draft);
        let format =
            check(path, &self.input, overwrite).map_err(|problem| Error::new(path, problem))?;
        io::write_atomically(path, |file| match format {
            Format::Png => draft.figure.lay_out().write_png(file),
            Format::Svg => draft.figure.lay_out().write_svg(file),
            Format::Csv => write_csv(&draft.tables, &draft.units, file),
        })
    }
}

/// Checks that the sheet of `input` may be [written](Sheet::write) to `path`, before the work of making it.
pub fn ensure_writable(path: &Path, input: &Path, overwrite: bool) -> Result<(), Error> {
    check(path, input, overwrite).map(drop).map_err(|problem| Error::new(path, problem))
}

fn check(path: &Path, input: &Path, overwrite: bool) -> Result<Format, Problem> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (format, sign) = match extension.to_str() {
        Some("png") => (Format::Png, SIGNATURE),
        Some("svg") => (Format::Svg, SIGNATURE),
        Some("csv") => (Format::Csv, FIRST_HEADINGS),
        _ => return Err(Problem::Unsupported("end the name in .png, .svg or .csv".to_owned())),
    };
    if !std::path::absolute(path)?.parent().is_some_and(Path::is_dir) {
        return Err(Problem::Unsupported("its folder does not exist; check the path".to_owned()));
    }
    if !path.try_exists()? {
        return Ok(format);
    }
    let mut inputs =
        io::files_of(input).into_iter().chain([RunFolder::new(input).diagnostics_path()]);
    if inputs.any(|input| io::is_same_file(input, path)) {
        return Err(Problem::SameFile);
    }
    let mut opening = Vec::new();
    File::open(path)?.take(OPENING).read_to_end(&mut opening)?;
    let is_sheet = opening.is_empty() || String::from_utf8_lossy(&opening).contains(sign);
    if is_sheet || overwrite { Ok(format) } else { Err(Problem::Exists) }
}
