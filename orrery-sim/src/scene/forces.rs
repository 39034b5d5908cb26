//! From the `[[forces]]` tables to the forces beside Newton's.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Scene, SceneError, reader::Reader, values::any_case};
use crate::{
    Bodies, Column, Dimension, Quantity, Units,
    constants::SPEED_OF_LIGHT,
    force::{ExtraForce, ExtraForceError},
    nearest_name,
};

/// One `[[forces]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// The name of a force beside Newton's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ForceModel {
    /// The first post-Newtonian correction.
    Relativity,
    /// The quadrupole of a flattened body.
    J2,
    /// A deceleration in proportion to the velocity.
    Drag,
}

/// How a scene points to one body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
            .map(|(index, table)| {
                table.force(bodies, Reader { key: &format!("forces.{index}"), units })
            })
            .collect()
    }
}

impl ForceTable {
    fn force(&self, bodies: &Bodies, read: Reader<'_>) -> Result<ExtraForce, SceneError> {
        let needed = "a force needs this key: relativity, j2 or drag";
        let model = self.model.ok_or_else(|| read.fault("model", needed))?;
        read.only(self, model.keys(), &["model"])?;
        let register = Register::of(bodies);
        let id = |key, body| register.id(body).map_err(|problem| read.fault(key, problem));
        let source = self.source.as_ref().map(|body| id("source", body)).transpose()?;
        let force = match model {
            ForceModel::Relativity => {
                let speed_of_light = match (&self.speed_of_light, read.units.scale()) {
                    (None, Some(scale)) => SPEED_OF_LIGHT / scale.size_of(Dimension::VELOCITY),
                    (given, _) => read.quantity("speed_of_light", given, Dimension::VELOCITY)?,
                };
                ExtraForce::Relativity { speed_of_light, source }
            }
            ForceModel::J2 => ExtraForce::J2 {
                source: read.needed("source", source)?,
                j2: read.needed("j2", self.j2)?,
                radius: read.quantity("radius", &self.radius, Dimension::LENGTH)?,
                axis: self.axis.unwrap_or([0.0, 0.0, 1.0]),
            },
            ForceModel::Drag => {
                let stopping_time =
                    read.quantity("stopping_time", &self.stopping_time, Dimension::TIME)?;
                let named = self.bodies.as_ref();
                let ids = named
                    .map(|all| all.iter().map(|body| id("bodies", body)).collect::<Result<_, _>>());
                ExtraForce::Drag { stopping_time, bodies: ids.transpose()? }
            }
        };
        force.validate(bodies).map_err(|error| match error {
            ExtraForceError::Parameter { name, requirement, .. } => {
                read.fault(name, format!("this must be {requirement}"))
            }
            _ if model == ForceModel::Drag => read.fault("bodies", error),
            _ => read.fault("source", error),
        })?;
        Ok(force)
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
