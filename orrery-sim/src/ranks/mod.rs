//! The processes that share one job, such as those that `mpirun` starts. `docs/mpi.md` says how.
//!
//! Whatever takes [`Ranks`] is collective: every rank makes the same calls in the same order, each
//! with its own share of the bodies. With [`Ranks::alone`] that costs nothing.
//!
//! ```
//! use orrery_sim::{Simulation, ranks::Ranks, scene::Scene};
//!
//! let counts = Ranks::on_threads(3, |ranks| {
//!     let setup = Scene::open("plummer", &["count=600"]).unwrap().build_among(ranks).unwrap();
//!     let mut simulation =
//!         Simulation::among(setup.bodies, setup.units, setup.settings, ranks).unwrap();
//!     simulation.advance_to(0.1).unwrap();
//!     (simulation.bodies().len(), simulation.diagnostics().unwrap().count)
//! });
//! assert!(counts.iter().all(|&(own, all)| own < 250 && all == 600));
//! ```

mod balance;
mod classes;
mod curve;
mod domain;
mod ids;
mod lattice;
mod launcher;
#[cfg(feature = "mpi")]
mod mpi;
mod routes;
mod slices;
mod threads;
mod values;

use std::{
    fmt,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use bytemuck::Pod;

pub(crate) use domain::Domain;
pub(crate) use lattice::cube_round;
pub use launcher::LaunchError;
pub(crate) use routes::Routes;
pub(crate) use values::{consecutive, within};

/// What a rank announces in place of a length when its job has ended.
const FAILED: u64 = u64::MAX;
const FINISHED: u64 = u64::MAX - 1;

/// How bytes get from rank to rank. Every other collective operation is made of these.
trait Transport: Send + Sync {
    /// Tells each rank one of the `numbers`, and returns what each told this one.
    fn announce(&self, numbers: &[u64]) -> Vec<u64>;

    /// Sends a message to each rank, and fills one from each. Both sides know the lengths, and a
    /// rank's message to itself is empty.
    fn transfer(&self, outgoing: &[&[u8]], incoming: &mut [&mut [u8]]);

    /// Ends the others' jobs, wherever they are.
    fn abort(&self);
}

/// The processes that share a job, as one of them sees it. Clones are the same ranks.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<Team>>);

struct Team {
    transport: Box<dyn Transport>,
    seat: Seat,
    sent: AtomicU64,
}

/// A rank's place among the others.
#[derive(Clone, Copy)]
struct Seat {
    rank: usize,
    count: usize,
    /// How many ranks, this one included, share its machine's memory.
    on_machine: usize,
    /// How many share its cores.
    on_cores: usize,
}

/// Why a job that the ranks did [together](Ranks::together) has failed.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// This is the first of the ranks that failed, and the one to say why.
    Here(E),
    /// Another rank says why.
    Elsewhere,
}

/// What unwinds a rank's job when another's has failed.
struct Halted;

impl Ranks {
    /// One process with all the bodies.
    pub const fn alone() -> Self {
        Self(None)
    }

    fn of(transport: impl Transport + 'static, seat: Seat) -> Self {
        let team = Team { transport: Box::new(transport), seat, sent: AtomicU64::new(0) };
        Self((seat.count > 1).then(|| Arc::new(team)))
    }

    #[inline]
    fn seat(&self) -> Seat {
        let alone = Seat { rank: 0, count: 1, on_machine: 1, on_cores: 1 };
        self.0.as_ref().map_or(alone, |team| team.seat)
    }

    /// This one's number, from 0.
    pub fn rank(&self) -> usize {
        self.seat().rank
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.seat().count
    }

    /// Whether this is the rank that speaks and writes for all.
    #[inline]
    pub fn is_first(&self) -> bool {
        self.seat().rank == 0
    }

    /// Whether there is more than one.
    #[inline]
    pub fn are_several(&self) -> bool {
        self.0.is_some()
    }

    /// This rank's share of the cores that it may run on.
    pub fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        (cores / self.seat().on_cores).max(1)
    }

    /// The bytes that this rank has sent to the others so far.
    pub fn bytes_sent(&self) -> u64 {
        self.0.as_ref().map_or(0, |team| team.sent.load(Relaxed))
    }

    /// Does a `job` that every rank does, so that an error on one ends it on all.
    ///
    /// The others' jobs unwind from their next collective call. A panic aborts them.
    pub fn together<T, E>(&self, job: impl FnOnce() -> Result<T, E>) -> Result<T, Failure<E>> {
        let Some(team) = &self.0 else { return job().map_err(Failure::Here) };
        let result = match panic::catch_unwind(AssertUnwindSafe(job)) {
            Ok(result) => result,
            Err(cause) if cause.is::<Halted>() => return Err(Failure::Elsewhere),
            Err(cause) => {
                team.transport.abort();
                panic::resume_unwind(cause)
            }
        };
        // Every collective call opens with an announcement, so this meets whichever the others make.
        let end = if result.is_ok() { FINISHED } else { FAILED };
        let ends = team.transport.announce(&vec![end; self.count()]);
        match ends.iter().position(|&end| end == FAILED) {
            Some(first) if first != self.rank() => Err(Failure::Elsewhere),
            _ => result.map_err(Failure::Here),
        }
    }

    /// Sends each rank one of the `messages`, of any length. Returns those for this rank, joined in
    /// the order of their senders, and the length of each.
    ///
    /// Panics unless there is a message for each rank.
    pub fn exchange<T: Pod>(&self, messages: &[&[T]]) -> (Vec<T>, Vec<usize>) {
        assert_eq!(messages.len(), self.count(), "there must be a message for each rank");
        let lengths = self.announce(messages.iter().map(|message| message.len()));
        let mut joined = vec![T::zeroed(); lengths.iter().sum()];
        let own = self.transfer(messages, &lengths, &mut joined);
        own.copy_from_slice(messages[self.rank()]);
        (joined, lengths)
    }

    /// Tells each rank a length, and returns what each told this one.
    fn announce(&self, lengths: impl Iterator<Item = usize>) -> Vec<usize> {
        let Some(team) = &self.0 else { return lengths.collect() };
        let told = team.transport.announce(&Vec::from_iter(lengths.map(|length| length as u64)));
        if told.contains(&FAILED) {
            panic::resume_unwind(Box::new(Halted));
        }
        assert!(!told.contains(&FINISHED), "the ranks did not all make the same calls");
        told.into_iter().map(|length| length as usize).collect()
    }

    /// Sends the `messages` that are for others, and puts those for this rank, which have these
    /// `lengths`, into `joined`. Returns the gap that is left for its own.
    fn transfer<'a, T: Pod>(
        &self,
        messages: &[&[T]],
        lengths: &[usize],
        mut joined: &'a mut [T],
    ) -> &'a mut [T] {
        let Some(team) = &self.0 else { return joined };
        let mut gaps = Vec::from_iter(lengths.iter().flat_map(|&len| joined.split_off_mut(..len)));
        let own = std::mem::take(&mut gaps[self.rank()]);
        let mut outgoing = Vec::from_iter(messages.iter().map(|it| bytemuck::cast_slice(it)));
        outgoing[self.rank()] = &[];
        team.sent.fetch_add(outgoing.iter().map(|bytes| bytes.len() as u64).sum(), Relaxed);
        let mut incoming = Vec::from_iter(gaps.into_iter().map(bytemuck::cast_slice_mut));
        team.transport.transfer(&outgoing, &mut incoming);
        own
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {}", self.rank(), self.count())
    }
}
