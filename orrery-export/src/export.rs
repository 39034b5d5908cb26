//! From a source to a file.

use std::{io, ops::ControlFlow, path::Path, time::Instant};

use orrery_sim::{
    Dimension, Quantity,
    io::{create_atomically, is_same_file},
};
use orrery_viz::{PointRenderer, RenderError};
use serde::Serialize;

use crate::{ExportError, Size, Source, film, still, studio::Studio};

/// What to make, apart from the camera and the look, which belong to the [`Source`].
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The size in pixels.
    pub size: Size,
    /// The time that a still shows. By default, the last.
    pub time: Option<Quantity>,
    /// The length of a film in seconds. By default, about ten, or up to sixty to show every snapshot.
    pub duration: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { size: Size::new(1920, 1080), time: None, duration: None }
    }
}

/// How far an export has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The frames that are done.
    pub done: usize,
    /// The frames in all.
    pub frames: usize,
}

/// What an export made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of frames; 1 for a still.
    pub frames: usize,
    /// The number of bodies that were drawn.
    pub points: usize,
    /// The time to read, draw and encode a frame, on average.
    pub seconds_per_frame: f64,
    /// The OpenGL driver's name for what drew them.
    pub renderer: String,
    /// What wrote the file: `png`, `ffmpeg` or `openh264`.
    pub encoder: &'static str,
    /// What the user should know about the result.
    #[serde(skip)]
    pub notices: Vec<String>,
}

/// Writes a picture (`.png`) or a film (`.mp4`) of `source` to `out`, whole or not at all.
///
/// `watch` is called before each frame, and may stop the export.
pub fn export(
    source: Source,
    out: impl AsRef<Path>,
    options: &Options,
    mut watch: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Report, ExportError> {
    let out = out.as_ref();
    if options.size.width.max(options.size.height) > PointRenderer::MAX_SIDE {
        return Err(RenderError::TooLarge(options.size, PointRenderer::MAX_SIDE).into());
    }
    let proceed = |progress| watch(progress).continue_value().ok_or(ExportError::Stopped);
    if source.path().is_some_and(|path| is_same_file(path, out)) {
        return Err(ExportError::SameFile(out.to_owned()));
    }
    match out.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" => picture(source, out, options, proceed),
        Some(extension) if extension == "mp4" => motion_picture(source, out, options, proceed),
        _ => Err(ExportError::Format(out.to_owned())),
    }
}

fn picture(
    source: Source,
    out: &Path,
    options: &Options,
    mut proceed: impl FnMut(Progress) -> Result<(), ExportError>,
) -> Result<Report, ExportError> {
    if options.duration.is_some() {
        return Err(ExportError::Inapplicable("--duration", "a picture"));
    }
    let time = match &options.time {
        Some(time) => time.in_units(source.units(), Dimension::TIME).map_err(ExportError::Time)?,
        None => source.end(),
    };
    write(out, |draft| {
        let mut studio = Studio::new(source, time..=time, options.size)?;
        let started = Instant::now();
        proceed(Progress { done: 0, frames: 1 })?;
        let field = studio.field(time)?;
        still::write_png(draft, &studio.draw(&field)?)?;
        let mut report = studio.report(1, started, "png");
        if !studio.is_fluid() {
            report.notices.push(format!(
                "the snapshots are too far apart to follow the orbits to time {time}, so this shows the nearest, at {}",
                field.time()
            ));
        }
        Ok(report)
    })
}

fn motion_picture(
    source: Source,
    out: &Path,
    options: &Options,
    mut proceed: impl FnMut(Progress) -> Result<(), ExportError>,
) -> Result<Report, ExportError> {
    if options.time.is_some() {
        return Err(ExportError::Inapplicable("--time", "a film, which shows the whole run"));
    }
    let frames = film::frame_count(source.times().len(), options.duration)?;
    let codec = film::Codec::for_size(options.size)?;
    let (start, end) = (source.start(), source.end());
    write(out, |draft| {
        let mut studio = Studio::new(source, start..=end, options.size)?;
        let started = Instant::now();
        let mut encoder = codec.start(draft, options.size)?;
        let mut shown = None;
        for done in 0..frames {
            proceed(Progress { done, frames })?;
            let share = done as f64 / (frames - 1) as f64;
            let field = studio.field(start * (1.0 - share) + end * share)?;
            let frame = match shown.take() {
                Some((time, frame)) if time == field.time() => frame,
                _ => film::Frame::of(&studio.draw(&field)?),
            };
            encoder.add(&frame)?;
            shown = Some((field.time(), frame));
        }
        encoder.finish()?;
        let mut report = studio.report(frames, started, codec.name());
        if !studio.is_fluid() {
            report.notices.push(
                "the snapshots are too far apart to follow the orbits, so the film steps from one to the next; \
                 for fluid motion, run with a smaller `output.every`".into(),
            );
        }
        Ok(report)
    })
}

/// Why a draft was abandoned. A failure to write it does not yet know the name that the user gave.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error(transparent)]
    Other(#[from] ExportError),
}

/// The draft is made before any work is done, so that a name that cannot be written is refused at once.
fn write(
    out: &Path,
    fill: impl FnOnce(&Path) -> Result<Report, Failure>,
) -> Result<Report, ExportError> {
    let result = if out.is_dir() {
        Err(io::Error::from(io::ErrorKind::IsADirectory).into())
    } else {
        create_atomically(out, fill)
    };
    result.map_err(|failure| match failure {
        Failure::Write(cause) => ExportError::Write { path: out.to_owned(), cause: cause.into() },
        Failure::Other(error) => error,
    })
}
