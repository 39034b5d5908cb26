//! From the `[[fields]]` tables to external fields.

use serde::{Deserialize, Serialize};

use super::{Scene, SceneError, reader::Reader, values::any_case};
use crate::{
    Dimension, Quantity, Units, Vector3,
    external::{Circling, ExternalField, FieldError, Growth, Potential},
};

const UP: [f64; 3] = [0.0, 0.0, 1.0];
/// The keys that every model takes.
const SHARED_KEYS: [&str; 8] =
    ["model", "position", "velocity", "axis", "angle", "pattern_speed", "orbit", "growth"];

/// One `[[fields]]` table. Positions and angles are those at time 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table with a `model`")]
#[non_exhaustive]
pub struct FieldTable {
    /// The kind of potential.
    #[serde(deserialize_with = "any_case")]
    pub model: Option<FieldModel>,
    /// The mass; for NFW with no `concentration`, the scale mass.
    pub mass: Option<Quantity>,
    /// The scale radius, or the core radius.
    pub radius: Option<Quantity>,
    /// The number of scale radii within which an NFW halo holds its `mass`.
    pub concentration: Option<f64>,
    /// The scale height of a disc.
    pub height: Option<Quantity>,
    /// The circular speed of a logarithmic potential.
    pub speed: Option<Quantity>,
    /// The y and z axes of a logarithmic potential, over its x axis.
    pub axis_ratios: Option<Vec<Quantity>>,
    /// Three lengths: where the centre is.
    pub position: Option<Vec<Quantity>>,
    /// Three speeds: how the centre moves.
    pub velocity: Option<Vec<Quantity>>,
    /// Three numbers: where the field's z axis points.
    pub axis: Option<Vec<Quantity>>,
    /// How far the field is turned about its axis. A bare number is in degrees.
    pub angle: Option<Quantity>,
    /// How fast it turns about its axis.
    pub pattern_speed: Option<Quantity>,
    /// A circle on which the centre moves.
    pub orbit: Option<CirclingTable>,
    /// A change of the field's strength.
    pub growth: Option<GrowthTable>,
}

/// The name of a potential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FieldModel {
    /// A point of some `mass`.
    PointMass,
    /// Plummer's sphere, of a `mass` and a `radius`.
    Plummer,
    /// Hernquist's sphere, of a `mass` and a `radius`.
    Hernquist,
    /// A Navarro-Frenk-White halo, of a `mass` and a `radius`.
    Nfw,
    /// A disc, of a `mass`, a `radius` and a `height`.
    MiyamotoNagai,
    /// A flat rotation curve of some `speed`, which may be triaxial.
    Logarithmic,
    /// The Milky Way's bulge, disc and halo.
    MilkyWay,
}

/// A field's `orbit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table such as { period = \"2 Gyr\" }")]
#[non_exhaustive]
pub struct CirclingTable {
    /// The time of one turn.
    pub period: Option<Quantity>,
    /// A point on the axis.
    pub centre: Option<Vec<Quantity>>,
    /// The direction of the axis.
    pub axis: Option<Vec<Quantity>>,
}

/// A field's `growth`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table such as { end = \"1 Gyr\" }")]
#[non_exhaustive]
pub struct GrowthTable {
    /// When the change begins.
    pub start: Option<Quantity>,
    /// When the change ends.
    pub end: Option<Quantity>,
    /// The strength before.
    pub from: Option<f64>,
    /// The strength after.
    pub to: Option<f64>,
}

impl Scene {
    /// The scene's external fields in `units`, checked.
    pub fn external_fields(&self, units: &Units) -> Result<Vec<ExternalField>, SceneError> {
        let tables = self.fields.iter().enumerate();
        tables
            .map(|(index, table)| table.field(Reader { key: &format!("fields.{index}"), units }))
            .collect()
    }
}

impl FieldTable {
    fn field(&self, read: Reader<'_>) -> Result<ExternalField, SceneError> {
        let orbit = self.orbit.as_ref().map(|orbit| {
            Ok::<_, SceneError>(Circling {
                centre: read.list("orbit.centre", &orbit.centre, Dimension::LENGTH, [0.0; 3])?,
                axis: read.list("orbit.axis", &orbit.axis, Dimension::NONE, UP)?,
                period: read.quantity("orbit.period", &orbit.period, Dimension::TIME)?,
            })
        });
        let growth = self.growth.as_ref().map(|growth| {
            Ok::<_, SceneError>(Growth {
                start: read
                    .optional("growth.start", &growth.start, Dimension::TIME)?
                    .unwrap_or(0.0),
                end: read.quantity("growth.end", &growth.end, Dimension::TIME)?,
                from: growth.from.unwrap_or(0.0),
                to: growth.to.unwrap_or(1.0),
            })
        });
        let angle = self.angle.as_ref().map_or(Ok(0.0), Quantity::in_degrees);
        let field = ExternalField {
            potential: self.potential(read)?,
            position: read.list("position", &self.position, Dimension::LENGTH, [0.0; 3])?,
            velocity: read.list("velocity", &self.velocity, Dimension::VELOCITY, [0.0; 3])?,
            orbit: orbit.transpose()?,
            axis: read.list("axis", &self.axis, Dimension::NONE, UP)?,
            angle: angle.map_err(|problem| read.fault("angle", problem))?.to_radians(),
            pattern_speed: read
                .optional("pattern_speed", &self.pattern_speed, Dimension::RATE)?
                .unwrap_or(0.0),
            growth: growth.transpose()?,
        };
        field.validate().map_err(|error| refusal(read, error))?;
        match idle_key(&field) {
            Some((name, why)) => Err(read.fault(name, why)),
            None => Ok(field),
        }
    }

    fn potential(&self, read: Reader<'_>) -> Result<Potential, SceneError> {
        let needed = "a field needs this key: point-mass, plummer, hernquist, nfw, miyamoto-nagai, logarithmic or milky-way";
        let model = self.model.ok_or_else(|| read.fault("model", needed))?;
        read.only(self, model.keys(), &SHARED_KEYS)?;
        let mass = || read.quantity("mass", &self.mass, Dimension::MASS);
        let radius = || read.quantity("radius", &self.radius, Dimension::LENGTH);
        Ok(match model {
            FieldModel::PointMass => Potential::PointMass { mass: mass()? },
            FieldModel::Plummer => Potential::Plummer { mass: mass()?, radius: radius()? },
            FieldModel::Hernquist => Potential::Hernquist { mass: mass()?, radius: radius()? },
            FieldModel::Nfw => match self.concentration {
                Some(concentration) => Potential::nfw_within(mass()?, radius()?, concentration)
                    .map_err(|error| refusal(read, error))?,
                None => Potential::Nfw { mass: mass()?, radius: radius()? },
            },
            FieldModel::MiyamotoNagai => Potential::MiyamotoNagai {
                mass: mass()?,
                radius: radius()?,
                height: read.quantity("height", &self.height, Dimension::LENGTH)?,
            },
            FieldModel::Logarithmic => Potential::Logarithmic {
                speed: read.quantity("speed", &self.speed, Dimension::VELOCITY)?,
                radius: read.optional("radius", &self.radius, Dimension::LENGTH)?.unwrap_or(0.0),
                axis_ratios: read.list(
                    "axis_ratios",
                    &self.axis_ratios,
                    Dimension::NONE,
                    [1.0; 2],
                )?,
            },
            FieldModel::MilkyWay => {
                Potential::milky_way(read.units).map_err(|error| refusal(read, error))?
            }
        })
    }
}

impl FieldModel {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::PointMass => &["mass"],
            Self::Plummer | Self::Hernquist => &["mass", "radius"],
            Self::Nfw => &["mass", "radius", "concentration"],
            Self::MiyamotoNagai => &["mass", "radius", "height"],
            Self::Logarithmic => &["speed", "radius", "axis_ratios"],
            Self::MilkyWay => &[],
        }
    }
}

/// A key that can have no effect on `field`, and why.
fn idle_key(field: &ExternalField) -> Option<(&'static str, &'static str)> {
    let round = "turning does not change a field that is round about its axis; remove this key, or use a logarithmic field whose first axis ratio is not 1";
    let on_axis = "the field's centre lies on the axis of this orbit, and would not move; give the field a `position` on the circle";
    let is_round = field.potential.is_axisymmetric();
    let stays = field.orbit.is_some() && field.centre_at(0.0).1 == Vector3::from(field.velocity);
    let is_tilted_ball = field.potential.is_spherical() && field.axis != UP;
    let idle = [
        (is_round && field.pattern_speed != 0.0, "pattern_speed", round),
        (is_round && field.angle != 0.0, "angle", round),
        (is_tilted_ball, "axis", "a spherical field has no axis; remove this key"),
        (stays, "orbit", on_axis),
    ];
    idle.into_iter().find_map(|(is_idle, name, why)| is_idle.then_some((name, why)))
}

fn refusal(read: Reader<'_>, error: FieldError) -> SceneError {
    match error {
        FieldError::Parameter { name, requirement, .. } => {
            read.fault(name, format!("this must be {requirement}"))
        }
        FieldError::NoScale => read.fault("model", error),
    }
}
