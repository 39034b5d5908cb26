//! What is exported.

use std::path::Path;

use orrery_viz::sources::{FieldSource, Source, SourceError, view_settings};

/// Bodies, or a field. Either kind of source turns into this.
#[non_exhaustive]
pub enum Subject {
    /// A run, a snapshot or a scene.
    Bodies(Box<Source>),
    /// A field, which has a picture at every time.
    Field(Box<FieldSource>),
}

impl Subject {
    /// Opens whatever the command takes as its source, with what it takes as `--view` and `--set`.
    pub fn open(
        source: impl AsRef<Path>,
        view: Option<&Path>,
        settings: &[&str],
    ) -> Result<Self, SourceError> {
        let source = source.as_ref();
        let view = view.map(|view| view_settings(source, view)).transpose()?.unwrap_or_default();
        let settings =
            Vec::from_iter(view.iter().map(String::as_str).chain(settings.iter().copied()));
        if FieldSource::is_named(source) {
            FieldSource::open(&source.to_string_lossy(), &settings).map(Self::from)
        } else {
            Source::open(source, &settings).map(Self::from)
        }
    }

    /// The file or folder that is read, if any.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Bodies(source) => source.path(),
            Self::Field(_) => None,
        }
    }
}

impl From<Source> for Subject {
    fn from(source: Source) -> Self {
        Self::Bodies(source.into())
    }
}

impl From<FieldSource> for Subject {
    fn from(source: FieldSource) -> Self {
        Self::Field(source.into())
    }
}
