//! One `[[bodies]]` entry, and the reading of its file.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use toml::Table;

use super::{
    OneOrMore, OrbitTable, SceneError, Softening,
    evolvable::ensure_isolated,
    keys::{any_case, count},
    unit_hint,
};
use crate::{
    Bodies, Dimension, Quantity, Species, Units, Vector3,
    io::{self, Header, Snapshot},
    ranks::{Ranks, within},
    wording::counted,
};

/// One `[[bodies]]` table: a `file`, a `model`, or with neither a single body. A galaxy's parts are
/// entries too. `docs/scenes.md` and `docs/models.md` say which keys each kind takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "a table of keys")]
#[non_exhaustive]
pub struct Entry {
    /// What later entries call it in `around`. A single body keeps it in the column `name`.
    pub name: Option<String>,
    /// The snapshot or table to read.
    pub file: Option<PathBuf>,
    /// The units of the file's numbers.
    pub units: Option<Units>,
    /// Whether the file's bodies are alone in space, which a tipsy file cannot say.
    pub isolated: Option<bool>,
    /// The model to draw.
    #[serde(deserialize_with = "any_case")]
    pub model: Option<Model>,
    /// The shape of a cluster, a bulge or a halo.
    #[serde(deserialize_with = "any_case")]
    pub profile: Option<Model>,
    /// The model's number of bodies.
    #[serde(deserialize_with = "count")]
    pub count: Option<usize>,
    /// The mass of all its bodies.
    pub mass: Option<Quantity>,
    /// A model's scale radius, or the radius at which a single body merges.
    #[serde(alias = "scale_radius", alias = "scale_length")]
    pub radius: Option<Quantity>,
    /// The radius that holds half of a sphere, in place of `radius`.
    pub half_mass_radius: Option<Quantity>,
    /// The virial radius that a cluster is scaled to, in place of `radius`.
    pub virial_radius: Option<Quantity>,
    /// The radius at which a sphere's density is tapered off.
    pub taper: Option<Quantity>,
    /// The radius beyond which a sphere's orbits are radial.
    pub anisotropy_radius: Option<Quantity>,
    /// The inner slope of a Dehnen sphere.
    pub gamma: Option<f64>,
    /// The virial radius of an NFW halo over its scale radius.
    pub concentration: Option<f64>,
    /// The central potential of a King model.
    #[serde(alias = "W0")]
    pub w0: Option<f64>,
    /// The mass of a black hole at the centre.
    pub black_hole: Option<Quantity>,
    /// The kinetic energy over the size of the potential energy.
    pub virial_ratio: Option<f64>,
    /// A cluster's initial mass function.
    #[serde(deserialize_with = "any_case", alias = "mass_function")]
    pub imf: Option<Imf>,
    /// The least mass of a cluster's stars.
    pub min_mass: Option<Quantity>,
    /// The greatest mass of a cluster's stars.
    pub max_mass: Option<Quantity>,
    /// The share of a cluster's systems that are binaries.
    pub binary_fraction: Option<f64>,
    /// The binaries' semi-major axis, or its range.
    pub binary_separation: Option<OneOrMore<Quantity>>,
    /// The z₀ of a disc's sech²(z / z₀).
    #[serde(alias = "scale_height", alias = "thickness")]
    pub height: Option<Quantity>,
    /// A disc's Toomre Q.
    #[serde(alias = "Q", alias = "q", alias = "toomre_Q")]
    pub toomre_q: Option<f64>,
    /// A galaxy's disc.
    #[serde(alias = "disk")]
    pub disc: Option<Box<Entry>>,
    /// A galaxy's bulge.
    pub bulge: Option<Box<Entry>>,
    /// A galaxy's halo.
    pub halo: Option<Box<Entry>>,
    /// The radius of a ring's inner edge.
    pub inner_radius: Option<Quantity>,
    /// The radius of a ring's outer edge.
    pub outer_radius: Option<Quantity>,
    /// What all these bodies stand for.
    pub species: Option<Species>,
    /// The softening of these bodies, in place of `gravity.softening`.
    pub softening: Option<Softening>,
    /// The direction that the z axis is turned to.
    pub spin: Option<Vec<Quantity>>,
    /// The names of the earlier entries or bodies that it is placed about.
    #[serde(alias = "primary")]
    pub around: Option<OneOrMore<String>>,
    /// Three lengths, added to every position.
    pub position: Option<Vec<Quantity>>,
    /// Three speeds, added to every velocity.
    pub velocity: Option<Vec<Quantity>>,
    /// The Kepler orbit that it is put on, in place of a position and a velocity.
    pub orbit: Option<OrbitTable>,
    /// Bodies in memory, for which `file` is only a name.
    #[serde(skip)]
    pub(super) held: Option<Arc<Snapshot>>,
    /// Keys that no entry has, which are refused once it is known what this one's keys are.
    #[serde(flatten)]
    unknown: Table,
}

/// The name of one of the [`models`](crate::models).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Model {
    /// A [`Plummer`](crate::models::Plummer) sphere.
    Plummer,
    /// A [`Hernquist`](crate::models::Hernquist) sphere.
    Hernquist,
    /// A [`Dehnen`](crate::models::Dehnen) sphere.
    Dehnen,
    /// An [`Nfw`](crate::models::Nfw) halo.
    Nfw,
    /// A [`King`](crate::models::King) model.
    King,
    /// A [`Uniform`](crate::models::Uniform) sphere.
    Uniform,
    /// A [`Galaxy`](crate::models::Galaxy).
    #[serde(alias = "disc", alias = "disk")]
    Galaxy,
    /// A [`Cluster`](crate::models::Cluster).
    Cluster,
    /// A [`Ring`](crate::models::Ring) of tracers.
    Ring,
    /// A [`Belt`](crate::models::Belt) of tracers.
    Belt,
}

/// The name of a [`MassFunction`](crate::models::MassFunction).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Imf {
    /// Kroupa's (2001).
    Kroupa,
    /// Salpeter's (1955).
    Salpeter,
}

/// The bodies of one entry, in the scene's units.
pub(super) struct Part {
    /// This rank's slice, which begins at the index `first`, of `count` in all.
    pub bodies: Bodies,
    pub first: usize,
    pub count: usize,
    /// The file that they were read from; `None` for a model or a single body.
    pub file: Option<(PathBuf, Header)>,
}

impl Part {
    pub fn new(bodies: Bodies, file: Option<(PathBuf, Header)>, ranks: &Ranks) -> Self {
        let (slice, count) = ranks.place_of(bodies.len());
        Self { bodies, first: slice.start, count, file }
    }

    /// A copy of those in a `range` of all the bodies that this rank holds.
    pub fn held_of(&self, range: Range<usize>) -> Bodies {
        let slice = self.first..self.first + self.bodies.len();
        self.bodies.select(&Vec::from_iter(within(range, &slice)))
    }

    /// Whether the bodies' file gave their softening.
    pub fn has_softening(&self) -> bool {
        self.file.as_ref().is_some_and(|(_, header)| header.has_softening)
    }
}

impl Entry {
    /// Checks that the keys belong together, and returns the header of the file, if there is one.
    pub(super) fn inspect(&self, key: &str) -> Result<Option<Header>, SceneError> {
        self.check_keys(key)?;
        let Some(path) = &self.file else { return Ok(None) };
        let header = match &self.held {
            Some(held) => held.header.clone(),
            None => io::read_header(path)?,
        };
        ensure_isolated(path, &header, key, self.isolated).map(|()| Some(header))
    }

    /// A galaxy's parts, by name.
    pub(super) fn parts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut Self)> {
        let parts =
            [("disc", &mut self.disc), ("bulge", &mut self.bulge), ("halo", &mut self.halo)];
        parts.into_iter().filter_map(|(name, part)| Some((name, part.as_deref_mut()?)))
    }

    /// Reads the entry's file, and converts it to the scene's `units`.
    ///
    /// `is_stated` says whether the scene gave those units, and so vouches for a file that has none.
    pub(super) fn read(
        &self,
        path: &Path,
        key: &str,
        (units, is_stated): (Units, bool),
        notices: &mut Vec<String>,
        ranks: &Ranks,
    ) -> Result<Part, SceneError> {
        let mut snapshot =
            self.held.as_deref().cloned().map_or_else(|| io::read_slice(path, ranks), Ok)?;
        ensure_isolated(path, &snapshot.header, key, self.isolated)?;
        notices.append(&mut snapshot.notices);
        let stored = snapshot.header.units;
        if let Some((stored, given)) = stored.zip(self.units).filter(|(a, b)| a != b) {
            let path = path.display();
            notices
                .push(format!("{path}: read in `{key}.units` ({given}), not its own ({stored})"));
        }
        snapshot.header.units = self.units.or(stored);
        if snapshot.header.units.is_none() && !is_stated {
            return Err(SceneError::unusable(path, unit_hint::advice(&snapshot.bodies, ranks)));
        }
        snapshot.express_in(units).map_err(|problem| {
            let why = format!("{problem}; `{key}.units` says what the file's numbers mean");
            SceneError::unusable(path, why)
        })?;
        Ok(Part::new(snapshot.bodies, Some((path.to_owned(), snapshot.header)), ranks))
    }
}

pub(super) fn vector(
    components: &Option<Vec<Quantity>>,
    units: &Units,
    dimension: Dimension,
) -> Result<Vector3<f64>, String> {
    let value =
        |quantity: &Quantity| quantity.in_units(units, dimension).map_err(|e| e.to_string());
    match components.as_deref() {
        None => Ok(Vector3::zeros()),
        Some([x, y, z]) => Ok(Vector3::new(value(x)?, value(y)?, value(z)?)),
        Some(other) => Err(format!(
            "found {}; give three, as [x, y, z]",
            counted(other.len(), "value", "values")
        )),
    }
}
