//! What the viewer and its show share.

use std::{ops::RangeInclusive, path::PathBuf};

use nalgebra::Vector2;

use super::Rig;
use crate::{Camera, RenderSettings, Size, Tone};

/// The state that the user steers, and this frame's input.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The time.
    pub clock: Clock,
    /// The camera.
    pub rig: Rig,
    /// The exposure, the glow and the tone.
    pub grade: Grade,
    /// The pointer.
    pub pointer: Pointer,
    /// The number key that was pressed since the last frame.
    pub digit: Option<u8>,
    /// The window's pixels.
    pub size: Size,
    /// The seconds since the last frame.
    pub elapsed: f64,
    /// Whether the panel is shown.
    pub has_panel: bool,
    /// The share of the width that it then covers.
    pub(super) panel_share: f64,
    /// A show may put the name of another source here, to have it opened.
    pub to_open: Option<PathBuf>,
    /// A show may add words here, which are shown for a while and printed.
    pub notices: Vec<String>,
    /// Where pictures, views and snapshots are saved.
    pub folder: PathBuf,
}

impl Stage {
    pub(super) fn new(size: Size, folder: PathBuf) -> Self {
        Self {
            clock: Clock::default(),
            rig: Rig::new(Camera::new([0.0; 3], 1.0)),
            grade: Grade::default(),
            pointer: Pointer::default(),
            digit: None,
            size,
            elapsed: 0.0,
            has_panel: true,
            panel_share: 0.0,
            to_open: None,
            notices: Vec::new(),
            folder,
        }
    }

    /// The share of the width at the right that is under the panel, unless that leaves too little to use.
    pub(super) fn covered(&self) -> f64 {
        if self.has_panel && self.panel_share < 0.5 { self.panel_share } else { 0.0 }
    }
}

/// The time that is shown, and what the user has asked of it. The show moves it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    /// In the show's own unit.
    pub time: f64,
    /// From the first time to the last, which may be infinite, or earlier than the first.
    pub span: RangeInclusive<f64>,
    /// How much time passes in a second at the usual speed.
    pub pace: f64,
    /// Multiplies the pace.
    pub speed: f64,
    /// Whether it is not paused. At the end of the span it waits for more.
    pub is_playing: bool,
    /// A time to jump to in this frame.
    pub seek: Option<f64>,
    /// The single steps to take in this frame; below 0, backward.
    pub steps: i32,
}

impl Default for Clock {
    fn default() -> Self {
        let span = 0.0..=f64::INFINITY;
        Self { time: 0.0, span, pace: 1.0, speed: 1.0, is_playing: true, seek: None, steps: 0 }
    }
}

impl Clock {
    /// The least and the greatest speed.
    pub(super) const SPEEDS: RangeInclusive<f64> = 1.0 / 1024.0..=64.0;
    /// The seconds of play that a single step stands for.
    const STEP: f64 = 1.0 / 30.0;

    /// Whether time is passing.
    pub fn is_running(&self) -> bool {
        self.is_playing && self.time != *self.span.end()
    }

    /// Does all that has been asked, for a show that can draw any time at once.
    pub fn tick(&mut self, elapsed: f64) {
        let (start, end) = self.span.clone().into_inner();
        let played = if self.is_playing { elapsed } else { 0.0 };
        let seconds = played + Self::STEP * f64::from(self.steps);
        let time = self.time + seconds * (self.pace * self.speed).copysign(end - start);
        self.time = self.seek.unwrap_or(time).clamp(start.min(end), start.max(end));
    }

    /// Pauses or plays. From the end it plays again from the start.
    pub(super) fn toggle(&mut self) {
        if self.time == *self.span.end() {
            (self.is_playing, self.seek) = (true, Some(*self.span.start()));
        } else {
            self.is_playing = !self.is_playing;
        }
    }
}

/// The keys of `[look]` that every show has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    /// Multiplies the show's own exposure.
    pub exposure: f64,
    /// As in [`RenderSettings`].
    pub glow: f32,
    /// Whether the governor must keep the glow.
    pub is_glow_forced: bool,
    /// As in [`RenderSettings`].
    pub tone: Tone,
}

impl Grade {
    /// The least and the greatest exposure.
    pub(super) const EXPOSURES: RangeInclusive<f64> = 1e-6..=1e6;
}

impl Default for Grade {
    fn default() -> Self {
        let RenderSettings { glow, tone, .. } = RenderSettings::default();
        Self { exposure: 1.0, glow, is_glow_forced: false, tone }
    }
}

/// The pointer, as far as it concerns the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    /// In widths of the picture, to the right of its middle and above it. None over the panel, outside
    /// the window, or while the camera is dragged.
    pub place: Option<Vector2<f64>>,
    /// Whether the left button is down, for a show that claims it.
    pub is_held: bool,
    /// Whether the left button has been clicked since the last frame.
    pub is_clicked: bool,
    /// Whether that was the second click of two.
    pub is_double_clicked: bool,
    /// Whether it has not moved for a quarter of a second.
    pub is_resting: bool,
}
