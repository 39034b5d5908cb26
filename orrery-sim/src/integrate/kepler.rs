//! Motion along a Kepler orbit of any kind, in Stumpff's universal variables.
//!
//! With `beta` = 2 GM / r - v², the functions are G_n(X) = X^n c_n(beta X²), and the time is
//! r X + (x·v) G_2 + (GM - beta r) G_3, whose derivative is the distance.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use orrery_core::Vector3;

use crate::simd::{dot, norm_squared};

/// The coefficients of the series of `c_order`: those of z^k are (-1)^k / (2k + order)!.
const fn series<const TERMS: usize>(order: usize) -> [f64; TERMS] {
    let (mut coefficients, mut factorial, mut n) = ([0.0; TERMS], 1.0, 1);
    while n < 2 * TERMS + order - 1 {
        factorial *= n as f64;
        if n >= order && (n - order).is_multiple_of(2) {
            let k = (n - order) / 2;
            coefficients[k] = if k.is_multiple_of(2) { 1.0 } else { -1.0 } / factorial;
        }
        n += 1;
    }
    coefficients
}

const C2: [f64; 16] = series(2);
const C3: [f64; 16] = series(3);
/// The |z| up to which 8 and 16 terms of the series are exact to rounding.
const SERIES_REACH: [f64; 2] = [0.8, 10.0];
/// The square of the largest last correction, in radians of the orbit, that leaves only rounding.
const SETTLED: f64 = 2e-6;
const MOST_ROUNDS: usize = 4;

/// The position and the velocity after any `duration`, about a mass of `gm` at the origin. A radial
/// orbit bounces off it.
pub(crate) fn drift(gm: f64, [x, v]: [Vector3<f64>; 2], duration: f64) -> [Vector3<f64>; 2] {
    let (distance, radial) = (x.norm(), x.dot(&v));
    let beta = 2.0 * gm / distance - v.norm_squared();
    let (surplus, rate) = (gm - beta * distance, beta.abs().sqrt());
    let period = if beta > 0.0 { TAU * gm / (beta * rate) } else { f64::INFINITY };
    let duration = duration % period;
    let functions = |anomaly: f64| {
        let (z, angle) = (beta * anomaly * anomaly, rate * anomaly);
        if z.abs() < SERIES_REACH[1] {
            let sum = |terms: [f64; 16]| terms.iter().rev().fold(0.0, |sum, term| sum * z + term);
            let third = anomaly.powi(3) * sum(C3);
            return [anomaly - beta * third, anomaly * anomaly * sum(C2), third];
        }
        let sine = if beta > 0.0 { f64::sin } else { f64::sinh };
        let first = sine(angle) / rate;
        [first, 2.0 * (sine(0.5 * angle) / rate).powi(2), (anomaly - first) / beta]
    };

    // Newton's method, kept within a bracket. The time rises with the anomaly, whose sign is its own.
    let sign = duration.signum();
    let (mut low, mut high) = (0.0, if beta > 0.0 { TAU / rate } else { f64::INFINITY });
    let (mut size, mut last_change) = ((duration.abs() / distance).min(0.5 * high), f64::INFINITY);
    while last_change > 4.0 * f64::EPSILON * size {
        let [first, second, third] = functions(sign * size);
        let late = sign * (distance * sign * size + radial * second + surplus * third - duration);
        // An overflow gives NaN, and counts as late.
        *(if late <= 0.0 { &mut low } else { &mut high }) = size;
        let newton = size - late / (distance + radial * first + surplus * second);
        let is_sound = (low..=high).contains(&newton) && (newton - size).abs() < 0.5 * last_change;
        let next = if is_sound { newton } else { (0.5 * (low + high)).min(2.0 * size) };
        (size, last_change) = (next, (next - size).abs());
    }

    let [first, second, _] = functions(sign * size);
    let per_end = gm / (distance + radial * first + surplus * second);
    [
        x + (v * (distance * first + radial * second) - x * (gm * second / distance)),
        v - (x * (first / distance) + v * second) * per_end,
    ]
}

/// As [`drift`], for a body in each lane. Arcs of up to a third of an orbit stay in the vectors.
#[inline(always)]
pub(super) fn drift_lanes<S: Simd, V: SimdFloat<S, Element = f64>>(
    gm: f64,
    [x, v]: [[V; 3]; 2],
    duration: V,
) -> [[V; 3]; 2] {
    let square = norm_squared(x);
    let (distance, radial) = (square.sqrt(), dot(x, v));
    // The root and the quotient do not wait for each other.
    let per_distance = distance * square.recip();
    let beta = per_distance.mul_sub(2.0 * gm, norm_squared(v));
    let surplus = (-beta).mul_add(distance, gm);

    let (mut anomaly, _) = invert(duration, per_distance, radial, surplus, beta);
    for _ in 0..MOST_ROUNDS {
        let squared = anomaly * anomaly;
        let z = beta * squared;
        let (mut c2, mut c3) = (eight_terms(z, &C2[..8]), eight_terms(z, &C3[..8]));
        if !z.abs().simd_lt(SERIES_REACH[0]).all_true() {
            if !z.abs().simd_lt(SERIES_REACH[1]).all_true() {
                break;
            }
            let fourth = (z * z) * (z * z);
            c2 = eight_terms(z, &C2[8..]).mul_add(fourth * fourth, c2);
            c3 = eight_terms(z, &C3[8..]).mul_add(fourth * fourth, c3);
        }
        let (second, third) = (squared * c2, squared * anomaly * c3);
        let (zeroth, first) = ((-z).mul_add(c2, 1.0), (-z * anomaly).mul_add(c3, anomaly));
        let early =
            (-distance).mul_add(anomaly, duration) - radial.mul_add(second, surplus * third);
        let per_slope = radial.mul_add(first, surplus.mul_add(second, distance)).recip();
        let bend = radial.mul_add(zeroth, surplus * first);
        let twist = surplus.mul_sub(zeroth, beta * radial * first);
        let (change, size) = invert(early, per_slope, bend, twist, beta);
        if !size.simd_lt(SETTLED).all_true() {
            anomaly += change;
            continue;
        }
        // The addition theorems carry the functions over the last, small change.
        let small = change * change;
        let g1 = (small * (beta * (-1.0 / 6.0))).mul_add(change, change);
        let g2 = small * small.mul_add(beta * (-1.0 / 24.0), 0.5);
        let second = second + first.mul_add(g1, zeroth * g2);
        let first = first + zeroth.mul_sub(g1, beta * first * g2);

        let per_end = radial.mul_add(first, surplus.mul_add(second, distance)).recip();
        let pull = per_distance * -gm;
        let (f, g) = (pull * second, distance.mul_add(first, radial * second));
        let (f_rate, g_rate) = (pull * first, second * -gm);
        let mut after = [x, v];
        for axis in 0..3 {
            after[0][axis] += f.mul_add(x[axis], g * v[axis]);
            after[1][axis] = f_rate.mul_add(x[axis], g_rate * v[axis]).mul_add(per_end, v[axis]);
        }
        return after;
    }
    drift_one_by_one(gm, [x, v], duration)
}

#[cold]
#[inline(never)]
fn drift_one_by_one<S: Simd, V: SimdFloat<S, Element = f64>>(
    gm: f64,
    mut state: [[V; 3]; 2],
    duration: V,
) -> [[V; 3]; 2] {
    for lane in 0..V::LEN {
        let before = state.map(|vector| Vector3::from(vector.map(|axis| axis[lane])));
        for (vector, after) in state.iter_mut().zip(drift(gm, before, duration[lane])) {
            (0..3).for_each(|axis| vector[axis][lane] = after[axis]);
        }
    }
    state
}

/// The change of the anomaly that adds `time`, to fourth order, from the reciprocal of the time's
/// first derivative and its next two. Also the square of that change, in radians of the orbit.
#[inline(always)]
fn invert<S: Simd, V: SimdFloat<S, Element = f64>>(
    time: V,
    per_slope: V,
    bend: V,
    twist: V,
    beta: V,
) -> (V, V) {
    let (y, a, b) = (time * per_slope, (bend * 0.5) * per_slope, (twist * (1.0 / 6.0)) * per_slope);
    let (squared, a_squared) = (y * y, a * a);
    let third = a_squared.mul_sub(2.0, b);
    let fourth = (b - a_squared).mul_add(5.0, beta * (1.0 / 12.0));
    let higher = (a * y).mul_add(fourth, third);
    let change = (squared * y).mul_add(higher, (-a).mul_add(squared, y));
    (change, squared * a_squared.mul_add(4.0, b.abs().mul_add(6.0, beta.abs())))
}

/// A polynomial of degree seven by Estrin's scheme, whose chain of dependent operations is short.
#[inline(always)]
fn eight_terms<S: Simd, V: SimdFloat<S, Element = f64>>(z: V, c: &[f64]) -> V {
    let squared = z * z;
    let low = z.mul_add(c[3], c[2]).mul_add(squared, z.mul_add(c[1], c[0]));
    let high = z.mul_add(c[7], c[6]).mul_add(squared, z.mul_add(c[5], c[4]));
    high.mul_add(squared * squared, low)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, f64x4};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// The time since pericentre at the true `anomaly`, and the state, for GM = 1 and a pericentre of 1.
    fn conic(e: f64, anomaly: f64) -> (f64, [Vector3<f64>; 2]) {
        let (half, (sin, cos), p) = ((0.5 * anomaly).tan(), anomaly.sin_cos(), 1.0 + e);
        let scaled = ((1.0 - e).abs() / p).sqrt() * half;
        let time = if e == 1.0 {
            2f64.sqrt() * (half + half.powi(3) / 3.0)
        } else if e < 1.0 {
            (2.0 * scaled.atan() - e * (2.0 * scaled.atan()).sin()) / (1.0 - e).powf(1.5)
        } else {
            (e * (2.0 * scaled.atanh()).sinh() - 2.0 * scaled.atanh()) / (e - 1.0).powf(1.5)
        };
        let position = Vector3::new(cos, 0.6 * sin, 0.8 * sin) * (p / (1.0 + e * cos));
        (time, [position, Vector3::new(-sin, 0.6 * (e + cos), 0.8 * (e + cos)) / p.sqrt()])
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn both_solvers_follow_every_conic(
            e in prop::sample::select(&[0.0f64, 0.05, 0.3, 0.9, 0.999, 1.0, 1.001, 2.0, 100.0]),
            from in -0.97..0.97f64,
            share in -1.0..1.0f64,
            reach in prop::sample::select(&[0.01, 0.1, 2.0]),
            laps in 0..3u8,
        ) {
            let widest = (-1.0 / e).max(-1.0).acos();
            let (start, before) = conic(e, from * widest);
            let (end, expected) = conic(e, (from + share * reach).clamp(-0.97, 0.97) * widest);
            let laps = if e < 0.95 { f64::from(laps) * TAU / (1.0 - e).powf(1.5) } else { 0.0 };
            let duration = end - start + laps;
            let in_lanes = dispatch!(Level::new(), simd => {
                let state = before.map(|v| [v.x, v.y, v.z].map(|c| f64x4::splat(simd, c)));
                let after = drift_lanes(1.0, state, f64x4::splat(simd, duration));
                after.map(|vector| Vector3::from(vector.map(|axis| axis[2])))
            });
            // The time itself is known only so closely.
            let allowed = 1e-12 * (1.0 + start.abs() + duration.abs());
            for found in [drift(1.0, before, duration), in_lanes] {
                for (found, expected) in found.iter().zip(expected) {
                    prop_assert!((found - expected).norm() < allowed * (1.0 + expected.norm()));
                }
            }
        }
    }

    #[test]
    fn a_radial_orbit_bounces() {
        let fall = TAU / 32f64.sqrt();
        let [x, v] = drift(1.0, [Vector3::x(), Vector3::zeros()], 2.0 * fall);
        assert!((x - Vector3::x()).norm() < 1e-14 && v.norm() < 1e-14, "{x} {v}");
    }
}
