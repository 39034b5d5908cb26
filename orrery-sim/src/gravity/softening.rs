//! The softened force between two bodies, beside its potential.

use fearless_simd::prelude::*;

use super::Kernel;
use crate::simd::{Lanes, Real, splat};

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

        let inner_force = polynomial::<T, S, 4>(simd, u, [32.0 / 3.0, 0.0, -38.4, 32.0]);
        let outer_force = polynomial::<T, S, 4>(simd, u, [64.0 / 3.0, -48.0, 38.4, -32.0 / 3.0]);
        let inner_depth = polynomial::<T, S, 6>(simd, u, [2.8, 0.0, -16.0 / 3.0, 0.0, 9.6, -6.4]);
        let outer_depth =
            polynomial::<T, S, 6>(simd, u, [3.2, 0.0, -32.0 / 3.0, 16.0, -9.6, 32.0 / 15.0]);

        let (per_volume, excess) = (per_reach * per_reach * per_reach, T::narrow(-1.0 / 15.0));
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
