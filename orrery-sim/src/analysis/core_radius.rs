//! The size of a star cluster's core.

use rayon::prelude::*;

use super::neighbours::Neighbours;
use crate::{Bodies, Vector3};

/// The root mean square distance of the massive `bodies` from their density centre, weighted by the square
/// of the density at each. That is the mass of its five nearest neighbours over the volume out to the sixth
/// (Casertano and Hut 1985). `None` if there are too few, or they coincide.
pub fn core_radius(bodies: &Bodies) -> Option<f64> {
    let stars = bodies.positions().iter().zip(0..).filter(|&(_, i)| bodies.masses()[i] > 0.0);
    let tree = Neighbours::among(stars);
    let density = |&point: &(Vector3<f64>, usize)| {
        let [_, inner @ .., (square, _)] = tree.nearest::<7>(point);
        let mass: f64 = inner.iter().map(|&(_, index)| bodies.masses()[index]).sum();
        (point.0, mass / square.powf(1.5))
    };
    let stars: Vec<_> = tree.points.par_iter().with_min_len(256).map(density).collect();
    let total: f64 = stars.iter().map(|(_, density)| density).sum();
    let centre: Vector3<f64> = stars.iter().map(|(at, density)| at * (density / total)).sum();
    let [moment, weight] = stars.iter().fold([0.0; 2], |[moment, sum], (at, density)| {
        let weight = (density / total).powi(2);
        [moment + weight * (at - centre).norm_squared(), sum + weight]
    });
    Some((moment / weight).sqrt()).filter(|radius| radius.is_finite())
}
