//! A k-d tree of some bodies.

use std::ops::Range;

use super::bins::CHUNK;
use crate::Vector3;

/// The most points in a cell that is not halved.
pub(super) const LEAF: usize = 16;

pub(super) struct Point {
    pub at: Vector3<f64>,
    /// The body's.
    pub index: usize,
}

/// The box round the points at some places, with a `note` of the tree's user.
pub(super) struct Cell<Note = ()> {
    pub places: Range<usize>,
    pub low: Vector3<f64>,
    pub high: Vector3<f64>,
    pub halves: Option<Box<[Self; 2]>>,
    pub note: Note,
}

impl<Note: Default + Send> Cell<Note> {
    /// Puts `points`, which start at the place `first`, in the order of the tree that it returns.
    pub fn grow(points: &mut [Point], first: usize) -> Self {
        let empty = (Vector3::repeat(f64::INFINITY), Vector3::repeat(f64::NEG_INFINITY));
        let (low, high) = points
            .iter()
            .fold(empty, |(low, high), point| (low.inf(&point.at), high.sup(&point.at)));
        let count = points.len();
        let halves = (count > LEAF).then(|| {
            let (axis, middle) = ((high - low).imax(), count / 2);
            points.select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis]));
            let (lower, upper) = points.split_at_mut(middle);
            Box::new(both(count, || Self::grow(lower, first), || Self::grow(upper, first + middle)))
        });
        Self { places: first..first + count, low, high, halves, note: Note::default() }
    }

    /// The squared distance to the box from `low` to `high`.
    pub fn gap(&self, low: &Vector3<f64>, high: &Vector3<f64>) -> f64 {
        (low - self.high).sup(&(self.low - high)).sup(&Vector3::zeros()).norm_squared()
    }
}

/// Does the work of the halves of a cell of `count` points, on two threads if that pays.
pub(super) fn both<T: Send>(
    count: usize,
    lower: impl FnOnce() -> T + Send,
    upper: impl FnOnce() -> T + Send,
) -> [T; 2] {
    if count > CHUNK { rayon::join(lower, upper).into() } else { [lower(), upper()] }
}
