use std::{ops::Range, path::Path};

use hdf5::{Dataset, File, Group};

use super::{FIRST, Motion, Stretch, TIMES, VECTORS, group_name};
use crate::{
    Bodies, Vector3,
    io::{
        Format, Header, Problem, Snapshot,
        hdf5::{
            attributes::number,
            file,
            labels::Labels,
            own,
            particles::{IDS, MASSES, dataset},
            seal::{Seal, bytes_of},
        },
    },
    memory::ensure_fits,
};

/// Outputs are read in batches of about this many bodies, since a call of the library costs as much
/// as copying a thousand.
const BATCH: usize = 2048;

/// An open trajectory, or a segment of one.
pub(crate) struct Trajectory {
    /// What all the outputs' headers share.
    pub header: Header,
    pub stretches: Vec<Stretch>,
    pub notices: Vec<String>,
    file: File,
    seal: Seal,
    loaded: Option<Loaded>,
}

/// The stretch that was read last.
struct Loaded {
    stretch: usize,
    bodies: Bodies,
    vectors: [Dataset; 2],
    /// The stretch's rows that `motion` holds.
    rows: Range<usize>,
    motion: Motion,
}

impl Trajectory {
    /// The trajectory at `path`; `None` if that is another kind of HDF5 file.
    pub fn open(path: &Path) -> Result<Option<Self>, Problem> {
        let (file, mut seal) = file::open(path)?;
        if !(file.link_exists(own::GROUP) && file.link_exists(&group_name(0))) {
            return Ok(None);
        }
        let notices = Vec::from_iter(seal.notice_of_absence()?);
        let header =
            Header { format: Format::Trajectory, has_softening: true, ..own::read_header(&file)? };
        let mut stretches = Vec::<Stretch>::new();
        for name in (0..).map(group_name).take_while(|name| file.link_exists(name)) {
            let times = file.group(&name)?.dataset(TIMES)?;
            ensure_fits(times.size(), size_of::<f64>())?;
            seal.check(bytes_of(&times, 0..times.size()))?;
            let end = stretches.last().map_or(0, |last| last.numbers().end);
            let first = number(&file, &[(&name, FIRST)])?.map(|first| first as usize);
            let first = first.filter(|&first| first >= end).ok_or_else(|| edited(&name))?;
            stretches.push(Stretch { first, times: times.read_raw()? });
        }
        Ok(Some(Self { header, stretches, notices, file, seal, loaded: None }))
    }

    /// The number and the time of each output.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, f64)> {
        self.stretches.iter().flat_map(|all| all.numbers().zip(all.times.iter().copied()))
    }

    /// Checks the whole file against its checksums.
    pub fn check(&mut self) -> Result<(), Problem> {
        self.seal.check(0..u64::MAX)
    }

    /// The output that has this `number` in its run.
    pub fn read(&mut self, number: usize) -> Result<Snapshot, Problem> {
        let index = self.stretches.partition_point(|stretch| stretch.numbers().end <= number);
        let stretch = self.stretches.get(index).filter(|stretch| stretch.first <= number);
        let stretch = stretch.ok_or(Problem::Changed)?;
        let (row, length) = (number - stretch.first, stretch.times.len());
        let time = stretch.times[row];

        let mut bodies = self.bodies(index)?.clone();
        let batch = BATCH.div_ceil(bodies.len());
        let first = row - row % batch;
        let motion = self.motion(index, first..length.min(first + batch))?;
        let (positions, velocities) = bodies.phase_space_mut();
        for (mut vectors, values) in [positions, velocities].into_iter().zip(motion) {
            let count = vectors.len();
            let stored = &values.as_chunks::<3>().0[(row - first) * count..][..count];
            stored.iter().enumerate().for_each(|(i, &v)| vectors.set(i, Vector3::from(v)));
        }
        let header = Header { count: bodies.len(), time: Some(time), ..self.header.clone() };
        Ok(Snapshot { header, bodies, notices: self.notices.clone() })
    }

    /// The bodies of a stretch, at rest at the origin.
    pub(super) fn bodies(&mut self, stretch: usize) -> Result<&Bodies, Problem> {
        let length = self.stretches[stretch].times.len();
        let Self { file, seal, loaded, .. } = self;
        Ok(&Loaded::select(loaded, stretch, length, file, seal)?.bodies)
    }

    /// The motion in some `rows` of a stretch.
    pub(super) fn motion(
        &mut self,
        stretch: usize,
        rows: Range<usize>,
    ) -> Result<&Motion, Problem> {
        let length = self.stretches[stretch].times.len();
        let Self { file, seal, loaded, .. } = self;
        let loaded = Loaded::select(loaded, stretch, length, file, seal)?;
        if loaded.rows != rows {
            loaded.rows = 0..0;
            for (values, all) in loaded.motion.iter_mut().zip(&loaded.vectors) {
                seal.check(bytes_of(all, rows.clone()))?;
                let stored = all.read_slice::<f64, _, ndarray::Ix3>((rows.clone(), .., ..))?;
                *values = stored.into_raw_vec_and_offset().0;
            }
            loaded.rows = rows;
        }
        Ok(&loaded.motion)
    }
}

impl Loaded {
    /// Makes `slot` hold the stretch of this index, which has `length` outputs.
    fn select<'a>(
        slot: &'a mut Option<Self>,
        stretch: usize,
        length: usize,
        file: &File,
        seal: &mut Seal,
    ) -> Result<&'a mut Self, Problem> {
        let loaded = match slot.take().filter(|loaded| loaded.stretch == stretch) {
            Some(loaded) => loaded,
            None => Self::new(stretch, length, &file.group(&group_name(stretch))?, seal)?,
        };
        Ok(slot.insert(loaded))
    }

    fn new(stretch: usize, length: usize, group: &Group, seal: &mut Seal) -> Result<Self, Problem> {
        let masses = group.dataset(MASSES[0])?;
        let count = masses.size();
        ensure_fits(count, Bodies::BYTES_EACH)?;
        let required = |name, shape: &[usize]| {
            let found = dataset(group, &[name], shape).ok().flatten();
            found.filter(|_| count > 0).ok_or_else(|| edited(&group.name()))
        };
        let shape = [length, count, 3];
        let vectors = [required(VECTORS[0], &shape)?, required(VECTORS[1], &shape)?];
        let (ids, labels) = (required(IDS[0], &[count])?, Labels::open(group, count)?);
        for all in labels.datasets().chain([&masses, &ids]) {
            seal.check(bytes_of(all, 0..count))?;
        }
        let mut bodies = Bodies::zeros(count);
        masses.read_into_raw(bodies.masses_mut())?;
        ids.read_into_raw(bodies.ids_mut())?;
        bodies.species_mut().copy_from_slice(&labels.species(count)?);
        labels.fill(0..count, &mut bodies)?;
        Ok(Self { stretch, bodies, vectors, rows: 0..0, motion: Motion::default() })
    }
}

fn edited(group: &str) -> Problem {
    Problem::Malformed(format!("{group} is not as Orrery wrote it; use a copy that was not edited"))
}
