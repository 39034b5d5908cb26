//! From one format to another.

use std::path::Path;

use super::{Error, Format, Problem, error::InFile, is_same_file, read, write};
use crate::{Species, Units};

/// How to [`convert`] a file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ConvertOptions {
    /// Whether to replace an output that exists. The input is never replaced.
    pub overwrite: bool,
    /// The units of the output. An input that states none is taken to be in them.
    pub units: Option<Units>,
}

/// Writes the snapshot in `input` to `output`, in the format that its extension asks for.
///
/// Returns the reader's notices, and then what the new format dropped or rounded.
pub fn convert(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: ConvertOptions,
) -> Result<Vec<String>, Error> {
    let (input, output) = (input.as_ref(), output.as_ref());
    let format = Format::of_extension(output).map_err(|problem| {
        let advice = format!("{problem}, or name the file to imitate with --like");
        Error::new(output, Problem::Unsupported(advice))
    })?;
    ensure_writable(output, &[input], options.overwrite)?;
    let mut snapshot = read(input)?;
    if let Some(units) = options.units {
        let had_scene = snapshot.header.scene.is_some();
        snapshot.express_in(units).in_file(input)?;
        if had_scene && snapshot.header.scene.is_none() {
            let loss = "the run's scene is dropped, as its numbers are in the old units";
            snapshot.notices.push(format!("{}: {loss}", output.display()));
        }
    }
    if format == Format::Hdf5 && snapshot.bodies.species().contains(&Species::Gas) {
        let change = "other programs will see the gas as type 1; --like ORIGINAL keeps its type and properties";
        snapshot.notices.push(format!("{}: {change}", output.display()));
    }
    snapshot.notices.extend(write(output, &snapshot.header, &snapshot.bodies)?);
    Ok(snapshot.notices)
}

pub(super) fn ensure_writable(
    output: &Path,
    inputs: &[&Path],
    overwrite: bool,
) -> Result<(), Error> {
    match output.exists() {
        true if inputs.iter().any(|input| is_same_file(input, output)) => Err(Problem::SameFile),
        true if !overwrite => Err(Problem::Exists),
        _ => Ok(()),
    }
    .in_file(output)
}
