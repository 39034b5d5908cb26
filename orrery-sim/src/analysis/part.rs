//! Choosing the bodies to measure.

use std::{collections::BTreeMap, fmt};

use crate::{Bodies, Species, pages::with_huge_pages};

/// Some of the bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Every body.
    All,
    /// The bodies of one species.
    Species(Species),
    /// The bodies of one group.
    Group(u16),
    /// The bodies of one species within one group.
    Component(u16, Species),
}

impl Part {
    /// The indices of this part's bodies.
    pub fn indices(self, bodies: &Bodies) -> Vec<usize> {
        let (groups, species) = (bodies.groups(), bodies.species());
        let holds = |&i: &usize| match self {
            Self::All => true,
            Self::Species(kind) => species[i] == kind,
            Self::Group(group) => groups[i] == group,
            Self::Component(group, kind) => groups[i] == group && species[i] == kind,
        };
        match self {
            Self::All => (0..bodies.len()).collect(),
            _ => (0..bodies.len()).filter(holds).collect(),
        }
    }

    /// The mass of this part's bodies.
    pub(crate) fn mass(self, bodies: &Bodies) -> f64 {
        self.indices(bodies).iter().fold(0.0, |sum, &index| sum + bodies.masses()[index])
    }

    /// The finest parts that `bodies` fall into, each under its simplest name and with its count.
    pub(crate) fn finest(bodies: &Bodies) -> Vec<(Self, usize)> {
        let mut counts = BTreeMap::new();
        let mut groups_of = [0; Species::ALL.len()];
        for (&group, &species) in bodies.groups().iter().zip(bodies.species()) {
            *counts.entry((group, species)).or_insert_with(|| {
                groups_of[species.index()] += 1;
                0
            }) += 1;
        }
        let name = |(group, species): (u16, Species)| match groups_of[species.index()] {
            _ if counts.len() == 1 => Self::All,
            1 => Self::Species(species),
            _ => Self::Component(group, species),
        };
        counts.iter().map(|(&key, &count)| (name(key), count)).collect()
    }

    /// The species that the part is limited to.
    pub(crate) fn species(self) -> Option<Species> {
        match self {
            Self::Species(species) | Self::Component(_, species) => Some(species),
            Self::All | Self::Group(_) => None,
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Species(species) => write!(f, "{species}"),
            Self::Group(group) => write!(f, "group {group}"),
            Self::Component(group, species) => write!(f, "{species} of group {group}"),
        }
    }
}

/// The bodies among `indices` that count in a measurement, with their weights: those with mass, or
/// else all alike.
pub(super) fn weighted(bodies: &Bodies, indices: &[usize]) -> Vec<(usize, f64)> {
    let masses = bodies.masses();
    let has_mass = indices.iter().any(|&i| masses[i] > 0.0);
    let weights = indices.iter().map(|&i| (i, if has_mass { masses[i] } else { 1.0 }));
    let mut members = with_huge_pages(indices.len());
    members.extend(weights.filter(|&(_, weight)| weight > 0.0));
    members
}
