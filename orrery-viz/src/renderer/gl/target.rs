//! Textures that can be drawn into.

use bytemuck::Pod;
use glow::HasContext;

use super::{Gl, TARGET_IMAGE, check_errors};
use crate::{RenderError, Size};

/// What a target holds for each of red, green, blue and alpha.
pub trait Channel: Pod {
    /// OpenGL's names for a texture of four of these, and for one of them in memory.
    const FORMAT: u32;
    const KIND: u32;
}

impl Channel for u8 {
    const FORMAT: u32 = glow::RGBA8;
    const KIND: u32 = glow::UNSIGNED_BYTE;
}

impl Channel for u16 {
    const FORMAT: u32 = glow::RGBA16;
    const KIND: u32 = glow::UNSIGNED_SHORT;
}

impl Channel for f32 {
    const FORMAT: u32 = glow::RGBA32F;
    const KIND: u32 = glow::FLOAT;
}

/// A texture that can be drawn into. Its pixels start undefined.
pub struct Target {
    gl: Gl,
    pub(super) texture: glow::Texture,
    framebuffer: glow::Framebuffer,
    format: u32,
    pub size: Size,
}

impl Target {
    pub fn new<T: Channel>(gl: &Gl, size: Size) -> Result<Self, RenderError> {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, RGBA, TEXTURE_2D};
        // SAFETY: the context is current, and no pixels are passed.
        unsafe {
            let texture = gl.create_texture().map_err(RenderError::Driver)?;
            let framebuffer = gl.create_framebuffer().map_err(RenderError::Driver)?;
            let target = Self { gl: gl.clone(), texture, framebuffer, format: T::FORMAT, size };
            let (width, height) = (size.width as i32, size.height as i32);
            let none = glow::PixelUnpackData::Slice(None);
            gl.bind_texture(TEXTURE_2D, Some(texture));
            gl.tex_image_2d(TEXTURE_2D, 0, T::FORMAT as i32, width, height, 0, RGBA, T::KIND, none);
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
            check_errors(gl).map(|()| target)
        }
    }

    /// The target in `slot`, made anew unless it already has this size and channel.
    pub fn fit<'a, T: Channel>(
        slot: &'a mut Option<Self>,
        gl: &Gl,
        size: Size,
    ) -> Result<&'a mut Self, RenderError> {
        let kept = slot.take().filter(|target| (target.size, target.format) == (size, T::FORMAT));
        Ok(slot.insert(kept.map_or_else(|| Self::new::<T>(gl, size), Ok)?))
    }

    /// The memory that it takes, if it holds f32.
    pub fn bytes(&self) -> u64 {
        (self.size.area() * size_of::<[f32; 4]>()) as u64
    }

    /// Directs drawing and reading to the whole of this target.
    pub fn bind(&self) {
        // SAFETY: the context is current and owns the framebuffer.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            self.gl.viewport(0, 0, self.size.width as i32, self.size.height as i32);
        }
    }

    /// Offers it to compute shaders.
    pub fn bind_image(&self) {
        let (texture, access) = (Some(self.texture), glow::READ_WRITE);
        // SAFETY: the context is current, has compute shaders and owns the texture.
        unsafe {
            self.gl.bind_image_texture(TARGET_IMAGE, texture, 0, false, 0, access, self.format)
        }
    }

    /// Binds this target and makes it black.
    pub fn clear(&self) {
        self.bind();
        // SAFETY: the context is current, and a colour has four values.
        unsafe { self.gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]) }
    }

    /// Replaces every pixel, from the bottom row up.
    pub fn write(&self, pixels: &[[f32; 4]]) {
        use glow::{FLOAT, RGBA, TEXTURE_2D};
        assert_eq!(pixels.len(), self.size.area());
        let bytes = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(pixels)));
        let (width, height) = (self.size.width as i32, self.size.height as i32);
        // SAFETY: the context is current with the default packing, so this reads `bytes` exactly.
        unsafe {
            self.gl.bind_texture(TEXTURE_2D, Some(self.texture));
            self.gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, width, height, RGBA, FLOAT, bytes);
        }
    }

    /// Every pixel, from the bottom row up.
    pub fn read<T: Channel>(&self) -> Vec<[T; 4]> {
        let mut pixels = vec![[T::zeroed(); 4]; self.size.area()];
        let bytes = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        let (width, height) = (self.size.width as i32, self.size.height as i32);
        self.bind();
        // SAFETY: the context is current with the default packing, so this fills `bytes` exactly.
        unsafe { self.gl.read_pixels(0, 0, width, height, glow::RGBA, T::KIND, bytes) };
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
