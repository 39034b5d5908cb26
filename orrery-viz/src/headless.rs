//! Drawing with no window and no display, through EGL.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{
    ffi::{CString, c_void},
    mem, ptr,
};

use glutin::{
    api::egl::{context::PossiblyCurrentContext, device::Device, display::Display},
    config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, GlProfile, Version},
    display::GetGlDisplay,
    prelude::*,
};

use crate::{
    Camera, Colour, Image, PointRenderer, Points, RenderError, RenderSettings, Size,
    renderer::Target,
};

/// A [`PointRenderer`] with an OpenGL context of its own: points in, pixels out.
///
/// It uses a GPU if there is one, and otherwise Mesa's software driver. Each call makes its context the
/// current one of this thread.
///
/// ```
/// use orrery_core::{Vec3Array, Vector3};
/// use orrery_viz::{Camera, Colour, Headless, Points, RenderSettings, Size};
///
/// let positions = Vec3Array::from_iter([Vector3::zeros()]);
/// let star = Points::new(positions.span(), &[Colour::WHITE]).with_sizes(&[0.1]);
/// let camera = Camera::new([0.0, 0.0, 0.0], 4.0);
/// let image = Headless::new()?.draw(&[star], &camera, &RenderSettings::default(), Size::new(64, 64))?;
/// assert!(image.at(32, 32)[0] > 200);
/// # Ok::<(), orrery_viz::RenderError>(())
/// ```
pub struct Headless {
    renderer: PointRenderer,
    target: Option<Target>,
    device: String,
    context: PossiblyCurrentContext,
}

impl Headless {
    /// Opens the first device that gives OpenGL 3.3, trying GPUs before software.
    pub fn new() -> Result<Self, RenderError> {
        let unusable = |_| RenderError::NoDriver("libEGL is missing or has no drivers".into());
        let mut devices: Vec<Device> = Device::query_devices().map_err(unusable)?.collect();
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
        let context = devices.iter().find_map(|device| open(device).ok());
        let context = context.ok_or_else(|| RenderError::NoDriver("no EGL device opens".into()))?;
        // SAFETY: the context is current, and every method makes it so before it uses the renderer.
        let renderer = unsafe { PointRenderer::new(|name| entry_point(&context, name)) }?;
        Ok(Self { device: renderer.device(), renderer, target: None, context })
    }

    /// The driver's name for what it draws with.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The address of an OpenGL function, for drawing of the caller's own in this context.
    pub fn entry_point(&self, name: &str) -> *const c_void {
        entry_point(&self.context, name)
    }

    /// The finished picture, as [`PointRenderer::draw`] makes it.
    pub fn draw(
        &mut self,
        layers: &[Points<'_>],
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image, RenderError> {
        self.make_current()?;
        let kept = self.target.take().filter(|target| target.size == size);
        let target = kept.map_or_else(|| Target::for_picture(self.renderer.gl(), size), Ok)?;
        let target = self.target.insert(target);
        target.bind();
        self.renderer.draw(layers, camera, settings)?;
        Ok(Image::from_bottom_up(size, target.read(glow::UNSIGNED_BYTE, 0, size)))
    }

    /// The light in each pixel, as [`PointRenderer::measure`] finds it.
    pub fn measure(
        &mut self,
        layers: &[Points<'_>],
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image<Colour>, RenderError> {
        self.make_current()?;
        self.renderer.measure(layers, camera, settings, size)
    }

    fn make_current(&self) -> Result<(), RenderError> {
        self.context
            .make_current_surfaceless()
            .map_err(|error| RenderError::Driver(error.to_string()))
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        let target = self.target.take();
        if self.make_current().is_ok() {
            drop(target);
            self.renderer.destroy();
            // EGL keeps a context for as long as it is current.
            let _ = self.context.make_not_current_in_place();
        } else {
            // Its names would be deleted in some other context.
            mem::forget(target);
        }
    }
}

fn open(device: &Device) -> glutin::error::Result<PossiblyCurrentContext> {
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core);
    // SAFETY: no native display or window is named, so there is no handle that could dangle.
    unsafe {
        let display = Display::with_device(device, None)?;
        let config = display.find_configs(template.build())?.next();
        let config = config.ok_or(glutin::error::ErrorKind::BadConfig)?;
        display.create_context(&config, &attributes.build(None))?.make_current_surfaceless()
    }
}

fn entry_point(context: &PossiblyCurrentContext, name: &str) -> *const c_void {
    CString::new(name).map_or(ptr::null(), |name| context.display().get_proc_address(&name))
}
