//! What a scene tells the camera about its bodies.

use std::ops::Range;

use orrery_core::{Bodies, Vec3Array};
use orrery_sim::scene::Scene;
use toml::{Table, Value};

use crate::sources::{FEW, light::extent, sample};

/// A cluster goes round a field, and does not sit in it, if it is this many of its radii from the origin.
const REMOTE: f64 = 10.0;
/// How many of its radii hold a cluster and the roots of its tails.
const CLUSTER_REACH: f64 = 6.0;
const POLLED: usize = 4096;

#[derive(Clone, Default)]
pub(in crate::sources) struct Outline {
    /// The named entries, each with its groups.
    pub entries: Vec<(String, Range<usize>)>,
    /// If the bodies are a cluster of point masses in orbit in a field, how far from its centre it is framed.
    pub cluster_reach: Option<f64>,
}

impl Outline {
    /// That of a resolved `scene`, which began with these `bodies`.
    pub fn of(scene: &Scene, bodies: &Bodies) -> Self {
        let scene = Table::try_from(scene).unwrap_or_default();
        let list = |key| scene.get(key).and_then(Value::as_array).into_iter().flatten();
        let (mut entries, mut next) = (Vec::new(), 0);
        // A file may have brought any number of groups.
        for entry in list("bodies").take_while(|entry| entry.get("file").is_none()) {
            let count = |keys: &[&str]| keys.iter().filter_map(|key| entry.get(key)).count();
            let groups =
                next..next + count(&["disc", "bulge", "halo"]).max(1) + count(&["black_hole"]);
            next = groups.end;
            entries.extend(entry.get("name").and_then(Value::as_str).map(|it| (it.into(), groups)));
        }
        let cluster_reach = list("fields").next().and_then(|_| cluster_reach(bodies));
        Self { entries, cluster_reach }
    }
}

fn cluster_reach(bodies: &Bodies) -> Option<f64> {
    let (middle, radius) = extent(Vec3Array::from_iter(sample(bodies.positions(), POLLED)).span());
    // Softened bodies and tracers are made to show streams, and not the life of a cluster.
    let are_stars = bodies.iter().all(|body| body.softening == 0.0 && body.mass > 0.0);
    (bodies.len() > FEW && are_stars && middle.norm() > REMOTE * radius)
        .then_some(CLUSTER_REACH * radius)
}
