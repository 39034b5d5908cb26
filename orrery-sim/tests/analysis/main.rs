//! Orbital elements, external fields, measurements and sheets.

mod built;
mod elements;
mod fields;
mod measures;

/// Settings for property tests that are quick, and the same every time.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
