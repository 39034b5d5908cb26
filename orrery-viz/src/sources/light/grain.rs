//! The grain of a disc: the direction in which its arms, tails and lanes run at each place.
//!
//! It is the direction in which the density changes least, and where that says little, a spiral that
//! trails the rotation.

use nalgebra::{Matrix3, Vector3};
use orrery_core::Vec3Span;
use rayon::prelude::*;

use super::near::{Near, Neighbourhood};

/// The nodes over which the density's slope is found, and over which the grain is interpolated.
const COARSE: usize = 48;
const FINE: usize = 10;
/// The tangent of the spiral's pitch, and the square of the slope of density that it counts as much as.
const PITCH: f64 = 0.35;
const WINDING: f64 = 0.012;

/// A body that helps to define the grain, with its place and velocity relative to its galaxy's core.
pub(super) struct Node {
    pub galaxy: usize,
    pub position: Vector3<f64>,
    pub arm: Vector3<f64>,
    pub velocity: Vector3<f64>,
}

pub(super) struct Grain {
    near: Near,
    /// At each node, a quadratic form that is least along the grain, and the size of its neighbourhood.
    nodes: Vec<(Matrix3<f64>, f64)>,
    /// At each node, from 0 if its neighbours all orbit in one plane and one way, to 1 if at random.
    pub disorder: Vec<f64>,
}

impl Grain {
    pub fn new(nodes: &[Node]) -> Self {
        let near = Near::new(nodes.iter().map(|node| node.position));
        let rounds = near.round_own(COARSE);
        let axes = Vec::from_iter(nodes.iter().map(|node| unit(node.arm.cross(&node.velocity))));
        let own = |(node, round): (&Node, &Neighbourhood)| {
            let slope = round.mean(|other| nodes[other].position - node.position) / round.radius;
            let outward = unit(node.arm);
            let spin = round.mean(|other| axes[other]);
            let spiral = unit(unit(spin.cross(&outward)) - outward * PITCH);
            let across = Matrix3::identity() - spiral * spiral.transpose();
            slope * slope.transpose() + across * (WINDING * spin.norm_squared())
        };
        let forms: Vec<Matrix3<f64>> = nodes.par_iter().zip(&rounds).map(own).collect();
        let smoothed = |round: &Neighbourhood| {
            let form = round.mean(|other| forms[other]);
            (form / form.trace().max(f64::MIN_POSITIVE), round.radius)
        };
        // Bodies with no velocities tell of no disorder.
        let disorder = |round: &Neighbourhood| {
            round.mean(|other| axes[other].norm()) - round.mean(|other| axes[other]).norm()
        };
        let disorder = rounds.par_iter().map(disorder).collect();
        Self { nodes: rounds.par_iter().map(smoothed).collect(), disorder, near }
    }

    /// The matrix that keeps a vector's part along the grain at `place`, and the coarse spacing of the
    /// bodies there. Unlike an eigenvector, the matrix never flips as the bodies move.
    pub fn at(&self, place: Vector3<f64>) -> (Matrix3<f64>, f64) {
        self.within(&self.near.round(place, FINE))
    }

    /// The same at many `places`.
    pub fn at_each(&self, places: Vec3Span<'_>) -> Vec<(Matrix3<f64>, f64)> {
        self.near
            .round_each(places, FINE)
            .into_par_iter()
            .map(|round| self.within(&round))
            .collect()
    }

    fn within(&self, round: &Neighbourhood) -> (Matrix3<f64>, f64) {
        let form = round.mean(|node| self.nodes[node].0) + Matrix3::identity() * 0.01;
        let mut along = form.try_inverse().unwrap_or_else(Matrix3::identity);
        for _ in 0..3 {
            along *= along;
            along /= along.trace();
        }
        (along, round.mean(|node| self.nodes[node].1))
    }
}

/// The direction of `vector`, or nothing.
pub(super) fn unit(vector: Vector3<f64>) -> Vector3<f64> {
    vector.try_normalize(0.0).unwrap_or_default()
}
