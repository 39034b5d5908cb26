//! NEMO's snapshots, of which one file may hold many.

mod items;

use std::{collections::BTreeMap, fs::File, ops::Range, path::Path};

pub(super) use items::recognise;
use items::{Frame, Item};

use super::{
    Format, Header, Problem,
    binary::{MotionPlaces, MotionRows, for_each_row},
    like::unfit,
    moment,
    parts::{Part, Rows},
};
use crate::{Bodies, Vec3SpanMut, Vector3};

const CARTESIAN: u64 = 1;
const KNOWN: [&str; 7] =
    ["CoordSystem", "Mass", "PhaseSpace", "Position", "Velocity", "Key", "Eps"];

/// Opens the snapshot at `time`, or else the first.
pub(super) fn open(path: &Path, time: Option<f64>) -> Result<Part, Problem> {
    let file = File::open(path)?;
    let frames = items::frames(&file)?;
    if frames.is_empty() {
        let why = "the NEMO file holds no SnapShot with positions; give one that does";
        return Err(Problem::Unsupported(why.to_owned()));
    }
    let number = |items: &BTreeMap<String, Item>, tag| {
        items.get(tag).map_or(Ok(None), |item: &Item| item.number(&file))
    };
    let times: Vec<_> =
        frames.iter().map(|frame| number(&frame.parameters, "Time")).collect::<Result<_, _>>()?;
    let stated = Vec::from_iter(times.iter().map(|time| time.unwrap_or(0.0)));
    let index = time.map_or(Ok(0), |time| moment::find(&stated, time))?;
    let Frame { parameters, particles } = &frames[index];
    if number(particles, "CoordSystem")?.is_some_and(|code| code as u64 >> 16 != CARTESIAN) {
        let why = "the NEMO snapshot's coordinates are not Cartesian; convert them";
        return Err(Problem::Unsupported(why.to_owned()));
    }

    let promised = number(parameters, "Nobj")?;
    let reader = Reader::new(file, &frames[..=index], promised)?;
    let mut notices = Vec::from_iter(moment::notice_of_others(&stated, time));
    let unread = particles.keys().map(String::as_str).filter(|tag| !KNOWN.contains(tag));
    if let unread @ [_, ..] = &Vec::from_iter(unread)[..] {
        notices.push(format!("these items are not read: {}", unread.join(", ")));
    }
    if reader.velocities.is_none() {
        notices.push("there are no velocities, so the bodies are at rest".to_owned());
    }
    let header = Header {
        format: Format::Nemo,
        count: reader.masses.shape[0],
        time: times[index],
        epochs: Some(frames.len()),
        has_softening: reader.softenings.is_some(),
        ..Header::default()
    };
    Ok(Part { header, files: 1, notices, rows: Box::new(reader) })
}

/// An array with a row for each body, and which of each row's vectors is meant.
type Vectors = (Item, usize);

struct Reader {
    file: File,
    time: Option<Item>,
    masses: Item,
    positions: Vectors,
    velocities: Option<Vectors>,
    ids: Option<Item>,
    softenings: Option<Item>,
}

impl Reader {
    /// The reader of the last of `frames`. Programs write what does not change only in the first.
    fn new(file: File, frames: &[Frame], promised: Option<f64>) -> Result<Self, Problem> {
        let lasting = |tag| frames.iter().rev().find_map(|frame| frame.particles.get(tag));
        let own = |tag| frames.last().and_then(|frame| frame.particles.get(tag));
        let missing =
            |what| Problem::Unsupported(format!("the NEMO snapshot has no {what}; add that"));
        let count = promised.ok_or_else(|| missing("Nobj"))? as usize;
        let checked = |item: Option<&Item>, tag: &str, rows: &[&[usize]]| {
            let Some(item) = item else { return Ok(None) };
            let is_usable = if tag == "Key" { item.is_integer() } else { item.is_real() };
            match item.shape.split_first() {
                _ if !is_usable => Err(Problem::Unsupported(format!(
                    "{tag} is of a type that Orrery does not read; write numbers of 4 or 8 bytes"
                ))),
                Some((&length, row)) if length == count && rows.contains(&row) => {
                    Ok(Some(item.clone()))
                }
                _ => Err(Problem::Malformed(format!(
                    "{tag} has the shape {:?}, but Nobj promises {count} bodies; make them agree",
                    item.shape
                ))),
            }
        };
        let vectors = |tag, place| -> Result<_, Problem> {
            let phase = checked(own("PhaseSpace"), "PhaseSpace", &[&[2, 3], &[2, 2]])?;
            let alone = checked(own(tag), tag, &[&[3], &[2]])?;
            Ok(phase.map(|item| (item, place)).or(alone.map(|item| (item, 0))))
        };
        let time = frames.last().and_then(|frame| frame.parameters.get("Time"));
        Ok(Self {
            time: time.filter(|time| time.is_real() && time.shape.is_empty()).cloned(),
            masses: checked(lasting("Mass"), "Mass", &[&[]])?.ok_or_else(|| missing("Mass"))?,
            positions: vectors("Position", 0)?.ok_or_else(|| missing("Position"))?,
            velocities: vectors("Velocity", 1)?,
            ids: checked(lasting("Key"), "Key", &[&[]])?,
            softenings: checked(lasting("Eps"), "Eps", &[&[]])?,
            file,
        })
    }

    /// Hands `take` each of `rows`, counted from 0, with its bytes in `item`.
    fn scan(
        &self,
        item: &Item,
        rows: &Range<usize>,
        take: impl FnMut(usize, &[u8]),
    ) -> std::io::Result<()> {
        let row_bytes = item.row_bytes();
        let offset = item.offset + (rows.start * row_bytes) as u64;
        for_each_row(&self.file, offset, row_bytes, 0..rows.len(), take)
    }

    fn reals(&self, item: &Item, rows: &Range<usize>, values: &mut [f64]) -> std::io::Result<()> {
        self.scan(item, rows, |i, bytes| values[i] = item.order.real(bytes))
    }

    fn vectors(
        &self,
        (item, place): &Vectors,
        rows: &Range<usize>,
        mut vectors: Vec3SpanMut<'_>,
    ) -> std::io::Result<()> {
        let axes = item.shape[item.shape.len() - 1];
        self.scan(item, rows, |i, bytes| {
            let mut values = bytes.chunks_exact(item.width).skip(place * axes).take(axes);
            let next = |_, _| values.next().map_or(0.0, |bytes| item.order.real(bytes));
            vectors.set(i, Vector3::from_fn(next));
        })
    }
}

impl Rows for Reader {
    // NEMO's snapshots are never split, so the rows begin at 0 in `bodies`.
    fn fill(&mut self, rows: Range<usize>, bodies: &mut Bodies, _: usize) -> Result<(), Problem> {
        self.reals(&self.masses, &rows, bodies.masses_mut())?;
        self.vectors(&self.positions, &rows, bodies.positions_mut())?;
        if let Some(velocities) = &self.velocities {
            self.vectors(velocities, &rows, bodies.velocities_mut())?;
        }
        if let Some(softenings) = &self.softenings {
            self.reals(softenings, &rows, bodies.softenings_mut())?;
        }
        if let Some(ids) = &self.ids {
            self.scan(ids, &rows, |i, bytes| bodies.ids_mut()[i] = ids.order.integer(bytes))?;
        }
        Ok(())
    }

    fn motion_places(&self) -> Result<MotionPlaces, Problem> {
        let is_in_space = |(item, _): &&Vectors| item.shape.last() == Some(&3);
        let (positions, velocities) = (Some(&self.positions).filter(is_in_space))
            .zip(self.velocities.as_ref().filter(is_in_space))
            .ok_or_else(|| {
                unfit("there is no room for positions and velocities in three dimensions")
            })?;
        let bytes =
            |(item, place): &Vectors| Some(3 * item.width * place..3 * item.width * (place + 1));
        let rows = |(item, _): &Vectors| MotionRows {
            offset: item.offset,
            row_bytes: item.row_bytes(),
            bodies: 0..item.shape[0],
            position: None,
            velocity: None,
        };
        let tables = vec![
            MotionRows { position: bytes(positions), ..rows(positions) },
            MotionRows { velocity: bytes(velocities), ..rows(velocities) },
        ];
        let time = self.time.as_ref().map(|time| (time.offset, time.width));
        Ok(MotionPlaces { order: positions.0.order, time, tables })
    }
}
