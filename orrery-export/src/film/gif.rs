//! GIF films, which loop.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use color_quant::NeuQuant;
use gif::{Encoder, Frame, Repeat};
use rayon::prelude::*;

use crate::Size;

/// GIF counts time in hundredths of a second.
pub(crate) const FRAMES_PER_SECOND: u16 = 25;
/// The lit pixels that a frame's palette is learnt from.
const LESSONS: usize = 60_000;
/// The lit pixels that a palette is tried on.
const TRIALS: usize = 4000;
/// How many times its first error a palette may have in a later frame.
const WEAR: f64 = 1.2;
/// The span, in levels, of the noise that breaks up the steps between the palette's colours.
const DITHER: f32 = 7.0;
/// The sky has an entry of its own, so that it is the same black in every frame.
const SKY: u8 = 255;

pub(crate) fn write_gif(
    path: &Path,
    size: Size,
    frames: impl Iterator<Item = Vec<[u8; 4]>>,
) -> io::Result<()> {
    let [width, height] = [size.width, size.height].map(|side| side as u16);
    let file = BufWriter::new(File::create(path)?);
    let mut encoder = Encoder::new(file, width, height, &[]).map_err(to_io)?;
    encoder.set_repeat(Repeat::Infinite).map_err(to_io)?;
    let mut last = None;
    for pixels in frames {
        let lessons = lessons(&pixels);
        let kept = last.take().filter(|palette: &Palette| palette.suits(&lessons));
        let palette = last.insert(kept.unwrap_or_else(|| Palette::learn(&lessons)));
        let (indices, colours) = (palette.indices(&pixels, width.into()), palette.colours());
        let mut frame = Frame::from_palette_pixels(width, height, indices, colours, None);
        frame.delay = 100 / FRAMES_PER_SECOND;
        encoder.write_frame(&frame).map_err(to_io)?;
    }
    encoder.into_inner().map_err(to_io)?.flush()
}

fn is_lit(pixel: &[u8; 4]) -> bool {
    pixel[..3].iter().any(|&level| level > 2)
}

/// An even sample of the lit pixels, and black.
fn lessons(pixels: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let lit = pixels.iter().copied().filter(is_lit);
    let stride = lit.clone().count() / LESSONS + 1;
    lit.step_by(stride).chain([[0, 0, 0, 255]]).collect()
}

/// Learning one takes longer than all else, and each change flickers, so it is kept while it suits.
struct Palette {
    network: NeuQuant,
    first_error: f64,
}

impl Palette {
    fn learn(lessons: &[[u8; 4]]) -> Self {
        // A few pixels are gone through many times, as the network learns little from each.
        let rounds = Vec::from_iter(lessons.iter().copied().cycle().take(LESSONS));
        let network = NeuQuant::new(1, SKY.into(), rounds.as_flattened());
        Self { first_error: error(&network, lessons), network }
    }

    fn suits(&self, lessons: &[[u8; 4]]) -> bool {
        error(&self.network, lessons) <= WEAR * self.first_error
    }

    fn colours(&self) -> Vec<u8> {
        [self.network.color_map_rgb(), vec![0; 3]].concat()
    }

    fn indices(&self, pixels: &[[u8; 4]], width: usize) -> Vec<u8> {
        let index = |(place, pixel): (usize, &[u8; 4])| {
            // The R2 sequence: even in space, and still in time.
            let noise = (0.754_877_7 * (place % width) as f32
                + 0.569_840_3 * (place / width) as f32)
                .fract();
            let [red, green, blue, _] =
                pixel.map(|level| (f32::from(level) + DITHER * (noise - 0.5) + 0.5) as u8);
            if is_lit(pixel) { self.network.index_of(&[red, green, blue, 255]) as u8 } else { SKY }
        };
        pixels.par_iter().enumerate().map(index).collect()
    }
}

/// The root mean square of the levels by which a `network` misses some of the `lessons`.
fn error(network: &NeuQuant, lessons: &[[u8; 4]]) -> f64 {
    let trials = lessons.iter().step_by(lessons.len().div_ceil(TRIALS));
    let squares = trials.clone().flat_map(|&pixel| {
        let mut nearest = pixel;
        network.map_pixel(&mut nearest);
        [0, 1, 2].map(|channel| f64::from(nearest[channel].abs_diff(pixel[channel])).powi(2))
    });
    (squares.sum::<f64>() / trials.len() as f64).sqrt()
}

fn to_io(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
