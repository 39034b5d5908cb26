//! The forms of value that several keys take.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::Value;

/// A key that takes one value or a list.
#[derive(Clone, Debug, PartialEq)]
pub struct OneOrMore<T>(pub Vec<T>);

impl<T: Serialize> Serialize for OneOrMore<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(serializer),
            all => all.serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            only => vec![only],
        };
        let values = values.into_iter().map(T::deserialize).collect::<Result<_, _>>();
        values.map(Self).map_err(|error| de::Error::custom(error.message()))
    }
}

/// Reads one of a set of names, in any letter case.
pub(super) fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?.trim().to_lowercase();
    T::deserialize(Value::String(name)).map_err(|error| de::Error::custom(error.message()))
}

/// Reads a number of bodies, which people also write as `1e6`.
pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    struct Visitor;

    impl de::Visitor<'_> for Visitor {
        type Value = usize;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a whole number of bodies, at least 1")
        }

        fn visit_f64<E: de::Error>(self, number: f64) -> Result<usize, E> {
            if number >= 1.0 && number.fract() == 0.0 {
                // TOML could not write a larger one back.
                return Ok((number as usize).min(isize::MAX as usize));
            }
            Err(E::invalid_value(de::Unexpected::Other(&number.to_string()), &self))
        }

        fn visit_i64<E: de::Error>(self, number: i64) -> Result<usize, E> {
            self.visit_f64(number as f64)
        }
    }

    deserializer.deserialize_any(Visitor).map(Some)
}
