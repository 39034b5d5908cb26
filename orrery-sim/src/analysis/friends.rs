//! Friends-of-friends groups.
//!
//! Each half of a k-d tree is linked by itself, in parallel, and
//! then to the other. A cell whose bodies are all in one set links as a whole, which keeps a dense
//! cusp from costing the square of its count.

use std::{cmp::Reverse, ops::Range};

use super::tree::{self, Point, both};
use crate::Vec3Span;

type Cell = tree::Cell<Links>;

#[derive(Default)]
struct Links {
    /// Whether all the cell's points are known to be in one set.
    is_joined: bool,
}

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
    link_within(&mut Cell::grow(&mut points, 0), &points, &mut parents, reach);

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

/// Links every pair within a `cell`, whose points have these `parents`.
fn link_within(cell: &mut Cell, points: &[Point], parents: &mut [usize], reach: f64) {
    let (places, first) = (cell.places.clone(), cell.places.start);
    if let Some([lower, upper]) = cell.halves.as_deref_mut() {
        let (low, high) = parents.split_at_mut(lower.places.len());
        let half = |half, parents| link_within(half, points, parents, reach);
        both(places.len(), || half(lower, low), || half(upper, high));
    }
    let mut sets = Sets { points, parents, first, reach };
    if let Some([lower, upper]) = cell.halves.as_deref() {
        sets.link(lower, upper);
    } else {
        let is_joined = (cell.high - cell.low).norm_squared() <= reach;
        for place in places.clone() {
            let others = if is_joined { first..first + 1 } else { first..place };
            sets.link_point(place, others, is_joined);
        }
    }
    cell.note.is_joined = places.into_iter().all(|place| sets.root(place) == first);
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
        let are_joined = a.note.is_joined && b.note.is_joined;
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
                    let at = self.points[place].at;
                    if b.gap(&at, &at) <= self.reach {
                        self.link_point(place, b.places.clone(), b.note.is_joined);
                    }
                }
                return;
            }
        };
        self.link(&halves[0], other);
        self.link(&halves[1], other);
    }

    /// Links the point at `place` to those of the `others` in reach; to just one if they `are_joined`.
    fn link_point(&mut self, place: usize, others: Range<usize>, are_joined: bool) {
        let at = self.points[place].at;
        for other in others {
            if (self.points[other].at - at).norm_squared() <= self.reach {
                let (a, b) = (self.root(place), self.root(other));
                self.parents[a.max(b) - self.first] = a.min(b);
                if are_joined {
                    return;
                }
            }
        }
    }
}
