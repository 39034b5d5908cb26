//! N-body physics: gravity, integrators, models, and the files that hold their results.

pub mod models;

pub mod io;
pub mod memory;

pub use orrery_core::*;
