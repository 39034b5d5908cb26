//! The layout of the atlas: a tile of the picture, and beside it the same at a half, a quarter and so on.
//!
//! Every level's grid has a corner at the middle of the whole picture, and each level reaches as far
//! beyond the tile as the finer ones need. So a tile is exactly a crop of its picture.

use crate::{PointRenderer, Size, Tile};

/// Enough for the coarsest level's pixel to be twice as wide as the largest picture.
pub const MAX_LEVELS: usize = PointRenderer::MAX_POSTER_SIDE.ilog2() as usize + 2;

/// The pixels that the finest level has beyond the tile, for its blur.
pub(super) const BORDER: u32 = 1;

#[derive(Clone, Copy)]
pub struct Level {
    /// Its lower left corner, in its own pixels from the middle of the picture.
    pub corner: [i32; 2],
    /// Where that is in the atlas.
    pub place: [i32; 2],
    /// It does not depend on where the tile is.
    pub size: Size,
}

impl Level {
    /// The levels of a tile, from the finest.
    pub fn all(picture: Size, tile: Tile) -> Vec<Self> {
        let (corner, sides) = (tile.corner_in(picture), picture.sides());
        let finest = Self {
            corner: [0, 1].map(|axis| corner[axis] - (sides[axis] / 2 + BORDER) as i32),
            place: [0, 0],
            size: Size::new(tile.size.width + 2 * BORDER, tile.size.height + 2 * BORDER),
        };
        let count = picture.width.max(picture.height).next_power_of_two().ilog2() as usize + 2;
        std::iter::successors(Some(finest), |level| Some(level.coarser())).take(count).collect()
    }

    /// Interpolation needs a pixel more on each side, and the blur before it another.
    fn coarser(&self) -> Self {
        let [left, _, right, top] = self.bounds();
        Self {
            corner: self.corner.map(|edge| (edge - 1).div_euclid(2) - 1),
            place: if left == 0 { [right, 0] } else { [left, top] },
            size: Size::new(self.size.width / 2 + 4, self.size.height / 2 + 4),
        }
    }

    /// Its left, bottom, right and top edges in the atlas.
    pub fn bounds(&self) -> [i32; 4] {
        let [x, y] = self.place;
        [x, y, x + self.size.width as i32, y + self.size.height as i32]
    }

    /// The size of the atlas that holds `levels`.
    pub fn atlas(levels: &[Self]) -> Size {
        let furthest =
            |edge: usize| levels.iter().map(|level| level.bounds()[edge]).fold(0, i32::max) as u32;
        Size::new(furthest(2), furthest(3))
    }
}
