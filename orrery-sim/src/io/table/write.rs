//! CSV that any program reads: one line of plain headings, then a row for each body.

use std::{
    fmt::{Display, Write as _},
    io::Write,
    path::Path,
};

use rayon::prelude::*;

use super::{
    GROUP, NAME, STATE,
    cells::{protect, quote},
    heading::{Heading, Role},
};
use crate::{
    Bodies, Column, Species,
    io::{Error, Header, losses::Losses, snapshot::RADIUS, write_atomically},
};

/// The rows that one thread spells out at a time.
const BATCH: usize = 4096;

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

    let row = |text: &mut String, i: usize| {
        let body = bodies.at(i);
        for &value in [body.mass].iter().chain(&body.position).chain(&body.velocity) {
            push_number(text, value);
        }
        push(text, bodies.ids()[i]);
        if has_species {
            push(text, body.species);
        }
        if header.has_softening {
            push_number(text, body.softening);
        }
        if has_groups {
            push(text, bodies.groups()[i]);
        }
        for column in bodies.columns().values() {
            match column {
                Column::Numbers(values) => push_number(text, values[i]),
                Column::Integers(values) => push(text, values[i]),
                Column::Text(values) => push(text, quote(&protect(&values[i]))),
            }
        }
        text.pop();
        text.push('\n');
    };
    write_atomically(path, |file| {
        writeln!(file, "{}", headings.join(","))?;
        let mut texts = vec![String::new(); rayon::current_num_threads()];
        for start in (0..bodies.len()).step_by(BATCH * texts.len()) {
            texts.par_iter_mut().enumerate().for_each(|(batch, text)| {
                let first = start + batch * BATCH;
                text.clear();
                (first..bodies.len().min(first + BATCH)).for_each(|i| row(text, i));
            });
            texts.iter().try_for_each(|text| file.write_all(text.as_bytes()))?;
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

/// Adds a cell and its comma.
fn push(text: &mut String, cell: impl Display) {
    // Writing to a `String` cannot fail.
    let _ = write!(text, "{cell},");
}

/// The same, in the fewest digits that read back to the bit.
fn push_number(text: &mut String, value: f64) {
    text.push_str(zmij::Buffer::new().format(value));
    text.push(',');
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
