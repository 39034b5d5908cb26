//! Ranks that are threads of one process, for trying collective code without MPI.

use std::{
    panic,
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use super::{Ranks, Seat, Transport};

impl Ranks {
    /// Does a `job` on each of `count` ranks that are threads of this process, and returns their results.
    ///
    /// Panics if one of them does.
    pub fn on_threads<T: Send>(count: usize, job: impl Fn(&Self) -> T + Sync) -> Vec<T> {
        let mut all = Vec::from_iter((0..count).map(|_| Lines::default()));
        for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let (sender, receiver) = channel();
            all[from].senders.push(sender);
            all[to].receivers.push(receiver);
        }
        let work = |rank, lines| {
            let seat = Seat { rank, count, on_machine: count, on_cores: count };
            let ranks = Self::of(Channels(Mutex::new(lines)), seat);
            // In a pool that they shared, ranks that wait could take up every thread.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(ranks.threads()).build();
            pool.expect("threads can be started").install(|| job(&ranks))
        };
        thread::scope(|scope| {
            let start = |(rank, lines)| scope.spawn(move || work(rank, lines));
            let threads = Vec::from_iter(all.into_iter().enumerate().map(start));
            let ends = threads.into_iter().map(|thread| thread.join());
            ends.map(|end| end.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
        })
    }
}

/// A channel to each rank, and one from each.
#[derive(Default)]
struct Lines {
    senders: Vec<Sender<Vec<u8>>>,
    receivers: Vec<Receiver<Vec<u8>>>,
}

struct Channels(Mutex<Lines>);

impl Channels {
    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Channels {
    fn announce(&self, numbers: &[u64]) -> Vec<u64> {
        let mut told = vec![0; numbers.len()];
        let outgoing = Vec::from_iter(numbers.iter().map(bytemuck::bytes_of));
        self.transfer(&outgoing, &mut Vec::from_iter(told.iter_mut().map(bytemuck::bytes_of_mut)));
        told
    }

    fn transfer(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]) {
        const GONE: &str = "another rank has panicked";
        let lines = self.lines();
        for (sender, message) in lines.senders.iter().zip(outgoing).filter(|it| !it.1.is_empty()) {
            sender.send(message.to_vec()).expect(GONE);
        }
        for (receiver, room) in lines.receivers.iter().zip(incoming).filter(|it| !it.1.is_empty()) {
            room.copy_from_slice(&receiver.recv().expect(GONE));
        }
    }

    fn abort(&self) {
        self.lines().senders.clear();
    }
}
