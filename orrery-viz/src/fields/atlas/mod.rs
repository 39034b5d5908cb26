//! The atlas: spiral galaxies whose tracers follow given orbits, and shine as they cross a turning pattern.

mod parameters;
mod plan;
mod study;

use std::f64::consts::TAU;

use self::{
    parameters::QUALITIES,
    plan::{Family, Plan},
    study::Study,
};
use super::{Code, Field, FieldError, Manner, Moment, Parameter, Uniform, Values};
use crate::{Camera, RenderSettings};

macro_rules! shaders {
    ($($name:literal),*) => { concat!($(include_str!(concat!("shaders/", $name, ".glsl"))),*) };
}

const GLSL: &str = shaders!(
    "chance", "orbit", "pattern", "birth", "old", "young", "nebulae", "dust", "lens", "sky",
    "tracer"
);

/// The viewer never draws fewer of each 256 tracers.
const FEWEST_SLOTS: u32 = 160;
const FIRST_COUNT: u32 = 1_000_000;
/// Enough to calm the grain, and too little to draw stars out into arcs.
const HISTORY: f32 = 0.6;

/// A galaxy of the atlas. [`Sky::open`](super::Sky::open) has the five built-in ones by name.
#[derive(Clone, Debug)]
pub struct Atlas(Study);

impl Atlas {
    /// The built-in studies, in the order of their keys in the viewer.
    pub const STUDIES: [&str; 5] =
        ["astral-crown", "void-cathedral", "dragonwake", "seraphim-ring", "arcane-meridian"];

    /// Reads and checks the text of a study: a default for any parameter, a `[camera]` and a `[look]`.
    pub fn from_toml(text: &str) -> Result<Self, FieldError> {
        Study::parse(text).map(Self)
    }

    /// One of the [`STUDIES`](Self::STUDIES).
    pub(super) fn built_in(index: usize) -> Result<Box<dyn Field>, FieldError> {
        const FILES: [&str; 5] = [
            include_str!("../../../studies/astral-crown.toml"),
            include_str!("../../../studies/void-cathedral.toml"),
            include_str!("../../../studies/dragonwake.toml"),
            include_str!("../../../studies/seraphim-ring.toml"),
            include_str!("../../../studies/arcane-meridian.toml"),
        ];
        Ok(Box::new(Self::from_toml(FILES[index])?))
    }
}

impl Field for Atlas {
    fn parameters(&self) -> Vec<Parameter> {
        self.0.parameters.clone()
    }

    fn code(&self) -> Code {
        let code = Code::new(Family::glsl() + GLSL).with_state().with_dust().with_backdrop();
        code.in_planes(Family::ALL.map(Family::blocks))
    }

    fn staging(&self, _: &Values, _: f64) -> (Camera, RenderSettings) {
        (self.0.camera, self.0.settings)
    }

    fn uniforms(&self, values: &Values, moment: &Moment) -> Vec<(&'static str, Uniform)> {
        let plan = Plan::new(moment.count.unwrap_or_else(|| self.count(values)), moment.slots);
        let (sin, cos) = (TAU * (moment.time / values.number("pattern_period")).fract()).sin_cos();
        vec![
            ("u_gains", Uniform::Vec4(Family::ALL.map(|family| plan.gain(family) as f32))),
            ("u_grains", Uniform::Vec4(Family::ALL.map(|family| plan.grain(family) as f32))),
            ("u_pattern_heading", Uniform::Vec2([cos as f32, sin as f32])),
        ]
    }

    fn manner(&self, values: &Values) -> Manner {
        let lower = QUALITIES.iter().take_while(|&&name| name != values.text("quality")).count();
        Manner {
            slots: FEWEST_SLOTS..=FEWEST_SLOTS + 32 * lower as u32,
            first_count: Some(FIRST_COUNT),
            history: HISTORY,
            takes_pointer: true,
            siblings: &Self::STUDIES,
        }
    }
}
