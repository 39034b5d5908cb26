//! Passes that work out every pixel of a target from other textures.

use super::{
    DepositPath,
    gl::{self, Blend, Gl, Program, Target, Uniform},
    shaders::{self, glsl},
};
use crate::RenderError;

/// The side of the square of pixels that a work group filters.
pub(super) const FILTER_SIDE: u32 = 16;

/// A GLSL function `vec3 filtered(vec2 pixel)`, as a fragment or a compute shader. Cards made for
/// computing run fragment shaders on only a few of their cores.
pub(super) struct Filter {
    gl: Gl,
    path: DepositPath,
    program: Program,
}

impl Filter {
    pub fn new(gl: &Gl, path: DepositPath, parts: &[&str]) -> Result<Self, RenderError> {
        let body = parts.concat();
        let program = match path {
            DepositPath::Sprites => covering(gl, &[&body, glsl!("filter.frag")]),
            DepositPath::Compute => {
                Program::computing(gl, &shaders::computing(&[&body, glsl!("filter.comp")]))
            }
        };
        Ok(Self { gl: gl.clone(), path, program: program? })
    }

    pub fn apply(
        &self,
        inputs: &[&Target],
        uniforms: &[(&str, Uniform<'_>)],
        output: &Target,
        blend: Blend,
    ) {
        let program = self.program.select(inputs).set(uniforms);
        match self.path {
            DepositPath::Sprites => {
                output.bind();
                program.draw(1, blend);
            }
            DepositPath::Compute => {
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
