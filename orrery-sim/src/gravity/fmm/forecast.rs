//! A rough, cheap guess at the field in each target cell, against which errors can be judged.

use fearless_simd::{Level, prelude::*};

use super::{
    background::Background,
    group::{Group, List, Spheres},
    tree::{Cell, POINTS_A_TASK},
};
use crate::simd::{Lanes, Real, norm_squared, splat, with_simd};

/// A source cell is not opened once it is less than this many times as large as the target.
pub const FINEST: f64 = 2.0;
/// Nor is it opened while its radius is less than this many times its distance.
pub const WIDEST_ANGLE: f64 = 1.2;
/// The least share of the sum of the forces' sizes that the net force is expected to be. The guess is
/// too rough to tell how far forces cancel; the few targets where they do are found afterwards.
pub const LEAST_SHARE: f64 = 0.03;

/// What the field is expected to reach everywhere in a target cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expected {
    pub acceleration: f64,
    /// The depth of the potential.
    pub depth: f64,
    /// The sum of the pair forces' sizes. Unlike the others, it is hardly ever too high.
    pub magnitudes: f64,
}

impl Expected {
    pub fn to_numbers(self) -> [f64; 3] {
        [self.acceleration, self.depth, self.magnitudes]
    }

    pub fn from_numbers([acceleration, depth, magnitudes]: [f64; 3]) -> Self {
        Self { acceleration, depth, magnitudes }
    }

    pub fn least(self, other: Self) -> Self {
        Self {
            acceleration: self.acceleration.min(other.acceleration),
            depth: self.depth.min(other.depth),
            magnitudes: self.magnitudes.min(other.magnitudes),
        }
    }
}

pub struct Forecast<'a> {
    pub level: Level,
    pub sources: &'a [Cell],
    /// Of the trees that the sources are in.
    pub roots: &'a [u32],
    pub targets: &'a [Cell],
    pub background: Option<&'a Background>,
    /// The size that [`Group::of`] aims at.
    pub member_size: usize,
}

impl Forecast<'_> {
    /// Fills in `expected` for the target cell `own`, which is its first, and for those of its
    /// descendants that will be members of a group.
    pub fn fill<T: Real>(&self, own: u32, expected: &mut [Expected], queue: &mut List<u32>) {
        let cell = &self.targets[own as usize];
        let width = super::width::<T>(self.level);
        if cell.len() <= width * self.member_size || cell.is_leaf() {
            return with_simd!(self.level, simd => self.guess::<T, _>(simd, own, expected, queue));
        }
        let [first, second] = cell.children(own);
        let (low, high) = expected[1..].split_at_mut((second - first) as usize);
        if cell.len() < POINTS_A_TASK {
            self.fill::<T>(first, low, queue);
            self.fill::<T>(second, high, queue);
        } else {
            rayon::join(
                || self.fill::<T>(first, low, queue),
                || self.fill::<T>(second, high, &mut List::default()),
            );
        }
        expected[0] = low[0].least(high[0]);
    }

    /// Sums blurred monopoles for the members of one group, and gives each cell its member's result.
    #[inline(always)]
    fn guess<T: Real, S: Simd>(
        &self,
        simd: S,
        own: u32,
        expected: &mut [Expected],
        queue: &mut List<u32>,
    ) {
        let group = Group::of(self.targets, own, Lanes::<T, S>::LEN, self.member_size);
        let spheres =
            Spheres::<T, S>::of(simd, self.targets, &group, self.targets[own as usize].centre);
        let zero = splat::<T, S>(simd, 0.0);
        let (far, magnitudes) = self.background.map(Background::at_centre).unwrap_or_default();
        let all = |value: f64| splat::<T, S>(simd, value);
        let mut acceleration =
            [all(far.acceleration.x), all(far.acceleration.y), all(far.acceleration.z)];
        let (mut depth, mut magnitudes) = (all(far.depth), all(magnitudes));
        let own_blur = spheres
            .radii
            .mul_add(spheres.radii, spheres.reach[1] * spheres.reach[1] * T::narrow(0.25));
        let finest = spheres.radii * spheres.radii * T::narrow(FINEST * FINEST);
        queue.truncate(0);
        self.roots.iter().for_each(|&root| queue.push_if(true, root));
        let mut next = 0;
        while let Some(&index) = queue.as_slice().get(next) {
            next += 1;
            let source = &self.sources[index as usize];
            let offset = spheres.from(simd, source);
            let square = norm_squared(offset);
            let size = f64::from(source.radius).powi(2);
            let is_coarse = (square * T::narrow(WIDEST_ANGLE * WIDEST_ANGLE))
                .max(finest)
                .simd_lt(T::narrow(size))
                .any_true();
            let opens = is_coarse & !source.is_leaf();
            queue.extend_if(opens, source.children(index));

            let mass = splat::<T, S>(simd, source.mass * f64::from(u8::from(!opens)));
            let blur = own_blur
                + T::narrow(
                    f64::from(source.spread).powi(2) + 0.25 * f64::from(source.reach[1]).powi(2),
                );
            let inverse = T::rough_inverse_root::<S>(square + blur);
            let pull = mass * inverse * inverse;
            for axis in 0..3 {
                acceleration[axis] = pull.mul_add(offset[axis] * inverse, acceleration[axis]);
            }
            depth = mass.mul_add(inverse, depth);
            // A cell that may hold the target itself is no evidence of a force on it.
            magnitudes +=
                square.simd_gt((blur + T::narrow(size)) * T::narrow(2.0)).select(pull, zero);
        }
        let ends =
            group.members()[1..].iter().map(|&next| (next - own) as usize).chain([expected.len()]);
        let mut least = None::<Expected>;
        for (lane, end) in ends.enumerate() {
            let norm = acceleration.iter().map(|a| a[lane].widen().powi(2)).sum::<f64>().sqrt();
            let magnitudes = magnitudes[lane].widen();
            let acceleration = norm.max(LEAST_SHARE * magnitudes);
            let guess = Expected { acceleration, depth: depth[lane].widen(), magnitudes };
            expected[group.cell(lane) - own as usize..end].fill(guess);
            least = Some(least.map_or(guess, |least| least.least(guess)));
        }
        expected[0] = least.unwrap_or_default();
    }
}
