use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    FIRST, Motion, Stretch, TIMES, Trajectory, VECTORS, differ_only_in_motion, group_name,
};
use crate::{
    Bodies,
    io::{
        Error, Header, Problem,
        error::InFile,
        hdf5::{
            array::Room,
            attributes::put,
            file::{Draft, create},
            labels, own,
            particles::{IDS, MASSES},
        },
    },
};

/// Joining copies about this many bodies at a time.
const BATCH: usize = 1 << 14;

/// Outputs that are gathered in memory, to be written as one file.
#[derive(Default)]
pub(crate) struct Segment {
    stretches: Vec<(Stretch, Bodies, Motion)>,
    bytes: usize,
}

impl Segment {
    /// Adds the output that has this `number` in its run, and follows the one added last.
    pub fn push(&mut self, number: usize, time: f64, bodies: &Bodies) {
        let last = self.stretches.pop_if(|(_, earlier, _)| differ_only_in_motion(earlier, bodies));
        let (mut stretch, earlier, mut motion) = last.unwrap_or_else(|| {
            self.bytes += bodies.len() * Bodies::BYTES_EACH;
            (Stretch { first: number, times: Vec::new() }, bodies.clone(), Motion::default())
        });
        stretch.times.push(time);
        for (values, vectors) in motion.iter_mut().zip([bodies.positions(), bodies.velocities()]) {
            vectors.iter().for_each(|vector| values.extend_from_slice(vector.as_slice()));
        }
        self.bytes += (1 + 6 * bodies.len()) * size_of::<f64>();
        self.stretches.push((stretch, earlier, motion));
    }

    /// The number of the first output, if there is one.
    pub fn first(&self) -> Option<usize> {
        self.stretches.first().map(|(stretch, ..)| stretch.first)
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn write(&self, path: &Path, header: &Header) -> Result<(), Error> {
        create(path, |draft| {
            own::write_header(draft, header, false)?;
            self.stretches.iter().enumerate().try_for_each(|(index, (stretch, bodies, motion))| {
                write_motion(&create_stretch(draft, index, stretch, bodies)?, 0, motion)
            })
        })
    }
}

/// Writes all of a stretch but its motion, and returns the datasets for that.
fn create_stretch<'a>(
    draft: &Draft<'a>,
    index: usize,
    stretch: &Stretch,
    bodies: &Bodies,
) -> Result<[Room<'a>; 2], Problem> {
    let group = draft.group(&group_name(index))?;
    put(&group, FIRST, stretch.first as u64)?;
    draft.put(&group, TIMES, &stretch.times)?;
    draft.put(&group, MASSES[0], bodies.masses())?;
    draft.put(&group, IDS[0], bodies.ids())?;
    labels::write(draft, &group, bodies, true)?;
    let vectors = |name| draft.room::<f64>(&group, name, &[stretch.times.len(), bodies.len(), 3]);
    Ok([vectors(VECTORS[0])?, vectors(VECTORS[1])?])
}

fn write_motion(vectors: &[Room<'_>; 2], first_row: usize, motion: &Motion) -> Result<(), Problem> {
    vectors.iter().zip(motion).try_for_each(|(room, values)| room.write(first_row, values))
}

/// A stretch of the joined file, and the rows that it takes from the stretches of the sources.
struct Joined {
    stretch: Stretch,
    pieces: Vec<Piece>,
}

struct Piece {
    source: usize,
    stretch: usize,
    rows: Range<usize>,
}

/// Writes to `path` the outputs in `sources` that are numbered below `end`, of which there must be
/// one. The sources are in order and may overlap, and `path` may be one of them.
///
/// The bytes do not depend on how the outputs were shared between the sources.
pub(crate) fn join(
    sources: &[PathBuf],
    end: usize,
    path: &Path,
    header: &Header,
) -> Result<(), Error> {
    let mut plan = Vec::new();
    let mut bodies = Bodies::default();
    for (index, source) in sources.iter().enumerate() {
        add_to_plan(&mut plan, &mut bodies, index, source, end).in_file(source)?;
    }
    create(path, |draft| {
        own::write_header(draft, header, false)?;
        let mut current: Option<(usize, Trajectory)> = None;
        for (index, Joined { stretch, pieces }) in plan.iter().enumerate() {
            let (mut vectors, mut written) = (None, 0);
            for piece in pieces {
                let source = match current.take().filter(|(index, _)| *index == piece.source) {
                    Some((_, source)) => source,
                    None => open(&sources[piece.source])?,
                };
                let (_, source) = current.insert((piece.source, source));
                let bodies = source.bodies(piece.stretch)?;
                let batch = BATCH.div_ceil(bodies.len());
                let vectors = match &mut vectors {
                    Some(vectors) => vectors,
                    None => vectors.insert(create_stretch(draft, index, stretch, bodies)?),
                };
                for first in piece.rows.clone().step_by(batch) {
                    let rows = first..piece.rows.end.min(first + batch);
                    write_motion(vectors, written, source.motion(piece.stretch, rows.clone())?)?;
                    written += rows.len();
                }
            }
        }
        Ok(())
    })
}

fn open(path: &Path) -> Result<Trajectory, Problem> {
    Trajectory::open(path)?.ok_or(Problem::NotATrajectory)
}

/// Checks a source, and adds its outputs to `plan`, whose last stretch has these `bodies`.
fn add_to_plan(
    plan: &mut Vec<Joined>,
    bodies: &mut Bodies,
    index: usize,
    path: &Path,
    end: usize,
) -> Result<(), Problem> {
    let mut source = open(path)?;
    source.check()?;
    for (position, stretch) in source.stretches.clone().into_iter().enumerate() {
        let done = plan.last().map_or(0, |last| last.stretch.numbers().end);
        let numbers = stretch.first.max(done)..stretch.numbers().end.min(end);
        if numbers.is_empty() {
            continue;
        }
        let theirs = source.bodies(position)?;
        let goes_on = numbers.start == done && differ_only_in_motion(bodies, theirs);
        let mut joined = plan.pop_if(|_| goes_on).unwrap_or_else(|| {
            bodies.clone_from(theirs);
            let stretch = Stretch { first: numbers.start, times: Vec::new() };
            Joined { stretch, pieces: Vec::new() }
        });
        let rows = numbers.start - stretch.first..numbers.end - stretch.first;
        joined.stretch.times.extend(&stretch.times[rows.clone()]);
        joined.pieces.push(Piece { source: index, stretch: position, rows });
        plan.push(joined);
    }
    Ok(())
}
