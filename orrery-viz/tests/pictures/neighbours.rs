//! Sizes from neighbours, against a search of every pair.

use approx::assert_relative_eq;
use orrery_core::{Vec3Array, Vector3};
use orrery_viz::neighbour_sizes;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::Sphere;

fn size_by_every_pair(all: &Vec3Array, at: Vector3<f64>) -> f64 {
    let mut squares: Vec<f64> =
        all.span().iter().map(|other| (other - at).norm_squared()).collect();
    squares.sort_unstable_by(f64::total_cmp);
    let nearest = &squares[1..squares.len().min(33)];
    0.5 * (nearest.iter().sum::<f64>() / nearest.len().max(1) as f64).sqrt()
}

#[test]
fn sizes_are_exact_among_clumps_twins_and_escapers() {
    let coordinate =
        || prop_oneof![4 => -1.0..1.0, 2 => Just(0.5), 2 => 0.0..1e-12, 1 => -1e12..1e12];
    let config = ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), ..Default::default() };
    proptest!(config, |(points in vec([coordinate(), coordinate(), coordinate()], 0..200))| {
        let all = crate::positions(&points);
        for (at, size) in all.span().iter().zip(neighbour_sizes(all.span())) {
            assert_relative_eq!(size, size_by_every_pair(&all, at), max_relative = 1e-14, epsilon = 0.0);
        }
    });
}

#[test]
fn sizes_are_exact_in_a_tree_that_many_threads_build() {
    let Sphere { at, sizes, .. } = Sphere::new(20_011);
    for index in (0..at.len()).step_by(87) {
        let expected = size_by_every_pair(&at, at.span().at(index));
        assert_relative_eq!(sizes[index], expected, max_relative = 1e-14);
    }
}

#[test]
fn a_crowd_at_one_point_has_no_size_and_the_farthest_pair_a_finite_one() {
    assert!(neighbour_sizes(Vec3Array::zeros(200_000).span()).iter().all(|&size| size == 0.0));
    let apart = crate::positions(&[[-1e308; 3], [1e308; 3]]);
    assert!(neighbour_sizes(apart.span()).iter().all(|size| size.is_finite()));
}
