//! The layout of the atlas: the frame at full size, and beside it at a half, a quarter and so on.
//!
//! A sprite goes to the level in which it is a few pixels wide, so that none costs more than that.

use crate::Size;

/// The pixels that each level has beyond the frame, which interpolation needs at the edges.
pub(super) const BORDER: u32 = 1;

/// Enough to halve the largest frame to one pixel.
pub(super) const MAX_LEVELS: usize = crate::PointRenderer::MAX_SIDE.ilog2() as usize + 1;

/// One level's place in the atlas, border included.
pub(super) struct Level {
    pub origin: [u32; 2],
    pub size: Size,
}

impl Level {
    /// The levels of a frame, from the finest.
    pub fn all(frame: Size) -> Vec<Self> {
        let halves =
            std::iter::successors(Some(frame), |size| (size.area() > 1).then(|| size.halved()));
        let mut next = [0, 0];
        let place = |(index, inner): (usize, Size)| {
            let size = Size::new(inner.width + 2 * BORDER, inner.height + 2 * BORDER);
            let origin = next;
            next = if index == 0 { [size.width, 0] } else { [origin[0], origin[1] + size.height] };
            Self { origin, size }
        };
        halves.enumerate().map(place).collect()
    }

    /// The left, bottom, right and top edges.
    pub fn bounds(&self) -> [u32; 4] {
        let [x, y] = self.origin;
        [x, y, x + self.size.width, y + self.size.height]
    }

    /// The size of the atlas that holds `levels`.
    pub fn atlas(levels: &[Self]) -> Size {
        let furthest =
            |edge: usize| levels.iter().map(|level| level.bounds()[edge]).fold(0, u32::max);
        Size::new(furthest(2), furthest(3))
    }
}
