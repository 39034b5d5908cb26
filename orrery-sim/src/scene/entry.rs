//! The keys of one `[[bodies]]` entry.

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};
use toml::Table;

use super::{
    OneOrMore, OrbitTable, Softening,
    values::{any_case, count},
};
use crate::{Quantity, Species, Units, io::Snapshot};

/// One `[[bodies]]` table: a `file`, a `model`, or with neither a single body. A galaxy's parts are
/// entries too. `docs/scenes.md` and `docs/models.md` say which keys each kind takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default, expecting = "a table of keys")]
#[non_exhaustive]
pub struct Entry {
    /// What later entries call it in `around`. A single body keeps it in the column `name`.
    pub(crate) name: Option<String>,
    /// The snapshot or table to read.
    pub file: Option<PathBuf>,
    /// The units of the file's numbers.
    pub(crate) units: Option<Units>,
    /// Whether the file's bodies are alone in space, which a tipsy file cannot say.
    pub(crate) isolated: Option<bool>,
    /// The model to draw.
    #[serde(deserialize_with = "any_case")]
    pub(crate) model: Option<Model>,
    /// The shape of a cluster, a bulge or a halo.
    #[serde(deserialize_with = "any_case")]
    pub(crate) profile: Option<Model>,
    /// The model's number of bodies.
    #[serde(deserialize_with = "count")]
    pub(crate) count: Option<usize>,
    /// The mass of all its bodies.
    pub(crate) mass: Option<Quantity>,
    /// A model's scale radius, or the radius at which a single body merges.
    #[serde(alias = "scale_radius", alias = "scale_length")]
    pub(crate) radius: Option<Quantity>,
    /// The radius that holds half of a sphere, in place of `radius`.
    pub(crate) half_mass_radius: Option<Quantity>,
    /// The virial radius that a cluster is scaled to, in place of `radius`.
    pub(crate) virial_radius: Option<Quantity>,
    /// The radius at which a sphere's density is tapered off.
    pub(crate) taper: Option<Quantity>,
    /// The radius beyond which a sphere's orbits are radial.
    pub(crate) anisotropy_radius: Option<Quantity>,
    /// The inner slope of a Dehnen sphere.
    pub(crate) gamma: Option<f64>,
    /// The virial radius of an NFW halo over its scale radius.
    pub(crate) concentration: Option<f64>,
    /// The central potential of a King model.
    #[serde(alias = "W0")]
    pub(crate) w0: Option<f64>,
    /// The mass of a black hole at the centre.
    pub(crate) black_hole: Option<Quantity>,
    /// The kinetic energy over the size of the potential energy.
    pub(crate) virial_ratio: Option<f64>,
    /// A cluster's initial mass function.
    #[serde(deserialize_with = "any_case", alias = "mass_function")]
    pub(crate) imf: Option<Imf>,
    /// The least mass of a cluster's stars.
    pub(crate) min_mass: Option<Quantity>,
    /// The greatest mass of a cluster's stars.
    pub(crate) max_mass: Option<Quantity>,
    /// The share of a cluster's systems that are binaries.
    pub(crate) binary_fraction: Option<f64>,
    /// The binaries' semi-major axis, or its range.
    pub(crate) binary_separation: Option<OneOrMore<Quantity>>,
    /// The z₀ of a disc's sech²(z / z₀).
    #[serde(alias = "scale_height", alias = "thickness")]
    pub(crate) height: Option<Quantity>,
    /// A disc's Toomre Q.
    #[serde(alias = "Q", alias = "q", alias = "toomre_Q")]
    pub(crate) toomre_q: Option<f64>,
    /// A galaxy's disc.
    #[serde(alias = "disk")]
    pub(crate) disc: Option<Box<Entry>>,
    /// A galaxy's bulge.
    pub(crate) bulge: Option<Box<Entry>>,
    /// A galaxy's halo.
    pub(crate) halo: Option<Box<Entry>>,
    /// The radius of a ring's inner edge.
    pub(crate) inner_radius: Option<Quantity>,
    /// The radius of a ring's outer edge.
    pub(crate) outer_radius: Option<Quantity>,
    /// What all these bodies stand for.
    pub(crate) species: Option<Species>,
    /// The softening of these bodies, in place of `gravity.softening`.
    pub(crate) softening: Option<Softening>,
    /// The direction that the z axis is turned to.
    pub(crate) spin: Option<Vec<Quantity>>,
    /// The names of the earlier entries or bodies that it is placed about.
    #[serde(alias = "primary")]
    pub(crate) around: Option<OneOrMore<String>>,
    /// Three lengths, added to every position.
    pub(crate) position: Option<Vec<Quantity>>,
    /// Three speeds, added to every velocity.
    pub(crate) velocity: Option<Vec<Quantity>>,
    /// The Kepler orbit that it is put on, in place of a position and a velocity.
    pub(crate) orbit: Option<OrbitTable>,
    /// Bodies in memory, for which `file` is only a name.
    #[serde(skip)]
    pub(super) held: Option<Arc<Snapshot>>,
    /// Keys that no entry has, which are refused once it is known what this one's keys are.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    unknown: Table,
}

impl Entry {
    /// A galaxy's parts, by name.
    pub(super) fn parts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut Self)> {
        let parts =
            [("disc", &mut self.disc), ("bulge", &mut self.bulge), ("halo", &mut self.halo)];
        parts.into_iter().filter_map(|(name, part)| Some((name, part.as_deref_mut()?)))
    }
}

/// The name of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Model {
    /// Plummer's sphere, which has a flat core.
    Plummer,
    /// Hernquist's sphere, which has a cusp of slope 1.
    Hernquist,
    /// Dehnen's sphere, which has a cusp of slope `gamma`.
    Dehnen,
    /// A Navarro-Frenk-White halo.
    Nfw,
    /// King's lowered isothermal sphere, of depth `w0`.
    King,
    /// A sphere of even density, which is no equilibrium.
    Uniform,
    /// A `disc`, a `bulge` and a `halo`, in equilibrium together.
    #[serde(alias = "disc", alias = "disk")]
    Galaxy,
    /// A cluster of single stars and binaries.
    Cluster,
    /// Tracers on concentric circles.
    Ring,
    /// Tracers that fill the ranges of an `orbit`.
    Belt,
}

/// The name of an initial mass function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Imf {
    /// Kroupa's (2001).
    Kroupa,
    /// Salpeter's (1955).
    Salpeter,
}
