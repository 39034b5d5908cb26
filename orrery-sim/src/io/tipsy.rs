//! The tipsy format: a header, then fixed records of `f32` for gas, dark matter and stars.

use std::{fs::File, io::Write, ops::Range, path::Path};

use super::{
    Error, Format, Header, Problem,
    binary::{ByteOrder, bytes_at, edit_each_row, for_each_row},
    error::InFile,
    losses::{Losses, single_precision},
    parts::{Overlap, Part, Rows, overlaps},
    write_atomically,
};
use crate::{Bodies, Species, Vector3};

const HEADER_BYTES: usize = 32;
/// Some programs leave out the four bytes that pad the header.
const UNPADDED_HEADER_BYTES: usize = 28;
/// Tipsy's spline is Newtonian beyond 2 of its lengths, and Orrery's beyond 2.8 of its own.
const SOFTENING_RATIO: f64 = 1.4;

/// A kind of record. Each begins with the mass, the position and the velocity.
struct Family {
    species: Species,
    fields: usize,
    /// The field that holds the softening. Gasoline and ChaNGa keep the gas's under `hsmooth`.
    softening: usize,
}

const FAMILIES: [Family; 3] = [
    Family { species: Species::Gas, fields: 12, softening: 9 },
    Family { species: Species::Halo, fields: 9, softening: 7 },
    Family { species: Species::Stars, fields: 11, softening: 9 },
];

fn family_of(species: Species) -> usize {
    species.index().min(2)
}

/// The byte order of a tipsy file that begins with `start`, and its count of each family.
pub(super) fn recognise(start: &[u8]) -> Option<(ByteOrder, [usize; 3])> {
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

pub(super) fn open(path: &Path) -> Result<Part, Problem> {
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

    fn replace_motion(
        &self,
        copy: &Path,
        time: Option<f64>,
        bodies: &Bodies,
    ) -> Result<(), Problem> {
        let (file, order) = (File::options().read(true).write(true).open(copy)?, self.order);
        if let Some(time) = time {
            edit_each_row(&file, 0, 8, 0..1, |_, bytes| order.put_reals(&[time], bytes))?;
        }
        for Overlap { run, at, .. } in overlaps(&self.counts, 0..bodies.len(), 0) {
            edit_each_row(&file, self.offset(run, 0), 4 * FAMILIES[run].fields, at, |i, row| {
                order.put_reals(bodies.positions().at(i).as_slice(), &mut row[4..16]);
                order.put_reals(bodies.velocities().at(i).as_slice(), &mut row[16..28]);
            })?;
        }
        Ok(())
    }
}

/// Writes "standard" tipsy, which is big-endian.
pub(super) fn write(path: &Path, header: &Header, bodies: &Bodies) -> Result<Losses, Error> {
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
