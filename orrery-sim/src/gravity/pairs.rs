//! The sum of the forces between pairs of bodies: the one kernel under both methods.
//!
//! Sources are copied a batch at a time into short arrays, relative to an origin near the targets.
//! Each target then runs along the batch, a vector of sources at a time.

use std::ops::{AddAssign, Range};

use fearless_simd::prelude::*;
use orrery_core::{Vec3Span, Vector3};

use super::{
    Kernel,
    simd::{Lanes, MAX_LANES, Real, norm_squared, splat},
    survey::{SMALLEST_LENGTH, Scaling},
};

/// How many sources a batch holds: few enough to stay in the first-level cache, and for their sum in
/// `f32` to lose no digits to speak of.
const BATCH: usize = 1024;
/// How many sources are copied at once. Copying past the end of a range saves a ragged loop.
const STRIDE: usize = 8;

/// The bodies that exert a force.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub positions: Vec3Span<'a>,
    pub masses: &'a [f64],
    pub softenings: &'a [f64],
}

/// A place where the force is wanted.
#[derive(Clone, Copy, Default)]
pub struct Target {
    pub position: Vector3<f64>,
    pub softening: f64,
    /// Not zero if the target is itself one of the sources.
    pub mass: f64,
}

/// The field at a target, in working units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pull {
    pub acceleration: Vector3<f64>,
    /// The depth of the potential; in a sum of [`MAGNITUDES`], the sum of the forces' sizes.
    pub depth: f64,
}

impl Pull {
    #[inline]
    pub fn is_finite(&self) -> bool {
        (self.acceleration.sum() + self.depth).is_finite()
    }
}

impl AddAssign for Pull {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.acceleration += other.acceleration;
        self.depth += other.depth;
    }
}

/// Makes a [`PairSum`] put the potential in [`Pull::depth`].
pub const POTENTIALS: bool = false;
/// Makes a [`PairSum`] put the sum of the forces' sizes there instead.
pub const MAGNITUDES: bool = true;

/// Room for a batch of sources, in working units and relative to the origin.
#[repr(align(64))]
pub struct Batch<T> {
    positions: [[T; BATCH + MAX_LANES]; 3],
    masses: [T; BATCH + MAX_LANES],
    /// The square of the kernel's reach.
    reaches: [T; BATCH + MAX_LANES],
    len: usize,
    /// The vectors that hold a source too close to the current target for the plain formula.
    close: [u16; BATCH / 2 + 1],
}

impl<T: Real> Default for Batch<T> {
    fn default() -> Self {
        let zeros = [T::default(); BATCH + MAX_LANES];
        Self { positions: [zeros; 3], masses: zeros, reaches: zeros, len: 0, close: [0; _] }
    }
}

/// A way to sum the forces of some sources.
#[derive(Clone, Copy)]
pub struct PairSum<'a> {
    pub sources: Sources<'a>,
    pub scaling: Scaling,
    pub kernel: Kernel,
    /// A pair closer than this fraction of its distance from the origin is summed again in `f64`.
    pub resolution: f64,
}

impl PairSum<'_> {
    /// The fraction of a coordinate below which a distance in `T` would spoil the `tolerance`.
    pub fn resolution<T: Real>(tolerance: f64) -> f64 {
        if is_f64::<T>() { 0.0 } else { 8.0 * T::EPSILON / tolerance }
    }

    /// Sets `pulls` to the field of the sources in `ranges` at the `targets`, which are near `origin`.
    ///
    /// A target that is a source must be within the ranges. A point mass that lies exactly on a
    /// target gives a result that is not finite.
    #[inline(always)]
    pub fn sum<T: Real, S: Simd, const FOURTH: bool>(
        &self,
        simd: S,
        batch: &mut Batch<T>,
        ranges: &[Range<u32>],
        origin: Vector3<f64>,
        targets: &[Target],
        pulls: &mut [Pull],
    ) {
        // In f64 the difference of two close positions is exact only if neither has been shifted.
        let origin = if is_f64::<T>() { Vector3::zeros() } else { origin };
        let mut touching = [0; Self::MAX_TARGETS];
        pulls.fill(Pull::default());
        let (mut ranges_left, mut range) = (ranges.iter(), 0..0);
        while self.load(batch, &mut range, &mut ranges_left, origin) {
            for ((target, pull), touching) in targets.iter().zip(&mut *pulls).zip(&mut touching) {
                *pull += self.run::<T, S, FOURTH>(simd, batch, origin, target, touching);
            }
        }
        for ((target, pull), touching) in targets.iter().zip(pulls).zip(touching) {
            if touching > u32::from(target.mass > 0.0) {
                self.mend::<T, S, FOURTH>(simd, ranges, target, pull);
            }
        }
    }

    /// The most targets that [`sum`](Self::sum) takes at once.
    pub const MAX_TARGETS: usize = 64;

    /// Fills the batch with what is left of `range` and of the later ranges. False if nothing is.
    #[inline(always)]
    fn load<T: Real>(
        &self,
        batch: &mut Batch<T>,
        range: &mut Range<usize>,
        later: &mut std::slice::Iter<'_, Range<u32>>,
        origin: Vector3<f64>,
    ) -> bool {
        let mut len = 0;
        while len < BATCH {
            if Range::is_empty(range) {
                let Some(next) = later.next() else { break };
                *range = next.start as usize..next.end as usize;
            }
            let count = range.len().min(STRIDE).min(BATCH - len);
            match range.start + STRIDE <= self.sources.masses.len() {
                true => self.copy(batch, len, range.start, STRIDE, origin),
                false => self.copy(batch, len, range.start, count, origin),
            }
            range.start += count;
            len += count;
        }
        // The last vector is filled with massless sources, far from any target.
        batch.positions[0][len..][..MAX_LANES].fill(T::narrow(1e12));
        batch.masses[len..][..MAX_LANES].fill(T::default());
        batch.len = len;
        len > 0
    }

    #[inline(always)]
    fn copy<T: Real>(
        &self,
        batch: &mut Batch<T>,
        to: usize,
        from: usize,
        count: usize,
        origin: Vector3<f64>,
    ) {
        #[inline(always)]
        fn convert<T: Real>(to: &mut [T], from: &[f64], count: usize, map: impl Fn(f64) -> f64) {
            // Reading everything before writing anything lets the compiler use vectors.
            let mut values = [T::default(); STRIDE];
            for (value, &from) in values.iter_mut().zip(&from[..count]) {
                *value = T::narrow(map(from));
            }
            to[..STRIDE].copy_from_slice(&values);
        }
        let Self { sources, scaling, kernel, .. } = self;
        for (axis, source) in sources.positions.components().into_iter().enumerate() {
            let column = &mut batch.positions[axis][to..];
            convert(column, &source[from..], count, |x| (x - origin[axis]) * scaling.length);
        }
        convert(&mut batch.masses[to..], &sources.masses[from..], count, |m| m * scaling.mass);
        let to_reach = scaling.length * kernel.reach();
        convert(&mut batch.reaches[to..], &sources.softenings[from..], count, |e| {
            (e * to_reach).powi(2)
        });
    }

    /// The field of the batch at one target. Sources that the precision cannot tell from the target
    /// are left out, and counted in `touching`.
    #[inline(always)]
    fn run<T: Real, S: Simd, const FOURTH: bool>(
        &self,
        simd: S,
        batch: &mut Batch<T>,
        origin: Vector3<f64>,
        target: &Target,
        touching: &mut u32,
    ) -> Pull {
        let width = Lanes::<T, S>::LEN;
        let zero = splat::<T, S>(simd, 0.0);
        // All lengths but `place` are squared.
        let place = (target.position - origin) * self.scaling.length;
        let reach = (target.softening * (self.scaling.length * self.kernel.reach())).powi(2);
        let blur = if is_f64::<T>() {
            0.0
        } else {
            (place.amax() * self.resolution + SMALLEST_LENGTH).powi(2)
        };
        let plain_beyond = match self.kernel {
            Kernel::Spline => splat::<T, S>(simd, if reach > blur { reach } else { blur }),
            Kernel::Plummer => splat::<T, S>(simd, f64::INFINITY),
        };
        let place = [
            splat::<T, S>(simd, place.x),
            splat::<T, S>(simd, place.y),
            splat::<T, S>(simd, place.z),
        ];

        let mut sums = Sums::<T, S>([zero; 4]);
        let mut close_count = 0;
        for start in (0..batch.len.min(BATCH)).step_by(width) {
            let pair = Pair::<T, S>::new(simd, batch, start, place, plain_beyond);
            // Close pairs are put off to the next loop, as a branch here would be unpredictable.
            batch.close[close_count % (BATCH / 2)] = start as u16;
            close_count += usize::from(pair.is_close.any_true());
            let weight = pair.is_close.select(zero, pair.mass * T::inverse_cube::<S>(pair.square));
            sums.add::<FOURTH>(&pair, weight, weight * pair.square);
        }
        for sum in &mut sums.0 {
            *sum *= T::narrow(T::CUBE_FACTOR);
        }

        for &start in &batch.close[..close_count] {
            let pair = Pair::<T, S>::new(simd, batch, start.into(), place, plain_beyond);
            let reach = pair.reach.max(T::narrow(reach));
            let blur = splat::<T, S>(simd, blur);
            let is_touching = pair.square.simd_eq(zero) | pair.square.max(reach).simd_lt(blur);
            *touching += is_touching.to_bitmask().count_ones();
            let counts = pair.is_close & !is_touching;
            if counts.any_true() {
                let [force, depth] = self.kernel.pull::<T, S>(simd, pair.square, reach);
                let weight = counts.select(pair.mass * force, zero);
                sums.add::<FOURTH>(&pair, weight, counts.select(pair.mass * depth, zero));
            }
        }
        let [x, y, z, depth] = sums.0;
        Pull {
            acceleration: Vector3::new(
                x.reduce_sum().widen(),
                y.reduce_sum().widen(),
                z.reduce_sum().widen(),
            ),
            depth: depth.reduce_sum().widen(),
        }
    }

    /// Puts right the `pull` at a target that some other source was touching.
    #[cold]
    #[inline(never)]
    fn mend<T: Real, S: Simd, const FOURTH: bool>(
        &self,
        simd: S,
        ranges: &[Range<u32>],
        target: &Target,
        pull: &mut Pull,
    ) {
        if !is_f64::<T>() {
            let (targets, pulls) = (std::slice::from_ref(target), std::slice::from_mut(pull));
            let (batch, origin) = (&mut Batch::default(), target.position);
            return simd.vectorize(
                #[inline(always)]
                || self.sum::<f64, S, FOURTH>(simd, batch, ranges, origin, targets, pulls),
            );
        }
        if FOURTH == MAGNITUDES {
            return;
        }
        // These sources lie exactly on the target: they exert no force, but deepen its potential.
        let Sources { positions, masses, softenings } = self.sources;
        let mut itself = Some((target.mass, target.softening));
        for i in ranges.iter().flat_map(Range::clone).map(|i| i as usize) {
            let square = ((positions.at(i) - target.position) * self.scaling.length).norm_squared();
            if square == 0.0 && itself.take_if(|own| *own == (masses[i], softenings[i])).is_none() {
                let softening = softenings[i].max(target.softening) * self.scaling.length;
                pull.depth += masses[i] * self.scaling.mass / softening;
            }
        }
    }
}

const fn is_f64<T: Real>() -> bool {
    T::EPSILON == f64::EPSILON
}

/// One target and a vector of sources.
struct Pair<T: Real, S: Simd> {
    offset: [Lanes<T, S>; 3],
    square: Lanes<T, S>,
    mass: Lanes<T, S>,
    reach: Lanes<T, S>,
    is_close: <Lanes<T, S> as SimdBase<S>>::Mask,
}

impl<T: Real, S: Simd> Pair<T, S> {
    #[inline(always)]
    fn new(
        simd: S,
        batch: &Batch<T>,
        start: usize,
        place: [Lanes<T, S>; 3],
        plain_beyond: Lanes<T, S>,
    ) -> Self {
        let load = |column: &[T]| {
            Lanes::<T, S>::from_slice(simd, &column[start..start + Lanes::<T, S>::LEN])
        };
        let [x, y, z] = &batch.positions;
        let offset = [load(x) - place[0], load(y) - place[1], load(z) - place[2]];
        let (square, reach) = (norm_squared(offset), load(&batch.reaches));
        let is_close = square.simd_le(reach.max(plain_beyond));
        Self { offset, square, mass: load(&batch.masses), reach, is_close }
    }
}

/// The three components of the acceleration, and the fourth sum.
struct Sums<T: Real, S: Simd>([Lanes<T, S>; 4]);

impl<T: Real, S: Simd> Sums<T, S> {
    #[inline(always)]
    fn add<const FOURTH: bool>(
        &mut self,
        pair: &Pair<T, S>,
        weight: Lanes<T, S>,
        depth: Lanes<T, S>,
    ) {
        for axis in 0..3 {
            self.0[axis] = weight.mul_add(pair.offset[axis], self.0[axis]);
        }
        self.0[3] += if FOURTH == MAGNITUDES { weight * pair.square.sqrt() } else { depth };
    }
}
