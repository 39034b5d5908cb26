//! How a call gets at a simulation: one at a time, without the GIL, and with an ear for Ctrl-C.

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard, TryLockError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use pyo3::{
    exceptions::{PyKeyboardInterrupt, PyRuntimeError},
    prelude::*,
};

use super::session::Session;
use crate::{
    attend::{Bar, Venue, Watch, attend, notify},
    failure::{Failure, Result},
};

#[pyclass(frozen, module = "orrery_sim._native")]
pub struct Simulation {
    pub(super) inner: Mutex<Inner>,
    /// Set by a Ctrl-C within one of the forces.
    pub(super) is_interrupted: Arc<AtomicBool>,
}

pub(super) struct Inner {
    pub session: Session,
    /// The arrays that have been handed out since the bodies last changed.
    pub shown: Vec<(String, Py<PyAny>)>,
}

impl Simulation {
    pub(super) fn new(session: Session, is_interrupted: Arc<AtomicBool>) -> Self {
        Self { inner: Mutex::new(Inner { session, shown: Vec::new() }), is_interrupted }
    }

    pub(super) fn hold(&self) -> Result<MutexGuard<'_, Inner>> {
        self.inner.try_lock().or_else(|error| match error {
            TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
            TryLockError::WouldBlock => Err(Failure::new::<PyRuntimeError>(
                "the simulation is in the middle of another call; in a force or a callback, use the state that it is given",
            )),
        })
    }

    /// Does a `job` that leaves the bodies as they are seen.
    pub(super) fn ask<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Session) -> Result<T> + Send,
    ) -> Result<T> {
        let answer = self.hold()?.session.look(py, job);
        self.unless_interrupted(answer)
    }

    /// Does a `job` that may change them.
    pub(super) fn change(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Session) -> Result<()> + Send,
    ) -> Result<()> {
        self.change_watched(py, Session::venue_of_look, Some(false), |session, _| job(session))
    }

    pub(super) fn change_watched(
        &self,
        py: Python<'_>,
        venue: fn(&Session) -> Venue,
        progress: Option<bool>,
        job: impl FnOnce(&mut Session, &Watch) -> Result<()> + Send,
    ) -> Result<()> {
        let Inner { session, shown } = &mut *self.hold()?;
        shown.clear();
        let outcome = session.attend(py, (venue(session), Bar("advancing", progress)), job);
        notify(py, &mem::take(&mut session.notices))?;
        self.unless_interrupted(outcome)
    }

    fn unless_interrupted<T>(&self, outcome: Result<T>) -> Result<T> {
        if self.is_interrupted.load(Relaxed) {
            self.is_interrupted.store(false, Relaxed);
            return Err(PyKeyboardInterrupt::new_err(()).into());
        }
        outcome
    }
}

impl Session {
    /// Where to do a job that may take an evaluation of the forces, but no step.
    pub fn venue_of_look(&self) -> Venue {
        Venue::of_sum(self.count().saturating_pow(2))
    }

    /// Does a `job`. A step that is broken off loses digits, so only a second Ctrl-C does that.
    pub fn attend<'a, T: Send>(
        &'a mut self,
        py: Python<'_>,
        (venue, bar): (Venue, Bar),
        job: impl FnOnce(&'a mut Self, &Watch) -> Result<T> + Send,
    ) -> Result<T> {
        attend(py, venue, bar, |watch| {
            if venue != Venue::Here {
                watch.brake_after(2, &self.brake);
            }
            job(self, watch)
        })
    }

    /// The same for a job that takes no step.
    pub fn look<'a, T: Send>(
        &'a mut self,
        py: Python<'_>,
        job: impl FnOnce(&'a mut Self) -> Result<T> + Send,
    ) -> Result<T> {
        self.attend(py, (self.venue_of_look(), Bar::NONE), |session, _| job(session))
    }
}
