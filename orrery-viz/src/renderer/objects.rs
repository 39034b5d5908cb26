//! OpenGL objects that delete themselves. Each holds a [`Gl`], so its context is current.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::ffi::c_void;

use bytemuck::Pod;
use glow::HasContext;

use super::{Gl, shaders};
use crate::{PointRenderer, RenderError, Size};

/// Finds the entry points, and checks that they are those of OpenGL 3.3 or later.
///
/// # Safety
/// `loader` must give the entry points of the current context.
pub(super) unsafe fn load(
    mut loader: impl FnMut(&str) -> *const c_void,
) -> Result<glow::Context, RenderError> {
    if loader("glGetString").is_null() {
        return Err(RenderError::NoDriver("the loader finds no entry points".into()));
    }
    // SAFETY: the caller's promise.
    let gl = unsafe { glow::Context::from_loader_function(loader) };
    let &glow::Version { major, minor, is_embedded, .. } = gl.version();
    if is_embedded || (major, minor) < (3, 3) {
        let kind = if is_embedded { "OpenGL ES" } else { "OpenGL" };
        return Err(RenderError::NoDriver(format!("the context is {kind} {major}.{minor}")));
    }
    Ok(gl)
}

pub(super) fn check_errors(gl: &Gl) -> Result<(), RenderError> {
    // SAFETY: the context is current.
    match unsafe { gl.get_error() } {
        glow::NO_ERROR => Ok(()),
        glow::OUT_OF_MEMORY => {
            Err(RenderError::Driver("out of memory; ask for a smaller picture".into()))
        }
        code => Err(RenderError::Driver(format!("error {code:#06x}"))),
    }
}

/// Refuses a frame that has no pixels, or whose atlas the driver could not hold.
pub(super) fn check_frame(gl: &Gl, size: Size) -> Result<(), RenderError> {
    crate::error::require("the number of pixels", size.area() as f64, size.area() > 0, "positive")?;
    // SAFETY: the context is current.
    let texture = unsafe { gl.get_parameter_i32(glow::MAX_TEXTURE_SIZE) };
    let limit = PointRenderer::MAX_SIDE.min(texture as u32 / 2);
    if size.width.max(size.height) > limit {
        return Err(RenderError::TooLarge(size, limit));
    }
    Ok(())
}

/// What a pass does with the pixels that are already in its target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blend {
    Replace,
    Add,
}

/// A texture that can be drawn into.
pub(crate) struct Target {
    gl: Gl,
    texture: glow::Texture,
    framebuffer: glow::Framebuffer,
    pub size: Size,
}

impl Target {
    /// A black target for sums of light.
    pub(super) fn for_light(gl: &Gl, size: Size) -> Result<Self, RenderError> {
        Self::new(gl, size, glow::RGBA32F)
    }

    /// A target for a finished picture.
    #[cfg(feature = "headless")]
    pub fn for_picture(gl: &Gl, size: Size) -> Result<Self, RenderError> {
        check_frame(gl, size)?;
        Self::new(gl, size, glow::RGBA8)
    }

    fn new(gl: &Gl, size: Size, format: u32) -> Result<Self, RenderError> {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, RGBA, TEXTURE_2D};
        // SAFETY: the context is current, and no pixels are passed.
        unsafe {
            let texture = gl.create_texture().map_err(RenderError::Driver)?;
            let framebuffer = gl.create_framebuffer().map_err(RenderError::Driver)?;
            let target = Self { gl: gl.clone(), texture, framebuffer, size };
            let (width, height) = (size.width as i32, size.height as i32);
            let none = glow::PixelUnpackData::Slice(None);
            gl.bind_texture(TEXTURE_2D, Some(texture));
            gl.tex_image_2d(
                TEXTURE_2D,
                0,
                format as i32,
                width,
                height,
                0,
                RGBA,
                glow::FLOAT,
                none,
            );
            for (name, value) in [
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
                (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
                (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
            ] {
                gl.tex_parameter_i32(TEXTURE_2D, name, value as i32);
            }
            target.bind();
            gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
            check_errors(gl)?;
            target.clear();
            Ok(target)
        }
    }

    /// Directs drawing and reading to the whole of this target.
    pub fn bind(&self) {
        // SAFETY: the context is current and owns the framebuffer.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            self.gl.viewport(0, 0, self.size.width as i32, self.size.height as i32);
        }
    }

    /// Binds this target and makes it black.
    pub(super) fn clear(&self) {
        self.bind();
        // SAFETY: the context is current, and a colour has four values.
        unsafe { self.gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]) }
    }

    /// The `size` pixels inside a `border`, from the bottom row up. `kind` is OpenGL's name for `T`.
    pub fn read<T: Pod>(&self, kind: u32, border: u32, size: Size) -> Vec<[T; 4]> {
        assert_eq!(size_of::<T>(), if kind == glow::FLOAT { 4 } else { 1 });
        let mut pixels = vec![[T::zeroed(); 4]; size.area()];
        let bytes = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        let (corner, width, height) = (border as i32, size.width as i32, size.height as i32);
        self.bind();
        // SAFETY: the context is current with the default packing, so this fills `bytes` exactly.
        unsafe { self.gl.read_pixels(corner, corner, width, height, glow::RGBA, kind, bytes) };
        pixels
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: the context is current and owns both.
        unsafe {
            self.gl.delete_framebuffer(self.framebuffer);
            self.gl.delete_texture(self.texture);
        }
    }
}

/// A pair of shaders, with the attributes that feed them. It draws quads.
pub(super) struct Pass {
    gl: Gl,
    program: glow::Program,
    vertex_array: glow::VertexArray,
    attributes: Vec<glow::Buffer>,
}

impl Pass {
    /// The names that shaders give to the textures that they read.
    pub const INPUTS: [&str; 2] = ["u_first", "u_second"];

    /// A pass that shades every pixel of its target.
    pub fn covering(gl: &Gl, fragment: &str) -> Result<Self, RenderError> {
        Self::new(gl, shaders::COVER, fragment, &[])
    }

    /// A pass with an attribute of each of `widths` floats for every quad, each in its own buffer.
    pub fn new(gl: &Gl, vertex: &str, fragment: &str, widths: &[i32]) -> Result<Self, RenderError> {
        // SAFETY: the context is current, and every object named is made here.
        unsafe {
            let program = gl.create_program().map_err(RenderError::Driver)?;
            let vertex_array = gl.create_vertex_array().map_err(RenderError::Driver)?;
            let mut pass = Self { gl: gl.clone(), program, vertex_array, attributes: Vec::new() };
            let mut log = String::new();
            for (stage, body) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)]
            {
                let shader = gl.create_shader(stage).map_err(RenderError::Driver)?;
                gl.shader_source(shader, &shaders::complete(body));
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
            gl.bind_vertex_array(Some(vertex_array));
            for (location, &width) in (0..).zip(widths) {
                let buffer = gl.create_buffer().map_err(RenderError::Driver)?;
                pass.attributes.push(buffer);
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                gl.vertex_attrib_pointer_f32(location, width, glow::FLOAT, false, 0, 0);
                gl.vertex_attrib_divisor(location, 1);
                gl.enable_vertex_attrib_array(location);
            }
            Ok(pass)
        }
    }

    /// Makes this the current pass, reading `inputs` and with these uniforms.
    pub fn select(&self, inputs: &[&Target], uniforms: &[(&str, Uniform<'_>)]) -> &Self {
        let gl = &self.gl;
        // SAFETY: the context is current and owns the objects; glow passes each slice's length.
        unsafe {
            gl.use_program(Some(self.program));
            gl.bind_vertex_array(Some(self.vertex_array));
            let locate = |name| gl.get_uniform_location(self.program, name);
            for (unit, (name, input)) in (0..).zip(Self::INPUTS.into_iter().zip(inputs)) {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, Some(input.texture));
                gl.uniform_1_i32(locate(name).as_ref(), unit as i32);
            }
            for &(name, value) in uniforms {
                let location = locate(name);
                let location = location.as_ref();
                match value {
                    Uniform::Float(value) => gl.uniform_1_f32(location, value),
                    Uniform::Pair([x, y]) => gl.uniform_2_f32(location, x, y),
                    Uniform::Quads(values) => {
                        gl.uniform_4_f32_slice(location, values.as_flattened())
                    }
                    Uniform::Matrix(values) => {
                        gl.uniform_matrix_3_f32_slice(location, false, values)
                    }
                }
            }
        }
        self
    }

    /// Draws one quad into the bound framebuffer.
    pub fn cover(&self, blend: Blend) {
        self.draw(1, &[], blend);
    }

    /// Draws `count` quads into the bound framebuffer. `attributes` has the values of each attribute.
    pub fn draw(&self, count: usize, attributes: &[Vec<f32>], blend: Blend) {
        let gl = &self.gl;
        assert!(attributes.len() == self.attributes.len());
        // SAFETY: the context is current, and the one caller with attributes gives `count` of each.
        unsafe {
            for (&buffer, values) in self.attributes.iter().zip(attributes) {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                let bytes = bytemuck::cast_slice(values);
                gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
            }
            super::state::switch(gl, glow::BLEND, blend == Blend::Add);
            gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, count as i32);
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        // SAFETY: the context is current and owns them all.
        unsafe {
            self.gl.delete_program(self.program);
            self.gl.delete_vertex_array(self.vertex_array);
            self.attributes.iter().for_each(|&buffer| self.gl.delete_buffer(buffer));
        }
    }
}

/// The value of a uniform.
#[derive(Clone, Copy)]
pub(super) enum Uniform<'a> {
    Float(f32),
    Pair([f32; 2]),
    Quads(&'a [[f32; 4]]),
    /// 3 by 3, column by column.
    Matrix(&'a [f32]),
}

impl From<Size> for Uniform<'_> {
    fn from(size: Size) -> Self {
        Self::Pair([size.width as f32, size.height as f32])
    }
}
