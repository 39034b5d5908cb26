//! Cartesian expansions of the potential, cut down to their independent terms.
//!
//! A Taylor series in three variables has a term for each derivative ∂x^i ∂y^j ∂z^k. The potential
//! obeys Laplace's equation, so ∂z² = -∂x² - ∂y², and only the terms with k = 0 or 1 are needed: 2n + 1
//! of degree n, as with spherical harmonics, but with real arithmetic and no tables. They are stored
//! by degree, then by k, then by j.
//!
//! All six operators of the multipole method are made of four functions:
//!
//! | Operator | As |
//! | --- | --- |
//! | bodies to multipoles | the sum of mass times [`powers`] |
//! | multipoles to a parent's centre | [`multiply`] by [`powers`] |
//! | multipoles to a local expansion, or to a body | [`contract`] with [`derivatives`] |
//! | a local expansion to a child's centre, or to a body | [`contract`] [`powers`] with it |
//!
//! An expansion of order `P` has `LEN = (P + 1)²` terms. Each lane of a vector holds another one.

use crate::simd::{Lanes, Real, splat};
use fearless_simd::prelude::*;

/// Repeats `$body` with the constant `$n` set to each degree in a range.
///
/// The compiler unrolls a loop whose length is a constant, but not one whose length is the counter of
/// an outer loop. Unrolled, the terms live in registers and their indices cost nothing.
macro_rules! for_degrees {
    ($n:ident in $low:expr, $high:expr => $body:block) => {
        for_degrees!(@each $n, $low, $high, $body, 0 1 2 3 4 5 6 7 8 9 10)
    };
    (@each $n:ident, $low:expr, $high:expr, $body:block, $($degree:literal)*) => {
        $({
            const $n: usize = $degree;
            if const { is_within($n, $low, $high) } $body
        })*
    };
}

const fn is_within(degree: usize, low: usize, high: usize) -> bool {
    low <= degree && degree <= high
}

/// The place of the term of degree `n` with `k` derivatives in z and `j` in y.
#[inline(always)]
const fn at(n: usize, k: usize, j: usize) -> usize {
    n * n + k * (n + 1) + j
}

/// The terms of `exp(x·∇)`: the operator that moves a harmonic function by `x`.
#[inline(always)]
pub fn powers<T: Real, S: Simd, const LEN: usize>(
    simd: S,
    [x, y, z]: [Lanes<T, S>; 3],
) -> [Lanes<T, S>; LEN] {
    let mut terms = [splat::<T, S>(simd, -0.0); LEN];
    terms[0] = splat::<T, S>(simd, 1.0);
    for_degrees!(N in 1, LEN.isqrt() - 1 => {
            let share = T::narrow(1.0 / N as f64);
            let (lower, terms) = terms.split_at_mut(N * N);
            let factor = [x * share, y * share, z * share];
            multiply_block::<T, S, { N.saturating_sub(1) }, 1>(&lower[N.saturating_sub(1).pow(2)..], &factor, terms);
    });
    terms
}

/// The derivatives of `1 / r` at the unit vector `direction`.
#[inline(always)]
pub fn derivatives<T: Real, S: Simd, const LEN: usize>(
    simd: S,
    direction: [Lanes<T, S>; 3],
) -> [Lanes<T, S>; LEN] {
    let mut terms = [splat::<T, S>(simd, 1.0); LEN];
    for_degrees!(N in 1, LEN.isqrt() - 1 => {
        let degree = N;
        for j in 0..degree + 1 {
            terms[at(N, 0, j)] = derivative::<T, S>(simd, &terms, direction, [N - j, j, 0]);
        }
        for j in 0..degree {
            terms[at(N, 1, j)] = derivative::<T, S>(simd, &terms, direction, [N - (j + 1), j, 1]);
        }
    });
    terms
}

/// One derivative from lower ones, by Leibniz's rule on `r² ∂f = -x f` for `f = 1 / r`.
#[inline(always)]
fn derivative<T: Real, S: Simd>(
    simd: S,
    terms: &[Lanes<T, S>],
    direction: [Lanes<T, S>; 3],
    exponents: [usize; 3],
) -> Lanes<T, S> {
    let [i, j, k] = exponents;
    let n = i + j + k;
    // With a derivative in z there is no second one, and `at` never needs k = 2.
    let pivot = if k > 0 { 2 } else { usize::from(i == 0) };
    let mut sum = splat::<T, S>(simd, -0.0);
    for axis in 0..3 {
        let (count, own) = (exponents[axis], usize::from(axis == pivot));
        let lowered = |by: usize| {
            terms[at(n - by, k - by * usize::from(axis == 2), j - by * usize::from(axis == 1))]
        };
        if count >= 1 {
            let factor = direction[axis] * T::narrow(-((2 * count - own) as f64));
            sum = lowered(1).mul_add(factor, sum);
        }
        if count >= 2 {
            sum = lowered(2).mul_add(T::narrow(-(((count - own) * (count - 1)) as f64)), sum);
        }
    }
    sum
}

/// Multiplies the terms of each degree `n` by `ratio^n`.
#[inline(always)]
pub fn scale<T: Real, S: Simd, const LEN: usize>(
    terms: &mut [Lanes<T, S>; LEN],
    ratio: Lanes<T, S>,
) {
    let mut factor = ratio;
    for_degrees!(N in 1, LEN.isqrt() - 1 => {
        for j in 0..2 * N + 1 {
            terms[N * N + j] *= factor;
        }
        factor *= ratio;
    });
}

/// Adds to `sums` the `terms` of each degree `n` from 1 to `HIGH`, times `first * ratio^(n - 1)`.
#[inline(always)]
pub fn add_scaled<T: Real, S: Simd, const HIGH: usize, const LEN: usize>(
    sums: &mut [Lanes<T, S>; LEN],
    terms: &[Lanes<T, S>; LEN],
    first: Lanes<T, S>,
    ratio: Lanes<T, S>,
) {
    let mut factor = first;
    for_degrees!(N in 1, HIGH => {
        for j in 0..2 * N + 1 {
            sums[N * N + j] = terms[N * N + j].mul_add(factor, sums[N * N + j]);
        }
        factor *= ratio;
    });
}

/// The product of the multipoles `a`, which have no dipole, and the operator `b`, below degree `P`.
#[inline(always)]
pub fn multiply<T: Real, S: Simd, const P: usize, const LEN: usize>(
    simd: S,
    a: &[Lanes<T, S>; LEN],
    b: &[Lanes<T, S>; LEN],
) -> [Lanes<T, S>; LEN] {
    let mut product = [splat::<T, S>(simd, -0.0); LEN];
    for_degrees!(N in 0, P - 1 => {
        for_degrees!(K in 0, P - 1 => {
            if const { N != 1 && N + K < P } {
                multiply_block::<T, S, N, K>(&a[N * N..], &b[K * K..], &mut product[at(N + K, 0, 0)..]);
            }
        });
    });
    product
}

/// Adds the product of the terms of degree `N` in `a` and of degree `K` in `b` to `out`.
#[inline(always)]
fn multiply_block<T: Real, S: Simd, const N: usize, const K: usize>(
    a: &[Lanes<T, S>],
    b: &[Lanes<T, S>],
    out: &mut [Lanes<T, S>],
) {
    let (flat, raised) = out.split_at_mut(N + K + 1);
    for i in 0..N + 1 {
        for j in 0..K + 1 {
            flat[i + j] = a[i].mul_add(b[j], flat[i + j]);
        }
        for j in 0..K {
            raised[i + j] = a[i].mul_add(b[K + 1 + j], raised[i + j]);
        }
    }
    for i in 0..N {
        let a = a[N + 1 + i];
        for j in 0..K + 1 {
            raised[i + j] = a.mul_add(b[j], raised[i + j]);
        }
        for j in 0..K {
            let twice_in_z = a * b[K + 1 + j];
            flat[i + j] -= twice_in_z;
            flat[i + j + 2] -= twice_in_z;
        }
    }
}

/// Multipoles about a centre of mass: there is no dipole, and no term of the order's own degree.
pub const MULTIPOLES: bool = true;
/// An operator with every degree.
pub const FULL: bool = false;

/// Applies the `operator` to a function with the derivatives `function`, and returns the derivatives
/// of the result up to degree `OUT`. Products of a total degree above the order are dropped.
#[inline(always)]
pub fn contract<T: Real, S: Simd, const KIND: bool, const OUT: usize, const LEN: usize>(
    simd: S,
    operator: &[Lanes<T, S>; LEN],
    function: &[Lanes<T, S>; LEN],
) -> [Lanes<T, S>; LEN] {
    let mut result = [splat::<T, S>(simd, -0.0); LEN];
    for_degrees!(K in 0, OUT => {
        for_degrees!(N in 0, (LEN.isqrt() - 1).saturating_sub(K) => {
            if const { KIND == FULL || (N != 1 && N + 1 < LEN.isqrt()) } {
                let (operator, function) = (&operator[N * N..], &function[at(N + K, 0, 0)..]);
                contract_block::<T, S, N, K>(operator, function, &mut result[K * K..]);
            }
        });
    });
    result
}

/// Adds to the terms of degree `K` in `out` what the terms of degree `N` in `operator` make of those
/// of degree `N + K` in `function`.
#[inline(always)]
fn contract_block<T: Real, S: Simd, const N: usize, const K: usize>(
    operator: &[Lanes<T, S>],
    function: &[Lanes<T, S>],
    out: &mut [Lanes<T, S>],
) {
    let (flat, raised) = function.split_at(N + K + 1);
    for i in 0..N + 1 {
        for j in 0..K + 1 {
            out[j] = operator[i].mul_add(flat[i + j], out[j]);
        }
        for j in 0..K {
            out[K + 1 + j] = operator[i].mul_add(raised[i + j], out[K + 1 + j]);
        }
    }
    for i in 0..N {
        let operator = operator[N + 1 + i];
        for j in 0..K + 1 {
            out[j] = operator.mul_add(raised[i + j], out[j]);
        }
        for j in 0..K {
            out[K + 1 + j] = (-operator).mul_add(flat[i + j] + flat[i + j + 2], out[K + 1 + j]);
        }
    }
}
