//! A driver that runs out of memory.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{cell::Cell, ffi::c_void, mem, ptr};

use orrery_viz::{
    DepositPath, PointRenderer, RenderError, Size,
    fields::{Code, Moment},
};

use super::{above, sky_of, state::COUNTER};
use crate::{plain, total_red, with_compute};

type BufferData = extern "system" fn(u32, isize, *const c_void, u32);
type GetError = extern "system" fn() -> u32;

thread_local! {
    static DRIVER: Cell<[*const c_void; 2]> = const { Cell::new([ptr::null(); 2]) };
    static BUFFERS_LEFT: Cell<u32> = const { Cell::new(0) };
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

extern "system" fn buffer_data(target: u32, bytes: isize, data: *const c_void, usage: u32) {
    let Some(left) = BUFFERS_LEFT.get().checked_sub(1) else { return HAS_FAILED.set(true) };
    BUFFERS_LEFT.set(left);
    // SAFETY: it is the driver's `glBufferData`.
    unsafe {
        mem::transmute::<*const c_void, BufferData>(DRIVER.get()[0])(target, bytes, data, usage)
    }
}

extern "system" fn get_error() -> u32 {
    // SAFETY: it is the driver's `glGetError`.
    let real = unsafe { mem::transmute::<*const c_void, GetError>(DRIVER.get()[1]) };
    if HAS_FAILED.take() { glow::OUT_OF_MEMORY } else { real() }
}

#[test]
fn code_compiles_before_memory_is_taken_and_a_failed_allocation_spares_the_old_state() {
    let host = with_compute();
    DRIVER.set(["glBufferData", "glGetError"].map(|name| host.entry_point(name)));
    BUFFERS_LEFT.set(2);
    let loader = |name: &str| match name {
        "glBufferData" => buffer_data as *const c_void,
        "glGetError" => get_error as *const c_void,
        _ => host.entry_point(name),
    };
    // SAFETY: the host's context is current throughout.
    let mut renderer = unsafe { PointRenderer::with_path(loader, DepositPath::Compute) }.unwrap();
    let mut frames_of = |glsl, count| {
        let moment = Moment { count: Some(count), ..Moment::new(0.0, above()) };
        let sample = sky_of(Code::new(glsl).with_state(), &[]).sample(&moment);
        let light = renderer.measure(&sample, &above(), &plain(), Size::new(8, 8));
        light.map(|light| total_red(&light).round())
    };
    assert!(matches!(frames_of("nonsense", 100), Err(RenderError::Driver(_))));
    assert_eq!(BUFFERS_LEFT.get(), 2);
    assert_eq!(frames_of(COUNTER, 100), Ok(1.0));
    assert_eq!(frames_of(COUNTER, u32::MAX), Err(RenderError::OutOfMemory));
    assert_eq!(frames_of(COUNTER, 100), Ok(2.0));
}
