//! Which show a name stands for.

use orrery_sim::scene::BuiltIn;

use super::{Options, Show, ViewerError, Waker, bodies};

/// A show that is ready but for what belongs to the window's thread.
pub(super) type Opened = Box<dyn FnOnce() -> Box<dyn Show> + Send>;

/// The name and the summary of each show that is built in.
pub(super) fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    BuiltIn::ALL.iter().map(|scene| (scene.name, scene.summary()))
}

/// Opens the source that `options` name. That may take long, and is done on a thread of its own.
pub(super) fn open(options: &Options, wake: Waker) -> Result<Opened, ViewerError> {
    bodies::open(options, wake)
}
