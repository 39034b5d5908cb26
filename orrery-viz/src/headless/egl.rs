//! A context with no window on Linux and the BSDs: one of EGL's devices, with no surface.

use std::ffi::{CStr, c_void};

use glutin::{
    api::egl::{context::PossiblyCurrentContext, device::Device, display::Display},
    config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, GlProfile, Version},
    display::GetGlDisplay,
    prelude::*,
};

use crate::RenderError;

pub(super) struct Context(PossiblyCurrentContext);

impl Context {
    /// Opens the first device that will do, trying GPUs before software, and makes it current.
    pub fn open() -> Result<Self, RenderError> {
        let unusable = |_| RenderError::NoDriver("libEGL is missing or has no drivers".into());
        let mut devices: Vec<Device> = Device::query_devices().map_err(unusable)?.collect();
        devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
        // Some drivers give no later version than the one asked for.
        let versions = [Version::new(4, 3), Version::new(3, 3)];
        let context = devices
            .iter()
            .find_map(|device| versions.iter().find_map(|&version| open(device, version).ok()));
        context.map(Self).ok_or_else(|| RenderError::NoDriver("no EGL device opens".into()))
    }

    pub fn make_current(&self) -> Result<(), RenderError> {
        self.0.make_current_surfaceless().map_err(|error| RenderError::Driver(error.to_string()))
    }

    /// EGL keeps a context for as long as it is current.
    pub fn release(&self) {
        let _ = self.0.make_not_current_in_place();
    }

    pub fn entry_point(&self, name: &CStr) -> *const c_void {
        self.0.display().get_proc_address(name)
    }
}

fn open(device: &Device, version: Version) -> glutin::error::Result<PossiblyCurrentContext> {
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(version)))
        .with_profile(GlProfile::Core);
    // SAFETY: no native display or window is named, so there is no handle that could dangle.
    unsafe {
        let display = Display::with_device(device, None)?;
        let config = display.find_configs(template.build())?.next();
        let config = config.ok_or(glutin::error::ErrorKind::BadConfig)?;
        display.create_context(&config, &attributes.build(None))?.make_current_surfaceless()
    }
}
