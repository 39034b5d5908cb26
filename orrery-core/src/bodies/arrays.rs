//! Bodies, taken apart.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Bodies, BodiesError};
use crate::{Column, Species, Vec3Array};

/// The arrays of some [`Bodies`], which may change their lengths one at a time. Neither conversion copies.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is what the method of its name returns")]
pub struct Arrays {
    pub masses: Vec<f64>,
    pub positions: Vec3Array,
    pub velocities: Vec3Array,
    pub softenings: Vec<f64>,
    pub ids: Vec<u64>,
    pub species: Vec<Species>,
    pub groups: Vec<u16>,
    pub columns: BTreeMap<String, Column>,
}

impl From<Bodies> for Arrays {
    fn from(bodies: Bodies) -> Self {
        let Bodies { masses, positions, velocities, softenings, ids, species, groups, columns } =
            bodies;
        Self { masses, positions, velocities, softenings, ids, species, groups, columns }
    }
}

impl TryFrom<Arrays> for Bodies {
    type Error = BodiesError;

    fn try_from(arrays: Arrays) -> Result<Self, BodiesError> {
        let Arrays { masses, positions, velocities, softenings, ids, species, groups, columns } =
            arrays;
        let bodies =
            Self { masses, positions, velocities, softenings, ids, species, groups, columns };
        bodies.check_lengths().map(|()| bodies)
    }
}
