//! Bodies one at a time: reading, choosing and adding them.

use nalgebra::Vector3;

use super::Bodies;
use crate::{Species, Vec3Array, Vec3Span, column::select};

/// One body, for building and reading [`Bodies`] a row at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// The mass; 0 makes a tracer, which feels gravity and exerts none.
    pub mass: f64,
    /// Where it is.
    pub position: Vector3<f64>,
    /// How it moves.
    pub velocity: Vector3<f64>,
    /// The Plummer-equivalent softening length; 0 makes a point mass.
    pub softening: f64,
    /// What it stands for.
    pub species: Species,
}

impl Body {
    /// A point mass.
    pub fn new(
        mass: f64,
        position: impl Into<Vector3<f64>>,
        velocity: impl Into<Vector3<f64>>,
    ) -> Self {
        Self { mass, position: position.into(), velocity: velocity.into(), ..Self::default() }
    }
}

impl Bodies {
    /// The body at `index`. Like a slice, panics if that is out of bounds.
    pub fn at(&self, index: usize) -> Body {
        Body {
            mass: self.masses[index],
            position: self.positions.at(index),
            velocity: self.velocities.at(index),
            softening: self.softenings[index],
            species: self.species[index],
        }
    }

    /// Each body in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Body> + '_ {
        (0..self.len()).map(|index| self.at(index))
    }

    /// A copy of the bodies at `indices`, in that order. Panics if one is out of bounds.
    pub fn select(&self, indices: &[usize]) -> Self {
        let vectors = |all: Vec3Span<'_>| Vec3Array::from_fn(indices.len(), |i| all.at(indices[i]));
        let columns = self.columns.iter().map(|(name, all)| (name.clone(), all.select(indices)));
        Self {
            masses: select(&self.masses, indices),
            positions: vectors(self.positions()),
            velocities: vectors(self.velocities()),
            softenings: select(&self.softenings, indices),
            ids: select(&self.ids, indices),
            species: select(&self.species, indices),
            groups: select(&self.groups, indices),
            columns: columns.collect(),
        }
    }

    /// Adds `other` at the end, ids and groups unchanged. A column that only one side has is filled
    /// with missing values on the other.
    pub fn append(&mut self, other: Self) {
        let (old_len, new_len) = (self.len(), self.len() + other.len());
        for (name, theirs) in other.columns {
            let mut ours = self.columns.remove(&name).unwrap_or_else(|| theirs.select(&[]));
            ours.pad(old_len);
            self.columns.insert(name, ours.join(theirs));
        }
        self.columns.values_mut().for_each(|column| column.pad(new_len));
        self.positions = Vec3Array::concat(&[self.positions(), other.positions.span()]);
        self.velocities = Vec3Array::concat(&[self.velocities(), other.velocities.span()]);
        self.masses.extend(other.masses);
        self.softenings.extend(other.softenings);
        self.ids.extend(other.ids);
        self.species.extend(other.species);
        self.groups.extend(other.groups);
    }
}

impl FromIterator<Body> for Bodies {
    fn from_iter<I: IntoIterator<Item = Body>>(rows: I) -> Self {
        let rows: Vec<Body> = rows.into_iter().collect();
        Self {
            softenings: rows.iter().map(|body| body.softening).collect(),
            species: rows.iter().map(|body| body.species).collect(),
            ..Self::with_defaults(
                rows.iter().map(|body| body.mass).collect(),
                rows.iter().map(|body| body.position).collect(),
                rows.iter().map(|body| body.velocity).collect(),
            )
        }
    }
}
