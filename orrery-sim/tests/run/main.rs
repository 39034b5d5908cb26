//! Models, scenes, runs and the `orrery` command.

#[cfg(all(unix, feature = "cli"))]
mod bad_input;
mod built_in;
#[cfg(all(unix, feature = "cli"))]
mod commands;
#[cfg(all(unix, feature = "cli"))]
mod continuing;
mod discs;
#[cfg(all(unix, feature = "cli"))]
mod foreign;
#[cfg(all(unix, feature = "cli"))]
mod killer;
mod models;
#[cfg(feature = "hdf5")]
mod outputs;
#[cfg(all(unix, feature = "cli"))]
mod physics;
mod placing;
mod resuming;
mod scene_models;
mod scenes;
#[cfg(all(unix, feature = "cli"))]
mod shell;
#[cfg(feature = "hdf5")]
mod support;
#[cfg(all(unix, feature = "cli"))]
mod survival;
#[cfg(all(unix, feature = "cli"))]
mod trajectories;

/// Settings for property tests that are quick, and the same every time.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
