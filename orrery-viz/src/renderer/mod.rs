//! The OpenGL pipeline: deposit, glow, tone.

mod deposit;
mod finish;
mod levels;
mod objects;
mod shaders;
mod state;

use std::{ffi::c_void, mem, rc::Rc};

use glow::HasContext;

#[cfg(feature = "headless")]
pub(crate) use self::objects::Target;
use self::{deposit::Deposit, finish::Finish, state::SavedState};
use crate::{Camera, Colour, Image, Points, RenderError, RenderSettings, Size};

/// The entry points of a context. Whoever holds one may take the context to be current: that is what
/// the caller of [`PointRenderer::new`] promises.
pub(crate) type Gl = Rc<glow::Context>;

/// Draws points as a field of stars.
///
/// Light adds along the line of sight, so the order of the points does not matter and nothing hides
/// anything else. The renderer owns no window or context. It leaves the OpenGL state as it found it,
/// except that it reads and so clears the error flag.
pub struct PointRenderer {
    gl: Gl,
    passes: Option<(Deposit, Finish)>,
}

impl PointRenderer {
    /// The longest side of a picture, if the driver allows it.
    pub const MAX_SIDE: u32 = 8192;

    /// Builds the renderer in the current context, whose entry points `loader` finds by name.
    ///
    /// # Safety
    /// `loader` must give the entry points of an OpenGL context. That context must be current on this
    /// thread now, and whenever a method of the renderer is called.
    #[expect(unsafe_code, reason = "the OpenGL edge")]
    pub unsafe fn new(loader: impl FnMut(&str) -> *const c_void) -> Result<Self, RenderError> {
        // SAFETY: the caller's promise.
        let gl = Rc::new(unsafe { objects::load(loader) }?);
        let _state = SavedState::take(&gl);
        let passes = Some((Deposit::new(&gl)?, Finish::new(&gl)?));
        objects::check_errors(&gl)?;
        Ok(Self { gl, passes })
    }

    /// The driver's name for what it draws with.
    #[expect(unsafe_code, reason = "the OpenGL edge")]
    pub fn device(&self) -> String {
        // SAFETY: the context is current.
        unsafe { self.gl.get_parameter_string(glow::RENDERER) }
    }

    /// Draws the sum of `layers` over the current viewport of the bound framebuffer, within the scissor
    /// box if that is on. The values written are already sRGB.
    pub fn draw(
        &mut self,
        layers: &[Points<'_>],
        camera: &Camera,
        settings: &RenderSettings,
    ) -> Result<(), RenderError> {
        let (deposit, finish) = self.passes.as_mut().ok_or(RenderError::Destroyed)?;
        let state = SavedState::take(&self.gl);
        let size = state.viewport_size();
        // A minimised window has no pixels.
        if size.area() > 0 {
            let light = deposit.run(layers, camera, settings, size)?;
            let pixel = camera.width / f64::from(size.width);
            finish.run(light, settings, settings.exposure / pixel / pixel, &state)?;
        }
        objects::check_errors(&self.gl)
    }

    /// The light that falls in each pixel, before exposure, glow and tone. Over the picture it sums to
    /// the light of the points in view.
    pub fn measure(
        &mut self,
        layers: &[Points<'_>],
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image<Colour>, RenderError> {
        let (deposit, _) = self.passes.as_mut().ok_or(RenderError::Destroyed)?;
        let _state = SavedState::take(&self.gl);
        let light = deposit.run(layers, camera, settings, size)?;
        let pixels = light.read::<f32>(glow::FLOAT, levels::BORDER, size);
        let colours = pixels.into_iter().map(|[red, green, blue, _]| Colour { red, green, blue });
        objects::check_errors(&self.gl)?;
        Ok(Image::from_bottom_up(size, colours.collect()))
    }

    /// Frees the renderer's OpenGL objects. Calling it again does nothing.
    ///
    /// Dropping the renderer does not free them, since its context may be gone or no longer current by
    /// then; they last as long as the context.
    pub fn destroy(&mut self) {
        self.passes = None;
    }

    #[cfg(feature = "headless")]
    pub(crate) fn gl(&self) -> &Gl {
        &self.gl
    }
}

impl Drop for PointRenderer {
    fn drop(&mut self) {
        mem::forget(self.passes.take());
    }
}
