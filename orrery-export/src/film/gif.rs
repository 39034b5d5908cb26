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
    for pixels in frames {
        let (indices, palette) = quantised(&pixels, width.into());
        let mut frame = Frame::from_palette_pixels(width, height, indices, palette, None);
        frame.delay = 100 / FRAMES_PER_SECOND;
        encoder.write_frame(&frame).map_err(to_io)?;
    }
    encoder.into_inner().map_err(to_io)?.flush()
}

fn quantised(pixels: &[[u8; 4]], width: usize) -> (Vec<u8>, Vec<u8>) {
    let is_lit = |pixel: &&[u8; 4]| pixel[..3].iter().any(|&level| level > 2);
    // A few pixels are gone through many times, as the network learns little from each.
    let lit = pixels.iter().filter(is_lit);
    let stride = lit.clone().count() / LESSONS + 1;
    let lessons = lit.step_by(stride).chain([&[0, 0, 0, 255]]).copied();
    let lessons = Vec::from_iter(Vec::from_iter(lessons).into_iter().cycle().take(LESSONS));
    let network = NeuQuant::new(1, SKY.into(), lessons.as_flattened());
    let index = |(place, pixel): (usize, &[u8; 4])| {
        // The R2 sequence: even in space, and still in time.
        let noise =
            (0.754_877_7 * (place % width) as f32 + 0.569_840_3 * (place / width) as f32).fract();
        let [red, green, blue, _] =
            pixel.map(|level| (f32::from(level) + DITHER * (noise - 0.5) + 0.5) as u8);
        if is_lit(&pixel) { network.index_of(&[red, green, blue, 255]) as u8 } else { SKY }
    };
    (
        pixels.par_iter().enumerate().map(index).collect(),
        [network.color_map_rgb(), vec![0; 3]].concat(),
    )
}

fn to_io(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
