//! The two precisions, as vectors of whatever width the processor has.
//!
//! Generic vector code is compiled for an instruction set by being inlined into a call of
//! [`Simd::vectorize`]. So everything that handles vectors is `#[inline(always)]`, closures included.

use fearless_simd::prelude::*;
use orrery_core::Vector3;

/// The most lanes that any vector has.
pub const MAX_LANES: usize = 16;

/// The native vector of `T` in the instruction set `S`.
pub type Lanes<T, S> = <T as Real>::Lanes<S>;
/// One truth value for each of the [`Lanes`].
pub type Mask<T, S> = <Lanes<T, S> as SimdBase<S>>::Mask;

/// Runs `$body` compiled for the instruction set `$level`, whose token it gets as `$simd`.
///
/// Unlike [`fearless_simd::dispatch`] it has no arm for SSE4.2, which offers these kernels nothing
/// over SSE2 and would take a third longer to build.
#[cfg(target_arch = "x86_64")]
macro_rules! with_simd {
    ($level:expr, $simd:ident => $body:expr) => {{
        use fearless_simd::{Level, Simd};
        let level: Level = $level;
        match (level.as_avx512(), level.as_avx2(), level.as_sse2()) {
            (Some($simd), ..) => $simd.vectorize(
                #[inline(always)]
                || $body,
            ),
            (_, Some($simd), _) => $simd.vectorize(
                #[inline(always)]
                || $body,
            ),
            (.., Some($simd)) => $simd.vectorize(
                #[inline(always)]
                || $body,
            ),
            _ => unreachable!("every x86-64 processor has SSE2"),
        }
    }};
}
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch as with_simd;
#[cfg(target_arch = "x86_64")]
pub(crate) use with_simd;

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + bytemuck::Pod + Send + Sync + 'static {
    type Lanes<S: Simd>: SimdFloat<S, Element = Self>;

    /// The gap between 1 and the next number.
    const EPSILON: f64;
    const IS_DOUBLE: bool = Self::EPSILON == f64::EPSILON;
    /// What [`inverse_cube`](Self::inverse_cube) leaves for its caller to multiply by.
    const CUBE_FACTOR: f64;

    fn narrow(value: f64) -> Self;

    fn widen(self) -> f64;

    /// `1 / sqrt(square)`, to about the last digit.
    fn inverse_root<S: Simd>(square: Self::Lanes<S>) -> Self::Lanes<S>;

    /// `1 / sqrt(square)`, to at least 11 bits.
    #[inline(always)]
    fn rough_inverse_root<S: Simd>(square: Self::Lanes<S>) -> Self::Lanes<S> {
        Self::inverse_root::<S>(square)
    }

    /// `square^(-3/2) / CUBE_FACTOR`, to about the last digit.
    fn inverse_cube<S: Simd>(square: Self::Lanes<S>) -> Self::Lanes<S>;
}

/// A vector with `value` in every lane.
#[inline(always)]
pub fn splat<T: Real, S: Simd>(simd: S, value: f64) -> Lanes<T, S> {
    Lanes::<T, S>::splat(simd, T::narrow(value))
}

/// A vector with `value(lane)` in each lane.
#[inline(always)]
pub fn lanes<T: Real, S: Simd>(simd: S, value: impl Fn(usize) -> f64) -> Lanes<T, S> {
    Lanes::<T, S>::from_fn(simd, |lane| T::narrow(value(lane)))
}

/// A vector of `map` of the first `values`. Lanes beyond their end are arbitrary.
#[inline(always)]
pub fn lanes_from<T: Real, S: Simd>(
    simd: S,
    values: &[f64],
    map: impl Fn(f64) -> f64,
) -> Lanes<T, S> {
    match values.get(..Lanes::<T, S>::LEN) {
        Some(values) => lanes::<T, S>(simd, |lane| map(values[lane])),
        None => {
            let mut padded = [values[0]; MAX_LANES];
            padded[..values.len()].copy_from_slice(values);
            lanes::<T, S>(simd, |lane| map(padded[lane]))
        }
    }
}

/// The squared length of each lane's vector.
#[inline(always)]
pub fn norm_squared<S: Simd, V: SimdFloat<S>>([x, y, z]: [V; 3]) -> V {
    z.mul_add(z, y.mul_add(y, x * x))
}

/// The scalar product of each lane's two vectors.
#[inline(always)]
pub fn dot<S: Simd, V: SimdFloat<S>>(a: [V; 3], b: [V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
pub fn scaled<S: Simd, V: SimdFloat<S, Element = f64>>([x, y, z]: [V; 3], factor: f64) -> [V; 3] {
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
pub fn minus<S: Simd, V: SimdFloat<S>>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn plus_times<S: Simd, V: SimdFloat<S>>(sum: [V; 3], [x, y, z]: [V; 3], factor: V) -> [V; 3] {
    [x.mul_add(factor, sum[0]), y.mul_add(factor, sum[1]), z.mul_add(factor, sum[2])]
}

/// The sum of all the lanes' vectors.
#[inline(always)]
pub fn total<S: Simd, V: SimdFloat<S, Element: Real>>([x, y, z]: [V; 3]) -> Vector3<f64> {
    Vector3::new(x.reduce_sum().widen(), y.reduce_sum().widen(), z.reduce_sum().widen())
}

/// `square^(-3/2)` for a vector of `f64` of any width.
#[inline(always)]
pub fn inverse_cube_of<S: Simd, V: SimdFloat<S, Element = f64>>(square: V) -> V {
    let simd = square.token();
    if V::LEN == MAX_LANES / 2 && S::f64s::LEN == V::LEN {
        let cube = f64::inverse_cube::<S>(S::f64s::from_slice(simd, square.as_slice()));
        return V::from_slice(simd, cube.as_slice());
    }
    (square * square.sqrt()).recip()
}

impl Real for f32 {
    type Lanes<S: Simd> = S::f32s;

    const EPSILON: f64 = f32::EPSILON as f64;
    const CUBE_FACTOR: f64 = 1.5;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn inverse_root<S: Simd>(square: S::f32s) -> S::f32s {
        let estimate = estimate_f32::<S>(square);
        let shortfall = (-square * estimate).mul_add(estimate, 1.0);
        (estimate * 0.5).mul_add(shortfall, estimate)
    }

    #[inline(always)]
    fn rough_inverse_root<S: Simd>(square: S::f32s) -> S::f32s {
        estimate_f32::<S>(square)
    }

    #[inline(always)]
    fn inverse_cube<S: Simd>(square: S::f32s) -> S::f32s {
        // A Newton step on the cube itself, which is two operations shorter than one on the root.
        let estimate = estimate_f32::<S>(square);
        let squared = estimate * estimate;
        (estimate * squared) * (-square).mul_add(squared, 5.0 / 3.0)
    }
}

impl Real for f64 {
    type Lanes<S: Simd> = S::f64s;

    const EPSILON: f64 = f64::EPSILON;
    const CUBE_FACTOR: f64 = 1.0;

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn inverse_root<S: Simd>(square: S::f64s) -> S::f64s {
        let Some(estimate) = estimate_f64::<S>(square) else { return square.sqrt().recip() };
        // The series of (1 - e)^(-1/2), for e below 2^-13.
        let e = (-square * estimate).mul_add(estimate, 1.0);
        (estimate * e).mul_add(e.mul_add(e.mul_add(0.3125, 0.375), 0.5), estimate)
    }

    #[inline(always)]
    fn inverse_cube<S: Simd>(square: S::f64s) -> S::f64s {
        let Some(estimate) = estimate_f64::<S>(square) else {
            // The root and the quotient do not wait for each other.
            let inverse_square = square.recip();
            return square.sqrt() * inverse_square * inverse_square;
        };
        // The series of (1 - e)^(-3/2).
        let squared = estimate * estimate;
        let (e, cubed) = ((-square).mul_add(squared, 1.0), estimate * squared);
        (cubed * e).mul_add(e.mul_add(e.mul_add(2.1875, 1.875), 1.5), cubed)
    }
}

/// Applies to a native vector a function that is written for one instruction set.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn via<S: Simd, V: SimdBase<S>, Known: Simd, W: SimdBase<Known, Element = V::Element>>(
    value: V,
    known: Known,
    function: impl Fn(Known, W) -> W,
) -> V {
    let result = function(known, W::from_slice(known, value.as_slice()));
    V::from_slice(value.token(), result.as_slice())
}

/// `1 / sqrt(square)` to at least 11 bits.
#[inline(always)]
fn estimate_f32<S: Simd>(square: S::f32s) -> S::f32s {
    match square.token().level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx2(avx2) => via(square, avx2, x86::estimate_f32x8),
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(avx512) => via(square, avx512, x86::estimate_f32x16),
        _ => square.sqrt().recip(),
    }
}

/// `1 / sqrt(square)` to 14 bits, where there is an instruction for it.
#[inline(always)]
fn estimate_f64<S: Simd>(square: S::f64s) -> Option<S::f64s> {
    match square.token().level() {
        #[cfg(target_arch = "x86_64")]
        fearless_simd::Level::Avx512(avx512) => Some(via(square, avx512, x86::estimate_f64x8)),
        _ => None,
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{_mm256_rsqrt_ps, _mm512_rsqrt14_pd, _mm512_rsqrt14_ps};

    use fearless_simd::{Avx2, Avx512, SimdInto, f32x8, f32x16, f64x8, kernel};

    kernel!(
        #[inline(always)]
        pub fn estimate_f32x8(simd: Avx2, square: f32x8<Avx2>) -> f32x8<Avx2> {
            _mm256_rsqrt_ps(square.into()).simd_into(simd)
        }
    );
    kernel!(
        #[inline(always)]
        pub fn estimate_f32x16(simd: Avx512, square: f32x16<Avx512>) -> f32x16<Avx512> {
            _mm512_rsqrt14_ps(square.into()).simd_into(simd)
        }
    );
    kernel!(
        #[inline(always)]
        pub fn estimate_f64x8(simd: Avx512, square: f64x8<Avx512>) -> f64x8<Avx512> {
            _mm512_rsqrt14_pd(square.into()).simd_into(simd)
        }
    );
}
