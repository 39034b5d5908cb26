//! The window's end of a queue of stills. No call waits for one to be made.

use std::{
    collections::VecDeque,
    ops::RangeInclusive,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
};

use super::{Glide, Still, worker::Worker};
use crate::sources::{Source, SourceError};

/// What the window and the worker both see.
pub(super) struct Queue {
    /// Never empty. The first is at or before `time`.
    pub stills: VecDeque<Arc<Still>>,
    pub time: f64,
    /// The time to jump to, until its still is there.
    pub seek: Option<f64>,
    /// Keys of the look that are still to be changed.
    pub restyle: Vec<String>,
    /// In simulated time for each second. At 0 nothing is made ahead.
    pub speed: f64,
    pub aspect: f64,
    pub span: RangeInclusive<f64>,
    /// Those of the snapshots.
    pub times: Vec<f64>,
    /// Times and energy errors.
    pub errors: Vec<[f64; 2]>,
    pub notices: Vec<String>,
    pub is_closed: bool,
}

pub(super) struct Shared {
    pub queue: Mutex<Queue>,
    pub bell: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Reel(Arc<Shared>);

impl Reel {
    /// Makes the still at `time`. `wake` is called whenever there is news.
    pub fn open(
        source: Source,
        time: f64,
        aspect: f64,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, SourceError> {
        Worker::start(source, time, aspect, Box::new(wake)).map(Self)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> T {
        let result = change(&mut self.0.lock());
        self.0.bell.notify_one();
        result
    }

    /// The time that is shown, or soon will be.
    pub fn time(&self) -> f64 {
        let queue = self.0.lock();
        queue.seek.unwrap_or(queue.time)
    }

    pub fn span(&self) -> RangeInclusive<f64> {
        self.0.lock().span.clone()
    }

    /// Whether a jump or a change of the look is under way.
    pub fn is_busy(&self) -> bool {
        let queue = self.0.lock();
        queue.seek.is_some() || !queue.restyle.is_empty()
    }

    pub fn energy_errors(&self) -> Vec<[f64; 2]> {
        self.0.lock().errors.clone()
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().notices)
    }

    pub fn glide(&self) -> Glide {
        let queue = self.0.lock();
        let from = queue.stills[0].clone();
        let to = queue.stills.get(1).filter(|to| to.follows_smoothly && queue.time != from.time);
        let to = to.map(|to| (to.clone(), (queue.time - from.time) / (to.time - from.time)));
        Glide { from, to }
    }

    /// The snapshot's time that is nearest to `time`, if there are at least `fewest` of them.
    pub fn nearest_snapshot(&self, time: f64, fewest: usize) -> Option<f64> {
        let times = &self.0.lock().times;
        let nearest = times.iter().min_by(|a, b| (*a - time).abs().total_cmp(&(*b - time).abs()));
        nearest.copied().filter(|_| times.len() >= fewest)
    }

    pub fn seek(&self, time: f64) {
        self.change(|queue| {
            let is_there = queue.stills[0].time == time && queue.time == time;
            queue.seek = (!is_there).then_some(time);
        });
    }

    pub fn restyle(&self, settings: impl IntoIterator<Item = String>) {
        self.change(|queue| queue.restyle.extend(settings));
    }

    /// Goes on for some `seconds` at this `speed`, or as fast as the stills come.
    pub fn play(&self, mut seconds: f64, speed: f64, aspect: f64) {
        self.change(|queue| {
            (queue.speed, queue.aspect) = (speed, aspect);
            while let Some(next) = queue.stills.get(1).filter(|_| queue.seek.is_none()) {
                let (gap, speed) = (next.time - queue.time, speed.min(next.top_speed));
                if seconds * speed < gap.abs() || speed == 0.0 {
                    queue.time += (seconds * speed).copysign(gap);
                    break;
                }
                seconds -= gap.abs() / speed;
                queue.time = next.time;
                queue.stills.pop_front();
            }
        });
    }

    /// Goes to the nearest still, so that what is paused is exact.
    pub fn settle(&self) {
        if self.0.lock().is_on_a_still() {
            return;
        }
        self.change(|queue| {
            let distance = |index: usize| Some((queue.stills.get(index)?.time - queue.time).abs());
            if distance(1).is_some() && distance(1) < distance(0) {
                queue.stills.pop_front();
            }
            queue.time = queue.stills[0].time;
        });
    }

    /// Goes to the next snapshot of a run, or the one before; or to the next still of a scene.
    pub fn step(&self, is_forward: bool) {
        self.change(|queue| {
            let now = queue.seek.unwrap_or(queue.time);
            let direction = (queue.span.end() - queue.span.start()).signum();
            let mut times = queue.times.iter().copied();
            if queue.stills[0].bodies.is_none() {
                let found = match is_forward {
                    true => times.find(|time| (time - now) * direction > 0.0),
                    false => times.rfind(|time| (time - now) * direction < 0.0),
                };
                queue.seek = found.or(queue.seek);
            } else if is_forward && queue.stills.len() > 1 {
                queue.stills.pop_front();
                queue.time = queue.stills[0].time;
            }
        });
    }
}

impl Queue {
    fn is_on_a_still(&self) -> bool {
        self.time == self.stills[0].time
    }
}

impl Drop for Reel {
    /// The worker stops after the step that it is taking.
    fn drop(&mut self) {
        self.change(|queue| queue.is_closed = true);
    }
}
