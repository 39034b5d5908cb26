//! A context with no window on macOS.
//!
//! This calls CGL itself. Glutin's contexts wait for the main thread's event loop, which a script or
//! a test does not run.

use std::{
    ffi::{CStr, c_void},
    ptr,
};

use libloading::Library;

use crate::RenderError;

const FRAMEWORK: &str = "/System/Library/Frameworks/OpenGL.framework/OpenGL";
/// `kCGLOGLPVersion_3_2_Core`, which gives the latest core profile that there is: 4.1.
const CORE_PROFILE: cgl::CGLPixelFormatAttribute = 0x3200;

pub(super) struct Context {
    context: cgl::CGLContextObj,
    framework: Library,
}

impl Context {
    /// Opens a context, and makes it current.
    pub fn open() -> Result<Self, RenderError> {
        // SAFETY: the program is linked to this framework, so loading it runs nothing anew.
        let framework = unsafe { Library::new(FRAMEWORK) };
        let framework = framework.map_err(|error| RenderError::NoDriver(error.to_string()))?;
        let wishes =
            [cgl::kCGLPFAOpenGLProfile, CORE_PROFILE, cgl::kCGLPFAAllowOfflineRenderers, 0];
        let (mut format, mut screens, mut context) = (ptr::null_mut(), 0, ptr::null_mut());
        // SAFETY: the wishes end in 0, and a format is used only if one was made.
        unsafe {
            cgl::CGLChoosePixelFormat(wishes.as_ptr(), &mut format, &mut screens);
            if !format.is_null() {
                cgl::CGLCreateContext(format, ptr::null_mut(), &mut context);
                cgl::CGLReleasePixelFormat(format);
            }
        }
        if context.is_null() {
            return Err(RenderError::NoDriver("CGL gives no core profile".into()));
        }
        let context = Self { context, framework };
        context.make_current().map(|()| context)
    }

    pub fn make_current(&self) -> Result<(), RenderError> {
        // SAFETY: the context lives as long as `self`, which stays on one thread.
        match unsafe { cgl::CGLSetCurrentContext(self.context) } {
            cgl::kCGLNoError => Ok(()),
            code => Err(RenderError::Driver(format!("CGL error {code}"))),
        }
    }

    pub fn release(&self) {
        // SAFETY: null stands for no context.
        unsafe { cgl::CGLSetCurrentContext(ptr::null_mut()) };
    }

    pub fn entry_point(&self, name: &CStr) -> *const c_void {
        // SAFETY: the symbol is taken only as an address.
        let symbol = unsafe { self.framework.get::<*const c_void>(name.to_bytes_with_nul()) };
        symbol.map_or(ptr::null(), |symbol| *symbol)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was made in `open`, and is not used again.
        unsafe { cgl::CGLDestroyContext(self.context) };
    }
}
