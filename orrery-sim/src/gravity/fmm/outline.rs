//! Where a rank's targets are and what errors they allow, from which the others judge what to send.
//!
//! Nothing depends on its being right but speed: a target that lacks a source finds that out itself.

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::{
    super::{
        pairs::MAX_TARGETS,
        points::Point,
        survey::{Bounds, Interval},
    },
    cutting::Cutting,
    forecast::Expected,
    group::Spheres,
    judge::Judge,
    tree::Cell,
    walk::Walk,
};
use crate::simd::{Lanes, MAX_LANES, Real, lanes, splat, with_simd};

/// How far a region's forces are taken to cancel at most. The few targets where they cancel further
/// would call for every body within their softening.
const MOST_CANCELLATION: f64 = 16.0;
/// The size of the target that a source is judged for, over its own. A point would leave no margin.
const MARGIN: f64 = 0.6;
/// A leaf with no more bodies than this takes less room with them than it saves.
const TINY: usize = 2;

/// A box round some targets, in working units.
#[derive(Clone, Copy)]
pub struct Region {
    bounds: Bounds,
    /// Of their softenings.
    reach: Interval,
    /// The strictest that is expected of any.
    expected: Expected,
}

impl Region {
    pub fn to_numbers(self) -> [f64; 11] {
        let Self { bounds: Bounds { low, high }, reach, expected } = self;
        let [a, b, c] = expected.to_numbers();
        [low.x, low.y, low.z, high.x, high.y, high.z, reach.low, reach.high, a, b, c]
    }

    fn from_numbers(&[x, y, z, u, v, w, low, high, a, b, c]: &[f64; 11]) -> Self {
        let bounds = Bounds { low: Vector3::new(x, y, z), high: Vector3::new(u, v, w) };
        Self { bounds, reach: Interval { low, high }, expected: Expected::from_numbers([a, b, c]) }
    }

    /// Whether it holds a cell at the edge of one of the `tops`, which have these `roots`.
    fn engulfs(&self, tops: &[Cell], roots: &[u32]) -> bool {
        roots.iter().any(|&own| {
            let cell = &tops[own as usize];
            let distance =
                (cell.centre.sup(&self.bounds.low).inf(&self.bounds.high) - cell.centre).norm();
            match cell.is_leaf() {
                true => distance == 0.0,
                false => distance < cell.radius.into() && self.engulfs(tops, &cell.children(own)),
            }
        })
    }
}

impl<T: Real, const P: usize, const LEN: usize> Walk<'_, T, P, LEN> {
    /// Regions with at `most` so many targets each, for those of the cell `own`. They keep clear of
    /// the other ranks' `tops`, and leave out the strays that are scattered among those.
    pub fn outline(&self, own: u32, most: usize, tops: (&[Cell], &[u32])) -> Vec<Region> {
        let cell = &self.cells[own as usize];
        let region = (cell.len() <= most || cell.is_leaf()).then(|| self.region(own));
        match region.filter(|region| !region.engulfs(tops.0, tops.1)) {
            Some(region) => vec![region],
            None if cell.is_leaf() => Vec::new(),
            None => {
                let [first, second] = cell.children(own);
                let (first, second) = rayon::join(
                    || self.outline(first, most, tops),
                    || self.outline(second, most, tops),
                );
                [first, second].concat()
            }
        }
    }

    fn region(&self, own: u32) -> Region {
        let cell = &self.cells[own as usize];
        let (mut bounds, mut points) = (Bounds::EMPTY, [Point::default(); MAX_TARGETS]);
        for first in cell.points().step_by(MAX_TARGETS) {
            let points = &mut points[..MAX_TARGETS.min(cell.end as usize - first)];
            (self.fetch)(first, points);
            let spots =
                points.iter().map(|point| Bounds { low: point.position, high: point.position });
            bounds = spots.fold(bounds, Bounds::join);
        }
        let cells = self.cells.iter().zip(self.expected).skip(own as usize);
        let leaves =
            cells.take_while(|(next, _)| next.start < cell.end).filter(|it| it.0.is_leaf());
        let (mut least, mut cancellation) = (None::<Expected>, 0.0);
        for (_, &expected) in leaves {
            least = Some(least.map_or(expected, |least| least.least(expected)));
            cancellation = f64::max(cancellation, expected.magnitudes / expected.acceleration);
        }
        let least = least.unwrap_or_default();
        let magnitudes = least.acceleration * cancellation.min(MOST_CANCELLATION);
        let [low, high] = cell.reach.map(f64::from);
        Region { bounds, reach: Interval { low, high }, expected: Expected { magnitudes, ..least } }
    }

    /// What of the sources is needed by targets in these `regions`.
    pub fn cutting(&self, regions: &[[f64; 11]]) -> Cutting {
        let regions = Vec::from_iter(regions.iter().map(Region::from_numbers));
        with_simd!(self.level, simd => self.cut(simd, &regions))
    }

    #[inline(always)]
    fn cut<S: Simd>(&self, simd: S, regions: &[Region]) -> Cutting {
        let mut panels = Vec::new();
        for regions in regions.chunks(Lanes::<T, S>::LEN) {
            panels.push(Panel::<T, S>::new(simd, self, regions));
        }
        // A bit stands for some panels that needed a cell's parent opened.
        let each = panels.len().div_ceil(64).max(1);
        let all = u64::MAX.unbounded_shr(64 - panels.len().div_ceil(each) as u32);
        Cutting::of(
            self.sources.cells,
            #[inline(always)]
            |index, of_parent| {
                let cell = &self.sources.cells[index as usize];
                if cell.len() <= TINY {
                    return of_parent & all;
                }
                let has_stand_ins = self.stand_ins.of(index).is_some();
                let (mut left, mut keen) = (of_parent & all, 0);
                while left != 0 {
                    let bit = left.trailing_zeros() as usize;
                    left &= left - 1;
                    for panel in panels[bit * each..].iter_mut().take(each) {
                        keen |= u64::from(!panel.accepts::<P>(simd, cell, has_stand_ins)) << bit;
                    }
                }
                keen
            },
        )
    }
}

/// A vector of regions.
struct Panel<T: Real, S: Simd> {
    judge: Judge<T, S>,
    /// For each axis, the low and the high end of each.
    ends: [[[f64; MAX_LANES]; 2]; 3],
}

impl<T: Real, S: Simd> Panel<T, S> {
    #[inline(always)]
    fn new<const P: usize, const LEN: usize>(
        simd: S,
        walk: &Walk<'_, T, P, LEN>,
        regions: &[Region],
    ) -> Self {
        let region = |lane: usize| &regions[lane.min(regions.len() - 1)];
        let (zero, one) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, 1.0));
        let reach = [
            lanes::<T, S>(simd, |lane| region(lane).reach.low),
            lanes::<T, S>(simd, |lane| region(lane).reach.high),
        ];
        let spheres = Spheres { origin: Vector3::zeros(), centres: [zero; 3], radii: zero, reach };
        let ends = std::array::from_fn(|axis| {
            let low = std::array::from_fn(|lane| region(lane).bounds.low[axis]);
            [low, std::array::from_fn(|lane| region(lane).bounds.high[axis])]
        });
        let expected = |lane| &region(lane).expected;
        Self {
            judge: Judge::new(simd, walk.budget, &Cell::default(), spheres, one, expected),
            ends,
        }
    }

    /// Whether a `source` may stay shut for a small cell at the nearest point of each region.
    #[inline(always)]
    fn accepts<const P: usize>(&mut self, simd: S, source: &Cell, has_stand_ins: bool) -> bool {
        let spheres = &mut self.judge.spheres;
        for (axis, [low, high]) in self.ends.iter().enumerate() {
            let at = source.centre[axis];
            spheres.centres[axis] = lanes::<T, S>(simd, |lane| {
                let (below, above) = (low[lane] - at, at - high[lane]);
                let apart = if below > above { below } else { above };
                if apart > 0.0 { apart } else { 0.0 }
            });
        }
        (spheres.origin, spheres.radii) =
            (source.centre, splat::<T, S>(simd, MARGIN * f64::from(source.radius)));
        let verdict = self.judge.judge::<P>(simd, source);
        let mut acceptable = verdict.acceptable;
        if has_stand_ins {
            acceptable |= self.judge.judge_stand_ins_anywhere(simd, source, &verdict).acceptable;
        }
        acceptable.count_ones() as usize == Lanes::<T, S>::LEN
    }
}
