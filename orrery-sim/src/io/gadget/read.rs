use std::{fs::File, ops::Range, path::Path};

use super::head::Head;
use crate::{
    Bodies, Species, Vec3SpanMut, Vector3,
    io::{
        Format, Header, Problem,
        binary::{ByteOrder, MotionPlaces, MotionRows, bytes_at, for_each_row},
        like::unfit,
        parts::{Overlap, Part, Rows, overlaps},
    },
};

/// The length that stands before and after each record takes this many bytes.
const MARKER: u64 = 4;
const LABEL_BYTES: u64 = 8;

/// The byte order of a GADGET file that begins with `start`, and whether it has labels.
pub(in crate::io) fn recognise(start: &[u8]) -> Option<(ByteOrder, bool)> {
    let marker = start.get(..4)?;
    ByteOrder::BOTH.into_iter().find_map(|order| {
        let length = order.integer(marker);
        let labelled = length == LABEL_BYTES && start[4..].starts_with(b"HEAD");
        // A tipsy file's time may begin like the first marker, but lacks the second.
        let closing = start.get(4 + length as usize..8 + length as usize);
        let plain = Head::may_have(length) && closing.is_none_or(|bytes| bytes == marker);
        (labelled || plain).then_some((order, labelled))
    })
}

pub(in crate::io) fn open(path: &Path) -> Result<Part, Problem> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size < 2 * MARKER {
        return Err(Problem::CutOff("it ends within the GADGET header".to_owned()));
    }
    let (order, labelled) = recognise(&bytes_at::<8>(&file, 0)?).ok_or_else(|| {
        Problem::Malformed("this is not a GADGET file like the others".to_owned())
    })?;
    let mut blocks = Blocks::list(&file, size, order, labelled)?;

    let head = blocks.take("HEAD").filter(|head| Head::may_have(head.bytes)).ok_or_else(|| {
        let why =
            "the header is neither GADGET-2's nor GADGET-4's; have the code write HDF5 instead";
        Problem::Unsupported(why.to_owned())
    })?;
    let mut bytes = Vec::new();
    for_each_row(&file, head.offset, head.bytes as usize, 0..1, |_, row| bytes.extend(row))?;
    let Head { counts, shared_masses, time, cosmology, box_size, files } =
        Head::parse(&bytes, order);
    let count = counts.iter().sum();
    let listed_masses = (0..6).filter(|&k| shared_masses[k] == 0.0).map(|k| counts[k]).sum();

    let reader = Reader {
        time_offset: head.offset + Head::time_offset(bytes.len()) as u64,
        positions: blocks.array("POS", count, 3, true)?,
        velocities: blocks.array("VEL", count, 3, !labelled)?,
        ids: blocks.array("ID", count, 1, !labelled)?,
        masses: blocks.array("MASS", listed_masses, 1, true)?,
        file,
        order,
        counts,
        shared_masses,
    };
    let mut notices = Vec::from_iter(blocks.notice_of_unread());
    if count > 0 && reader.velocities.is_none() {
        notices.push("there is no VEL block, so the bodies are at rest".to_owned());
    }
    let box_size = (cosmology.is_some() && box_size > 0.0).then_some([box_size; 3]);
    let header = Header {
        format: Format::Gadget,
        count,
        time: Some(time),
        cosmological: cosmology.is_some(),
        cosmology,
        periodic: box_size.is_some(),
        box_size,
        collisionless: true,
        ..Header::default()
    };
    Ok(Part { header, files, notices, rows: Box::new(reader) })
}

/// Where a record's content is.
struct Block {
    label: Option<String>,
    offset: u64,
    bytes: u64,
}

/// The blocks of a file that have not been taken yet.
struct Blocks(Vec<Block>);

impl Blocks {
    /// Steps through every record, which shows whether the file is whole.
    fn list(file: &File, size: u64, order: ByteOrder, labelled: bool) -> Result<Self, Problem> {
        let (mut blocks, mut label, mut start) = (Vec::new(), None, 0);
        while start < size || label.is_some() {
            let marker = |at: u64| {
                if at + MARKER > size {
                    let place =
                        format!("it has {size} bytes, and the record at byte {start} needs more");
                    return Err(Problem::CutOff(place));
                }
                Ok(order.integer(&bytes_at::<4>(file, at)?))
            };
            let (offset, bytes) = (start + MARKER, marker(start)?);
            let is_label = labelled && label.is_none();
            if marker(offset + bytes)? != bytes || (is_label && bytes != LABEL_BYTES) {
                return Err(Problem::Malformed(format!(
                    "the GADGET record at byte {start} is damaged; copy or write the file again"
                )));
            }
            if is_label {
                label = Some(bytes_at::<4>(file, offset)?.trim_ascii().escape_ascii().to_string());
            } else if let label = label.take()
                && bytes > 0
            {
                blocks.push(Block { label, offset, bytes });
            }
            start = offset + bytes + MARKER;
        }
        Ok(Self(blocks))
    }

    /// The block with this label or, in format 1, the next one.
    fn take(&mut self, label: &str) -> Option<Block> {
        let is_wanted = |block: &Block| block.label.as_ref().is_none_or(|own| own == label);
        self.0.iter().position(is_wanted).map(|index| self.0.remove(index))
    }

    /// Takes the block that holds `each` numbers for each of `count` bodies.
    fn array(
        &mut self,
        label: &str,
        count: usize,
        each: u64,
        needed: bool,
    ) -> Result<Option<Array>, Problem> {
        if count == 0 {
            return Ok(None);
        }
        let Some(Block { offset, bytes, .. }) = self.take(label) else {
            let missing = Problem::CutOff(format!("it has no {label} block"));
            return if needed { Err(missing) } else { Ok(None) };
        };
        let width = [4, 8].into_iter().find(|&width| width as u64 * each * count as u64 == bytes);
        width.map(|width| Some(Array { offset, width })).ok_or_else(|| {
            Problem::Malformed(format!(
                "the header promises {count} bodies in the {label} block, which has {bytes} bytes; correct the header"
            ))
        })
    }

    fn notice_of_unread(&self) -> Option<String> {
        let labels: Vec<_> = self.0.iter().filter_map(|block| block.label.as_deref()).collect();
        match (self.0.is_empty(), labels.is_empty()) {
            (true, _) => None,
            (_, true) => {
                Some("the further blocks, such as gas properties, are not read".to_owned())
            }
            (_, false) => Some(format!("these blocks are not read: {}", labels.join(", "))),
        }
    }
}

/// A block of numbers that are each `width` bytes long.
#[derive(Clone, Copy)]
struct Array {
    offset: u64,
    width: usize,
}

struct Reader {
    file: File,
    order: ByteOrder,
    time_offset: u64,
    counts: [usize; 6],
    shared_masses: [f64; 6],
    positions: Option<Array>,
    velocities: Option<Array>,
    ids: Option<Array>,
    masses: Option<Array>,
}

impl Reader {
    /// Hands `take` each index in `at`, with the `each` numbers of a body from `first` on.
    fn scan(
        &self,
        array: Option<Array>,
        each: usize,
        first: usize,
        at: Range<usize>,
        take: impl FnMut(usize, &[u8]),
    ) -> std::io::Result<()> {
        let Some(Array { offset, width }) = array else { return Ok(()) };
        for_each_row(&self.file, offset + (first * each * width) as u64, each * width, at, take)
    }

    fn vectors(
        &self,
        array: Option<Array>,
        first: usize,
        at: Range<usize>,
        mut vectors: Vec3SpanMut<'_>,
    ) -> std::io::Result<()> {
        self.scan(array, 3, first, at, |index, row| {
            let width = row.len() / 3;
            vectors.set(
                index,
                Vector3::from_fn(|axis, _| self.order.real(&row[axis * width..][..width])),
            );
        })
    }
}

impl Rows for Reader {
    fn has_ids(&self) -> bool {
        self.ids.is_some()
    }

    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, at: usize) -> Result<(), Problem> {
        let all = at..at + rows.len();
        self.vectors(self.positions, rows.start, all.clone(), bodies.positions_mut())?;
        self.vectors(self.velocities, rows.start, all.clone(), bodies.velocities_mut())?;
        let ids = bodies.ids_mut();
        self.scan(self.ids, 1, rows.start, all, |index, id| ids[index] = self.order.integer(id))?;
        for Overlap { run: kind, rows, at } in overlaps(&self.counts, rows, at) {
            bodies.species_mut()[at.clone()].fill(Species::ALL[kind]);
            let masses = bodies.masses_mut();
            if self.shared_masses[kind] != 0.0 {
                masses[at].fill(self.shared_masses[kind]);
                continue;
            }
            let listed = (0..kind).filter(|&earlier| self.shared_masses[earlier] == 0.0);
            let first = listed.map(|earlier| self.counts[earlier]).sum::<usize>() + rows.start;
            self.scan(self.masses, 1, first, at, |index, mass| {
                masses[index] = self.order.real(mass)
            })?;
        }
        Ok(())
    }

    fn motion_places(&self) -> Result<MotionPlaces, Problem> {
        let (positions, velocities) = self
            .positions
            .zip(self.velocities)
            .ok_or_else(|| unfit("there is no VEL block to put the velocities in"))?;
        let rows = |Array { offset, width }| MotionRows {
            offset,
            row_bytes: 3 * width,
            bodies: 0..self.counts.iter().sum(),
            position: None,
            velocity: None,
        };
        let tables = vec![
            MotionRows { position: Some(0..3 * positions.width), ..rows(positions) },
            MotionRows { velocity: Some(0..3 * velocities.width), ..rows(velocities) },
        ];
        Ok(MotionPlaces { order: self.order, time: Some((self.time_offset, 8)), tables })
    }
}
