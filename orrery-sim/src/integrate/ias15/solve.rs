//! Solving for the accelerations at the nodes of one step.

use std::array::from_fn;

use fearless_simd::Simd;
use orrery_core::Vector3;

use super::{
    Ias15, kernel,
    nodes::{COUNT, Nodes, SHARES, WEIGHTS},
};
use crate::{
    force::Targets,
    integrate::{IntegrationError, System},
    simd::with_simd,
};

const MOST_ROUNDS: usize = 24;
/// The relative error that may be left in the accelerations. It has the same sign at every step, so
/// it must be far below rounding.
const RESIDUE: f64 = 1e-20;
/// A relative change after which one more round is enough. Rounding hides how much that one changes.
const LAST_BUT_ONE: f64 = 1e-14;
/// The largest relative change that counts as noise once it has stopped falling.
const NOISE: f64 = 1e-11;
/// The most by which the last term magnifies errors at the nodes.
const MAGNIFICATION: f64 = 1e4;

pub(super) struct Solution {
    /// Of the last term of an acceleration's polynomial, relative to the forces on that body.
    pub error_squared: f64,
    /// The place of the body with that error.
    pub neediest: usize,
    /// Of the extra forces.
    pub work: f64,
}

impl Ias15 {
    /// Finds each body's state after a `step`, unless the iteration does not settle.
    pub(super) fn solve(
        &mut self,
        step: f64,
        system: Option<&mut System<'_>>,
    ) -> Result<Option<Solution>, IntegrationError> {
        let system = system.filter(|system| !system.forces.extras.is_empty());
        let solution =
            with_simd!(fearless_simd::Level::new(), simd => self.iterate(simd, step, system))?;
        self.tried = (step, false);
        if solution.is_none() {
            self.bodies.iter_mut().for_each(|body| body.accelerations = Default::default());
        }
        Ok(solution)
    }

    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        simd: S,
        step: f64,
        mut system: Option<&mut System<'_>>,
    ) -> Result<Option<Solution>, IntegrationError> {
        let weights = &*WEIGHTS;
        let (tried, was_taken) = self.tried;
        kernel::predict(simd, weights, &mut self.bodies, f64::from(was_taken), step / tried);
        let (mut change, mut powers) = (0.0, [0.0; COUNT]);
        for round in 0..MOST_ROUNDS {
            kernel::place(simd, weights, &mut self.bodies, step);
            if system.is_some() {
                self.velocities.clear();
                for body in &self.bodies {
                    self.velocities.push(kernel::velocities(simd, weights, body, step));
                }
            }
            match self.kernel {
                // Apart, so that the loop over point masses has no branch.
                None => kernel::attract(simd, &mut self.bodies, self.massive, None),
                softened => kernel::attract(simd, &mut self.bodies, self.massive, softened),
            }
            if self.is_pinned {
                self.bodies[0].accelerations = Default::default();
            }
            if let Some(system) = &mut system {
                powers = self.add_extras(step, system)?;
                if round == 0 && system.forces.extras.depend_on_time() {
                    self.probe_time(step, system)?;
                }
            }
            if round == 0 {
                kernel::weigh(&mut self.bodies, self.massive);
            }
            let before = change;
            change = kernel::largest_change(&self.bodies);
            let has_stopped = round > 2 && change >= before;
            let is_noise = has_stopped || (round > 0 && before < LAST_BUT_ONE);
            if change * change <= RESIDUE * before || (is_noise && change < NOISE) {
                let (error_squared, neediest) =
                    kernel::finish(simd, weights, &mut self.bodies, step);
                let terms = weights.whole_step.iter().zip(powers);
                let work = step * terms.map(|(weights, power)| weights[0][1] * power).sum::<f64>();
                return Ok(Some(Solution { error_squared, neediest, work }));
            }
            if change.is_nan() || (has_stopped && change > 1.0) {
                break;
            }
        }
        Ok(None)
    }

    /// Adds the extra forces to the accelerations, and returns their power at each node.
    #[inline(never)]
    fn add_extras(
        &mut self,
        step: f64,
        system: &mut System<'_>,
    ) -> Result<Nodes, IntegrationError> {
        if self.members.is_empty() {
            self.members.extend(self.bodies.iter().map(|body| body.body));
        }
        let (targets, mut powers) = (Targets::Bodies(&self.members), [0.0; COUNT]);
        for (node, power) in powers.iter_mut().enumerate() {
            let (mut positions, mut velocities) = system.bodies.phase_space_mut();
            for (body, speeds) in self.bodies.iter().zip(&self.velocities) {
                let position = from_fn(|axis| body.position[axis].value + body.offsets[axis][node]);
                positions.set(body.body as usize, Vector3::<f64>::from(position));
                velocities.set(body.body as usize, speeds.map(|axis| axis[node]).into());
            }
            system.evaluate_extras(self.time.plus(step * SHARES[node], 0.0).value, targets)?;
            let extras = &system.forces.extras;
            for (body, extra) in self.bodies.iter_mut().zip(extras.sum.accelerations.span().iter())
            {
                (0..3).for_each(|axis| body.accelerations[axis][node] += extra[axis]);
            }
            *power = extras.power(system.bodies, targets);
        }
        Ok(powers)
    }

    /// Finds how the extra forces change with time alone, just after they are found at the last node.
    ///
    /// The nodes' times are rounded, so such a force is rough on that scale. And no node sees one
    /// that is switched on between the last of them and the end of the step.
    #[inline(never)]
    fn probe_time(&mut self, step: f64, system: &mut System<'_>) -> Result<(), IntegrationError> {
        self.last_extras.clone_from(&system.forces.extras.sum.accelerations);
        let change = |system: &System<'_>, place| {
            (system.forces.extras.sum.accelerations.at(place) - self.last_extras.at(place)).norm()
        };
        system.evaluate_extras(self.time.value, Targets::Bodies(&self.members))?;
        for (place, body) in self.bodies.iter_mut().enumerate() {
            body.noise = change(system, place);
        }
        system.evaluate_extras(self.time.plus(step, 0.0).value, Targets::Bodies(&self.members))?;
        let blur = MAGNIFICATION * f64::EPSILON * (self.time.value / step).abs();
        for (place, body) in self.bodies.iter_mut().enumerate() {
            let (seen, unseen) = (body.noise, change(system, place));
            (body.noise, body.jump) = (blur * seen, if unseen > seen { unseen } else { 0.0 });
        }
        Ok(())
    }
}
