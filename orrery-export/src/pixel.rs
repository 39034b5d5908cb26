//! The kinds of pixel that files hold.

use orrery_viz::{
    Colour, Poster, Tile,
    sources::{ColourScale, Level},
};
use rayon::prelude::*;

use crate::ExportError;

/// What a frame's light stands for.
#[derive(Clone, Copy)]
pub struct Reading {
    /// It turns the light in a pixel into the picture's linear value.
    pub gain: f64,
    /// In a picture of density, the colours of those values.
    pub density: Option<ColourScale>,
}

/// A pixel that a frame can be drawn in: `[u8; 4]` and `[u16; 4]` for sRGB with alpha, or a [`Colour`] for
/// linear values, which have no glow, tone curve or captions.
pub trait Pixel: Copy + Default + Send + Sync {
    #[doc(hidden)]
    fn draw(poster: &mut Poster<'_>, frame: Reading, tile: Tile) -> Result<Vec<Self>, ExportError>;

    /// Lays ink of these sRGB levels over a share of the pixel.
    #[doc(hidden)]
    fn cover(&mut self, ink: [f32; 3], share: f32);
}

macro_rules! srgb_pixel {
    ($level:ty, $draw:ident) => {
        impl Pixel for [$level; 4] {
            fn draw(
                poster: &mut Poster<'_>,
                frame: Reading,
                tile: Tile,
            ) -> Result<Vec<Self>, ExportError> {
                let Some(scale) = frame.density else {
                    return Ok(poster.$draw(tile)?.into_pixels());
                };
                let densities = Colour::draw(poster, frame, tile)?.into_par_iter();
                Ok(densities.map(|density| scale.pixel(density.green.into())).collect())
            }

            fn cover(&mut self, ink: [f32; 3], share: f32) {
                Level::cover(self, ink, share);
            }
        }
    };
}

srgb_pixel!(u8, draw);
srgb_pixel!(u16, draw_deep);

impl Pixel for Colour {
    fn draw(poster: &mut Poster<'_>, frame: Reading, tile: Tile) -> Result<Vec<Self>, ExportError> {
        let mut pixels = poster.measure(tile)?.into_pixels();
        pixels.par_iter_mut().for_each(|pixel| {
            let [red, green, blue] =
                pixel.channels().map(|light| (f64::from(light) * frame.gain) as f32);
            *pixel = Self { red, green, blue };
        });
        let fits = pixels.par_iter().all(|pixel| pixel.channels().iter().all(|it| it.is_finite()));
        fits.then_some(pixels).ok_or(ExportError::Overflow)
    }

    fn cover(&mut self, _: [f32; 3], _: f32) {}
}
