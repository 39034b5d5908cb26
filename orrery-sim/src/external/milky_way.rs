//! MWPotential2014 (Bovy 2015), in kiloparsecs and solar masses with G = 1.

use super::Potential;
use crate::Vector3;

pub const DISC: Potential =
    Potential::MiyamotoNagai { mass: 6.819_390e10, radius: 3.0, height: 0.28 };
const HALO: Potential = Potential::Nfw { mass: 4.368_332e11, radius: 16.0 };
/// The bulge's density goes as r^-1.8 exp(-t), with t = (r / `CUTOFF`)².
const BULGE_MASS: f64 = 4.501_365e9;
const CUTOFF: f64 = 1.9;

/// The orders of the incomplete gamma functions for the mass within r and for the potential of the
/// mass beyond, and the complete functions of those orders.
const ORDERS: [f64; 2] = [0.6, 0.1];
const GAMMAS: [f64; 2] = [1.489_192_248_812_817, 9.513_507_698_668_732];
/// Below this t, the series converges sooner than the continued fraction.
const SERIES_END: f64 = 4.0;
/// Beyond this t, exp(-t) is lost in rounding.
const EDGE: f64 = 38.0;

/// 1 / (s (s + 1) ... (s + n)), for each n and both orders s.
const SERIES: [[f64; 2]; 32] = {
    let mut series = [[1.0 / ORDERS[0], 1.0 / ORDERS[1]]; 32];
    let mut n = 1;
    while n < series.len() {
        let [inner, outer] = series[n - 1];
        series[n] = [inner / (ORDERS[0] + n as f64), outer / (ORDERS[1] + n as f64)];
        n += 1;
    }
    series
};

pub(super) fn at(position: Vector3<f64>) -> (Vector3<f64>, f64) {
    let (bulge, disc, halo) = (bulge(position), DISC.at(1.0, position), HALO.at(1.0, position));
    (bulge.0 + disc.0 + halo.0, bulge.1 + disc.1 + halo.1)
}

/// An interpolated table would be quicker, but its joints would show in a high-order integrator.
fn bulge(position: Vector3<f64>) -> (Vector3<f64>, f64) {
    let squared = position.norm_squared();
    let t = squared / (CUTOFF * CUTOFF);
    let scale = -BULGE_MASS / (CUTOFF * GAMMAS[0]);
    if t > EDGE {
        return Potential::PointMass { mass: BULGE_MASS }.at(1.0, position);
    } else if t == 0.0 {
        return (Vector3::zeros(), scale * GAMMAS[1]);
    }
    let weight = (ORDERS[1] * t.ln() - t).exp();
    // The lower function of the first order over √t, and the upper function of the second.
    let (within, beyond) = if t < SERIES_END {
        let horner = |[a, b]: [f64; 2], term: &[f64; 2]| [a * t + term[0], b * t + term[1]];
        let [inner, outer] = SERIES.iter().rev().fold([0.0; 2], horner);
        (weight * inner, GAMMAS[1] - weight * outer)
    } else {
        let [inner, outer] = ORDERS.map(|order| continued_fraction(order, t));
        (GAMMAS[0] / t.sqrt() - weight * inner, weight * outer)
    };
    (position * (scale * within / squared), scale * (within + beyond))
}

/// Legendre's continued fraction for Γ(s, t) exp(t) / t^s, to the digits that survive exp(-t).
fn continued_fraction(s: f64, t: f64) -> f64 {
    // Its error after n terms is about exp(-4 √(n t)).
    let terms = ((EDGE - t).powi(2) / (16.0 * t)) as u32 + 5;
    let (above, below) = (0..terms).rev().map(f64::from).fold((0.0, 1.0), |(above, below), n| {
        (below, (t + 2.0 * n + 1.0 - s) * below - (n + 1.0) * (n + 1.0 - s) * above)
    });
    above / below
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bulge_is_exact_to_rounding_on_each_branch() {
        // From mpmath's incomplete gamma functions, at 30 digits.
        for [r, pull, potential] in [
            [0.001, -585784459703.7478, -12206011574.649319],
            [1.0, -2109143309.272034, -3580093613.156345],
            [3.79, -311285749.0735578, -1186983067.206378],
            [3.81, -308118471.7166428, -1180789101.1904783],
            [5.0, -180002487.98907852, -900257858.0346916],
            [8.0, -70333827.83249699, -562670624.9400648],
            [11.7, -32883081.306158233, -384732051.2820513],
            [11.8, -32328102.556736566, -381471610.1694915],
        ] {
            let found = bulge(Vector3::x() * r);
            approx::assert_relative_eq!(found.0.x, pull, max_relative = 2e-15);
            approx::assert_relative_eq!(found.1, potential, max_relative = 4e-15);
        }
    }
}
