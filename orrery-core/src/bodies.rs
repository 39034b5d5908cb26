//! The bodies of a simulation, as an array for each property.

mod arrays;
mod centre;
mod checks;
mod ids;
mod rows;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use arrays::Arrays;
pub use checks::BodiesError;
pub use rows::Body;

use crate::{Column, Species, Vec3Array, Vec3Span, Vec3SpanMut};

/// Enough bodies to pay for handing them to another thread.
pub(crate) const BATCH: usize = 1 << 16;

/// A set of bodies, as one array for each property. All the arrays are equally long.
///
/// The numbers carry no units: a [`Units`](crate::Units) travels beside them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Arrays")]
pub struct Bodies {
    masses: Vec<f64>,
    positions: Vec3Array,
    velocities: Vec3Array,
    softenings: Vec<f64>,
    ids: Vec<u64>,
    species: Vec<Species>,
    groups: Vec<u16>,
    columns: BTreeMap<String, Column>,
}

impl Bodies {
    /// The memory that one body takes, without extra columns.
    pub const BYTES_EACH: usize = 9 * size_of::<f64>() + size_of::<Species>() + size_of::<u16>();

    /// Point masses of the default species in group 0, with the ids 1, 2, 3 and so on.
    pub fn new(
        masses: Vec<f64>,
        positions: Vec3Array,
        velocities: Vec3Array,
    ) -> Result<Self, BodiesError> {
        let bodies = Self::with_defaults(masses, positions, velocities);
        bodies.check_lengths().map(|()| bodies)
    }

    /// `len` bodies as [`new`](Self::new) makes them, all massless and at rest at the origin.
    pub fn zeros(len: usize) -> Self {
        Self::with_defaults(vec![0.0; len], Vec3Array::zeros(len), Vec3Array::zeros(len))
    }

    /// As [`zeros`](Self::zeros), but with every id 0 too, so that next to no memory has been touched.
    pub fn unnumbered(len: usize) -> Self {
        Self::without_ids(vec![0.0; len], Vec3Array::zeros(len), Vec3Array::zeros(len))
    }

    fn with_defaults(masses: Vec<f64>, positions: Vec3Array, velocities: Vec3Array) -> Self {
        let mut bodies = Self::without_ids(masses, positions, velocities);
        bodies.number_from(1);
        bodies
    }

    fn without_ids(masses: Vec<f64>, positions: Vec3Array, velocities: Vec3Array) -> Self {
        let len = masses.len();
        Self {
            masses,
            positions,
            velocities,
            softenings: vec![0.0; len],
            ids: vec![0; len],
            species: vec![Species::default(); len],
            groups: vec![0; len],
            columns: BTreeMap::new(),
        }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.masses.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.masses.is_empty()
    }

    /// The masses.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// The masses, to change.
    pub fn masses_mut(&mut self) -> &mut [f64] {
        &mut self.masses
    }

    /// The positions.
    pub fn positions(&self) -> Vec3Span<'_> {
        self.positions.span()
    }

    /// The positions, to change.
    pub fn positions_mut(&mut self) -> Vec3SpanMut<'_> {
        self.positions.span_mut()
    }

    /// The velocities.
    pub fn velocities(&self) -> Vec3Span<'_> {
        self.velocities.span()
    }

    /// The velocities, to change.
    pub fn velocities_mut(&mut self) -> Vec3SpanMut<'_> {
        self.velocities.span_mut()
    }

    /// The positions and the velocities, each in its one allocation.
    pub fn phase_space(&self) -> [&Vec3Array; 2] {
        [&self.positions, &self.velocities]
    }

    /// The positions and the velocities, to change together.
    pub fn phase_space_mut(&mut self) -> (Vec3SpanMut<'_>, Vec3SpanMut<'_>) {
        (self.positions.span_mut(), self.velocities.span_mut())
    }

    /// The Plummer-equivalent softening lengths; 0 is a point mass.
    pub fn softenings(&self) -> &[f64] {
        &self.softenings
    }

    /// The softening lengths, to change.
    pub fn softenings_mut(&mut self) -> &mut [f64] {
        &mut self.softenings
    }

    /// The ids, which follow a body from file to file.
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    /// The ids, to change.
    pub fn ids_mut(&mut self) -> &mut [u64] {
        &mut self.ids
    }

    /// What each body stands for.
    pub fn species(&self) -> &[Species] {
        &self.species
    }

    /// The species, to change.
    pub fn species_mut(&mut self) -> &mut [Species] {
        &mut self.species
    }

    /// Each body's group: a number for the scene entry and component that it came from.
    pub fn groups(&self) -> &[u16] {
        &self.groups
    }

    /// The groups, to change.
    pub fn groups_mut(&mut self) -> &mut [u16] {
        &mut self.groups
    }

    /// The extra columns, by name.
    pub fn columns(&self) -> &BTreeMap<String, Column> {
        &self.columns
    }

    /// Adds an extra column, or replaces the one of that name.
    pub fn set_column(&mut self, name: &str, column: Column) -> Result<(), BodiesError> {
        self.check_length(name, column.len())?;
        self.columns.insert(name.to_owned(), column);
        Ok(())
    }

    /// Gives the bodies from the index `at` on these `values` in an extra column. If that is new, or
    /// was of another kind, the other bodies' values are missing.
    pub fn fill_column(
        &mut self,
        name: &str,
        at: usize,
        values: Column,
    ) -> Result<(), BodiesError> {
        if at == 0 && values.len() == self.len() {
            return self.set_column(name, values);
        }
        self.check_length(name, self.len().max(at.saturating_add(values.len())))?;
        let len = self.len();
        let column = self.columns.entry(name.to_owned()).or_insert_with(|| values.select(&[]));
        column.overwrite(len, at, values);
        Ok(())
    }
}
