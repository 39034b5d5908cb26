//! The part of Orrery's files that other programs read. Each attribute here is one that pynbody or
//! yt needs, and some that GADGET writes are left out because they mislead one of the two.

use std::path::Path;

use hdf5::{Dataset, types::FixedAscii};

use super::{
    attributes::{put, put_array},
    file::{Draft, create},
    labels, own,
    particles::{IDS, MASSES, POSITIONS, VELOCITIES, group_name},
    spread::{Spread, count_of},
};
use crate::{
    Bodies, Scale, Units, Vec3Span,
    constants::YEAR,
    io::{Error, Header, Problem, RunFolder, error::InFile},
    ranks::Ranks,
};

pub(in crate::io) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<(), Error> {
    let box_size = box_size(bodies.positions(), &Ranks::alone());
    create(path, |draft| write_groups(draft, header, bodies, box_size, None))
}

/// The snapshot that a file is a part of.
#[derive(Clone, Copy)]
struct Whole {
    files: usize,
    counts: [u64; 6],
}

/// Writes each rank's slice of the `bodies` as a part of the snapshot that is known as `path`.
///
/// The first part comes last, so a snapshot that has it is whole.
pub(crate) fn write_slices(
    path: &Path,
    header: &Header,
    bodies: &Bodies,
    ranks: &Ranks,
) -> Result<(), Error> {
    ranks.validate(bodies).in_file(path)?;
    let counts: [u64; 6] = std::array::from_fn(|kind| count_of(bodies.species(), kind) as u64);
    let counts = ranks.reduce(counts, |a, b| std::array::from_fn(|kind| a[kind] + b[kind]));
    let (own, files) = ranks.place_of(usize::from(!bodies.is_empty()));
    let (box_size, whole) =
        (box_size(bodies.positions(), ranks), (files > 1).then_some(Whole { files, counts }));
    let path = if files > 1 { &RunFolder::part_path(path, own.start) } else { path };
    for parts in [1..files, 0..1] {
        if !own.is_empty() && parts.contains(&own.start) {
            create(path, |draft| write_groups(draft, header, bodies, box_size, whole))?;
        }
        ranks.wait();
    }
    Ok(())
}

/// The units of length, mass and velocity in cgs.
fn in_cgs(Scale { length, mass, time }: Scale) -> [f64; 3] {
    [length * 1e2, mass * 1e3, length * 1e2 / time]
}

fn write_groups(
    draft: &Draft<'_>,
    header: &Header,
    bodies: &Bodies,
    box_size: f64,
    whole: Option<Whole>,
) -> Result<(), Problem> {
    let scale = header.units.and_then(|units| units.scale());
    let spreads = [0, 1, 2, 3, 4, 5].map(|kind| Spread::of_kind(bodies.species(), kind, 0));
    let mut counts = [0u32; 6];
    for (spread, count) in spreads.iter().zip(&mut counts) {
        *count = spread.rows().try_into().map_err(|_| {
            Problem::Unsupported(format!("a file holds at most {} bodies of a species", u32::MAX))
        })?;
    }
    let time = header.time.unwrap_or(0.0);
    let group = draft.group("Header")?;
    put_array(&group, "NumPart_ThisFile", &counts)?;
    match whole {
        // As in GADGET-4, these may pass 32 bits.
        Some(whole) => put_array(&group, "NumPart_Total", &whole.counts)?,
        None => put_array(&group, "NumPart_Total", &counts)?,
    }
    put_array(&group, "MassTable", &[0.0; 6])?;
    put(&group, "NumFilesPerSnapshot", whole.map_or(1, |whole| whole.files as i32))?;
    put(&group, "Time", time)?;
    let longest_side = header.box_size.map(|[x, y, z]| x.max(y).max(z));
    put(&group, "BoxSize", longest_side.unwrap_or(box_size))?;
    // With these, both readers apply GADGET's factors of a and h, which SWIFT's numbers do not have.
    let cosmology = header.cosmology.filter(|it| {
        header.is_time_the_scale_factor() && it.parameters().iter().all(|it| it.1.is_some())
    });
    if let Some(cosmology) = &cosmology {
        put(&group, "Redshift", cosmology.redshift())?;
        own::put_parameters(&group, cosmology)?;
    } else if let Some(assumed) = scale.or(Units::GALACTIC.scale()) {
        // Both readers take a file without units to be in galactic ones, so its time must be too.
        put(&group, "Time_GYR", time * (assumed.time / (1e9 * YEAR)))?;
    }
    if let Some(scale) = scale {
        let [length, mass, speed] = in_cgs(scale);
        let group = draft.group("Units")?;
        put(&group, "UnitLength_in_cm", length)?;
        put(&group, "UnitMass_in_g", mass)?;
        put(&group, "UnitVelocity_in_cm_per_s", speed)?;
        put(&group, "UnitTime_in_s", scale.time)?;
        // Without this yt ignores /Units.
        put(&*draft.group("Config")?, "AMR", 1i32)?;
    }
    for (kind, spread) in spreads.iter().enumerate().filter(|(_, spread)| spread.rows() > 0) {
        let (group, count) = (draft.group(&group_name(kind))?, spread.rows());
        let positions = draft.room::<f64>(&group, POSITIONS[0], &[count, 3])?;
        let velocities = draft.room::<f64>(&group, VELOCITIES[0], &[count, 3])?;
        let masses = draft.room::<f64>(&group, MASSES[0], &[count])?;
        let ids = draft.room::<u64>(&group, IDS[0], &[count])?;
        positions.gather_vectors(spread, bodies.positions())?;
        velocities.gather_vectors(spread, bodies.velocities())?;
        masses.gather(spread, bodies.masses())?;
        ids.gather(spread, bodies.ids())?;
        if let Some([length, mass, speed]) = scale.map(in_cgs) {
            let powers = |of_a_and_h| if cosmology.is_some() { of_a_and_h } else { [0.0; 2] };
            describe(&positions.dataset, "U_L", length, powers([1.0, -1.0]))?;
            describe(&velocities.dataset, "U_V", speed, powers([0.5, 0.0]))?;
            describe(&masses.dataset, "U_M", mass, powers([0.0, -1.0]))?;
            describe(&ids.dataset, "id", 1.0, [0.0; 2])?;
        }
    }
    labels::write(
        draft,
        &own::write_header(draft, header, whole.is_some())?,
        bodies,
        header.has_softening,
    )
}

/// With 0, yt fits its domain to the bodies, which fails only if they have no extent along an axis.
fn box_size(positions: Vec3Span<'_>, ranks: &Ranks) -> f64 {
    let axes = positions.components();
    let has_extent = |axis: &&[f64]| {
        let first = ranks.first_some(axis.first().copied());
        ranks.any(axis.iter().any(|&value| Some(value) != first))
    };
    if axes.iter().all(has_extent) {
        return 0.0;
    }
    let largest = axes.into_iter().flatten().fold(0.0, |largest, value| value.abs().max(largest));
    let largest = ranks.reduce(largest, f64::max);
    if largest > 0.0 { 1e3 * largest } else { 1.0 }
}

/// States a dataset's unit the way pynbody looks for it.
fn describe(dataset: &Dataset, unit: &str, in_cgs: f64, [a, h]: [f64; 2]) -> hdf5::Result<()> {
    let unit = FixedAscii::<4>::from_ascii(unit).map_err(|error| error.to_string())?;
    put(dataset, "VarDescription", unit)?;
    put(dataset, "CGSConversionFactor", in_cgs)?;
    put(dataset, "aexp-scale-exponent", a)?;
    put(dataset, "h-scale-exponent", h)
}
