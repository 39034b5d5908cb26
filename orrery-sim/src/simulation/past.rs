//! Where a few bodies have come from.

use std::ops::ControlFlow;

use orrery_core::Bodies;

use super::{Settings, Simulation};
use crate::{IntegratorKind, force::ExtraForce, gravity::GravitySettings};

/// It gives about thirty steps to a circle, between which a cubic follows the path.
const ACCURACY: f64 = 1e-7;

impl Simulation {
    /// The times and the bodies of at most `count` moments before this one, the earliest first, close
    /// enough together to draw trails through. Nothing is kept on the way, so they are found by taking
    /// a copy back with `ias15`, at a cost of N² each.
    ///
    /// They go back no further than the start or the last event. There are none under drag or a force
    /// of the caller's own, which may not let a path be retraced.
    pub fn retrace(&self, count: usize) -> Vec<(f64, Bodies)> {
        let (own, now, present) = (self.settings(), self.time(), self.bodies());
        let has_drag = own.forces.iter().any(|force| matches!(force, ExtraForce::Drag { .. }));
        if has_drag || !self.state.added_forces.is_empty() || self.ranks().are_several() {
            return Vec::new();
        }
        let settings = Settings {
            gravity: GravitySettings { kernel: own.gravity.kernel, ..GravitySettings::default() },
            integrator: IntegratorKind::Ias15,
            step: None,
            accuracy: Some(ACCURACY),
            start: now,
            pass_through: true,
            escape_radius: None,
            ..own.clone()
        };
        let since = self.events().last().map_or(own.start, |event| event.time);
        let mut moments: Vec<(f64, Bodies)> = Vec::new();
        // Where the copy cannot start or go on, what has been found still holds.
        let _ = Self::new(present.clone(), *self.units(), settings).and_then(|mut copy| {
            copy.advance_watching(since, |step| {
                if moments.len() >= count {
                    return ControlFlow::Break(());
                }
                let ([positions, velocities], mut bodies) = (step.phase_space(), present.clone());
                bodies.positions_mut().copy_from(positions.span());
                bodies.velocities_mut().copy_from(velocities.span());
                moments.push((step.time(), bodies));
                ControlFlow::Continue(())
            })?;
            moments.push((copy.time(), copy.bodies().clone()));
            Ok(())
        });
        moments.truncate(count);
        // A step can be shorter than the last digit of the time.
        moments.dedup_by_key(|(time, _)| *time);
        moments.into_iter().rev().filter(|(time, _)| *time != now).collect()
    }
}
