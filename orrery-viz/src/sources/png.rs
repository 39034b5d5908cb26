//! PNG files.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use crate::Size;

/// Beyond this many pixels, packing them tightly would take longer than drawing them.
const TIGHTLY_PACKED: usize = 1 << 24;

/// One channel of an sRGB pixel: `u8` or `u16`.
pub trait Level: Copy + Default + Into<f32> + Send + Sync {
    /// That of white.
    const FULL: f32;

    /// The one nearest to `level`.
    fn rounded(level: f32) -> Self;

    /// Writes it in PNG's order of bytes.
    fn append_to(self, bytes: &mut Vec<u8>);

    /// Lays `ink`, of levels from 0 to 1, over a `share` of a pixel.
    fn cover(pixel: &mut [Self; 4], ink: [f32; 3], share: f32) {
        for (level, ink) in pixel.iter_mut().zip(ink) {
            *level = Self::rounded((*level).into() * (1.0 - share) + ink * Self::FULL * share);
        }
    }
}

macro_rules! level {
    ($type:ty) => {
        impl Level for $type {
            const FULL: f32 = <$type>::MAX as f32;

            fn rounded(level: f32) -> Self {
                (level + 0.5) as Self
            }

            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_be_bytes());
            }
        }
    };
}

level!(u8);
level!(u16);

/// Writes a PNG of RGB, tagged as sRGB, from `strips` of whole rows that begin at the top.
pub fn write_png<L: Level>(
    path: &Path,
    size: Size,
    strips: &mut impl Iterator<Item = Vec<[L; 4]>>,
) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(if size_of::<L>() == 1 {
        png::BitDepth::Eight
    } else {
        png::BitDepth::Sixteen
    });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if size.area() > TIGHTLY_PACKED {
        encoder.set_compression(png::Compression::Fast);
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 18)?;
    let (mut left, mut bytes) = (size.area(), Vec::new());
    while left > 0 {
        for row in strips.next().ok_or(io::ErrorKind::UnexpectedEof)?.chunks(size.width as usize) {
            bytes.clear();
            row.iter().flat_map(|pixel| &pixel[..3]).for_each(|level| level.append_to(&mut bytes));
            stream.write_all(&bytes)?;
            left -= row.len();
        }
    }
    stream.finish()?;
    writer.finish()?;
    file.flush()
}
