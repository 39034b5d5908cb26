//! Reading a run's outputs, however they are stored.

use std::{
    borrow::Cow,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use super::{
    Error, Format, Problem, RunFolder, Snapshot,
    error::InFile,
    hdf5::Trajectory,
    moment,
    read::{Source, Take},
    series,
};
use crate::wording::counted;

/// The outputs of a run in the order in which they were taken, from snapshot files or a trajectory.
///
/// These are the outputs that there were when it was opened; the run may go on meanwhile. Bodies may
/// merge or leave from one output to the next, so follow them by their ids.
///
/// ```no_run
/// let outputs = orrery_sim::io::Outputs::open("planets")?;
/// for output in outputs.iter() {
///     let output = output?;
///     println!("{:?} {}", output.header.time, output.bodies.centre_of_mass());
/// }
/// # Ok::<(), orrery_sim::io::Error>(())
/// ```
pub struct Outputs {
    path: PathBuf,
    is_run: bool,
    files: Vec<PathBuf>,
    places: Vec<Place>,
    /// Why some of a run's trajectory files cannot be opened.
    unopened: Vec<Error>,
    /// The trajectory that was read last, and its index in `files`.
    open: Mutex<Option<(usize, Trajectory)>>,
}

/// Where an output is.
#[derive(Clone, Copy)]
struct Place {
    /// Its number in its run, which is its index unless outputs have been lost.
    number: usize,
    file: usize,
    /// Its time, if the file is a trajectory.
    time: Option<f64>,
}

impl Outputs {
    /// Opens a run's folder, a folder of another code's numbered snapshots, or a trajectory. Anything else that [`read`](super::read) takes
    /// counts as one output.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let outputs = Self::salvage(path)?;
        outputs.ensure_all_opened().map(|()| outputs)
    }

    /// As [`open`](Self::open), but a damaged file of a run's trajectory is only named in the
    /// [`notices`](Self::notices).
    pub fn salvage(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let may_be_run = matches!(moment::split(path), (Cow::Borrowed(_), None));
        let run = if may_be_run { Self::of_run(path)? } else { None };
        Ok(run.unwrap_or_else(|| {
            let mut outputs = Self::empty(path);
            outputs.add_snapshot(0, path.to_owned());
            Self { is_run: false, ..outputs }
        }))
    }

    /// The outputs at `path`, if that is a folder or a trajectory.
    pub(super) fn of_run(path: &Path) -> Result<Option<Self>, Error> {
        let mut outputs = Self::empty(path);
        if path.is_dir() {
            outputs.add_folder(&RunFolder::new(path))?;
            if outputs.files.is_empty() && outputs.unopened.is_empty() {
                let files = series::snapshots_in(path)?.into_iter().enumerate();
                files.for_each(|(number, file)| outputs.add_snapshot(number, file));
            }
        } else if !(matches!(Format::of_content(path), Ok(Format::Hdf5))
            && outputs.add_trajectory(path).in_file(path)?)
        {
            return Ok(None);
        }
        outputs.places.sort_by_key(|place| place.number);
        // Segments outlast their joining by a moment, or for good if the run is killed then.
        outputs.places.dedup_by_key(|place| place.number);
        if outputs.places.is_empty() {
            return Err(outputs
                .unopened
                .pop()
                .unwrap_or_else(|| Error::new(path, Problem::NotARun)));
        }
        Ok(Some(outputs))
    }

    fn empty(path: &Path) -> Self {
        let (files, places, unopened, open) = Default::default();
        Self { path: path.to_owned(), is_run: true, files, places, unopened, open }
    }

    fn add_folder(&mut self, folder: &RunFolder) -> Result<(), Error> {
        folder.snapshots()?.into_iter().for_each(|(number, path)| self.add_snapshot(number, path));
        // The joined file comes last, so that it has any segment that vanishes meanwhile.
        let segments = folder.segments()?.into_iter().map(|(_, path)| path);
        for path in segments.chain([folder.trajectory_path()]) {
            match self.add_trajectory(&path) {
                Ok(false) => return Err(Error::new(path, Problem::NotATrajectory)),
                Err(problem) if !is_absence(&problem) => {
                    self.unopened.push(Error::new(path, problem))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_snapshot(&mut self, number: usize, path: PathBuf) {
        self.places.push(Place { number, file: self.files.len(), time: None });
        self.files.push(path);
    }

    /// Adds the outputs in the HDF5 file at `path`, and returns whether it is a trajectory.
    fn add_trajectory(&mut self, path: &Path) -> Result<bool, Problem> {
        let Some(trajectory) = Trajectory::open(path)? else { return Ok(false) };
        let file = self.files.len();
        let place = |(number, time)| Place { number, file, time: Some(time) };
        self.places.extend(trajectory.outputs().map(place));
        self.files.push(path.to_owned());
        self.open = Mutex::new(Some((file, trajectory)));
        Ok(true)
    }

    /// Whether this is a run's folder or a trajectory, and not a single snapshot.
    pub(crate) fn is_run(&self) -> bool {
        self.is_run
    }

    /// What a run's folder has lost before its last output, to be shown to the user.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::from_iter(self.unopened.iter().map(passed_over));
        let gap = self.places.iter().zip(0..).find(|(place, index)| place.number != *index);
        if let Some((_, first)) = gap.filter(|_| self.path.is_dir()) {
            let lost = self.places[self.len() - 1].number - (self.len() - 1);
            let (path, lost) = (self.path.display(), counted(lost, "output is", "outputs are"));
            notices.push(format!("{path}: {lost} missing, from number {first}"));
        }
        notices
    }

    /// The first result that `take` has for any of the `indices`, with that index. What it fails on
    /// is named in `notices`, unless it fails on all.
    pub fn first_sound<T>(
        &self,
        indices: impl IntoIterator<Item = usize>,
        take: impl Fn(&Self, usize) -> Result<T, Error>,
        notices: &mut Vec<String>,
    ) -> Result<(usize, T), Error> {
        let mut failure = None;
        for index in indices {
            match take(self, index) {
                Ok(result) => return Ok((index, result)),
                Err(error) => {
                    let notice = Some(passed_over(&error)).filter(|it| !notices.contains(it));
                    notices.extend(notice);
                    failure.get_or_insert(error);
                }
            }
        }
        Err(failure.unwrap_or_else(|| Error::new(&self.path, Problem::NotARun)))
    }

    /// The number of outputs.
    #[expect(clippy::len_without_is_empty, reason = "there is always one")]
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The file that holds the output at `index`. Like a slice, panics if that is out of bounds.
    pub fn file(&self, index: usize) -> &Path {
        &self.files[self.places[index].file]
    }

    /// The time of the output at `index`, or 0 if its file states none. It reads no bodies.
    pub fn time(&self, index: usize) -> Result<f64, Error> {
        let stored = match self.place(index)?.time {
            None => self.source(index, Take::Header)?.header().time,
            time => time,
        };
        Ok(stored.unwrap_or(0.0))
    }

    /// The [`time`](Self::time) of each output. They fall if the run went backward.
    pub fn times(&self) -> Result<Vec<f64>, Error> {
        (0..self.len()).map(|index| self.time(index)).collect()
    }

    /// Reads the output at `index`. From a trajectory, neighbouring outputs are the quickest.
    pub fn read(&self, index: usize) -> Result<Snapshot, Error> {
        self.source(index, Take::All)?.read(None)
    }

    /// Reads the last output.
    pub fn last(&self) -> Result<Snapshot, Error> {
        self.read(self.len() - 1)
    }

    /// Reads each output in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Snapshot, Error>> + '_ {
        (0..self.len()).map(|index| self.read(index))
    }

    /// The output at `time`, or else the last.
    pub(super) fn source_at(&self, time: Option<f64>, take: Take<'_>) -> Result<Source, Error> {
        if let Some(time) = time {
            let known = (0..self.len()).filter_map(|index| Some((index, self.time(index).ok()?)));
            let (indices, times): (Vec<_>, Vec<_>) = known.unzip();
            return match moment::find(&times, time) {
                Ok(found) => self.source(indices[found], take),
                // An output that cannot be read may be the one.
                Err(problem) => self
                    .ensure_all_opened()
                    .and(self.times())
                    .and(Err(Error::new(&self.path, problem))),
            };
        }
        self.ensure_all_opened()?;
        let mut last = self.source(self.len() - 1, take)?;
        if self.len() > 1 {
            let (count, path) = (self.len(), self.path.display());
            last.notices.push(format!(
                "{path}: this is the last of {count} outputs; {path}@TIME names another"
            ));
        }
        Ok(last)
    }

    /// The header of any output that can be opened.
    pub(super) fn any_source(&self) -> Result<Source, Error> {
        let header = |outputs: &Self, index| outputs.source(index, Take::Header);
        Ok(self.first_sound(0..self.len(), header, &mut Vec::new())?.1)
    }

    fn ensure_all_opened(&self) -> Result<(), Error> {
        let again = |Error { path, problem }: &Error| {
            Error::new(path, Problem::Malformed(problem.to_string()))
        };
        self.unopened.first().map(again).map_or(Ok(()), Err)
    }

    fn place(&self, index: usize) -> Result<Place, Error> {
        let problem = Problem::NoSuchOutput { index, count: self.len() };
        self.places.get(index).copied().ok_or(problem).in_file(&self.path)
    }

    fn source(&self, index: usize, take: Take<'_>) -> Result<Source, Error> {
        let Place { number, file, time } = self.place(index)?;
        let path = &self.files[file];
        match time {
            None if self.is_run => Source::of_file(path, None, take),
            None => Source::open(path, take),
            Some(_) => {
                Source::of_snapshot(path, self.read_gathered(file, number, take).in_file(path)?)
            }
        }
    }

    fn read_gathered(
        &self,
        file: usize,
        number: usize,
        take: Take<'_>,
    ) -> Result<Snapshot, Problem> {
        let mut slot = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let trajectory = match slot.take().filter(|(open, _)| *open == file) {
            Some((_, trajectory)) => trajectory,
            None => match Trajectory::open(&self.files[file]) {
                // The run has ended since, and joined its segments.
                Err(problem) if is_absence(&problem) => {
                    Trajectory::open(&RunFolder::new(&self.path).trajectory_path())
                }
                result => result,
            }?
            .ok_or(Problem::Changed)?,
        };
        let (_, trajectory) = slot.insert((file, trajectory));
        match take {
            Take::Header => trajectory.read_some(number, |_| 0..0),
            Take::All => trajectory.read(number),
            Take::Slice(ranks) => trajectory.read_some(number, |count| ranks.slice(count)),
        }
    }
}

fn passed_over(error: &Error) -> String {
    format!("left out: {error}")
}

fn is_absence(problem: &Problem) -> bool {
    matches!(problem, Problem::System(error) if error.kind() == ErrorKind::NotFound)
}
