//! Why a field cannot be opened or set.

use std::{error::Error, fmt::Display};

/// Why a field cannot be opened or set.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// No built-in field has the name.
    #[error("no field is called `{name}`; {advice}")]
    Unknown {
        /// The name that was asked for.
        name: String,
        /// The nearest name, or all of them.
        advice: String,
    },
    /// A key is unknown, or its value is wrong.
    #[error("`{key}`: {problem}")]
    Key {
        /// The key.
        key: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// What the field shows cannot be read.
    #[error(transparent)]
    Load(Box<dyn Error + Send + Sync>),
}

impl FieldError {
    /// A fault in one key.
    pub fn key(key: impl Into<String>, problem: impl Display) -> Self {
        Self::Key { key: key.into(), problem: problem.to_string() }
    }

    /// A field's own error.
    pub fn load(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Load(error.into())
    }
}

/// What to tell someone who `typed` a name that is not `known`.
pub(super) fn advice<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match orrery_core::nearest_name(typed, known.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of {}", Vec::from_iter(known).join(", ")),
    }
}
