//! Turns summed light into a picture: the glow, then the tone curve.

use super::{
    Gl,
    objects::{Blend, Pass, Target, Uniform},
    state::SavedState,
};
use crate::{RenderError, RenderSettings, Size};

/// The glow's chain ends at about this width, so that the glow covers the same share of any picture.
/// That makes five levels at 1920 pixels.
const COARSEST_GLOW: u32 = 42;

pub(super) struct Finish {
    gl: Gl,
    bright: Pass,
    blur: Pass,
    tone: Pass,
    /// From half the frame's size down.
    chain: Vec<Target>,
}

impl Finish {
    pub fn new(gl: &Gl) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            bright: Pass::covering(gl, include_str!("../shaders/bright.frag.glsl"))?,
            blur: Pass::covering(gl, include_str!("../shaders/blur.frag.glsl"))?,
            tone: Pass::covering(gl, include_str!("../shaders/tone.frag.glsl"))?,
            chain: Vec::new(),
        })
    }

    /// Draws `light`, multiplied by `gain`, where the `caller` was drawing.
    pub fn run(
        &mut self,
        light: &Target,
        settings: &RenderSettings,
        gain: f64,
        caller: &SavedState,
    ) -> Result<(), RenderError> {
        self.fit_chain(caller.viewport_size().halved())?;
        let gain = ("u_gain", Uniform::Float((gain as f32).min(f32::MAX)));
        if settings.glow > 0.0 {
            self.chain[0].bind();
            self.bright.select(&[light], &[gain]).cover(Blend::Replace);
            self.spread_glow();
        }
        let uniforms = [
            gain,
            ("u_origin", Uniform::Pair(caller.viewport_origin())),
            ("u_glow", Uniform::Float(settings.glow / self.chain.len() as f32)),
            ("u_stretch", Uniform::Float(settings.stretch)),
            ("u_slope", Uniform::Float(settings.stretch.asinh().recip())),
        ];
        caller.bind_target();
        self.tone.select(&[light, &self.chain[0]], &uniforms).cover(Blend::Replace);
        Ok(())
    }

    fn fit_chain(&mut self, finest: Size) -> Result<(), RenderError> {
        if self.chain.first().is_none_or(|target| target.size != finest) {
            let next = |size: &Size| Some(size.halved()).filter(|half| half.width >= COARSEST_GLOW);
            let sizes = std::iter::successors(Some(finest), next);
            self.chain =
                sizes.map(|size| Target::for_light(&self.gl, size)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Blurs the first level down the chain, and adds every level back into it.
    fn spread_glow(&self) {
        let step = |from: &Target, to: &Target, scale, tap, blend| {
            let uniforms = [("u_scale", Uniform::Float(scale)), ("u_tap", Uniform::Pair(tap))];
            to.bind();
            self.blur.select(&[from], &uniforms).cover(blend);
        };
        // Taps on the diagonals going down, and on the axes coming up, make the halo round.
        for pair in self.chain.windows(2) {
            step(&pair[0], &pair[1], 2.0, [0.85, 0.85], Blend::Replace);
        }
        for pair in self.chain.windows(2).rev() {
            step(&pair[1], &pair[0], 0.5, [1.0, 0.0], Blend::Add);
        }
    }
}
