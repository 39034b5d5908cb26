//! Which show a name stands for.

use orrery_sim::scene::BuiltIn;

use super::{Options, Show, ViewerError, Waker, bodies, field};
use crate::{fields, sources::FieldSource};

/// A show that is ready but for what belongs to the window's thread.
pub(super) type Opened = Box<dyn FnOnce() -> Box<dyn Show> + Send>;

/// The name and the summary of each show that is built in.
pub(super) fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    let fields =
        fields::names().map(|name| (name, "A field: a kinematic model, worked out on the card."));
    BuiltIn::ALL.iter().map(|scene| (scene.name, scene.summary())).chain(fields)
}

/// Opens the source that `options` name. That may take long, and is done on a thread of its own.
pub(super) fn open(options: &Options, wake: Waker) -> Result<Opened, ViewerError> {
    let open = if FieldSource::is_named(&options.source) { field::open } else { bodies::open };
    open(options, wake)
}
