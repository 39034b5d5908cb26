//! The `[look]` table of a field, which has its own colours and exposure.

use orrery_core::Units;
use toml::Table;

use super::{Keys, SourceError};
use crate::{RenderSettings, Tone};

const KEYS: [&str; 5] = ["exposure", "stretch", "glow", "tone", "names"];

/// How the user changed a field's own settings.
#[derive(Clone, Debug)]
pub(in crate::sources) struct FieldLook {
    /// Multiplies the field's.
    pub exposure: f64,
    stretch: Option<f32>,
    glow: Option<f32>,
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub is_glow_forced: bool,
    tone: Option<Tone>,
    pub names: bool,
}

impl FieldLook {
    pub fn read(tables: &Table) -> Result<Self, SourceError> {
        let keys = Keys::of(tables.get("look"), "look", &KEYS, &Units::NBODY)?;
        let look = super::Look::read(tables, &Units::NBODY)?;
        Ok(Self {
            exposure: look.exposure,
            stretch: look.stretch,
            glow: look.glow,
            is_glow_forced: look.is_glow_forced,
            tone: keys.get("tone")?,
            names: look.names,
        })
    }

    pub fn applied_to(&self, own: RenderSettings) -> RenderSettings {
        RenderSettings {
            exposure: own.exposure * self.exposure,
            stretch: self.stretch.unwrap_or(own.stretch),
            glow: self.glow.unwrap_or(own.glow),
            tone: self.tone.unwrap_or(own.tone),
            ..own
        }
    }
}
