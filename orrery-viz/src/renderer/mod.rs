//! The renderer, as a guest in an OpenGL context.

mod cloud;
mod deposit;
mod field;
mod filter;
mod finish;
mod gl;
mod light;
mod packing;
mod pipeline;
mod shaders;
#[cfg_attr(not(feature = "viewer"), expect(dead_code))]
mod slotted;
mod tally;

use std::{ffi::c_void, mem};

use self::gl::{Gl, SavedState};
#[cfg(feature = "headless")]
pub(crate) use self::light::Scene;
#[cfg(feature = "viewer")]
pub(crate) use self::packing::{Batching, Packer, Parcel};
pub(crate) use self::pipeline::Pipeline;
use crate::{
    Camera, Colour, Image, Layers, Points, RenderError, RenderSettings, Size, Tile, Uploaded,
    fields::Usage,
};

/// How light is summed. Every way makes the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepositPath {
    /// By blending quads in f32, which needs OpenGL 3.3.
    Sprites,
    /// In integers by compute shaders, which need OpenGL 4.3. It is many times faster, and the order of
    /// the points changes no bit.
    Compute,
    /// In f64 on every core, without the driver. It is the fastest where that is only software. A field is
    /// still summed by the driver, since it is a shader.
    Processor,
}

impl DepositPath {
    fn fastest(gl: &Gl) -> Self {
        const SOFTWARE: [&str; 4] = ["llvmpipe", "softpipe", "Software Renderer", "Basic Render"];
        let device = gl::device(gl);
        if SOFTWARE.iter().any(|name| device.contains(name)) {
            Self::Processor
        } else if gl::has_compute(gl) {
            Self::Compute
        } else {
            Self::Sprites
        }
    }
}

/// Draws points as a field of stars.
///
/// Light adds along the line of sight, so the order of the points does not matter and only dust hides
/// anything. The renderer owns no window or context. It leaves the OpenGL state as it found it,
/// except that it reads and so clears the error flag.
pub struct PointRenderer {
    gl: Gl,
    path: DepositPath,
    pipeline: Option<Pipeline>,
}

impl PointRenderer {
    /// The longest side of what is drawn at once, if the driver allows it.
    pub const MAX_SIDE: u32 = 8192;
    /// The longest side of a picture that is drawn in tiles.
    pub(crate) const MAX_POSTER_SIDE: u32 = 65_536;

    /// Builds the renderer in the current context, whose entry points `loader` finds by name. It takes
    /// the compute path on a card that has it, and the processor's on a software driver.
    ///
    /// # Safety
    /// `loader` must give the entry points of an OpenGL context. That context must be current on this
    /// thread now, and whenever a method of the renderer is called.
    #[expect(unsafe_code, reason = "the OpenGL edge")]
    pub unsafe fn new(loader: impl FnMut(&str) -> *const c_void) -> Result<Self, RenderError> {
        // SAFETY: the caller's promise.
        unsafe { Self::build(loader, None) }
    }

    /// As [`new`](Self::new), on the path of the caller's choice.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    #[expect(unsafe_code, reason = "the OpenGL edge")]
    pub unsafe fn with_path(
        loader: impl FnMut(&str) -> *const c_void,
        path: DepositPath,
    ) -> Result<Self, RenderError> {
        // SAFETY: the caller's promise.
        unsafe { Self::build(loader, Some(path)) }
    }

    /// # Safety
    /// As for [`new`](Self::new).
    #[expect(unsafe_code, reason = "the OpenGL edge")]
    pub(crate) unsafe fn build(
        loader: impl FnMut(&str) -> *const c_void,
        path: Option<DepositPath>,
    ) -> Result<Self, RenderError> {
        // SAFETY: the caller's promise.
        let gl = unsafe { gl::load(loader) }?;
        let path = path.unwrap_or_else(|| DepositPath::fastest(&gl));
        if path == DepositPath::Compute && !gl::has_compute(&gl) {
            return Err(RenderError::NoCompute);
        }
        gl::forget_errors(&gl)?;
        let _state = SavedState::take(&gl);
        let pipeline = Pipeline::new(&gl, path)?;
        gl::check_errors(&gl)?;
        Ok(Self { gl, path, pipeline: Some(pipeline) })
    }

    /// The driver's name for what it draws with.
    pub fn device(&self) -> String {
        gl::device(&self.gl)
    }

    /// How it sums light.
    pub fn path(&self) -> DepositPath {
        self.path
    }

    /// Keeps `layers` on the card, in the order that draws fastest, for any camera that is
    /// [close enough](Uploaded::suits) to `near`. A point takes 28 bytes there, or 20 if all are grey.
    pub fn upload(
        &mut self,
        layers: &[Points<'_>],
        near: &Camera,
    ) -> Result<Uploaded, RenderError> {
        self.work(|pipeline| pipeline.upload(layers, near))
    }

    /// Draws the sum of `layers` over the current viewport of the bound framebuffer, within the scissor
    /// box if that is on. The values written are already sRGB.
    pub fn draw<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
    ) -> Result<(), RenderError> {
        self.work_for(|pipeline, caller| {
            let size = caller.viewport_size();
            // A minimised window has no pixels.
            if size.area() == 0 {
                return Ok(());
            }
            let scene = pipeline.begin(layers.into(), camera, settings, size)?;
            pipeline.present(&scene, Tile::whole(size), caller)
        })
    }

    /// The light that falls in each pixel, after dust and before exposure, glow and tone. With no dust
    /// it sums over the picture to the light of the points in view.
    pub fn measure<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image<Colour>, RenderError> {
        self.work(|pipeline| {
            let scene = pipeline.begin(layers.into(), camera, settings, size)?;
            pipeline.measure(&scene, Tile::whole(size))
        })
    }

    /// What the last picture took, if it was of a field.
    pub fn usage(&self) -> Usage {
        self.pipeline.as_ref().map(Pipeline::usage).unwrap_or_default()
    }

    /// Frees the renderer's OpenGL objects. Calling it again does nothing.
    ///
    /// Dropping the renderer does not free them, since its context may be gone or no longer current by
    /// then; they last as long as the context.
    pub fn destroy(&mut self) {
        self.pipeline = None;
    }

    /// Does a `job` in the state that the pipeline expects, and then puts the caller's back.
    pub(crate) fn work<T>(
        &mut self,
        job: impl FnOnce(&mut Pipeline) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        self.work_for(|pipeline, _| job(pipeline))
    }

    fn work_for<T>(
        &mut self,
        job: impl FnOnce(&mut Pipeline, &SavedState) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let pipeline = self.pipeline.as_mut().ok_or(RenderError::Destroyed)?;
        gl::forget_errors(&self.gl)?;
        let caller = SavedState::take(&self.gl);
        pipeline.free_dropped_uploads();
        let result = job(pipeline, &caller)?;
        gl::check_errors(&self.gl).map(|()| result)
    }
}

impl Drop for PointRenderer {
    fn drop(&mut self) {
        mem::forget(self.pipeline.take());
    }
}
