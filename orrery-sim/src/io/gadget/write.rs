use std::{
    io::{self, Write},
    path::Path,
};

use bytemuck::{NoUninit, bytes_of};

use super::{HEADER_BYTES, field};
use crate::{
    Bodies, Species,
    io::{
        Error, Header, Problem,
        error::InFile,
        losses::{Losses, single_precision},
        write_atomically,
    },
};

/// A record's length must fit its marker, which GADGET reads as signed.
const MOST_BODIES: usize = i32::MAX as usize / 12;

/// Writes format 1, little-endian and in single precision: what every build of GADGET reads.
pub(in crate::io) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<Losses, Error> {
    if bodies.len() > MOST_BODIES {
        let message = format!("a GADGET file holds at most {MOST_BODIES} bodies; write .hdf5");
        return Err(Error::new(path, Problem::Unsupported(message)));
    }
    let mut losses = Losses::of_fixed_records(header, bodies);
    single_precision(bodies, &mut losses).in_file(path)?;
    let mut order = Vec::from_iter(0..bodies.len());
    order.sort_by_key(|&i| bodies.species()[i]);

    let (masses, ids) = (bodies.masses(), bodies.ids());
    let (mut counts, mut shared_masses, mut listed) = ([0; 6], [0.0; 6], Vec::new());
    for members in order.chunk_by(|&a, &b| bodies.species()[a] == bodies.species()[b]) {
        let (kind, mass) = (bodies.species()[members[0]].index(), masses[members[0]]);
        counts[kind] = members.len();
        if mass > 0.0 && members.iter().all(|&i| masses[i] == mass) {
            shared_masses[kind] = mass;
        } else {
            listed.extend_from_slice(members);
        }
    }
    let gas = counts[Species::Gas.index()];
    let single = |value: f64| (value as f32).to_le_bytes();
    write_atomically(path, |file| {
        record(file, [head(header, counts, shared_masses)].into_iter())?;
        for vectors in [bodies.positions(), bodies.velocities()] {
            let [x, y, z] = vectors.components();
            record(file, order.iter().map(|&i| [single(x[i]), single(y[i]), single(z[i])]))?;
        }
        if ids.iter().all(|&id| u32::try_from(id).is_ok()) {
            record(file, order.iter().map(|&i| (ids[i] as u32).to_le_bytes()))?;
        } else {
            record(file, order.iter().map(|&i| ids[i].to_le_bytes()))?;
        }
        record(file, listed.iter().map(|&i| single(masses[i])))?;
        // GADGET requires the gas's internal energy, and replaces 0 by its initial temperature.
        record(file, (0..gas).map(|_| single(0.0)))
    })?;
    losses.drop_if(header.has_softening, "the softening lengths");
    losses.drop_if(header.periodic && cube(header).is_none(), "the periodic box");
    if header.cosmological {
        let is_whole = header.cosmology.is_some_and(|it| it.omega_matter.and(it.hubble).is_some());
        losses.change_if(!is_whole, "Omega0 and h are written as 1 where they are not known");
        losses.change_if(
            !header.is_time_the_scale_factor(),
            "the time becomes the scale factor, but the bodies' numbers do not get GADGET's factors of a and h",
        );
    }
    losses.change_if(!order.is_sorted(), "the bodies are sorted by species");
    losses.change_if(gas > 0, "the gas is given an internal energy of 0");
    Ok(losses)
}

fn head(header: &Header, counts: [usize; 6], shared_masses: [f64; 6]) -> [u8; HEADER_BYTES] {
    let mut head = [0; HEADER_BYTES];
    let mut put = |at: usize, bytes: &[u8]| head[at..at + bytes.len()].copy_from_slice(bytes);
    let counts = counts.map(|count| (count as u32).to_le_bytes());
    let time = header.cosmology.map(|it| it.scale_factor).or(header.time).unwrap_or(0.0);
    let cosmology = header.cosmology.unwrap_or_default();
    put(field::COUNTS, counts.as_flattened());
    put(field::TOTALS, counts.as_flattened());
    put(field::MASSES, shared_masses.map(f64::to_le_bytes).as_flattened());
    put(field::TIME, &time.to_le_bytes());
    put(field::FILES, &1u32.to_le_bytes());
    put(field::HUBBLE, &cosmology.hubble.unwrap_or(1.0).to_le_bytes());
    if header.cosmological {
        put(field::REDSHIFT, &(1.0 / time - 1.0).to_le_bytes());
        put(field::OMEGA_MATTER, &cosmology.omega_matter.unwrap_or(1.0).to_le_bytes());
        put(field::OMEGA_LAMBDA, &cosmology.omega_lambda.unwrap_or(0.0).to_le_bytes());
        put(field::BOX_SIZE, &cube(header).unwrap_or(0.0).to_le_bytes());
    }
    head
}

/// The side of the periodic box, if the format can state it: that of a cube in a comoving file.
fn cube(header: &Header) -> Option<f64> {
    header.box_size.filter(|&[x, y, z]| header.cosmological && x == y && y == z).map(|it| it[0])
}

/// Writes the `values` between two markers, or nothing if there are none.
fn record<T: NoUninit>(
    file: &mut impl Write,
    mut values: impl ExactSizeIterator<Item = T>,
) -> io::Result<()> {
    if values.len() == 0 {
        return Ok(());
    }
    let marker = ((size_of::<T>() * values.len()) as u32).to_le_bytes();
    file.write_all(&marker)?;
    values.try_for_each(|value| file.write_all(bytes_of(&value)))?;
    file.write_all(&marker)
}
