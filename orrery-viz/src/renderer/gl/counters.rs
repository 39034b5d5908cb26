//! Integers that compute shaders add to.

use glow::HasContext;

use super::{COUNTERS_IMAGE, Gl, check_errors};
use crate::{RenderError, Size};

/// Layers of u32. It is a texture because some drivers end a storage buffer at 128 MiB.
pub struct Counters {
    gl: Gl,
    texture: glow::Texture,
    pub layers: usize,
}

impl Counters {
    /// All zero.
    pub fn new(gl: &Gl, size: Size, layers: usize) -> Result<Self, RenderError> {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, TEXTURE_2D_ARRAY};
        // SAFETY: the context is current and has compute shaders; a colour has four values.
        unsafe {
            let texture = gl.create_texture().map_err(RenderError::Driver)?;
            let counters = Self { gl: gl.clone(), texture, layers };
            let (width, height) = (size.width as i32, size.height as i32);
            gl.bind_texture(TEXTURE_2D_ARRAY, Some(texture));
            gl.tex_storage_3d(TEXTURE_2D_ARRAY, 1, glow::R32UI, width, height, layers as i32);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(TEXTURE_2D_ARRAY, filter, glow::NEAREST as i32);
            }
            check_errors(gl)?;
            let framebuffer = gl.create_framebuffer().map_err(RenderError::Driver)?;
            gl.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture(FRAMEBUFFER, COLOR_ATTACHMENT0, Some(texture), 0);
            gl.clear_buffer_u32_slice(glow::COLOR, 0, &[0; 4]);
            gl.delete_framebuffer(framebuffer);
            Ok(counters)
        }
    }

    /// Offers them to compute shaders.
    pub fn bind_image(&self) {
        let (texture, access) = (Some(self.texture), glow::READ_WRITE);
        // SAFETY: the context is current, has compute shaders and owns the texture.
        unsafe {
            self.gl.bind_image_texture(COUNTERS_IMAGE, texture, 0, true, 0, access, glow::R32UI)
        }
    }
}

impl Drop for Counters {
    fn drop(&mut self) {
        // SAFETY: the context is current and owns the texture.
        unsafe { self.gl.delete_texture(self.texture) }
    }
}
