//! How many points a field is given, when the user has left that open.

use std::ops::RangeInclusive;

use crate::{fields::SLOTS, viewer::Allowance};

/// The factor by which the count changes in a step, and the frames that are timed between steps.
const STEP: f64 = 1.25;
const FRAMES: u32 = 8;
/// The share of a frame's budget that growth may fill.
const MARGIN: f64 = 0.9;
/// A paused picture may have this many times the points of a moving one.
const REFINEMENT: u32 = 8;

#[derive(Debug)]
pub(super) struct Growth {
    /// The first count and the present one, if it grows.
    counts: Option<(u32, u32)>,
    /// The most that there are identities, or that there is memory for.
    most: u32,
    waited: u32,
}

impl Default for Growth {
    fn default() -> Self {
        Self { counts: None, most: u32::MAX, waited: 0 }
    }
}

impl Growth {
    /// It goes on from where it is, unless the `first` count is another.
    pub fn start_from(&mut self, first: Option<u32>) {
        if self.counts.map(|counts| counts.0) != first {
            self.counts = first.map(|first| (first, first));
        }
    }

    pub fn count(&self) -> Option<u32> {
        self.counts.map(|counts| counts.1.min(self.most))
    }

    /// The count of a paused picture: nearer to the field's `own`, if that is more.
    pub fn refined(&self, own: u32) -> Option<u32> {
        self.count().map(|count| own.clamp(count, count.saturating_mul(REFINEMENT)).min(self.most))
    }

    pub fn stop_at(&mut self, most: u32) {
        self.most = most;
    }

    /// The count of a moving frame. It grows while a whole frame with the most `slots` would still fit in
    /// the budget, and falls back toward the first when even the fewest do not.
    pub fn next(&mut self, allowance: &Allowance, slots: &RangeInclusive<u32>) -> Option<u32> {
        let (count, (first, _)) = (f64::from(self.count()?), self.counts?);
        self.waited += 1;
        if let Some(costs) = allowance.costs.filter(|_| self.waited >= FRAMES) {
            let load = |count: f64, slots: u32| {
                costs.of(count, count * f64::from(slots) / f64::from(SLOTS)) / allowance.budget
            };
            let is_whole = allowance.has_glow && !allowance.is_coarse;
            let factor = if is_whole && load(count * STEP, *slots.end()) < MARGIN {
                STEP
            } else if !is_whole || load(count, *slots.start()) > 1.0 {
                STEP.recip()
            } else {
                1.0
            };
            (self.counts, self.waited) = (Some((first, ((count * factor) as u32).max(first))), 0);
        }
        self.count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::Costs;

    /// The count after many frames of 10 ms, of which 2 are fixed.
    fn settled(growth: &mut Growth, seconds_a_point: f64) -> u32 {
        let costs = Some(Costs { fixed: 0.002, simulated: 0.0, selected: seconds_a_point });
        let allowance = Allowance {
            slots: SLOTS,
            is_at_rest: false,
            is_coarse: false,
            has_glow: true,
            budget: 0.01,
            costs,
        };
        growth.start_from(Some(1_000_000));
        (0..1000).fold(0, |_, _| growth.next(&allowance, &(160..=SLOTS)).unwrap())
    }

    #[test]
    fn it_grows_until_time_memory_or_identities_run_out() {
        let mut growth = Growth::default();
        assert!((56_000_000..=70_000_000).contains(&settled(&mut growth, 1e-10)));
        assert!((10_000_000..=12_800_000).contains(&settled(&mut growth, 1e-9)));
        assert_eq!(settled(&mut growth, 1e-6), 1_000_000);
        assert_eq!(growth.refined(50_000_000), Some(8_000_000));
        assert_eq!(settled(&mut growth, 1e-15), u32::MAX);
        growth.stop_at(3_000_000);
        assert_eq!(settled(&mut growth, 1e-15), 3_000_000);
        assert_eq!(growth.refined(50_000_000), Some(3_000_000));
    }
}
