//! The first post-Newtonian terms, by the equations of Einstein, Infeld and Hoffmann (1938).

use std::ops::Range;

use fearless_simd::prelude::*;
use orrery_core::{Bodies, Vec3SpanMut, Vector3};

use super::{Abilities, Field, Force, ForceError, Targets};
use crate::simd::{Real, dot, lanes, minus, norm_squared, plus_times, scaled, with_simd};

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

    /// Moves the sources to where the `bodies` have them, and finds the Newtonian field at each.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, bodies: &Bodies) {
        let (positions, velocities) = (bodies.positions(), bodies.velocities());
        for source in &mut self.sources {
            source.gm = self.g * bodies.masses()[source.index];
            source.position = positions.at(source.index);
            source.velocity = velocities.at(source.index);
        }
        for own in vectors::<S>(self.sources.len()) {
            let index = |lane: usize| self.sources[own.start + lane].index;
            let group = Group::of(simd, bodies, own.len(), index);
            let (mut acceleration, mut depth) = ([group.zero(); 3], group.zero());
            for source in &self.sources {
                let (offset, inverse) = group.towards(source);
                let potential = inverse * source.gm;
                acceleration = plus_times(acceleration, offset, potential * inverse * inverse);
                depth += potential;
            }
            for (lane, source) in self.sources[own].iter_mut().enumerate() {
                (source.acceleration, source.depth) = (in_lane(acceleration, lane), depth[lane]);
            }
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        bodies: &Bodies,
        targets: Targets<'_>,
        mut accelerations: Vec3SpanMut<'_>,
    ) {
        self.follow(simd, bodies);
        for own in vectors::<S>(accelerations.len()) {
            let index = |lane: usize| targets.body(own.start + lane).unwrap_or(0);
            let found = self.on(simd, &Group::of(simd, bodies, own.len(), index));
            own.enumerate()
                .for_each(|(lane, target)| accelerations.set(target, in_lane(found, lane)));
        }
    }

    #[inline(always)]
    fn on<S: Simd>(&self, simd: S, group: &Group<S>) -> [S::f64s; 3] {
        let (mut newtonian, mut depth) = ([group.zero(); 3], group.zero());
        let (mut sum, velocity) = (newtonian, group.velocity);
        for source in &self.sources {
            let (offset, inverse) = group.towards(source);
            let (theirs, gain) = (in_all(simd, source.velocity), in_all(simd, source.acceleration));
            let potential = inverse * source.gm;
            let (pull, closing) = (potential * inverse * inverse, dot(offset, theirs));
            let along = dot(offset, gain) * 0.5 - dot(velocity, theirs) * 4.0
                + (closing * inverse) * (closing * inverse) * -1.5
                + (2.0 * source.velocity.norm_squared() - source.depth);
            let across = closing * 3.0 - dot(offset, velocity) * 4.0;
            sum = plus_times(sum, offset, along * pull);
            sum = plus_times(sum, minus(velocity, theirs), across * pull);
            sum = plus_times(sum, gain, potential * 3.5);
            newtonian = plus_times(newtonian, offset, pull);
            depth += potential;
        }
        let sum = plus_times(sum, newtonian, norm_squared(velocity) - depth * 4.0);
        scaled(sum, self.speed_of_light.powi(-2))
    }
}

/// `0..count`, in pieces that each fill a vector.
#[inline(always)]
fn vectors<S: Simd>(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(S::f64s::LEN).map(move |first| first..count.min(first + S::f64s::LEN))
}

#[inline(always)]
fn in_all<S: Simd>(simd: S, vector: Vector3<f64>) -> [S::f64s; 3] {
    [S::f64s::splat(simd, vector.x), S::f64s::splat(simd, vector.y), S::f64s::splat(simd, vector.z)]
}

#[inline(always)]
fn in_lane<S: Simd, V: SimdFloat<S, Element = f64>>(
    [x, y, z]: [V; 3],
    lane: usize,
) -> Vector3<f64> {
    Vector3::new(x[lane], y[lane], z[lane])
}

/// Some bodies, one to a lane. Spare lanes repeat the last.
struct Group<S: Simd> {
    index: S::f64s,
    position: [S::f64s; 3],
    velocity: [S::f64s; 3],
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    fn of(simd: S, bodies: &Bodies, count: usize, index: impl Fn(usize) -> usize) -> Self {
        let index = |lane: usize| index(lane.min(count - 1));
        let ([x, y, z], [u, v, w]) =
            (bodies.positions().components(), bodies.velocities().components());
        Self {
            index: lanes::<f64, S>(simd, |lane| index(lane) as f64),
            position: [gather(simd, x, index), gather(simd, y, index), gather(simd, z, index)],
            velocity: [gather(simd, u, index), gather(simd, v, index), gather(simd, w, index)],
        }
    }

    #[inline(always)]
    fn zero(&self) -> S::f64s {
        S::f64s::splat(self.index.token(), 0.0)
    }

    /// The way to a `source`, and one over its length, which is zero for the source itself.
    #[inline(always)]
    fn towards(&self, source: &Source) -> ([S::f64s; 3], S::f64s) {
        let offset = minus(in_all(self.index.token(), source.position), self.position);
        let inverse = f64::inverse_root::<S>(norm_squared(offset));
        (offset, self.index.simd_eq(source.index as f64).select(self.zero(), inverse))
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, values: &[f64], index: impl Fn(usize) -> usize) -> S::f64s {
    lanes::<f64, S>(simd, |lane| values[index(lane)])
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
        let count = targets.count(bodies);
        if !(0..count).all(|target| targets.body(target).is_some_and(|body| body < bodies.len())) {
            return Err(ForceError::NotABody);
        }
        field.resize(count);
        field.potentials.fill(0.0);
        with_simd!(fearless_simd::Level::new(), simd => self.fill(simd, bodies, targets, field.accelerations.span_mut()));
        Ok(())
    }
}
