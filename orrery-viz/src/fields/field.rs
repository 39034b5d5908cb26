//! What a field must say of itself.

use std::ops::RangeInclusive;

use nalgebra::Vector3;

use super::{Code, FieldError, Moment, Parameter, SLOTS, Table, Uniform, Values};
use crate::{Camera, Colour, RenderSettings};

/// Points that are worked out on the card from their identity and the time.
///
/// A `place` is in widths of the view from its middle, to the right and up, as [`Camera::project`]
/// gives it.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Field: Send + Sync {
    /// What a user may set. `seed` is added to them.
    fn parameters(&self) -> Vec<Parameter>;

    /// The GLSL. It is asked for after every [`prepare`](Self::prepare).
    fn code(&self) -> Code;

    /// How it is best seen at this time, in a picture of 16 by 9.
    fn staging(&self, values: &Values, time: f64) -> (Camera, RenderSettings);

    /// Checks the values together and loads what they name. It is called at first, and after every
    /// change. If it fails, it must leave the field as it was.
    fn prepare(&mut self, values: &Values) -> Result<(), FieldError> {
        Ok(())
    }

    /// The number of identities. By default it is the value of [`Parameter::count`].
    fn count(&self, values: &Values) -> u32 {
        values.integer("count")
    }

    /// What the code needs for each frame beside the parameters. They are declared for it, so other
    /// names or types make it compile again.
    fn uniforms(&self, values: &Values, moment: &Moment) -> Vec<(&'static str, Uniform)> {
        Vec::new()
    }

    /// Up to four tables, each declared for the code as a `sampler2D`.
    fn tables(&self) -> Vec<(&'static str, Table)> {
        Vec::new()
    }

    /// What the user should know about what was loaded.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }

    /// How a viewer should run it.
    fn manner(&self, values: &Values) -> Manner {
        Manner::default()
    }

    /// Names to write over the picture, the most important first.
    fn labels(&self, values: &Values, moment: &Moment) -> Vec<Label> {
        Vec::new()
    }

    /// What the pointer is over.
    fn hover(&self, values: &Values, moment: &Moment, place: [f64; 2]) -> Option<Hover> {
        None
    }

    /// The settings that a click makes, each as `KEY=VALUE`. A viewer then flies to the
    /// [`staging`](Self::staging).
    fn click(&self, values: &Values, moment: &Moment, place: [f64; 2]) -> Option<Vec<String>> {
        None
    }
}

/// How a viewer should run a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Manner {
    /// The fewest and the most of each 256 points that it may draw.
    pub slots: RangeInclusive<u32>,
    /// The count at which it starts, to grow for as long as there is time and memory. A count that the
    /// user has set is kept.
    pub first_count: Option<u32>,
    /// What it gives as [`Moment::history`] at 60 frames a second. Slower frames keep less.
    pub history: f32,
    /// Whether a drag with the left button is the [`Moment::pointer`], and does not turn the camera.
    pub takes_pointer: bool,
    /// The fields that the keys from 1 up open.
    pub siblings: &'static [&'static str],
}

impl Default for Manner {
    fn default() -> Self {
        Self {
            slots: 16..=SLOTS,
            first_count: None,
            history: 0.0,
            takes_pointer: false,
            siblings: &[],
        }
    }
}

/// A name for a point in space.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The name.
    pub text: String,
    /// The point.
    pub position: Vector3<f64>,
    /// The hue of the letters.
    pub colour: Colour,
}

/// Something under the pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// It comes back as [`Moment::hovered`].
    pub id: u32,
    /// What to tell the user, in one or more lines.
    pub text: String,
}
