//! Puts points in the order of a k-d tree's leaves, so that those close in a list are close in space.

use std::sync::atomic::{AtomicU64, Ordering};

use orrery_core::Vec3Span;
use rayon::prelude::*;

/// How many points of a node are looked at to choose its axis.
const SAMPLE: usize = 16;
/// Fewer points than this are not worth another thread.
pub(crate) const SERIAL: usize = 4096;

/// A position, and where in the caller's arrays it came from.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub at: [f64; 3],
    pub index: usize,
}

/// `positions`, ordered so that each run of `leaf` of them fills a compact box. `leaf` is a power of two.
pub(crate) fn arrange(positions: Vec3Span<'_>, leaf: usize) -> Vec<Placed> {
    arrange_some(positions, 0..positions.len(), leaf)
}

/// The same for those at some `indices`.
pub(crate) fn arrange_some(
    positions: Vec3Span<'_>,
    indices: impl IntoParallelIterator<Item = usize>,
    leaf: usize,
) -> Vec<Placed> {
    let place = |index| Placed { at: positions.at(index).into(), index };
    let mut points: Vec<_> = indices.into_par_iter().map(place).collect();
    split(&mut points, leaf);
    points
}

/// Undoes an order: puts each of `count` values at the index that comes with it.
pub(crate) fn restore(
    count: usize,
    values: impl ParallelIterator<Item = (usize, f64)>,
) -> Vec<f64> {
    let cells: Vec<_> = (0..count).into_par_iter().map(|_| AtomicU64::new(0)).collect();
    values.for_each(|(index, value)| cells[index].store(value.to_bits(), Ordering::Relaxed));
    cells.into_iter().map(|cell| f64::from_bits(cell.into_inner())).collect()
}

/// How many of a node's `count` points go to its first child. Every leaf but the last is full.
pub(crate) fn first_half(count: usize) -> usize {
    count.next_power_of_two() / 2
}

fn split(points: &mut [Placed], leaf: usize) {
    let count = points.len();
    if count <= leaf {
        return;
    }
    let (axis, middle) = (longest_axis(points), first_half(count));
    points.select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis]));
    let (low, high) = points.split_at_mut(middle);
    if count < SERIAL {
        split(low, leaf);
        split(high, leaf);
    } else {
        rayon::join(|| split(low, leaf), || split(high, leaf));
    }
}

fn longest_axis(points: &[Placed]) -> usize {
    let (mut low, mut high) = (points[0].at, points[0].at);
    for point in points.iter().step_by(points.len().div_ceil(SAMPLE)) {
        for axis in 0..3 {
            low[axis] = low[axis].min(point.at[axis]);
            high[axis] = high[axis].max(point.at[axis]);
        }
    }
    let length = |axis: usize| high[axis] - low[axis];
    (1..3).fold(0, |best, axis| if length(axis) > length(best) { axis } else { best })
}
