//! A context on Windows, where a driver is reached only through a window. This one is never shown.

use std::{
    ffi::{CStr, c_void},
    io, mem,
    num::NonZero,
    ptr,
};

use glutin::{
    api::wgl::{context::PossiblyCurrentContext, display::Display, surface::Surface},
    config::ConfigTemplateBuilder,
    context::{ContextApi, ContextAttributesBuilder, GlProfile, Version},
    display::GetGlDisplay,
    error::ErrorKind,
    prelude::*,
    surface::{SurfaceAttributesBuilder, WindowSurface},
};
use raw_window_handle::{Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::{
    Win32::{
        System::LibraryLoader::GetModuleHandleW,
        UI::WindowsAndMessaging::{
            CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW,
            WS_POPUP,
        },
    },
    w,
};

use crate::RenderError;

/// Its parts are dropped in this order.
pub(super) struct Context {
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    _window: HiddenWindow,
}

impl Context {
    /// Opens a context, and makes it current.
    pub fn open() -> Result<Self, RenderError> {
        let context = HiddenWindow::new().map_err(Into::into).and_then(Self::within);
        context.map_err(|error| RenderError::NoDriver(error.to_string()))
    }

    fn within(window: HiddenWindow) -> glutin::error::Result<Self> {
        let (handle, side) = (window.0.into(), NonZero::<u32>::MIN);
        let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle).build();
        let surface = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, side, side);
        let attributes = |version| {
            ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(version)))
                .with_profile(GlProfile::Core)
                .build(Some(handle))
        };
        // SAFETY: the window outlives all that is made for it.
        unsafe {
            let display = Display::new(WindowsDisplayHandle::new().into(), Some(handle))?;
            let config = display.find_configs(template)?.next().ok_or(ErrorKind::BadConfig)?;
            // Some drivers give no later version than the one asked for.
            let context = (display.create_context(&config, &attributes(Version::new(4, 3))))
                .or_else(|_| display.create_context(&config, &attributes(Version::new(3, 3))))?;
            let surface = display.create_window_surface(&config, &surface)?;
            Ok(Self { context: context.make_current(&surface)?, surface, _window: window })
        }
    }

    pub fn make_current(&self) -> Result<(), RenderError> {
        let result = self.context.make_current(&self.surface);
        result.map_err(|error| RenderError::Driver(error.to_string()))
    }

    pub fn release(&self) {
        let _ = self.context.make_not_current_in_place();
    }

    pub fn entry_point(&self, name: &CStr) -> *const c_void {
        self.context.display().get_proc_address(name)
    }
}

struct HiddenWindow(Win32WindowHandle);

impl HiddenWindow {
    fn new() -> io::Result<Self> {
        let name = w!("Orrery");
        // SAFETY: zero is the default of each field of a class, and the name is static.
        let (instance, window) = unsafe {
            let instance = GetModuleHandleW(ptr::null());
            // For a second window this fails, and the first one's class serves.
            RegisterClassW(&WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: instance,
                lpszClassName: name,
                ..mem::zeroed()
            });
            (
                instance,
                CreateWindowExW(0, name, name, WS_POPUP, 0, 0, 1, 1, 0, 0, instance, ptr::null()),
            )
        };
        let window = NonZero::new(window).ok_or_else(io::Error::last_os_error)?;
        let mut handle = Win32WindowHandle::new(window);
        handle.hinstance = NonZero::new(instance);
        Ok(Self(handle))
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: it was made on this thread, which a current context cannot leave.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}
