//! What a scene tells the camera about its bodies.

use orrery_core::{Bodies, Units, Vec3Array};
use orrery_sim::scene::Scene;

use crate::sources::{FEW, light::extent, sample};

/// A cluster goes round a field, and does not sit in it, if it is this many of its radii from the origin.
const REMOTE: f64 = 10.0;
/// How many of its radii hold a cluster and the roots of its tails.
const CLUSTER_REACH: f64 = 6.0;
const POLLED: usize = 4096;

#[derive(Clone, Default)]
pub(in crate::sources) struct Outline {
    /// The name of each group's entry.
    pub names: Vec<Option<String>>,
    /// If the bodies are a cluster of point masses in orbit in a field, how far from its centre it is framed.
    pub cluster_reach: Option<f64>,
}

impl Outline {
    /// That of a resolved `scene`, which began with these `bodies`.
    pub fn of(scene: &Scene, bodies: &Bodies, units: &Units) -> Self {
        let groups = bodies.groups().iter().max().map_or(0, |&last| usize::from(last) + 1);
        let has_fields = scene.external_fields(units).is_ok_and(|fields| !fields.is_empty());
        let cluster_reach = has_fields.then(|| cluster_reach(bodies)).flatten();
        Self { names: scene.names_of_groups(groups), cluster_reach }
    }
}

fn cluster_reach(bodies: &Bodies) -> Option<f64> {
    let (middle, radius) = extent(Vec3Array::from_iter(sample(bodies.positions(), POLLED)).span());
    // Softened bodies and tracers are made to show streams, and not the life of a cluster.
    let are_stars = bodies.iter().all(|body| body.softening == 0.0 && body.mass > 0.0);
    (bodies.len() > FEW && are_stars && middle.norm() > REMOTE * radius)
        .then_some(CLUSTER_REACH * radius)
}
