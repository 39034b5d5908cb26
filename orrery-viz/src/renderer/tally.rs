//! Chooses the quantum in which light, or dust, is counted.

use rayon::prelude::*;

use crate::{Points, Projection, points::Content};

/// How many points a thread looks at, at a time.
const BLOCK: usize = 1 << 14;
/// This many quanta in all leave room in 64 bits for perspective to brighten them 400 times.
const TOTAL_QUANTA: f64 = (1u64 << 54) as f64;
/// Points with over 2^32 quanta are slower to add. So the faintest of a crowd gets no more than this many,
/// or the second number if perspective may dim it.
const FAINTEST_QUANTA: [f64; 2] = [(1u64 << 20) as f64, (1u64 << 28) as f64];
const CROWD: usize = 1 << 16;
/// Painted specks that are fainter than this share of their mean have no say in the quantum.
const FAINTEST_PAINTED: f64 = 1.0 / 16.0;

/// What decides how some points are counted. Each is judged by its strongest channel.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    count: usize,
    pub total: f64,
    /// Of those that have any.
    faintest: f64,
    pub is_grey: bool,
}

impl Tally {
    pub const NONE: Self = Self { count: 0, total: 0.0, faintest: f64::INFINITY, is_grey: true };

    pub fn of(layer: &Points<'_>) -> Self {
        let tally = match layer.content {
            Content::Dust(dust) => Self::over(dust, |&dust| (dust, true)),
            Content::Light(lights) => Self::over(lights, |light| {
                let is_grey = light.red == light.green && light.red == light.blue;
                (light.red.max(light.green).max(light.blue).into(), is_grey)
            }),
        };
        let floor = layer.lift.map_or(0.0, |_| FAINTEST_PAINTED * tally.total / tally.count as f64);
        Self { faintest: tally.faintest.max(floor), ..tally }
    }

    fn over<T: Sync>(points: &[T], judge: impl Fn(&T) -> (f64, bool) + Sync) -> Self {
        let one = |(total, is_grey): (f64, bool)| Self {
            count: 1,
            total,
            faintest: if total > 0.0 { total } else { f64::INFINITY },
            is_grey,
        };
        let block = |block: &[T]| block.iter().map(&judge).map(one).fold(Self::NONE, Self::and);
        let blocks: Vec<_> = points.par_chunks(BLOCK).map(block).collect();
        blocks.into_iter().fold(Self::NONE, Self::and)
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            total: self.total + other.total,
            faintest: if other.faintest < self.faintest { other.faintest } else { self.faintest },
            is_grey: self.is_grey && other.is_grey,
        }
    }

    /// A power of two, so that dividing by it rounds nothing. The faintest point gets enough of it, if
    /// the total allows.
    pub fn quantum(self, projection: Projection) -> f64 {
        let enough = match projection {
            _ if self.count <= CROWD => TOTAL_QUANTA,
            Projection::Orthographic => FAINTEST_QUANTA[0],
            Projection::Perspective => FAINTEST_QUANTA[1],
        };
        let least = self.total.clamp(1e-290, f64::MAX) / TOTAL_QUANTA;
        least.log2().ceil().max((self.faintest / enough).log2().floor()).exp2()
    }
}
