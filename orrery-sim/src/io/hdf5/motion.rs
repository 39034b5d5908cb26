//! Replacing the positions, the velocities and the time in a copy of another program's snapshot.

use std::path::Path;

use hdf5::{Dataset, File, dataset::Layout, types::TypeDescriptor};

use super::{
    attributes::{find, put},
    file::unlocked,
    particles::{POSITIONS, Particles, VELOCITIES, dataset, group_name},
};
use crate::{Bodies, io::Problem};

/// The `bodies` are those of the `types`, one after another.
pub(super) fn replace(
    copy: &Path,
    types: &[Particles],
    time: Option<f64>,
    bodies: &Bodies,
) -> Result<(), Problem> {
    let (file, mut first) = (unlocked().open_rw(copy)?, 0);
    for &Particles { kind, count, .. } in types {
        let group = file.group(&group_name(kind))?;
        for (names, vectors) in [(POSITIONS, bodies.positions()), (VELOCITIES, bodies.velocities())]
        {
            let stored = dataset(&group, names, &[count, 3])?.ok_or(Problem::Changed)?;
            ensure_replaceable(&file, &stored)?;
            let rows = (first..first + count).flat_map(|i| <[f64; 3]>::from(vectors.at(i)));
            stored.write_raw(&Vec::from_iter(rows))?;
        }
        first += count;
    }
    match (time, find(&file, "Header", "Time")) {
        (None, _) => {}
        (Some(time), Some(old))
            if matches!(old.dtype()?.to_descriptor()?, TypeDescriptor::Float(_)) =>
        {
            old.write_raw(&vec![time; old.size()])?;
        }
        // Scripts write a time of 0 as a whole number, or leave it out.
        (Some(time), old) => {
            let header = file.group("Header")?;
            if old.map(drop).is_some() {
                header.delete_attr("Time")?;
            }
            put(&header, "Time", time)?;
        }
    }
    Ok(file.close()?)
}

/// Writing through a link or a virtual dataset would change the original's other files.
fn ensure_replaceable(file: &File, stored: &Dataset) -> Result<(), Problem> {
    let is_elsewhere = stored.layout() == Layout::Virtual
        || stored.filename() != file.filename()
        || !stored.dcpl()?.external().is_empty();
    let fault = match stored.dtype()?.to_descriptor()? {
        _ if is_elsewhere => "is stored in other files",
        TypeDescriptor::Float(_) => return Ok(()),
        _ => "holds whole numbers",
    };
    Err(Problem::Unsupported(format!("{} {fault}; convert without --like", stored.name())))
}
