//! The group `/Orrery`, written and read.
//!
//! Its datasets are in the caller's order. Each `/PartType<k>` lists its bodies in that order too,
//! so `Species` alone says where each row belongs.

use std::ops::Range;

use hdf5::{
    Dataset, File, Group,
    types::{TypeDescriptor, VarLenUnicode},
};

use super::{
    attributes::{find, number, numbers, put, put_array, put_dataset, text, to_stored, to_string},
    particles::{Particles, dataset, read_values},
};
use crate::{
    Bodies, Column, Scale, Species, Units,
    io::{
        Header, Problem,
        parts::{Part, Rows},
    },
};

pub(super) const GROUP: &str = "Orrery";
/// Raised only when an older Orrery would misread the file; additions need no new version.
const FORMAT_VERSION: u32 = 1;

/// The type that a species is filed under. Gas joins the halo, as yt wants densities of type 0.
pub(super) fn kind_of(species: Species) -> usize {
    species.index().max(1)
}

/// The indices in `species` of the bodies filed under type `kind`.
pub(super) fn members(species: &[Species], kind: usize) -> impl Iterator<Item = usize> + Clone {
    (0..species.len()).filter(move |&i| kind_of(species[i]) == kind)
}

pub(super) fn write(group: &Group, header: &Header, bodies: &Bodies) -> Result<(), Problem> {
    put(group, "FormatVersion", FORMAT_VERSION)?;
    put(group, "OrreryVersion", to_stored(env!("CARGO_PKG_VERSION"))?)?;
    put(group, "HasTime", u8::from(header.time.is_some()))?;
    put(group, "Cosmological", u8::from(header.cosmological))?;
    put(group, "Periodic", u8::from(header.periodic))?;
    put(group, "Collisionless", u8::from(header.collisionless))?;
    if let Some(units) = header.units {
        put(group, "G", units.g())?;
        if let Some(Scale { length, mass, time }) = units.scale() {
            put_array(group, "UnitsInSI", &[length, mass, time])?;
        }
    }
    if let Some(scene) = &header.scene {
        put(group, "Scene", to_stored(scene)?)?;
    }
    let species: Vec<_> = bodies.species().iter().map(|species| species.index() as u8).collect();
    put_dataset(group, "Species", &species)?;
    put_dataset(group, "Groups", bodies.groups())?;
    if header.has_softening {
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

fn inconsistent(what: &str) -> Problem {
    Problem::Malformed(format!(
        "{what} in /Orrery does not match the rest of the file; if you edited the file, delete /Orrery"
    ))
}

pub(super) fn open(file: File) -> Result<Part, Problem> {
    let own = |name| number(&file, &[(GROUP, name)]);
    let flag = |name| own(name).map(|value| value.is_some_and(|value| value != 0.0));
    let version = own("FormatVersion")?.ok_or_else(|| inconsistent("FormatVersion"))?;
    if version > FORMAT_VERSION.into() {
        return Err(Problem::Unsupported(format!(
            "the file has format version {version}, and this Orrery reads up to {FORMAT_VERSION}; install a newer Orrery"
        )));
    }
    let types = Particles::all(&file)?;
    let count = types.iter().fold(0, |sum, particles| particles.count.saturating_add(sum));
    let group = file.group(GROUP)?;
    let optional = |name: &str| dataset(&group, &[name], &[count]).map_err(|_| inconsistent(name));
    let required = |name| optional(name)?.ok_or_else(|| inconsistent(name));
    let columns = (0..).map_while(|index| optional(&column_label(index)).transpose());
    let reader = Reader {
        types,
        species: required("Species")?,
        groups: required("Groups")?,
        softenings: optional("Softenings")?,
        columns: columns.collect::<Result<_, _>>()?,
    };
    let scaled = match numbers(&file, GROUP, "UnitsInSI")?[..] {
        [length, mass, time] => Units::new(Scale { length, mass, time })?,
        _ => Units::NBODY,
    };
    let header = Header {
        count,
        time: if flag("HasTime")? { number(&file, &[("Header", "Time")])? } else { None },
        units: own("G")?.map(|g| scaled.with_g(g)).transpose()?,
        cosmological: flag("Cosmological")?,
        periodic: flag("Periodic")?,
        has_softening: reader.softenings.is_some(),
        collisionless: flag("Collisionless")?,
        scene: find(&file, GROUP, "Scene").map(|scene| text(&scene)).transpose()?,
        ..Header::default()
    };
    Ok(Part { header, files: 1, notices: Vec::new(), rows: Box::new(reader) })
}

struct Reader {
    types: Vec<Particles>,
    species: Dataset,
    groups: Dataset,
    softenings: Option<Dataset>,
    columns: Vec<Dataset>,
}

impl Rows for Reader {
    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem> {
        let codes = self.species.read_slice_1d::<u8, _>(..rows.end)?;
        let species: Option<Vec<_>> =
            codes.iter().map(|&code| Species::ALL.get(usize::from(code)).copied()).collect();
        let species = species.ok_or_else(|| inconsistent("Species"))?;
        let (before, wanted) = species.split_at(rows.start);
        let mut filled = 0;
        for particles in &self.types {
            let first = members(before, particles.kind).count();
            let places = members(wanted, particles.kind).map(|i| at + i);
            let own_rows = first..particles.count.min(first + places.clone().count());
            filled += own_rows.len();
            particles.fill(own_rows, bodies, places)?;
        }
        if filled != rows.len() {
            return Err(inconsistent("Species"));
        }
        bodies.species_mut()[at..at + filled].copy_from_slice(wanted);
        read_values(&self.groups, rows.clone(), bodies.groups_mut(), at..)?;
        if let Some(softenings) = &self.softenings {
            read_values(softenings, rows.clone(), bodies.softenings_mut(), at..)?;
        }
        for dataset in &self.columns {
            bodies
                .set_column(&text(&dataset.attr("Name")?)?, read_column(dataset, rows.clone())?)?;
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
