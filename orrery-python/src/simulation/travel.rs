//! Taking a session through time, under watch.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use orrery_sim::Step;
use pyo3::prelude::*;

use super::{callbacks, session::Session};
use crate::{
    attend::{Venue, Watch},
    failure::Result,
};

/// Fewer bodies than this are moved, and watched, on the thread that asks.
const FEW: usize = 256;
/// Their steps can be so short that reading the clock after each would show.
const STEPS_BETWEEN_REPORTS: u64 = 64;

/// How far to go.
#[derive(Clone, Copy)]
pub enum Goal {
    Time(f64),
    Steps(i64),
}

impl Session {
    pub fn venue(&self) -> Venue {
        if self.count() < FEW { Venue::Here } else { Venue::Pool }
    }

    pub fn travel(
        &mut self,
        goal: Goal,
        callback: Option<&Py<PyAny>>,
        is_interrupted: &AtomicBool,
        watch: &Watch,
    ) -> Result<()> {
        let has_forces = !self.forces.is_empty();
        let is_swift = self.venue() == Venue::Here && callback.is_none() && !has_forces;
        let between_reports = if is_swift { STEPS_BETWEEN_REPORTS } else { 1 };
        let stepper = self.stepper()?;
        let (start, first) = (stepper.time(), stepper.steps());
        let after_step = |step: &Step<'_>| {
            let is_done = callback.is_some_and(|callback| {
                callbacks::show(callback, step).map_err(|error| watch.stop_with(error)) != Ok(false)
            });
            let taken = step.number() - first;
            if is_done || is_interrupted.load(Relaxed) {
                ControlFlow::Break(())
            } else if taken.is_multiple_of(between_reports) {
                watch.report(match goal {
                    Goal::Time(end) => (step.time() - start) / (end - start),
                    Goal::Steps(count) => taken as f64 / count.unsigned_abs() as f64,
                })
            } else {
                ControlFlow::Continue(())
            }
        };
        match goal {
            Goal::Time(end) => stepper.look()?.advance_watching(end, after_step)?,
            Goal::Steps(count) => stepper.step(count, after_step)?,
        }
        // A later look must not call a function whose variables have changed meanwhile.
        if has_forces {
            stepper.look()?;
        }
        self.check_energy()
    }
}
