//! Between real coordinates and those of the mapping (Wisdom, Holman and Touma 1996).
//!
//! A kick at each step sums the planets' pulls by the trapezoidal rule. What that misses is the
//! series of Euler and Maclaurin, which depends on the present alone, so it can be taken out
//! whenever the bodies are looked at.

use std::sync::LazyLock;

use nalgebra::{SMatrix, SVector};

use super::{
    layout::{Pair, Window},
    map::Map,
};
use crate::integrate::{IntegrationError, System, member::Member};

/// The number of kicks on each side of the present, for a corrector of order 11.
const KICKS: usize = 5;
/// Their spacing, in steps. A narrow stencil stays clear of encounters to come.
const SPACING: f64 = 0.25;
/// By how much the trapezoidal rule up to time 0 exceeds the integral of t, t³ and so on: B(2k) / 2k,
/// for the Bernoulli numbers B.
pub const TRAPEZOID_EXCESS: [f64; KICKS] =
    [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0];

/// The times and the weights, in steps, of the kicks that lead from the mapping to reality.
static STENCIL: LazyLock<[(f64, f64); 2 * KICKS]> = LazyLock::new(|| {
    let time = |kick: usize| (kick as f64 + 0.5) * SPACING;
    let moments =
        SMatrix::<f64, KICKS, KICKS>::from_fn(|k, i| 2.0 * time(i).powi(2 * k as i32 + 1));
    let weights = moments.lu().solve(&SVector::from(TRAPEZOID_EXCESS)).unwrap_or_default();
    std::array::from_fn(|place| match place.checked_sub(KICKS) {
        None => (-time(KICKS - 1 - place), weights[KICKS - 1 - place]),
        Some(kick) => (time(kick), -weights[kick]),
    })
});

/// Real bodies, in the system's own frame.
pub struct Real {
    pub members: Vec<Member>,
    pub time: f64,
    pub work: f64,
}

impl Map {
    /// The map that goes on from `real` bodies by this `step`, unless a planet must be handed over.
    pub fn new(
        real: &Real,
        step: f64,
        system: &mut System<'_>,
    ) -> Result<Option<Self>, IntegrationError> {
        let mut map = Self::arrange(&real.members, real.time, real.work, step);
        map.travel(None, Window::NEXT_STEP);
        let has_extras = !system.forces.extras.is_empty();
        if has_extras {
            // A star alone has no orbit to set the step that these forces are sampled at.
            if real.members.len() == 1 {
                return Ok(None);
            }
            map.add_extras(0.0, system)?;
            map.raise_for_extras(system);
        }
        if map.has_plunging_planet() {
            return Ok(None);
        }
        map.plunging = map.plunging_tracers().collect();
        map.plunging.clone().into_iter().for_each(|slot| map.set_moving(slot, false));
        map.close = map.pairs_to_hand_over();
        map.travel(None, Window::CORRECTOR);
        map.correct(-1.0, system)?;
        map.kick_distant(-0.5 * step, Window::NEXT_STEP, system)?;
        if has_extras {
            map.raise_for_extras(system);
        }
        Ok(Some(map))
    }

    pub fn into_real(mut self, system: &mut System<'_>) -> Result<Real, IntegrationError> {
        self.kick_distant(0.5 * self.step, Window::CORRECTOR, system)?;
        self.correct(1.0, system)?;
        Ok(Real { members: self.members(0.0).collect(), time: self.time, work: self.work })
    }

    /// A kick by all but the pairs that are handed over.
    fn kick_distant(
        &mut self,
        kick: f64,
        window: Window,
        system: &mut System<'_>,
    ) -> Result<(), IntegrationError> {
        (0..self.close.len()).for_each(|pair| self.withhold(self.close[pair], 1.0));
        let stage = self.prepare(kick, 0.0, system)?;
        self.travel(Some(&stage), window);
        Ok(())
    }

    /// Goes toward real coordinates if `sign` is 1, and back if it is -1. The alarms must be those
    /// of the corrector's window.
    fn correct(&mut self, sign: f64, system: &mut System<'_>) -> Result<(), IntegrationError> {
        // The stencil would sample these too near each other, so they get the series' first term.
        let mut near = Vec::from_iter(self.alarmed_pairs());
        near.sort_unstable();
        near.dedup();
        near.retain(|pair| self.close.binary_search(pair).is_err());
        let skipped: Vec<Pair> = near.iter().chain(&self.close).copied().collect();
        if sign > 0.0 {
            near.iter().for_each(|&pair| self.correct_pair(pair, sign, 0.0));
        }

        // Half of each kick on the way out and half on the way back. That cancels their effect on
        // each other, and makes the two signs undo each other exactly.
        let (now, step) = (self.time, self.step.abs());
        let stencil = STENCIL.iter().chain(STENCIL.iter().rev());
        let (mut at, mut weight) = (0.0, 0.0);
        for (next, next_weight) in stencil.copied().chain([(0.0, 0.0)]) {
            skipped.iter().for_each(|&pair| self.withhold(pair, 1.0));
            let stage = self.prepare(0.5 * sign * weight * step, (next - at) * step, system)?;
            self.travel(Some(&stage), Window::NEXT_STEP);
            (at, weight) = (next, next_weight);
        }
        self.time = now;

        if sign < 0.0 && !near.is_empty() {
            near.iter().for_each(|&pair| self.correct_pair(pair, sign, 0.0));
            self.travel(None, Window::NEXT_STEP);
        }
        Ok(())
    }
}
