//! Why a scene cannot be used.

use std::fmt::Display;

use super::BuiltIn;
use crate::{Dimension, Quantity, Units, io, memory::NotEnoughMemory, nearest_name};

/// Why a scene cannot be read or built. Each message is complete, and says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The name is that of no file and no built-in scene.
    #[error("there is no file or built-in scene named `{0}`; {advice}", advice = name_advice(.0))]
    NotFound(String),
    /// The text is not TOML.
    #[error("{origin}, line {line}: {problem}")]
    Syntax {
        /// Where the text came from.
        origin: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, followed by the line itself.
        problem: String,
    },
    /// A `KEY=VALUE` setting cannot be applied.
    #[error("--set {setting}: {problem}")]
    Setting {
        /// The setting, as given.
        setting: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A key is unknown or missing, or its value cannot be used.
    #[error("`{key}`: {problem}")]
    Key {
        /// The key, as `--set` would name it.
        key: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A file cannot be read, or its bodies cannot be simulated as they are.
    #[error(transparent)]
    File(#[from] io::Error),
    /// There are too many bodies for this machine.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
}

impl SceneError {
    pub(crate) fn key(key: impl Display, problem: impl Display) -> Self {
        Self::Key { key: key.to_string(), problem: problem.to_string() }
    }

    pub(super) fn unusable(path: &std::path::Path, why: impl Into<String>) -> Self {
        io::Error::new(path, io::Problem::Unsupported(why.into())).into()
    }
}

fn name_advice(typed: &str) -> String {
    let names = || BuiltIn::ALL.iter().map(|scene| scene.name);
    match nearest_name(typed, names()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("check the path, or use one of {}", Vec::from_iter(names()).join(", ")),
    }
}

/// Names the key that a failure concerns.
pub(crate) trait AtKey<T> {
    fn at_key(self, key: impl Display) -> Result<T, SceneError>;
}

impl<T, E: Display> AtKey<T> for Result<T, E> {
    fn at_key(self, key: impl Display) -> Result<T, SceneError> {
        self.map_err(|problem| SceneError::key(key, problem))
    }
}

/// The span of time under `key`, if there is one, which must be above zero.
pub(crate) fn positive_time(
    key: &str,
    interval: &Option<Quantity>,
    units: &Units,
) -> Result<Option<f64>, SceneError> {
    let Some(interval) = interval else { return Ok(None) };
    let value = interval.in_units(units, Dimension::TIME).at_key(key)?;
    if value > 0.0 {
        return Ok(Some(value));
    }
    Err(SceneError::key(key, format!("{interval} must be above zero, even in a backward run")))
}
