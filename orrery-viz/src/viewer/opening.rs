//! Opens a source on another thread, since that may take long.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use orrery_sim::scene::BuiltIn;

use super::{Options, Show, ViewerError, Waker, bodies, field};
use crate::{
    fields,
    sources::{FieldSource, watch::in_background},
};

/// A show that is ready but for what belongs to the window's thread.
pub(super) type Opened = Box<dyn FnOnce() -> Box<dyn Show> + Send>;

/// The name and the summary of each show that is built in.
pub(super) fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    let fields =
        fields::names().map(|name| (name, "A field: a kinematic model, worked out on the card."));
    BuiltIn::ALL.iter().map(|scene| (scene.name, scene.summary())).chain(fields)
}

pub(super) enum News {
    /// Something to show meanwhile.
    Preview(Opened),
    Done(Result<Opened, ViewerError>),
}

pub(super) struct Opening {
    pub options: Options,
    /// Whether its preview is being shown.
    pub is_previewed: bool,
    news: Receiver<News>,
}

impl Opening {
    pub fn begin(options: Options, wake: Waker) -> Self {
        let ((sender, news), asked) = (mpsc::channel(), options.clone());
        in_background(move || {
            let tell = |news| {
                // Nobody listens if another source has been asked for meanwhile.
                let _ = sender.send(news);
                wake();
            };
            tell(News::Done(match FieldSource::is_named(&asked.source) {
                true => field::open(&asked, wake.clone()),
                false => bodies::open(&asked, &wake, |opened| tell(News::Preview(opened))),
            }));
        });
        Self { options, is_previewed: false, news }
    }

    /// The latest that has come since it was last asked.
    pub fn news(&self) -> Result<News, TryRecvError> {
        let first = self.news.try_recv()?;
        Ok(self.news.try_recv().unwrap_or(first))
    }
}
