//! Writing a snapshot in any format.

use std::path::Path;

use super::{Ephemeris, Error, Format, Header, error::InFile, gadget, hdf5, table, tipsy};
use crate::Bodies;

/// Writes `bodies` to `path`, whole or not at all, replacing any file there.
///
/// The extension chooses the format: `.hdf5`, `.csv`, `.gadget` or `.tipsy`. Returns what that
/// format dropped or rounded, to be shown to the user.
pub fn write(
    path: impl AsRef<Path>,
    header: &Header,
    bodies: &Bodies,
) -> Result<Vec<String>, Error> {
    let path = path.as_ref();
    let format = Format::of_extension(path).in_file(path)?;
    bodies.validate().in_file(path)?;
    let softened = bodies.softenings().iter().any(|&length| length != 0.0);
    let header = &Header { has_softening: header.has_softening || softened, ..header.clone() };
    let mut losses = match format {
        Format::Gadget => gadget::write(path, header, bodies),
        Format::Tipsy => tipsy::write(path, header, bodies),
        Format::Table => table::write(path, header, bodies),
        _ => hdf5::write(path, header, bodies).map(|()| Default::default()),
    }?;
    if let Some(Ephemeris { centre, frame, .. }) = &header.ephemeris {
        losses.change_if(
            true,
            &format!("the centre, {centre}, and the frame, {frame}, are not recorded"),
        );
    }
    Ok(losses.sentences().map(|loss| format!("{}: {loss}", path.display())).collect())
}
