//! The sum of the acceleration and the jerk over rows, in either precision.

use fearless_simd::prelude::*;

use super::{Column, GM, Prediction};
use crate::{
    integrate::hermite::motion::{Moving, Vector},
    simd::{Lanes, Real, dot, norm_squared, splat, total},
};

/// A root takes so long that those of this many vectors are found before any is used.
const LEAD: usize = 32;

/// What some rows do to a point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attraction {
    /// The acceleration and the jerk.
    pub pull: Moving,
    /// The row that pulls hardest, if any pulls.
    pub strongest: Option<usize>,
    /// The acceleration toward that row.
    pub strength: f64,
}

impl Attraction {
    /// Adds that of `other` rows, which are counted from `first`.
    #[inline(always)]
    pub(super) fn add(&mut self, other: Self, first: usize) {
        self.pull += other.pull;
        if other.strength > self.strength {
            self.strongest = other.strongest.map(|row| first + row);
            self.strength = other.strength;
        }
    }
}

/// What the first `rows` do to a point. Those within `gap` of it are left out, and `omit` is told the
/// first row of their vector and their lanes, as bits.
#[inline(always)]
pub(super) fn sum<T: Real, S: Simd, const ROWS: usize>(
    simd: S,
    (predicted, rows): (&[Prediction<T, ROWS>], usize),
    point: Moving,
    gap: f64,
    mut omit: impl FnMut(usize, u64),
) -> Attraction {
    let width = Lanes::<T, S>::LEN;
    let (zero, least) = (splat::<T, S>(simd, 0.0), splat::<T, S>(simd, gap * gap));
    let (position, velocity) =
        (spread::<T, S>(simd, point.value), spread::<T, S>(simd, point.rate));
    let (mut acceleration, mut jerk) = ([zero; 3], [zero; 3]);
    let (mut most, mut strongest, mut first) = (zero, zero, zero);
    let mut inverses = [zero; LEAD];
    let blocks = &predicted[..rows.div_ceil(ROWS)];
    let per_block = ROWS / width;
    for (index, stretch) in blocks.chunks(LEAD / per_block).enumerate() {
        let mut any = zero.simd_gt(zero);
        for (columns, inverses) in stretch.iter().zip(inverses.chunks_exact_mut(per_block)) {
            for (k, inverse) in inverses.iter_mut().enumerate() {
                let square = norm_squared(relative(simd, &columns[..3], k * width, position));
                let is_near = square.simd_le(least);
                *inverse = is_near.select(zero, T::inverse_root::<S>(square));
                any |= is_near;
            }
        }
        if any.any_true() {
            for (k, inverse) in inverses[..stretch.len() * per_block].iter().enumerate() {
                omit((index * LEAD + k) * width, inverse.simd_eq(zero).to_bitmask());
            }
        }
        for (columns, inverses) in stretch.iter().zip(inverses.chunks_exact(per_block)) {
            for (k, &inverse) in inverses.iter().enumerate() {
                let row = k * width;
                let r = relative(simd, &columns[..3], row, position);
                let v = relative(simd, &columns[3..], row, velocity);
                let inverse_square = inverse * inverse;
                let strength = columns[GM].load(simd, row) * inverse_square;
                let steepness = strength * inverse;
                let narrowing = dot(r, v) * (inverse_square * splat::<T, S>(simd, -3.0));
                for axis in 0..3 {
                    acceleration[axis] = steepness.mul_add(r[axis], acceleration[axis]);
                    jerk[axis] = steepness.mul_add(narrowing.mul_add(r[axis], v[axis]), jerk[axis]);
                }
                strongest = strength.simd_gt(most).select(first, strongest);
                first += splat::<T, S>(simd, width as f64);
                most = most.max(strength);
            }
        }
    }
    let strength = most.reduce_max().widen();
    let lane = most.as_slice().iter().position(|each| each.widen() == strength && strength > 0.0);
    Attraction {
        pull: Moving { value: total(acceleration), rate: total(jerk) },
        strongest: lane.map(|lane| strongest.as_slice()[lane].widen() as usize + lane),
        strength,
    }
}

/// The same vector in every lane.
#[inline(always)]
pub(super) fn spread<T: Real, S: Simd>(simd: S, vector: Vector) -> [Lanes<T, S>; 3] {
    [splat::<T, S>(simd, vector.x), splat::<T, S>(simd, vector.y), splat::<T, S>(simd, vector.z)]
}

/// The first three `columns` from `row` on, less `origin`.
#[inline(always)]
pub(super) fn relative<T: Real, S: Simd, const ROWS: usize>(
    simd: S,
    columns: &[Column<T, ROWS>],
    row: usize,
    [x, y, z]: [Lanes<T, S>; 3],
) -> [Lanes<T, S>; 3] {
    [columns[0].load(simd, row) - x, columns[1].load(simd, row) - y, columns[2].load(simd, row) - z]
}
