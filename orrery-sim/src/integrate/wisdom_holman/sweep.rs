//! A quick way to the real state of many tracers at a time between steps.
//!
//! The exact way takes three correctors, or some sixty passes over the bodies. To first order in the
//! planets' masses it is all one sum of kicks along the Kepler orbits, which nine passes can give.
//! What that leaves out matters to the planets' energy, but not to a tracer.

use nalgebra::{SMatrix, SVector};

use super::{corrector::TRAPEZOID_EXCESS, layout::Window, map::Map};
use crate::integrate::{IntegrationError, System, member::Member};

/// The times of the kicks, in steps. They crowd toward the ends, as Chebyshev's points do.
const TIMES: [f64; 9] = [-0.7, -0.6, -0.4, -0.13, 0.15, 0.43, 0.7, 0.9, 1.0];
/// How many times the reach of an encounter a tracer must keep from each planet. What the sweep
/// leaves out falls as the fifth power of that distance.
const CLEARANCE: f64 = 2.5;

impl Map {
    /// All the bodies after a `share` of the next step, and the slots in order of those tracers that
    /// are too near something for their results to hold. Nor do those of the planets.
    pub fn sweep(
        mut self,
        share: f64,
        system: &mut System<'_>,
    ) -> Result<(Vec<Member>, Vec<usize>), IntegrationError> {
        self.widen_reach(CLEARANCE);
        self.travel(None, Window::CORRECTOR);
        let near = self.alarms.iter().chain(&self.close).map(|pair| pair.body);
        let mut near = Vec::from_iter(near.chain(self.plunging.iter().copied()));
        near.retain(|&slot| slot >= self.planets);
        near.sort_unstable();
        near.dedup();
        let mut skipped = Vec::from_iter(self.alarmed_pairs().filter(|it| it.body < self.planets));
        skipped.sort_unstable();
        skipped.dedup();

        let (mut at, mut weight) = (0.0, 0.0);
        for (next, next_weight) in TIMES.into_iter().zip(weights(share)).chain([(share, 0.0)]) {
            skipped.iter().for_each(|&pair| self.withhold(pair, 1.0));
            let stage = self.prepare(weight * self.step, (next - at) * self.step, system)?;
            self.travel(Some(&stage), Window::NEXT_STEP);
            (at, weight) = (next, next_weight);
        }
        Ok((self.members(0.0).collect(), near))
    }
}

/// The kicks that stand for the closing half kick, the corrector, and the force over a `share` of
/// the next step, exactly so for a force that is a polynomial in time.
fn weights(share: f64) -> [f64; TIMES.len()] {
    const COUNT: usize = TIMES.len();
    let powers =
        SMatrix::<f64, COUNT, COUNT>::from_fn(|power, kick| TIMES[kick].powi(power as i32));
    let wanted = SVector::<f64, COUNT>::from_fn(|power, _| {
        let at_start = match power {
            0 => 0.5,
            even if even.is_multiple_of(2) => 0.0,
            odd => -TRAPEZOID_EXCESS[odd / 2],
        };
        at_start + share.powi(power as i32 + 1) / (power + 1) as f64
    });
    powers.lu().solve(&wanted).unwrap_or_default().into()
}
