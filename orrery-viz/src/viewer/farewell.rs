//! Waits for a viewer's threads, since a process that ends while one is in a card's driver may crash.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use super::Waker;

/// Enough for a step on a card. What takes longer, such as reading, is left behind.
const LONGEST: Duration = Duration::from_secs(3);

/// When it is dropped, it waits until no thread holds its waker.
pub(super) struct Farewell(Receiver<()>);

impl Farewell {
    pub fn of(wake: impl Fn() + Send + Sync + 'static) -> (Waker, Self) {
        let (sender, receiver) = mpsc::channel();
        let waker = move || {
            let _held = &sender;
            wake();
        };
        (Arc::new(waker), Self(receiver))
    }
}

impl Drop for Farewell {
    fn drop(&mut self) {
        // Nothing is ever sent, so this ends when the sender goes.
        let _ = self.0.recv_timeout(LONGEST);
    }
}
