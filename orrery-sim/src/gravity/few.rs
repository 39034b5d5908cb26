//! The exact sum over a few sources, with targets in the lanes.
//!
//! A planetary system takes millions of steps, so this allocates nothing and surveys nothing. It
//! declines whatever is unusual, which the general sum then copes with or explains.

use fearless_simd::{Level, prelude::*};
use orrery_core::{Bodies, Vec3SpanMut, Vector3};
use rayon::prelude::*;

use super::{
    Kernel,
    points::{Points, Selection},
};
use crate::simd::{Lanes, Real, lanes, norm_squared, splat, with_simd};
use crate::{Field, Targets};

/// The most bodies with mass that count as few.
pub const MAX_SOURCES: usize = 64;
/// The fewest pairs that are worth handing to another thread.
const PAIRS_A_TASK: usize = 1 << 15;
/// Beyond this squared length, the cube of a distance needs working units.
const LARGEST_SQUARE: f64 = 1e120;

pub struct FewSources<'a> {
    pub level: Level,
    pub kernel: Kernel,
    pub g: f64,
    pub bodies: &'a Bodies,
    pub targets: Targets<'a>,
}

impl FewSources<'_> {
    /// Fills the `field`, unless there are too many sources or anything is amiss.
    #[inline]
    pub fn try_sum(&self, field: &mut Field) -> bool {
        let mut massive = [0; MAX_SOURCES];
        let Some(massive) = self.find_massive(&mut massive) else { return false };
        if let Targets::Bodies(indices) = self.targets
            && indices.iter().any(|&index| index as usize >= self.bodies.len())
        {
            return false;
        }
        let (count, chunk) = (self.targets.count(self.bodies), PAIRS_A_TASK / massive.len().max(4));
        field.resize(count);
        let (accelerations, potentials) = (field.accelerations.span_mut(), &mut field.potentials);
        if count <= chunk {
            return self.sum(massive, 0, accelerations, potentials);
        }
        let chunks = accelerations.par_chunks(chunk).zip(potentials.par_chunks_mut(chunk));
        chunks.enumerate().all(|(number, (accelerations, potentials))| {
            self.sum(massive, number * chunk, accelerations, potentials)
        })
    }

    /// The indices of the bodies with mass, if they fit the `room` and every body is ordinary.
    #[inline]
    fn find_massive<'r>(&self, room: &'r mut [usize]) -> Option<&'r [usize]> {
        let Points { positions, masses, softenings } = Points::of(self.bodies);
        let (mut count, mut are_ordinary) = (0, true);
        let bodies = positions.iter().zip(masses).zip(softenings);
        for (index, ((position, &mass), &softening)) in bodies.enumerate() {
            let size = position.norm_squared() + softening * softening + mass;
            are_ordinary &= (size < LARGEST_SQUARE) & (mass >= 0.0) & (softening >= 0.0);
            if mass > 0.0 {
                *room.get_mut(count)? = index;
                count += 1;
            }
        }
        are_ordinary.then_some(&room[..count])
    }

    /// Finds the field at the targets from `first` on, and says whether it is finite.
    fn sum(
        &self,
        massive: &[usize],
        first: usize,
        mut accelerations: Vec3SpanMut<'_>,
        potentials: &mut [f64],
    ) -> bool {
        let (count, mut is_finite) = (potentials.len(), true);
        with_simd!(self.level, simd => for start in (0..count).step_by(width(simd)) {
            let [x, y, z, depth] = self.pull(simd, massive, first + start, first + count - 1);
            // Subtracting from zero keeps the sign off an empty sum.
            let potential = splat::<f64, _>(simd, 0.0) - depth;
            is_finite &= (x + y + z + depth).abs().simd_lt(f64::INFINITY).all_true();
            for lane in 0..width(simd).min(count - start) {
                accelerations.set(start + lane, Vector3::new(x[lane], y[lane], z[lane]));
                potentials[start + lane] = potential[lane];
            }
        });
        is_finite
    }

    /// The acceleration and the depth of the potential at a vector of targets, none beyond `last`.
    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        simd: S,
        massive: &[usize],
        first: usize,
        last: usize,
    ) -> [Lanes<f64, S>; 4] {
        let (sources, targets) =
            (Points::of(self.bodies), Selection::of(self.bodies, self.targets));
        let all = |value: f64| splat::<f64, S>(simd, value);
        let index = |lane: usize| targets.index(last.min(first + lane));
        let [x, y, z] = targets.points.positions.components();
        let place = [
            lanes::<f64, S>(simd, |lane| x[index(lane)]),
            lanes::<f64, S>(simd, |lane| y[index(lane)]),
            lanes::<f64, S>(simd, |lane| z[index(lane)]),
        ];
        let (own, softenings) = match self.targets {
            Targets::Points(_) if !norm_squared(place).simd_lt(LARGEST_SQUARE).all_true() => {
                return [all(f64::NAN); 4];
            }
            Targets::Points(_) => (all(-1.0), all(0.0)),
            _ => (
                lanes::<f64, S>(simd, |lane| index(lane) as i64 as f64),
                lanes::<f64, S>(simd, |lane| sources.softenings[index(lane)]),
            ),
        };
        let mut sums = [all(0.0); 4];
        for &source in massive {
            let at = sources.positions.at(source);
            let offset = [all(at.x) - place[0], all(at.y) - place[1], all(at.z) - place[2]];
            let is_itself = own.simd_eq(source as i64 as f64);
            let square = is_itself.select(all(LARGEST_SQUARE), norm_squared(offset));
            let reach = softenings.max(sources.softenings[source]) * self.kernel.reach();
            let is_plain =
                self.kernel == Kernel::Spline && square.simd_ge(reach * reach).all_true();
            let [force, depth] = if is_plain {
                let force = f64::inverse_cube::<S>(square);
                [force, force * square]
            } else {
                self.kernel.pull::<f64, S>(simd, square, reach * reach)
            };
            let mass = is_itself.select(all(0.0), all(self.g * sources.masses[source]));
            for axis in 0..3 {
                sums[axis] = (mass * force).mul_add(offset[axis], sums[axis]);
            }
            sums[3] = mass.mul_add(depth, sums[3]);
        }
        sums
    }
}

#[inline(always)]
fn width<S: Simd>(_: S) -> usize {
    Lanes::<f64, S>::LEN
}
