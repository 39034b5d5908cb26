//! Getting a run's outputs to the disk, without holding up a small system's integration.

use std::{
    mem,
    sync::mpsc::{SyncSender, sync_channel},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{RunError, error::in_file, folder};
use crate::{
    Bodies, Simulation,
    io::{
        self, Header, RunFolder,
        trajectory::{self, Segment},
    },
};

/// The memory that outputs may take while they wait to be written.
const WAITING_BYTES: usize = 32 << 20;
/// The most files that may wait, since a stop waits for them too.
const WAITING_FILES: usize = 128;
/// The least time between segments. It grows with the run, to keep their number down.
const SEGMENT_PAUSE: Duration = Duration::from_secs(2);

/// Where a run's outputs go: each to a file of its own, or into the segments of a trajectory.
pub(super) struct Store {
    folder: RunFolder,
    header: Header,
    /// The outputs since the last segment, if they are gathered.
    segment: Option<Segment>,
    opened_at: Instant,
    next_segment_at: Instant,
    writer: Option<Writer>,
}

type Job = Box<dyn FnOnce() -> Result<(), io::Error> + Send>;

/// A thread that does jobs in order, up to the first that fails.
struct Writer {
    jobs: SyncSender<Job>,
    thread: JoinHandle<Result<(), io::Error>>,
}

impl Store {
    /// A store whose files have this `header`, apart from the time.
    pub fn new(folder: RunFolder, header: Header, gathers: bool) -> Self {
        let (now, segment) = (Instant::now(), gathers.then(Segment::default));
        Self { folder, header, segment, opened_at: now, next_segment_at: now, writer: None }
    }

    /// Takes an output, which is on the disk after the next [`flush`](Self::flush) at the latest.
    pub fn add(
        &mut self,
        number: usize,
        time: f64,
        simulation: &Simulation,
    ) -> Result<(), RunError> {
        let (bodies, ranks) = (&*simulation.slice(), simulation.ranks());
        if let Some(segment) = &mut self.segment {
            segment.push(number, time, bodies);
            let is_due = segment.bytes() >= WAITING_BYTES || Instant::now() >= self.next_segment_at;
            return if is_due { self.seal_segment() } else { Ok(()) };
        }
        let (path, mut header) = (self.folder.snapshot_path(number), self.header.clone());
        header.time = Some(time);
        if ranks.are_several() {
            return Ok(io::write_slices(&path, &header, bodies, ranks)?);
        }
        match WAITING_BYTES / (bodies.len() * Bodies::BYTES_EACH).max(1) {
            // A copy of so many bodies costs more memory than it saves time.
            0..4 => Ok(io::write(path, &header, bodies).map(drop)?),
            room => {
                let bodies = bodies.clone();
                self.send(room, Box::new(move || io::write(path, &header, &bodies).map(drop)))
            }
        }
    }

    /// Returns once every output so far is on the disk.
    pub fn flush(&mut self) -> Result<(), RunError> {
        self.seal_segment()?;
        self.wait()
    }

    /// Makes one file of the trajectory's outputs below the number `end`, and drops any others.
    pub fn join(&self, end: usize) -> Result<(), RunError> {
        let (files, joined) = (self.folder.trajectory_files()?, self.folder.trajectory_path());
        let first = files.first().map(|file| folder::numbers_in(file)).transpose()?;
        if first.iter().flatten().all(|numbers| numbers.start >= end) {
            return folder::remove(files.iter().rev());
        }
        trajectory::join(&files, end, &joined, &self.header)?;
        folder::remove(files.iter().filter(|&file| *file != joined))
    }

    fn seal_segment(&mut self) -> Result<(), RunError> {
        let Some(segment) = self.segment.as_mut().map(mem::take) else { return Ok(()) };
        let Some(first) = segment.first() else { return Ok(()) };
        self.next_segment_at = Instant::now() + SEGMENT_PAUSE.max(self.opened_at.elapsed() / 8);
        let (path, header) = (self.folder.segment_path(first), self.header.clone());
        self.send(1, Box::new(move || segment.write(&path, &header)))
    }

    /// Hands a job to the writer, which is started with `room` for so many to wait.
    fn send(&mut self, room: usize, job: Job) -> Result<(), RunError> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => {
                let (jobs, waiting) = sync_channel::<Job>(room.min(WAITING_FILES));
                let work = move || waiting.into_iter().try_for_each(|job| job());
                let thread = thread::Builder::new().name("orrery-writer".to_owned()).spawn(work);
                Writer { jobs, thread: thread.map_err(in_file(self.folder.path()))? }
            }
        };
        // The writer hangs up only after a failure.
        self.writer.insert(writer).jobs.send(job).or_else(|_| self.wait())
    }

    fn wait(&mut self) -> Result<(), RunError> {
        let Some(Writer { jobs, thread }) = self.writer.take() else { return Ok(()) };
        drop(jobs);
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }
}

impl Drop for Store {
    /// A run that fails keeps the outputs that led up to the failure, if it can.
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
