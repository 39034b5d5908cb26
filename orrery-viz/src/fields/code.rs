//! A field's GLSL, and the numbers that it reads.

use std::{iter, sync::Arc};

use rayon::prelude::*;

use crate::Size;

/// Code in planes has three families of light, and then one of dust.
pub(crate) const FAMILIES: usize = 4;
/// The length of a row of a [`Table::list`].
const LIST_WIDTH: u32 = 1 << 12;

/// GLSL 3.30 that defines `Point light_of(uint id, int image)`. The manual's page on skies lists what
/// it may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub(crate) glsl: Arc<str>,
    pub(crate) images: u32,
    pub(crate) flocks: u32,
    pub(crate) has_dust: bool,
    pub(crate) has_state: bool,
    pub(crate) has_backdrop: bool,
    pub(crate) planes: Option<[u32; FAMILIES]>,
}

impl Code {
    /// One point of light for each identity.
    pub fn new(glsl: impl Into<Arc<str>>) -> Self {
        Self {
            glsl: glsl.into(),
            images: 1,
            flocks: 1,
            has_dust: false,
            has_state: false,
            has_backdrop: false,
            planes: None,
        }
    }

    /// Each identity is seen in up to this many places, from 1 to 16.
    pub fn images(self, images: u32) -> Self {
        Self { images: images.clamp(1, 16), ..self }
    }

    /// Identities that leave the same remainder by `flocks`, which is raised to a power of two, lie
    /// close together. They are then drawn together, which on a card is several times faster, and a
    /// share of them is taken from the first onward. It has no effect on code with state.
    pub fn in_flocks(self, flocks: u32) -> Self {
        Self { flocks: flocks.clamp(1, 1 << 20).next_power_of_two(), ..self }
    }

    /// It also defines `Point dust_of(uint id)`, whose red light is a cross section.
    pub fn with_dust(self) -> Self {
        Self { has_dust: true, ..self }
    }

    /// It also defines `uint advance(uint id, uint state)`, which a compute stage runs for every identity
    /// in every frame. The state is 0 at first, after a jump, and always on OpenGL 3.3, so the result
    /// must not depend on whether it was kept.
    pub fn with_state(self) -> Self {
        Self { has_state: true, ..self }
    }

    /// It also defines `vec3 backdrop(vec2 place)`: light for each unit of area, which no dust dims.
    pub fn with_backdrop(self) -> Self {
        Self { has_backdrop: true, ..self }
    }

    /// Where there are compute shaders it is summed in planes, and its families take turns to have these
    /// numbers of `blocks` of 256 identities. The turns must come round after a power of two. It defines:
    ///
    /// - `Point tracer_of(uint id, int family)`: red is its light, and green its chance of being behind dust.
    /// - `float fullest_pixel()`: more of one family's light than any pixel holds.
    /// - `vec3 developed(vec2 place, vec3 near, vec3 far, float depth, vec3 extinction)`: the colour of a
    ///   pixel, from each family's light on either side of dust of that optical depth.
    #[cfg(feature = "sources")]
    pub(super) fn in_planes(self, blocks: [u32; FAMILIES]) -> Self {
        Self { planes: Some(blocks), ..self }
    }
}

/// A value that a field's code reads, named after its type there.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names are GLSL's")]
pub enum Uniform {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Vec4([f32; 4]),
    /// An array of at least one.
    Vec4s(Vec<[f32; 4]>),
}

/// Numbers that never change. They are sent to the card once, and a clone shares them.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) size: Size,
    pub(crate) items: Arc<Vec<[f32; 4]>>,
}

impl Table {
    /// Items that the code reads with `item(table, index)`.
    pub fn list(mut items: Vec<[f32; 4]>) -> Self {
        let rows = items.len().div_ceil(LIST_WIDTH as usize).max(1);
        let size = Size::new(LIST_WIDTH, rows as u32);
        items.resize(size.area(), [0.0; 4]);
        Self { size, items: items.into() }
    }

    /// A texture, between whose items `textureLod` interpolates. `row` is given each row's share of the
    /// way from the first to the last. It is cut or filled to the width.
    pub fn of_rows(size: Size, row: impl Fn(f64) -> Vec<[f32; 4]> + Sync) -> Self {
        let size = Size::new(size.width.max(1), size.height.max(1));
        let rows = (0..size.height).into_par_iter().flat_map_iter(|index| {
            let items = row(f64::from(index) / f64::from((size.height - 1).max(1))).into_iter();
            items.chain(iter::repeat([0.0; 4])).take(size.width as usize)
        });
        Self { size, items: Arc::new(rows.collect()) }
    }
}
