//! Stopping a simulation in the middle of a step.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// A way for another thread to break off a [`Simulation`](crate::Simulation)'s long evaluation of
/// gravity, which then fails with [`GravityError::Stopped`](crate::gravity::GravityError::Stopped).
///
/// Clones are the same brake. The simulation can go on once it is released, though not to the bit:
/// where a step is short enough to wait for, [watch the steps](crate::Simulation::advance_watching).
#[derive(Clone, Debug, Default)]
pub struct Brake(Arc<AtomicBool>);

impl Brake {
    /// Stops evaluations from now on.
    pub fn pull(&self) {
        self.0.store(true, Relaxed);
    }

    /// Lets them run again.
    pub fn release(&self) {
        self.0.store(false, Relaxed);
    }

    #[inline]
    pub(crate) fn is_pulled(&self) -> bool {
        self.0.load(Relaxed)
    }
}
