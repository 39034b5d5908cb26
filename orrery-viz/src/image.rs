//! Pixels in the computer's memory.

use std::{fmt, str::FromStr};

use crate::{RenderError, error::require};

/// The width and height of a picture in pixels, written as `1920x1080`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The pixels in a row.
    pub width: u32,
    /// The pixels in a column.
    pub height: u32,
}

impl Size {
    /// The size with these sides.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The width over the height.
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// Refuses a size that has no pixels, or a side of more than `longest`.
    pub fn check(self, longest: u32) -> Result<(), RenderError> {
        require("the number of pixels", self.area() as f64, self.area() > 0, "positive")?;
        let fits = self.width.max(self.height) <= longest;
        fits.then_some(()).ok_or(RenderError::TooLarge(self, longest))
    }

    /// The width, then the height.
    pub(crate) fn sides(self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The size that covers this one with pixels twice as large.
    pub(crate) fn halved(self) -> Self {
        Self::new(self.width.div_ceil(2), self.height.div_ceil(2))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Text that is no [`Size`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a size; write the width and height in pixels, such as 1920x1080")]
pub struct SizeError(String);

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let side = |digits: &str| digits.trim().parse().ok().filter(|&pixels| pixels > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .ok_or_else(|| SizeError(text.to_owned()))
    }
}

/// A rectangle of a picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The pixels to its left.
    pub x: u32,
    /// The pixels above it.
    pub y: u32,
    /// Its width and height.
    pub size: Size,
}

impl Tile {
    /// All of a picture.
    pub const fn whole(size: Size) -> Self {
        Self { x: 0, y: 0, size }
    }

    /// Its lower left corner in a `picture` that holds it, counted from the lower left as OpenGL does.
    pub(crate) fn corner_in(self, picture: Size) -> [i32; 2] {
        [self.x as i32, (picture.height - self.y - self.size.height) as i32]
    }

    /// The same corner, in pixels from the middle of the picture.
    pub(crate) fn corner_from_middle(self, picture: Size) -> [f32; 2] {
        let (corner, sides) = (self.corner_in(picture), picture.sides());
        [0, 1].map(|axis| corner[axis] as f32 - sides[axis] as f32 / 2.0)
    }
}

/// A picture: 8-bit sRGB with alpha by default, or the [`Colour`](crate::Colour) summed in each pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<Pixel = [u8; 4]> {
    size: Size,
    pixels: Vec<Pixel>,
}

impl<Pixel: Copy> Image<Pixel> {
    /// The picture with these pixels, row by row from the top left, if they fill `size` exactly.
    pub fn new(size: Size, pixels: Vec<Pixel>) -> Option<Self> {
        (pixels.len() == size.area()).then_some(Self { size, pixels })
    }

    pub(crate) fn from_top_down(size: Size, pixels: Vec<Pixel>) -> Self {
        Self { size, pixels }
    }

    /// Takes pixels as OpenGL gives them, from the bottom row up.
    #[cfg(any(feature = "headless", feature = "viewer"))]
    pub(crate) fn from_bottom_up(size: Size, mut pixels: Vec<Pixel>) -> Self {
        let mut rows = pixels.chunks_exact_mut(size.width as usize);
        while let (Some(low), Some(high)) = (rows.next(), rows.next_back()) {
            low.swap_with_slice(high);
        }
        Self { size, pixels }
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Every pixel, row by row from the top left.
    pub fn pixels(&self) -> &[Pixel] {
        &self.pixels
    }

    /// The same, to keep.
    pub fn into_pixels(self) -> Vec<Pixel> {
        self.pixels
    }

    /// The pixel `x` from the left and `y` from the top. Like a slice, panics if there is none.
    pub fn at(&self, x: u32, y: u32) -> Pixel {
        let width = self.size.width as usize;
        self.pixels[y as usize * width..][..width][x as usize]
    }
}
