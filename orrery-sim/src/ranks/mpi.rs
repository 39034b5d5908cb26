//! Ranks that are the processes of an MPI job.

use std::{
    fs,
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use mpi::{
    Threading,
    environment::{self, Universe},
    request::{self, Request, Scope},
    traits::*,
};

use super::{LaunchError, Ranks, Seat, Transport};

/// The most bytes in one of MPI's messages, whose lengths are 32-bit numbers.
const PIECE: usize = 1 << 30;
/// How long a rank that waits only yields its core, and how long it then sleeps at a time. Its other
/// threads may have work, and so may other ranks. The first is well above the time that waking takes,
/// or else one sleeper would put the others to sleep at every call.
const PATIENCE: Duration = Duration::from_millis(3);
const NAP: Duration = Duration::from_micros(40);
/// How often it asks after a message between naps, as each asking may move only a fragment.
const LOOKS: usize = 8;

/// Joins the job of the `launched` ranks that this process is one of.
pub(super) fn join(launched: usize) -> Result<Ranks, LaunchError> {
    crate::pages::return_large_blocks();
    let (universe, threading) =
        mpi::initialize_with_threading(Threading::Serialized).ok_or(LaunchError::Twice)?;
    let world = universe.world();
    let (rank, count) = (world.rank() as usize, world.size() as usize);
    if count != launched {
        return Err(LaunchError::OtherMpi(launched));
    }
    if threading < Threading::Serialized {
        return Err(LaunchError::NoThreads);
    }
    // Ranks whose lists of cores are the same share them. Launchers make others' lists disjoint.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let cores = status.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap_or_default();
    let machine = environment::processor_name().unwrap_or_default();
    let own = [machine.as_str(), cores].map(|text| crc32fast::hash(text.as_bytes()));
    let mut all = vec![[0; 2]; count];
    world.all_gather_into(&own[..], all.as_flattened_mut());
    let on_machine = all.iter().filter(|other| other[0] == own[0]).count();
    let on_cores = all.iter().filter(|&&other| other == own).count();
    Ok(Ranks::of(Mpi(Mutex::new(universe)), Seat { rank, count, on_machine, on_cores }))
}

/// The lock keeps to one thread at a time, as MPI was promised.
struct Mpi(Mutex<Universe>);

impl Transport for Mpi {
    fn announce(&self, numbers: &[u64]) -> Vec<u64> {
        let universe = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (world, mut told) = (universe.world(), vec![0; numbers.len()]);
        request::scope(|scope| {
            wait(world.immediate_all_to_all_into(scope, numbers, &mut told[..]))
        });
        told
    }

    fn transfer(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]) {
        let universe = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let world = universe.world();
        request::scope(|scope| {
            // Messages between two ranks are matched in order, so the pieces need no labels.
            let mut requests = Vec::new();
            for (rank, room) in (0..).zip(incoming) {
                let (sender, pieces) = (world.process_at_rank(rank), room.chunks_mut(PIECE));
                requests.extend(pieces.map(|piece| sender.immediate_receive_into(scope, piece)));
            }
            for (rank, message) in (0..).zip(outgoing) {
                let (receiver, pieces) = (world.process_at_rank(rank), message.chunks(PIECE));
                requests.extend(pieces.map(|piece| receiver.immediate_send(scope, piece)));
            }
            requests.into_iter().for_each(wait);
        });
    }

    fn abort(&self) {
        mpi::topology::SimpleCommunicator::world().abort(1)
    }
}

fn wait<'a, D: ?Sized, S: Scope<'a>>(mut request: Request<'a, D, S>) {
    let began = Instant::now();
    loop {
        for _ in 0..LOOKS {
            let Err(pending) = request.test() else { return };
            request = pending;
        }
        if began.elapsed() > PATIENCE {
            thread::sleep(NAP);
        } else {
            thread::yield_now();
        }
    }
}
