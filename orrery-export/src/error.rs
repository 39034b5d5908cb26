//! Why an export failed.

use std::path::PathBuf;

use orrery_sim::{UnitError, io::Problem};
use orrery_viz::{RenderError, Size, sources::SourceError};

/// Why an export failed. In every case the output file is as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The source cannot be shown.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The picture cannot be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The output's extension names no format.
    #[error("{}: end the name in .png or .exr for a picture, or .mp4 or .gif for a film", .0.display())]
    Format(PathBuf),
    /// The output is the input.
    #[error("{} is the source, which is never changed; choose another name", .0.display())]
    SameFile(PathBuf),
    /// A numbered frame would replace the source or a folder.
    #[error("{} is in the way of a frame; choose another name", .0.display())]
    InTheWay(PathBuf),
    /// A side of the picture is 0.
    #[error("a picture of {0} has no pixels; give a size such as 1920x1080")]
    NoPixels(Size),
    /// The output cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// What the system or the encoder said.
        cause: Problem,
    },
    /// The time has the wrong unit.
    #[error("--time: {0}")]
    Time(#[source] UnitError),
    /// An option is for the other kind of output.
    #[error("{0} has no meaning for {1}; leave it out")]
    Inapplicable(&'static str, &'static str),
    /// The film's length is out of range.
    #[error("a film of {0} seconds cannot be made; give a --duration from 0.1 to 3600")]
    Duration(f64),
    /// A film was asked of a single moment.
    #[error(
        "a film needs a run with two snapshots or more, or a scene that ends after it starts; for one moment, export a .png"
    )]
    NothingMoves,
    /// H.264 keeps colour for blocks of two by two pixels.
    #[error(
        "a film cannot be {0}: its sides must be even and at least 16; try --size {side}x{other}",
        side = .0.width.max(16) & !1,
        other = .0.height.max(16) & !1
    )]
    FilmSize(Size),
    /// The film is too large for the built-in encoder.
    #[error("a film of {0} needs ffmpeg with libx264; install it, or ask for 3840x2160 or less")]
    NeedsFfmpeg(Size),
    /// A linear value does not fit a pixel.
    #[error(
        "the picture has values past 3e38, the most that a pixel holds; convert the source to larger units of mass"
    )]
    Overflow,
    /// The caller stopped the export.
    #[error("stopped; nothing was written")]
    Stopped,
}
