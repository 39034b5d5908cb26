//! Shaders, and how they are run.

use glow::HasContext;

use super::{Gl, INPUTS, Target, state::switch};
use crate::RenderError;

/// What a pass does with the pixels that are already in its target.
#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Replace,
    Add,
}

/// The value of a uniform.
#[derive(Clone, Copy)]
pub enum Uniform<'a> {
    Float(f32),
    Pair([f32; 2]),
    Triple([f32; 3]),
    Quads(&'a [[f32; 4]]),
    /// 3 by 3, column by column.
    Matrix([[f32; 3]; 3]),
    Natural(u32),
    Integer(i32),
    IntegerPair([i32; 2]),
    IntegerQuads(&'a [[i32; 4]]),
}

/// Shaders that draw quads, or a compute shader.
pub struct Program {
    gl: Gl,
    program: glow::Program,
    vertex_array: glow::VertexArray,
}

impl Program {
    pub fn drawing(gl: &Gl, vertex: &str, fragment: &str) -> Result<Self, RenderError> {
        Self::new(gl, &[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)])
    }

    pub fn computing(gl: &Gl, text: &str) -> Result<Self, RenderError> {
        Self::new(gl, &[(glow::COMPUTE_SHADER, text)])
    }

    fn new(gl: &Gl, stages: &[(u32, &str)]) -> Result<Self, RenderError> {
        // SAFETY: the context is current, and every object named is made here.
        unsafe {
            let program = gl.create_program().map_err(RenderError::Driver)?;
            let vertex_array = gl.create_vertex_array().map_err(RenderError::Driver)?;
            let made = Self { gl: gl.clone(), program, vertex_array };
            let mut log = String::new();
            for &(stage, text) in stages {
                let shader = gl.create_shader(stage).map_err(RenderError::Driver)?;
                gl.shader_source(shader, text);
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(program, shader);
                // It lives on until the program is deleted.
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(RenderError::Driver(log + &gl.get_program_info_log(program)));
            }
            Ok(made)
        }
    }

    /// Makes this the current program, reading `inputs`.
    pub fn select(&self, inputs: &[&Target]) -> &Self {
        // SAFETY: the context is current and owns the objects.
        unsafe {
            self.gl.use_program(Some(self.program));
            self.gl.bind_vertex_array(Some(self.vertex_array));
        }
        for (unit, (name, input)) in (0..).zip(INPUTS.into_iter().zip(inputs)) {
            self.read(unit, name, input);
        }
        self
    }

    /// Has this program, which is the current one, read a texture by this `name` through a `unit`.
    pub fn read(&self, unit: u32, name: &str, input: &Target) {
        // SAFETY: the context is current and owns the texture.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(glow::TEXTURE_2D, Some(input.texture));
        }
        self.set(&[(name, Uniform::Integer(unit as i32))]);
    }

    /// Sets those of `uniforms` that this program, which is the current one, uses.
    pub fn set(&self, uniforms: &[(&str, Uniform<'_>)]) -> &Self {
        let gl = &self.gl;
        for &(name, value) in uniforms {
            // SAFETY: the context is current and owns the program; glow passes each slice's length.
            unsafe {
                let location = gl.get_uniform_location(self.program, name);
                let at = location.as_ref();
                match value {
                    Uniform::Float(value) => gl.uniform_1_f32(at, value),
                    Uniform::Pair([x, y]) => gl.uniform_2_f32(at, x, y),
                    Uniform::Triple([x, y, z]) => gl.uniform_3_f32(at, x, y, z),
                    Uniform::Matrix(all) => {
                        gl.uniform_matrix_3_f32_slice(at, false, all.as_flattened())
                    }
                    Uniform::Quads(all) => gl.uniform_4_f32_slice(at, all.as_flattened()),
                    Uniform::Natural(value) => gl.uniform_1_u32(at, value),
                    Uniform::Integer(value) => gl.uniform_1_i32(at, value),
                    Uniform::IntegerPair([x, y]) => gl.uniform_2_i32(at, x, y),
                    Uniform::IntegerQuads(all) => gl.uniform_4_i32_slice(at, all.as_flattened()),
                }
            }
        }
        self
    }

    /// Draws `count` quads into the bound framebuffer.
    pub fn draw(&self, count: usize, blend: Blend) {
        switch(&self.gl, glow::BLEND, blend == Blend::Add);
        // SAFETY: the context is current, and the one caller with attributes feeds enough of each.
        unsafe { self.gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, count as i32) }
    }

    /// Runs a grid of work groups. Their writes show after [`finish_writes`](super::finish_writes).
    pub fn dispatch(&self, [across, up]: [u32; 2]) {
        // SAFETY: the context is current, and this is a compute program.
        unsafe { self.gl.dispatch_compute(across, up, 1) }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the context is current and owns both.
        unsafe {
            self.gl.delete_program(self.program);
            self.gl.delete_vertex_array(self.vertex_array);
        }
    }
}
