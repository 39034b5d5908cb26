//! The built-in fields, by name.

#[cfg(feature = "sources")]
use super::Atlas;
use super::{Field, FieldError, black_hole::BlackHole, error::advice};

type Maker = fn() -> Result<Box<dyn Field>, FieldError>;

const BUILT_IN: &[(&str, Maker)] = &[
    ("black-hole", || Ok(Box::new(BlackHole))),
    #[cfg(feature = "sources")]
    (Atlas::STUDIES[0], || Atlas::built_in(0)),
    #[cfg(feature = "sources")]
    (Atlas::STUDIES[1], || Atlas::built_in(1)),
    #[cfg(feature = "sources")]
    (Atlas::STUDIES[2], || Atlas::built_in(2)),
    #[cfg(feature = "sources")]
    (Atlas::STUDIES[3], || Atlas::built_in(3)),
    #[cfg(feature = "sources")]
    (Atlas::STUDIES[4], || Atlas::built_in(4)),
    #[cfg(feature = "commits")]
    ("commits", || Ok(Box::<super::commits::Commits>::default())),
];

/// The names of the built-in fields, which [`Sky::open`](super::Sky::open) takes.
pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    BUILT_IN.iter().map(|&(name, _)| name)
}

pub(super) fn make(name: &str) -> Result<Box<dyn Field>, FieldError> {
    let unknown = || FieldError::Unknown { name: name.to_owned(), advice: advice(name, names()) };
    let (_, maker) = BUILT_IN.iter().find(|entry| entry.0 == name).ok_or_else(unknown)?;
    maker()
}
