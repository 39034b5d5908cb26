use std::{fs::File, ops::Range, path::Path};

use super::{FAMILIES, Family, SOFTENING_RATIO};
use crate::{
    Bodies, Vector3,
    io::{
        Format, Header, Problem,
        binary::{ByteOrder, MotionPlaces, MotionRows, bytes_at, for_each_row},
        parts::{Overlap, Part, Rows, overlaps},
    },
};

const HEADER_BYTES: usize = 32;
/// Some programs leave out the four bytes that pad the header.
const UNPADDED_HEADER_BYTES: usize = 28;

/// The byte order of a tipsy file that begins with `start`, and its count of each family.
pub(in crate::io) fn recognise(start: &[u8]) -> Option<(ByteOrder, [usize; 3])> {
    let numbers = start.get(8..UNPADDED_HEADER_BYTES)?;
    ByteOrder::BOTH.into_iter().find_map(|order| {
        let [total, dimensions, gas, dark, stars] =
            std::array::from_fn(|k| order.integer(&numbers[4 * k..][..4]));
        let counts = [gas, dark, stars].map(|count| count as usize);
        (dimensions == 3 && total == gas + dark + stars).then_some((order, counts))
    })
}

/// The bytes that the first families take, which have these `counts`.
fn bytes_of(counts: &[usize]) -> u64 {
    counts
        .iter()
        .zip(&FAMILIES)
        .map(|(&count, family)| 4 * count as u64 * family.fields as u64)
        .sum()
}

pub(in crate::io) fn open(path: &Path) -> Result<Part, Problem> {
    let file = File::open(path)?;
    let head = bytes_at::<UNPADDED_HEADER_BYTES>(&file, 0)?;
    let (order, counts) = recognise(&head)
        .ok_or_else(|| Problem::Malformed("this is not a tipsy file".to_owned()))?;
    let (size, needed) = (file.metadata()?.len(), HEADER_BYTES as u64 + bytes_of(&counts));
    let sizes = format!("it has {size} bytes, and its tipsy header promises {needed}");
    if size < needed {
        return Err(Problem::CutOff(sizes));
    }
    if size > needed {
        let advice = "Orrery reads one snapshot in single precision from a tipsy file";
        return Err(Problem::Unsupported(format!("{sizes}; {advice}")));
    }
    let header = Header {
        format: Format::Tipsy,
        count: counts.iter().sum(),
        time: Some(order.real(&head[..8])),
        collisionless: true,
        ..Header::default()
    };
    let reader = Reader { file, order, counts };
    let header = Header { has_softening: reader.has_softening()?, ..header };
    let notices =
        vec!["tipsy's potentials, metals, ages and gas properties are not read".to_owned()];
    Ok(Part { header, files: 1, notices, rows: Box::new(reader) })
}

struct Reader {
    file: File,
    order: ByteOrder,
    counts: [usize; 3],
}

impl Reader {
    fn offset(&self, family: usize, row: usize) -> u64 {
        HEADER_BYTES as u64
            + bytes_of(&self.counts[..family])
            + (4 * FAMILIES[family].fields * row) as u64
    }

    /// Whether each family's first record has a softening. Many programs write 0 there, and Bonsai
    /// writes part of an id, which as a real number is subnormal.
    fn has_softening(&self) -> Result<bool, Problem> {
        for family in (0..3).filter(|&family| self.counts[family] > 0) {
            let at = self.offset(family, 0) + 4 * FAMILIES[family].softening as u64;
            let length = self.order.real(&bytes_at::<4>(&self.file, at)?) as f32;
            if !(length.is_normal() && length > 0.0) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Rows for Reader {
    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem> {
        for Overlap { run, rows, at } in overlaps(&self.counts, rows, at) {
            let Family { species, fields, softening } = FAMILIES[run];
            bodies.species_mut()[at.clone()].fill(species);
            for_each_row(&self.file, self.offset(run, rows.start), 4 * fields, at, |i, row| {
                let field = |k: usize| self.order.real(&row[4 * k..][..4]);
                bodies.masses_mut()[i] = field(0);
                bodies.positions_mut().set(i, Vector3::new(field(1), field(2), field(3)));
                bodies.velocities_mut().set(i, Vector3::new(field(4), field(5), field(6)));
                bodies.softenings_mut()[i] = field(softening) / SOFTENING_RATIO;
            })?;
        }
        Ok(())
    }

    fn motion_places(&self) -> Result<MotionPlaces, Problem> {
        let rows = |Overlap { run, at, .. }| MotionRows {
            offset: self.offset(run, 0),
            row_bytes: 4 * FAMILIES[run].fields,
            bodies: at,
            position: Some(4..16),
            velocity: Some(16..28),
        };
        let families = overlaps(&self.counts, 0..self.counts.iter().sum(), 0);
        let tables = families.into_iter().map(rows).collect();
        Ok(MotionPlaces { order: self.order, time: Some((0, 8)), tables })
    }
}
