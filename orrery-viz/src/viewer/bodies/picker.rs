//! The body that is pointed at, or has been clicked.

use crate::{
    Camera,
    sources::watch::Glide,
    viewer::{Card, Stage},
};

/// How far from the pointer a body may be, in widths.
const REACH: f64 = 0.012;

#[derive(Default)]
pub(super) struct Picker {
    clicked: Option<u64>,
    /// Once the pointer has rested, what was under it.
    hovered: Option<Option<u64>>,
    told: Option<(u64, Card)>,
}

impl Picker {
    /// Gives the body that has just been double-clicked. The still `is_new` if its facts have changed.
    pub fn update(&mut self, glide: &Glide, stage: &Stage, is_new: bool) -> Option<u64> {
        let pointer = stage.pointer;
        let under = || glide.nearest(&stage.rig.camera, pointer.place?, REACH);
        // The second click of two means the body of the first, which may have moved on.
        if pointer.is_clicked && !(pointer.is_double_clicked && self.clicked.is_some()) {
            self.clicked = under();
        }
        if !pointer.is_resting || pointer.place.is_none() || stage.rig.is_moving() {
            self.hovered = None;
        } else if self.hovered.is_none() && self.clicked.is_none() && stage.has_panel {
            self.hovered = Some(under());
        }
        let id = self.clicked.or(self.hovered.flatten());
        if is_new || id != self.told.as_ref().map(|(id, _)| *id) {
            let portrait = id.and_then(|id| Some((id, glide.portrait(id)?)));
            self.told =
                portrait.map(|(id, (title, lines))| (id, Card { title, lines, place: None }));
        }
        self.clicked.filter(|_| pointer.is_double_clicked)
    }

    pub fn card(&self, glide: &Glide, camera: &Camera) -> Option<Card> {
        let (id, card) = self.told.as_ref()?;
        Some(Card { place: Some(camera.project(glide.locate(*id)?)?), ..card.clone() })
    }
}
