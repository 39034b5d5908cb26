//! OpenGL objects that delete themselves. Each holds a [`Gl`], so its context is current.
#![expect(unsafe_code, reason = "the OpenGL edge")]

mod buffer;
mod counters;
mod program;
mod state;
mod target;

use std::{ffi::c_void, rc::Rc};

use glow::HasContext;

#[cfg(feature = "headless")]
pub(super) use self::target::Channel;
pub(super) use self::{
    buffer::Buffer,
    counters::Counters,
    program::{Blend, Program, Uniform},
    state::SavedState,
    target::Target,
};
use crate::RenderError;

/// The entry points of a context. Whoever holds one may take the context to be current: that is what
/// the caller of [`PointRenderer::new`](crate::PointRenderer::new) promises.
pub(super) type Gl = Rc<glow::Context>;

/// The names that shaders give to the textures that they read, in the order of their units.
const INPUTS: [&str; 3] = ["u_first", "u_second", "u_third"];
/// A field's tables take the units after those.
pub(super) const FIRST_TABLE_UNIT: u32 = INPUTS.len() as u32;
pub(super) const TABLES: usize = 4;
/// The image units through which a compute shader writes.
pub(super) const TARGET_IMAGE: u32 = 0;
pub(super) const COUNTERS_IMAGE: u32 = 1;
/// The binding at which a compute shader finds its points.
pub(super) const POINTS_BINDING: u32 = 0;

/// Finds the entry points, and checks that they are those of OpenGL 3.3 or later.
///
/// # Safety
/// `loader` must give the entry points of the current context.
pub(super) unsafe fn load(
    mut loader: impl FnMut(&str) -> *const c_void,
) -> Result<Gl, RenderError> {
    if loader("glGetString").is_null() {
        return Err(RenderError::NoDriver("the loader finds no entry points".into()));
    }
    // SAFETY: the caller's promise.
    let gl = unsafe { glow::Context::from_loader_function(loader) };
    let &glow::Version { major, minor, is_embedded, .. } = gl.version();
    if is_embedded || (major, minor) < (3, 3) {
        let kind = if is_embedded { "OpenGL ES" } else { "OpenGL" };
        return Err(RenderError::NoDriver(format!("the context is {kind} {major}.{minor}")));
    }
    Ok(Rc::new(gl))
}

pub(super) fn has_compute(gl: &Gl) -> bool {
    (gl.version().major, gl.version().minor) >= (4, 3)
}

/// The driver's name for what it draws with.
pub(super) fn device(gl: &Gl) -> String {
    // SAFETY: the context is current.
    unsafe { gl.get_parameter_string(glow::RENDERER) }
}

/// One of the driver's limits, such as `MAX_TEXTURE_SIZE`.
pub(super) fn limit(gl: &Gl, name: u32) -> u64 {
    // SAFETY: the context is current.
    unsafe { gl.get_parameter_i64(name) as u64 }
}

pub(super) fn check_errors(gl: &Gl) -> Result<(), RenderError> {
    // SAFETY: the context is current.
    match unsafe { gl.get_error() } {
        glow::NO_ERROR => Ok(()),
        glow::CONTEXT_LOST => Err(RenderError::ContextLost),
        glow::OUT_OF_MEMORY => Err(RenderError::OutOfMemory),
        code => Err(RenderError::Driver(format!("error {code:#06x}"))),
    }
}

/// An error that the caller left behind is not the renderer's, but a lost context stops it too.
pub(super) fn forget_errors(gl: &Gl) -> Result<(), RenderError> {
    check_errors(gl)
        .or_else(|error| if error == RenderError::ContextLost { Err(error) } else { Ok(()) })
}

/// Makes what compute shaders have written visible to whatever follows.
pub(super) fn finish_writes(gl: &Gl) {
    let readers = glow::SHADER_IMAGE_ACCESS_BARRIER_BIT
        | glow::SHADER_STORAGE_BARRIER_BIT
        | glow::TEXTURE_FETCH_BARRIER_BIT
        | glow::FRAMEBUFFER_BARRIER_BIT;
    // SAFETY: the context is current, and has run a compute shader.
    unsafe { gl.memory_barrier(readers) }
}
