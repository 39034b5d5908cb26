//! Sorting along a Morton curve.
//!
//! From its high bits down, a key holds a point's layer, its place on the curve and its index. So no
//! two keys are equal, and the order does not depend on how the work was shared out.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    super::{points::Selection, survey::CHUNK},
    tree::Builder,
};
use crate::{ranks::cube_round, simd::with_simd};

/// The number of keys that one thread sorts without help.
const BUCKET: usize = 1 << 13;
/// The most buckets that keys are dealt into at once.
const MAX_BUCKETS: usize = 1 << 10;

/// The layout of the keys of some points.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    index_bits: u32,
}

impl Keys {
    pub fn for_count(count: usize) -> Self {
        Self { index_bits: count.max(2).next_power_of_two().ilog2() }
    }

    #[inline]
    pub fn index(self, key: u64) -> usize {
        (key & ((1 << self.index_bits) - 1)) as usize
    }

    /// The highest bit of the curve in which two keys differ, as a mask.
    #[inline]
    pub fn first_difference(self, a: u64, b: u64) -> Option<u64> {
        (a ^ b).checked_ilog2().filter(|&bit| bit >= self.index_bits).map(|bit| 1 << bit)
    }

    /// Gives each key the place of its point on a curve through the bounds of the `builder`.
    pub fn place(self, builder: Builder, points: Selection<'_>, keys: &mut [u64]) {
        const BLOCK: usize = 64;
        let Builder { level, bounds, is_on_lattice, layer_boundary, .. } = builder;
        let below_layer = u64::BITS - u32::from(layer_boundary.is_some());
        let cells = f64::from(1 << ((below_layer - self.index_bits) / 3));
        let (low, cells_a_length) = match is_on_lattice.then(|| cube_round(bounds.low, bounds.high))
        {
            Some(Some((corner, edge))) if (cells / edge).is_finite() => (corner, cells / edge),
            // Just short of the whole range, so that the last point is inside the last cell.
            _ => (bounds.low, (cells - 0.5) / bounds.size().max(f64::MIN_POSITIVE * cells)),
        };
        keys.par_chunks_mut(CHUNK).for_each(|keys| {
            with_simd!(level, _simd => for keys in keys.chunks_mut(BLOCK) {
                // Fetched first, so that the bit twiddling is a plain loop that vectorises.
                let mut block = [[0.0; BLOCK]; 3];
                for (i, &key) in keys.iter().enumerate() {
                    [block[0][i], block[1][i], block[2][i]] = points.position(self.index(key)).into();
                }
                for (i, key) in (0..BLOCK).zip(keys) {
                    let bits = |axis: usize| spread((block[axis][i] - low[axis]) * cells_a_length);
                    let curve = bits(0) << 2 | bits(1) << 1 | bits(2);
                    *key = curve << self.index_bits | self.index(*key) as u64;
                }
            });
            if let Some(boundary) = layer_boundary {
                for key in keys {
                    *key |= u64::from(points.at(self.index(*key)).softening > boundary) << below_layer;
                }
            }
        });
    }
}

/// The whole part of a number below 2^21, with two zero bits after each of its own.
#[inline(always)]
fn spread(cell: f64) -> u64 {
    // Adding 2^32 puts the whole part at a known place in the mantissa, with no slow conversion.
    let mut bits = ((cell + 4_294_967_296.0).to_bits() >> 20) & 0x1f_ffff;
    for (shift, mask) in [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ] {
        bits = (bits | bits << shift) & mask;
    }
    bits
}

/// A sample sort. Unlike a quicksort, it has no first pass that one thread must make alone.
///
/// The `scratch` space is as long as the keys. It holds bits, in an array that is borrowed for them.
pub fn sort(keys: &mut [u64], scratch: &mut [f64]) {
    let buckets = (keys.len() / BUCKET).next_power_of_two().min(MAX_BUCKETS);
    if buckets < 2 {
        return keys.sort_unstable();
    }
    const OVERSAMPLING: usize = 8;
    let samples = buckets * OVERSAMPLING;
    let mut sample: Vec<u64> = (0..samples).map(|i| keys[i * keys.len() / samples]).collect();
    sample.sort_unstable();
    let floors: Vec<u64> = sample.into_iter().step_by(OVERSAMPLING).collect();

    let stretch = 32 * buckets.max(128);
    let stretches = keys.par_chunks(stretch).zip(scratch.par_chunks_mut(stretch));
    let dealt: Vec<Vec<Range<u32>>> = stretches.map(|(from, to)| deal(from, &floors, to)).collect();

    let mut rest = keys;
    let sizes = (0..buckets).map(|b| dealt.iter().map(|ranges| ranges[b].len()).sum::<usize>());
    let homes: Vec<&mut [u64]> = sizes.filter_map(|size| rest.split_off_mut(..size)).collect();
    homes.into_par_iter().enumerate().for_each(|(bucket, home)| {
        let mut filled = 0;
        for (ranges, stretch) in dealt.iter().zip(scratch.chunks(stretch)) {
            let part = &stretch[ranges[bucket].start as usize..ranges[bucket].end as usize];
            home[filled..].iter_mut().zip(part).for_each(|(key, bits)| *key = bits.to_bits());
            filled += part.len();
        }
        home.sort_unstable();
    });
}

/// Copies keys to `to`, grouped by the last of the `floors` that they reach, and returns the groups.
fn deal(from: &[u64], floors: &[u64], to: &mut [f64]) -> Vec<Range<u32>> {
    // All keys take each step of their binary searches together, so that none waits for a load.
    let mut buckets = vec![0_u16; from.len()];
    for step in (0..floors.len().ilog2()).rev().map(|bit| 1 << bit) {
        for (bucket, &key) in buckets.iter_mut().zip(from) {
            *bucket += step * u16::from(floors[usize::from(*bucket + step)] <= key);
        }
    }
    let mut groups = vec![0..0; floors.len()];
    buckets.iter().for_each(|&bucket| groups[usize::from(bucket)].end += 1);
    let mut start = 0;
    for group in &mut groups {
        start += std::mem::replace(group, start..start).end;
    }
    for (&bucket, &key) in buckets.iter().zip(from) {
        let group = &mut groups[usize::from(bucket)];
        to[group.end as usize] = f64::from_bits(key);
        group.end += 1;
    }
    groups
}
