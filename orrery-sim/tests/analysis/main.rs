//! Orbital elements, external fields, measurements and sheets.

mod built;
#[cfg(all(unix, feature = "cli"))]
mod commands;
mod elements;
mod fields;
mod measures;
#[cfg(all(unix, feature = "cli"))]
mod reports;
#[cfg(all(unix, feature = "cli"))]
#[path = "../run/shell.rs"]
mod shell;
mod systems;

/// Settings for property tests that are quick, and the same every time.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
