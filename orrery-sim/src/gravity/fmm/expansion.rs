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
//! An expansion of order `P` has `LEN = (P + 1)²` terms. The functions work in any [`Algebra`]: on vectors,
//! each lane of which holds another expansion, or on symbols, which write the card's shaders.

use std::ops::{Add, Mul, MulAssign, Neg, SubAssign};

use fearless_simd::prelude::*;

use crate::simd::{Lanes, Real, splat};

/// The arithmetic of the terms that an `S` makes.
pub trait Algebra<S> {
    type Term: Copy
        + Add<Output = Self::Term>
        + Mul<Output = Self::Term>
        + Neg<Output = Self::Term>
        + MulAssign
        + SubAssign;

    fn constant(maker: S, value: f64) -> Self::Term;

    fn maker(term: Self::Term) -> S;

    /// `a * b + c`.
    fn mul_add(a: Self::Term, b: Self::Term, c: Self::Term) -> Self::Term;
}

impl<T: Real, S: Simd> Algebra<S> for T {
    type Term = Lanes<T, S>;

    #[inline(always)]
    fn constant(simd: S, value: f64) -> Self::Term {
        splat::<T, S>(simd, value)
    }

    #[inline(always)]
    fn maker(term: Self::Term) -> S {
        term.token()
    }

    #[inline(always)]
    fn mul_add(a: Self::Term, b: Self::Term, c: Self::Term) -> Self::Term {
        a.mul_add(b, c)
    }
}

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
pub fn powers<T: Algebra<S>, S: Copy, const LEN: usize>(
    maker: S,
    [x, y, z]: [T::Term; 3],
) -> [T::Term; LEN] {
    let mut terms = [T::constant(maker, -0.0); LEN];
    terms[0] = T::constant(maker, 1.0);
    for_degrees!(N in 1, LEN.isqrt() - 1 => {
            let share = T::constant(maker, 1.0 / N as f64);
            let (lower, terms) = terms.split_at_mut(N * N);
            let factor = [x * share, y * share, z * share];
            multiply_block::<T, S, { N.saturating_sub(1) }, 1>(&lower[N.saturating_sub(1).pow(2)..], &factor, terms);
    });
    terms
}

/// The derivatives of `1 / r` at the unit vector `direction`.
///
/// With `g(m)` the `m`th derivative of `1 / r` by `r² / 2`, ∂x g(m) = x g(m + 1). So the derivatives of
/// each `g` follow from lower ones of the next (McMurchie and Davidson 1978).
#[inline(always)]
pub fn derivatives<T: Algebra<S>, S: Copy, const LEN: usize>(
    maker: S,
    [x, y, z]: [T::Term; 3],
) -> [T::Term; LEN] {
    let order = LEN.isqrt() - 1;
    let g = |m: usize| T::constant(maker, G_AT_ONE[m]);
    let mut terms = [g(order); LEN];
    // Each round turns the derivatives in x and y of one `g` into those of the one before.
    for_degrees!(ROUND in 1, LEN.isqrt() - 1 => {
        for_degrees!(DONE in 0, ROUND.saturating_sub(1) => {
            let n = const { ROUND.saturating_sub(DONE) };
            for j in 0..n + 1 {
                if ROUND == order && j < n {
                    terms[at(n, 1, j)] = z * terms[at(n - 1, 0, j)];
                }
                let is_in_y = j == n || (0 < j && j < n - j);
                let (along, others, shift) = if is_in_y { (y, j - 1, 1) } else { (x, n - j - 1, 0) };
                let lower = terms[at(n - 1, 0, j - shift)];
                terms[at(n, 0, j)] = match others {
                    0 => along * lower,
                    _ => T::mul_add(along, lower, terms[at(n - 2, 0, j - 2 * shift)] * T::constant(maker, others as f64)),
                };
            }
        });
        terms[0] = g(order - ROUND);
    });
    terms
}

/// (-1)^m (2m - 1)!!
const G_AT_ONE: [f64; 11] = {
    let (mut values, mut m) = ([1.0; 11], 1);
    while m < values.len() {
        values[m] = values[m - 1] * (1.0 - 2.0 * m as f64);
        m += 1;
    }
    values
};

/// Multiplies the terms of each degree `n` by `ratio^n`.
#[inline(always)]
pub fn scale<T: Algebra<S>, S: Copy, const LEN: usize>(terms: &mut [T::Term; LEN], ratio: T::Term) {
    let mut factor = ratio;
    for_degrees!(N in 1, LEN.isqrt() - 1 => {
        for j in 0..2 * N + 1 {
            terms[N * N + j] *= factor;
        }
        factor *= ratio;
    });
}

/// The product of the multipoles `a`, which have no dipole, and the operator `b`, below degree `P`.
#[inline(always)]
pub fn multiply<T: Algebra<S>, S: Copy, const P: usize, const LEN: usize>(
    maker: S,
    a: &[T::Term; LEN],
    b: &[T::Term; LEN],
) -> [T::Term; LEN] {
    let mut product = [T::constant(maker, -0.0); LEN];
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
fn multiply_block<T: Algebra<S>, S: Copy, const N: usize, const K: usize>(
    a: &[T::Term],
    b: &[T::Term],
    out: &mut [T::Term],
) {
    let (flat, raised) = out.split_at_mut(N + K + 1);
    for i in 0..N + 1 {
        for j in 0..K + 1 {
            flat[i + j] = T::mul_add(a[i], b[j], flat[i + j]);
        }
        for j in 0..K {
            raised[i + j] = T::mul_add(a[i], b[K + 1 + j], raised[i + j]);
        }
    }
    for i in 0..N {
        let a = a[N + 1 + i];
        for j in 0..K + 1 {
            raised[i + j] = T::mul_add(a, b[j], raised[i + j]);
        }
        for j in 0..K {
            let twice_in_z = a * b[K + 1 + j];
            flat[i + j] -= twice_in_z;
            flat[i + j + 2] -= twice_in_z;
        }
    }
}

/// Multipoles about a centre of mass: there is no dipole, and no term of the order's own degree.
pub const MULTIPOLES: u8 = 0;
/// A single point.
pub const MONOPOLE: u8 = 1;
/// An operator with every degree.
pub const FULL: u8 = 2;

/// Applies the `operator` to a function with the derivatives `function`, and adds the derivatives of the
/// result up to degree `OUT` to the `sums`. Products of a total degree above the order are dropped.
///
/// The value is multiplied by `value`, and the terms of each degree `n` by `first * ratio^(n - 1)`.
#[inline(always)]
pub fn contract<T: Algebra<S>, S: Copy, const KIND: u8, const OUT: usize, const LEN: usize>(
    operator: &[T::Term; LEN],
    function: &[T::Term; LEN],
    [value, first, ratio]: [T::Term; 3],
    sums: &mut [T::Term; LEN],
) {
    let mut factor = value;
    for_degrees!(K in 0, OUT => {
        factor = match K { 0 => factor, 1 => first, _ => factor * ratio };
        let (mut terms, mut weight) = ([T::constant(T::maker(value), -0.0); 2 * K + 1], factor);
        if const { KIND == MONOPOLE || (KIND == MULTIPOLES && K + 2 >= LEN.isqrt()) } {
            // Only the monopole reaches these degrees.
            terms.copy_from_slice(&function[K * K..][..2 * K + 1]);
            weight *= operator[0];
        } else {
            for_degrees!(N in 0, (LEN.isqrt() - 1).saturating_sub(K) => {
                if const { KIND == FULL || (N != 1 && N + 1 < LEN.isqrt()) } {
                    let (operator, function) = (&operator[N * N..], &function[at(N + K, 0, 0)..]);
                    contract_block::<T, S, N, K>(operator, function, &mut terms);
                }
            });
        }
        for j in 0..2 * K + 1 {
            sums[K * K + j] = T::mul_add(terms[j], weight, sums[K * K + j]);
        }
    });
}

/// Adds to the terms of degree `K` in `out` what the terms of degree `N` in `operator` make of those
/// of degree `N + K` in `function`.
#[inline(always)]
fn contract_block<T: Algebra<S>, S: Copy, const N: usize, const K: usize>(
    operator: &[T::Term],
    function: &[T::Term],
    out: &mut [T::Term],
) {
    let (flat, raised) = function.split_at(N + K + 1);
    for i in 0..N + 1 {
        for j in 0..K + 1 {
            out[j] = T::mul_add(operator[i], flat[i + j], out[j]);
        }
        for j in 0..K {
            out[K + 1 + j] = T::mul_add(operator[i], raised[i + j], out[K + 1 + j]);
        }
    }
    for i in 0..N {
        let operator = operator[N + 1 + i];
        for j in 0..K + 1 {
            out[j] = T::mul_add(operator, raised[i + j], out[j]);
        }
        for j in 0..K {
            out[K + 1 + j] = T::mul_add(-operator, flat[i + j] + flat[i + j + 2], out[K + 1 + j]);
        }
    }
}
