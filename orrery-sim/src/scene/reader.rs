//! From the keys of a table to numbers.

use serde::Serialize;
use toml::Table;

use super::{AtKey, OneOrMore, SceneError};
use crate::{Dimension, Quantity, UnitError, Units, Vector3, models::ModelError, wording::counted};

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

    fn value(self, name: &str, value: &Quantity, kind: Dimension) -> Result<f64, SceneError> {
        value.in_units(self.units, kind).map_err(|problem| match (&problem, kind) {
            (UnitError::Dimension { .. }, Dimension::RATE) => {
                self.fault(name, format!("`{value}` is not a rate, such as \"40 km/s/kpc\""))
            }
            (UnitError::Dimension { .. }, Dimension::NONE) => {
                self.fault(name, format!("`{value}` is not a number with no unit"))
            }
            _ => self.fault(name, problem),
        })
    }

    pub fn optional(
        self,
        name: &str,
        quantity: &Option<Quantity>,
        dimension: Dimension,
    ) -> Result<Option<f64>, SceneError> {
        quantity.as_ref().map(|quantity| self.value(name, quantity, dimension)).transpose()
    }

    pub fn needed<T>(self, name: &str, value: Option<T>) -> Result<T, SceneError> {
        value.ok_or_else(|| self.fault(name, "the model needs this key; add it"))
    }

    /// A quantity that has no default.
    pub fn quantity(
        self,
        name: &str,
        quantity: &Option<Quantity>,
        dimension: Dimension,
    ) -> Result<f64, SceneError> {
        self.needed(name, self.optional(name, quantity, dimension)?)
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
        self.quantity(name, quantity, dimension)
    }

    pub fn list<const N: usize>(
        self,
        name: &str,
        values: &Option<Vec<Quantity>>,
        dimension: Dimension,
        default: [f64; N],
    ) -> Result<[f64; N], SceneError> {
        let Some(values) = values else { return Ok(default) };
        let numbers = values.iter().map(|value| self.value(name, value, dimension));
        numbers.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| {
            let found = counted(values.len(), "value", "values");
            self.fault(name, format!("found {found}; give {N}, as in {default:?}"))
        })
    }

    pub fn vector(
        self,
        name: &str,
        components: &Option<Vec<Quantity>>,
        dimension: Dimension,
    ) -> Result<Vector3<f64>, SceneError> {
        self.list(name, components, dimension, [0.0; 3]).map(Vector3::from)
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

    /// Checks that a `table` has only the parameters that are its model's `own`, and `shared` keys.
    pub fn only(
        self,
        table: &impl Serialize,
        own: &[&str],
        shared: &[&str],
    ) -> Result<(), SceneError> {
        let given = Table::try_from(table).at_key(self.key)?;
        let is_stray = |name: &&str| !own.contains(name) && !shared.contains(name);
        given.keys().map(String::as_str).find(is_stray).map_or(Ok(()), |name| {
            let own = if own.is_empty() { "none".to_owned() } else { own.join(", ") };
            Err(self.fault(name, format!("the model has no such parameter; it has {own}")))
        })
    }

    /// The fault of a model, at the key of the parameter that it names.
    pub fn blame(self, error: ModelError) -> SceneError {
        match error {
            ModelError::Parameter { name, .. } => self.fault(name, error),
            _ => SceneError::key(self.key, error),
        }
    }
}
