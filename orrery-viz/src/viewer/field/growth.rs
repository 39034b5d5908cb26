//! How many points a field is given, when the user has left that open.

use std::ops::RangeInclusive;

use crate::{fields::SLOTS, viewer::Allowance};

/// The factor by which the count changes in a step, and the frames in a row that must call for one.
const STEP: f64 = 1.25;
const FRAMES: i32 = 8;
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
    /// How many frames in a row have had room for more; below 0, have had too many.
    streak: i32,
}

impl Default for Growth {
    fn default() -> Self {
        Self { counts: None, most: u32::MAX, streak: 0 }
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

    /// Whether it has points to give back, which it does before any pixels are given up.
    pub fn has_grown(&self) -> bool {
        self.counts.is_some_and(|(first, count)| count > first)
    }

    pub fn stop_at(&mut self, most: u32) {
        self.most = most;
    }

    /// The count of a moving frame. It grows while a whole frame with the most `slots` would still fit in
    /// the budget, and falls back toward the first when even the fewest do not.
    pub fn next(&mut self, allowance: &Allowance, slots: &RangeInclusive<u32>) -> Option<u32> {
        let (count, (first, _)) = (f64::from(self.count()?), self.counts?);
        let Some(costs) = allowance.costs else { return self.count() };
        let load = |count: f64, slots: u32| {
            costs.of(count, count * f64::from(slots) / f64::from(SLOTS)) / allowance.budget
        };
        let is_whole = allowance.has_glow && !allowance.is_coarse;
        self.streak = if is_whole && load(count * STEP, *slots.end()) < MARGIN {
            self.streak.max(0) + 1
        } else if !is_whole || load(count, *slots.start()) > 1.0 {
            self.streak.min(0) - 1
        } else {
            0
        };
        if self.streak.abs() == FRAMES {
            let next = (count * STEP.powi(self.streak.signum())) as u32;
            (self.counts, self.streak) = (Some((first, next.max(first))), 0);
        }
        self.count()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::viewer::{Governor, Limits, Work, governor::Costs};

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

    #[test]
    fn it_fills_a_quick_card_whose_timings_are_rough() {
        // An H100's costs. The two counts rise together, so the fit can hardly tell theirs apart.
        let costs = Costs { fixed: 2e-3, simulated: 1.5e-11, selected: 7e-11 };
        for seed in 0..20 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let (mut growth, mut governor) = (Growth::default(), Governor::new(0.0135));
            growth.start_from(Some(1_000_000));
            for frame in 0..2000 {
                let may_coarsen = !growth.has_grown();
                governor.limit(Limits { floor: 160, ceiling: SLOTS, stride: 1, may_coarsen });
                let allowance = governor.allowance(false);
                let count = u64::from(growth.next(&allowance, &(160..=SLOTS)).unwrap());
                let selected = count * u64::from(allowance.slots) / u64::from(SLOTS);
                let seconds = costs.of(count as f64, selected as f64);
                assert!(
                    allowance.has_glow && !allowance.is_coarse,
                    "{seed}, {frame}: {allowance:?}"
                );
                assert!(seconds < 1.0 / 60.0, "{seed}, {frame}: {count}");
                assert!(frame < 600 || count > 100_000_000, "{seed}, {frame}: {count}");

                let hiccup = if random.random_bool(0.05) { 5e-3 } else { 0.0 };
                let work = Work { simulated: count, available: count, selected, ..Work::default() };
                governor.record(
                    &allowance,
                    &work,
                    seconds + hiccup + random.random_range(-4e-4..4e-4),
                );
            }
        }
    }
}
