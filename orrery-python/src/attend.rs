//! Running the libraries' work: without the GIL, on threads that exist, and with an ear for Ctrl-C.
//!
//! Every call into the libraries that may use rayon goes through here. See `adr/0102`.

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, RecvTimeoutError, sync_channel},
    },
    thread,
    time::{Duration, Instant},
};

use orrery_sim::integrate::Brake;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    failure::{Failure, Result},
    wording::in_keywords,
};

const BETWEEN_VISITS: Duration = Duration::from_millis(50);
const BEFORE_A_BAR: Duration = Duration::from_secs(1);

static HAS_WORKED: AtomicBool = AtomicBool::new(false);
/// Whether this process is a fork of one that had worked, so that rayon's global pool has no threads.
static HAS_LOST_THREADS: AtomicBool = AtomicBool::new(false);
/// What such a process uses instead. It is never dropped, which a further fork could not do.
static OWN_POOL: Mutex<Option<&ThreadPool>> = Mutex::new(None);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn abandon_threads() {
    HAS_LOST_THREADS.store(HAS_WORKED.load(Relaxed), Relaxed);
    *lock(&OWN_POOL) = None;
}

/// Whether work that starts threads of its own must be left to a fresh process.
#[pyfunction]
pub fn has_lost_threads() -> bool {
    HAS_LOST_THREADS.load(Relaxed)
}

fn own_pool(_holding_the_gil: Python<'_>) -> Result<Option<&'static ThreadPool>> {
    if !has_lost_threads() {
        return Ok(None);
    }
    let mut pool = lock(&OWN_POOL);
    if pool.is_none() {
        let fresh = ThreadPoolBuilder::new().build().map_err(Failure::new::<PyRuntimeError>)?;
        *pool = Some(Box::leak(Box::new(fresh)));
    }
    Ok(*pool)
}

/// Where a job runs. Python hears signals only on the caller's thread.
#[derive(Clone, Copy, PartialEq)]
pub enum Venue {
    /// On the caller's thread, from which the job makes its reports.
    Here,
    /// In rayon's pool, while the caller listens.
    Pool,
    /// Likewise on a new thread, for a job that waits for other users of the pool.
    Apart,
}

impl Venue {
    /// For a job that may sum this many `pairs`: the pool, if that can take long enough to be stopped.
    pub fn of_sum(pairs: usize) -> Self {
        if pairs < 1 << 28 { Self::Here } else { Self::Pool }
    }
}

/// What a progress bar is labelled, and whether it is wanted. `None` leaves that to `_progress.py`.
pub struct Bar(pub &'static str, pub Option<bool>);

impl Bar {
    pub const NONE: Self = Self("", Some(false));
}

/// The line between a job and whoever waits for it.
pub struct Watch {
    is_here: bool,
    share: AtomicU64,
    /// How often the job has been told to stop.
    stops: AtomicU64,
    /// With the number of those at which it is pulled.
    brake: OnceLock<(Brake, u64)>,
    attendant: Mutex<Attendant>,
}

struct Attendant {
    wish: Bar,
    /// When the job was first heard from, and when Python was last visited.
    clock: Option<[Instant; 2]>,
    bar: Option<Py<PyAny>>,
    raised: Option<PyErr>,
}

impl Watch {
    /// Says what `share` of the job is done, and returns whether to go on.
    pub fn report(&self, share: f64) -> ControlFlow<()> {
        self.share.store(share.to_bits(), Relaxed);
        if self.is_here {
            self.visit_python();
        }
        if self.stops.load(Relaxed) > 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Has `error` raised once the job has stopped.
    pub fn stop_with(&self, error: PyErr) {
        self.stops.fetch_add(1, Relaxed);
        lock(&self.attendant).raised.get_or_insert(error);
    }

    /// Has the job's `brake` pulled once Ctrl-C has been pressed this many `times`.
    pub fn brake_after(&self, times: u64, brake: &Brake) {
        self.brake.get_or_init(|| (brake.clone(), times));
    }

    fn visit_python(&self) {
        let (now, mut attendant) = (Instant::now(), lock(&self.attendant));
        let [began, visited] = attendant.clock.get_or_insert([now; 2]);
        if now - *visited < BETWEEN_VISITS {
            return;
        }
        *visited = now;
        let (shows_bar, share) = (now - *began >= BEFORE_A_BAR, self.share.load(Relaxed));
        let visit = Python::attach(|py| {
            py.check_signals()?;
            if shows_bar { attendant.show(py, f64::from_bits(share)) } else { Ok(()) }
        });
        drop(attendant);
        visit.unwrap_or_else(|error| self.stop_with(error));
        if let Some((brake, times)) = self.brake.get()
            && self.stops.load(Relaxed) >= *times
        {
            brake.pull();
        }
    }

    fn wait<T>(&self, outcome: &Receiver<Result<T>>) -> Result<T> {
        loop {
            match outcome.recv_timeout(BETWEEN_VISITS) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => self.visit_python(),
                Err(lost) => return Err(Failure::new::<PyRuntimeError>(lost)),
            }
        }
    }
}

impl Attendant {
    fn show(&mut self, py: Python<'_>, share: f64) -> PyResult<()> {
        let Bar(label, is_wanted) = self.wish;
        if self.bar.is_none() {
            let class = py.import("orrery_sim._progress")?.getattr("Bar")?;
            self.bar = Some(class.call1((label, is_wanted))?.unbind());
        }
        self.bar.iter().try_for_each(|bar| bar.call_method1(py, "show", (share,)).map(drop))
    }
}

/// Does a `job` that cannot be stopped.
pub fn compute<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    attend(py, Venue::Here, Bar::NONE, |_| job())
}

/// Does a `job` that reports to a [`Watch`]. If that stopped it, the reason is raised.
pub fn attend<T: Send>(
    py: Python<'_>,
    venue: Venue,
    wish: Bar,
    job: impl FnOnce(&Watch) -> Result<T> + Send,
) -> Result<T> {
    HAS_WORKED.store(true, Relaxed);
    let pool = own_pool(py)?;
    let venue = match pool {
        // A callback is calling. To wait for the pool from within it could be to wait for ever.
        _ if rayon::current_thread_index().is_some() => Venue::Here,
        Some(_) => Venue::Pool,
        None => venue,
    };
    let watch = Watch {
        is_here: venue == Venue::Here,
        share: AtomicU64::new(0),
        stops: AtomicU64::new(0),
        brake: OnceLock::new(),
        attendant: Mutex::new(Attendant { wish, clock: None, bar: None, raised: None }),
    };
    let job = || catch_unwind(AssertUnwindSafe(|| job(&watch))).unwrap_or_else(|it| Err(bug(&*it)));
    let outcome = py.detach(|| {
        if venue == Venue::Here {
            return job();
        }
        let (sender, outcome) = sync_channel(1);
        let (job, wait) = (move || drop(sender.send(job())), || watch.wait(&outcome));
        match (pool, venue) {
            (Some(pool), _) => pool.in_place_scope(|scope| (scope.spawn(|_| job()), wait()).1),
            (None, Venue::Pool) => {
                rayon::in_place_scope(|scope| (scope.spawn(|_| job()), wait()).1)
            }
            (None, _) => thread::scope(|scope| (scope.spawn(job), wait()).1),
        }
    });
    watch.brake.get().iter().for_each(|(brake, _)| brake.release());
    let Attendant { bar, raised, .. } =
        watch.attendant.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(bar) = bar {
        bar.call_method0(py, "close")?;
    }
    raised.map_or(outcome, |error| Err(error.into()))
}

fn bug(panic: &(dyn std::any::Any + Send)) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
    Failure::new::<PyRuntimeError>(format!("this is a bug in Orrery; please report it: {text}"))
}

/// Passes what the libraries assumed or left out to the logger `orrery_sim`.
pub fn notify(py: Python<'_>, notices: &[String]) -> PyResult<()> {
    notices.iter().try_for_each(|notice| {
        let logger = py.import("logging")?.call_method1("getLogger", ("orrery_sim",))?;
        logger.call_method1("warning", ("note: %s", in_keywords(notice))).map(drop)
    })
}
