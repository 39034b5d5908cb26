//! The exact sum over a few sources.
//!
//! A planetary system takes millions of steps, so this allocates nothing and surveys nothing. It
//! declines whatever is unusual, which the general sum then copes with or explains.

use fearless_simd::{Level, prelude::*};
use orrery_core::{Bodies, Vec3SpanMut, Vector3};
use rayon::prelude::*;

use super::{
    Gravity, Kernel,
    points::{Points, Selection},
};
use crate::simd::{Lanes, Real, lanes, norm_squared, splat, with_simd};
use crate::{Field, Targets};

/// The most bodies with mass that count as few.
pub const MAX_SOURCES: usize = 64;
/// The most bodies for which a plain loop beats vectors.
const HANDFUL: usize = 6;
/// The fewest pairs that are worth handing to another thread.
const PAIRS_A_TASK: usize = 1 << 15;
/// Beyond this squared length, the cube of a distance needs working units.
const LARGEST_SQUARE: f64 = 1e120;

pub struct FewSources<'a> {
    level: Level,
    kernel: Kernel,
    g: f64,
    bodies: Points<'a>,
    targets: Selection<'a>,
    are_bodies: bool,
}

impl<'a> FewSources<'a> {
    /// Fills the `field`, unless there are too many sources or anything is amiss.
    #[inline]
    pub fn try_sum(
        gravity: &Gravity,
        bodies: &'a Bodies,
        targets: Targets<'a>,
        field: &mut Field,
    ) -> bool {
        let (level, g, kernel) = (gravity.level, gravity.g, gravity.settings.kernel);
        let are_bodies = !matches!(targets, Targets::Points(_));
        let (are_all, targets) = (matches!(targets, Targets::All), Selection::of(bodies, targets));
        let bodies = if are_bodies { targets.points } else { Points::of(bodies) };
        let few = Self { level, kernel, g, bodies, targets, are_bodies };
        (are_all && few.sum_handful(field)) || few.sum_in_lanes(field)
    }

    /// Uses each pair for both its bodies, if there are only a handful and none is softened.
    #[inline]
    fn sum_handful(&self, field: &mut Field) -> bool {
        let Points { positions, masses, softenings } = self.bodies;
        let count = positions.len();
        if count > HANDFUL || softenings.iter().any(|&softening| softening != 0.0) {
            return false;
        }
        // The acceleration and the potential.
        let (mut sums, mut is_sound) = ([[0.0; 4]; HANDFUL], true);
        for (i, (position, &mass)) in positions.iter().zip(masses).enumerate() {
            is_sound &= is_ordinary(position, mass, 0.0);
            let mut own = [0.0; 4];
            for ((other, &theirs), sum) in positions.iter().zip(masses).zip(&mut sums[..i]) {
                let [x, y, z] = (other - position).into();
                let square = x * x + y * y + z * z;
                let force = self.g / (square * square.sqrt());
                let (action, reaction) = (theirs * force, mass * force);
                add(&mut own, [x, y, z, -square], action);
                add(sum, [x, y, z, square], -reaction);
            }
            sums[i] = own;
        }
        field.resize(count);
        let mut accelerations = field.accelerations.span_mut();
        for (i, (&[x, y, z, own], potential)) in sums.iter().zip(&mut field.potentials).enumerate()
        {
            is_sound &= (x + y + z + own).is_finite();
            accelerations.set(i, Vector3::new(x, y, z));
            *potential = own;
        }
        is_sound
    }

    #[inline(never)]
    fn sum_in_lanes(&self, field: &mut Field) -> bool {
        let mut massive = [0; MAX_SOURCES];
        let Some(massive) = self.find_massive(&mut massive) else { return false };
        if self.targets.indices.unwrap_or_default().iter().any(|&i| i as usize >= self.bodies.len())
        {
            return false;
        }
        let (count, chunk) = (self.targets.len(), PAIRS_A_TASK / massive.len().max(4));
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
    fn find_massive<'r>(&self, room: &'r mut [usize]) -> Option<&'r [usize]> {
        let Points { positions, masses, softenings } = self.bodies;
        let (mut count, mut are_ordinary) = (0, true);
        let bodies = positions.iter().zip(masses).zip(softenings);
        for (index, ((position, &mass), &softening)) in bodies.enumerate() {
            are_ordinary &= is_ordinary(position, mass, softening);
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
        let (sources, targets) = (self.bodies, self.targets);
        let all = |value: f64| splat::<f64, S>(simd, value);
        let index = |lane: usize| targets.index(last.min(first + lane));
        let [x, y, z] = targets.points.positions.components();
        let place = [
            lanes::<f64, S>(simd, |lane| x[index(lane)]),
            lanes::<f64, S>(simd, |lane| y[index(lane)]),
            lanes::<f64, S>(simd, |lane| z[index(lane)]),
        ];
        let (own, softenings) = if self.are_bodies {
            let own = lanes::<f64, S>(simd, |lane| index(lane) as i64 as f64);
            (own, lanes::<f64, S>(simd, |lane| sources.softenings[index(lane)]))
        } else if norm_squared(place).simd_lt(LARGEST_SQUARE).all_true() {
            (all(-1.0), all(0.0))
        } else {
            return [all(f64::NAN); 4];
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
fn add(sums: &mut [f64; 4], terms: [f64; 4], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

#[inline]
fn is_ordinary(position: Vector3<f64>, mass: f64, softening: f64) -> bool {
    let size = position.norm_squared() + softening * softening + mass;
    (size < LARGEST_SQUARE) & (mass >= 0.0) & (softening >= 0.0)
}

#[inline(always)]
fn width<S: Simd>(_: S) -> usize {
    Lanes::<f64, S>::LEN
}
