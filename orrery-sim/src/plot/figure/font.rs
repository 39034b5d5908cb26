//! The typeface, which is built into the program so that no machine needs one.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};

/// What an SVG viewer is asked for. The others are no wider than the first, so labels still fit.
pub const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("the built-in font is sound"))
});

pub fn face(is_bold: bool) -> &'static FontRef<'static> {
    &FACES[usize::from(is_bold)]
}

/// The side of the square in which a face's outlines and advances are given.
pub fn em(face: &FontRef<'_>) -> f32 {
    face.units_per_em().expect("the built-in font is sound")
}

/// Each glyph of `text`, and its advance.
pub fn glyphs<'a>(
    face: &'a FontRef<'_>,
    text: &'a str,
) -> impl Iterator<Item = (GlyphId, f32)> + 'a {
    text.chars().map(|c| face.glyph_id(c)).map(|glyph| (glyph, face.h_advance_unscaled(glyph)))
}

/// The width of regular `text` of this `size`.
pub fn width(text: &str, size: f64) -> f64 {
    let advance: f32 = glyphs(face(false), text).map(|(_, advance)| advance).sum();
    f64::from(advance / em(face(false))) * size
}

/// `text`, cut to `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
