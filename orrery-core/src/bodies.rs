//! The bodies of a simulation.

mod arrays;

use std::collections::{BTreeMap, HashSet};

use nalgebra::Vector3;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use arrays::Arrays;

use crate::{Column, Species, Vec3Array, Vec3Span, Vec3SpanMut, column::select};

/// Enough bodies to pay for handing them to another thread.
const BATCH: usize = 1 << 16;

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

/// Why some arrays are not a usable set of bodies. Bodies are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BodiesError {
    /// An array does not have one value for each body.
    #[error("`{array}` has {found} values for {expected} bodies; give one for each body")]
    Length {
        /// The array's name.
        array: String,
        /// The number of bodies.
        expected: usize,
        /// The array's length.
        found: usize,
    },
    /// There are no bodies.
    #[error("there are no bodies; add at least one")]
    Empty,
    /// A value is NaN or infinite, or negative where it cannot be.
    #[error("the {quantity} of the body with id {id} is {value}; it must be {requirement}")]
    Value {
        /// The body's place in the list.
        index: usize,
        /// The body's id.
        id: u64,
        /// Which of its values is at fault.
        quantity: &'static str,
        /// That value.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
}

/// A set of bodies, as one array for each property. All the arrays are equally long.
///
/// The numbers carry no units: a [`Units`](crate::Units) travels beside them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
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
    /// The column in which [`make_ids_unique`](Self::make_ids_unique) keeps the ids that it replaces.
    pub const ORIGINAL_ID: &str = "original_id";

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

    /// Gives the bodies the ids `first`, `first` + 1 and so on.
    pub fn number_from(&mut self, first: u64) {
        let ids = self.ids.par_iter_mut().enumerate().with_min_len(BATCH);
        ids.for_each(|(index, id)| *id = first.wrapping_add(index as u64));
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

    /// The sum of the masses.
    pub fn total_mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// The centre of mass; for tracers alone, their mean position.
    pub fn centre_of_mass(&self) -> Vector3<f64> {
        self.mean(self.positions())
    }

    /// The velocity of the [centre of mass](Self::centre_of_mass).
    pub fn centre_of_mass_velocity(&self) -> Vector3<f64> {
        self.mean(self.velocities())
    }

    fn mean(&self, vectors: Vec3Span<'_>) -> Vector3<f64> {
        let total = self.total_mass();
        let share = |mass: f64| if total > 0.0 { mass / total } else { 1.0 / self.len() as f64 };
        vectors.iter().zip(&self.masses).map(|(vector, &mass)| vector * share(mass)).sum()
    }

    /// Adds `offset` to every position and `boost` to every velocity.
    pub fn shift(&mut self, offset: Vector3<f64>, boost: Vector3<f64>) {
        self.positions_mut().par_update(|_, position| position + offset);
        self.velocities_mut().par_update(|_, velocity| velocity + boost);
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

    /// Gives an unused id to each body that repeats an earlier one's, and returns how many did.
    ///
    /// If any did, the ids as they were go into the column [`ORIGINAL_ID`](Self::ORIGINAL_ID), unless
    /// that already holds earlier ones.
    pub fn make_ids_unique(&mut self) -> usize {
        if are_plainly_unique(&self.ids) {
            return 0;
        }
        let mut sorted = self.ids.clone();
        sorted.par_sort_unstable();
        sorted.dedup();
        let repeats = self.len() - sorted.len();
        if repeats > 0 {
            let originals = Column::Integers(self.ids.clone());
            self.columns.entry(Self::ORIGINAL_ID.to_owned()).or_insert(originals);
            let unused = (1..).filter(|id| sorted.binary_search(id).is_err());
            let mut seen = HashSet::new();
            let repeated = self.ids.iter_mut().filter(|id| !seen.insert(**id));
            repeated.zip(unused).for_each(|(id, fresh)| *id = fresh);
        }
        repeats
    }

    /// Checks that there is a body, that every number is finite, and that no mass or softening is
    /// negative.
    pub fn validate(&self) -> Result<(), BodiesError> {
        if self.is_empty() {
            return Err(BodiesError::Empty);
        }
        let check = |quantity, values: &[f64], least: f64, requirement| {
            let is_wrong = |value: &f64| !(least..=f64::MAX).contains(value);
            // A number that is not finite carries into the sign's bit. With no branches, this search
            // runs as fast as memory does.
            let signs = if least == 0.0 { u64::MAX } else { 0 };
            let mark = |bits: u64| ((bits & f64::INFINITY.to_bits()) + (1 << 52)) | (bits & signs);
            let is_suspect =
                |batch: &[f64]| batch.iter().fold(0, |all, it| all | mark(it.to_bits())) >> 63 == 1;
            let fault =
                values.par_chunks(BATCH).any(is_suspect).then(|| values.iter().position(is_wrong));
            fault.flatten().map_or(Ok(()), |index| {
                let (id, value) = (self.ids[index], values[index]);
                Err(BodiesError::Value { index, id, quantity, value, requirement })
            })
        };
        for (name, values) in [("mass", &self.masses), ("softening", &self.softenings)] {
            check(name, values, 0.0, "a finite number, zero or more")?;
        }
        let axes = self.positions().components().into_iter().chain(self.velocities().components());
        for (name, values) in ["x", "y", "z", "vx", "vy", "vz"].into_iter().zip(axes) {
            check(name, values, f64::MIN, "a finite number")?;
        }
        Ok(())
    }

    fn check_lengths(&self) -> Result<(), BodiesError> {
        let arrays = [
            ("positions", self.positions.len()),
            ("velocities", self.velocities.len()),
            ("softenings", self.softenings.len()),
            ("ids", self.ids.len()),
            ("species", self.species.len()),
            ("groups", self.groups.len()),
        ];
        let columns = self.columns.iter().map(|(name, column)| (name.as_str(), column.len()));
        arrays.into_iter().chain(columns).try_for_each(|(name, len)| self.check_length(name, len))
    }

    fn check_length(&self, array: &str, found: usize) -> Result<(), BodiesError> {
        if found == self.len() {
            return Ok(());
        }
        Err(BodiesError::Length { array: array.to_owned(), expected: self.len(), found })
    }
}

/// Whether `ids` rise, or are small and all different. Most are, and that is quicker to see than to sort.
fn are_plainly_unique(ids: &[u64]) -> bool {
    let is_new = |seen: &mut [u64], id: u64| {
        let (word, bit) = (seen.get_mut(usize::try_from(id / 64).ok()?)?, 1 << (id % 64));
        (*word & bit == 0).then(|| *word |= bit)
    };
    let rises =
        |start: usize| ids[start..ids.len().min(start + BATCH + 1)].is_sorted_by(|a, b| a < b);
    (0..ids.len()).into_par_iter().step_by(BATCH).all(rises) || {
        let mut seen = vec![0; ids.len()];
        ids.iter().all(|&id| is_new(&mut seen, id).is_some())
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

// `remote = "Self"` makes the derived code inherent, so that these can wrap it with a check.
impl Serialize for Bodies {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Bodies {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bodies = Self::deserialize(deserializer)?;
        bodies.check_lengths().map(|()| bodies).map_err(de::Error::custom)
    }
}
