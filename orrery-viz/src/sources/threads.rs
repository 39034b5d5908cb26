//! How many threads a program works with.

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
