//! A window in which a source is watched, steered and recorded.
//!
//! [`run`] is the whole program. It is made of three parts, of which only the last needs a display:
//!
//! - A [`Viewer`] turns input into changes of a [`Stage`] and lays out the panel, with no OpenGL.
//! - A [`Screen`] draws a viewer in the current context, and times that to hold the frame rate.
//! - The window gives them events and a context.
//!
//! What is watched is a [`Show`].

mod app;
mod bodies;
mod controls;
mod error;
mod farewell;
mod field;
mod governor;
mod opening;
mod options;
mod overlay;
mod panel;
mod rig;
mod saving;
mod screen;
mod show;
mod stage;
mod theme;
mod timer;
mod transport;
mod window;

pub use egui;

use self::governor::Governor;
pub use self::{
    app::{Status, Viewer},
    error::ViewerError,
    field::FieldShow,
    governor::{Allowance, Limits, Work},
    options::Options,
    rig::Rig,
    screen::{Canvas, Screen},
    show::{Card, Show},
    stage::{Clock, Grade, Pointer, Stage},
    window::run,
};
use crate::fields::SLOTS;

/// Asks for another frame, from any thread.
type Waker = std::sync::Arc<dyn Fn() + Send + Sync>;
