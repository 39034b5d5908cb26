//! CSV that any program reads: one line of plain headings, then a row for each body.

use std::{io::Write, path::Path};

use super::{
    GROUP, NAME, STATE,
    cells::{protect, quote},
    heading::{Heading, Role},
};
use crate::{
    Bodies, Column, Species,
    io::{Error, Header, losses::Losses, snapshot::RADIUS, write_atomically},
};

pub(in crate::io) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<Losses, Error> {
    let has_species = bodies.species().iter().any(|&species| species != Species::default());
    let has_groups = bodies.groups().iter().any(|&group| group != 0);
    let optional = [
        ("id", true),
        ("species", has_species),
        ("softening", header.has_softening),
        (GROUP, has_groups),
    ];
    let own = STATE
        .into_iter()
        .chain(optional.into_iter().filter(|column| column.1).map(|column| column.0));
    let extra = bodies.columns().iter().map(|(name, column)| heading(name, column));
    let headings: Vec<_> = own.map(str::to_owned).chain(extra).collect();

    write_atomically(path, |file| {
        writeln!(file, "{}", headings.join(","))?;
        for (i, body) in bodies.iter().enumerate() {
            // `Debug` gives the fewest digits that read back to the bit, with an exponent if needed.
            for value in [body.mass].iter().chain(&body.position).chain(&body.velocity) {
                write!(file, "{value:?},")?;
            }
            write!(file, "{}", bodies.ids()[i])?;
            if has_species {
                write!(file, ",{}", body.species)?;
            }
            if header.has_softening {
                write!(file, ",{:?}", body.softening)?;
            }
            if has_groups {
                write!(file, ",{}", bodies.groups()[i])?;
            }
            for column in bodies.columns().values() {
                match column {
                    Column::Numbers(values) => write!(file, ",{:?}", values[i]),
                    Column::Integers(values) => write!(file, ",{}", values[i]),
                    Column::Text(values) => write!(file, ",{}", quote(&protect(&values[i]))),
                }?;
            }
            writeln!(file)?;
        }
        Ok(())
    })?;
    let mut losses = Losses::outside_hdf5(header);
    losses.drop_cosmos(header);
    if let Some(time) = header.time.filter(|&time| time != 0.0) {
        losses.drop_if(true, &format!("the time ({time})"));
    }
    losses.drop_if(
        header.collisionless && !header.has_softening,
        "the mark that the bodies need softening",
    );
    losses.change_if(bodies.columns().contains_key(""), "the column with no name is numbered");
    Ok(losses)
}

/// The heading under which an extra column reads back as itself.
fn heading(name: &str, column: &Column) -> String {
    let is_usual = match (name, column) {
        (NAME, Column::Text(_)) => true,
        (RADIUS, Column::Numbers(radii)) => {
            radii.iter().all(|radius| radius.is_nan() || (0.0..=f64::MAX).contains(radius))
        }
        _ => false,
    };
    let read = Heading::parse(name);
    let is_plain =
        read.role == Role::Extra && read.text == name && protect(name) == name && !name.is_empty();
    let heading = if is_usual || is_plain { name.to_owned() } else { Heading::literal(name) };
    quote(&heading).into_owned()
}
