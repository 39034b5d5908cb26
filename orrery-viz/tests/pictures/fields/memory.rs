//! A driver that runs out of memory.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{
    cell::{Cell, RefCell},
    ffi::c_void,
    mem::transmute,
};

use orrery_viz::{
    DepositPath, Headless, PointRenderer, RenderError, Size,
    fields::{Code, Moment},
};

use super::{above, sky_of, state::COUNTER};
use crate::{plain, total_red, with_compute};

type Entry = *const c_void;
type BufferData = extern "system" fn(u32, isize, Entry, u32);
type TexStorage = extern "system" fn(u32, i32, u32, i32, i32, i32);
type GetError = extern "system" fn() -> u32;
type LinkProgram = extern "system" fn(u32);

thread_local! {
    /// The real driver's entry points for those four.
    static REAL: Cell<Option<(BufferData, TexStorage, GetError, LinkProgram)>> = const { Cell::new(None) };
    pub static ALLOCATIONS_LEFT: Cell<u32> = const { Cell::new(0) };
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
    /// `l` for each program that is linked, and `a` for each allocation.
    pub static CALLS: RefCell<String> = const { RefCell::new(String::new()) };
}

fn allocate(really: impl FnOnce()) {
    CALLS.with_borrow_mut(|calls| calls.push('a'));
    let Some(left) = ALLOCATIONS_LEFT.get().checked_sub(1) else { return HAS_FAILED.set(true) };
    ALLOCATIONS_LEFT.set(left);
    really();
}

extern "system" fn buffer_data(target: u32, size: isize, data: Entry, usage: u32) {
    allocate(|| REAL.get().unwrap().0(target, size, data, usage));
}

extern "system" fn tex_storage(target: u32, levels: i32, format: u32, x: i32, y: i32, z: i32) {
    allocate(|| REAL.get().unwrap().1(target, levels, format, x, y, z));
}

extern "system" fn get_error() -> u32 {
    let real = REAL.get().unwrap().2();
    if HAS_FAILED.take() { glow::OUT_OF_MEMORY } else { real }
}

extern "system" fn link_program(program: u32) {
    CALLS.with_borrow_mut(|calls| calls.push('l'));
    REAL.get().unwrap().3(program);
}

/// A renderer in the `host`'s context, which has room for so many buffers and counters.
pub fn short_of_memory(host: &Headless, allocations: u32) -> PointRenderer {
    ALLOCATIONS_LEFT.set(allocations);
    let real = |name| host.entry_point(name);
    // SAFETY: the context is current throughout, and each function has the type that OpenGL gives it.
    unsafe {
        REAL.set(Some((
            transmute::<Entry, BufferData>(real("glBufferData")),
            transmute::<Entry, TexStorage>(real("glTexStorage3D")),
            transmute::<Entry, GetError>(real("glGetError")),
            transmute::<Entry, LinkProgram>(real("glLinkProgram")),
        )));
        let loader = |name: &str| match name {
            "glBufferData" => buffer_data as Entry,
            "glTexStorage3D" => tex_storage as Entry,
            "glGetError" => get_error as Entry,
            "glLinkProgram" => link_program as Entry,
            name => host.entry_point(name),
        };
        PointRenderer::with_path(loader, DepositPath::Compute).unwrap()
    }
}

#[test]
fn code_compiles_before_memory_is_taken_and_a_failed_allocation_spares_the_old_state() {
    let host = with_compute();
    let mut renderer = short_of_memory(&host, 3);
    let mut frames_of = |glsl, count| {
        let moment = Moment { count: Some(count), ..Moment::new(0.0, above()) };
        let sample = sky_of(Code::new(glsl).with_state(), &[]).sample(&moment);
        let light = renderer.measure(&sample, &above(), &plain(), Size::new(8, 8));
        light.map(|light| total_red(&light).round())
    };
    assert!(matches!(frames_of("nonsense", 100), Err(RenderError::Driver(_))));
    assert_eq!(ALLOCATIONS_LEFT.get(), 3);
    assert_eq!(frames_of(COUNTER, 100), Ok(1.0));
    assert_eq!(frames_of(COUNTER, u32::MAX), Err(RenderError::OutOfMemory));
    assert_eq!(frames_of(COUNTER, 100), Ok(2.0));
}
