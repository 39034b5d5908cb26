//! What the user asks of gravity.

use serde::{Deserialize, Serialize};

/// How the forces are summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Whichever is faster for the number of bodies and the tolerance.
    #[default]
    Auto,
    /// Every pair, at a cost of N².
    Direct,
    /// The fast multipole method, at a cost of N.
    Fmm,
}

/// Where the forces are summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Device {
    /// A graphics card with memory of its own, where that is faster and can meet the tolerance.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// Any graphics card, even one that is only software.
    Gpu,
}

/// How the force between two close bodies is softened. A pair uses the larger of its two lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kernel {
    /// The cubic spline, which is Newtonian beyond 2.8 softening lengths.
    #[default]
    Spline,
    /// The potential `-m / sqrt(r² + ε²)`, which is never quite Newtonian, and slower to sum.
    Plummer,
}

/// How gravity is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GravitySettings {
    /// How the forces are summed.
    pub method: Method,
    /// Where they are summed.
    pub device: Device,
    /// The relative force error that 99% of the bodies stay under, from 0 (the exact sum) to
    /// [`LOOSEST_TOLERANCE`](Self::LOOSEST_TOLERANCE).
    ///
    /// Without it, softened bodies get [`DEFAULT_TOLERANCE`](Self::DEFAULT_TOLERANCE), and point masses
    /// get the exact sum unless the multipole method is asked for.
    pub tolerance: Option<f64>,
    /// The shape of the softening.
    pub kernel: Kernel,
}

impl GravitySettings {
    /// The tolerance for softened bodies, unless another is given.
    pub const DEFAULT_TOLERANCE: f64 = 1e-2;
    /// The largest tolerance.
    pub const LOOSEST_TOLERANCE: f64 = 1e-1;
    /// The smallest tolerance of the multipole method. Below it, every pair is summed.
    pub(crate) const TIGHTEST_FMM_TOLERANCE: f64 = 1e-10;
    /// The smallest tolerance of a graphics card, which computes in single precision.
    pub const TIGHTEST_GPU_TOLERANCE: f64 = 2e-4;

    /// The default settings with this `tolerance`.
    pub fn with_tolerance(tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..Self::default() }
    }
}
