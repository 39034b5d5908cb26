//! The group `/Orrery`, written and read.
//!
//! A snapshot's datasets there are in the caller's order. Each `/PartType<k>` lists its bodies in that
//! order too, so `Species` alone says where each row belongs.

use std::{ops::Range, sync::Arc};

use hdf5::{File, Group};

use super::{
    attributes::{find, number, numbers, put, put_array, text, to_stored},
    file::Draft,
    labels::Labels,
    particles::Particles,
    seal::Seal,
    spread::{Spread, count_of},
};
use crate::{
    Bodies, Scale, Units,
    io::{
        Cosmology, Header, Problem,
        parts::{Part, Rows},
    },
};

pub(super) const GROUP: &str = "Orrery";
/// Raised only when an older Orrery would misread the file; additions need no new version.
const FORMAT_VERSION: u32 = 1;
/// That of a snapshot's part, which an older Orrery would take for the whole.
const VERSION_OF_PARTS: u32 = 2;

/// Creates the group, with its attributes.
pub(super) fn write_header(
    draft: &Draft<'_>,
    header: &Header,
    is_part: bool,
) -> Result<Group, Problem> {
    let group = draft.group(GROUP)?;
    put(&group, "FormatVersion", if is_part { VERSION_OF_PARTS } else { FORMAT_VERSION })?;
    put(&group, "OrreryVersion", to_stored(env!("CARGO_PKG_VERSION"))?)?;
    put(&group, "HasTime", u8::from(header.time.is_some()))?;
    put(&group, "Cosmological", u8::from(header.cosmological))?;
    put(&group, "Periodic", u8::from(header.periodic))?;
    put(&group, "Collisionless", u8::from(header.collisionless))?;
    if let Some(sides) = header.box_size {
        put_array(&group, "BoxSize", &sides)?;
    }
    if let Some(cosmology) = header.cosmology {
        put(&group, "ScaleFactor", cosmology.scale_factor)?;
        put_parameters(&group, &cosmology)?;
    }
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

pub(super) fn put_parameters(group: &Group, cosmology: &Cosmology) -> hdf5::Result<()> {
    let mut stated = cosmology.parameters().into_iter().filter_map(|(name, it)| Some((name, it?)));
    stated.try_for_each(|(name, value)| put(group, name, value))
}

/// What [`write_header`] wrote.
pub(super) fn read_header(file: &File) -> Result<Header, Problem> {
    let own = |name| number(file, &[(GROUP, name)]);
    let flag = |name| own(name).map(|value| value.is_some_and(|value| value != 0.0));
    let version = own("FormatVersion")?.ok_or_else(|| inconsistent("FormatVersion"))?;
    if version > VERSION_OF_PARTS.into() {
        return Err(Problem::Unsupported(format!(
            "the file has format version {version}, and this Orrery reads up to {VERSION_OF_PARTS}; install a newer Orrery"
        )));
    }
    let scaled = match numbers(file, GROUP, "UnitsInSI")?[..] {
        [length, mass, time] => Units::new(Scale { length, mass, time })?,
        _ => Units::NBODY,
    };
    let [omega_matter, omega_lambda, hubble] =
        Cosmology::default().parameters().map(|it| own(it.0));
    let (omega_matter, omega_lambda, hubble) = (omega_matter?, omega_lambda?, hubble?);
    Ok(Header {
        cosmology: own("ScaleFactor")?.map(|scale_factor| Cosmology {
            scale_factor,
            omega_matter,
            omega_lambda,
            hubble,
        }),
        box_size: numbers(file, GROUP, "BoxSize")?.try_into().ok(),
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

pub(super) fn open(file: &File, seal: &Arc<Seal>) -> Result<Part, Problem> {
    let notices = Vec::from_iter(seal.notice_of_absence()?);
    let header = read_header(file)?;
    let types = Particles::all(file, seal)?;
    let count = types.iter().fold(0, |sum, particles| particles.count.saturating_add(sum));
    let labels = Labels::open(&file.group(GROUP)?, count, seal)?;
    let header = Header { count, has_softening: labels.has_softening(), ..header };
    let files = number(file, &[("Header", "NumFilesPerSnapshot")])?.unwrap_or(1.0) as usize;
    Ok(Part { header, files, notices, rows: Box::new(Reader { types, labels }) })
}

struct Reader {
    types: Vec<Particles>,
    labels: Labels,
}

impl Rows for Reader {
    fn has_ids(&self) -> bool {
        self.types.iter().all(Particles::has_ids)
    }

    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem> {
        let at = at..at + rows.len();
        let species = self.labels.species(0..rows.end)?;
        let (before, wanted) = species.split_at(rows.start);
        let mut filled = 0;
        for particles in &self.types {
            let first = count_of(before, particles.kind);
            let spread = Spread::of_kind(wanted, particles.kind, first);
            if first + spread.rows() <= particles.count {
                particles.fill(&spread, bodies, at.clone())?;
                filled += spread.rows();
            }
        }
        if filled != rows.len() {
            return Err(inconsistent("Species"));
        }
        bodies.species_mut()[at.clone()].copy_from_slice(wanted);
        self.labels.fill(rows, bodies, at)
    }
}
