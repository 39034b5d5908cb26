//! The typeface, which is built into the program so that no machine needs one.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

/// What an SVG viewer is asked for. The others are no wider than the first, so labels still fit.
pub const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

static FACES: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in font is sound"))
});

pub fn face(is_bold: bool) -> &'static Face<'static> {
    &FACES[usize::from(is_bold)]
}

/// Each glyph of `text`, and its advance in the font's units.
pub fn glyphs<'a>(face: &'a Face<'_>, text: &'a str) -> impl Iterator<Item = (GlyphId, f32)> + 'a {
    let glyphs = text.chars().map(|c| face.glyph_index(c).unwrap_or_default());
    glyphs.map(|glyph| (glyph, f32::from(face.glyph_hor_advance(glyph).unwrap_or(0))))
}

/// The width of regular `text` of this `size`.
pub fn width(text: &str, size: f64) -> f64 {
    let advance: f32 = glyphs(face(false), text).map(|(_, advance)| advance).sum();
    f64::from(advance) * size / f64::from(face(false).units_per_em())
}

/// `text`, cut to `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
