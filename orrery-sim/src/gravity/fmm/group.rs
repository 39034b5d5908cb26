//! Groups of targets, one to a lane, that meet each source cell together.

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use super::{
    super::{Kernel, points::Point},
    tree::Cell,
};
use crate::simd::{Lanes, MAX_LANES, Real, lanes, splat};

/// The descendants of a target cell that share a vector.
#[derive(Clone, Copy)]
pub struct Group {
    cells: [u32; MAX_LANES],
    len: usize,
    /// The most points in a member that is not divided further.
    final_size: usize,
}

impl Group {
    /// Divides the cell `parent` into at most `width` parts, in the order of their points.
    ///
    /// The aim is that the last groups fill their lanes with members of up to `size` points, since
    /// they do most of the work. So no part that would make such a group is divided before its turn.
    pub fn of(cells: &[Cell], parent: u32, width: usize, size: usize) -> Self {
        let is_last = cells[parent as usize].len() <= width * size;
        let (divisible, final_size) = if is_last { (0, 2 * size) } else { (width * size, size) };
        let mut group = Self { cells: [parent; MAX_LANES], len: 1, final_size };
        let size_if_divisible = |cell: u32| match &cells[cell as usize] {
            cell if cell.is_leaf() => 0,
            cell => cell.len(),
        };
        let mut sizes = [size_if_divisible(parent); MAX_LANES];
        while group.len < width {
            let largest = (0..group.len).max_by_key(|&lane| sizes[lane]).unwrap_or(0);
            if sizes[largest] <= divisible {
                break;
            }
            let own = group.cells[largest];
            for (lane, child) in
                [largest, group.len].into_iter().zip(cells[own as usize].children(own))
            {
                (group.cells[lane], sizes[lane]) = (child, size_if_divisible(child));
            }
            group.len += 1;
        }
        group.cells[..group.len].sort_unstable();
        // Spare lanes repeat a member, so that they hold harmless numbers.
        let first = group.cells[0];
        group.cells[group.len..].fill(first);
        group
    }

    pub fn members(&self) -> &[u32] {
        &self.cells[..self.len]
    }

    /// The cell in a lane, which may be a spare one.
    #[inline]
    pub fn cell(&self, lane: usize) -> usize {
        self.cells[lane] as usize
    }

    /// A bit for each lane that has a member.
    #[inline]
    pub fn lanes(&self) -> u32 {
        (1 << self.len) - 1
    }

    /// Whether a member's points are reached directly, and not through a group of its own.
    #[inline]
    pub fn is_final(&self, member: &Cell) -> bool {
        member.is_leaf() || member.len() <= self.final_size
    }
}

/// Where the targets in some lanes are, and how large.
pub struct Spheres<T: Real, S: Simd> {
    pub origin: Vector3<f64>,
    /// Relative to the origin.
    pub centres: [Lanes<T, S>; 3],
    pub radii: Lanes<T, S>,
    /// The least and the greatest reach of each one's softening.
    pub reach: [Lanes<T, S>; 2],
}

impl<T: Real, S: Simd> Spheres<T, S> {
    #[inline(always)]
    pub fn of(simd: S, cells: &[Cell], group: &Group, origin: Vector3<f64>) -> Self {
        let cell = |lane: usize| &cells[group.cell(lane)];
        let centres =
            |axis: usize| lanes::<T, S>(simd, |lane| cell(lane).centre[axis] - origin[axis]);
        let reach = |end: usize| lanes::<T, S>(simd, |lane| cell(lane).reach[end].into());
        Self {
            origin,
            centres: [centres(0), centres(1), centres(2)],
            radii: lanes::<T, S>(simd, |lane| cell(lane).radius.into()),
            reach: [reach(0), reach(1)],
        }
    }

    /// Spheres of no size at the `points`, of which there is at least one.
    #[inline(always)]
    pub fn at(simd: S, points: &[Point], kernel: Kernel, origin: Vector3<f64>) -> Self {
        let point = |lane: usize| &points[lane.min(points.len() - 1)];
        let centres =
            |axis: usize| lanes::<T, S>(simd, |lane| point(lane).position[axis] - origin[axis]);
        Self {
            origin,
            centres: [centres(0), centres(1), centres(2)],
            radii: splat::<T, S>(simd, 0.0),
            reach: [lanes::<T, S>(simd, |lane| point(lane).softening * kernel.reach()); 2],
        }
    }

    /// The vector from a source's centre to each target's.
    #[inline(always)]
    pub fn from(&self, simd: S, source: &Cell) -> [Lanes<T, S>; 3] {
        let (at, [x, y, z]) = (source.centre - self.origin, self.centres);
        [
            x - splat::<T, S>(simd, at.x),
            y - splat::<T, S>(simd, at.y),
            z - splat::<T, S>(simd, at.z),
        ]
    }
}

/// A list that is added to without a branch, since whether an item is wanted is unpredictable.
#[derive(Default)]
pub struct List<I> {
    items: Vec<I>,
    len: usize,
}

impl<I: Clone + Default> List<I> {
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, item: I) {
        self.extend_if(is_wanted, [item]);
    }

    #[inline(always)]
    pub fn extend_if<const N: usize>(&mut self, is_wanted: bool, items: [I; N]) {
        if self.len + N > self.items.len() {
            self.grow();
        }
        self.items[self.len..self.len + N].clone_from_slice(&items);
        self.len += N * usize::from(is_wanted);
    }

    #[cold]
    fn grow(&mut self) {
        self.items.resize(2 * self.len + 256, I::default());
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[I] {
        &self.items[..self.len]
    }
}
