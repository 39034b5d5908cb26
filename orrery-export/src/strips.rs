//! The queue from the thread that draws to the one that writes.

use std::{
    iter::Peekable,
    sync::mpsc::{IntoIter, SyncSender, sync_channel},
};

use orrery_viz::Camera;

/// Some whole rows of a picture, and the camera that took it.
pub(crate) type Strip<P> = (Vec<P>, Camera);

/// The strips of one picture after another, each from the top. They end early if the drawing fails.
pub(crate) struct Strips<P>(Peekable<IntoIter<Strip<P>>>);

impl<P> Strips<P> {
    pub fn queue() -> (SyncSender<Strip<P>>, Self) {
        let (sender, receiver) = sync_channel(1);
        (sender, Self(receiver.into_iter().peekable()))
    }

    /// The camera of the next strip, once that is drawn.
    pub fn camera(&mut self) -> Option<Camera> {
        self.0.peek().map(|&(_, camera)| camera)
    }
}

impl<P> Iterator for Strips<P> {
    type Item = Vec<P>;

    fn next(&mut self) -> Option<Vec<P>> {
        self.0.next().map(|(pixels, _)| pixels)
    }
}
