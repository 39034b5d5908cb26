//! The kinds of pixel that files hold.

use orrery_viz::{Colour, Image, Poster, RenderError, Tile, sources::ColourScale};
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

/// One channel of an sRGB pixel.
pub trait Level: Copy + Default + Into<f32> + Send + Sync {
    const FULL: f32;

    fn rounded(level: f32) -> Self;
    fn finished(poster: &mut Poster<'_>, tile: Tile) -> Result<Image<[Self; 4]>, RenderError>;
    /// In PNG's order of bytes.
    fn append_to(self, bytes: &mut Vec<u8>);
}

macro_rules! level {
    ($type:ty, $draw:ident) => {
        impl Level for $type {
            const FULL: f32 = <$type>::MAX as f32;

            fn rounded(level: f32) -> Self {
                (level + 0.5) as Self
            }

            fn finished(
                poster: &mut Poster<'_>,
                tile: Tile,
            ) -> Result<Image<[Self; 4]>, RenderError> {
                poster.$draw(tile)
            }

            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_be_bytes());
            }
        }
    };
}

level!(u8, draw);
level!(u16, draw_deep);

impl<L: Level> Pixel for [L; 4] {
    fn draw(poster: &mut Poster<'_>, frame: Reading, tile: Tile) -> Result<Vec<Self>, ExportError> {
        let Some(scale) = frame.density else {
            return Ok(L::finished(poster, tile)?.into_pixels());
        };
        let mapped = |density: Colour| {
            let [red, green, blue] = scale.map.srgb(scale.share(density.green.into()));
            [red, green, blue, 1.0].map(|level| L::rounded(level * L::FULL))
        };
        Ok(Colour::draw(poster, frame, tile)?.into_par_iter().map(mapped).collect())
    }

    fn cover(&mut self, ink: [f32; 3], share: f32) {
        for (level, ink) in self.iter_mut().zip(ink) {
            *level = L::rounded((*level).into() * (1.0 - share) + ink * L::FULL * share);
        }
    }
}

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
