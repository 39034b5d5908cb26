//! What the viewer is started with.

use std::path::PathBuf;

use orrery_sim::{Dimension, Quantity, Units};

use super::ViewerError;
use crate::Size;

/// What to open, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// A run's folder, a snapshot, a scene or a field's name.
    pub source: PathBuf,
    /// As after `--set`.
    pub settings: Vec<String>,
    /// The time to open at, paused.
    pub time: Option<Quantity>,
    /// Whether to open paused.
    pub is_paused: bool,
    /// The window's pixels. By default it is 1280x720 on a screen of the usual density.
    pub size: Option<Size>,
    /// Where pictures, views and snapshots are saved.
    pub folder: PathBuf,
}

impl Options {
    pub(super) const SIZE: Size = Size::new(1280, 720);

    pub(super) fn settings(&self) -> Vec<&str> {
        self.settings.iter().map(String::as_str).collect()
    }

    pub(super) fn time_in(&self, units: &Units) -> Result<Option<f64>, ViewerError> {
        let time = self.time.as_ref().map(|time| time.in_units(units, Dimension::TIME));
        time.transpose()
            .map_err(|error| ViewerError::Option { option: "--time", problem: error.to_string() })
    }
}

impl Default for Options {
    fn default() -> Self {
        let (source, folder) = ("collision".into(), PathBuf::new());
        Self { source, settings: Vec::new(), time: None, is_paused: false, size: None, folder }
    }
}
