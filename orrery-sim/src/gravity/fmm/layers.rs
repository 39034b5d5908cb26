//! Keeping finely softened bodies out of the cells of coarse ones.
//!
//! A cell is judged by its widest softening, so one halo body among a disc's stars makes them all look
//! soft, and they are summed pair by pair. Where that is dear, the fine and the coarse each get a
//! subtree, and these lie through each other. That has a price too, so a sample of pairs decides.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::super::{Kernel, points::Selection};

/// The share of the bodies whose softening is at most the coarse one. The rest are too rare to matter.
const USUAL: f64 = 0.98;
/// A fine softening is this many times shorter, or more.
const CONTRAST: f64 = 1.5;
/// How many times as many of the pairs within the coarse softening must be spared as are left.
const SPARED_OVER_LEFT: usize = 5;

/// The longest softening of the fine layer, if the `sources` are worth parting.
pub fn boundary(sources: Selection<'_>, kernel: Kernel) -> Option<f64> {
    // The sample has eight pairs for each source, whatever their number.
    const PAIRS_EACH: usize = 8;
    let (count, mut random) = (sources.len(), ChaCha8Rng::seed_from_u64(0));
    let drawn = (0..(2 * PAIRS_EACH * count).isqrt()).map(|_| random.random_range(0..count));
    let mut sample = Vec::from_iter(drawn.map(|number| sources.at(number)));
    sample.sort_by(|a, b| a.softening.total_cmp(&b.softening));
    let coarse = sample.get((USUAL * sample.len() as f64) as usize)?.softening;
    let fine = sample.partition_point(|point| point.softening < coarse / CONTRAST);

    let neighbours = |own: usize| {
        let square = |other: usize| (sample[other].position - sample[own].position).norm_squared();
        let summed = (2.0 * sample[own].softening).powi(2)..(2.0 * coarse).powi(2);
        let spared = (0..own).filter(|&other| summed.contains(&square(other))).count();
        (spared, (fine..sample.len()).filter(|&other| square(other) < summed.end).count())
    };
    let each = (0..fine).into_par_iter().with_min_len(256).map(neighbours);
    let (spared, left) = each.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    // The neighbours that an average body must be spared. Plummer's kernel reaches five times as far.
    let fewest = match kernel {
        Kernel::Spline => 400,
        Kernel::Plummer => 16,
    };
    (spared > PAIRS_EACH * fewest && 2 * spared > SPARED_OVER_LEFT * left)
        .then_some(coarse / CONTRAST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bodies, Targets, scene::Scene};

    fn boundary_in(bodies: &Bodies) -> Option<f64> {
        boundary(Selection::of(bodies, Targets::All), Kernel::Spline)
    }

    #[test]
    fn a_disc_is_parted_from_its_halo_but_an_even_mixture_is_not() {
        let mut bodies = Scene::open("collision", &[]).unwrap().build().unwrap().bodies;
        assert!((0.3..0.8).contains(&boundary_in(&bodies).unwrap()));
        let mixed = bodies.softenings_mut().iter_mut().zip([0.3, 0.8].into_iter().cycle());
        mixed.for_each(|(own, length)| *own = length);
        assert_eq!(boundary_in(&bodies), None);
        assert_eq!(boundary_in(&Bodies::default()), None);
    }
}
