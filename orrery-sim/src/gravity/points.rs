//! Bodies as the solvers see them: a place, a mass and a softening.

use std::ops::AddAssign;

use orrery_core::{Bodies, Vec3Array, Vec3Span, Vector3, resize_for_overwrite};
use rayon::prelude::*;

use super::survey::{CHUNK, Scaling};
use crate::{Targets, ranks::Routes};

/// One source or target.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub position: Vector3<f64>,
    pub softening: f64,
    /// A target with a mass is also one of the sources.
    pub mass: f64,
}

impl Point {
    pub fn to_numbers(self) -> [f64; 5] {
        [self.position.x, self.position.y, self.position.z, self.softening, self.mass]
    }

    pub fn from_numbers([x, y, z, softening, mass]: [f64; 5]) -> Self {
        Self { position: Vector3::new(x, y, z), softening, mass }
    }

    /// The same target for the sources of its own rank, or else of another, which it is not one of.
    #[inline]
    pub fn at_home(self, is_at_home: bool) -> Self {
        Self { mass: if is_at_home { self.mass } else { 0.0 }, ..self }
    }
}

/// The field at a target, in working units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pull {
    pub acceleration: Vector3<f64>,
    /// The depth of the potential.
    pub depth: f64,
}

impl Pull {
    pub fn to_numbers(self) -> [f64; 4] {
        [self.acceleration.x, self.acceleration.y, self.acceleration.z, self.depth]
    }

    pub fn from_numbers([x, y, z, depth]: [f64; 4]) -> Self {
        Self { acceleration: Vector3::new(x, y, z), depth }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        (self.acceleration.sum() + self.depth).is_finite()
    }
}

impl AddAssign for Pull {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.acceleration += other.acceleration;
        self.depth += other.depth;
    }
}

/// Borrowed arrays of points.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub positions: Vec3Span<'a>,
    /// Empty, like the softenings, for test particles.
    pub masses: &'a [f64],
    pub softenings: &'a [f64],
}

impl<'a> Points<'a> {
    #[inline]
    pub fn of(bodies: &'a Bodies) -> Self {
        let (masses, softenings) = (bodies.masses(), bodies.softenings());
        Self { positions: bodies.positions(), masses, softenings }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn at(&self, index: usize) -> Point {
        let or_zero = |values: &[f64]| values.get(index).copied().unwrap_or_default();
        let (softening, mass) = (or_zero(self.softenings), or_zero(self.masses));
        Point { position: self.positions.at(index), softening, mass }
    }
}

/// Some of a set of points, or all of them.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub points: Points<'a>,
    pub indices: Option<&'a [u32]>,
}

impl<'a> Selection<'a> {
    #[inline]
    pub fn of(bodies: &'a Bodies, targets: Targets<'a>) -> Self {
        match targets {
            Targets::All => Self { points: Points::of(bodies), indices: None },
            Targets::Bodies(indices) => Self { points: Points::of(bodies), indices: Some(indices) },
            Targets::Points(positions) => {
                Self { points: Points { positions, masses: &[], softenings: &[] }, indices: None }
            }
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.indices.map_or(self.points.len(), <[u32]>::len)
    }

    /// The index among all the points of the selected one with this `number`.
    #[inline]
    pub fn index(&self, number: usize) -> usize {
        self.indices.map_or(number, |indices| indices[number] as usize)
    }

    #[inline]
    pub fn at(&self, number: usize) -> Point {
        self.points.at(self.index(number))
    }

    #[inline]
    pub fn position(&self, number: usize) -> Vector3<f64> {
        self.points.positions.at(self.index(number))
    }
}

/// Owned arrays of points.
#[derive(Default)]
pub struct PointArrays {
    positions: Vec3Array,
    masses: Vec<f64>,
    softenings: Vec<f64>,
}

impl PointArrays {
    /// Fills the arrays with `count` of the `points`, in working units: point `i` from `index(i)`.
    pub fn gather(
        &mut self,
        points: Points<'_>,
        scaling: Scaling,
        count: usize,
        index: impl Fn(usize) -> usize + Sync,
    ) {
        self.resize(count);
        let [x, y, z] = self.positions.span_mut().components();
        let [from_x, from_y, from_z] = points.positions.components();
        // One array at a time, so that more of the one being read stays in the cache.
        for (to, from, factor) in [
            (x, from_x, scaling.length),
            (y, from_y, scaling.length),
            (z, from_z, scaling.length),
            (&mut self.masses[..], points.masses, scaling.mass),
            (&mut self.softenings[..], points.softenings, scaling.length),
        ] {
            fill(to, |i| from.get(index(i)).map_or(0.0, |value| value * factor));
        }
    }

    /// Fills the arrays with the points of all the `pieces`.
    pub fn concat(&mut self, pieces: &[Vec<Point>]) {
        let count = pieces.iter().map(Vec::len).sum();
        self.resize(count);
        for (i, point) in pieces.iter().flatten().enumerate() {
            self.positions.set(i, point.position);
            (self.masses[i], self.softenings[i]) = (point.mass, point.softening);
        }
    }

    /// Fills the arrays with what arrives by the `routes`, along which the `points` leave.
    pub fn receive(&mut self, routes: &Routes<'_>, points: Points<'_>) {
        self.resize(routes.len());
        let to = self.positions.span_mut().components().into_iter();
        let from = points.positions.components().into_iter();
        let to = to.chain([&mut self.masses[..], &mut self.softenings]);
        for (to, from) in to.zip(from.chain([points.masses, points.softenings])) {
            routes.carry_into(|index| from[index], to);
        }
    }

    fn resize(&mut self, count: usize) {
        self.positions.resize_for_overwrite(count);
        resize_for_overwrite(&mut self.masses, count);
        resize_for_overwrite(&mut self.softenings, count);
    }

    pub fn points(&self) -> Points<'_> {
        let Self { positions, masses, softenings } = self;
        Points { positions: positions.span(), masses, softenings }
    }

    /// Lends out `len` numbers' worth of the memory, which spoils the points.
    pub fn scratch(&mut self, len: usize) -> &mut [f64] {
        resize_for_overwrite(&mut self.masses, len);
        &mut self.masses
    }
}

/// Sets each `values[i]` to `value(i)`, in parallel.
pub fn fill(values: &mut [f64], value: impl Fn(usize) -> f64 + Sync) {
    values.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, values)| {
        (chunk * CHUNK..).zip(values).for_each(|(i, slot)| *slot = value(i));
    });
}
