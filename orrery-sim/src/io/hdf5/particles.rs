//! Reading the groups `/PartType<k>`.

use std::{ops::Range, sync::Arc};

use hdf5::{Dataset, File, Group, dataset::Layout};

use super::{array::Array, attributes::numbers, seal::Seal, spread::Spread};
use crate::{Bodies, Vec3SpanMut, io::Problem};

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
    positions: Array<f64>,
    velocities: Array<f64>,
    ids: Option<Array<u64>>,
    masses: Option<Array<f64>>,
    shared_mass: f64,
}

impl Particles {
    /// Each type that the header gives any bodies, in order.
    pub fn all(file: &File, seal: &Arc<Seal>) -> Result<Vec<Self>, Problem> {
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
                all.push(Self::open(file, seal, kind, count as usize, shared_mass)?);
            }
        }
        Ok(all)
    }

    fn open(
        file: &File,
        seal: &Arc<Seal>,
        kind: usize,
        count: usize,
        shared_mass: f64,
    ) -> Result<Self, Problem> {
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
        let (positions, velocities) = (Array::new(positions, seal)?, Array::new(velocities, seal)?);
        let ids = ids.map(|ids| Array::new(ids, seal)).transpose()?;
        let masses = masses.map(|masses| Array::new(masses, seal)).transpose()?;
        Ok(Self { kind, count, group, positions, velocities, ids, masses, shared_mass })
    }

    /// Lets a mass in `MassTable` overrule the dataset, as it does in GADGET and AREPO. Returns a
    /// notice if the two are seen to differ.
    pub fn prefer_mass_table(&mut self) -> Result<Option<String>, Problem> {
        const COMPARED: usize = 1 << 16;
        let (kind, shared) = (self.kind, self.shared_mass);
        let Some(masses) = self.masses.take_if(|_| shared != 0.0) else { return Ok(None) };
        let listed = masses.read(0..self.count.min(COMPARED))?;
        Ok(listed.iter().any(|mass| (mass / shared - 1.0).abs() > 1e-6).then(|| {
            format!(
                "the bodies of type {kind} get the mass in MassTable, {shared}, as in GADGET, though {} differs; set that entry to 0 to use the dataset",
                masses.dataset.name()
            )
        }))
    }

    pub fn has_ids(&self) -> bool {
        self.ids.is_some()
    }

    /// The rows in a chunk of the positions, which other datasets' chunks resemble.
    pub fn chunk_rows(&self) -> usize {
        self.positions.chunk_rows()
    }

    /// The names of the datasets that [`fill`](Self::fill) passes over.
    pub fn unread(&self) -> hdf5::Result<Vec<String>> {
        let known = [POSITIONS, VELOCITIES, MASSES, IDS].concat();
        let mut names = self.group.member_names()?;
        names.retain(|name| !known.contains(&name.as_str()));
        Ok(names)
    }

    /// Spreads rows over the bodies whose indices are in `at`.
    pub fn fill(
        &self,
        spread: &Spread<'_>,
        bodies: &mut Bodies,
        at: Range<usize>,
    ) -> Result<(), Problem> {
        let (positions, velocities) = bodies.phase_space_mut();
        let part = |all| Vec3SpanMut::split_at(all, at.end).0.split_at(at.start).1;
        self.positions.scatter_vectors(spread, part(positions))?;
        self.velocities.scatter_vectors(spread, part(velocities))?;
        if let Some(ids) = &self.ids {
            ids.scatter(spread, &mut bodies.ids_mut()[at.clone()])?;
        }
        let masses = &mut bodies.masses_mut()[at];
        if let Some(stored) = &self.masses {
            return stored.scatter(spread, masses);
        }
        for (masses, share) in masses.chunks_mut(spread.batch).zip(&spread.shares) {
            share.for_each(share.rows.clone(), |i, _| masses[i] = self.shared_mass);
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
