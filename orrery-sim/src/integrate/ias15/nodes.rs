//! The Gauss-Radau nodes, and the weights that integrate a force which is known at them.
//!
//! Every weight applies to the difference between the acceleration at its node and that at node 0.
//! Rounded to `f64`, weights would be a little wrong in the same way at every step, and the energy
//! would drift. So they are found to twice that precision, and the remainders that matter are kept.

use std::{array::from_fn, sync::LazyLock};

use super::sum::Sum;

pub const COUNT: usize = 8;
/// One number for each node.
pub type Nodes = [f64; COUNT];

/// As shares of a step: 0, and the other roots of P7(2x - 1) + P8(2x - 1).
pub const SHARES: Nodes = [
    0.0,
    0.056_262_560_536_922_15,
    0.180_240_691_736_892_36,
    0.352_624_717_113_169_6,
    0.547_153_626_330_555_4,
    0.734_210_177_215_410_5,
    0.885_320_946_839_095_8,
    0.977_520_613_561_287_5,
];

#[repr(C, align(64))]
pub struct Weights {
    /// `[j][i]` is the double integral of node `j`'s Lagrange polynomial up to node `i`.
    pub positions: [Nodes; COUNT],
    /// What rounding took from those, for an acceleration that rises evenly to 1 at the last node.
    pub position_remainders: Nodes,
    /// The single integrals.
    pub velocities: [Nodes; COUNT],
    /// For each node's polynomial: its double and its single integral over the step and its leading
    /// coefficient, and then what rounding took from each. The fourth places only fill the vectors.
    pub whole_step: [[[f64; 4]; 2]; COUNT],
}

pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let polynomials: [_; COUNT] = from_fn(lagrange);
    let once = |node: usize, end| integral(&polynomials[node], end, 1);
    let twice = |node: usize, end| integral(&polynomials[node], end, 2);
    let remainder = |end| (1..COUNT).map(|j| twice(j, end).remainder * SHARES[j]).sum::<f64>();
    Weights {
        positions: from_fn(|node| SHARES.map(|end| twice(node, end).value)),
        position_remainders: SHARES.map(|end| remainder(end) / SHARES[COUNT - 1]),
        velocities: from_fn(|node| SHARES.map(|end| once(node, end).value)),
        whole_step: from_fn(|node| {
            let leading = polynomials[node][COUNT - 1];
            let sums = [twice(node, 1.0), once(node, 1.0), leading, Sum::default()];
            [sums.map(|sum| sum.value), sums.map(|sum| sum.remainder)]
        }),
    }
});

/// The coefficients, the constant first, of the polynomial that is 1 at `node` and 0 at the others.
fn lagrange(node: usize) -> [Sum; COUNT] {
    let mut product = from_fn(|power| Sum::new(f64::from(power == 0)));
    for other in (0..COUNT).filter(|&other| other != node) {
        let shift = Sum::new(-SHARES[other]);
        let per_gap = Sum::new(SHARES[node]).and(shift).recip();
        let lower = |power: usize| power.checked_sub(1).map_or(Sum::default(), |k| product[k]);
        product = from_fn(|power| lower(power).and(product[power].times(shift)).times(per_gap));
    }
    product
}

/// A `polynomial` integrated from 0 to `end`, as many `times` over.
fn integral(polynomial: &[Sum; COUNT], end: f64, times: usize) -> Sum {
    let terms = polynomial.iter().enumerate().rev().map(|(power, coefficient)| {
        coefficient.times(Sum::new((1..=times).map(|k| (power + k) as f64).product()).recip())
    });
    let sum = terms.fold(Sum::default(), |sum, term| sum.times(Sum::new(end)).and(term));
    (0..times).fold(sum, |sum, _| sum.times(Sum::new(end)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quadrature_is_exact_to_degree_fourteen_and_unbiased() {
        let miss = |degree: i32| {
            let nodes = WEIGHTS.whole_step.iter().zip(SHARES);
            let terms = nodes.map(|(&[[_, value, ..], [_, remainder, ..]], share)| {
                (0..degree).fold(Sum { value, remainder }, |term, _| term.times(Sum::new(share)))
            });
            let integral = terms.fold(Sum::default(), Sum::and);
            integral.times(Sum::new(f64::from(degree + 1))).and(Sum::new(-1.0)).value.abs()
        };
        assert!((1..=7).all(|degree| miss(degree) < 1e-25));
        assert!((8..=14).all(|degree| miss(degree) < 3e-16));
        assert!(miss(15) > 1e-9);
    }
}
