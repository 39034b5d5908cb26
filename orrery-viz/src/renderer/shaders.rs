//! Puts the text of shaders together, with the constants that they share with Rust.

use std::{
    collections::{HashMap, hash_map::Entry},
    fmt::Write,
};

use super::{
    deposit::{
        LEAST_VARIANCE, NEAR, THINNEST_DUST, TRACE_OF_DUST,
        compute::{CACHE_SLOTS, GROUP_POINTS, GROUP_THREADS},
        levels::MAX_LEVELS,
    },
    filter::FILTER_SIDE,
    finish::Glow,
    gl::{COUNTERS_IMAGE, POINTS_BINDING, TARGET_IMAGE},
};
use crate::{
    RenderError, Tone,
    colour::LUMINANCE,
    fields::{POINT_QUANTA, SLOTS},
    settings::{GLOW_KNEE, GLOW_THRESHOLD},
    tone::{ACES, GAMMA, WHITE_LEVEL},
};

/// The text of a file in `shaders/`.
macro_rules! glsl {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/shaders/", $name, ".glsl"))
    };
}
pub(super) use glsl;

/// Shaders by the lines that define them. Each is compiled when it is first needed.
pub(super) struct Variants<T>(HashMap<String, T>);

impl<T> Variants<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn get(
        &mut self,
        defines: String,
        compile: impl FnOnce(&str) -> Result<T, RenderError>,
    ) -> Result<&T, RenderError> {
        Ok(match self.0.entry(defines) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let compiled = compile(entry.key())?;
                entry.insert(compiled)
            }
        })
    }
}

/// A vertex or fragment shader made of `parts`.
pub(super) fn drawing(parts: &[&str]) -> String {
    complete(330, parts)
}

/// A compute shader made of `parts`.
pub(super) fn computing(parts: &[&str]) -> String {
    complete(430, parts)
}

fn complete(version: u32, parts: &[&str]) -> String {
    let floats = |values: &[f32]| format!("{values:?}").replace(['[', ']'], "");
    let constants = [
        ("ACES", format!("float[5]({})", floats(&ACES))),
        ("CACHE_SLOTS", CACHE_SLOTS.to_string()),
        ("COUNTERS_IMAGE", COUNTERS_IMAGE.to_string()),
        ("FILTER_SIDE", FILTER_SIDE.to_string()),
        ("GAMMA", floats(&[GAMMA])),
        ("GLOW_AT_HALF", (Glow::AtHalf as i32).to_string()),
        ("GLOW_NONE", (Glow::None as i32).to_string()),
        ("GLOW_KNEE", floats(&[GLOW_KNEE])),
        ("GLOW_THRESHOLD", floats(&[GLOW_THRESHOLD])),
        ("GROUP_POINTS", GROUP_POINTS.to_string()),
        ("GROUP_THREADS", GROUP_THREADS.to_string()),
        ("LEAST_VARIANCE", floats(&[LEAST_VARIANCE])),
        ("LUMINANCE", format!("vec3({})", floats(&LUMINANCE))),
        ("MAX_LEVELS", MAX_LEVELS.to_string()),
        ("NEAR", floats(&[NEAR])),
        ("POINTS_BINDING", POINTS_BINDING.to_string()),
        ("POINT_QUANTA", floats(&[POINT_QUANTA])),
        ("SLOTS", format!("{SLOTS}u")),
        ("TARGET_IMAGE", TARGET_IMAGE.to_string()),
        ("THINNEST_DUST", floats(&[THINNEST_DUST])),
        ("TONE_ACES", (Tone::Aces as i32).to_string()),
        ("TONE_EXPONENTIAL", (Tone::Exponential as i32).to_string()),
        ("TRACE_OF_DUST", format!("vec3({})", floats(&TRACE_OF_DUST))),
        ("WHITE_LEVEL", floats(&[WHITE_LEVEL])),
    ];
    let mut text = format!("#version {version} core\n");
    for (name, value) in constants {
        let _ = writeln!(text, "#define {name} {value}");
    }
    text + glsl!("common") + &parts.concat()
}
