//! OpenEXR files.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use exr::{
    block::{self, UncompressedBlock, writer::ChunksWriter},
    error::Error,
    meta::{BlockDescription, header::Header},
    prelude::{AttributeValue, ChannelDescription, Compression, LineOrder, SampleType},
};
use orrery_viz::Colour;
use rayon::prelude::*;

use crate::{Size, strips::Strips};

/// Writes 32-bit linear RGB, compressed without loss. Each strip but the last is a whole number of the
/// format's blocks of 16 rows.
pub(crate) fn write_exr(path: &Path, size: Size, strips: &mut Strips<Colour>) -> io::Result<()> {
    let cut_off = || io::Error::from(io::ErrorKind::UnexpectedEof);
    let width = size.width as usize;
    // The format keeps channels in the order of their names.
    let channels = ["B", "G", "R"].map(|name| ChannelDescription::new(name, SampleType::F32, true));
    let mut header =
        Header::new("".into(), (width, size.height as usize), channels.into_iter().collect())
            .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    let camera = strips.camera().ok_or_else(cut_off)?;
    let centre = ["cameraCentreX", "cameraCentreY", "cameraCentreZ"]
        .into_iter()
        .zip(<[f64; 3]>::from(camera.centre));
    for (name, value) in centre.chain([("cameraWidth", camera.width)]) {
        header.own_attributes.other.insert(name.into(), AttributeValue::F64(value));
    }
    let file = BufWriter::new(File::create(path)?);
    let written = block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let mut blocks = meta.enumerate_ordered_header_block_indices().peekable();
        let mut top = 0;
        while blocks.peek().is_some() {
            let strip = strips.next().ok_or_else(cut_off)?;
            let bottom = top + strip.len() / width;
            let within =
                std::iter::from_fn(|| blocks.next_if(|it| it.1.pixel_position.y() < bottom));
            let compressed = |(number, index)| {
                let mut filled = Ok(());
                let block =
                    UncompressedBlock::from_lines(&meta.headers[0].channels, index, |line| {
                        let (row, channel) =
                            (line.location.position.y() - top, 2 - line.location.channel);
                        if let Err(error) =
                            line.write_samples(|x| strip[row * width + x].channels()[channel])
                        {
                            filled = Err(error);
                        }
                    });
                filled.and_then(|()| Ok((number, block.compress_to_chunk(&meta.headers)?)))
            };
            let chunks: Result<Vec<_>, Error> =
                Vec::from_iter(within).into_par_iter().map(compressed).collect();
            chunks?
                .into_iter()
                .try_for_each(|(number, chunk)| writer.write_chunk(number, chunk))?;
            top = bottom;
        }
        Ok(())
    });
    written.map_err(|error| match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    })
}
