//! Passes that work out every pixel of a target from other textures.

use super::{
    gl::{self, Blend, Gl, Program, Target, Uniform},
    shaders::{self, glsl},
};
use crate::RenderError;

/// The side of the square of pixels that a work group filters.
pub(super) const FILTER_SIDE: u32 = 16;

/// The kind of shader that does the work. Cards made for computing run fragment shaders on only a few of
/// their cores.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Fragment,
    Compute,
}

/// A GLSL function `vec3 filtered(vec2 pixel)`, ready to run.
pub(super) struct Filter {
    gl: Gl,
    stage: Stage,
    program: Program,
}

impl Filter {
    pub fn new(gl: &Gl, stage: Stage, parts: &[&str]) -> Result<Self, RenderError> {
        let body = parts.concat();
        let program = match stage {
            Stage::Fragment => covering(gl, &[&body, glsl!("filter.frag")]),
            Stage::Compute => {
                Program::computing(gl, &shaders::computing(&[&body, glsl!("filter.comp")]))
            }
        };
        Ok(Self { gl: gl.clone(), stage, program: program? })
    }

    /// Makes its program the current one, to be given more than [`apply`](Self::apply) takes.
    pub fn program(&self) -> &Program {
        self.program.select(&[])
    }

    pub fn apply(
        &self,
        inputs: &[&Target],
        uniforms: &[(&str, Uniform<'_>)],
        output: &Target,
        blend: Blend,
    ) {
        let program = self.program.select(inputs).set(uniforms);
        match self.stage {
            Stage::Fragment => {
                output.bind();
                program.draw(1, blend);
            }
            Stage::Compute => {
                output.bind_image();
                program.set(&[("u_adds", Uniform::Integer((blend == Blend::Add).into()))]);
                program.dispatch(output.size.sides().map(|side| side.div_ceil(FILTER_SIDE)));
                gl::finish_writes(&self.gl);
            }
        }
    }
}

/// A program that runs this fragment shader over the viewport when it draws one quad.
pub(super) fn covering(gl: &Gl, fragment: &[&str]) -> Result<Program, RenderError> {
    Program::drawing(gl, &shaders::drawing(&[glsl!("cover.vert")]), &shaders::drawing(fragment))
}
