//! The few things that a page is drawn with. Points are in pixels, from the top left.

pub type Colour = [u8; 3];
pub type Point = [f64; 2];

pub const INK: Colour = [33, 37, 48];
pub const MUTED: Colour = [104, 111, 126];
pub const RULE: Pen = Pen { colour: [196, 201, 210], width: 1.0, style: Style::Solid };
pub const GRID: Pen = Pen { colour: [234, 236, 241], ..RULE };

/// The colour of series number `index`.
pub fn colour(index: usize) -> Colour {
    const PALETTE: [Colour; 12] = [
        [36, 104, 196],
        [232, 126, 28],
        [20, 150, 128],
        [204, 56, 88],
        [128, 88, 192],
        [140, 92, 56],
        [64, 180, 224],
        [128, 164, 36],
        [224, 112, 184],
        [28, 52, 112],
        [204, 168, 24],
        [112, 124, 140],
    ];
    PALETTE[index % PALETTE.len()]
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Solid,
    Dashed,
    Dotted,
    /// A dot at each point, and no line.
    Dots,
}

/// How a line is drawn. Its ends and joints are round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub style: Style,
}

impl Pen {
    pub fn line(colour: Colour, style: Style) -> Self {
        Self { colour, width: if style == Style::Solid { 1.9 } else { 1.4 }, style }
    }

    pub fn dots(colour: Colour, width: f64) -> Self {
        Self { colour, width, style: Style::Dots }
    }

    /// The same pen, `share` of the way to white.
    pub fn faded(self, share: f64) -> Self {
        Self { colour: self.colour.map(|c| c + (f64::from(255 - c) * share) as u8), ..self }
    }

    /// The lengths of a dash and of a gap.
    pub fn dashes(&self) -> Option<[f32; 2]> {
        match self.style {
            Style::Dashed => Some([5.0, 4.5]),
            Style::Dotted => Some([0.6, 3.4]),
            Style::Solid | Style::Dots => None,
        }
    }
}

pub enum Mark {
    /// Runs of joined points. A run of one is a dot.
    Stroke(Pen, Vec<Vec<Point>>),
    Text(Text),
    /// An image, stretched from a corner to a size.
    Image(Image, Point, [f64; 2]),
}

/// Rows of pixels, from the top.
#[derive(Clone)]
pub struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<Colour>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Text {
    pub text: String,
    /// The point of the baseline that the anchor names.
    pub at: Point,
    pub size: f64,
    pub colour: Colour,
    pub anchor: Anchor,
    pub is_bold: bool,
    /// Whether it reads upward.
    pub is_turned: bool,
}

impl Text {
    pub fn new(text: &str, at: Point, size: f64, colour: Colour) -> Self {
        // XML has no way to hold these.
        let text =
            text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        Self { text, at, size, colour, anchor: Anchor::Start, is_bold: false, is_turned: false }
    }
}
