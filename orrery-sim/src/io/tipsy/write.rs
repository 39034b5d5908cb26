use std::{io::Write, path::Path};

use super::{FAMILIES, SOFTENING_RATIO};
use crate::{
    Bodies, Species,
    io::{
        Error, Header, Problem,
        error::InFile,
        losses::{Losses, single_precision},
        write_atomically,
    },
};

fn family_of(species: Species) -> usize {
    species.index().min(2)
}

/// Writes "standard" tipsy, which is big-endian.
pub(in crate::io) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<Losses, Error> {
    let mut losses = Losses::of_fixed_records(header, bodies);
    single_precision(bodies, &mut losses).in_file(path)?;
    let total = i32::try_from(bodies.len())
        .map_err(|_| {
            Problem::Unsupported("there are too many bodies for tipsy; write .hdf5".to_owned())
        })
        .in_file(path)?;
    let species = bodies.species();
    let members = |family| (0..species.len()).filter(move |&i| family_of(species[i]) == family);
    let [gas, dark, stars] = [0, 1, 2].map(|family| members(family).count() as i32);
    let ([x, y, z], [vx, vy, vz]) =
        (bodies.positions().components(), bodies.velocities().components());
    let state = [bodies.masses(), x, y, z, vx, vy, vz];
    let single = |value: f64| (value as f32).to_be_bytes();
    write_atomically(path, |file| {
        file.write_all(&header.time.unwrap_or(0.0).to_be_bytes())?;
        file.write_all([total, 3, gas, dark, stars, 0].map(i32::to_be_bytes).as_flattened())?;
        for (index, family) in FAMILIES.iter().enumerate() {
            let mut record = [[0; 4]; 12];
            for i in members(index) {
                for (field, values) in record.iter_mut().zip(state) {
                    *field = single(values[i]);
                }
                record[family.softening] = single(bodies.softenings()[i] * SOFTENING_RATIO);
                file.write_all(record[..family.fields].as_flattened())?;
            }
        }
        Ok(())
    })?;
    let in_order = species.is_sorted_by_key(|&species| family_of(species));
    let merged = species.iter().any(|&species| FAMILIES[family_of(species)].species != species);
    losses.drop_if(!in_order || !bodies.ids().iter().copied().eq(1..=total as u64), "the ids");
    losses.drop_cosmos(header);
    losses.change_if(!in_order, "the bodies are sorted into gas, dark matter and stars");
    losses.change_if(merged, "disc, bulge and black-hole bodies become stars");
    Ok(losses)
}
