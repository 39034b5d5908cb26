//! A window and an OpenGL context, as any program on winit and glutin has them.

use std::{
    ffi::{CString, c_void},
    ptr,
    rc::Rc,
};

use glow::HasContext;
use glutin::{
    config::{Config, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext, Robustness, Version},
    display::GetGlDisplay,
    error::ErrorKind,
    prelude::*,
    surface::{Surface, WindowSurface},
};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::{
    dpi::LogicalSize, event_loop::ActiveEventLoop, raw_window_handle::HasWindowHandle,
    window::Window,
};

use crate::Outcome;

/// What outlasts a context.
pub struct Host {
    pub window: Window,
    config: Config,
}

impl Host {
    pub fn new(events: &ActiveEventLoop) -> Outcome<Self> {
        let size = LogicalSize::new(1280, 720);
        let window =
            Window::default_attributes().with_title("Orrery, embedded").with_inner_size(size);
        let (window, config) = DisplayBuilder::new().with_window_attributes(Some(window)).build(
            events,
            ConfigTemplateBuilder::new(),
            |mut configs| configs.next().expect("glutin offers at least one"),
        )?;
        Ok(Self { window: window.ok_or("no window was made")?, config })
    }

    fn entry_point(&self, name: &str) -> *const c_void {
        CString::new(name).map_or(ptr::null(), |name| self.config.display().get_proc_address(&name))
    }
}

pub struct Canvas {
    pub gl: glow::Context,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub host: Rc<Host>,
}

impl Canvas {
    pub fn new(host: Rc<Host>) -> Outcome<Self> {
        let (display, handle) = (host.config.display(), host.window.window_handle()?.as_raw());
        let asking = |version, robustness| {
            let api = ContextApi::OpenGl(Some(version));
            ContextAttributesBuilder::new()
                .with_context_api(api)
                .with_robustness(robustness)
                .build(Some(handle))
        };
        let modern = asking(Version::new(4, 3), Robustness::RobustLoseContextOnReset);
        let plain = asking(Version::new(3, 3), Robustness::NotRobust);
        let attributes = host.window.build_surface_attributes(Default::default())?;
        // SAFETY: the canvas keeps the window alive, and the context is current when `gl` is loaded.
        unsafe {
            let context = display.create_context(&host.config, &modern);
            let context = context.or_else(|_| display.create_context(&host.config, &plain))?;
            let surface = display.create_window_surface(&host.config, &attributes)?;
            let context = context.make_current(&surface)?;
            let gl = glow::Context::from_loader_function(|name| host.entry_point(name));
            Ok(Self { gl, surface, context, host })
        }
    }

    pub fn entry_point(&self, name: &str) -> *const c_void {
        self.host.entry_point(name)
    }

    /// Makes the viewport the whole window, and gives its size.
    pub fn fit_window(&self) -> [i32; 2] {
        let [width, height] = self.host.window.inner_size().into();
        self.host.window.resize_surface(&self.surface, &self.context);
        // SAFETY: the context is current.
        unsafe { self.gl.viewport(0, 0, width, height) };
        [width, height]
    }

    /// Shows what has been drawn. False means that the context was lost.
    pub fn present(&self) -> Outcome<bool> {
        match self.surface.swap_buffers(&self.context) {
            Err(error) if error.error_kind() == ErrorKind::ContextLost => Ok(false),
            result => Ok(result.map(|()| true)?),
        }
    }

    /// What has been drawn and not yet shown.
    pub fn pixels(&self) -> Vec<u8> {
        let [width, height] = self.fit_window();
        let mut pixels = vec![0; 4 * (width * height) as usize];
        let bytes = glow::PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: the context is current, and this fills `bytes` exactly.
        unsafe { self.gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, bytes) };
        pixels
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // A context and its surface last for as long as they are current.
        let _ = self.context.make_not_current_in_place();
    }
}
