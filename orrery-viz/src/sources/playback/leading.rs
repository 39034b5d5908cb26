//! Brings the trails to a time, for about the cost of the stretch that they show.

use std::ops::ControlFlow;

use orrery_core::Bodies;
use orrery_sim::{Settings, Simulation};

use super::{Moment, Playback, SourceError, Way};

/// The most snapshots, and the most bodies in all, that are read to find where trails have been.
const TRAIL_SNAPSHOTS: usize = 2000;
const TRAIL_BODIES: usize = 5_000_000;
/// The most steps that are recorded on the way to a time, and that are taken back from it. An
/// escaper's course never turns, so its trail would otherwise cost the whole run.
pub(super) const TRAIL_STEPS: u64 = 1 << 18;

impl Playback {
    /// Brings the trails as far as the snapshot at `index`, on the way to `time`.
    pub(super) fn lead_trails_to(&mut self, index: usize, time: f64) -> Result<(), SourceError> {
        if self.trails.is_empty() {
            return Ok(());
        }
        let reached = self.trails.time().filter(|&reached| !self.precedes(time, reached));
        if let Some(reached) = reached {
            let (first, leap) =
                (self.source.locate(reached)?.0, self.source.times()[index] - reached);
            if first >= index
                || (first >= self.earliest_for(index) && leap.abs() <= self.trails.span())
            {
                return self.replay(first, index);
            }
        }
        self.simulation = None;
        let present = self.snapshot(index)?;
        let first = self.retrace(index, None)?;
        // Going backward undoes no merger and brings back no escaper.
        if first < index && self.snapshot(first)?.bodies.ids() != present.bodies.ids() {
            let first = first.saturating_sub(1);
            self.trails.clear();
            let moment = self.snapshot(first)?;
            self.record(&moment);
            self.replay(first, index)?;
        }
        Ok(())
    }

    fn earliest_for(&self, index: usize) -> usize {
        index.saturating_sub(TRAIL_SNAPSHOTS.min(TRAIL_BODIES / self.count()))
    }

    /// Leads the trails on from the snapshot at `first`, or from within the gap after it, to that at `last`.
    fn replay(&mut self, first: usize, last: usize) -> Result<(), SourceError> {
        for next in first + 1..=last {
            match self.way_from(next - 1)? {
                Way::Integrate => drop(self.integrate(next - 1, self.source.times()[next])?),
                Way::Step => self.trails.clear(),
                Way::Interpolate => {}
            }
            let moment = self.snapshot(next)?;
            self.record(&moment);
        }
        Ok(())
    }

    /// Draws the trails anew, backward from the snapshot at `index` or from a simulation that has
    /// gone `beyond` it. Gives the earliest snapshot that they reach, or else `index`.
    pub(super) fn retrace(
        &mut self,
        index: usize,
        beyond: Option<&Simulation>,
    ) -> Result<usize, SourceError> {
        let present = match beyond {
            Some(it) => Moment::new(it.time(), self.palette.copy_visible(it.bodies())).into(),
            None => self.snapshot(index)?,
        };
        self.trails.clear();
        self.record(&present);
        let reached = self.trace_back(index, beyond);
        reached.inspect_err(|_| self.trails.clear())
    }

    fn trace_back(
        &mut self,
        mut index: usize,
        beyond: Option<&Simulation>,
    ) -> Result<usize, SourceError> {
        let mut steps = if self.source.look.trail.is_some() { u64::MAX } else { TRAIL_STEPS };
        if let Some(it) = beyond
            && !self.integrate_back(it.bodies().clone(), it.time(), index, &mut steps)?
        {
            return Ok(index);
        }
        let earliest = self.earliest_for(index);
        loop {
            let Moment { time, bodies, .. } = &*self.snapshot(index)?;
            self.trails.record_earlier(
                *time,
                bodies.ids(),
                bodies.positions(),
                bodies.velocities(),
            );
            let is_crossed = index > earliest
                && !self.trails.are_whole()
                && match self.way_from(index - 1)? {
                    Way::Interpolate => true,
                    Way::Step => false,
                    Way::Integrate => {
                        let all = Bodies::clone(&*self.source.bodies(index)?);
                        self.integrate_back(all, *time, index - 1, &mut steps)?
                    }
                };
            if !is_crossed {
                return Ok(index);
            }
            index -= 1;
        }
    }

    /// Takes `bodies` back from the time `start` until the trails are whole or the `steps` are used
    /// up. Tells whether they got to the snapshot at `index` before that.
    fn integrate_back(
        &mut self,
        bodies: Bodies,
        start: f64,
        index: usize,
        steps: &mut u64,
    ) -> Result<bool, SourceError> {
        let physics = self.physics()?.unwrap_or_default();
        let settings = Settings { start, pass_through: true, escape_radius: None, ..physics };
        let mut simulation = Simulation::new(bodies, *self.source.units(), settings)?;
        let (end, mut flow) = (self.source.times()[index], ControlFlow::Continue(()));
        let (trails, watch) = (&mut self.trails, &mut self.watch);
        let outcome = simulation.advance_watching(end, |step| {
            let [positions, velocities] = step.phase_space();
            trails.record_earlier(step.time(), step.ids(), positions.span(), velocities.span());
            (*steps, flow) = (steps.saturating_sub(1), watch(start));
            if *steps == 0 || trails.are_whole() { ControlFlow::Break(()) } else { flow }
        });
        flow.continue_value().ok_or(SourceError::Stopped)?;
        // Orbits that cannot be followed further back only end the trails early.
        Ok(outcome.is_ok() && simulation.time() == end)
    }
}
