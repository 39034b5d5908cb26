//! Writes a frame's captions over its pixels.

use std::{ops::Range, sync::LazyLock};

use ab_glyph::{Font, FontRef, OutlinedGlyph, Rect, ScaleFont, point};

use super::{Captions, ColourBar, Label};
use crate::Size;

static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is sound")
});

const INK: [f32; 3] = [0.84, 0.86, 0.9];
/// The height of the letters as a share of the picture's, and in pixels the least that can be read.
const LETTER_SHARE: f32 = 0.026;
const LEAST_LETTER: f32 = 13.0;
/// The height of a capital, and the breadth of the rim round a name, in heights of the letters.
const CAPITAL: f32 = 0.65;
const RIM: f32 = 0.06;
const RIM_OPACITY: f32 = 0.5;
/// How many times taller the letters of a title are.
const TITLE: f32 = 1.6;
/// The most letters of a name that are shown.
const LONGEST_NAME: usize = 40;

enum Mark {
    Glyph(OutlinedGlyph),
    Block(Rect),
}

/// Captions laid out on a picture: each mark with its sRGB ink and its opacity.
pub struct Lettering {
    marks: Vec<(Mark, [f32; 3], f32)>,
    width: usize,
    /// The height of the letters, in which all else is measured.
    em: f32,
}

impl Lettering {
    /// Lays `captions` out on a picture of this `size`.
    pub fn new(captions: &Captions, size: Size) -> Self {
        let [width, height] = [size.width, size.height].map(|side| side as f32);
        let em = (LETTER_SHARE * height.min(width)).max(LEAST_LETTER);
        let mut page = Self { marks: Vec::new(), width: size.width as usize, em };
        let (margin, foot) = (1.6 * em, height - 1.6 * em);
        page.name(&captions.labels, [width, height]);
        let mut top = margin;
        if let Some(title) = &captions.title {
            top = page.head(title, margin, width - 2.0 * margin);
        }
        if let Some(clock) = &captions.clock {
            page.write(clock, [margin, top + 0.7 * em], 0.0, INK, 1.0);
        }
        if let Some(bar) = &captions.scale_bar {
            let length = bar.share as f32 * width;
            page.fill([margin, foot], [length, (0.07 * em).max(1.0)], INK);
            page.write(&bar.text, [margin + length / 2.0, foot - 0.45 * em], 0.5, INK, 1.0);
        }
        if let Some(bar) = &captions.colour_bar {
            let length = (14.0 * em).min(0.45 * width);
            page.legend(bar, [width - margin - 0.5 * em - length, foot - 1.2 * em], length);
        }
        page
    }

    /// Writes a `title` in the top left corner, in letters that fit the `room`. Gives the height below it.
    fn head(&mut self, title: &str, margin: f32, room: f32) -> f32 {
        let (usual, mut top) = (self.em, margin);
        let longest = title.lines().map(|line| self.length(line)).fold(0.0, f32::max);
        self.em *= TITLE.min(room.max(1.0) / longest);
        for line in title.lines() {
            self.write_rimmed(line, [margin, top + 0.7 * self.em], 0.0, INK, 1.0);
            top += 1.25 * self.em;
        }
        self.em = usual;
        top
    }

    /// A name fades as it nears that of a heavier body, so that in a film none pops in or out.
    fn name(&mut self, labels: &[Label], [picture_width, picture_height]: [f32; 2]) {
        let mut taken: Vec<([f32; 2], f32)> = Vec::new();
        for Label { text, place: [x, y], lean: [right, up], radius, colour } in labels {
            let ellipsis = text.chars().nth(LONGEST_NAME).map(|_| '…');
            let text = String::from_iter(text.chars().take(LONGEST_NAME).chain(ellipsis));
            let (half, offset) = (self.length(&text) / 2.0, 0.7 * radius + 0.2 * self.em);
            let across = (x + right * (offset + half)).min(picture_width - half).max(half);
            let baseline = y - up * offset + (1.0 - up) * CAPITAL * self.em / 2.0;
            let middle = [across, baseline.min(picture_height - 0.3 * self.em).max(self.em)];
            let gap = |(other, reach): &([f32; 2], f32)| {
                let across = (middle[0] - other[0]).abs() - half - reach;
                across.max((middle[1] - other[1]).abs() - 0.7 * self.em)
            };
            let opacity =
                (taken.iter().map(gap).fold(f32::MAX, f32::min) / (0.3 * self.em)).min(1.0);
            if opacity > 0.0 {
                let peak = colour.channels().into_iter().fold(f32::MIN_POSITIVE, f32::max);
                let ink = colour.channels().map(|light| 0.55 + 0.4 * light / peak);
                self.write_rimmed(&text, middle, 0.5, ink, opacity);
                taken.push((middle, half));
            }
        }
    }

    fn legend(&mut self, bar: &ColourBar, [left, top]: [f32; 2], length: f32) {
        let (em, left, top) = (self.em, left.round(), top.round());
        for column in 0..length as usize {
            let ink = bar.map.srgb((column as f64 + 0.5) / f64::from(length));
            self.fill([left + column as f32, top], [1.0, (0.45 * em).round()], ink);
        }
        self.write(&bar.title, [left + length / 2.0, top - 0.45 * em], 0.5, INK, 1.0);
        for (share, text) in &bar.ticks {
            let x = left + *share as f32 * length;
            self.fill([x.floor(), top + 0.45 * em], [(0.05 * em).max(1.0), 0.2 * em], INK);
            self.write(text, [x, top + 1.55 * em], 0.5, INK, 1.0);
        }
    }

    fn length(&self, text: &str) -> f32 {
        let font = FONT.as_scaled(self.em);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// Writes `text` on a baseline, with the `anchor` share of its length to the left of `x`.
    fn write(&mut self, text: &str, [x, y]: [f32; 2], anchor: f32, ink: [f32; 3], opacity: f32) {
        let (font, mut x) = (FONT.as_scaled(self.em), x - anchor * self.length(text));
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            let outline = FONT.outline_glyph(id.with_scale_and_position(self.em, point(x, y)));
            self.marks.extend(outline.map(|outline| (Mark::Glyph(outline), ink, opacity)));
            x += font.h_advance(id);
        }
    }

    /// The same with a dark rim, which keeps it legible over bright light.
    fn write_rimmed(&mut self, text: &str, at: [f32; 2], anchor: f32, ink: [f32; 3], opacity: f32) {
        for corner in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
            let shifted = [0, 1].map(|axis| at[axis] + RIM * self.em * corner[axis]);
            self.write(text, shifted, anchor, [0.0; 3], RIM_OPACITY * opacity);
        }
        self.write(text, at, anchor, ink, opacity);
    }

    fn fill(&mut self, [x, y]: [f32; 2], [width, height]: [f32; 2], ink: [f32; 3]) {
        let (x, y) = (x.round(), y.round());
        let block = Rect { min: point(x, y), max: point(x + width, y + height) };
        self.marks.push((Mark::Block(block), ink, 1.0));
    }

    /// Gives `cover` each pixel within these `rows` that a mark touches: its column and row, the ink's
    /// sRGB levels from 0 to 1, and the share of it that is covered.
    pub fn ink(&self, rows: Range<u32>, mut cover: impl FnMut([usize; 2], [f32; 3], f32)) {
        let (columns, rows) = (0.0..self.width as f32, rows.start as f32..rows.end as f32);
        for (mark, ink, opacity) in &self.marks {
            let mut dot = |x: f32, y: f32, share: f32| {
                if columns.contains(&x) && rows.contains(&y) {
                    cover([x as usize, y as usize], *ink, share.min(1.0) * opacity);
                }
            };
            match mark {
                Mark::Glyph(glyph) => {
                    let corner = glyph.px_bounds().min;
                    glyph.draw(|x, y, share| dot(corner.x + x as f32, corner.y + y as f32, share));
                }
                Mark::Block(Rect { min, max }) => {
                    let along = |from: f32, to: f32| {
                        (from as i32..to.ceil() as i32)
                            .map(move |at| (at as f32, (to - at as f32).min(1.0)))
                    };
                    for (y, tall) in along(min.y, max.y) {
                        along(min.x, max.x).for_each(|(x, wide)| dot(x, y, wide * tall));
                    }
                }
            }
        }
    }
}
