//! What Orrery knows of bodies beyond mass, id and motion: datasets in the caller's order.

use std::ops::Range;

use hdf5::{
    Dataset, Group,
    types::{TypeDescriptor, VarLenUnicode},
};

use super::{
    attributes::{put, put_dataset, text, to_stored, to_string},
    own::inconsistent,
    particles::{dataset, read_values},
};
use crate::{Bodies, Column, Species, io::Problem};

pub(super) fn write(group: &Group, bodies: &Bodies, has_softening: bool) -> Result<(), Problem> {
    let species: Vec<_> = bodies.species().iter().map(|species| species.index() as u8).collect();
    put_dataset(group, "Species", &species)?;
    put_dataset(group, "Groups", bodies.groups())?;
    if has_softening {
        put_dataset(group, "Softenings", bodies.softenings())?;
    }
    // Numbered, because a column's name may hold `/` or be `.`.
    for (index, (name, column)) in bodies.columns().iter().enumerate() {
        let label = column_label(index);
        let dataset = match column {
            Column::Numbers(values) => put_dataset(group, &label, values),
            Column::Integers(values) => put_dataset(group, &label, values),
            Column::Text(values) => {
                let stored: Result<Vec<_>, _> = values.iter().map(|text| to_stored(text)).collect();
                put_dataset(group, &label, &stored?)
            }
        }?;
        put(&dataset, "Name", to_stored(name)?)?;
    }
    Ok(())
}

fn column_label(index: usize) -> String {
    format!("Column{index}")
}

/// The datasets that [`write`] writes, which are known to have a row for each body.
pub(super) struct Labels {
    pub species: Dataset,
    groups: Dataset,
    softenings: Option<Dataset>,
    columns: Vec<Dataset>,
}

impl Labels {
    pub fn open(group: &Group, count: usize) -> Result<Self, Problem> {
        let optional =
            |name: &str| dataset(group, &[name], &[count]).map_err(|_| inconsistent(name));
        let required = |name| optional(name)?.ok_or_else(|| inconsistent(name));
        let columns = (0..).map_while(|index| optional(&column_label(index)).transpose());
        Ok(Self {
            species: required("Species")?,
            groups: required("Groups")?,
            softenings: optional("Softenings")?,
            columns: columns.collect::<Result<_, _>>()?,
        })
    }

    pub fn has_softening(&self) -> bool {
        self.softenings.is_some()
    }

    pub fn datasets(&self) -> impl Iterator<Item = &Dataset> {
        [&self.species, &self.groups].into_iter().chain(&self.softenings).chain(&self.columns)
    }

    /// The species of the first `count` bodies.
    pub fn species(&self, count: usize) -> Result<Vec<Species>, Problem> {
        let codes = self.species.read_slice_1d::<u8, _>(..count)?.into_raw_vec_and_offset().0;
        if codes.iter().max().is_some_and(|&code| usize::from(code) >= Species::ALL.len()) {
            return Err(inconsistent("Species"));
        }
        Ok(codes.into_iter().map(|code| Species::ALL[usize::from(code)]).collect())
    }

    /// Copies all but the species of `rows` into `bodies`, which has as many.
    pub fn fill(&self, rows: Range<usize>, bodies: &mut Bodies) -> Result<(), Problem> {
        read_values(&self.groups, rows.clone(), bodies.groups_mut(), 0..)?;
        if let Some(softenings) = &self.softenings {
            read_values(softenings, rows.clone(), bodies.softenings_mut(), 0..)?;
        }
        for dataset in &self.columns {
            let name = text(&dataset.attr("Name")?)?;
            bodies.set_column(&name, read_column(dataset, rows.clone())?)?;
        }
        Ok(())
    }
}

fn read_column(dataset: &Dataset, rows: Range<usize>) -> hdf5::Result<Column> {
    Ok(match dataset.dtype()?.to_descriptor()? {
        TypeDescriptor::Unsigned(_) => Column::Integers(dataset.read_slice_1d(rows)?.to_vec()),
        TypeDescriptor::VarLenUnicode => {
            let stored = dataset.read_slice_1d::<VarLenUnicode, _>(rows)?;
            Column::Text(stored.iter().map(to_string).collect())
        }
        _ => Column::Numbers(dataset.read_slice_1d(rows)?.to_vec()),
    })
}
