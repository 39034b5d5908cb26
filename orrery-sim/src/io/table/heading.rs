//! What a column's heading means.

use super::{GROUP, NAME, STATE, cells::TEXT_MARK, units};
use crate::{Dimension, io::snapshot::RADIUS};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The column of this index in [`STATE`].
    State(usize),
    Softening,
    Radius,
    Species,
    Id,
    Name,
    Group,
    Extra,
}

impl Role {
    /// The role that goes by `name`, whatever its letter case, spaces and punctuation.
    fn named(name: &str) -> Option<Self> {
        let name =
            name.to_lowercase().replace(|c: char| c.is_whitespace() || "_-.".contains(c), "");
        let component = |words: &[&str]| {
            let is_axis = |axis: &&str| {
                let word = name.strip_prefix(axis).or_else(|| name.strip_suffix(axis));
                word.is_some_and(|word| words.contains(&word))
            };
            ["x", "y", "z"].iter().position(is_axis)
        };
        match name.as_str() {
            "m" | "mass" | "masses" => Some(Self::State(0)),
            "softening" | "softeninglength" | "eps" => Some(Self::Softening),
            "id" | "ids" | "particleid" | "particleids" => Some(Self::Id),
            "species" => Some(Self::Species),
            RADIUS => Some(Self::Radius),
            NAME => Some(Self::Name),
            GROUP => Some(Self::Group),
            _ => component(&["", "r", "pos", "position"])
                .map(|axis| Self::State(1 + axis))
                .or_else(|| {
                    component(&["v", "vel", "velocity", "dot"]).map(|axis| Self::State(4 + axis))
                }),
        }
    }

    /// The dimension of the values, if they have one.
    pub fn dimension(self) -> Option<Dimension> {
        match self {
            Self::State(0) => Some(Dimension::MASS),
            Self::State(1..=3) | Self::Softening | Self::Radius => Some(Dimension::LENGTH),
            Self::State(_) => Some(Dimension::VELOCITY),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Heading {
    /// The heading as written, which names an extra column.
    pub text: String,
    pub role: Role,
    pub unit: Option<String>,
}

impl Heading {
    /// Reads a heading such as `vx`, `X Position (km)`, `mass [1e10 Msun]` or `x_kpc`.
    pub fn parse(text: &str) -> Self {
        if let Some(literal) = text.strip_prefix(TEXT_MARK) {
            return Self { text: literal.to_owned(), role: Role::Extra, unit: None };
        }
        let whole = || Some((Role::named(text)?, None));
        let bracketed = || {
            let (name, unit) = text.strip_suffix([')', ']', '）'])?.split_once(['(', '[', '（'])?;
            Some((Role::named(name)?, Some(unit)))
        };
        // Here only a known unit tells `x_kpc` from `x_error`.
        let suffixed = || {
            text.match_indices(['_', ' ', '/']).take(3).find_map(|(at, _)| {
                let (role, unit) = (Role::named(&text[..at])?, &text[at + 1..]);
                units::size(unit, role.dimension()?).ok()?.map(|_| (role, Some(unit)))
            })
        };
        let (role, unit) =
            whole().or_else(bracketed).or_else(suffixed).unwrap_or((Role::Extra, None));
        Self { text: text.to_owned(), role, unit: unit.map(str::to_owned) }
    }

    /// The heading that [`parse`](Self::parse) reads as an extra column of exactly this name.
    pub fn literal(name: &str) -> String {
        format!("{TEXT_MARK}{name}")
    }

    pub fn is_state(&self) -> bool {
        matches!(self.role, Role::State(_))
    }

    /// The columns of [`STATE`].
    pub fn usual() -> impl Iterator<Item = Self> {
        STATE.into_iter().map(Self::parse)
    }
}
