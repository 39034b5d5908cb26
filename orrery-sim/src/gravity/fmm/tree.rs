//! A binary tree of points, each split halving a box along one axis.

use std::ops::Range;

use fearless_simd::Level;
use orrery_core::{Vector3, resize_for_overwrite};
use rayon::prelude::*;

use super::{
    super::{
        points::Selection,
        survey::{Bounds, CHUNK, SMALLEST_LENGTH, Scaling},
    },
    resize_in_parallel,
    sort::{Keys, sort},
};

/// The fewest points in a subtree whose halves are given to different threads.
pub const POINTS_A_TASK: usize = 4096;

/// A run of points that is a node of the tree. All lengths are in working units.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Cell {
    pub centre: Vector3<f64>,
    pub mass: f64,
    /// The distance from the centre to the farthest point, or a little more. It is never zero.
    pub radius: f32,
    /// The radius at which all the mass would bound the first neglected multipole just as the points do.
    pub spread: f32,
    /// The spread, less an allowance for how far the multipoles of a round cell cancel.
    pub effective_radius: f32,
    /// The least and the greatest reach of the points' softening kernels.
    pub reach: [f32; 2],
    pub start: u32,
    pub end: u32,
    /// How many cells further on the second child is. The first follows directly. 0 in a leaf.
    pub second_child: u32,
}

impl Cell {
    /// The points of another rank's cell, unless all are at hand. No cell has so many.
    pub const ELSEWHERE: Range<u32> = 0..u32::MAX;

    /// Whether it is another rank's, and neither its children nor its points are at hand.
    #[inline]
    pub fn is_shut(&self) -> bool {
        (self.end == Self::ELSEWHERE.end) & self.is_leaf()
    }

    #[inline]
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub fn points(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.second_child == 0
    }

    /// The children of this cell, if it is number `own` and not a leaf.
    #[inline]
    pub fn children(&self, own: u32) -> [u32; 2] {
        [own + 1, own + self.second_child]
    }
}

/// An order of some points along a Morton curve, and the cells that they are grouped in.
#[derive(Default)]
pub struct Tree {
    /// Each cell comes before its descendants, and the root is first.
    pub cells: Vec<Cell>,
    pub order: Order,
}

/// Which point is at each place along the curve.
#[derive(Default)]
pub struct Order {
    keys: Vec<u64>,
    layout: Keys,
}

impl Order {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The number that the point at `place` has in the selection that the tree was built from.
    #[inline]
    pub fn point(&self, place: usize) -> usize {
        self.layout.index(self.keys[place])
    }
}

/// What a tree is built with, beside its points.
#[derive(Clone, Copy)]
pub struct Builder {
    pub level: Level,
    pub bounds: Bounds,
    /// Whether cells are to line up with the ranks' domains.
    pub is_on_lattice: bool,
    pub layer_boundary: Option<f64>,
    pub scaling: Scaling,
    /// The most points in a leaf.
    pub leaf: usize,
}

impl Tree {
    /// Sorts the `points`, of which there is at least one, and lays out the cells, still unmeasured.
    /// The `scratch` space has a number for each point.
    pub fn build(&mut self, points: Selection<'_>, builder: Builder, scratch: &mut [f64]) {
        let Order { keys, layout } = &mut self.order;
        *layout = Keys::for_count(points.len());
        resize_for_overwrite(keys, points.len());
        keys.par_iter_mut().with_min_len(CHUNK).enumerate().for_each(|(i, key)| *key = i as u64);
        layout.place(builder, points, keys);
        sort(keys, scratch);
        let pieces = Splitter { points, layout: *layout, builder }.split_in_parallel(0, keys);
        self.lay_out(&pieces);
    }

    fn lay_out(&mut self, pieces: &[Vec<Node>]) {
        resize_in_parallel(&mut self.cells, pieces.iter().map(Vec::len).sum());
        let mut rest = self.cells.as_mut_slice();
        let homes: Vec<_> = pieces.iter().filter_map(|p| rest.split_off_mut(..p.len())).collect();
        homes.into_par_iter().zip(pieces).for_each(|(cells, nodes)| {
            for (cell, &Node { start, end, second_child }) in cells.iter_mut().zip(nodes) {
                *cell = Cell { start, end, second_child, ..Cell::default() };
            }
        });
    }
}

#[derive(Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    second_child: u32,
}

struct Splitter<'a> {
    points: Selection<'a>,
    layout: Keys,
    builder: Builder,
}

impl Splitter<'_> {
    /// The nodes over `keys`, whose first is at the place `start`, as pieces to be joined.
    fn split_in_parallel(&self, start: usize, keys: &mut [u64]) -> Vec<Vec<Node>> {
        if keys.len() < POINTS_A_TASK {
            let mut nodes = Vec::with_capacity(4 * keys.len() / self.builder.leaf);
            self.split(start, keys, &mut nodes);
            return vec![nodes];
        }
        let (middle, end) = (self.middle(keys), start + keys.len());
        let (low, high) = keys.split_at_mut(middle);
        let (low, high) = rayon::join(
            || self.split_in_parallel(start, low),
            || self.split_in_parallel(start + middle, high),
        );
        let second_child = 1 + low.iter().map(Vec::len).sum::<usize>() as u32;
        let own = vec![Node { start: start as u32, end: end as u32, second_child }];
        std::iter::once(own).chain(low).chain(high).collect()
    }

    fn split(&self, start: usize, keys: &mut [u64], nodes: &mut Vec<Node>) {
        let own = nodes.len();
        nodes.push(Node { start: start as u32, end: (start + keys.len()) as u32, second_child: 0 });
        if keys.len() > self.builder.leaf {
            let middle = self.middle(keys);
            self.split(start, &mut keys[..middle], nodes);
            nodes[own].second_child = (nodes.len() - own) as u32;
            self.split(start + middle, &mut keys[middle..], nodes);
        }
    }

    /// Where the curve first crosses the middle of the box round these keys.
    fn middle(&self, keys: &mut [u64]) -> usize {
        let crossing = |keys: &[u64]| {
            let bit = self.layout.first_difference(keys[0], keys[keys.len() - 1])?;
            Some(keys.partition_point(|key| key & bit == 0))
        };
        let found = crossing(keys).or_else(|| self.refine(keys).then(|| crossing(keys))?);
        found.unwrap_or(keys.len() / 2)
    }

    /// Gives points that share a place on the curve a finer curve of their own, so that the depth of
    /// the tree has no limit but the points' own. False if they are too close to be told apart.
    #[cold]
    fn refine(&self, keys: &mut [u64]) -> bool {
        let positions = keys
            .par_iter()
            .with_min_len(CHUNK)
            .map(|&key| self.points.position(self.layout.index(key)));
        let bounds =
            positions.map(|at| Bounds { low: at, high: at }).reduce(|| Bounds::EMPTY, Bounds::join);
        let is_resolved = bounds.size() * self.builder.scaling.length > SMALLEST_LENGTH;
        if is_resolved {
            self.layout.place(Builder { bounds, ..self.builder }, self.points, keys);
            sort(keys, &mut vec![0.0; keys.len()]);
        }
        is_resolved
    }
}
