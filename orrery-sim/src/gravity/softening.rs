//! The softened force between two bodies, beside its potential.

use fearless_simd::prelude::*;

use super::Kernel;
use crate::simd::{Lanes, Real, splat};

// The spline's polynomials in the distance over its reach, within and beyond a half.
pub const INNER_FORCE: [f64; 4] = [32.0 / 3.0, 0.0, -38.4, 32.0];
pub const OUTER_FORCE: [f64; 4] = [64.0 / 3.0, -48.0, 38.4, -32.0 / 3.0];
pub const INNER_DEPTH: [f64; 6] = [2.8, 0.0, -16.0 / 3.0, 0.0, 9.6, -6.4];
pub const OUTER_DEPTH: [f64; 6] = [3.2, 0.0, -32.0 / 3.0, 16.0, -9.6, 32.0 / 15.0];
/// The share of Newton's force and potential that the outer polynomials leave out.
pub const OUTER_EXCESS: f64 = -1.0 / 15.0;

impl Kernel {
    /// The length that the formulas are written in, in softening lengths. For the spline it is the
    /// radius of its support (Monaghan and Lattanzio 1985, in GADGET's convention).
    pub(crate) fn reach(self) -> f64 {
        match self {
            Self::Spline => 2.8,
            Self::Plummer => 1.0,
        }
    }

    /// For a unit mass at a squared distance that is not zero: the acceleration over the distance,
    /// and the depth of the potential. At zero, both kernels have a depth of one over the softening.
    #[inline(always)]
    pub(crate) fn pull<T: Real, S: Simd>(
        self,
        simd: S,
        square: Lanes<T, S>,
        reach_squared: Lanes<T, S>,
    ) -> [Lanes<T, S>; 2] {
        if self == Self::Plummer {
            let inverse = T::inverse_root::<S>(square + reach_squared);
            return [inverse * inverse * inverse, inverse];
        }
        let inverse = T::inverse_root::<S>(square);
        let inverse_cube = inverse * inverse * inverse;
        let per_reach = T::inverse_root::<S>(reach_squared);
        let u = square * inverse * per_reach;
        let (is_inner, is_inside) = (u.simd_lt(T::narrow(0.5)), u.simd_lt(T::narrow(1.0)));

        let inner_force = polynomial::<T, S, 4>(simd, u, INNER_FORCE);
        let outer_force = polynomial::<T, S, 4>(simd, u, OUTER_FORCE);
        let inner_depth = polynomial::<T, S, 6>(simd, u, INNER_DEPTH);
        let outer_depth = polynomial::<T, S, 6>(simd, u, OUTER_DEPTH);

        let (per_volume, excess) = (per_reach * per_reach * per_reach, T::narrow(OUTER_EXCESS));
        let outer_force = inverse_cube.mul_add(excess, outer_force * per_volume);
        let outer_depth = inverse.mul_add(excess, outer_depth * per_reach);
        [
            is_inner.select(inner_force * per_volume, is_inside.select(outer_force, inverse_cube)),
            is_inner.select(inner_depth * per_reach, is_inside.select(outer_depth, inverse)),
        ]
    }
}

/// The polynomial with these `coefficients`, the constant one first.
#[inline(always)]
pub(super) fn polynomial<T: Real, S: Simd, const N: usize>(
    simd: S,
    x: Lanes<T, S>,
    coefficients: [f64; N],
) -> Lanes<T, S> {
    let mut sum = splat::<T, S>(simd, coefficients[N - 1]);
    for &coefficient in coefficients[..N - 1].iter().rev() {
        sum = sum.mul_add(x, T::narrow(coefficient));
    }
    sum
}
