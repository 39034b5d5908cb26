//! Friends-of-friends groups.
//!
//! A k-d tree is built and linked in one recursion. Each half is linked by itself, in parallel, and
//! then to the other. A cell whose bodies are all in one set links as a whole, which keeps a dense
//! cusp from costing the square of its count.

use std::{cmp::Reverse, ops::Range};

use super::bins::CHUNK;
use crate::{Vec3Span, Vector3};

const LEAF: usize = 16;

/// The sets of at least `fewest` points that chains of steps no longer than `linking_length` join.
///
/// Each is a rising list of indices, and the largest comes first.
pub fn friends_of_friends(
    positions: Vec3Span<'_>,
    linking_length: f64,
    fewest: usize,
) -> Vec<Vec<usize>> {
    let mut points =
        Vec::from_iter(positions.iter().zip(0..).map(|(at, index)| Point { at, index }));
    let mut parents = Vec::from_iter(0..points.len());
    let reach = linking_length * linking_length.abs();
    Cell::grow(&mut points, &mut parents, 0, reach);

    let mut sets = Sets { points: &points, parents: &mut parents, first: 0, reach };
    let (mut roots, mut sizes) = (vec![0; points.len()], vec![0; points.len()]);
    for (place, point) in points.iter().enumerate() {
        roots[point.index] = sets.root(place);
        sizes[roots[point.index]] += 1;
    }
    let (mut groups, mut numbers) = (Vec::<Vec<usize>>::new(), vec![usize::MAX; points.len()]);
    for (index, root) in roots.into_iter().enumerate().filter(|&(_, root)| sizes[root] >= fewest) {
        if numbers[root] == usize::MAX {
            numbers[root] = groups.len();
            groups.push(Vec::with_capacity(sizes[root]));
        }
        groups[numbers[root]].push(index);
    }
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

struct Point {
    at: Vector3<f64>,
    index: usize,
}

struct Cell {
    places: Range<usize>,
    low: Vector3<f64>,
    high: Vector3<f64>,
    /// Whether all its points are known to be in one set.
    is_joined: bool,
    halves: Option<Box<(Cell, Cell)>>,
}

impl Cell {
    /// The cell of `points`, which start at the place `first`, with every pair within it linked.
    fn grow(points: &mut [Point], parents: &mut [usize], first: usize, reach: f64) -> Self {
        let empty = (Vector3::repeat(f64::INFINITY), Vector3::repeat(f64::NEG_INFINITY));
        let (low, high) = points
            .iter()
            .fold(empty, |(low, high), point| (low.inf(&point.at), high.sup(&point.at)));
        let (count, places) = (points.len(), first..first + points.len());
        if count <= LEAF {
            let mut sets = Sets { points, parents, first, reach };
            let is_joined = (high - low).norm_squared() <= reach;
            for place in places.clone() {
                let others = if is_joined { first..first + 1 } else { first..place };
                sets.link_point(place, others, is_joined);
            }
            let is_joined = places.clone().all(|place| sets.root(place) == first);
            return Self { places, low, high, is_joined, halves: None };
        }
        let (axis, middle) = ((high - low).imax(), count / 2);
        points.select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        let (lower, upper) = points.split_at_mut(middle);
        let (lower_parents, upper_parents) = parents.split_at_mut(middle);
        let mut lower = || Self::grow(lower, lower_parents, first, reach);
        let mut upper = || Self::grow(upper, upper_parents, first + middle, reach);
        let halves = if count > CHUNK { rayon::join(lower, upper) } else { (lower(), upper()) };
        let mut sets = Sets { points, parents, first, reach };
        sets.link(&halves.0, &halves.1);
        let is_joined = places.clone().all(|place| sets.root(place) == first);
        Self { places, low, high, is_joined, halves: Some(Box::new(halves)) }
    }

    /// The squared distance to the box from `low` to `high`.
    fn gap(&self, low: &Vector3<f64>, high: &Vector3<f64>) -> f64 {
        (low - self.high).sup(&(self.low - high)).sup(&Vector3::zeros()).norm_squared()
    }
}

/// Disjoint sets of the points at the places from `first` on. A set's root is its lowest place.
struct Sets<'a> {
    points: &'a [Point],
    parents: &'a mut [usize],
    first: usize,
    /// The square of the linking length.
    reach: f64,
}

impl Sets<'_> {
    fn root(&mut self, mut place: usize) -> usize {
        loop {
            let parent = self.parents[place - self.first];
            if parent == place {
                return place;
            }
            let grandparent = self.parents[parent - self.first];
            self.parents[place - self.first] = grandparent;
            place = grandparent;
        }
    }

    fn link(&mut self, a: &Cell, b: &Cell) {
        let are_joined = a.is_joined && b.is_joined;
        if a.gap(&b.low, &b.high) > self.reach
            || (are_joined && self.root(a.places.start) == self.root(b.places.start))
        {
            return;
        }
        let is_wider = |a: &Cell, b: &Cell| (a.high - a.low).max() >= (b.high - b.low).max();
        let (halves, other) = match (&a.halves, &b.halves) {
            (Some(halves), Some(_)) if is_wider(a, b) => (halves, b),
            (Some(halves), None) => (halves, b),
            (_, Some(halves)) => (halves, a),
            (None, None) => {
                for place in a.places.clone() {
                    let at = self.points[place - self.first].at;
                    if b.gap(&at, &at) <= self.reach {
                        self.link_point(place, b.places.clone(), b.is_joined);
                    }
                }
                return;
            }
        };
        self.link(&halves.0, other);
        self.link(&halves.1, other);
    }

    /// Links the point at `place` to those of the `others` in reach; to just one if they `are_joined`.
    fn link_point(&mut self, place: usize, others: Range<usize>, are_joined: bool) {
        let at = self.points[place - self.first].at;
        for other in others {
            if (self.points[other - self.first].at - at).norm_squared() <= self.reach {
                let (a, b) = (self.root(place), self.root(other));
                self.parents[a.max(b) - self.first] = a.min(b);
                if are_joined {
                    return;
                }
            }
        }
    }
}
