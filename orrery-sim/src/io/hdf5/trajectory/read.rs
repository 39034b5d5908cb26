use std::{ops::Range, path::Path, sync::Arc};

use hdf5::{File, Group};

use super::{FIRST, Motion, Stretch, TIMES, VECTORS, group_name};
use crate::{
    Bodies, Vec3SpanMut, Vector3,
    io::{
        Format, Header, Problem, Snapshot,
        hdf5::{
            array::Array,
            attributes::number,
            file,
            labels::Labels,
            own,
            particles::{IDS, MASSES, dataset},
            seal::Seal,
            spread::Spread,
        },
    },
    memory::ensure_fits,
};

/// Outputs are read in batches of about this many bodies, which span several blocks of the checksums.
const BATCH: usize = 2048;

/// An open trajectory, or a segment of one.
pub(crate) struct Trajectory {
    /// What all the outputs' headers share.
    pub header: Header,
    pub stretches: Vec<Stretch>,
    pub notices: Vec<String>,
    file: File,
    seal: Arc<Seal>,
    loaded: Option<Loaded>,
}

/// The stretch that was read last.
struct Loaded {
    stretch: usize,
    bodies: Bodies,
    vectors: [Array<f64>; 2],
    /// The stretch's rows that `motion` holds.
    rows: Range<usize>,
    motion: Motion,
}

impl Trajectory {
    /// The trajectory at `path`; `None` if that is another kind of HDF5 file.
    pub fn open(path: &Path) -> Result<Option<Self>, Problem> {
        let (file, seal) = file::open(path)?;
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
            let end = stretches.last().map_or(0, |last| last.numbers().end);
            let first = number(&file, &[(&name, FIRST)])?.map(|first| first as usize);
            let first = first.filter(|&first| first >= end).ok_or_else(|| edited(&name))?;
            let &[length] = &times.shape()[..] else { return Err(edited(&name)) };
            stretches.push(Stretch { first, times: Array::new(times, &seal)?.read(0..length)? });
        }
        Ok(Some(Self { header, stretches, notices, file, seal, loaded: None }))
    }

    /// The number and the time of each output.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, f64)> {
        self.stretches.iter().flat_map(|all| all.numbers().zip(all.times.iter().copied()))
    }

    /// Checks the whole file against its checksums.
    pub fn check(&self) -> Result<(), Problem> {
        self.seal.check()
    }

    /// The output that has this `number` in its run.
    pub fn read(&mut self, number: usize) -> Result<Snapshot, Problem> {
        let (index, row) = self.find(number)?;
        let times = &self.stretches[index].times;
        let (time, length) = (times[row], times.len());
        let mut bodies = self.bodies(index)?.clone();
        let batch = BATCH.div_ceil(bodies.len());
        let first = row - row % batch;
        let motion = self.motion(index, first..length.min(first + batch))?;
        let (positions, velocities) = bodies.phase_space_mut();
        for (vectors, values) in [positions, velocities].into_iter().zip(motion) {
            let each = 3 * vectors.len();
            set(vectors, &values[(row - first) * each..][..each]);
        }
        let header = Header { count: bodies.len(), time: Some(time), ..self.header.clone() };
        Ok(Snapshot { header, bodies, notices: self.notices.clone() })
    }

    /// As [`read`](Self::read), but only the bodies in the range that `pick` has for their number.
    pub fn read_some(
        &self,
        number: usize,
        pick: impl Fn(usize) -> Range<usize>,
    ) -> Result<Snapshot, Problem> {
        let (index, row) = self.find(number)?;
        let (times, group) = (&self.stretches[index].times, self.file.group(&group_name(index))?);
        let count = group.dataset(MASSES[0])?.size();
        let Loaded { mut bodies, vectors, .. } =
            Loaded::new(index, times.len(), &group, &self.seal, &pick)?;
        let (positions, velocities) = bodies.phase_space_mut();
        for (own, all) in [positions, velocities].into_iter().zip(vectors) {
            set(own, &all.read_in(row, pick(count))?);
        }
        let header = Header { count, time: Some(times[row]), ..self.header.clone() };
        Ok(Snapshot { header, bodies, notices: self.notices.clone() })
    }

    /// The stretch that has the output of this `number`, and its row in that.
    fn find(&self, number: usize) -> Result<(usize, usize), Problem> {
        let index = self.stretches.partition_point(|stretch| stretch.numbers().end <= number);
        let row = self.stretches.get(index).and_then(|stretch| number.checked_sub(stretch.first));
        Ok((index, row.ok_or(Problem::Changed)?))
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
                *values = all.read(rows.clone())?;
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
        seal: &Arc<Seal>,
    ) -> Result<&'a mut Self, Problem> {
        let loaded = match slot.take().filter(|loaded| loaded.stretch == stretch) {
            Some(loaded) => loaded,
            None => {
                Self::new(stretch, length, &file.group(&group_name(stretch))?, seal, |all| 0..all)?
            }
        };
        Ok(slot.insert(loaded))
    }

    fn new(
        stretch: usize,
        length: usize,
        group: &Group,
        seal: &Arc<Seal>,
        pick: impl Fn(usize) -> Range<usize>,
    ) -> Result<Self, Problem> {
        let count = group.dataset(MASSES[0])?.size();
        let own = pick(count);
        ensure_fits(own.len(), Bodies::BYTES_EACH)?;
        let required = |name, shape: &[usize]| {
            let found = dataset(group, &[name], shape).ok().flatten();
            found.filter(|_| count > 0).ok_or_else(|| edited(&group.name()))
        };
        let vectors = |name| Array::new(required(name, &[length, count, 3])?, seal);
        let vectors = [vectors(VECTORS[0])?, vectors(VECTORS[1])?];
        let (labels, all) = (Labels::open(group, count, seal)?, Spread::whole(own.clone(), 0));
        let mut bodies = Bodies::zeros(own.len());
        Array::new(required(MASSES[0], &[count])?, seal)?.scatter(&all, bodies.masses_mut())?;
        Array::new(required(IDS[0], &[count])?, seal)?.scatter(&all, bodies.ids_mut())?;
        bodies.species_mut().copy_from_slice(&labels.species(own.clone())?);
        labels.fill(own.clone(), &mut bodies, 0..own.len())?;
        Ok(Self { stretch, bodies, vectors, rows: 0..0, motion: Motion::default() })
    }
}

fn set(mut vectors: Vec3SpanMut<'_>, stored: &[f64]) {
    stored.as_chunks().0.iter().enumerate().for_each(|(i, &v)| vectors.set(i, Vector3::from(v)));
}

fn edited(group: &str) -> Problem {
    Problem::Malformed(format!("{group} is not as Orrery wrote it; use a copy that was not edited"))
}
