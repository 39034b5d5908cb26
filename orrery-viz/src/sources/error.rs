//! Why a source cannot be shown.

use std::{fmt::Display, path::PathBuf};

use orrery_sim::{BodiesError, SimulationError, io, scene::SceneError};

use crate::{
    RenderError,
    fields::{self, FieldError},
};

/// Why a source cannot be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// A snapshot or a run cannot be read.
    #[error(transparent)]
    Read(#[from] io::Error),
    /// A scene or a `--set` cannot be used.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The name is that of no file, scene or field.
    #[error("{0}; or a field: {fields}", fields = Vec::from_iter(fields::names()).join(", "))]
    NotFound(SceneError),
    /// A field cannot be opened or set.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// The bodies are not usable.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// The bodies cannot be moved on to the time.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The caller's watch broke off a simulation.
    #[error("stopped")]
    Stopped,
    /// A snapshot in a run's folder does not belong there.
    #[error("{}: its time does not follow the snapshot before; move it out of the run", .0.display())]
    OutOfOrder(PathBuf),
    /// A key of `[camera]` or `[look]` is unknown, or its value is wrong.
    #[error("`{key}`: {problem}")]
    Key {
        /// The key, with its table.
        key: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// The bodies were framed, and still the picture is black.
    #[error(
        "the bodies are too far apart, too close or too faint to draw; check their positions and masses for extreme values"
    )]
    Undrawable,
    /// A time lies outside the source.
    #[error("there is nothing at time {time}; {}", time_advice(*first, *last))]
    Time {
        /// The time that was asked for.
        time: f64,
        /// The time at the start.
        first: f64,
        /// The time at the end.
        last: f64,
    },
    /// The trial picture that sets the exposure cannot be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
}

impl SourceError {
    pub(super) fn key(key: impl Into<String>, problem: impl Display) -> Self {
        Self::Key { key: key.into(), problem: problem.to_string() }
    }
}

fn time_advice(first: f64, last: f64) -> String {
    if first == last {
        format!("the source has only time {first}, so leave the time out")
    } else {
        format!("choose a time from {first} to {last}")
    }
}
