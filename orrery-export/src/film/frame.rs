//! Pictures in the form that H.264 takes.

use orrery_viz::Size;
use rayon::prelude::*;

/// The shares of red and of blue in luma, from ITU-R BT.709.
const RED: f32 = 0.2126;
const BLUE: f32 = 0.0722;

/// A picture as limited-range BT.709 Y'CbCr, with one colour for each block of two by two pixels.
pub(crate) struct Frame {
    pub size: Size,
    /// Y', Cb and Cr.
    pub planes: [Vec<u8>; 3],
}

impl Frame {
    /// The sides must be even.
    pub fn of(pixels: &[[u8; 4]], size: Size) -> Self {
        let width = size.width as usize;
        let [mut y, mut cb, mut cr] = [1, 4, 4].map(|share| vec![0; size.area() / share]);
        let rows = (
            pixels.par_chunks(2 * width),
            y.par_chunks_mut(2 * width),
            cb.par_chunks_mut(width / 2),
            cr.par_chunks_mut(width / 2),
        );
        rows.into_par_iter().for_each(|(pixels, y, cb, cr)| {
            for (y, pixel) in y.iter_mut().zip(pixels) {
                *y = (16.5 + 219.0 / 255.0 * luma(pixel.map(f32::from))) as u8;
            }
            for (x, (cb, cr)) in cb.iter_mut().zip(cr).enumerate() {
                let block = [0, 1, width, width + 1].map(|offset| pixels[2 * x + offset]);
                let mean = [0, 1, 2, 3]
                    .map(|c| block.iter().map(|pixel| f32::from(pixel[c])).sum::<f32>() / 4.0);
                *cb = (128.5 + 112.0 / 255.0 / (1.0 - BLUE) * (mean[2] - luma(mean))) as u8;
                *cr = (128.5 + 112.0 / 255.0 / (1.0 - RED) * (mean[0] - luma(mean))) as u8;
            }
        });
        Self { size, planes: [y, cb, cr] }
    }
}

fn luma([red, green, blue, _]: [f32; 4]) -> f32 {
    RED * red + (1.0 - RED - BLUE) * green + BLUE * blue
}
