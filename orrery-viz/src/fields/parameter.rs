//! What a user may set of a field.

use std::{fmt, ops::RangeInclusive};

use super::{FieldError, Uniform, error::advice};
use crate::Colour;

/// A key of a field, with all that a command line or a panel needs to offer it. The field's code reads
/// it as `p_` and its name, unless it is text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The key: lower-case letters, digits and underscores.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Its value unless it is set.
    pub default: Value,
}

/// The values that a [`Parameter`] takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A `float`.
    Number(RangeInclusive<f64>),
    /// A `uint`.
    Integer(RangeInclusive<u32>),
    /// A `bool`.
    Switch,
    /// One of these words. The code gets its place among them, as an `int`.
    Choice(&'static [&'static str]),
    /// A `vec3` of linear light.
    Colour,
    /// Any text, exactly as it was typed.
    Text,
}

/// The value of a [`Parameter`]. It prints as it is typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Of a [`Kind::Number`].
    Number(f64),
    /// Of a [`Kind::Integer`].
    Integer(u32),
    /// Of a [`Kind::Switch`].
    Switch(bool),
    /// Of a [`Kind::Colour`].
    Colour(Colour),
    /// Of a [`Kind::Choice`] or a [`Kind::Text`].
    Text(String),
}

impl Parameter {
    /// A number in a range.
    pub fn number(
        name: &'static str,
        default: f64,
        range: RangeInclusive<f64>,
        help: &'static str,
    ) -> Self {
        Self { name, help, kind: Kind::Number(range), default: Value::Number(default) }
    }

    /// A whole number in a range.
    pub fn integer(
        name: &'static str,
        default: u32,
        range: RangeInclusive<u32>,
        help: &'static str,
    ) -> Self {
        Self { name, help, kind: Kind::Integer(range), default: Value::Integer(default) }
    }

    /// The key `count`: the number of identities.
    pub fn count(default: u32) -> Self {
        Self::integer("count", default, 1..=u32::MAX, "The number of points.")
    }

    /// The key `seed`, which a field that does not declare it is given.
    pub(super) fn seed() -> Self {
        Self::integer("seed", 1, 0..=u32::MAX, "Chooses every random number.")
    }

    /// True or false.
    pub fn switch(name: &'static str, default: bool, help: &'static str) -> Self {
        Self { name, help, kind: Kind::Switch, default: Value::Switch(default) }
    }

    /// One of some `words`.
    pub fn choice(
        name: &'static str,
        default: &str,
        words: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self { name, help, kind: Kind::Choice(words), default: Value::Text(default.into()) }
    }

    /// A colour, typed as `[red, green, blue]`.
    pub fn colour(name: &'static str, default: Colour, help: &'static str) -> Self {
        Self { name, help, kind: Kind::Colour, default: Value::Colour(default) }
    }

    /// Text, such as a path.
    pub fn text(name: &'static str, default: &str, help: &'static str) -> Self {
        Self { name, help, kind: Kind::Text, default: Value::Text(default.into()) }
    }

    /// The value that `text` stands for, if this parameter takes it.
    pub fn parse(&self, text: &str) -> Result<Value, FieldError> {
        let word = text.trim().trim_matches('"');
        let value = match &self.kind {
            Kind::Number(range) => number(word).filter(|it| range.contains(it)).map(Value::Number),
            Kind::Integer(range) => number(word)
                .filter(|&it| f64::from(it as u32) == it && range.contains(&(it as u32)))
                .map(|it| Value::Integer(it as u32)),
            Kind::Switch => word.to_lowercase().parse().ok().map(Value::Switch),
            Kind::Choice(words) => words.contains(&word).then(|| Value::Text(word.into())),
            Kind::Colour => colour(word).map(Value::Colour),
            Kind::Text => Some(Value::Text(text.into())),
        };
        value.ok_or_else(|| {
            let advice = match &self.kind {
                Kind::Choice(words) => advice(word, words.iter().copied()),
                kind => format!("give {kind}"),
            };
            FieldError::key(self.name, format!("`{word}` will not do; {advice}"))
        })
    }

    /// What the code is given for a `value`.
    pub(super) fn uniform(&self, value: &Value) -> Option<Uniform> {
        Some(match (value, &self.kind) {
            (&Value::Number(number), _) => Uniform::Float(number as f32),
            (&Value::Integer(number), _) => Uniform::Uint(number),
            (&Value::Switch(is_on), _) => Uniform::Bool(is_on),
            (Value::Colour(colour), _) => Uniform::Vec3(colour.channels()),
            (Value::Text(text), Kind::Choice(words)) => {
                Uniform::Int(words.iter().position(|word| word == text)? as i32)
            }
            (Value::Text(_), _) => return None,
        })
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().replace('_', "").parse().ok()
}

fn colour(text: &str) -> Option<Colour> {
    let channel = |text| number(text).filter(|it| (0.0..=1e6).contains(it)).map(|it| it as f32);
    let channels = text.strip_prefix('[')?.strip_suffix(']')?.split(',').map(channel);
    let [red, green, blue] = channels.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(Colour { red, green, blue })
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(all) => write!(f, "a number from {} to {}", all.start(), all.end()),
            Self::Integer(all) => write!(f, "a whole number from {} to {}", all.start(), all.end()),
            Self::Switch => f.write_str("true or false"),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
            Self::Colour => f.write_str("red, green and blue from 0 up, as in [1, 0.5, 0]"),
            Self::Text => f.write_str("text"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Switch(is_on) => is_on.fmt(f),
            Self::Colour(colour) => write!(f, "{:?}", colour.channels()),
            Self::Text(text) => text.fmt(f),
        }
    }
}
