//! Numbers in the card's memory.

use glow::HasContext;

use super::{Gl, POINTS_BINDING, check_errors};
use crate::RenderError;

/// An array of 32-bit numbers.
pub struct Buffer {
    gl: Gl,
    buffer: glow::Buffer,
}

impl Buffer {
    /// Takes under 2 GiB.
    pub fn new(gl: &Gl, numbers: &[f32]) -> Result<Self, RenderError> {
        let (made, bytes) = (Self::bound(gl)?, bytemuck::cast_slice(numbers));
        // SAFETY: the context is current, and glow passes the slice's length.
        unsafe { gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW) };
        check_errors(gl).map(|()| made)
    }

    /// Room of under 2 GiB for shaders to fill.
    pub fn reserve(gl: &Gl, bytes: usize) -> Result<Self, RenderError> {
        let made = Self::bound(gl)?;
        // SAFETY: the context is current, and no data is passed.
        unsafe { gl.buffer_data_size(glow::ARRAY_BUFFER, bytes as i32, glow::DYNAMIC_COPY) };
        check_errors(gl).map(|()| made)
    }

    fn bound(gl: &Gl) -> Result<Self, RenderError> {
        // SAFETY: the context is current.
        unsafe {
            let buffer = gl.create_buffer().map_err(RenderError::Driver)?;
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            Ok(Self { gl: gl.clone(), buffer })
        }
    }

    /// Feeds the selected program's attributes, each from one of `starts` onward. Each number serves
    /// `repeats` quads.
    pub fn feed_attributes(&self, starts: &[usize], repeats: u32) {
        // SAFETY: the context is current and owns the buffer, and a vertex array of ours is bound.
        unsafe {
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            for (location, &start) in (0..).zip(starts) {
                let offset = (start * size_of::<f32>()) as i32;
                self.gl.vertex_attrib_pointer_f32(location, 1, glow::FLOAT, false, 0, offset);
                self.gl.vertex_attrib_divisor(location, repeats);
                self.gl.enable_vertex_attrib_array(location);
            }
        }
    }

    /// Offers it to compute shaders.
    pub fn bind_storage(&self) {
        let buffer = Some(self.buffer);
        // SAFETY: the context is current, has compute shaders and owns the buffer.
        unsafe { self.gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, POINTS_BINDING, buffer) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the context is current and owns the buffer.
        unsafe { self.gl.delete_buffer(self.buffer) }
    }
}
