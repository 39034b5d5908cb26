//! Watching a run.

use std::ops::ControlFlow;

use crate::Units;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The simulation's time.
    pub time: f64,
    /// The units that it is in.
    pub units: Units,
    /// The share of the span from the start to the end that is done.
    pub fraction: f64,
    /// The steps taken since the start.
    pub steps: u64,
    /// The energy error in the latest row of diagnostics.
    pub energy_error: f64,
}

/// Whoever watches a run. `()` is an observer that ignores it.
pub trait Observer: Send {
    /// Receives something that the user should know.
    fn notice(&mut self, _text: &str) {}

    /// Is called often, so it should be quick. `Break` stops the run at a checkpoint.
    fn progress(&mut self, _progress: &Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Observer for () {}

/// An observer that gets notices only on the first rank, as the others' are the same.
pub(super) struct OnRank<'a, O> {
    pub observer: &'a mut O,
    pub is_first: bool,
}

impl<O: Observer> Observer for OnRank<'_, O> {
    fn notice(&mut self, text: &str) {
        if self.is_first {
            self.observer.notice(text);
        }
    }

    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        self.observer.progress(progress)
    }
}
