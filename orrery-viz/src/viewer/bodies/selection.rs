//! The points of one picture, wherever they are.

use std::sync::Arc;

use crate::{
    Camera, Layers, PointRenderer, RenderError, Uploaded,
    sources::{Frame, StarField, watch::Glide},
    viewer::SLOTS,
};

/// So many slots of a glide.
pub(super) struct Selection<'a> {
    /// What has to be sent to the renderer.
    pub field: Arc<StarField>,
    /// Of its bodies.
    pub count: usize,
    base: Option<&'a Uploaded>,
    slots: u32,
}

impl<'a> Selection<'a> {
    /// `base` is what the renderer already has of the `glide`.
    pub fn new(glide: &Glide, base: Option<&'a Uploaded>, slots: u32, camera: &Camera) -> Self {
        let field = match base {
            Some(_) => glide.remainder(slots, camera).into(),
            None => glide.sketch(slots),
        };
        let uploaded = base.map(|_| glide.count() * slots as usize / SLOTS as usize);
        Self { count: uploaded.unwrap_or(field.drawn()), field, base, slots }
    }

    /// Does a `job` with all the layers of a `frame` that was made from its field.
    pub fn with_layers<T>(
        &self,
        renderer: &mut PointRenderer,
        frame: &Frame,
        job: impl FnOnce(&mut PointRenderer, Layers<'_>) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let layers = frame.layers();
        let joined = self.base.map(|base| renderer.share(base, self.slots, &layers)).transpose()?;
        job(renderer, joined.as_ref().map_or((&layers).into(), Layers::from))
    }
}
