//! Holds the frame rate by choosing how much is drawn.
//!
//! A frame is taken to cost a fixed time, a time for each point that is simulated, and a time for each
//! that is selected to be drawn. A Kalman filter follows the three.

#[cfg(test)]
mod tests;

use nalgebra::{Matrix3, Vector3};

use super::SLOTS;

/// The share of the first frame's time that is guessed for each of the three costs.
const FIRST_GUESS: [f64; 3] = [0.3, 0.1, 0.6];
/// As shares of a frame's time: how far a cost drifts from one frame to the next, and a timing errs.
const DRIFT: f64 = 0.02;
const NOISE: f64 = 0.1;
/// In the same terms, the most that a cost is ever in doubt.
const DOUBT: f64 = 0.5;
/// A frame that takes more than this many times what was foreseen counts as taking that.
const HICCUP: f64 = 2.0;
/// How many points are drawn at first, unless a frame with all of them has been timed.
const FIRST_POINTS: f64 = 250_000.0;
/// With fewer slots than this, pixels are given up if they cost at least a share of the budget.
const SPARSE: (f64, f64) = (64.0, 0.35);
/// By about what factors half the resolution and no glow lower the fixed cost.
const COARSE_SAVING: f64 = 3.0;
const GLOW_SAVING: f64 = 1.25;
/// Nothing is given up for a frame that took less than this share of the budget, whatever the fit says.
const STRAINED: f64 = 0.8;
/// The factor by which the time of the quickest frame is let rise with each later one.
const FORGETTING: f64 = 1.01;
/// How many frames in a row must agree before either is given up, and before it is taken back.
const PATIENCE: [i32; 2] = [4, 60];

/// How far a show may be thinned, in [`SLOTS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The fewest slots.
    pub floor: u32,
    /// The most, while anything moves.
    pub ceiling: u32,
    /// The most by which they change from one frame to the next.
    pub stride: u32,
    /// Whether it may be drawn at half the resolution.
    pub may_coarsen: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { floor: 1, ceiling: SLOTS, stride: 16, may_coarsen: true }
    }
}

/// What a show did for one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// The points that exist, seen or not.
    pub simulated: u64,
    /// Those that all the slots would draw.
    pub available: u64,
    /// Those that were drawn.
    pub selected: u64,
    /// The memory that it holds in the renderer.
    pub bytes: u64,
    /// Whether the frame did something that others do not, such as an upload. It then stays out of the fit.
    pub is_transient: bool,
    /// Whether it has more to do, and should be drawn again though nothing changes.
    pub is_unfinished: bool,
    /// Whether it cannot yet draw all that it would at rest. A picture waits until it can.
    pub is_partial: bool,
}

/// What a frame takes, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Costs {
    /// With no points.
    pub fixed: f64,
    /// For each point that is simulated.
    pub simulated: f64,
    /// For each that is selected.
    pub selected: f64,
}

impl Costs {
    /// That of a frame with so many points.
    pub fn of(&self, simulated: f64, selected: f64) -> f64 {
        self.fixed + self.simulated * simulated + self.selected * selected
    }
}

/// What the next frame may draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    /// How many of the [`SLOTS`] fit in the budget.
    pub slots: u32,
    /// Whether nothing is moving. All the slots should then be drawn.
    pub is_at_rest: bool,
    /// Whether it is drawn at half the resolution.
    pub is_coarse: bool,
    /// Whether it may glow.
    pub has_glow: bool,
    /// The seconds that it should take.
    pub budget: f64,
    /// The fit, once a frame has been timed. A show that can grow sees from it how far.
    pub(super) costs: Option<Costs>,
}

/// Chooses each frame's [`Allowance`] from the times of those before. Under pressure it gives up points
/// first, then pixels, and glow last.
#[derive(Clone, Debug)]
pub(super) struct Governor {
    budget: f64,
    limits: Limits,
    /// Chosen when it is first known how many points there are.
    slots: Option<u32>,
    is_coarse: bool,
    has_glow: bool,
    /// The three costs and their covariance.
    fit: Option<(Vector3<f64>, Matrix3<f64>)>,
    /// How many frames in a row have had room to spare; below 0, have lacked it.
    streak: i32,
    /// The seconds of the quickest recent frame at this size. While the counts stay the same the fit cannot
    /// tell how much is fixed, but it is no more than this.
    quickest: f64,
}

impl Governor {
    /// One that aims for frames of `budget` seconds.
    pub fn new(budget: f64) -> Self {
        let limits = Limits::default();
        Self {
            budget,
            limits,
            slots: None,
            is_coarse: false,
            has_glow: true,
            fit: None,
            streak: 0,
            quickest: f64::INFINITY,
        }
    }

    /// Keeps to these `limits` from now on. Slots that lie outside them move there a stride at a time.
    pub fn limit(&mut self, limits: Limits) {
        let ceiling = limits.ceiling.clamp(1, SLOTS);
        let (floor, stride) = (limits.floor.clamp(1, ceiling), limits.stride.max(1));
        self.limits = Limits { floor, ceiling, stride, ..limits };
        self.is_coarse &= limits.may_coarsen;
    }

    /// That of the next frame.
    pub fn allowance(&self, is_at_rest: bool) -> Allowance {
        Allowance {
            slots: self.slots.unwrap_or(self.limits.floor),
            is_at_rest,
            is_coarse: self.is_coarse && !is_at_rest,
            has_glow: self.has_glow || is_at_rest,
            budget: self.budget,
            costs: self.fit.map(|(it, _)| Costs { fixed: it.x, simulated: it.y, selected: it.z }),
        }
    }

    /// Takes in that a frame with this `allowance` did some `work` in so many `seconds`.
    pub fn record(&mut self, allowance: &Allowance, work: &Work, seconds: f64) {
        let (Limits { floor, ceiling, stride, .. }, all) = (self.limits, f64::from(SLOTS));
        let per_slot = (work.available as f64).max(1.0) / all;
        let is_telling = !work.is_transient && work.selected == work.available;
        let first = if is_telling { all * self.budget / seconds } else { FIRST_POINTS / per_slot };
        let slots = *self.slots.get_or_insert((first as u32).clamp(floor, ceiling));
        // Timings from a card come late, and may be of a kind of frame that is no longer drawn.
        let is_alike = (allowance.is_coarse, allowance.has_glow) == (self.is_coarse, self.has_glow);
        if work.is_transient || allowance.is_at_rest || !is_alike || !seconds.is_normal() {
            return;
        }
        let costs = self.learn(Vector3::new(1, work.simulated, work.selected).cast(), seconds);
        let fixed = costs.x + costs.y * work.simulated as f64;
        let affordable = |fixed: f64| (self.budget - fixed) / (costs.z * per_slot);
        let room = affordable(fixed);
        // A margin keeps noise from moving the slots to and fro.
        let is_near = (room - 1.0) / 1.05 < f64::from(slots) && f64::from(slots) <= room;
        let wanted = if is_near { slots } else { room as u32 }.clamp(floor, ceiling);
        self.slots = Some(wanted.clamp(slots.saturating_sub(stride), slots + stride));

        let sparse = SPARSE.0.clamp(floor.into(), ceiling.into());
        self.quickest = seconds.min(FORGETTING * self.quickest);
        let fixed = fixed.min(self.quickest);
        let room_with =
            |saving: f64| affordable(fixed + costs.x.min(fixed) * (1.15 * saving - 1.0));
        let can_coarsen =
            self.limits.may_coarsen && !self.is_coarse && fixed > SPARSE.1 * self.budget;
        let is_pressed = match can_coarsen {
            true => room < sparse,
            false => self.has_glow && room < floor.into() && slots <= floor,
        };
        let is_eased = match self.has_glow {
            false => room_with(GLOW_SAVING) > floor.into(),
            true => self.is_coarse && room_with(COARSE_SAVING) > sparse,
        };
        self.streak = match (is_pressed && seconds > STRAINED * self.budget, is_eased) {
            (true, _) => self.streak.min(0) - 1,
            (_, true) => self.streak.max(0) + 1,
            _ => 0,
        };
        if self.streak == -PATIENCE[0] && can_coarsen {
            self.switch(true, true, COARSE_SAVING.recip());
        } else if self.streak == -PATIENCE[0] {
            self.switch(self.is_coarse, false, GLOW_SAVING.recip());
        } else if self.streak == PATIENCE[1] && !self.has_glow {
            self.switch(self.is_coarse, true, GLOW_SAVING);
        } else if self.streak == PATIENCE[1] {
            self.switch(false, true, COARSE_SAVING);
        }
    }

    /// Goes over to frames whose fixed cost is expected to differ by a `factor`.
    fn switch(&mut self, is_coarse: bool, has_glow: bool, factor: f64) {
        (self.is_coarse, self.has_glow, self.streak) = (is_coarse, has_glow, 0);
        self.quickest *= factor.max(1.0);
        if let Some((costs, covariance)) = &mut self.fit {
            covariance.m11 += costs.x.powi(2);
            costs.x *= factor;
        }
    }

    /// Fits a frame of so many `seconds` with these `counts` of each cost, and gives the costs.
    fn learn(&mut self, counts: Vector3<f64>, seconds: f64) -> Vector3<f64> {
        // What each cost would be if it were the whole frame's.
        let scales = counts.map(|count| seconds / count.max(1.0));
        let variances = |share: f64| Matrix3::from_diagonal(&scales.map(|it| (share * it).powi(2)));
        let guess = || (scales.component_mul(&Vector3::from(FIRST_GUESS)), variances(0.5));
        let (costs, covariance) = self.fit.get_or_insert_with(guess);
        let foreseen = costs.dot(&counts);
        let seconds = seconds.min(HICCUP * foreseen);
        *covariance += variances(DRIFT * seconds / scales.x);
        // While the counts move together, doubt about their shares would grow until noise threw the fit.
        let doubts = covariance.diagonal().map(f64::sqrt).component_mul(&counts);
        let curb = Matrix3::from_diagonal(&doubts.map(|doubt| (DOUBT * foreseen / doubt).min(1.0)));
        *covariance = curb * *covariance * curb;
        let spread = *covariance * counts;
        let gain = spread / (counts.dot(&spread) + (NOISE * foreseen).powi(2));
        *covariance -= gain * spread.transpose();
        // No cost is negative, and points are never free.
        let least = Vector3::new(0.01 * seconds, 0.0, 0.01 * seconds / counts.z.max(1.0));
        let fitted = *costs + gain * (seconds - foreseen);
        // Raising one must leave the frame's total as it was fitted.
        *costs = fitted.sup(&least) * (fitted.dot(&counts) / fitted.sup(&least).dot(&counts));
        *costs
    }
}
