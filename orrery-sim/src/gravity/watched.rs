//! Direct sums that are long enough to need watching.

use std::ops::ControlFlow;

use orrery_core::Bodies;

use super::{Gravity, GravityError, Method, direct::MUTUAL_COUNTS};
use crate::force::{Field, Targets};

/// The pairs that each thread sums between two reports, which take it about a third of a second.
const PAIRS_AT_A_TIME: usize = 1 << 29;
/// The fewest targets that are worth a reading of all the sources.
const FEWEST_TARGETS: usize = 256;

impl Gravity {
    /// As [`evaluate`](Self::evaluate), but a long direct sum is done in parts, and `watch` is told
    /// what share is done before each. If that breaks, so does this, and the `field` is incomplete.
    pub fn evaluate_watching(
        &mut self,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
        mut watch: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, GravityError> {
        let count = targets.count(bodies);
        // Parts could not share the work of a pair between its two bodies.
        let is_brief = count.saturating_mul(bodies.len()) <= MUTUAL_COUNTS.end().pow(2);
        if is_brief || self.plan(bodies).method != Method::Direct {
            return self.evaluate(bodies, targets, field).map(ControlFlow::Continue);
        }
        let sources = bodies.masses().iter().filter(|&&mass| mass > 0.0).count().max(1);
        let size = (PAIRS_AT_A_TIME / sources).max(FEWEST_TARGETS) * rayon::current_num_threads();
        let mut part = Field::default();
        field.resize(count);
        for first in (0..count).step_by(size) {
            if watch(first as f64 / count as f64).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            let range = first..count.min(first + size);
            let indices =
                Vec::from_iter(range.clone().filter_map(|it| Some(targets.body(it)? as u32)));
            let some = match targets {
                Targets::Points(points) => Targets::Points(points.slice(range.clone())),
                _ => Targets::Bodies(&indices),
            };
            self.evaluate(bodies, some, &mut part).map_err(|error| match error {
                GravityError::PointOnBody { point, id } => {
                    GravityError::PointOnBody { point: first + point, id }
                }
                other => other,
            })?;
            for (target, acceleration) in range.clone().zip(part.accelerations.span().iter()) {
                field.accelerations.set(target, acceleration);
            }
            field.potentials[range].copy_from_slice(&part.potentials);
        }
        Ok(ControlFlow::Continue(()))
    }
}
