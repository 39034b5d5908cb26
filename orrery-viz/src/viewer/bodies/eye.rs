//! An exposure that adapts as the view and the bodies change.

use super::Selection;
use crate::{
    Camera, RenderError, Uploaded,
    sources::watch::{Glide, Reading},
    viewer::{Canvas, Stage},
};

/// The meter is read again after a zoom by this factor, a pan by this many widths, or this share of the
/// source's time; but while anything moves, no sooner than so many seconds.
const ZOOM: f64 = 1.8;
const PAN: f64 = 0.5;
const LAPSE: f64 = 0.04;
const SOONEST: f64 = 1.0;
/// The most bodies that are metered.
const METERED: usize = 250_000;
/// At rest, a change by less than this factor is made at once, with the picture's refinement.
const SLIGHT: f64 = 1.5;
/// The seconds in which it adapts by a factor of e, and the factor within which it has adapted.
const ADAPTING: f64 = 0.3;
const ADAPTED: f64 = 1.03;

#[derive(Default)]
pub(super) struct Eye {
    /// The reading in use, and the last that was taken.
    readings: Option<[Reading; 2]>,
    /// The camera and the time of that.
    last: Option<(Camera, f64)>,
    /// Whether that was of fewer bodies than are metered at rest.
    is_rough: bool,
    seconds_since: f64,
}

impl Eye {
    pub fn reading(&self) -> Reading {
        self.readings.map_or(Reading::BLANK, |[now, _]| now)
    }

    /// Has the next picture metered, and exposed for that at once.
    pub fn blink(&mut self) {
        self.last = None;
    }

    pub fn is_adapting(&self) -> bool {
        self.readings.is_some_and(|[now, goal]| now != goal)
    }

    /// Lets some `seconds` pass, and tells whether the exposure has changed.
    pub fn adapt(&mut self, seconds: f64) -> bool {
        self.seconds_since += seconds;
        let was_adapting = self.is_adapting();
        if let Some([now, goal]) = self.readings.as_mut().filter(|_| was_adapting) {
            let share = 1.0 - (-seconds / ADAPTING).exp();
            let mut is_there = true;
            let mut ease = |from: f64, to: f64| {
                is_there &= (to / from).ln().abs() < ADAPTED.ln();
                from * (to / from).powf(share)
            };
            let eased = Reading {
                exposure: ease(now.exposure, goal.exposure),
                stretch: ease(now.stretch.into(), goal.stretch.into()) as f32,
                levels: [0, 1].map(|end| ease(now.levels[end], goal.levels[end])),
            };
            *now = if is_there { *goal } else { eased };
        }
        was_adapting
    }

    /// Reads the meter if that is due, and tells whether it did.
    pub fn look(
        &mut self,
        glide: &Glide,
        base: Option<&Uploaded>,
        canvas: &mut Canvas<'_>,
        stage: &Stage,
    ) -> Result<bool, RenderError> {
        let (camera, time, span) = (stage.rig.camera, glide.time(), &stage.clock.span);
        let (is_at_rest, most) = (canvas.allowance.is_at_rest, glide.slots_for(METERED));
        let slots = if is_at_rest { most } else { canvas.allowance.slots.min(most) };
        let is_due = self.last.is_none_or(|(seen, then)| {
            let has_changed = (camera.width / seen.width).ln().abs() > ZOOM.ln()
                || (camera.centre - seen.centre).norm() > PAN * camera.width
                || (time - then).abs() > LAPSE * (span.end() - span.start()).abs();
            // Single bodies are equally bright under any exposure.
            let adapts = glide.from.is_metered() && !glide.from.is_few();
            has_changed && adapts && (is_at_rest || self.seconds_since > SOONEST)
        }) || (self.is_rough && is_at_rest);
        if is_due {
            let selection = Selection::new(glide, base, slots, &camera);
            let found = glide.meter(selection.field.clone(), camera, stage.size, |trial| {
                selection.with_layers(canvas.renderer, trial, |renderer, layers| {
                    renderer.measure(layers, &camera, &trial.settings, trial.size)
                })
            })?;
            let is_sound = |it: &Reading| it.exposure.is_normal() && it.levels[0].is_normal();
            let now = self.readings.filter(|_| self.last.is_some()).map(|[now, _]| now);
            let readings = found.filter(is_sound).map(|goal| {
                let is_far =
                    |now: &Reading| (goal.exposure / now.exposure).ln().abs() > SLIGHT.ln();
                [now.filter(|now| !is_at_rest || is_far(now)).unwrap_or(goal), goal]
            });
            self.is_rough = slots < most;
            self.readings = readings.or(self.readings);
            (self.last, self.seconds_since) = (Some((camera, time)), 0.0);
        }
        Ok(is_due)
    }
}
