//! Which source cells may act as a whole, judged by an estimate of the error that each would cause.
//!
//! The constants here and in the choice of order were fitted so that the measured error is nearly the same share of the tolerance
//! on very different distributions. `make validate` prints those shares.

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, check::CANCELLATION_FLOOR, points::Pull, survey::SMALLEST_LENGTH},
    forecast::{Expected, LEAST_SHARE},
    group::Spheres,
    tree::Cell,
};
use crate::simd::{Lanes, Mask, Real, lanes, norm_squared, splat};

/// Targets that hold more bodies than this are allowed smaller errors.
const CROWD: f64 = 64.0;

/// The errors that are allowed.
#[derive(Clone, Copy)]
pub struct Budget {
    pub kernel: Kernel,
    pub tolerance: f64,
    /// The estimated error that one meeting may cause, relative to the expected field.
    pub allowance: f64,
    /// What the estimated errors may add up to, in quadrature. Estimates are for the worst place in a cell.
    pub total: f64,
    /// How much more strictly a source is judged that supplies a target's whole acceleration. Many
    /// small errors partly cancel, but one large one does not.
    pub dominance: f64,
    /// How far inside their spheres the bodies of two round cells count as lying when
    /// the softening between them is judged.
    pub inset: f32,
    /// Whether the targets are none of the sources, so that stand-ins may act from all round them.
    pub is_foreign: bool,
}

impl Budget {
    /// What to expect of a target at a second try, if its `pull` is too weak for errors of this
    /// `variance`, or its potential far shallower than `expected`.
    #[inline(always)]
    pub fn review(&self, pull: &Pull, expected: &Expected, variance: f64) -> Option<Expected> {
        let floor = CANCELLATION_FLOOR * expected.magnitudes;
        let square = pull.acceleration.norm_squared().max(floor * floor);
        // Forces cancel by symmetry, and the same symmetry makes their errors add.
        let cancels = square < (0.2 * expected.magnitudes).powi(2);
        let total = if cancels { 0.3 * self.total } else { self.total };
        let is_doubtful = variance > total * total * square || expected.depth > 4.0 * pull.depth;
        is_doubtful.then(|| Expected {
            acceleration: 0.15 * square.sqrt().min(expected.acceleration),
            depth: pull.depth.min(expected.depth),
            magnitudes: expected.magnitudes,
        })
    }
}

/// A vector of targets, with the errors that each allows.
pub struct Judge<T: Real, S: Simd> {
    pub spheres: Spheres<T, S>,
    budget: Budget,
    /// One over the error in the acceleration that one meeting may cause.
    per_acceleration: Lanes<T, S>,
    /// The same for the potential.
    per_depth: Lanes<T, S>,
    /// The share of a source's own force by which it may err, where all such errors have one sign.
    leeway: Lanes<T, S>,
    /// The least distance that the precision can measure between a target and a source.
    blur: Lanes<T, S>,
    /// The sum of the squares of the accepted errors, as shares of what is allowed.
    variance: Lanes<T, S>,
}

/// How a source cell looks from each target.
pub struct Verdict<T: Real, S: Simd> {
    /// A bit for each lane on which it may act as a whole.
    pub acceptable: u32,
    error: Lanes<T, S>,
    /// The distance between the two spheres.
    gap: Lanes<T, S>,
}

impl<T: Real, S: Simd> Judge<T, S> {
    /// For `spheres` within the cell `parent`, each of which holds a number of `bodies`.
    #[inline(always)]
    pub fn new<'a>(
        simd: S,
        budget: Budget,
        parent: &Cell,
        spheres: Spheres<T, S>,
        bodies: Lanes<T, S>,
        expected: impl Fn(usize) -> &'a Expected,
    ) -> Self {
        // An error that many bodies share may decide the 99th percentile, and costs little to shrink.
        let crowd = (bodies * T::narrow(1.0 / CROWD)).max(T::narrow(1.0));
        let allowance = crowd.sqrt().sqrt().recip() * T::narrow(budget.allowance);
        let accelerations = lanes::<T, S>(simd, |lane| expected(lane).acceleration);
        let depths = lanes::<T, S>(simd, |lane| expected(lane).depth);
        let magnitudes = lanes::<T, S>(simd, |lane| expected(lane).magnitudes);
        // The forecast cannot tell how far forces cancel beyond its least share.
        let uncancelled = magnitudes.mul_add(T::narrow(-LEAST_SHARE), accelerations)
            / magnitudes.mul_add(T::narrow(0.1), accelerations);
        let blur =
            f64::from(parent.radius) * (4.0 * T::EPSILON / budget.tolerance) + SMALLEST_LENGTH;
        Self {
            spheres,
            budget,
            per_acceleration: (accelerations * allowance).recip(),
            per_depth: (depths * allowance).recip(),
            leeway: uncancelled.max_precise(T::narrow(3e-3)) * T::narrow(budget.tolerance),
            blur: splat::<T, S>(simd, blur),
            variance: splat::<T, S>(simd, 0.0),
        }
    }

    /// Estimates the error of an expansion of order `P`, after Dehnen (2014): the force, times the
    /// `P`th power of the angle that the two cells fill.
    #[inline(always)]
    pub fn judge<const P: usize>(&self, simd: S, source: &Cell) -> Verdict<T, S> {
        let number = |value: f32| splat::<T, S>(simd, value.into());
        let (&Spheres { radii, reach, .. }, one) = (&self.spheres, number(1.0));
        let square = norm_squared(self.spheres.from(simd, source));
        let inverse = T::rough_inverse_root::<S>(square);
        let both_radii = radii + number(source.radius);
        let gap = square.mul_sub(inverse, both_radii);
        // Most of a cell's bodies lie well inside it, and err less than the estimate. A point has no
        // such margin, so it counts as a small cell.
        let size = source.effective_radius;
        let angle = (radii.max(number(0.25 * size)) + number(size)) * inverse;
        let mut truncation = angle;
        for _ in 1..P {
            truncation *= angle;
        }

        // Ignoring the softening gives errors of one sign, which add up however small each is. So they
        // are also held to the tolerance as a share of the source's own force.
        let widest = reach[1].max(number(source.reach[1]));
        let (bias, leeways) = match self.budget.kernel {
            Kernel::Spline => {
                // Within its reach h the force falls short of Newton's by 16 (1 - r/h)^4 of it.
                let roundness = (1.0 - size / source.radius).max(0.0);
                let apart = both_radii.mul_add(number(self.budget.inset * roundness), gap);
                let inside = (-apart).mul_add(widest.approximate_recip(), one).max(T::default());
                let square = inside * inside * number(4.0);
                (square * square, 16.0)
            }
            Kernel::Plummer => {
                // The expansion is softened, but with one length, and as if it were still harmonic.
                let narrowest = reach[0].max(number(source.reach[0]));
                let range = (widest - narrowest) * (widest + narrowest);
                ((widest * widest).mul_add(angle, range) * inverse * inverse * number(3.0), 1.0)
            }
        };

        let depth = inverse * T::narrow(source.mass);
        let weight = depth * (inverse * self.per_acceleration).max(self.per_depth);
        let error = weight * (truncation + bias + T::narrow(T::EPSILON));
        let dominance =
            weight.mul_add(T::narrow(self.budget.dominance * self.budget.allowance), one);
        // The series converges ever more slowly as the gap closes.
        let opening = gap * inverse;
        let allowed =
            opening.mul_add(number(0.5), number(0.5)).min(opening * opening * number(40.0));
        let acceptable = (error * dominance).simd_lt(allowed)
            & gap.simd_gt(self.blur)
            & bias.simd_le(self.leeway * T::narrow(leeways));
        Verdict { acceptable: acceptable.to_bitmask() as u32, error, gap }
    }

    /// Estimates the error of a source's stand-ins, where the softening is why it was `refused`.
    #[inline(always)]
    pub fn judge_stand_ins(
        &self,
        simd: S,
        source: &Cell,
        refused: &Verdict<T, S>,
    ) -> Verdict<T, S> {
        let number = |value: f32| splat::<T, S>(simd, value.into());
        let biased = match self.budget.kernel {
            Kernel::Spline => 0.85,
            Kernel::Plummer => 10.0,
        };
        let verdict = self.judge_stand_ins_anywhere(simd, source, refused);
        let widest = self.spheres.reach[1].max(number(source.reach[1]));
        let is_softened = verdict.gap.simd_lt(widest * number(biased)).to_bitmask() as u32;
        Verdict { acceptable: verdict.acceptable & is_softened & !refused.acceptable, ..verdict }
    }

    /// The same for every lane, whatever the `verdict` on the source's expansion.
    #[inline(always)]
    pub fn judge_stand_ins_anywhere(
        &self,
        simd: S,
        source: &Cell,
        verdict: &Verdict<T, S>,
    ) -> Verdict<T, S> {
        let number = |value: f32| splat::<T, S>(simd, value.into());
        let (reach, gap, one) = (self.spheres.reach, verdict.gap, number(1.0));
        // The force changes over the distance or over the kernel, whichever is longer.
        let smooth = match self.budget.kernel {
            Kernel::Spline => 0.7,
            Kernel::Plummer => 1.0,
        };
        let inverse =
            gap.max(reach[0].max(number(source.reach[0])) * number(smooth)).approximate_recip();
        let (depth, angle) = (inverse * T::narrow(source.mass), inverse * number(source.spread));
        let weight = depth * (inverse * self.per_acceleration).max(self.per_depth);
        let error = weight * angle * angle * angle * number(0.6);
        let dominance =
            weight.mul_add(T::narrow(self.budget.dominance * self.budget.allowance), one);
        // Their fourth moments are always too small, so that error is held to a share of their own force,
        // which falls to nothing in the middle of the kernel.
        let distance = gap + self.spheres.radii + number(source.radius);
        let force = (distance.max(number(source.spread)) * inverse).min(one);
        let bias = (angle * angle) * (angle * angle) * number(0.6);
        let least_gap = if self.budget.is_foreign { number(f32::NEG_INFINITY) } else { self.blur };
        let acceptable = (error * dominance).simd_lt(one)
            & bias.simd_lt(force * self.leeway)
            & gap.simd_gt(least_gap);
        Verdict { acceptable: acceptable.to_bitmask() as u32, error, gap }
    }

    /// Notes that the source acts on these `lanes`.
    #[inline(always)]
    pub fn accept(&mut self, simd: S, verdict: &Verdict<T, S>, lanes: u32) {
        let accepted = Mask::<T, S>::from_bitmask(simd, lanes.into());
        let error = accepted.select(verdict.error, splat::<T, S>(simd, 0.0));
        self.variance = error.mul_add(error, self.variance);
    }

    /// The sum of the squares of the estimated errors in a lane's acceleration.
    #[inline(always)]
    pub fn variance(&self, lane: usize) -> f64 {
        match self.variance[lane].widen() {
            0.0 => 0.0,
            shares => shares / self.per_acceleration[lane].widen().powi(2),
        }
    }
}
