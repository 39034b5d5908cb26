//! PNG files.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::next;
use crate::{Size, pixel::Level};

/// Beyond this many pixels, packing them tightly would take longer than drawing them.
const TIGHTLY_PACKED: usize = 1 << 24;

/// Writes RGB, tagged as sRGB.
pub(crate) fn write_png<L: Level>(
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
        for row in next(strips)?.chunks(size.width as usize) {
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
