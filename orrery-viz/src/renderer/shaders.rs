//! The text that precedes every shader.

use std::f32::consts::PI;

use super::levels::{BORDER, MAX_LEVELS};
use crate::{
    colour::LUMINANCE,
    settings::{GAMMA, GLOW_KNEE, GLOW_THRESHOLD, WHITE_LEVEL},
};

pub(super) const COVER: &str = include_str!("../shaders/cover.vert.glsl");

/// The shader with this body, ready to compile.
pub(super) fn complete(body: &str) -> String {
    let constants = [
        ("BORDER", BORDER as f32),
        // The profile (1 - r^2)^6 ends at four standard deviations, and its integral is pi / 7.
        ("PROFILE_RADIUS", 4.0),
        ("PROFILE_PEAK", 7.0 / PI),
        // The nearest that a point is drawn to the eye, as a share of the centre's distance.
        ("NEAR", 0.05),
        ("GLOW_THRESHOLD", GLOW_THRESHOLD),
        ("GLOW_KNEE", GLOW_KNEE),
        ("GAMMA", GAMMA),
        ("WHITE_LEVEL", WHITE_LEVEL),
    ];
    let constants =
        constants.map(|(name, value)| format!("const float {name} = {value:?};\n")).concat();
    let [red, green, blue] = LUMINANCE;
    let others = format!(
        "const vec3 LUMINANCE = vec3({red}, {green}, {blue});\nconst int MAX_LEVELS = {MAX_LEVELS};\n"
    );
    let common = include_str!("../shaders/common.glsl");
    format!("#version 330 core\n{constants}{others}{common}#line 1\n{body}")
}
