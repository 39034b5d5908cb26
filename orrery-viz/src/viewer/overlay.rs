//! Lays captions over the window, with the very ink that an export has.

use std::collections::BTreeMap;

use egui::{
    ClippedPrimitive, Color32, ColorImage, Mesh, Rect, TextureId, TextureOptions, Vec2,
    epaint::{ImageDelta, Primitive},
    pos2,
};

use crate::{
    Size,
    sources::{Captions, Lettering},
};

/// Only the squares of this side that have ink in them are kept, so many to a row of the texture.
const SIDE: usize = 32;
const COLUMNS: usize = 32;
/// One that the panel never gets to.
const TEXTURE: TextureId = TextureId::User(u64::MAX);

/// The last captions, for a window of some size, and the squares that show them.
#[derive(Default)]
pub(super) struct Overlay(Option<(Captions, Size)>, Mesh);

impl Overlay {
    pub fn paint(&mut self, painter: &mut egui_glow::Painter, captions: Captions, size: Size) {
        if self.0.as_ref().is_none_or(|last| (&last.0, last.1) != (&captions, size)) {
            self.1 = letter(painter, &captions, size);
            self.0 = Some((captions, size));
        }
        if !self.1.is_empty() {
            let primitive = Primitive::Mesh(self.1.clone());
            let whole = ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive };
            painter.paint_primitives(size.sides(), 1.0, &[whole]);
        }
    }
}

fn letter(painter: &mut egui_glow::Painter, captions: &Captions, size: Size) -> Mesh {
    let mut squares = BTreeMap::new();
    Lettering::new(captions, size).ink(0..size.height, |[x, y], [red, green, blue], share| {
        let square =
            squares.entry([x / SIDE, y / SIDE]).or_insert_with(|| vec![[0.0; 4]; SIDE * SIDE]);
        let pixel: &mut [f32; 4] = &mut square[y % SIDE * SIDE + x % SIDE];
        for (level, ink) in pixel.iter_mut().zip([red, green, blue, 1.0]) {
            *level += share * (ink - *level);
        }
    });
    let sides = [COLUMNS * SIDE, squares.len().div_ceil(COLUMNS).max(1) * SIDE];
    let (mut image, mut mesh) =
        (ColorImage::filled(sides, Color32::TRANSPARENT), Mesh::with_texture(TEXTURE));
    let area = |[x, y]: [usize; 2]| {
        Rect::from_min_size(pos2(x as f32, y as f32) * SIDE as f32, Vec2::splat(SIDE as f32))
    };
    for (number, (place, square)) in squares.into_iter().enumerate() {
        let [column, row] = [number % COLUMNS, number / COLUMNS];
        for (index, pixel) in square.into_iter().enumerate() {
            let [red, green, blue, cover] = pixel.map(|level| (255.0 * level + 0.5) as u8);
            image[(column * SIDE + index % SIDE, row * SIDE + index / SIDE)] =
                Color32::from_rgba_premultiplied(red, green, blue, cover);
        }
        let Rect { min, max } = area([column, row]);
        let [min, max] = [min, max].map(|it| pos2(it.x / sides[0] as f32, it.y / sides[1] as f32));
        mesh.add_rect_with_uv(area(place), Rect { min, max }, Color32::WHITE);
    }
    painter.set_texture(TEXTURE, &ImageDelta::full(image, TextureOptions::NEAREST));
    mesh
}
