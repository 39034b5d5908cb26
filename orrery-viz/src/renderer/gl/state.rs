//! Borrows the caller's OpenGL state, and gives it back.

use std::num::NonZeroU32;

use glow::HasContext;

use super::{COUNTERS_IMAGE, Gl, INPUTS, POINTS_BINDING, TABLES, TARGET_IMAGE, has_compute};
use crate::Size;

/// What is off while the renderer works, unless a pass turns it on.
const SWITCHES: [u32; 10] = [
    glow::BLEND,
    glow::COLOR_LOGIC_OP,
    glow::CULL_FACE,
    glow::DEPTH_TEST,
    glow::DITHER,
    glow::FRAMEBUFFER_SRGB,
    glow::POLYGON_SMOOTH,
    glow::RASTERIZER_DISCARD,
    glow::SCISSOR_TEST,
    glow::STENCIL_TEST,
];

/// How pixels are read back and sent, with the defaults.
const PACKING: [(u32, i32); 10] = [
    (glow::PACK_ALIGNMENT, 4),
    (glow::PACK_ROW_LENGTH, 0),
    (glow::PACK_SKIP_PIXELS, 0),
    (glow::PACK_SKIP_ROWS, 0),
    (glow::PACK_SWAP_BYTES, 0),
    (glow::UNPACK_ALIGNMENT, 4),
    (glow::UNPACK_ROW_LENGTH, 0),
    (glow::UNPACK_SKIP_PIXELS, 0),
    (glow::UNPACK_SKIP_ROWS, 0),
    (glow::UNPACK_SWAP_BYTES, 0),
];

/// Where a buffer can be bound, and the name by which to ask which one is.
const BUFFERS: [(u32, u32); 3] = [
    (glow::ARRAY_BUFFER, glow::ARRAY_BUFFER_BINDING),
    (glow::PIXEL_PACK_BUFFER, glow::PIXEL_PACK_BUFFER_BINDING),
    (glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_UNPACK_BUFFER_BINDING),
];

/// The same for textures.
const TEXTURES: [(u32, u32); 2] = [
    (glow::TEXTURE_2D, glow::TEXTURE_BINDING_2D),
    (glow::TEXTURE_2D_ARRAY, glow::TEXTURE_BINDING_2D_ARRAY),
];

const IMAGE_UNITS: [u32; 2] = [TARGET_IMAGE, COUNTERS_IMAGE];

/// The bindings that only compute shaders use.
struct ComputeState {
    /// Texture, level, whether layered, layer, access and format.
    images: [[i32; 6]; IMAGE_UNITS.len()],
    /// Buffer, start and size. The size is 0 where all of a buffer is bound.
    points: [i64; 3],
    storage: Option<glow::Buffer>,
}

impl ComputeState {
    fn read(gl: &Gl) -> Self {
        let image = [
            glow::IMAGE_BINDING_NAME,
            glow::IMAGE_BINDING_LEVEL,
            glow::IMAGE_BINDING_LAYERED,
            glow::IMAGE_BINDING_LAYER,
            glow::IMAGE_BINDING_ACCESS,
            glow::IMAGE_BINDING_FORMAT,
        ];
        let range = [
            glow::SHADER_STORAGE_BUFFER_BINDING,
            glow::SHADER_STORAGE_BUFFER_START,
            glow::SHADER_STORAGE_BUFFER_SIZE,
        ];
        // SAFETY: the context is current and has compute shaders; each query gives one value.
        unsafe {
            Self {
                images: IMAGE_UNITS
                    .map(|unit| image.map(|name| gl.get_parameter_indexed_i32(name, unit))),
                points: range.map(|name| gl.get_parameter_indexed_i64(name, POINTS_BINDING)),
                storage: gl.get_parameter_buffer(glow::SHADER_STORAGE_BUFFER_BINDING),
            }
        }
    }

    fn apply(&self, gl: &Gl) {
        const STORAGE: u32 = glow::SHADER_STORAGE_BUFFER;
        // SAFETY: the context is current, and every object named was bound in it.
        unsafe {
            for (unit, [name, level, layered, layer, access, format]) in
                IMAGE_UNITS.into_iter().zip(self.images)
            {
                let texture = NonZeroU32::new(name as u32).map(glow::NativeTexture);
                let (access, format) = (access as u32, format as u32);
                gl.bind_image_texture(unit, texture, level, layered != 0, layer, access, format);
            }
            let [name, start, size] = self.points;
            let buffer = NonZeroU32::new(name as u32).map(glow::NativeBuffer);
            if size > 0 {
                gl.bind_buffer_range(STORAGE, POINTS_BINDING, buffer, start as i32, size as i32);
            } else {
                gl.bind_buffer_base(STORAGE, POINTS_BINDING, buffer);
            }
            gl.bind_buffer(STORAGE, self.storage);
        }
    }
}

/// All of the OpenGL state that the renderer changes.
#[derive(Default)]
struct State {
    switches: [bool; SWITCHES.len()],
    packing: [i32; PACKING.len()],
    buffers: [Option<glow::Buffer>; BUFFERS.len()],
    units:
        [([Option<glow::Texture>; TEXTURES.len()], Option<glow::Sampler>); INPUTS.len() + TABLES],
    active_unit: u32,
    draw_framebuffer: Option<glow::Framebuffer>,
    read_framebuffer: Option<glow::Framebuffer>,
    viewport: [i32; 4],
    program: Option<glow::Program>,
    vertex_array: Option<glow::VertexArray>,
    blend_factors: [u32; 4],
    blend_equations: [u32; 2],
    colour_mask: [bool; 4],
    polygon_mode: u32,
    compute: Option<ComputeState>,
}

impl State {
    /// What the passes start from.
    fn working() -> Self {
        Self {
            packing: PACKING.map(|(_, default)| default),
            active_unit: glow::TEXTURE0,
            blend_factors: [glow::ONE; 4],
            blend_equations: [glow::FUNC_ADD; 2],
            colour_mask: [true; 4],
            polygon_mode: glow::FILL,
            ..Self::default()
        }
    }

    fn read(gl: &Gl) -> Self {
        use glow::{BLEND_DST_ALPHA, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_SRC_RGB};
        // SAFETY: the context is current, and no query here gives more than four values.
        unsafe {
            let integers = |name| {
                let mut values = [0; 4];
                gl.get_parameter_i32_slice(name, &mut values);
                values
            };
            let number = |name| integers(name)[0] as u32;
            let object = |name| NonZeroU32::new(number(name));
            let active_unit = number(glow::ACTIVE_TEXTURE);
            let units = std::array::from_fn(|unit| {
                gl.active_texture(glow::TEXTURE0 + unit as u32);
                let textures = TEXTURES.map(|(_, name)| object(name).map(glow::NativeTexture));
                (textures, object(glow::SAMPLER_BINDING).map(glow::NativeSampler))
            });
            Self {
                switches: SWITCHES.map(|name| gl.is_enabled(name)),
                packing: PACKING.map(|(name, _)| integers(name)[0]),
                buffers: BUFFERS.map(|(_, name)| object(name).map(glow::NativeBuffer)),
                units,
                active_unit,
                draw_framebuffer: object(glow::DRAW_FRAMEBUFFER_BINDING)
                    .map(glow::NativeFramebuffer),
                read_framebuffer: object(glow::READ_FRAMEBUFFER_BINDING)
                    .map(glow::NativeFramebuffer),
                viewport: integers(glow::VIEWPORT),
                program: object(glow::CURRENT_PROGRAM).map(glow::NativeProgram),
                vertex_array: object(glow::VERTEX_ARRAY_BINDING).map(glow::NativeVertexArray),
                blend_factors: [BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA]
                    .map(number),
                blend_equations: [glow::BLEND_EQUATION_RGB, glow::BLEND_EQUATION_ALPHA].map(number),
                colour_mask: integers(glow::COLOR_WRITEMASK).map(|on| on != 0),
                polygon_mode: number(glow::POLYGON_MODE),
                compute: has_compute(gl).then(|| ComputeState::read(gl)),
            }
        }
    }

    fn apply(&self, gl: &Gl) {
        SWITCHES.into_iter().zip(self.switches).for_each(|(name, on)| switch(gl, name, on));
        // SAFETY: the context is current, and every object named was bound in it.
        unsafe {
            for ((name, _), value) in PACKING.into_iter().zip(self.packing) {
                gl.pixel_store_i32(name, value);
            }
            for ((place, _), buffer) in BUFFERS.into_iter().zip(self.buffers) {
                gl.bind_buffer(place, buffer);
            }
            for (unit, (textures, sampler)) in (0..).zip(self.units) {
                gl.active_texture(glow::TEXTURE0 + unit);
                for ((place, _), texture) in TEXTURES.into_iter().zip(textures) {
                    gl.bind_texture(place, texture);
                }
                gl.bind_sampler(unit, sampler);
            }
            gl.active_texture(self.active_unit);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, self.read_framebuffer);
            gl.use_program(self.program);
            gl.bind_vertex_array(self.vertex_array);
            let [source, destination, source_alpha, destination_alpha] = self.blend_factors;
            gl.blend_func_separate(source, destination, source_alpha, destination_alpha);
            gl.blend_equation_separate(self.blend_equations[0], self.blend_equations[1]);
            let [red, green, blue, alpha] = self.colour_mask;
            gl.color_mask(red, green, blue, alpha);
            gl.polygon_mode(glow::FRONT_AND_BACK, self.polygon_mode);
        }
        self.compute.iter().for_each(|compute| compute.apply(gl));
        self.bind_target(gl);
    }

    fn bind_target(&self, gl: &Gl) {
        let [x, y, width, height] = self.viewport;
        let scissors =
            SWITCHES.into_iter().zip(self.switches).any(|s| s == (glow::SCISSOR_TEST, true));
        switch(gl, glow::SCISSOR_TEST, scissors);
        // SAFETY: the context is current, and the framebuffer was bound in it.
        unsafe {
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, self.draw_framebuffer);
            gl.viewport(x, y, width, height);
        }
    }
}

pub(super) fn switch(gl: &Gl, name: u32, on: bool) {
    // SAFETY: the context is current.
    unsafe { if on { gl.enable(name) } else { gl.disable(name) } }
}

/// The caller's state, which is put back when this is dropped.
pub struct SavedState {
    gl: Gl,
    state: State,
}

impl SavedState {
    /// Saves the state, and replaces it with the one that the passes expect.
    pub fn take(gl: &Gl) -> Self {
        let state = State::read(gl);
        State::working().apply(gl);
        Self { gl: gl.clone(), state }
    }

    pub fn viewport_origin(&self) -> [i32; 2] {
        [self.state.viewport[0], self.state.viewport[1]]
    }

    pub fn viewport_size(&self) -> Size {
        Size::new(self.state.viewport[2] as u32, self.state.viewport[3] as u32)
    }

    /// Directs drawing to the caller's framebuffer, viewport and scissor box.
    pub fn bind_target(&self) {
        self.state.bind_target(&self.gl);
    }
}

impl Drop for SavedState {
    fn drop(&mut self) {
        self.state.apply(&self.gl);
    }
}
