//! Finding out whether this process is one of several that `mpirun` or `srun` has started.

use super::{Failure, Ranks};

/// The variables that hold a process's rank and the number of ranks: under Open MPI, under MPICH and
/// its kin or Slurm's PMI-2, and under Slurm's PMIx.
const VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["PMIX_RANK", "SLURM_STEP_NUM_TASKS"],
];

/// Why the processes that a launcher has started cannot work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    /// The crate was built without its feature `mpi`.
    #[error(
        "{0} ranks were started, but this build has no MPI, so each would do the whole job; start one, or build with `--features mpi`"
    )]
    NoMpi(usize),
    /// The library does not find the others.
    #[error(
        "{0} ranks were started, but the MPI library does not find them; use the launcher of the MPI that Orrery was built with"
    )]
    OtherMpi(usize),
    /// The library takes calls from the main thread only.
    #[error("the MPI library lacks MPI_THREAD_SERIALIZED; use one that was built for threads")]
    NoThreads,
    /// MPI has been started before.
    #[error("MPI can be started only once in a process; keep the ranks and clone them")]
    Twice,
}

impl Ranks {
    /// The ranks that a launcher has started this process among. Without one it is [alone](Self::alone).
    ///
    /// Call it once, on the main thread, and drop the last clone there. Among several it also sets
    /// glibc's allocator to give large blocks back.
    pub fn launched() -> Result<Self, Failure<LaunchError>> {
        let number = |name: &str| std::env::var(name).ok()?.parse::<usize>().ok();
        let place = VARIABLES.iter().find_map(|[rank, count]| number(rank).zip(number(count)));
        let Some((rank, count @ 2..)) = place else { return Ok(Self::alone()) };
        #[cfg(feature = "mpi")]
        let ranks = super::mpi::join(count);
        #[cfg(not(feature = "mpi"))]
        let ranks = Err(LaunchError::NoMpi(count));
        ranks.map_err(|error| if rank == 0 { Failure::Here(error) } else { Failure::Elsewhere })
    }
}
