//! What a window shows.

use toml::{Table, Value};

use super::{Canvas, Limits, Stage, Work};
use crate::{RenderError, sources::Captions};

/// A few facts about what is under the pointer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// What it is.
    pub title: String,
    /// Each fact, after its name.
    pub lines: Vec<(&'static str, String)>,
    /// Where it is, in [widths](super::Pointer::place), to be ringed. With none, the card follows the pointer.
    pub place: Option<nalgebra::Vector2<f64>>,
}

/// Anything that a window can show: bodies, or a field.
///
/// The viewer owns the camera, the clock and the exposure, which are on the [`Stage`]. For each frame it
/// applies the input to them and calls [`update`](Self::update). If the picture has changed it then calls
/// [`draw`](Self::draw). No method may wait for long.
pub trait Show {
    /// Sets the camera, the clock's time, span and pace, and the grade: on opening, and at each reset.
    fn begin(&mut self, stage: &mut Stage);

    /// Moves the clock on, and acts on the pointer and the number keys. It tells whether the picture has
    /// changed in some way other than by the stage's camera, time, grade or size.
    fn update(&mut self, stage: &mut Stage) -> bool {
        stage.clock.tick(stage.elapsed);
        false
    }

    /// Draws over the viewport, within the canvas's allowance.
    fn draw(&mut self, canvas: &mut Canvas<'_>, stage: &Stage) -> Result<Work, RenderError>;

    /// Drops all that it keeps in the renderer, whose context has been lost.
    fn forget_graphics(&mut self) {}

    /// How far the governor may thin it.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// Whether the next picture is of points that it has uploaded. Those cost so much less than points that
    /// are sent anew that they have a governor of their own.
    fn is_uploaded(&self) -> bool {
        false
    }

    /// Whether dragging with the left button is its own, in [`Pointer::is_held`](super::Pointer::is_held).
    fn claims_left_button(&self) -> bool {
        false
    }

    /// Its own keys and gestures, each with what it does.
    fn keys(&self) -> &[(&'static str, &'static str)] {
        &[]
    }

    /// Adds its own controls to the panel.
    fn panel(&mut self, _ui: &mut egui::Ui, _stage: &mut Stage) {}

    /// What is written over the picture that it last drew, for the stage's size.
    fn captions(&self, _stage: &Stage) -> Captions {
        Captions::default()
    }

    /// What it tells of the thing that is pointed at or chosen.
    fn card(&self, _stage: &Stage) -> Option<Card> {
        None
    }

    /// What the panel calls the points that the governor lets through.
    fn word_for_selected(&self) -> &'static str {
        "selected"
    }

    /// A time in words.
    fn clock(&self, time: f64) -> String {
        format!("{time:.1} s")
    }

    /// What the stage's camera follows, as `camera.follow` would name it.
    fn followed(&self, _stage: &Stage) -> Option<Value> {
        None
    }

    /// Completes a saved `view`, whose `[camera]` and `[look]` already hold the stage's camera, time and grade.
    fn save(&self, _view: &mut Table, _stage: &Stage) {}
}
