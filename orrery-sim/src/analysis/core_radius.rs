//! The size of a star cluster's core.

use super::{
    neighbours::{Nearest, nearest},
    tree::Point,
};
use crate::{Bodies, Vector3};

/// The root mean square distance of the massive `bodies` from their density centre, weighted by the square
/// of the density at each. That is the mass of its five nearest neighbours over the volume out to the sixth
/// (Casertano and Hut 1985). `None` if there are too few, or they coincide.
pub fn core_radius(bodies: &Bodies) -> Option<f64> {
    let stars = bodies.positions().iter().zip(0..).filter(|&(_, i)| bodies.masses()[i] > 0.0);
    let mut stars = Vec::from_iter(stars.map(|(at, index)| Point { at, index }));
    let nearest = nearest::<6>(&mut stars);
    let density = |(star, [inner @ .., (square, _)]): (&Point, Nearest<6>)| {
        let mass: f64 = inner.iter().map(|&(_, place)| bodies.masses()[stars[place].index]).sum();
        (star.at, mass / square.powf(1.5))
    };
    let stars = Vec::from_iter(stars.iter().zip(nearest).map(density));
    let total: f64 = stars.iter().map(|(_, density)| density).sum();
    let centre: Vector3<f64> = stars.iter().map(|(at, density)| at * (density / total)).sum();
    let [moment, weight] = stars.iter().fold([0.0; 2], |[moment, sum], (at, density)| {
        let weight = (density / total).powi(2);
        [moment + weight * (at - centre).norm_squared(), sum + weight]
    });
    Some((moment / weight).sqrt()).filter(|radius| radius.is_finite())
}
