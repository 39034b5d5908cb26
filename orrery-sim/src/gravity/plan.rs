//! The choice of method and precision, made from the bodies and never from a timing.

use std::fmt;

use serde::Serialize;

use super::{Device, GravitySettings, Method, direct::MUTUAL_COUNTS, few, survey::Survey};

/// The tightest tolerance that sums in `f32` can meet where forces cancel.
const TIGHTEST_F32_TOLERANCE: f64 = 1e-4;

/// The width of the numbers that pair forces and expansions are computed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// `f32`, about a nearby origin.
    Single,
    /// `f64`.
    Double,
}

/// How the forces on some bodies are computed: [`GravitySettings`] with every choice made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Plan {
    /// [`Method::Direct`] or [`Method::Fmm`].
    pub method: Method,
    /// The tolerance; `None` for the exact sum.
    pub tolerance: Option<f64>,
    /// The precision.
    pub precision: Precision,
    /// The name of the graphics card, unless the processor computes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<&'static str>,
}

impl Plan {
    pub(super) fn new(settings: &GravitySettings, survey: &Survey, targets: usize) -> Self {
        let wants_exact = survey.has_point_masses && settings.method != Method::Fmm;
        let default = if wants_exact { 0.0 } else { GravitySettings::DEFAULT_TOLERANCE };
        let tolerance = settings.tolerance.unwrap_or(default);
        let method = match settings.method {
            Method::Auto if multipoles_pay(survey.massive, targets, tolerance) => Method::Fmm,
            Method::Auto => Method::Direct,
            chosen => chosen,
        };
        let are_few = method == Method::Direct && survey.massive <= few::MAX_SOURCES;
        // A few targets may all lie where forces cancel, which leaves no margin.
        let margin = if targets < survey.massive { 2.0 } else { 1.0 };
        let single =
            tolerance >= margin * TIGHTEST_F32_TOLERANCE && survey.masses_fit_f32() && !are_few;
        let precision = if single { Precision::Single } else { Precision::Double };
        Self { method, tolerance: (tolerance > 0.0).then_some(tolerance), precision, card: None }
    }

    /// [`Device::Cpu`] or [`Device::Gpu`].
    pub fn device(&self) -> Device {
        if self.card.is_some() { Device::Gpu } else { Device::Cpu }
    }
}

/// Whether the multipole method is the faster. Costs are fits to measurements, in units of one pair.
fn multipoles_pay(sources: usize, targets: usize, tolerance: f64) -> bool {
    let is_mutual = sources == targets && MUTUAL_COUNTS.contains(&sources);
    let (sources, targets) = (sources as f64, targets as f64);
    let direct = sources * targets * if is_mutual { 0.6 } else { 1.0 };
    let multipoles = 80.0 * sources + 1600.0 * (1e-2 / tolerance).powf(0.28) * targets;
    tolerance >= GravitySettings::TIGHTEST_FMM_TOLERANCE && multipoles < direct
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method =
            if self.method == Method::Fmm { "fast multipole method" } else { "direct sum" };
        match self.tolerance {
            Some(tolerance) => write!(f, "{method} at a tolerance of {tolerance:e}")?,
            None => write!(f, "exact {method}")?,
        }
        self.card.map_or(Ok(()), |card| write!(f, ", on {card}"))
    }
}
