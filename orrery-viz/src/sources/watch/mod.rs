//! What a window needs of a source: exact stills that are made ahead on other threads, the moments
//! between them, and what is known of one body.

mod glide;
mod lasting;
mod portrait;
mod reel;
mod share;
mod still;
mod worker;

use self::share::Share;
pub(crate) use self::{
    glide::Glide,
    reel::Reel,
    still::{Choices, Still},
};
pub(crate) use super::{captions::rounded, exposure::Reading, threads::in_background};
use crate::fields::SLOTS;
