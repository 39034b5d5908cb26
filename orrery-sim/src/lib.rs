//! N-body physics: gravity, integrators, models, and the files that hold their results.

pub mod analysis;
#[cfg(feature = "gpu")]
mod card;
mod diagnostics;
pub mod elements;
pub mod external;
pub mod force;
pub mod gravity;
pub mod integrate;
pub mod io;
mod memory;
pub mod models;
mod pages;
#[cfg(feature = "plot")]
pub mod plot;
pub mod ranks;
#[cfg(feature = "hdf5")]
pub mod run;
pub mod scene;
mod simd;
mod simulation;
mod wording;

pub use diagnostics::Diagnostics;
pub use force::{Field, Force, Targets};
pub use integrate::IntegratorKind;
pub use memory::NotEnoughMemory;
pub use orrery_core::*;
pub use simulation::{
    Checkpoint, Event, EventKind, Settings, Simulation, SimulationError, Step, Stepper,
};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/library.md")]
#[doc = include_str!("../../docs/architecture.md")]
#[doc = include_str!("../../docs/analysis.md")]
#[doc = include_str!("../../docs/fields.md")]
struct Manual;
