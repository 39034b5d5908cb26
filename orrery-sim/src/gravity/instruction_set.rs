//! The vector instructions that the kernels can run in.

use fearless_simd::{Level, Simd};

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(pub(super) Level);

impl InstructionSet {
    /// Those that there are kernels for on this processor, the best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            best.as_avx512().map(Simd::level),
            best.as_avx2().map(Simd::level),
            best.as_sse2().map(Simd::level),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(fearless_simd::dispatch!(best, simd => Simd::level(simd)))];
        levels.into_iter().flatten().map(Self).collect()
    }
}
