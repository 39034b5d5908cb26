//! The thread that reads or simulates ahead of the window.

use std::{
    fs,
    ops::ControlFlow,
    sync::{Arc, Condvar, Mutex},
    time::{Duration, Instant, SystemTime},
};

use orrery_sim::io::RunFolder;

use super::{
    Choices, Still,
    reel::{Queue, Shared},
};
use crate::sources::{
    Playback, Source, SourceError,
    threads::{in_background, yield_to_the_window},
};

/// The least and the most seconds of play from one still to the next.
const INTERVALS: [f64; 2] = [1.0 / 60.0, 0.25];
/// The least and the most stills that are held. Between them, enough for the longest interval.
const HELD: [usize; 2] = [3, 24];
/// How many times as long as it takes to measure the energy is left to the simulation.
const ENERGY_THRIFT: u32 = 10;
/// The most energy errors that are kept.
const ERRORS: usize = 512;
/// How often a run's folder is looked at for new snapshots.
const POLL: Duration = Duration::from_millis(500);

enum Job {
    Restyle(Vec<String>),
    Seek(f64),
    Extend(Arc<Still>),
    Poll,
}

pub(super) struct Worker {
    playback: Playback,
    shared: Arc<Shared>,
    wake: Box<dyn Fn() + Send>,
    choices: Arc<Choices>,
    /// The time that is being made, if it is a jump's. A newer jump breaks it off.
    sought: Arc<Mutex<Option<f64>>>,
    interval: f64,
    /// Whether the last still failed, so that none is tried until a jump.
    is_stuck: bool,
    energy_is_due: Instant,
    poll_is_due: Instant,
    folder_changed: Option<SystemTime>,
    notices_told: usize,
    /// The stills that the window may hold. Freeing a large one takes several frames' time, so it is done here.
    lent: Vec<Arc<Still>>,
}

impl Worker {
    pub fn start(
        source: Source,
        time: f64,
        aspect: f64,
        wake: Box<dyn Fn() + Send>,
    ) -> Result<Arc<Shared>, SourceError> {
        let mut playback = Playback::new(source)?;
        let choices = Arc::new(Choices::of(&playback)?);
        let began = Instant::now();
        let first = Still::take(&mut playback, time, aspect, choices.clone())?;
        let queue = Queue {
            stills: [first.into()].into(),
            time,
            seek: None,
            restyle: Vec::new(),
            speed: 0.0,
            aspect,
            span: playback.source().span(),
            times: playback.source().times().to_vec(),
            errors: Vec::new(),
            notices: Vec::new(),
            is_closed: false,
        };
        let shared = Arc::new(Shared { queue: queue.into(), bell: Condvar::new() });
        let first_interval = interval_for(began.elapsed());
        let sought = Arc::new(Mutex::new(None));
        let (seen, making) = (shared.clone(), sought.clone());
        playback.watch(move |_| {
            let queue = seen.lock();
            let is_wanted = !queue.is_closed && making.lock().is_ok_and(|it| *it == queue.seek);
            if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let mut worker = Self {
            playback,
            shared: shared.clone(),
            wake,
            choices,
            sought,
            interval: first_interval,
            is_stuck: false,
            energy_is_due: Instant::now(),
            poll_is_due: Instant::now(),
            folder_changed: None,
            notices_told: 0,
            lent: Vec::new(),
        };
        in_background(move || worker.run());
        Ok(shared)
    }

    fn run(&mut self) {
        yield_to_the_window();
        let mut job = Some(Job::Poll);
        while let Some(now) = job {
            let outcome = match now {
                Job::Restyle(settings) => self.restyle(&settings),
                Job::Seek(time) => self.seek(time),
                Job::Extend(last) => self.extend(&last),
                Job::Poll => self.poll(),
            };
            let mut notices = self.playback.notices()[self.notices_told..].to_vec();
            self.notices_told += notices.len();
            let has_news = outcome.unwrap_or_else(|error| {
                if !matches!(error, SourceError::Stopped) {
                    notices.push(error.to_string());
                }
                true
            });
            if has_news || !notices.is_empty() {
                self.shared.lock().notices.append(&mut notices);
                (self.wake)();
            }
            self.take_back();
            job = self.next_job();
        }
    }

    /// Notes the stills that are new in the queue, and frees those that the window has let go.
    fn take_back(&mut self) {
        for still in &self.shared.lock().stills {
            if !self.lent.iter().any(|known| Arc::ptr_eq(known, still)) {
                self.lent.push(still.clone());
            }
        }
        self.lent.retain(|still| Arc::strong_count(still) > 1);
    }

    fn next_job(&self) -> Option<Job> {
        let mut queue = self.shared.lock();
        let is_folder = self.playback.source().path().is_some_and(|path| path.is_dir());
        while !queue.is_closed {
            let last = queue.stills.back()?;
            let is_enough = (last.time - queue.time).abs() >= INTERVALS[1] * queue.speed;
            let is_full = queue.speed == 0.0 || queue.stills.len() >= HELD[usize::from(!is_enough)];
            if !queue.restyle.is_empty() {
                return Some(Job::Restyle(queue.restyle.clone()));
            } else if let Some(time) = queue.seek {
                return Some(Job::Seek(time));
            } else if is_folder && Instant::now() >= self.poll_is_due {
                return Some(Job::Poll);
            } else if !is_full && !self.is_stuck && last.time != *queue.span.end() {
                return Some(Job::Extend(last.clone()));
            }
            queue = match is_folder {
                true => self.shared.bell.wait_timeout(queue, POLL).ok()?.0,
                false => self.shared.bell.wait(queue).ok()?,
            };
        }
        None
    }

    fn take(&mut self, time: f64, sought: Option<f64>) -> Result<Still, SourceError> {
        self.sought.lock().iter_mut().for_each(|held| **held = sought);
        let aspect = self.shared.lock().aspect;
        let still = Still::take(&mut self.playback, time, aspect, self.choices.clone());
        self.is_stuck = !matches!(still, Ok(_) | Err(SourceError::Stopped));
        still
    }

    fn seek(&mut self, time: f64) -> Result<bool, SourceError> {
        let still = self.take(time, Some(time));
        let mut queue = self.shared.lock();
        let is_overtaken = queue.seek.is_none();
        if !matches!(still, Err(SourceError::Stopped)) {
            queue.seek.take_if(|sought| *sought == time);
        }
        let last = &queue.stills[0];
        // A change of the look is no jump.
        let take = last.take + u32::from(Arc::ptr_eq(&last.choices, &self.choices));
        let still = Still { take, ..still? };
        if !is_overtaken {
            (queue.stills, queue.time) = ([still.into()].into(), time);
        }
        Ok(true)
    }

    fn extend(&mut self, last: &Still) -> Result<bool, SourceError> {
        let began = Instant::now();
        let (end, speed) = (*self.playback.source().span().end(), self.shared.lock().speed);
        let time = last.time + (self.interval * speed).copysign(end - last.time);
        // A sliver of time at the end would be taken for the end itself.
        let is_last = (end - last.time).abs() < 1.5 * self.interval * speed;
        let mut still = self.take(if is_last { end } else { time }, None)?;
        self.measure_energy()?;

        let (from, to) = (&last.field, &still.field);
        let is_exact = (from.time, to.time) == (last.time, still.time);
        still.take = last.take;
        still.follows_smoothly = is_exact && from.moment.leads_smoothly_to(&to.moment);
        let seconds = began.elapsed().as_secs_f64();
        let top_speed = (still.time - last.time).abs() / seconds;
        // Stills take unequal times, which the motion should not show.
        still.top_speed = (0.4 * top_speed + 0.6 * last.top_speed).min(2.0 * top_speed);
        let interval = match still.follows_smoothly || !is_exact {
            true => interval_for(began.elapsed()).min(3.0 * self.interval),
            false => self.interval / 2.0,
        };
        self.interval = interval.max(INTERVALS[0]);
        self.shared.lock().stills.push_back(still.into());
        Ok(true)
    }

    fn measure_energy(&mut self) -> Result<(), SourceError> {
        let (began, is_scene) = (Instant::now(), self.playback.source().is_scene());
        let is_due = is_scene && began >= self.energy_is_due;
        let Some((_, simulation)) = self.playback.simulation.as_mut().filter(|_| is_due) else {
            return Ok(());
        };
        let report = simulation.diagnostics()?;
        self.energy_is_due = began + began.elapsed() * ENERGY_THRIFT;
        let errors = &mut self.shared.lock().errors;
        errors.retain(|[time, _]| self.playback.precedes(*time, report.time));
        if errors.len() >= ERRORS {
            *errors = errors.iter().copied().step_by(2).collect();
        }
        errors.push([report.time, report.energy_error]);
        Ok(())
    }

    fn restyle(&mut self, settings: &[String]) -> Result<bool, SourceError> {
        let outcome = self.repaint(settings);
        self.shared.lock().restyle.drain(..settings.len());
        outcome.map(|()| true)
    }

    fn repaint(&mut self, settings: &[String]) -> Result<(), SourceError> {
        settings.iter().try_for_each(|setting| self.playback.restyle(&[setting]))?;
        self.choices = Choices::of(&self.playback)?.into();
        let held = self.shared.lock().stills.clone();
        let repaint = |it: &Arc<Still>| it.repainted(&self.playback, self.choices.clone());
        let repainted: Option<Vec<Still>> = held.iter().map(repaint).collect();
        let mut queue = self.shared.lock();
        match repainted {
            // The window may have passed some meanwhile.
            Some(stills) => {
                let passed = stills.len() - queue.stills.len();
                queue.stills = stills.into_iter().skip(passed).map(Arc::new).collect();
            }
            None => queue.seek = queue.seek.or(Some(queue.time)),
        }
        Ok(())
    }

    /// Follows a run that is still being written.
    fn poll(&mut self) -> Result<bool, SourceError> {
        self.poll_is_due = Instant::now() + POLL;
        let Some(folder) = self.playback.source().path().map(RunFolder::new) else {
            return Ok(false);
        };
        let changed = fs::metadata(folder.path()).and_then(|about| about.modified()).ok();
        if std::mem::replace(&mut self.folder_changed, changed) == changed {
            return Ok(false);
        }
        self.is_stuck &= !self.playback.source.catch_up()?;
        let errors = fs::read_to_string(folder.diagnostics_path()).ok();
        let errors = errors.as_deref().and_then(energy_errors).unwrap_or_default();
        let (source, mut queue) = (self.playback.source(), self.shared.lock());
        (queue.span, queue.times, queue.errors) = (source.span(), source.times().to_vec(), errors);
        Ok(true)
    }
}

/// The seconds of play from one still to the next, if each takes this long to make.
fn interval_for(making: Duration) -> f64 {
    (2.0 * making.as_secs_f64()).clamp(INTERVALS[0], INTERVALS[1])
}

/// Those in a run's table of diagnostics, whose last row may be half written.
fn energy_errors(table: &str) -> Option<Vec<[f64; 2]>> {
    let mut lines = table.lines().map(|line| Vec::from_iter(line.split(',')));
    let names = lines.next()?;
    let column = |name: &str| names.iter().position(|known| *known == name);
    let (time, error) = (column("time")?, column("energy_error")?);
    let rows = lines.filter(|row| row.len() == names.len());
    let rows = rows.filter_map(|row| Some([row[time].parse().ok()?, row[error].parse().ok()?]));
    Some(rows.step_by(table.lines().count().div_ceil(ERRORS)).collect())
}
