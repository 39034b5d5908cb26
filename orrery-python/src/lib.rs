//! `orrery_sim._native`, the compiled half of the Python package.
//!
//! The other half, in `python/`, is what users see: it has the docstrings, and turns whatever they
//! give into aligned `f64` arrays and plain settings. `_native.pyi` there describes this module.

mod analysis;
mod arrays;
mod attend;
mod failure;
mod gravity;
mod pictures;
mod runs;
mod settings;
mod simulation;
mod snapshot;
mod wording;

use pyo3::prelude::*;

/// Leaves behind what the parent process's threads were needed for.
#[pyfunction]
fn after_fork() {
    attend::abandon_threads();
    gravity::abandon_workspace();
}

// The locks that `after_fork` takes are free only because they are held under the GIL.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        after_fork,
        analysis::{
            Disc, Population, binaries, bound, circular_speeds, friends_of_friends, measure, orbits,
        },
        attend::has_lost_threads,
        gravity::{field, release_memory},
        pictures::{decode_png, density, export, plot},
        runs::run,
        settings::{built_in_scenes, in_units, resolve_units, species_names},
        simulation::Simulation,
        snapshot::{Outputs, Snapshot},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
