//! Reading, drawing and encoding, each on a thread of its own.
//!
//! Short queues join them, so memory is bounded. When one fails its queues close, which ends the others.

use std::{
    io,
    ops::ControlFlow,
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError, Sender, SyncSender},
    },
    thread::{self, ScopedJoinHandle},
    time::{Duration, Instant},
};

use orrery_viz::{
    Camera, Headless,
    sources::{Playback, SourceError},
};

use crate::{
    ExportError, FieldSource, Pixel, Progress, Report, Size, Subject,
    export::Failure,
    strips::{Strip, Strips},
    studio::{draw, draw_field, prepare},
};

/// The longest that the caller's watch goes uncalled.
const PULSE: Duration = Duration::from_millis(100);

/// The pictures to draw.
pub(crate) struct Job {
    pub source: Subject,
    pub times: Vec<f64>,
    pub size: Size,
    pub encoder: &'static str,
}

/// How the working threads tell of their progress, and learn that they are to stop.
#[derive(Clone)]
struct Line {
    progress: Sender<Progress>,
    is_stopped: Arc<AtomicBool>,
    frames: usize,
}

impl Line {
    /// Tells of the frames that are `done`, and of a `part` of the next.
    fn tell(&self, done: usize, part: f32) {
        let share = (done as f32 + part) / self.frames as f32;
        // Nobody is listening once the export has ended.
        let _ = self.progress.send(Progress { done, frames: self.frames, share });
    }

    /// What passes on each strip of the frame after those that are `done`.
    fn passer<P>(
        &self,
        done: usize,
        camera: Camera,
        strips: &SyncSender<Strip<P>>,
    ) -> impl FnMut(Vec<P>, f32) -> Result<(), ExportError> {
        move |strip, part| {
            self.tell(done, part);
            let is_taken = self.flow().is_continue() && strips.send((strip, camera)).is_ok();
            is_taken.then_some(()).ok_or(ExportError::Stopped)
        }
    }

    fn flow(&self) -> ControlFlow<()> {
        if self.is_stopped.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl Job {
    /// Draws the pictures, and has `write` take them in strips. `watch` is called on this thread.
    pub fn run<P: Pixel>(
        self,
        watch: &mut impl FnMut(Progress) -> ControlFlow<()>,
        write: impl FnOnce(&mut Strips<P>) -> io::Result<()> + Send,
    ) -> Result<Report, Failure> {
        let (progress, news) = mpsc::channel();
        let (is_stopped, frames) = (Arc::new(AtomicBool::new(false)), self.times.len());
        let line = Line { progress, is_stopped: is_stopped.clone(), frames };
        let (strips, mut queue) = Strips::queue();
        thread::scope(|scope| {
            let writer = scope.spawn(move || write(&mut queue));
            let drawer = scope.spawn(|| self.draw_all(strips, line));
            let mut latest = Progress { done: 0, frames, share: 0.0 };
            loop {
                match news.recv_timeout(PULSE) {
                    Ok(progress) => latest = progress,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if watch(latest).is_break() {
                    is_stopped.store(true, Ordering::Relaxed);
                    break;
                }
            }
            match (join(drawer), join(writer)) {
                _ if is_stopped.load(Ordering::Relaxed) => Err(ExportError::Stopped.into()),
                (Ok(_) | Err(ExportError::Stopped), Err(error)) => Err(error.into()),
                (Err(error), _) => Err(error.into()),
                (Ok((started, report)), Ok(())) => Ok(Report {
                    seconds_per_frame: started.elapsed().as_secs_f64() / frames as f64,
                    ..report
                }),
            }
        })
    }

    /// Gives the time at which the first frame was begun, and the report so far.
    fn draw_all<P: Pixel>(
        self,
        strips: SyncSender<Strip<P>>,
        line: Line,
    ) -> Result<(Instant, Report), ExportError> {
        let Self { source, times, size, encoder } = self;
        let source = match source {
            Subject::Bodies(source) => *source,
            Subject::Field(field) => {
                return draw_all_of(&field, &times, size, encoder, &strips, &line);
            }
        };
        let (start, frames) = (source.start(), times.len());
        let (last, mut told) = (times[frames - 1], 0.0);
        let mut playback = Playback::new(source)?;
        let of_steps = line.clone();
        playback.watch(move |time| {
            let part = ((time - start) / (last - start)) as f32;
            if frames == 1 && part > told + 0.01 {
                told = part;
                of_steps.tell(0, part);
            }
            of_steps.flow()
        });
        let (mut renderer, shot) = prepare(&mut playback, times[0]..=last, size)?;
        let (started, mut width, mut centre) = (Instant::now(), 0.0, [0.0; 3]);
        thread::scope(|scope| {
            let (ready, queue) = mpsc::sync_channel::<Result<_, SourceError>>(0);
            let playback = &mut playback;
            scope.spawn(move || {
                for time in times {
                    let frame = playback.at(time).map(|field| shot.frame(field));
                    if frame.is_err() | ready.send(frame).is_err() {
                        break;
                    }
                }
            });
            queue.into_iter().enumerate().try_for_each(|(done, frame)| {
                line.tell(done, 0.0);
                let frame = frame?;
                (width, centre) = (frame.camera.width, frame.camera.centre.into());
                draw(&mut renderer, &frame, line.passer(done, frame.camera, &strips))
            })
        })?;
        let (points, notices) = (playback.count(), playback.notices().to_vec());
        let renderer = renderer.device().to_owned();
        let seconds_per_frame = 0.0;
        Ok((
            started,
            Report { frames, points, width, centre, seconds_per_frame, renderer, encoder, notices },
        ))
    }
}

/// As [`Job::draw_all`] for a field, of which there is nothing to read.
fn draw_all_of<P: Pixel>(
    field: &FieldSource,
    times: &[f64],
    size: Size,
    encoder: &'static str,
    strips: &SyncSender<Strip<P>>,
    line: &Line,
) -> Result<(Instant, Report), ExportError> {
    let (mut renderer, frames) = (Headless::new()?, times.len());
    let (started, span) = (Instant::now(), times[0]..=times[frames - 1]);
    for (done, &time) in times.iter().enumerate() {
        let frame = field.frame(&field.moment(time, &span, size), size);
        draw_field(&mut renderer, &frame, line.passer(done, frame.sample.moment().camera, strips))?;
    }
    let camera = field.moment(*span.end(), &span, size).camera;
    let report = Report {
        frames,
        points: renderer.usage().selected as usize,
        width: camera.width,
        centre: camera.centre.into(),
        seconds_per_frame: 0.0,
        renderer: renderer.device().to_owned(),
        encoder,
        notices: field.sky().field().notices(),
    };
    Ok((started, report))
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
