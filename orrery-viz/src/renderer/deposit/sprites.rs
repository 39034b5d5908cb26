//! Stamps points into an atlas of f32 by blending quads. It needs only OpenGL 3.3.

use super::{Supply, View, card::place};
use crate::renderer::{
    cloud::Batch,
    filter::{Filter, Stage},
    gl::{Blend, Gl, Program, Target, Uniform},
    shaders::{self, glsl},
};
use crate::{RenderError, Size};

/// The most points that are blended into one sum. An f32 sum of this many equal terms is good to 0.2%.
const RUN: usize = 1 << 16;

/// How the sums are read.
pub(super) const READER: &str = glsl!("atlas");

pub(super) fn program(gl: &Gl, shading: &str) -> Result<Program, RenderError> {
    let vertex = shaders::drawing(&[shading, glsl!("sprite.vert")]);
    Program::drawing(gl, &vertex, &shaders::drawing(&[glsl!("sprite.frag")]))
}

pub(super) struct Atlas {
    gl: Gl,
    pub sums: Target,
    /// Where every run but the first is summed, and what adds it to the rest. Made when first needed.
    spare: Option<(Target, Filter)>,
}

impl Atlas {
    pub fn new(gl: &Gl, size: Size) -> Result<Self, RenderError> {
        Ok(Self { gl: gl.clone(), sums: Target::new::<f32>(gl, size)?, spare: None })
    }

    /// Replaces the sums by those of `batches`, as `program` shades them from `inputs`.
    pub fn stamp(
        &mut self,
        program: &Program,
        inputs: &[&Target],
        batches: &[Batch<Supply>],
        view: &View,
    ) -> Result<(), RenderError> {
        let size = self.sums.size;
        if self.spare.is_none() && batches.iter().map(|batch| batch.count).sum::<usize>() > RUN {
            let copy = Filter::new(&self.gl, Stage::Fragment, &[glsl!("copy")])?;
            self.spare = Some((Target::new::<f32>(&self.gl, size)?, copy));
        }
        let add_spare = |(spare, copy): &(Target, Filter)| {
            copy.apply(&[spare], &[], &self.sums, Blend::Add);
        };
        self.sums.clear();
        let mut done = 0;
        for batch in batches {
            let mut first = 0;
            while first < batch.count {
                if let Some(spare) = self.spare.as_ref().filter(|_| done > 0 && done % RUN == 0) {
                    if done > RUN {
                        add_spare(spare);
                    }
                    spare.0.clear();
                }
                let count = (batch.count - first).min(RUN - done % RUN);
                program.select(inputs);
                program.set(&[("u_atlas", Uniform::Pair(size.sides().map(|side| side as f32)))]);
                // A point is a quad in each of two levels.
                batch.feed_quads(place(program, &view.of(batch)), first);
                program.draw(2 * batch.images() * count, Blend::Add);
                first += count;
                done += count;
            }
        }
        self.spare.iter().filter(|_| done > RUN).for_each(add_spare);
        Ok(())
    }
}
