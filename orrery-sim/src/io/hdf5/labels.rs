//! What Orrery knows of bodies beyond mass, id and motion: datasets in the caller's order.

use std::{ops::Range, sync::Arc};

use hdf5::{
    Dataset, Group,
    types::{TypeDescriptor, VarLenUnicode},
};

use super::{
    array::Array,
    attributes::{put, text, to_stored, to_string},
    file::Draft,
    own::inconsistent,
    particles::dataset,
    seal::Seal,
    spread::Spread,
};
use crate::{Bodies, Column, Species, io::Problem};

pub(super) fn write(
    draft: &Draft<'_>,
    group: &Group,
    bodies: &Bodies,
    has_softening: bool,
) -> Result<(), Problem> {
    let species = Vec::from_iter(bodies.species().iter().map(|&species| species as u8));
    draft.put(group, "Species", &species)?;
    draft.put(group, "Groups", bodies.groups())?;
    if has_softening {
        draft.put(group, "Softenings", bodies.softenings())?;
    }
    // Numbered, because a column's name may hold `/` or be `.`.
    for (index, (name, column)) in bodies.columns().iter().enumerate() {
        let label = column_label(index);
        let dataset = match column {
            Column::Numbers(values) => draft.put(group, &label, values),
            Column::Integers(values) => draft.put(group, &label, values),
            Column::Text(values) => {
                let stored: Result<Vec<_>, _> = values.iter().map(|text| to_stored(text)).collect();
                let builder = group.new_dataset_builder().obj_track_times(false);
                Ok(builder.with_data(&stored?).create(label.as_str())?)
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
    species: Array<u8>,
    groups: Array<u16>,
    softenings: Option<Array<f64>>,
    columns: Vec<Dataset>,
    seal: Arc<Seal>,
}

impl Labels {
    pub fn open(group: &Group, count: usize, seal: &Arc<Seal>) -> Result<Self, Problem> {
        let optional =
            |name: &str| dataset(group, &[name], &[count]).map_err(|_| inconsistent(name));
        let required = |name| optional(name)?.ok_or_else(|| inconsistent(name));
        let columns = (0..).map_while(|index| optional(&column_label(index)).transpose());
        Ok(Self {
            species: Array::new(required("Species")?, seal)?,
            groups: Array::new(required("Groups")?, seal)?,
            softenings: optional("Softenings")?.map(|all| Array::new(all, seal)).transpose()?,
            seal: seal.clone(),
            columns: columns.collect::<Result<_, _>>()?,
        })
    }

    pub fn has_softening(&self) -> bool {
        self.softenings.is_some()
    }

    /// The species of the bodies in `rows`.
    pub fn species(&self, rows: Range<usize>) -> Result<Vec<Species>, Problem> {
        self.species.read_species(rows)?.ok_or_else(|| inconsistent("Species"))
    }

    /// Copies all but the species of `rows` into the `bodies` whose indices are in `at`.
    pub fn fill(
        &self,
        rows: Range<usize>,
        bodies: &mut Bodies,
        at: Range<usize>,
    ) -> Result<(), Problem> {
        let spread = Spread::whole(rows.clone(), 0);
        self.groups.scatter(&spread, &mut bodies.groups_mut()[at.clone()])?;
        if let Some(softenings) = &self.softenings {
            softenings.scatter(&spread, &mut bodies.softenings_mut()[at.clone()])?;
        }
        for dataset in &self.columns {
            let name = text(&dataset.attr("Name")?)?;
            bodies.fill_column(&name, at.start, read_column(dataset, rows.clone(), &self.seal)?)?;
        }
        Ok(())
    }
}

fn read_column(dataset: &Dataset, rows: Range<usize>, seal: &Arc<Seal>) -> Result<Column, Problem> {
    Ok(match dataset.dtype()?.to_descriptor()? {
        TypeDescriptor::Unsigned(_) => {
            Column::Integers(Array::new(dataset.clone(), seal)?.read(rows)?)
        }
        TypeDescriptor::VarLenUnicode => {
            let stored = dataset.read_slice_1d::<VarLenUnicode, _>(rows)?;
            Column::Text(stored.iter().map(to_string).collect())
        }
        _ => Column::Numbers(Array::new(dataset.clone(), seal)?.read(rows)?),
    })
}
