//! PNG files.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use orrery_viz::Image;

/// Writes 8-bit RGB, tagged as sRGB.
pub(crate) fn write_png(path: &Path, image: &Image) -> io::Result<()> {
    let size = image.size();
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), size.width, size.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let rgb: Vec<u8> =
        image.pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    Ok(writer.finish()?)
}
