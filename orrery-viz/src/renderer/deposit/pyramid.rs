//! Merges the levels of an atlas on the card, from the coarsest to the finest.

use super::levels::{BORDER, Level};
use crate::{
    RenderError, Size,
    renderer::{
        filter::Filter,
        gl::{Blend, Gl, Target, Uniform},
    },
};

pub struct Pyramid {
    /// For each level, its own sums and those of all coarser ones.
    gathered: Vec<Target>,
    /// The same for all but the finest, blurred; then a black pixel.
    blurred: Vec<Target>,
}

impl Pyramid {
    pub fn new(gl: &Gl, levels: &[Level]) -> Result<Self, RenderError> {
        let (sizes, target) = (levels.iter().map(|it| it.size), |it| Target::new::<f32>(gl, it));
        let gathered = sizes.clone().map(target).collect::<Result<_, _>>()?;
        let mut blurred: Vec<_> = sizes.skip(1).map(target).collect::<Result<_, _>>()?;
        blurred.push_mut(target(Size::new(1, 1))?).clear();
        Ok(Self { gathered, blurred })
    }

    pub fn fits(&self, levels: &[Level]) -> bool {
        self.gathered.iter().map(|target| target.size).eq(levels.iter().map(|level| level.size))
    }

    /// The sum of all `levels` at the finest, which has yet to be blurred and to lose its border.
    /// `gather` reads the atlas, which is `sums` if it is a texture.
    pub fn merge(
        &self,
        levels: &[Level],
        gather: &Filter,
        sums: Option<&Target>,
        blur: &Filter,
    ) -> &Target {
        let Self { gathered, blurred } = self;
        for (index, level) in levels.iter().enumerate().rev() {
            let coarser = levels.get(index + 1).unwrap_or(level).corner;
            let shift = [0, 1].map(|axis| level.corner[axis] as f32 / 2.0 - coarser[axis] as f32);
            let uniforms =
                [("u_place", Uniform::IntegerPair(level.place)), ("u_shift", Uniform::Pair(shift))];
            let inputs: Vec<_> = [&blurred[index]].into_iter().chain(sums).collect();
            gather.apply(&inputs, &uniforms, &gathered[index], Blend::Replace);
            if index > 0 {
                let uniforms =
                    [("u_border", Uniform::Float(0.0)), ("u_weight", Uniform::Float(1.0))];
                blur.apply(&[&gathered[index]], &uniforms, &blurred[index - 1], Blend::Replace);
            }
        }
        &gathered[0]
    }

    /// What the blur takes to finish a [`merge`](Self::merge), and to multiply it by `weight`.
    pub fn last_blur(weight: f32) -> [(&'static str, Uniform<'static>); 2] {
        [("u_border", Uniform::Float(BORDER as f32)), ("u_weight", Uniform::Float(weight))]
    }

    pub fn bytes(&self) -> u64 {
        self.gathered.iter().chain(&self.blurred).map(Target::bytes).sum()
    }
}
