//! Films. An MP4 is H.264 in BT.709, with the index first so that a browser can play it as it loads.

mod ffmpeg;
mod frame;
pub(crate) mod gif;
mod openh264;

use std::{io, path::Path};

use self::frame::Frame;
use crate::{ExportError, FieldSource, Options, Size, Subject, studio::field_time};

pub(crate) const FRAMES_PER_SECOND: u32 = 30;
const USUAL_SECONDS: f64 = 10.0;
/// Unless asked, a film is no longer than this, and passes over snapshots instead.
const LONGEST_SECONDS: f64 = 60.0;

/// The time of each frame of a film that shows `rate` of them a second. By default every gap between
/// snapshots gets the same whole number, so that the motion has an even beat.
pub(crate) fn times(
    source: &Subject,
    options: &Options,
    rate: u32,
) -> Result<Vec<f64>, ExportError> {
    let source = match source {
        Subject::Bodies(source) => source,
        Subject::Field(field) => return field_times(field, options, rate),
    };
    if options.time.is_some() {
        return Err(ExportError::Inapplicable("--time", "a film, which shows the whole run"));
    }
    let (start, end) = source.filmed().into_inner();
    let passed = source.times().iter().filter(|&time| (time - start) * (end - time) > 0.0);
    let (gaps, rate) = (passed.count() + 1, f64::from(rate));
    let frames = match options.duration {
        _ if start == end => return Err(ExportError::NothingMoves),
        None if gaps as f64 > LONGEST_SECONDS * rate => (LONGEST_SECONDS * rate) as usize + 1,
        None => gaps * (USUAL_SECONDS * rate / gaps as f64).round().max(1.0) as usize + 1,
        Some(seconds) => frames_in(seconds, rate)?,
    };
    let shares = (0..frames).map(|frame| frame as f64 / (frames - 1) as f64);
    Ok(shares.map(|share| start * (1.0 - share) + end * share).collect())
}

/// A field runs at its own speed, by default from its first keyframe to its last.
fn field_times(field: &FieldSource, options: &Options, rate: u32) -> Result<Vec<f64>, ExportError> {
    let (keyframed, rate) = (field.keyframed(), f64::from(rate));
    let start = match &keyframed {
        Some(times) if options.time.is_none() => *times.start(),
        _ => field_time(field, options)?,
    };
    let left = keyframed.map(|times| times.end() - start).filter(|&seconds| seconds >= 0.1);
    let frames = frames_in(options.duration.or(left).unwrap_or(USUAL_SECONDS), rate)?;
    Ok((0..frames).map(|frame| start + frame as f64 / rate).collect())
}

fn frames_in(seconds: f64, rate: f64) -> Result<usize, ExportError> {
    let frames = (0.1..=3600.0).contains(&seconds).then(|| (seconds * rate).round() as usize);
    frames.ok_or(ExportError::Duration(seconds))
}

/// Joins `strips` into frames.
pub(crate) fn whole<P>(
    mut strips: impl Iterator<Item = Vec<P>>,
    size: Size,
) -> impl Iterator<Item = Vec<P>> {
    std::iter::from_fn(move || {
        let mut frame = strips.next()?;
        while frame.len() < size.area() {
            frame.extend(strips.next()?);
        }
        Some(frame)
    })
}

/// A film that is being written.
trait Encoder {
    fn add(&mut self, frame: &Frame) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// What compresses the frames.
#[derive(Clone, Copy)]
pub(crate) enum Codec {
    /// The system's, which makes smaller and finer films.
    Ffmpeg,
    /// The one that is built in.
    OpenH264,
}

impl Codec {
    /// The best that this machine has for frames of `size`.
    pub fn for_size(size: Size) -> Result<Self, ExportError> {
        if [size.width, size.height].iter().any(|&side| side < 16 || side % 2 == 1) {
            Err(ExportError::FilmSize(size))
        } else if ffmpeg::is_installed() {
            Ok(Self::Ffmpeg)
        } else if openh264::fits(size) {
            Ok(Self::OpenH264)
        } else {
            Err(ExportError::NeedsFfmpeg(size))
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ffmpeg => "ffmpeg",
            Self::OpenH264 => "openh264",
        }
    }

    pub fn write(
        self,
        path: &Path,
        size: Size,
        mut frames: impl Iterator<Item = Vec<[u8; 4]>>,
    ) -> io::Result<()> {
        let mut encoder: Box<dyn Encoder> = match self {
            Self::Ffmpeg => Box::new(ffmpeg::Ffmpeg::start(path, size)?),
            Self::OpenH264 => Box::new(openh264::OpenH264::start(path, size)?),
        };
        frames.try_for_each(|pixels| encoder.add(&Frame::of(&pixels, size)))?;
        encoder.finish()
    }
}
