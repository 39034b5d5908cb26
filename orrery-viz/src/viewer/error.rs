//! Why the viewer cannot go on.

use crate::{RenderError, sources::SourceError};

const INSTEAD: &str = "`orrery-export` makes pictures and films with no window";

/// Why the viewer cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// There is no display, or it gives no window.
    #[error("no window can be opened ({0}); {INSTEAD}")]
    NoDisplay(String),
    /// The display's driver gives no OpenGL 3.3.
    #[error(
        "the display has no OpenGL 3.3 ({0}); install Mesa or your card's driver, or draw elsewhere: {INSTEAD}"
    )]
    NoDriver(String),
    /// The source cannot be opened.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The driver failed.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// An option cannot be used.
    #[error("`{option}`: {problem}")]
    Option {
        /// Its name on the command line.
        option: &'static str,
        /// What is wrong, and what to do.
        problem: String,
    },
}
