//! A page as PNG.

use std::io::{Error, Result, Write};

use ab_glyph::{Font, OutlineCurve};
use tiny_skia::{
    Color, FillRule, FilterQuality, IntSize, LineCap, LineJoin, Paint, PathBuilder, Pattern,
    Pixmap, Rect, SpreadMode, Stroke, StrokeDash, Transform,
};

use super::{
    Anchor, Colour, Mark, Page, Pen, SIGNATURE, Text, font,
    mark::{Image, Point},
};

/// The file's pixels to each of the page's.
const ZOOM: f32 = 1.5;
const ZOOMED: Transform = Transform { sx: ZOOM, kx: 0.0, ky: 0.0, sy: ZOOM, tx: 0.0, ty: 0.0 };
/// The points that are stroked at a time. The cost of one stroke grows faster than its length.
const PIECE: usize = 64;

impl Page {
    pub fn write_png(&self, out: &mut impl Write) -> Result<()> {
        let size @ [width, height] = self.size.map(|side| (side as f32 * ZOOM) as u32);
        let mut canvas = Pixmap::new(width, height).ok_or_else(|| Error::other("no page"))?;
        canvas.fill(Color::WHITE);
        for mark in &self.marks {
            // There is nothing to draw where a path is empty, as that of a space is.
            let _ = match mark {
                Mark::Stroke(pen, runs) => {
                    runs.iter().try_for_each(|run| stroke(&mut canvas, pen, run))
                }
                Mark::Text(text) => write(&mut canvas, text),
                Mark::Image(image, corner, size) => stretch(&mut canvas, image, *corner, *size),
            };
        }
        let pixels = canvas.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        Image { size, pixels: pixels.collect() }.write_png(out)
    }
}

impl Image {
    pub(super) fn write_png(&self, out: &mut impl Write) -> Result<()> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.add_text_chunk("Software".into(), SIGNATURE.into())?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn stroke(canvas: &mut Pixmap, pen: &Pen, run: &[Point]) -> Option<()> {
    let dash = pen.dashes().and_then(|dashes| StrokeDash::new(dashes.into(), 0.0));
    let piece = if dash.is_some() { run.len() } else { PIECE };
    let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
    let stroke = Stroke { width: pen.width as f32, line_cap, line_join, dash, ..Stroke::default() };
    for start in (0..run.len()).step_by(piece) {
        let mut path = PathBuilder::new();
        path.move_to(run[start][0] as f32, run[start][1] as f32);
        run[start..].iter().take(piece + 1).for_each(|&[x, y]| path.line_to(x as f32, y as f32));
        canvas.stroke_path(&path.finish()?, &paint(pen.colour), &stroke, ZOOMED, None);
    }
    Some(())
}

fn stretch(canvas: &mut Pixmap, image: &Image, corner: Point, size: [f64; 2]) -> Option<()> {
    let bytes = image.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]);
    let source =
        Pixmap::from_vec(bytes.collect(), IntSize::from_wh(image.size[0], image.size[1])?)?;
    let [[x, y], [width, height]] = [corner, size].map(|pair| pair.map(|value| value as f32));
    let scale =
        Transform::from_scale(width / source.width() as f32, height / source.height() as f32);
    let place = scale.post_translate(x, y);
    let shader =
        Pattern::new(source.as_ref(), SpreadMode::Pad, FilterQuality::Bilinear, 1.0, place);
    let paint = Paint { shader, ..Paint::default() };
    canvas.fill_rect(Rect::from_xywh(x, y, width, height)?, &paint, ZOOMED, None);
    Some(())
}

fn write(canvas: &mut Pixmap, text: &Text) -> Option<()> {
    let face = font::face(text.is_bold);
    let (mut path, mut width) = (PathBuilder::new(), 0.0);
    for (glyph, advance) in font::glyphs(face, &text.text) {
        let curves = face.outline(glyph).into_iter().flat_map(|outline| outline.curves);
        curves.for_each(|curve| trace(&mut path, curve, width));
        width += advance;
    }
    let before = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => 0.5 * width,
        Anchor::End => width,
    };
    let scale = text.size as f32 / font::em(face);
    let place = Transform::from_translate(-before, 0.0)
        .post_scale(scale, -scale)
        .post_rotate(if text.is_turned { -90.0 } else { 0.0 })
        .post_translate(text.at[0] as f32, text.at[1] as f32)
        .post_concat(ZOOMED);
    canvas.fill_path(&path.finish()?, &paint(text.colour), FillRule::Winding, place, None);
    Some(())
}

/// Adds a `curve` of the glyph that starts at `left`. One that does not go on from the last opens a contour.
fn trace(path: &mut PathBuilder, curve: OutlineCurve, left: f32) {
    use OutlineCurve::{Cubic, Line, Quad};
    let (Line(from, _) | Quad(from, ..) | Cubic(from, ..)) = curve;
    if path.last_point().is_none_or(|last| (last.x, last.y) != (from.x + left, from.y)) {
        path.move_to(from.x + left, from.y);
    }
    match curve {
        Line(_, to) => path.line_to(to.x + left, to.y),
        Quad(_, a, to) => path.quad_to(a.x + left, a.y, to.x + left, to.y),
        Cubic(_, a, b, to) => path.cubic_to(a.x + left, a.y, b.x + left, b.y, to.x + left, to.y),
    }
}
