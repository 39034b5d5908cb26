//! Turns summed light into a picture: the glow, then the tone curve.

use super::{
    filter::{Filter, Stage, covering},
    gl::{Blend, Gl, Program, Target, Uniform},
    light::Scene,
    shaders::{Variants, glsl},
};
use crate::{RenderError, Size, Tile};

/// The glow's chain ends at about this width, so that the glow covers the same share of any picture.
/// That makes five levels at 1920 pixels.
const COARSEST_GLOW: u32 = 42;

/// A picture with more pixels than the first of these takes its glow from a copy with at most the second.
const LARGEST_OWN_GLOW: usize = 4096 * 2304;
const LARGEST_OVERVIEW: usize = 2048 * 2048;
/// Nor is either wider or higher than this.
const LONGEST_GLOW_SOURCE: u32 = 4096;

/// The size at which a picture is drawn to find its glow.
pub(super) fn glow_source(picture: Size) -> Size {
    let fits = |size: Size, area| {
        size.area() <= area && size.width.max(size.height) <= LONGEST_GLOW_SOURCE
    };
    let (mut size, mut area) = (picture, LARGEST_OWN_GLOW);
    while !fits(size, area) {
        (size, area) = (size.halved(), LARGEST_OVERVIEW);
    }
    size
}

/// How the glow's resolution compares with the picture's.
#[derive(Clone, Copy)]
pub(super) enum Glow {
    None,
    AtHalf,
    Coarser,
}

/// Where a tile is shown.
pub(super) struct Screen {
    /// The lower left corner of the viewport.
    pub corner: [i32; 2],
    /// The largest value of a channel, which sets the strength of the dither.
    pub steps: f32,
}

pub(super) struct Finish {
    gl: Gl,
    bright: Filter,
    spread: Filter,
    tones: Variants<Program>,
    /// The last glow that was taken, from half its source's size down.
    chain: Vec<Target>,
}

impl Finish {
    pub fn new(gl: &Gl, stage: Stage) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            bright: Filter::new(gl, stage, &[glsl!("bright")])?,
            spread: Filter::new(gl, stage, &[glsl!("spread")])?,
            tones: Variants::new(),
            chain: Vec::new(),
        })
    }

    /// Takes the glow from the `light` of the whole scene, at the size of its [`glow_source`].
    pub fn take_glow(&mut self, scene: &Scene, light: &Target) -> Result<(), RenderError> {
        self.fit_chain(light.size.halved())?;
        self.bright.apply(&[light], &[gain(scene, light.size)], &self.chain[0], Blend::Replace);
        let step = |from: &Target, to: &Target, scale, tap, blend| {
            let uniforms = [("u_scale", Uniform::Float(scale)), ("u_tap", Uniform::Pair(tap))];
            self.spread.apply(&[from], &uniforms, to, blend);
        };
        // Taps on the diagonals going down, and on the axes coming up, make the halo round.
        for [fine, coarse] in self.chain.array_windows() {
            step(fine, coarse, 2.0, [0.85, 0.85], Blend::Replace);
        }
        for [fine, coarse] in self.chain.array_windows().rev() {
            step(coarse, fine, 0.5, [1.0, 0.0], Blend::Add);
        }
        Ok(())
    }

    /// Draws the `light` of a tile into the bound framebuffer, with the last glow that was taken.
    pub fn show(
        &mut self,
        scene: &Scene,
        tile: Tile,
        light: &Target,
        screen: &Screen,
    ) -> Result<(), RenderError> {
        let (settings, source) = (&scene.settings, glow_source(scene.size));
        let glow = self.chain.first().filter(|_| settings.glow > 0.0);
        let reduction = f64::from(source.width) / f64::from(scene.size.width);
        let spare = f64::from(source.height) - reduction * f64::from(scene.size.height);
        let uniforms = [
            gain(scene, scene.size),
            ("u_viewport", Uniform::IntegerPair(screen.corner)),
            ("u_tile", Uniform::IntegerPair(tile.corner_in(scene.size))),
            ("u_glow", Uniform::Float(settings.glow / self.chain.len().max(1) as f32)),
            ("u_glow_scale", Uniform::Float(reduction as f32 / 2.0)),
            ("u_glow_shift", Uniform::Pair([0.0, spare as f32 / 4.0])),
            ("u_stretch", Uniform::Float(settings.stretch)),
            ("u_slope", Uniform::Float(settings.stretch.asinh().recip())),
            ("u_steps", Uniform::Float(screen.steps)),
        ];
        let kind = glow.map_or(Glow::None, |_| {
            if source == scene.size { Glow::AtHalf } else { Glow::Coarser }
        });
        let defines =
            format!("#define TONE {}\n#define GLOW {}\n", settings.tone as i32, kind as i32);
        let tone = self
            .tones
            .get(defines, |defines| covering(&self.gl, &[defines, glsl!("tone.frag")]))?;
        tone.select(&[light, glow.unwrap_or(light)]).set(&uniforms).draw(1, Blend::Replace);
        Ok(())
    }

    fn fit_chain(&mut self, finest: Size) -> Result<(), RenderError> {
        if self.chain.first().is_none_or(|target| target.size != finest) {
            let next = |size: &Size| Some(size.halved()).filter(|half| half.width >= COARSEST_GLOW);
            let sizes = std::iter::successors(Some(finest), next);
            self.chain =
                sizes.map(|size| Target::new::<f32>(&self.gl, size)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }
}

/// What turns the quanta in a pixel of a `picture` into exposed light.
fn gain(scene: &Scene, picture: Size) -> (&'static str, Uniform<'static>) {
    let gain = scene.per_area(scene.points.quantum * scene.settings.exposure, picture);
    ("u_gain", Uniform::Float(gain))
}
