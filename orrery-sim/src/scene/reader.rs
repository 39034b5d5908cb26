//! From the keys of an entry to numbers.

use super::{AtKey, OneOrMore, SceneError, entry::vector};
use crate::{Dimension, Quantity, UnitError, Units, Vector3, models::ModelError};

/// Reads the values of one table's keys in the scene's units, and names the key in each fault.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub key: &'a str,
    pub units: &'a Units,
}

impl Reader<'_> {
    pub fn fault(self, name: &str, problem: impl std::fmt::Display) -> SceneError {
        SceneError::key(format!("{}.{name}", self.key), problem)
    }

    pub fn optional(
        self,
        name: &str,
        quantity: &Option<Quantity>,
        dimension: Dimension,
    ) -> Result<Option<f64>, SceneError> {
        let value = quantity.as_ref().map(|quantity| quantity.in_units(self.units, dimension));
        value.transpose().map_err(|problem| self.fault(name, problem))
    }

    pub fn needed<T>(self, name: &str, value: Option<T>) -> Result<T, SceneError> {
        value.ok_or_else(|| self.fault(name, "a model needs this key; add it"))
    }

    /// A model's mass or radius, which is 1 by default only where units have no size.
    pub fn scale(
        self,
        name: &str,
        quantity: &mut Option<Quantity>,
        dimension: Dimension,
    ) -> Result<f64, SceneError> {
        if self.units.scale().is_none() {
            quantity.get_or_insert(1.0.into());
        }
        self.needed(name, self.optional(name, quantity, dimension)?)
    }

    pub fn vector(
        self,
        name: &str,
        components: &Option<Vec<Quantity>>,
        dimension: Dimension,
    ) -> Result<Vector3<f64>, SceneError> {
        vector(components, self.units, dimension).at_key(format!("{}.{name}", self.key))
    }

    /// The two ends of a key that is one value or a range.
    pub fn range(
        self,
        name: &str,
        values: &Option<OneOrMore<Quantity>>,
        dimension: Dimension,
    ) -> Result<Option<[f64; 2]>, SceneError> {
        self.range_by(name, values, |end| end.in_units(self.units, dimension))
    }

    /// As [`range`](Self::range), where `convert` gives the number that an end stands for.
    pub fn range_by(
        self,
        name: &str,
        values: &Option<OneOrMore<Quantity>>,
        convert: impl Fn(&Quantity) -> Result<f64, UnitError>,
    ) -> Result<Option<[f64; 2]>, SceneError> {
        let value = |end| convert(end).map_err(|problem| self.fault(name, problem));
        match values.as_ref().map(|values| &values.0[..]) {
            None => Ok(None),
            Some([only]) => Ok(Some([value(only)?; 2])),
            Some([low, high]) => Ok(Some([value(low)?, value(high)?])),
            Some(_) => Err(self.fault(name, "give one value, or a range as [from, to]")),
        }
    }

    /// The one of these keys that is given, if any is.
    pub fn one_of<T>(
        self,
        keys: impl IntoIterator<Item = (&'static str, Option<T>)>,
    ) -> Result<Option<T>, SceneError> {
        let mut given = keys.into_iter().filter_map(|(name, value)| Some((name, value?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, _))) => {
                Err(self
                    .fault(second, format!("`{first}` already settles this; remove one of them")))
            }
            (only, _) => Ok(only.map(|(_, value)| value)),
        }
    }

    /// The fault of a model, at the key of the parameter that it names.
    pub fn blame(self, error: ModelError) -> SceneError {
        match error {
            ModelError::Parameter { name, .. } => self.fault(name, error),
            _ => SceneError::key(self.key, error),
        }
    }
}
