//! From a source to a file.

use std::{io, ops::ControlFlow, path::Path};

use orrery_sim::{
    Quantity,
    io::{create_atomically, is_same_file},
};
use orrery_viz::PointRenderer;
use serde::Serialize;

use crate::{
    ExportError, Pixel, Size, Subject,
    film::{self, Codec, FRAMES_PER_SECOND, gif},
    pipeline::Job,
    still::{Sequence, write_exr, write_png},
    strips::Strips,
    studio::LARGEST_SIDE,
    studio::{check_size, still_time},
};

/// What to make, apart from the camera and the look, which belong to the [`Subject`].
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The size in pixels.
    pub size: Size,
    /// The time that a still shows. By default, that of the last snapshot, or a scene's start. A
    /// field's film starts at it, and its default is 0.
    pub time: Option<Quantity>,
    /// The length of a film in seconds. By default, about ten, or up to sixty to show every snapshot.
    pub duration: Option<f64>,
    /// Whether a PNG has 16 bits a channel, and not 8.
    pub is_deep: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { size: Size::new(1920, 1080), time: None, duration: None, is_deep: false }
    }
}

/// How far an export has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The frames that are done.
    pub done: usize,
    /// The frames in all.
    pub frames: usize,
    /// The share of the work that is done. A still counts its simulation from 0 to 1, then its drawing.
    pub share: f32,
}

/// What an export made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The number of frames; 1 for a still.
    pub frames: usize,
    /// The number of bodies, or of a field's points, that were drawn.
    pub points: usize,
    /// The length across the last frame, in the source's units.
    pub width: f64,
    /// The point in the middle of that frame.
    pub centre: [f64; 3],
    /// The time to read, draw and encode a frame, on average.
    pub seconds_per_frame: f64,
    /// The OpenGL driver's name for what drew them.
    pub renderer: String,
    /// What wrote the file: `png`, `exr`, `gif`, `ffmpeg` or `openh264`.
    pub encoder: &'static str,
    /// What the user should know about the result.
    #[serde(skip)]
    pub notices: Vec<String>,
}

/// Writes `source` to `out`, whole or not at all: a picture (`.png`, `.exr`), a film (`.mp4`, `.gif`), or
/// numbered pictures if the name has a pattern such as `%04d`.
///
/// `watch` is called for each frame and at least ten times a second, and may stop the export.
pub fn export(
    source: impl Into<Subject>,
    out: impl AsRef<Path>,
    options: &Options,
    mut watch: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Report, ExportError> {
    let (source, out, size, watch) = (source.into(), out.as_ref(), options.size, &mut watch);
    if source.path().is_some_and(|path| is_same_file(path, out)) {
        return Err(ExportError::SameFile(out.to_owned()));
    }
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if options.is_deep && extension != "png" {
        return Err(ExportError::Inapplicable("--bits", "any file but a .png"));
    }
    let film = |source: Subject, rate, encoder| {
        check_size(size, PointRenderer::MAX_SIDE)?;
        Ok::<_, ExportError>(Job {
            times: film::times(&source, options, rate)?,
            source,
            size,
            encoder,
        })
    };
    let written = match extension.as_str() {
        "png" if options.is_deep => pictures(source, out, options, watch, "png", write_png::<u16>),
        "png" => pictures(source, out, options, watch, "png", write_png::<u8>),
        "exr" => pictures(source, out, options, watch, "exr", write_exr),
        "gif" => {
            let job = film(source, gif::FRAMES_PER_SECOND.into(), "gif")?;
            one_file(out, |draft| {
                job.run(watch, |strips| gif::write_gif(draft, size, film::whole(strips, size)))
            })
        }
        "mp4" => {
            let job = film(source, FRAMES_PER_SECOND, "")?;
            let codec = Codec::for_size(size)?;
            let job = Job { encoder: codec.name(), ..job };
            one_file(out, |draft| {
                job.run(watch, |strips| codec.write(draft, size, film::whole(strips, size)))
            })
        }
        _ => return Err(ExportError::Format(out.to_owned())),
    };
    written.map_err(|failure| match failure {
        Failure::Write(cause) => ExportError::Write { path: out.to_owned(), cause: cause.into() },
        Failure::Other(error) => error,
    })
}

/// One picture, or numbered ones.
fn pictures<P: Pixel>(
    source: Subject,
    out: &Path,
    options: &Options,
    watch: &mut impl FnMut(Progress) -> ControlFlow<()>,
    encoder: &'static str,
    write: fn(&Path, Size, &mut Strips<P>) -> io::Result<()>,
) -> Result<Report, Failure> {
    let size = options.size;
    check_size(size, LARGEST_SIDE)?;
    let Some(sequence) = Sequence::named(out) else {
        let job = Job { times: vec![still_time(&source, options)?], source, size, encoder };
        return one_file(out, |draft| job.run(watch, |strips| write(draft, size, strips)));
    };
    let times = film::times(&source, options, FRAMES_PER_SECOND)?;
    let frames = times.len();
    for path in (0..frames).map(|number| sequence.path(number)) {
        if source.path().is_some_and(|source| is_same_file(source, &path)) || path.is_dir() {
            return Err(ExportError::InTheWay(path).into());
        }
    }
    let draft = sequence.draft()?;
    let mut report = Job { source, times, size, encoder }.run(watch, |strips| {
        (0..frames).try_for_each(|number| draft.add(number, |path| write(path, size, strips)))
    })?;
    draft.publish(frames)?;
    let stale = Some(sequence.path(frames)).filter(|path| path.exists());
    report.notices.extend(stale.map(|path| {
        format!("{} and any after it are left from an earlier, longer film", path.display())
    }));
    Ok(report)
}

/// Why a draft was abandoned. A failure to write it does not yet know the name that the user gave.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error(transparent)]
    Other(#[from] ExportError),
}

/// The draft is made before any work is done, so that a name that cannot be written is refused at once.
fn one_file(
    out: &Path,
    fill: impl FnOnce(&Path) -> Result<Report, Failure>,
) -> Result<Report, Failure> {
    if out.is_dir() {
        return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
    }
    create_atomically(out, fill)
}
