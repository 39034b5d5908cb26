//! The threads that a program works with.

use std::num::NonZero;

/// Sets the number of threads in rayon's global pool and in Mesa's software driver.
///
/// # Safety
/// No other thread may have been started yet, since it sets a variable of the environment.
#[expect(unsafe_code, reason = "Mesa's software driver is configured only through the environment")]
pub unsafe fn limit_threads(threads: NonZero<u16>) -> Result<(), rayon::ThreadPoolBuildError> {
    // SAFETY: the caller's promise.
    unsafe { std::env::set_var("LP_NUM_THREADS", threads.to_string()) };
    rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()
}

/// Starts a `job` in a pool of its own, so that no frame waits behind a part of it.
#[cfg(feature = "viewer")]
pub(crate) fn in_background(job: impl FnOnce() + Send + 'static) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    std::thread::spawn(move || match pool {
        Ok(pool) => pool.install(job),
        Err(_) => job(),
    });
}

/// Lets the threads that draw have a core before those of the current pool.
#[cfg(feature = "viewer")]
pub(super) fn yield_to_the_window() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the system's edge")]
    // SAFETY: it takes no pointer, and on Linux changes only the calling thread.
    rayon::broadcast(|_| unsafe { libc::nice(3) });
}
