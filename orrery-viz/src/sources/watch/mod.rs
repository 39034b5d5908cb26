//! What a window needs of a source: exact stills that are made ahead on other threads, the moments
//! between them, and what is known of one body.

mod glide;
mod portrait;
mod reel;
mod share;
mod still;
mod worker;

pub use self::share::SLOTS;
pub(crate) use self::{
    glide::Glide,
    reel::Reel,
    share::Share,
    still::{Choices, Still},
};
pub(crate) use super::{exposure::Reading, threads::in_background};
