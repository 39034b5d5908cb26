//! One moment of a field, as the renderer takes it.

use std::sync::Arc;

use super::{Code, Table, Uniform, Values};
use crate::{Camera, Colour, RenderError, error::require};

/// Points are selected in blocks of this many identities.
pub const SLOTS: u32 = 256;
/// The quanta in a unit of a point's light.
pub(crate) const POINT_QUANTA: f32 = (1 << 20) as f32;
/// The whole seconds of the clock are an i32.
const LATEST: f64 = 2e9;
/// They take 1 GiB.
const MOST_EXPORTED_STATES: u32 = 1 << 28;
/// A longer time from one frame to the next is a jump.
const LONGEST_STEP: f64 = 0.5;

/// When and how a field is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// In seconds, up to 2e9 either side of 0.
    pub time: f64,
    /// The camera that it will be drawn with.
    pub camera: Camera,
    /// The place at which the user holds the pointer down.
    pub pointer: Option<[f64; 2]>,
    /// The [`Hover::id`](super::Hover::id) of what the pointer is over.
    pub hovered: Option<u32>,
    /// How many of each 256 points are drawn. They share the light of the rest.
    pub slots: u32,
    /// The number of identities, in place of the field's own.
    pub count: Option<u32>,
    /// The share of the last frame's light that is kept, from 0 to 0.95. None is kept when the time
    /// stands or jumps, or the camera, the pointer, the size or a parameter changes.
    pub history: f32,
}

impl Moment {
    /// Every point, with no pointer and no history.
    pub fn new(time: f64, camera: Camera) -> Self {
        Self { time, camera, pointer: None, hovered: None, slots: SLOTS, count: None, history: 0.0 }
    }
}

/// All that decides a field's points at one moment. A reference to it turns into
/// [`Layers`](crate::Layers). It holds nothing of a renderer's, so any can draw it.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) code: Code,
    pub(crate) values: Arc<Values>,
    pub(crate) moment: Moment,
    pub(crate) count: u32,
    pub(crate) uniforms: Vec<(String, Uniform)>,
    pub(crate) tables: Vec<(&'static str, Table)>,
}

impl Sample {
    /// The moment that it shows.
    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// The number of identities.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// How many of them are drawn, to within 256.
    pub fn selected(&self) -> u32 {
        let share = u64::from(self.count) * u64::from(self.moment.slots.min(SLOTS));
        share.div_ceil(SLOTS.into()) as u32
    }

    /// The light that is summed as 1.
    pub(crate) fn quantum(&self) -> f64 {
        (f64::from(self.selected().max(1)) * f64::from(POINT_QUANTA)).recip()
    }

    /// Whether to keep its state. A huge export works that out as it goes, to the same bits, and so needs
    /// no more memory than a small one.
    pub(crate) fn is_worth_state(&self) -> bool {
        let is_live = self.moment.count.is_some() || self.moment.history > 0.0;
        self.code.has_state && (is_live || self.count <= MOST_EXPORTED_STATES)
    }

    /// Whether it is the same field as `before`, at the same time or a frame later.
    pub(crate) fn follows(&self, before: &Self) -> bool {
        (&self.code, &self.values) == (&before.code, &before.values)
            && (0.0..=LONGEST_STEP).contains(&(self.moment.time - before.moment.time))
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let Moment { time, slots, history, pointer, .. } = self.moment;
        require("the time", time, time.abs() <= LATEST, "within 2e9 seconds of 0")?;
        require("the slots", slots.into(), (1..=SLOTS).contains(&slots), "from 1 to 256")?;
        require("the history", history.into(), (0.0..=0.95).contains(&history), "from 0 to 0.95")?;
        let mut place = pointer.into_iter().flatten();
        place.try_for_each(|along| require("the pointer's place", along, true, "finite"))
    }
}

/// What the last field that a renderer drew took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The identities whose state was advanced or, with no state, that could have been drawn.
    pub simulated: u32,
    /// Those that were worked out and projected. Some of them fall outside the picture.
    pub selected: u32,
    /// An estimate of the card's memory that the renderer holds for the field.
    pub bytes: u64,
}

/// A point as a field's code gave it on the card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probed {
    /// Where it is.
    pub position: [f32; 3],
    /// Its size.
    pub size: f32,
    /// Its light, before that is divided by the number of points.
    pub light: Colour,
    /// Its state, or 0 if the code has none.
    pub state: u32,
}
