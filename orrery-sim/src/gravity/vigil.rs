//! Telling the caller how far an evaluation has got, and hearing whether to go on.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use super::GravityError;

/// It is told what share of the targets is done.
pub type Watch<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// The watch on one evaluation, shared by its threads. The default admits all work.
#[derive(Default)]
pub struct Vigil<'a> {
    watch: Option<Watch<'a>>,
    targets: usize,
    begun: AtomicUsize,
    is_broken: AtomicBool,
}

impl<'a> Vigil<'a> {
    pub fn new(watch: Watch<'a>, targets: usize) -> Self {
        Self { watch: Some(watch), targets, ..Self::default() }
    }

    /// Whether work on this many more `targets` is to be done. After one refusal, none is.
    pub fn admits(&self, targets: usize) -> bool {
        let Some(watch) = self.watch else { return true };
        let share = self.begun.fetch_add(targets, Relaxed) as f64 / self.targets.max(1) as f64;
        if watch(share.min(1.0)).is_break() {
            self.is_broken.store(true, Relaxed);
        }
        !self.is_broken.load(Relaxed)
    }

    /// Fails if any work was left out.
    pub fn ensure_unbroken(&self) -> Result<(), GravityError> {
        if self.is_broken.load(Relaxed) { Err(GravityError::Stopped) } else { Ok(()) }
    }
}
