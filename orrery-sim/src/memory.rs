//! Refusing, before it starts, a job that the machine cannot hold.

use sysinfo::System;

const GIGABYTE: f64 = 1e9;

/// A number of bodies that needs more memory than this process can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{count} bodies need {:.1} GB of memory, but there are {:.1} GB here; use fewer bodies or a larger machine",
    *count as f64 * *bytes_each as f64 / GIGABYTE,
    *limit as f64 / GIGABYTE
)]
pub struct NotEnoughMemory {
    /// The number of bodies.
    pub count: usize,
    /// The bytes that each of them needs.
    pub bytes_each: usize,
    /// The bytes of memory that the machine, or the container, has.
    pub limit: u64,
}

/// Checks that `count` bodies of `bytes_each` fit in the memory of this machine or container.
///
/// The limit is the whole memory and not what is free now, so the answer does not change from one
/// moment to the next.
pub(crate) fn ensure_fits(count: usize, bytes_each: usize) -> Result<(), NotEnoughMemory> {
    let limit = limit().unwrap_or(isize::MAX as u64);
    if count as u128 * bytes_each as u128 <= u128::from(limit) {
        return Ok(());
    }
    Err(NotEnoughMemory { count, bytes_each, limit })
}

fn limit() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0)?;
    Some(system.cgroup_limits().map_or(machine, |cgroup| cgroup.total_memory))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Bodies;

    #[test]
    fn memory_is_checked_without_overflow() {
        assert_eq!(ensure_fits(1000, Bodies::BYTES_EACH), Ok(()));
        assert!(ensure_fits(usize::MAX, usize::MAX).is_err());
        let message = ensure_fits(10usize.pow(15), 100).unwrap_err().to_string();
        assert!(message.contains("100000000.0 GB"), "{message}");
    }
}
