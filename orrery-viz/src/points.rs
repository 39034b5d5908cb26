//! What the renderer draws.

use orrery_core::Vec3Span;
use rayon::prelude::*;

use crate::{
    Colour, RenderError,
    error::{require, require_not_negative},
};

/// Points of light, borrowed from the caller.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    pub(crate) positions: Vec3Span<'a>,
    pub(crate) sizes: Option<&'a [f64]>,
    pub(crate) lights: &'a [Colour],
}

impl<'a> Points<'a> {
    /// Points as sharp as the picture allows. Each gives its light in all, however it is spread.
    pub fn new(positions: Vec3Span<'a>, lights: &'a [Colour]) -> Self {
        Self { positions, sizes: None, lights }
    }

    /// Spreads each point over a round bell. Its size is the standard deviation of that along any
    /// axis, in the units of the positions.
    pub fn with_sizes(self, sizes: &'a [f64]) -> Self {
        Self { sizes: Some(sizes), ..self }
    }

    /// One NaN would spread through the glow to much of the picture.
    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let (positions, lights) = (self.positions.len(), self.lights.len());
        let sizes = self.sizes.map_or(positions, <[f64]>::len);
        if sizes != positions || lights != positions {
            return Err(RenderError::Lengths { positions, sizes, lights });
        }
        let coordinates = self.positions.components().into_par_iter().flatten();
        coordinates.try_for_each(|&x| require("a point's coordinate", x, true, "finite"))?;
        let sizes = self.sizes.unwrap_or_default().par_iter();
        sizes.try_for_each(|&size| require_not_negative("a point's size", size))?;
        let channels = self.lights.par_iter().flat_map_iter(|light| light.channels());
        channels.try_for_each(|light| require_not_negative("a point's light", light.into()))
    }
}
