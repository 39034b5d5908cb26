//! A centre that debris cannot pull away, by shrinking spheres (Power et al. 2003).

use serde::Serialize;

use super::{Part, part::weighted};
use crate::{Bodies, Vector3, pages::with_huge_pages};

/// The share of its bodies that a sphere passes on to the next.
const KEPT: f64 = 0.8;
/// The bodies whose distances stand for those of all.
const SAMPLE: usize = 512;
/// The bodies that are tried as a second starting point.
const PROBES: usize = 32;
/// How many times denser the second search must end than the first, to be believed.
const CLEARLY_DENSER: f64 = 2.0;
/// The shares of the last sphere's density that the spheres which give the position and the velocity
/// must have. In a flat core, the later spheres only wander with the noise.
const DENSE_ENOUGH: [f64; 2] = [0.4, 0.1];

/// Where a system is, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Centre {
    /// The position.
    pub position: [f64; 3],
    /// The velocity.
    pub velocity: [f64; 3],
}

#[derive(Clone, Copy)]
struct Point {
    position: Vector3<f64>,
    velocity: Vector3<f64>,
    weight: f64,
}

/// The means over the points in a sphere.
#[derive(Clone, Copy)]
struct Sphere {
    position: Vector3<f64>,
    velocity: Vector3<f64>,
    density: f64,
}

impl Centre {
    /// The centre of the main concentration of `part`; `None` if that has no bodies.
    ///
    /// A sphere shrinks about the centre of mass of what it holds, until 2 N^(2/3) of the N bodies
    /// are left. The centre is that of the largest sphere that is nearly as dense as the last.
    pub fn of(bodies: &Bodies, part: Part) -> Option<Self> {
        Self::of_weighted(bodies, &weighted(bodies, &part.indices(bodies)))
    }

    pub(super) fn of_weighted(bodies: &Bodies, members: &[(usize, f64)]) -> Option<Self> {
        let (positions, velocities) = (bodies.positions(), bodies.velocities());
        let mut all = with_huge_pages(members.len());
        all.extend(members.iter().map(|&(index, weight)| Point {
            position: positions.at(index),
            velocity: velocities.at(index),
            weight,
        }));
        let fewest = (2.0 * (all.len() as f64).powf(2.0 / 3.0)).ceil() as usize;
        // Between two equal galaxies, the spheres can close on the empty middle. A second search
        // starts in a dense place, but in a flat core it stays wherever that happened to be.
        let start = dense_place(&all)?;
        let reach = reach(&all, start, (fewest as f64 / all.len() as f64).max(0.4));
        let is_near = |point: &&Point| (point.position - start).norm_squared() <= reach;
        let mut near = with_huge_pages(all.len());
        near.extend(all.iter().filter(is_near));
        let is_large = all.len() > 16 * SAMPLE;
        let (first, second) = (|| shrink(all, fewest), || shrink(near, fewest));
        let (first, second) =
            if is_large { rayon::join(first, second) } else { (first(), second()) };
        let is_second = second.last()?.density > CLEARLY_DENSER * first.last()?.density;
        let spheres = if is_second { second } else { first };
        let last = spheres.last()?;
        let [inner, outer] = DENSE_ENOUGH.map(|share| {
            spheres.iter().find(|sphere| sphere.density >= share * last.density).unwrap_or(last)
        });
        Some(Self { position: inner.position.into(), velocity: outer.velocity.into() })
    }
}

fn shrink(mut points: Vec<Point>, fewest: usize) -> Vec<Sphere> {
    let mut spheres = Vec::new();
    while !points.is_empty() {
        let (sphere, count) = (Sphere::of(&points), points.len());
        spheres.push(sphere);
        let reach = reach(&points, sphere.position, KEPT.max(fewest as f64 / count as f64));
        // Unlike `retain`, this has no branch, which would be mispredicted for each that leaves.
        let mut kept = 0;
        for index in 0..count {
            let point = points[index];
            points[kept] = point;
            kept += usize::from((point.position - sphere.position).norm_squared() <= reach);
        }
        if kept == count {
            break;
        }
        points.truncate(kept);
    }
    spheres
}

impl Sphere {
    fn of(points: &[Point]) -> Self {
        // Offsets from one of the points keep their digits, however far away the origin is.
        let origin = points[0].position;
        let (mut offset, mut velocity) = (Vector3::zeros(), Vector3::zeros());
        let (mut mass, mut square) = (0.0, 0.0);
        for point in points {
            offset += (point.position - origin) * point.weight;
            square += (point.position - origin).norm_squared() * point.weight;
            velocity += point.velocity * point.weight;
            mass += point.weight;
        }
        let (offset, velocity) = (offset / mass, velocity / mass);
        let spread = f64::max(square / mass - offset.norm_squared(), 0.0);
        Self { position: origin + offset, velocity, density: mass / spread.powf(1.5) }
    }
}

/// At most `count` of the points, scattered so that no pattern in their order shows.
fn sample(points: &[Point], count: usize) -> impl Iterator<Item = &Point> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let len = points.len();
    let scattered = move |i: usize| ((i as f64 * GOLDEN).fract() * len as f64) as usize;
    (0..count.min(len)).map(move |i| &points[if len > count { scattered(i) } else { i }])
}

/// The squared radius about `centre` that holds about `share` of the points, and at least one.
fn reach(points: &[Point], centre: Vector3<f64>, share: f64) -> f64 {
    if share >= 1.0 {
        return f64::INFINITY;
    }
    let squares = sample(points, SAMPLE).map(|point| (point.position - centre).norm_squared());
    let mut squares = Vec::from_iter(squares);
    let rank = ((share * squares.len() as f64).round() as usize).max(1);
    *squares.select_nth_unstable_by(rank - 1, f64::total_cmp).1
}

/// The place, of a few that are tried, with a quarter of the points closest about it.
fn dense_place(points: &[Point]) -> Option<Vector3<f64>> {
    let few = Vec::from_iter(sample(points, SAMPLE).copied());
    let tried = sample(&few, PROBES).map(|probe| (reach(&few, probe.position, 0.25), probe));
    tried.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, probe)| probe.position)
}
