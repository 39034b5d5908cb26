//! From one `[[bodies]]` entry to its bodies.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    AtKey, SceneError, Softening,
    keys::{any_case, count},
    unit_hint,
};
use crate::{
    Bodies, Dimension, Quantity, Species, Units, Vector3,
    io::{self, Header},
    models::{HernquistProfile, ModelError, PlummerProfile, Profile, Sphere},
    wording::counted,
};

/// One `[[bodies]]` table: a `file` or a `model`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with a `file` or a `model`")]
#[non_exhaustive]
pub struct Entry {
    /// The snapshot or table to read.
    pub file: Option<PathBuf>,
    /// The units of the file's numbers.
    pub units: Option<Units>,
    /// The model to draw.
    #[serde(deserialize_with = "any_case")]
    pub model: Option<Model>,
    /// The model's number of bodies.
    #[serde(deserialize_with = "count")]
    pub count: Option<usize>,
    /// The model's mass.
    pub mass: Option<Quantity>,
    /// The model's scale radius.
    pub radius: Option<Quantity>,
    /// The share of the endless profile's mass that the model keeps.
    pub cut: Option<f64>,
    /// What all these bodies stand for.
    pub species: Option<Species>,
    /// The softening of these bodies, in place of `gravity.softening`.
    pub softening: Option<Softening>,
    /// Three lengths, added to every position.
    pub position: Option<Vec<Quantity>>,
    /// Three speeds, added to every velocity.
    pub velocity: Option<Vec<Quantity>>,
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
}

/// The bodies of one entry, in the scene's units.
pub(super) struct Part {
    pub bodies: Bodies,
    /// The file that they were read from; `None` for a model.
    pub file: Option<(PathBuf, Header)>,
}

impl Part {
    /// Whether the bodies' file gave their softening.
    pub fn has_softening(&self) -> bool {
        self.file.as_ref().is_some_and(|(_, header)| header.has_softening)
    }
}

impl Entry {
    /// Checks that the keys belong together, and returns the header of the file, if there is one.
    pub(super) fn inspect(&self, key: &str) -> Result<Option<Header>, SceneError> {
        let model_keys = [
            ("count", self.count.is_some()),
            ("mass", self.mass.is_some()),
            ("radius", self.radius.is_some()),
            ("cut", self.cut.is_some()),
        ];
        let fault = |name, problem| Err(SceneError::key(format!("{key}.{name}"), problem));
        match (&self.file, self.model) {
            (None, Some(_)) if self.units.is_some() => fault(
                "units",
                "only a file has units of its own; put the scene's at the top, above the first [table]",
            ),
            (None, Some(_)) => Ok(None),
            (Some(path), None) => match model_keys.into_iter().find(|&(_, given)| given) {
                Some((name, _)) => fault(name, "this key is for a model, not a file; remove it"),
                None => isolated_header(path).map(Some),
            },
            _ => Err(SceneError::key(key, "give either a `file` or a `model`")),
        }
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
    ) -> Result<Part, SceneError> {
        let mut snapshot = io::read(path)?;
        notices.append(&mut snapshot.notices);
        let stored = snapshot.header.units;
        if let Some((stored, given)) = stored.zip(self.units).filter(|(a, b)| a != b) {
            let path = path.display();
            notices
                .push(format!("{path}: read in `{key}.units` ({given}), not its own ({stored})"));
        }
        snapshot.header.units = self.units.or(stored);
        if snapshot.header.units.is_none() && !is_stated {
            return Err(SceneError::unusable(path, unit_hint::advice(&snapshot.bodies)));
        }
        snapshot.express_in(units).map_err(|problem| {
            let why = format!("{problem}; `{key}.units` says what the file's numbers mean");
            SceneError::unusable(path, why)
        })?;
        Ok(Part { bodies: snapshot.bodies, file: Some((path.to_owned(), snapshot.header)) })
    }

    /// Draws the entry's model, about the origin, and fills in the keys that were left open.
    pub(super) fn draw(&mut self, key: &str, units: &Units, seed: u64) -> Result<Part, SceneError> {
        let bodies = match self.model {
            Some(Model::Plummer) => self.sphere::<PlummerProfile>(key, units, seed),
            Some(Model::Hernquist) => self.sphere::<HernquistProfile>(key, units, seed),
            None => Err(SceneError::key(key, "give either a `file` or a `model`")),
        }?;
        Ok(Part { bodies, file: None })
    }

    fn sphere<P: Profile + Default>(
        &mut self,
        key: &str,
        units: &Units,
        seed: u64,
    ) -> Result<Bodies, SceneError> {
        let value = |name: &str, quantity: &mut Option<Quantity>, dimension| {
            // Only where units have no size is 1 a natural choice.
            if units.scale().is_none() {
                quantity.get_or_insert(1.0.into());
            }
            let key = format!("{key}.{name}");
            let quantity =
                quantity.as_ref().ok_or("a model needs this key; add it").at_key(&key)?;
            quantity.in_units(units, dimension).at_key(&key)
        };
        let mass = value("mass", &mut self.mass, Dimension::MASS)?;
        let radius = value("radius", &mut self.radius, Dimension::LENGTH)?;
        let cut = *self.cut.get_or_insert(Sphere::<P>::DEFAULT_CUT);
        self.species.get_or_insert_default();
        let sphere = Sphere::<P>::new(mass, radius, self.count.unwrap_or(0)).cut(cut);
        sphere.sample(units, seed).map_err(|error| match error {
            ModelError::Parameter { name, .. } => SceneError::key(format!("{key}.{name}"), error),
            _ => SceneError::key(key, error),
        })
    }

    /// Gives `bodies` the entry's species, and moves them by its position and velocity.
    pub(super) fn place(
        &self,
        bodies: &mut Bodies,
        key: &str,
        units: &Units,
    ) -> Result<(), SceneError> {
        if let Some(species) = self.species {
            bodies.species_mut().fill(species);
        }
        if self.position.is_some() || self.velocity.is_some() {
            bodies.shift(
                vector(&self.position, units, Dimension::LENGTH)
                    .at_key(format!("{key}.position"))?,
                vector(&self.velocity, units, Dimension::VELOCITY)
                    .at_key(format!("{key}.velocity"))?,
            );
        }
        Ok(())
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

/// The header of a file whose bodies lie in empty, static space.
fn isolated_header(path: &Path) -> Result<Header, SceneError> {
    let header = io::read_header(path)?;
    let kind = match (header.cosmological, header.periodic) {
        (true, _) => "is cosmological, with comoving coordinates",
        (_, true) => "fills a periodic box",
        _ => return Ok(header),
    };
    let why = format!(
        "the snapshot {kind}, and Orrery computes gravity only for isolated systems; it can still be inspected, converted and drawn"
    );
    Err(SceneError::unusable(path, why))
}
