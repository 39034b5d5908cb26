//! What a body stands for.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// What a body stands for. The order is that of GADGET's particle types 0 to 5.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "&str", try_from = "String")]
pub enum Species {
    /// Gas, which moves as collisionless mass.
    Gas,
    /// Dark matter.
    Halo,
    /// The stars of a disc.
    Disc,
    /// The stars of a bulge.
    Bulge,
    /// Any other star, and any body whose kind is not stated.
    #[default]
    Stars,
    /// A black hole.
    BlackHole,
}

impl Species {
    /// Every species, so that `ALL[s.index()] == s`.
    pub const ALL: [Self; 6] =
        [Self::Gas, Self::Halo, Self::Disc, Self::Bulge, Self::Stars, Self::BlackHole];

    /// GADGET's particle type for this species.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The name that scenes and tables use.
    pub fn name(self) -> &'static str {
        ["gas", "halo", "disc", "bulge", "stars", "black_hole"][self.index()]
    }
}

impl fmt::Display for Species {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no [`Species`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown species `{0}`; use gas, halo, disc, bulge, stars or black_hole")]
pub struct UnknownSpecies(pub String);

impl FromStr for Species {
    type Err = UnknownSpecies;

    /// Reads a species' name in any letter case, or one of its usual other spellings.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
            "disk" => Ok(Self::Disc),
            "star" => Ok(Self::Stars),
            "dark" | "dark_matter" | "dm" => Ok(Self::Halo),
            "blackhole" | "bh" => Ok(Self::BlackHole),
            name => Self::ALL
                .into_iter()
                .find(|species| species.name() == name)
                .ok_or_else(|| UnknownSpecies(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Species {
    type Error = UnknownSpecies;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Species> for &str {
    fn from(species: Species) -> Self {
        species.name()
    }
}
