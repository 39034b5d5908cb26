//! From the `[[forces]]` tables to the forces beside Newton's.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{AtKey, Scene, SceneError, keys::any_case};
use crate::{
    Bodies, Column, Dimension, Quantity, Units,
    constants::SPEED_OF_LIGHT,
    force::{ExtraForce, ExtraForceError},
    nearest_name,
};

/// One `[[forces]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with a `model`")]
#[non_exhaustive]
pub struct ForceTable {
    /// The kind of force.
    #[serde(deserialize_with = "any_case")]
    pub model: Option<ForceModel>,
    /// The flattened body, or the one body whose gravity is relativistic.
    pub source: Option<BodyName>,
    /// The speed of light, which units with no physical scale do not know.
    pub speed_of_light: Option<Quantity>,
    /// The coefficient of the quadrupole.
    pub j2: Option<f64>,
    /// The equatorial radius that `j2` refers to.
    pub radius: Option<Quantity>,
    /// The direction of the flattened body's pole.
    pub axis: Option<[f64; 3]>,
    /// The time in which drag takes a speed down by a factor of e.
    pub stopping_time: Option<Quantity>,
    /// The bodies that feel the drag.
    pub bodies: Option<Vec<BodyName>>,
}

/// The name of an [`ExtraForce`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ForceModel {
    /// [`ExtraForce::Relativity`].
    Relativity,
    /// [`ExtraForce::J2`].
    J2,
    /// [`ExtraForce::Drag`].
    Drag,
}

/// How a scene points to one body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a body's name or its id")]
pub enum BodyName {
    /// By its id.
    Id(u64),
    /// By its `name`, in any letter case.
    Name(String),
}

impl ForceModel {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Relativity => &["source", "speed_of_light"],
            Self::J2 => &["source", "j2", "radius", "axis"],
            Self::Drag => &["stopping_time", "bodies"],
        }
    }
}

impl Scene {
    /// The scene's extra forces among these `bodies`, checked.
    pub(super) fn extra_forces(
        &self,
        bodies: &Bodies,
        units: &Units,
    ) -> Result<Vec<ExtraForce>, SceneError> {
        let tables = self.forces.iter().enumerate();
        tables
            .map(|(index, table)| table.force(&format!("forces.{index}"), bodies, units))
            .collect()
    }
}

impl ForceTable {
    fn force(&self, key: &str, bodies: &Bodies, units: &Units) -> Result<ExtraForce, SceneError> {
        let key = |name: &str| format!("{key}.{name}");
        let missing = |name: &str| SceneError::key(key(name), "the force needs this key; add it");
        let value = |name: &str, quantity: &Option<Quantity>, dimension| {
            let quantity = quantity.as_ref().ok_or_else(|| missing(name))?;
            quantity.in_units(units, dimension).at_key(key(name))
        };
        let model = self.model.ok_or("a force needs this key: relativity, j2 or drag");
        let model = model.at_key(key("model"))?;
        if let Some(name) = self.given().find(|name| !model.keys().contains(name)) {
            let problem = format!("this force has no such key; it has {}", model.keys().join(", "));
            return Err(SceneError::key(key(name), problem));
        }
        let register = Register::of(bodies);
        let source = self.source.as_ref().map(|name| register.id(name).at_key(key("source")));
        let source = source.transpose()?;
        let force = match model {
            ForceModel::Relativity => {
                let speed_of_light = match (&self.speed_of_light, units.scale()) {
                    (None, Some(scale)) => SPEED_OF_LIGHT / scale.size_of(Dimension::VELOCITY),
                    (given, _) => value("speed_of_light", given, Dimension::VELOCITY)?,
                };
                ExtraForce::Relativity { speed_of_light, source }
            }
            ForceModel::J2 => ExtraForce::J2 {
                source: source.ok_or_else(|| missing("source"))?,
                j2: self.j2.ok_or_else(|| missing("j2"))?,
                radius: value("radius", &self.radius, Dimension::LENGTH)?,
                axis: self.axis.unwrap_or([0.0, 0.0, 1.0]),
            },
            ForceModel::Drag => {
                let ids = |names: &Vec<BodyName>| -> Result<Vec<u64>, String> {
                    names.iter().map(|name| register.id(name)).collect()
                };
                ExtraForce::Drag {
                    stopping_time: value("stopping_time", &self.stopping_time, Dimension::TIME)?,
                    bodies: self.bodies.as_ref().map(ids).transpose().at_key(key("bodies"))?,
                }
            }
        };
        force.validate(bodies).map_err(|error| match error {
            ExtraForceError::Parameter { name, requirement, .. } => {
                SceneError::key(key(name), format!("this must be {requirement}"))
            }
            _ if model == ForceModel::Drag => SceneError::key(key("bodies"), error),
            _ => SceneError::key(key("source"), error),
        })?;
        Ok(force)
    }

    fn given(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("source", self.source.is_some()),
            ("speed_of_light", self.speed_of_light.is_some()),
            ("j2", self.j2.is_some()),
            ("radius", self.radius.is_some()),
            ("axis", self.axis.is_some()),
            ("stopping_time", self.stopping_time.is_some()),
            ("bodies", self.bodies.is_some()),
        ];
        keys.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }
}

/// The ids that go by each name, which is kept in lower case.
struct Register(HashMap<String, Vec<u64>>);

impl Register {
    fn of(bodies: &Bodies) -> Self {
        let mut ids = HashMap::<_, Vec<_>>::new();
        if let Some(Column::Text(names)) = bodies.columns().get("name") {
            for (name, &id) in names.iter().zip(bodies.ids()).filter(|(name, _)| !name.is_empty()) {
                ids.entry(name.trim().to_lowercase()).or_default().push(id);
            }
        }
        Self(ids)
    }

    fn id(&self, body: &BodyName) -> Result<u64, String> {
        let name = match body {
            BodyName::Id(id) => return Ok(*id),
            BodyName::Name(name) => name,
        };
        match self.0.get(&name.trim().to_lowercase()).map(Vec::as_slice) {
            Some(&[id]) => Ok(id),
            Some(ids) => Err(format!("{} bodies are named `{name}`; give an id", ids.len())),
            None => Err(match nearest_name(name, self.0.keys().map(String::as_str)) {
                Some(nearest) => format!("no body is named `{name}`; did you mean `{nearest}`?"),
                None => format!("no body is named `{name}`; give a body's name or its id"),
            }),
        }
    }
}
