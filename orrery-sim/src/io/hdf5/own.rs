//! The group `/Orrery`, written and read.
//!
//! A snapshot's datasets there are in the caller's order. Each `/PartType<k>` lists its bodies in that
//! order too, so `Species` alone says where each row belongs.

use std::ops::Range;

use hdf5::{File, Group};

use super::{
    attributes::{find, number, numbers, put, put_array, text, to_stored},
    file::new_group,
    labels::Labels,
    particles::Particles,
    seal::{Seal, bytes_of},
};
use crate::{
    Bodies, Scale, Species, Units,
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

/// Creates the group, with its attributes.
pub(super) fn write_header(file: &File, header: &Header) -> Result<Group, Problem> {
    let group = new_group(file, GROUP)?;
    put(&group, "FormatVersion", FORMAT_VERSION)?;
    put(&group, "OrreryVersion", to_stored(env!("CARGO_PKG_VERSION"))?)?;
    put(&group, "HasTime", u8::from(header.time.is_some()))?;
    put(&group, "Cosmological", u8::from(header.cosmological))?;
    put(&group, "Periodic", u8::from(header.periodic))?;
    put(&group, "Collisionless", u8::from(header.collisionless))?;
    if let Some(units) = header.units {
        put(&group, "G", units.g())?;
        if let Some(Scale { length, mass, time }) = units.scale() {
            put_array(&group, "UnitsInSI", &[length, mass, time])?;
        }
    }
    if let Some(scene) = &header.scene {
        put(&group, "Scene", to_stored(scene)?)?;
    }
    Ok(group)
}

/// What [`write_header`] wrote.
pub(super) fn read_header(file: &File) -> Result<Header, Problem> {
    let own = |name| number(file, &[(GROUP, name)]);
    let flag = |name| own(name).map(|value| value.is_some_and(|value| value != 0.0));
    let version = own("FormatVersion")?.ok_or_else(|| inconsistent("FormatVersion"))?;
    if version > FORMAT_VERSION.into() {
        return Err(Problem::Unsupported(format!(
            "the file has format version {version}, and this Orrery reads up to {FORMAT_VERSION}; install a newer Orrery"
        )));
    }
    let scaled = match numbers(file, GROUP, "UnitsInSI")?[..] {
        [length, mass, time] => Units::new(Scale { length, mass, time })?,
        _ => Units::NBODY,
    };
    Ok(Header {
        time: if flag("HasTime")? { number(file, &[("Header", "Time")])? } else { None },
        units: own("G")?.map(|g| scaled.with_g(g)).transpose()?,
        cosmological: flag("Cosmological")?,
        periodic: flag("Periodic")?,
        collisionless: flag("Collisionless")?,
        scene: find(file, GROUP, "Scene").map(|scene| text(&scene)).transpose()?,
        ..Header::default()
    })
}

pub(super) fn inconsistent(what: &str) -> Problem {
    Problem::Malformed(format!(
        "{what} in /Orrery does not match the rest of the file; if you edited the file, delete /Orrery"
    ))
}

pub(super) fn open(file: File, seal: Seal) -> Result<Part, Problem> {
    let notices = Vec::from_iter(seal.notice_of_absence()?);
    let header = read_header(&file)?;
    let types = Particles::all(&file)?;
    let count = types.iter().fold(0, |sum, particles| particles.count.saturating_add(sum));
    let labels = Labels::open(&file.group(GROUP)?, count)?;
    let header = Header { count, has_softening: labels.has_softening(), ..header };
    Ok(Part { header, files: 1, notices, rows: Box::new(Reader { types, labels, seal }) })
}

struct Reader {
    types: Vec<Particles>,
    labels: Labels,
    seal: Seal,
}

impl Rows for Reader {
    // Orrery's snapshots are never split, so the rows begin at 0 in `bodies`.
    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, _: usize) -> Result<(), Problem> {
        let Self { types, labels, seal } = self;
        seal.check(bytes_of(&labels.species, 0..rows.end))?;
        let species = labels.species(rows.end)?;
        let (before, wanted) = species.split_at(rows.start);
        let share = |particles: &Particles| {
            let first = members(before, particles.kind).count();
            first..particles.count.min(first + members(wanted, particles.kind).count())
        };
        let shares = Vec::from_iter(types.iter().map(|particles| (particles, share(particles))));
        if shares.iter().map(|(_, rows)| rows.len()).sum::<usize>() != rows.len() {
            return Err(inconsistent("Species"));
        }

        let mut bytes = Vec::from_iter(labels.datasets().map(|all| bytes_of(all, rows.clone())));
        for (particles, rows) in &shares {
            bytes.extend(particles.datasets().map(|all| bytes_of(all, rows.clone())));
        }
        let read = || {
            for (particles, rows) in shares {
                particles.fill(rows, bodies, members(wanted, particles.kind))?;
            }
            bodies.species_mut().copy_from_slice(wanted);
            labels.fill(rows, bodies)
        };
        let (read, checked) =
            rayon::join(read, || bytes.into_iter().try_for_each(|bytes| seal.check(bytes)));
        checked.and(read)
    }
}
