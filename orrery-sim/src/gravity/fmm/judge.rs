//! Which source cells may act as a whole, judged by an estimate of the error that each would cause.
//!
//! The constants here and in the choice of order were fitted so that the measured error is nearly the same share of the tolerance
//! on very different distributions. `make validate` prints those shares.

use fearless_simd::prelude::*;

use super::{
    super::{Kernel, check::CANCELLATION_FLOOR, points::Pull, survey::SMALLEST_LENGTH},
    forecast::Expected,
    group::Spheres,
    tree::Cell,
};
use crate::simd::{Lanes, Mask, Real, lanes, norm_squared, splat};

/// The estimated errors may add up, in quadrature, to this many tolerances. Estimates are for the
/// worst place in a cell.
const TOTAL: f64 = 1.5;

/// Targets that hold more bodies than this are allowed smaller errors.
const CROWD: f64 = 64.0;

/// The errors that are allowed.
#[derive(Clone, Copy)]
pub struct Budget {
    pub kernel: Kernel,
    pub tolerance: f64,
    /// The estimated error that one meeting may cause, relative to the expected field.
    pub allowance: f64,
    /// How much more strictly a source is judged that supplies a target's whole acceleration. Many
    /// small errors partly cancel, but one large one does not.
    pub dominance: f64,
}

impl Budget {
    /// What to expect of a target at a second try, if its `pull` is too weak for errors of this
    /// `variance`, or its potential far shallower than `expected`.
    #[inline(always)]
    pub fn review(&self, pull: &Pull, expected: &Expected, variance: f64) -> Option<Expected> {
        let floor = CANCELLATION_FLOOR * expected.magnitudes;
        let square = pull.acceleration.norm_squared().max(floor * floor);
        let is_doubtful = variance > (TOTAL * self.tolerance).powi(2) * square
            || expected.depth > 4.0 * pull.depth;
        // Forces cancel by symmetry, and the same symmetry makes their errors add: so aim well below.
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
        let blur =
            f64::from(parent.radius) * (4.0 * T::EPSILON / budget.tolerance) + SMALLEST_LENGTH;
        Self {
            spheres,
            budget,
            per_acceleration: (accelerations * allowance).recip(),
            per_depth: (depths * allowance).recip(),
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
        let inverse = T::inverse_root::<S>(square);
        let gap = square.mul_sub(inverse, radii + number(source.radius));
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
        let (bias, leeway) = match self.budget.kernel {
            Kernel::Spline => {
                // Within its reach h the force falls short of Newton's as (1 - r/h)^4.
                let inside = (-gap).mul_add(widest.approximate_recip(), one).max(T::default());
                let square = inside * (inside + inside);
                (square * square, 4.0)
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
            & bias.simd_lt(T::narrow(leeway * self.budget.tolerance));
        Verdict { acceptable: acceptable.to_bitmask() as u32, error }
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
