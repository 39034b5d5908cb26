//! What makes some arrays a usable set of bodies.

use rayon::prelude::*;

use super::{BATCH, Bodies};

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

impl Bodies {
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

    pub(super) fn check_lengths(&self) -> Result<(), BodiesError> {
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

    pub(super) fn check_length(&self, array: &str, found: usize) -> Result<(), BodiesError> {
        if found == self.len() {
            return Ok(());
        }
        Err(BodiesError::Length { array: array.to_owned(), expected: self.len(), found })
    }
}
