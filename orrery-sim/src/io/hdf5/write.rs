//! The part of Orrery's files that other programs read. Each attribute here is one that pynbody or
//! yt needs, and some that GADGET writes are left out because they mislead one of the two.

use std::path::Path;

use hdf5::{Dataset, File, Group, H5Type, types::FixedAscii};
use ndarray::ArrayView2;

use super::{
    attributes::{new_dataset, put, put_array},
    file::{create, new_group},
    labels,
    own::{self, members},
    particles::{IDS, MASSES, POSITIONS, VELOCITIES, group_name},
};
use crate::{
    Bodies, Scale, Units, Vec3Span,
    constants::YEAR,
    io::{Error, Header, Problem, binary::batches},
};

pub(in crate::io) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<(), Error> {
    create(path, |file| write_groups(file, header, bodies))
}

/// The units of length, mass and velocity in cgs.
fn in_cgs(Scale { length, mass, time }: Scale) -> [f64; 3] {
    [length * 1e2, mass * 1e3, length * 1e2 / time]
}

fn write_groups(file: &File, header: &Header, bodies: &Bodies) -> Result<(), Problem> {
    let scale = header.units.and_then(|units| units.scale());
    let mut counts = [0u32; 6];
    for (kind, count) in counts.iter_mut().enumerate() {
        *count = members(bodies.species(), kind).count().try_into().map_err(|_| {
            Problem::Unsupported(format!("a file holds at most {} bodies of a species", u32::MAX))
        })?;
    }
    let time = header.time.unwrap_or(0.0);
    let group = new_group(file, "Header")?;
    put_array(&group, "NumPart_ThisFile", &counts)?;
    put_array(&group, "NumPart_Total", &counts)?;
    put_array(&group, "MassTable", &[0.0; 6])?;
    put(&group, "NumFilesPerSnapshot", 1i32)?;
    put(&group, "Time", time)?;
    put(&group, "BoxSize", box_size(bodies.positions()))?;
    // Both readers take a file without units to be in galactic ones, so its time must be too.
    if let Some(assumed) = scale.or(Units::GALACTIC.scale()) {
        put(&group, "Time_GYR", time * (assumed.time / (1e9 * YEAR)))?;
    }
    if let Some(scale) = scale {
        let [length, mass, speed] = in_cgs(scale);
        let group = new_group(file, "Units")?;
        put(&group, "UnitLength_in_cm", length)?;
        put(&group, "UnitMass_in_g", mass)?;
        put(&group, "UnitVelocity_in_cm_per_s", speed)?;
        put(&group, "UnitTime_in_s", scale.time)?;
        // Without this yt ignores /Units.
        put(&*new_group(file, "Config")?, "AMR", 1i32)?;
    }
    for (kind, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        let group = new_group(file, &group_name(kind))?;
        let rows = Selection { indices: members(bodies.species(), kind), count: count as usize };
        let positions = rows.vectors(&group, POSITIONS[0], bodies.positions())?;
        let velocities = rows.vectors(&group, VELOCITIES[0], bodies.velocities())?;
        let masses = rows.values(&group, MASSES[0], bodies.masses())?;
        let ids = rows.values(&group, IDS[0], bodies.ids())?;
        if let Some([length, mass, speed]) = scale.map(in_cgs) {
            describe(&positions, "U_L", length)?;
            describe(&velocities, "U_V", speed)?;
            describe(&masses, "U_M", mass)?;
            describe(&ids, "id", 1.0)?;
        }
    }
    labels::write(&own::write_header(file, header)?, bodies, header.has_softening)
}

/// With 0, yt fits its domain to the bodies, which fails only if they have no extent along an axis.
fn box_size(positions: Vec3Span<'_>) -> f64 {
    let axes = positions.components();
    if !axes.iter().any(|axis| axis.iter().all(|value| *value == axis[0])) {
        return 0.0;
    }
    let largest = axes.into_iter().flatten().fold(0.0, |largest, value| value.abs().max(largest));
    if largest > 0.0 { 1e3 * largest } else { 1.0 }
}

/// States a dataset's unit the way pynbody looks for it.
fn describe(dataset: &Dataset, unit: &str, in_cgs: f64) -> hdf5::Result<()> {
    let unit = FixedAscii::<4>::from_ascii(unit).map_err(|error| error.to_string())?;
    put(dataset, "VarDescription", unit)?;
    put(dataset, "CGSConversionFactor", in_cgs)?;
    put(dataset, "aexp-scale-exponent", 0.0)?;
    put(dataset, "h-scale-exponent", 0.0)
}

/// Some of the bodies, which are gathered a batch at a time so that no array is copied whole.
struct Selection<I> {
    indices: I,
    count: usize,
}

impl<I: Iterator<Item = usize> + Clone> Selection<I> {
    fn values<T: H5Type + Copy>(
        &self,
        group: &Group,
        name: &str,
        all: &[T],
    ) -> hdf5::Result<Dataset> {
        let dataset = new_dataset::<T>(group, name, &[self.count])?;
        let (mut indices, mut buffer) = (self.indices.clone(), Vec::new());
        for batch in batches(0..self.count, 0) {
            buffer.clear();
            buffer.extend(indices.by_ref().take(batch.len()).map(|i| all[i]));
            dataset.write_slice(&buffer[..], batch)?;
        }
        Ok(dataset)
    }

    fn vectors(&self, group: &Group, name: &str, all: Vec3Span<'_>) -> hdf5::Result<Dataset> {
        let dataset = new_dataset::<f64>(group, name, &[self.count, 3])?;
        let (mut indices, mut buffer) = (self.indices.clone(), Vec::<[f64; 3]>::new());
        for batch in batches(0..self.count, 0) {
            buffer.clear();
            buffer.extend(
                indices.by_ref().take(batch.len()).map(|i| all.components().map(|axis| axis[i])),
            );
            dataset.write_slice(ArrayView2::from(&buffer[..]), (batch, ..))?;
        }
        Ok(dataset)
    }
}
