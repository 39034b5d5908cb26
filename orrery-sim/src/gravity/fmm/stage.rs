//! Walks that each meet only some of the sources, and what one leaves to the next.

use std::ops::Range;

/// Which of the sources a walk meets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// All of them.
    Whole,
    /// Some, so that its results cannot be reviewed yet.
    First,
    /// The rest, whose field it adds.
    Last,
}

/// What the walks so far have done for a target. Three digits will do, so each number is the upper
/// half of an `f32`.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The estimated error of its acceleration, whose square would not fit.
    error: u16,
    work: u16,
}

impl Tally {
    #[inline]
    pub fn new(variance: f64, work: f32) -> Self {
        Self { error: halve(variance.sqrt() as f32), work: halve(work) }
    }

    #[inline]
    pub fn variance(self) -> f64 {
        f64::from(restore(self.error)).powi(2)
    }

    /// In pairs.
    #[inline]
    pub fn work(self) -> f32 {
        restore(self.work)
    }

    #[inline]
    pub fn add_work(&mut self, work: f32) {
        self.work = halve(self.work() + work);
    }
}

#[inline]
fn halve(number: f32) -> u16 {
    (number.to_bits().saturating_add(1 << 15) >> 16) as u16
}

#[inline]
fn restore(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

/// What the parts of a walk cost, in pairs. Work is counted and not timed, so that a run can be repeated.
pub mod cost {
    use super::Range;

    /// That of a target that meets nothing.
    const TARGET: f32 = 150.0;
    const JUDGEMENT: f32 = 60.0;
    /// That of fetching a range of sources, beside their pairs.
    const RANGE: usize = 2;

    /// A group's, where the expansions have `len` terms.
    #[inline]
    pub fn of_group(judged: usize, accepted: usize, len: usize) -> f32 {
        JUDGEMENT * judged as f32 + 0.4 * (accepted * len * len) as f32
    }

    /// That of a vector of targets that opens crowded cells.
    #[inline]
    pub fn of_sifting(judged: usize, accepted: usize, len: usize) -> f32 {
        of_group(judged, accepted / 2, len)
    }

    /// That of a target with these `near` sources.
    pub fn of_target<'a>(near: impl Iterator<Item = &'a Range<u32>>) -> f32 {
        TARGET + near.map(|range| range.len() + RANGE).sum::<usize>() as f32
    }
}
