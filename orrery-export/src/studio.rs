//! From a source to pixels.

use std::ops::RangeInclusive;

use orrery_sim::Dimension;
use orrery_viz::{
    Camera, Headless, Image, Layers, RenderSettings, Tile,
    sources::{Captions, FieldFrame, Frame, Lettering, Playback, Shot},
};

use crate::{ExportError, FieldSource, Options, Pixel, Size, Subject, pixel::Reading};

/// The longest side of a picture.
pub(crate) const LARGEST_SIDE: u32 = 32_768;
/// A picture of more pixels than a 4K frame, or with a longer side, is drawn in tiles of this size.
const WHOLE: Size = Size::new(4096, 2160);
const TILE: Size = Size::new(4096, 512);

/// The picture of `source` that [`export`](crate::export) would write, in memory.
///
/// ```
/// use orrery_export::{Options, Size, Source, render};
///
/// let source = Source::open("plummer", &["count=2000"])?;
/// let image = render::<[u8; 4]>(source, &Options { size: Size::new(160, 90), ..Options::default() })?;
/// assert!(image.at(80, 45)[0] > 150);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn render<P: Pixel>(
    source: impl Into<Subject>,
    options: &Options,
) -> Result<Image<P>, ExportError> {
    check_size(options.size, LARGEST_SIDE)?;
    let (source, size) = (source.into(), options.size);
    let time = still_time(&source, options)?;
    let mut pixels = Vec::with_capacity(size.area());
    let take = |strip: Vec<P>, _| {
        pixels.extend(strip);
        Ok(())
    };
    match source {
        Subject::Bodies(source) => {
            let mut playback = Playback::new(*source)?;
            let (mut renderer, shot) = prepare(&mut playback, time..=time, size)?;
            draw(&mut renderer, &shot.frame(playback.at(time)?), take)?;
        }
        Subject::Field(field) => {
            let frame = field.frame(&field.moment(time, &(time..=time), size), size);
            draw_field(&mut Headless::new()?, &frame, take)?;
        }
    }
    Ok(Image::new(options.size, pixels).expect("the strips make up the picture"))
}

pub(crate) fn check_size(size: Size, largest: u32) -> Result<(), ExportError> {
    if size.area() == 0 { Err(ExportError::NoPixels(size)) } else { Ok(size.check(largest)?) }
}

/// The time that a single picture shows.
pub(crate) fn still_time(source: &Subject, options: &Options) -> Result<f64, ExportError> {
    match (source, &options.time) {
        _ if options.duration.is_some() => {
            Err(ExportError::Inapplicable("--duration", "a picture"))
        }
        (Subject::Field(field), _) => field_time(field, options),
        (Subject::Bodies(source), Some(time)) => {
            time.in_units(source.units(), Dimension::TIME).map_err(ExportError::Time)
        }
        (Subject::Bodies(source), None) => Ok(source.camera_time().unwrap_or(source.end())),
    }
}

/// The time of a field's picture, or of its film's first frame.
pub(crate) fn field_time(field: &FieldSource, options: &Options) -> Result<f64, ExportError> {
    let seconds = options.time.as_ref().map(|it| it.in_units(&FieldSource::UNITS, Dimension::TIME));
    seconds.unwrap_or(Ok(field.camera_time().unwrap_or(0.0))).map_err(ExportError::Time)
}

/// A renderer for this thread, and the shot of these `times`.
pub(crate) fn prepare(
    playback: &mut Playback,
    times: RangeInclusive<f64>,
    size: Size,
) -> Result<(Headless, Shot), ExportError> {
    let mut renderer = Headless::new()?;
    let shot = Shot::plan(playback, times, size, |layers, camera, settings, size| {
        renderer.measure(layers, camera, settings, size)
    })?;
    Ok((renderer, shot))
}

/// Hands `take` the frame in strips of whole rows from the top, each with the share that is then done.
pub(crate) fn draw<P: Pixel>(
    renderer: &mut Headless,
    frame: &Frame,
    take: impl FnMut(Vec<P>, f32) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    let &Frame { camera, settings, size, gain, density, ref captions, .. } = frame;
    let sheet = Sheet { camera, settings, size, captions, reading: Reading { gain, density } };
    draw_sheet(renderer, (&frame.layers()).into(), &sheet, take)
}

/// The same for a field.
pub(crate) fn draw_field<P: Pixel>(
    renderer: &mut Headless,
    frame: &FieldFrame,
    take: impl FnMut(Vec<P>, f32) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    let &FieldFrame { ref sample, settings, size, ref captions, .. } = frame;
    let camera = sample.moment().camera;
    let gain = settings.exposure * (f64::from(size.width) / camera.width).powi(2);
    let sheet =
        Sheet { camera, settings, size, captions, reading: Reading { gain, density: None } };
    draw_sheet(renderer, sample.into(), &sheet, take)
}

/// All of a frame but its points.
struct Sheet<'a> {
    camera: Camera,
    settings: RenderSettings,
    size: Size,
    captions: &'a Captions,
    reading: Reading,
}

fn draw_sheet<P: Pixel>(
    renderer: &mut Headless,
    layers: Layers<'_>,
    frame: &Sheet<'_>,
    mut take: impl FnMut(Vec<P>, f32) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    let (size, width) = (frame.size, frame.size.width as usize);
    let is_whole = size.area() <= WHOLE.area() && size.width.max(size.height) <= WHOLE.width;
    let step = if is_whole { size } else { TILE };
    let lettering = Lettering::new(frame.captions, size);
    let mut poster = renderer.poster(layers, &frame.camera, &frame.settings, size)?;
    for y in (0..size.height).step_by(step.height as usize) {
        let height = step.height.min(size.height - y);
        let mut strip = vec![P::default(); width * height as usize];
        for x in (0..size.width).step_by(step.width as usize) {
            let tile = Tile { x, y, size: Size::new(step.width.min(size.width - x), height) };
            let pixels = P::draw(&mut poster, frame.reading, tile)?;
            for (row, part) in strip.chunks_mut(width).zip(pixels.chunks(tile.size.width as usize))
            {
                row[x as usize..][..part.len()].copy_from_slice(part);
            }
        }
        lettering.ink(y..y + height, |[column, row], ink, share| {
            strip[(row - y as usize) * width + column].cover(ink, share);
        });
        take(strip, (y + height) as f32 / size.height as f32)?;
    }
    Ok(())
}
