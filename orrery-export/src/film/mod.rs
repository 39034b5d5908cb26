//! MP4 films: H.264 in BT.709, with the index first so that a browser can play them as they load.

mod ffmpeg;
mod frame;
mod openh264;

use std::{io, path::Path};

pub(crate) use self::frame::Frame;
use crate::{ExportError, Size};

const FRAMES_PER_SECOND: u32 = 30;
const USUAL_SECONDS: f64 = 10.0;
/// Unless asked, a film is no longer than this, and passes over snapshots instead.
const LONGEST_SECONDS: f64 = 60.0;

/// The frames in a film of `duration` seconds. By default every gap between snapshots gets the same
/// whole number, so that the motion has an even beat.
pub(crate) fn frame_count(snapshots: usize, duration: Option<f64>) -> Result<usize, ExportError> {
    let (gaps, rate) = (snapshots - 1, f64::from(FRAMES_PER_SECOND));
    match duration {
        _ if gaps == 0 => Err(ExportError::NothingMoves),
        None if gaps as f64 > LONGEST_SECONDS * rate => Ok((LONGEST_SECONDS * rate) as usize + 1),
        None => Ok(gaps * (USUAL_SECONDS * rate / gaps as f64).round().max(1.0) as usize + 1),
        Some(seconds @ 0.1..=3600.0) => Ok((seconds * rate).round() as usize),
        Some(seconds) => Err(ExportError::Duration(seconds)),
    }
}

/// A film that is being written.
pub(crate) trait Encoder {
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

    pub fn start(self, path: &Path, size: Size) -> io::Result<Box<dyn Encoder>> {
        Ok(match self {
            Self::Ffmpeg => Box::new(ffmpeg::Ffmpeg::start(path, size)?),
            Self::OpenH264 => Box::new(openh264::OpenH264::start(path, size)?),
        })
    }
}
