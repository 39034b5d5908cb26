//! A few bodies that stand in for the many of a cell.
//!
//! Expansions need Newton's law, so they cannot act within the softening. But there the force is smooth
//! on the scale of the kernel's reach, and a smaller cell acts like any bodies with its mass, centre and
//! second moments. Four at the corners of a tetrahedron have those, and the pair kernel takes them.

use std::ops::Range;

use orrery_core::Vector3;
use rayon::prelude::*;

use super::{
    super::points::{Point, PointArrays, Points},
    resize_in_parallel,
    tree::Cell,
};
use crate::ranks::{Routes, consecutive};

/// The most different softenings in a cell that has stand-ins. Each gets its own four.
const MAX_SOFTENINGS: usize = 4;
/// How many cells a thread takes at a time.
const CELLS_A_TASK: usize = 512;

#[derive(Default)]
pub struct StandIns {
    points: PointArrays,
    /// Those of each cell, unless no cell has any.
    ranges: Vec<Range<u32>>,
}

impl StandIns {
    /// Finds them for the `cells` of a tree of these `bodies`.
    pub fn build(&mut self, cells: &[Cell], bodies: Points<'_>) {
        self.ranges.clear();
        if !cells.par_iter().with_min_len(16 * CELLS_A_TASK).any(is_candidate) {
            return self.points.concat(&[]);
        }
        resize_in_parallel(&mut self.ranges, cells.len());
        let tasks = cells.par_chunks(CELLS_A_TASK).zip(self.ranges.par_chunks_mut(CELLS_A_TASK));
        let pieces = tasks.map(|(cells, ranges)| {
            let mut piece = Vec::new();
            for (cell, range) in cells.iter().zip(ranges).filter(|(cell, _)| is_candidate(cell)) {
                let start = piece.len();
                if !condense(cell, bodies, &mut piece) {
                    piece.truncate(start);
                }
                *range = start as u32..piece.len() as u32;
            }
            piece
        });
        let pieces: Vec<Vec<Point>> = pieces.collect();
        let mut offset = 0;
        for (ranges, piece) in self.ranges.chunks_mut(CELLS_A_TASK).zip(&pieces) {
            ranges.iter_mut().for_each(|range| *range = range.start + offset..range.end + offset);
            offset += piece.len() as u32;
        }
        self.points.concat(&pieces);
    }

    /// Takes those that arrive by the `routes`, along which the `own` leave. They are for cells that
    /// have these `counts` of them.
    pub fn receive(
        &mut self,
        routes: &Routes<'_>,
        own: &Self,
        counts: impl Iterator<Item = usize>,
    ) {
        self.points.receive(routes, own.points());
        self.ranges.clear();
        if routes.len() > 0 {
            self.ranges.extend(consecutive(counts).map(|it| it.start as u32..it.end as u32));
        }
    }

    pub fn points(&self) -> Points<'_> {
        self.points.points()
    }

    /// The stand-ins of a cell, if it has any.
    #[inline(always)]
    pub fn of(&self, cell: u32) -> Option<Range<u32>> {
        self.ranges.get(cell as usize).filter(|range| !Range::is_empty(range)).cloned()
    }
}

/// Whether a cell is small enough to act within the softening, and full enough for that to pay.
fn is_candidate(cell: &Cell) -> bool {
    cell.len() >= 20 && cell.spread < 0.3 * cell.reach[1]
}

/// Adds a cell's stand-ins to `out`. False if there would be too many.
fn condense(cell: &Cell, bodies: Points<'_>, out: &mut Vec<Point>) -> bool {
    let (masses, softenings) = (&bodies.masses[cell.points()], &bodies.softenings[cell.points()]);
    let mut softening = softenings.iter().copied().fold(f64::INFINITY, f64::min);
    for _ in 0..MAX_SOFTENINGS.min(cell.len() / 8) {
        let (mut moments, mut next) = (Moments::default(), f64::INFINITY);
        let positions = bodies.positions.slice(cell.points()).iter();
        for (position, (&mass, &own)) in positions.zip(masses.iter().zip(softenings)) {
            moments.add(position - cell.centre, mass * f64::from(u8::from(own == softening)));
            next = std::hint::select_unpredictable((own > softening) & (own < next), own, next);
        }
        // Tetrahedra point either way at random, or their errors would add up.
        let way = if cell.start.wrapping_add(cell.end).wrapping_mul(0x9E37_79B9) >> 31 == 0 {
            1.0
        } else {
            -1.0
        };
        let mass = moments.mass / 4.0;
        out.extend(moments.corners(way).map(|at| Point {
            position: cell.centre + at,
            mass,
            softening,
        }));
        if next == f64::INFINITY {
            return true;
        }
        softening = next;
    }
    false
}

#[derive(Default)]
struct Moments {
    mass: f64,
    first: Vector3<f64>,
    /// xx, yy and zz.
    squares: Vector3<f64>,
    /// xy, yz and zx.
    products: Vector3<f64>,
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, at: Vector3<f64>, mass: f64) {
        let weighted = at * mass;
        self.mass += mass;
        self.first += weighted;
        self.squares += weighted.component_mul(&at);
        self.products += weighted.component_mul(&at.yzx());
    }

    /// Four places whose mean and covariance are those of the mass.
    fn corners(&self, way: f64) -> [Vector3<f64>; 4] {
        let mean = self.first / self.mass;
        let [xx, yy, zz] = (self.squares / self.mass - mean.component_mul(&mean)).into();
        let [xy, yz, zx] = (self.products / self.mass - mean.component_mul(&mean.yzx())).into();
        // Cholesky's factor. The slight blur keeps rounding from spoiling it for a flat or straight cell.
        let blur = 1e-10 * self.squares.sum() / self.mass + f64::MIN_POSITIVE;
        let root = |square: f64| (square + blur).max(blur).sqrt();
        let a = Vector3::new(root(xx), xy / root(xx), zx / root(xx));
        let b = root(yy - a.y * a.y);
        let b = Vector3::new(0.0, b, (yz - a.y * a.z) / b);
        let c = Vector3::new(0.0, 0.0, root(zz - a.z * a.z - b.z * b.z));
        [a + b + c, a - b - c, b - a - c, c - a - b].map(|corner| mean + corner * way)
    }
}
