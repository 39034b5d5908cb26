//! Reading the groups `/PartType<k>`.

use std::ops::Range;

use hdf5::{Dataset, File, Group, H5Type, dataset::Layout};

use super::attributes::numbers;
use crate::{
    Bodies, Vec3SpanMut, Vector3,
    io::{Problem, binary::batches},
};

// The names that each dataset goes by. Orrery writes the first.
pub(super) const POSITIONS: &[&str] = &["Coordinates"];
pub(super) const VELOCITIES: &[&str] = &["Velocities", "Velocity"];
pub(super) const MASSES: &[&str] = &["Masses", "Mass", "DynamicalMasses"];
pub(super) const IDS: &[&str] = &["ParticleIDs"];

pub(super) fn group_name(kind: usize) -> String {
    format!("PartType{kind}")
}

/// The bodies of one type, with datasets that are known to have a row for each.
pub(super) struct Particles {
    pub kind: usize,
    pub count: usize,
    group: Group,
    positions: Dataset,
    velocities: Dataset,
    ids: Option<Dataset>,
    masses: Option<Dataset>,
    shared_mass: f64,
}

impl Particles {
    /// Each type that the header gives any bodies, in order.
    pub fn all(file: &File) -> Result<Vec<Self>, Problem> {
        let counts = numbers(file, "Header", "NumPart_ThisFile")?;
        if counts.is_empty() {
            return Err(Problem::Unsupported(
                "this HDF5 file is not a snapshot in GADGET's layout, whose /Header has the attribute NumPart_ThisFile"
                    .to_owned(),
            ));
        }
        let shared_masses = numbers(file, "Header", "MassTable")?;
        let mut all = Vec::new();
        for kind in 0..counts.len().max(6) {
            let count = counts.get(kind).copied().unwrap_or(0.0);
            let stored = file.dataset(&format!("{}/{}", group_name(kind), POSITIONS[0]));
            if count != 0.0 || stored.is_ok_and(|positions| positions.size() > 0) {
                let shared_mass = shared_masses.get(kind).copied().unwrap_or(0.0);
                all.push(Self::open(file, kind, count as usize, shared_mass)?);
            }
        }
        Ok(all)
    }

    fn open(file: &File, kind: usize, count: usize, shared_mass: f64) -> Result<Self, Problem> {
        let name = group_name(kind);
        let missing = |what: &str| {
            Problem::Malformed(format!(
                "the header promises {count} bodies of type {kind}, but /{name}{what} is missing; add it, or correct its name"
            ))
        };
        let group = file.group(&name).map_err(|_| missing(""))?;
        let vectors = |names: &[&str]| {
            dataset(&group, names, &[count, 3])?.ok_or_else(|| missing(&format!("/{}", names[0])))
        };
        let (positions, velocities) = (vectors(POSITIONS)?, vectors(VELOCITIES)?);
        if positions.storage_size() == 0 && positions.layout() != Layout::Virtual {
            return Err(Problem::CutOff(format!("{} was never filled", positions.name())));
        }
        let (ids, masses) = (dataset(&group, IDS, &[count])?, dataset(&group, MASSES, &[count])?);
        if masses.is_none() && shared_mass == 0.0 {
            return Err(missing("/Masses"));
        }
        Ok(Self { kind, count, group, positions, velocities, ids, masses, shared_mass })
    }

    /// The datasets that [`fill`](Self::fill) reads.
    pub fn datasets(&self) -> impl Iterator<Item = &Dataset> {
        [&self.positions, &self.velocities].into_iter().chain(&self.ids).chain(&self.masses)
    }

    /// The names of the datasets that [`fill`](Self::fill) passes over.
    pub fn unread(&self) -> hdf5::Result<Vec<String>> {
        let known = [POSITIONS, VELOCITIES, MASSES, IDS].concat();
        let mut names = self.group.member_names()?;
        names.retain(|name| !known.contains(&name.as_str()));
        Ok(names)
    }

    /// Copies `rows` into `bodies`, at the indices that `places` yields.
    pub fn fill(
        &self,
        rows: Range<usize>,
        bodies: &mut Bodies,
        places: impl Iterator<Item = usize> + Clone,
    ) -> hdf5::Result<()> {
        read_vectors(&self.positions, rows.clone(), bodies.positions_mut(), places.clone())?;
        read_vectors(&self.velocities, rows.clone(), bodies.velocities_mut(), places.clone())?;
        if let Some(ids) = &self.ids {
            read_values(ids, rows.clone(), bodies.ids_mut(), places.clone())?;
        }
        match &self.masses {
            Some(masses) => read_values(masses, rows, bodies.masses_mut(), places)?,
            None => places.for_each(|i| bodies.masses_mut()[i] = self.shared_mass),
        }
        Ok(())
    }
}

/// The dataset that goes by one of `names`, if there is one. It must have this `shape`.
pub(super) fn dataset(
    group: &Group,
    names: &[&str],
    shape: &[usize],
) -> Result<Option<Dataset>, Problem> {
    let Some(name) = names.iter().find(|name| group.link_exists(name)) else { return Ok(None) };
    let dataset = group.dataset(name)?;
    if dataset.shape() != shape {
        return Err(Problem::Malformed(format!(
            "{} has the shape {:?}, but the header's NumPart_ThisFile promises {shape:?}; make them agree",
            dataset.name(),
            dataset.shape()
        )));
    }
    Ok(Some(dataset))
}

/// `rows` in the pieces to read at once. A compressed chunk is unpacked whole for each piece that
/// touches it, so pieces are no shorter than chunks.
fn pieces(dataset: &Dataset, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    batches(rows, dataset.chunk().and_then(|chunk| chunk.first().copied()).unwrap_or(0))
}

pub(super) fn read_values<T: H5Type + Copy>(
    dataset: &Dataset,
    rows: Range<usize>,
    values: &mut [T],
    mut places: impl Iterator<Item = usize>,
) -> hdf5::Result<()> {
    for piece in pieces(dataset, rows) {
        let stored = dataset.read_slice_1d::<T, _>(piece)?.into_raw_vec_and_offset().0;
        stored.into_iter().zip(&mut places).for_each(|(value, i)| values[i] = value);
    }
    Ok(())
}

fn read_vectors(
    dataset: &Dataset,
    rows: Range<usize>,
    mut vectors: Vec3SpanMut<'_>,
    mut places: impl Iterator<Item = usize>,
) -> hdf5::Result<()> {
    for piece in pieces(dataset, rows) {
        let stored = dataset.read_slice_2d::<f64, _>((piece, ..))?.into_raw_vec_and_offset().0;
        for (&vector, i) in stored.as_chunks::<3>().0.iter().zip(&mut places) {
            vectors.set(i, Vector3::from(vector));
        }
    }
    Ok(())
}
