//! The governor, on make-believe machines whose costs are known.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Allowance, Costs, Governor, Limits, SLOTS, Work};

const BUDGET: f64 = 0.0135;
const ATLAS: Limits = Limits { floor: 160, ceiling: 256, stride: 1, may_coarsen: false };

struct Machine {
    governor: Governor,
    costs: Costs,
    count: u64,
    random: ChaCha8Rng,
}

impl Machine {
    /// The costs are in milliseconds, and for each million points.
    fn new([fixed, simulated, selected]: [f64; 3], count: u64, limits: Limits) -> Self {
        let costs =
            Costs { fixed: fixed / 1e3, simulated: simulated / 1e9, selected: selected / 1e9 };
        let mut governor = Governor::new(BUDGET);
        governor.limit(limits);
        Self { governor, costs, count, random: ChaCha8Rng::seed_from_u64(1) }
    }

    /// Gives the frame's allowance, and its seconds before 5% of noise.
    fn frame(&mut self) -> (Allowance, f64) {
        let allowance = self.governor.allowance(false);
        let selected = self.count * u64::from(allowance.slots) / u64::from(SLOTS);
        let pixels = if allowance.is_coarse { 0.3 } else { 1.0 };
        let fixed = self.costs.fixed * pixels * if allowance.has_glow { 1.0 } else { 0.8 };
        let seconds = Costs { fixed, ..self.costs }.of(self.count as f64, selected as f64);
        let work =
            Work { simulated: self.count, available: self.count, selected, ..Work::default() };
        self.governor.record(&allowance, &work, seconds * self.random.random_range(0.95..1.05));
        (allowance, seconds)
    }

    fn run(&mut self, frames: usize) -> Vec<(Allowance, f64)> {
        (0..frames).map(|_| self.frame()).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn it_fills_the_budget_and_holds_steady(fixed in 0.5..4.0, all in 15.0..200.0, millions in 1..100_u64) {
        let mut machine = Machine::new([fixed, 0.0, all / millions as f64], millions * 1_000_000, Limits::default());
        machine.run(300);
        for (allowance, seconds) in machine.run(200) {
            prop_assert!((0.8 * BUDGET..1.08 * BUDGET).contains(&seconds), "{seconds} with {allowance:?}");
            prop_assert!(allowance.has_glow);
        }
    }
}

#[test]
fn a_quick_machine_draws_everything() {
    let (last, _) = Machine::new([2.0, 0.0, 0.1], 50_000_000, Limits::default()).run(40)[39];
    assert_eq!((last.slots, last.is_coarse, last.has_glow), (SLOTS, false, true));
}

#[test]
fn a_whole_frame_at_rest_tells_it_where_to_begin() {
    for (seconds, slots) in [(0.9 * BUDGET, SLOTS), (3.99 * BUDGET, SLOTS / 4)] {
        let mut governor = Governor::new(BUDGET);
        let work = Work { available: 50_000_000, selected: 50_000_000, ..Work::default() };
        governor.record(&governor.allowance(true), &work, seconds);
        assert_eq!(governor.allowance(false).slots, slots);
    }
}

#[test]
fn a_slow_first_frame_costs_no_pixels_and_a_busy_spell_none_for_long() {
    let mut machine = Machine::new([2.0, 0.0, 0.2], 50_000_000, Limits::default());
    let work = Work { available: 50_000_000, selected: 50_000_000, ..Work::default() };
    machine.governor.record(&machine.governor.allowance(true), &work, 0.15);
    assert!(machine.run(300).iter().all(|(allowance, _)| !allowance.is_coarse));
    machine.costs.fixed *= 20.0;
    machine.run(30);
    machine.costs.fixed /= 20.0;
    let (last, _) = machine.run(200)[199];
    assert!(last.slots > 240 && last.has_glow && !last.is_coarse, "{last:?}");
}

#[test]
fn it_keeps_to_a_floor_a_ceiling_and_a_stride() {
    let mut machine = Machine::new([1.0, 0.01, 0.05], 10_000_000, ATLAS);
    let mut frames = machine.run(150);
    machine.governor.limit(Limits { ceiling: 192, ..ATLAS });
    frames.extend(machine.run(150));
    machine.count *= 100;
    frames.extend(machine.run(150));
    let slots = Vec::from_iter(frames.iter().map(|(allowance, _)| allowance.slots));
    assert_eq!([slots[149], slots[299], slots[449]], [256, 192, 160]);
    assert!(slots.array_windows().all(|[a, b]| a.abs_diff(*b) <= 1 && *a >= 160));
    assert!(frames.iter().all(|(allowance, _)| !allowance.is_coarse));
}

#[test]
fn it_gives_up_points_then_pixels_then_glow_and_takes_them_back() {
    let mut machine = Machine::new([60.0, 0.0, 20.0], 1_000_000, Limits::default());
    let frames = machine.run(100);
    let first = |test: fn(&Allowance) -> bool| frames.iter().position(|it| test(&it.0)).unwrap();
    assert!(first(|it| it.slots < 64) < first(|it| it.is_coarse));
    assert!(first(|it| it.is_coarse) < first(|it| !it.has_glow));
    assert_eq!(frames[first(|it| !it.has_glow)].0.slots, 1);
    let at_rest = machine.governor.allowance(true);
    assert!(at_rest.has_glow && !at_rest.is_coarse);

    machine.costs = Costs { fixed: 1e-3, simulated: 0.0, selected: 1e-9 };
    let (last, _) = machine.run(400)[399];
    assert_eq!((last.slots, last.is_coarse, last.has_glow), (SLOTS, false, true));
}

#[test]
fn it_tells_the_three_costs_apart() {
    let mut machine = Machine::new([3.0, 0.04, 0.1], 0, ATLAS);
    for round in 0..600_u32 {
        machine.count = [5, 60, 20, 90][round as usize % 4] * 1_000_000;
        let slots = [32, 256, 100][round as usize % 3];
        machine.governor.limit(Limits { floor: slots, ceiling: slots, stride: SLOTS, ..ATLAS });
        machine.frame();
    }
    let (found, truth) = (machine.frame().0.costs.unwrap(), machine.costs);
    let ratios = [
        found.fixed / truth.fixed,
        found.simulated / truth.simulated,
        found.selected / truth.selected,
    ];
    assert!(ratios.iter().all(|ratio| (0.8..1.25).contains(ratio)), "{ratios:?}");
}

#[test]
fn transients_and_frames_at_rest_change_nothing() {
    let mut machine = Machine::new([2.0, 0.0, 2.0], 10_000_000, Limits::default());
    machine.run(100);
    let (before, work) =
        (machine.governor.allowance(false), Work { available: 1, ..Work::default() });
    machine.governor.record(&before, &Work { is_transient: true, ..work }, 1.0);
    machine.governor.record(&machine.governor.allowance(true), &work, 1.0);
    machine.governor.record(&before, &work, f64::NAN);
    assert_eq!(machine.governor.allowance(false), before);
}
