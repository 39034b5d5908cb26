//! What the renderer draws.

use std::rc::Rc;

use orrery_core::Vec3Span;
use rayon::prelude::*;

use crate::{
    Camera, Colour, RenderError,
    error::{require, require_not_negative},
    fields::Sample,
};

/// Points of light or of dust, borrowed from the caller.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a> {
    pub(crate) positions: Vec3Span<'a>,
    pub(crate) sizes: Option<&'a [f64]>,
    pub(crate) content: Content<'a>,
    /// If they are [painted](Self::painted), how far toward the eye they are drawn.
    pub(crate) lift: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Content<'a> {
    Light(&'a [Colour]),
    Dust(&'a [f64]),
}

impl<'a> Points<'a> {
    /// Points as sharp as the picture allows. Each gives its light in all, however it is spread.
    pub fn new(positions: Vec3Span<'a>, lights: &'a [Colour]) -> Self {
        Self { positions, sizes: None, content: Content::Light(lights), lift: None }
    }

    /// Points that darken and redden the light behind them. A cross section is an optical depth times
    /// an area, in the units of the positions: spread over twice the area, it is half as deep.
    pub fn of_dust(positions: Vec3Span<'a>, cross_sections: &'a [f64]) -> Self {
        Self { positions, sizes: None, content: Content::Dust(cross_sections), lift: None }
    }

    /// Spreads each point over a round bell. Its size is the standard deviation of that along any
    /// axis, in the units of the positions.
    pub fn with_sizes(self, sizes: &'a [f64]) -> Self {
        Self { sizes: Some(sizes), ..self }
    }

    /// Makes them specks that only adorn a picture. They are drawn a `lift` nearer to the eye than they
    /// are, and those that fade to nothing do not make all light be counted more finely.
    #[cfg(feature = "sources")]
    pub(crate) fn painted(self, lift: f64) -> Self {
        Self { lift: Some(lift), ..self }
    }

    pub(crate) fn is_dust(&self) -> bool {
        matches!(self.content, Content::Dust(_))
    }

    /// One NaN would spread through the glow to much of the picture.
    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let (lights, dust) = match self.content {
            Content::Light(lights) => (lights, &[][..]),
            Content::Dust(dust) => (&[][..], dust),
        };
        let (positions, amounts) = (self.positions.len(), lights.len() + dust.len());
        let sizes = self.sizes.map_or(positions, <[f64]>::len);
        if sizes != positions || amounts != positions {
            return Err(RenderError::Lengths { positions, sizes, lights: amounts });
        }
        for axis in self.positions.components() {
            first_refused(axis, |x| x.is_finite())
                .try_for_each(|&x| require("a point's coordinate", x, true, "finite"))?;
        }
        let is_amount = |&amount: &f64| (0.0..f64::INFINITY).contains(&amount);
        first_refused(self.sizes.unwrap_or_default(), is_amount)
            .try_for_each(|&size| require_not_negative("a point's size", size))?;
        first_refused(dust, is_amount)
            .try_for_each(|&dust| require_not_negative("a point's cross section", dust))?;
        let is_light = |light: &Colour| {
            light.channels().iter().fold(true, |all, &channel| all & is_amount(&channel.into()))
        };
        first_refused(lights, is_light)
            .flat_map(|light| light.channels())
            .try_for_each(|light| require_not_negative("a point's light", light.into()))
    }
}

/// Tests whole blocks without a branch, which is several times quicker than stopping at each value.
fn first_refused<T: Sync>(
    values: &[T],
    accept: impl Fn(&T) -> bool + Sync,
) -> impl Iterator<Item = &T> {
    let is_spoilt = |block: &&[T]| !block.iter().fold(true, |all, value| all & accept(value));
    let block = values.par_chunks(1 << 14).find_first(is_spoilt);
    block.and_then(|block| block.iter().find(|value| !accept(value))).into_iter()
}

/// Points that stay in the memory of the renderer that [uploaded](crate::PointRenderer::upload) them.
///
/// Once this and its clones are dropped, the renderer frees them the next time that it is used.
#[derive(Clone, Debug)]
pub struct Uploaded {
    /// The camera that their f32 coordinates refer to. Its address tells the renderer which they are.
    pub(crate) origin: Rc<Camera>,
    /// The light that is stored as 1.
    pub(crate) quantum: f64,
}

impl Uploaded {
    /// Whether they can be drawn by this camera: its centre is within 100 of its widths of the centre
    /// that they were uploaded for, and the two widths are within a factor of a million. Further off, f32
    /// would make points jitter.
    pub fn suits(&self, camera: &Camera) -> bool {
        ((camera.centre - self.origin.centre) / camera.width).norm() <= 100.0
            && (1e-6..=1e6).contains(&(camera.width / self.origin.width))
    }
}

/// Everything in a picture. A reference to a slice, array or vector of [`Points`], to [`Uploaded`]
/// ones or to a [`Sample`] turns into this.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Layers<'a> {
    /// Sent to the card for this one picture.
    Borrowed(&'a [Points<'a>]),
    /// Already there.
    Uploaded(&'a Uploaded),
    /// Worked out there.
    Field(&'a Sample),
}

impl<'a, T: AsRef<[Points<'a>]> + ?Sized> From<&'a T> for Layers<'a> {
    fn from(layers: &'a T) -> Self {
        Self::Borrowed(layers.as_ref())
    }
}

impl<'a> From<&'a Uploaded> for Layers<'a> {
    fn from(points: &'a Uploaded) -> Self {
        Self::Uploaded(points)
    }
}

impl<'a> From<&'a Sample> for Layers<'a> {
    fn from(sample: &'a Sample) -> Self {
        Self::Field(sample)
    }
}
