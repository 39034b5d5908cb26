//! The first post-Newtonian terms, by the equations of Einstein, Infeld and Hoffmann (1938).

use orrery_core::{Bodies, Vector3};

use super::{Abilities, Field, Force, ForceError, Targets};

/// A body whose gravity is relativistic, with the Newtonian field of the other such bodies at it.
#[derive(Clone, Copy, Default)]
struct Source {
    index: usize,
    gm: f64,
    position: Vector3<f64>,
    velocity: Vector3<f64>,
    acceleration: Vector3<f64>,
    depth: f64,
}

pub(super) struct Relativity {
    g: f64,
    speed_of_light: f64,
    sources: Vec<Source>,
}

impl Relativity {
    pub fn new(g: f64, speed_of_light: f64, sources: impl Iterator<Item = usize>) -> Self {
        let sources = sources.map(|index| Source { index, ..Source::default() }).collect();
        Self { g, speed_of_light, sources }
    }

    fn follow(&mut self, bodies: &Bodies) {
        for next in 0..self.sources.len() {
            let index = self.sources[next].index;
            let mut source = Source {
                index,
                gm: self.g * bodies.masses()[index],
                position: bodies.positions().at(index),
                velocity: bodies.velocities().at(index),
                ..Source::default()
            };
            for other in &mut self.sources[..next] {
                let offset = other.position - source.position;
                let inverse = offset.norm().recip();
                let pull = offset * inverse.powi(3);
                source.acceleration += pull * other.gm;
                source.depth += inverse * other.gm;
                other.acceleration -= pull * source.gm;
                other.depth += inverse * source.gm;
            }
            self.sources[next] = source;
        }
    }

    fn on(&self, body: usize, position: Vector3<f64>, velocity: Vector3<f64>) -> Vector3<f64> {
        let (mut newtonian, mut depth, mut sum) = (Vector3::zeros(), 0.0, Vector3::zeros());
        for source in self.sources.iter().filter(|source| source.index != body) {
            let offset = source.position - position;
            let inverse = offset.norm().recip();
            let (potential, pull) = (source.gm * inverse, source.gm * inverse.powi(3));
            let along = 2.0 * source.velocity.norm_squared()
                - 4.0 * velocity.dot(&source.velocity)
                - 1.5 * (offset.dot(&source.velocity) * inverse).powi(2)
                + 0.5 * offset.dot(&source.acceleration)
                - source.depth;
            let across = offset.dot(&(3.0 * source.velocity - 4.0 * velocity));
            sum += (offset * along + (velocity - source.velocity) * across) * pull
                + source.acceleration * (3.5 * potential);
            newtonian += offset * pull;
            depth += potential;
        }
        (sum + newtonian * (velocity.norm_squared() - 4.0 * depth)) * self.speed_of_light.powi(-2)
    }
}

impl Force for Relativity {
    fn name(&self) -> &str {
        "relativity"
    }

    fn abilities(&self) -> Abilities {
        Abilities { reads_velocities: true, does_work: true }
    }

    fn apply(
        &mut self,
        _time: f64,
        bodies: &Bodies,
        targets: Targets<'_>,
        field: &mut Field,
    ) -> Result<(), ForceError> {
        self.follow(bodies);
        let (positions, velocities) = (bodies.positions(), bodies.velocities());
        field.fill(bodies, targets, |i| (self.on(i, positions.at(i), velocities.at(i)), 0.0))
    }
}
