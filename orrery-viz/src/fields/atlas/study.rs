//! The file of a study. All of it is checked here, where there is no card to take memory from.

use serde::Deserialize;
use toml::Table;

use super::parameters;
use crate::{
    Camera, RenderSettings, Tone,
    fields::{FieldError, Parameter, Value, Values, as_setting},
};

#[derive(Clone, Debug)]
pub(super) struct Study {
    /// With the study's values as their defaults.
    pub parameters: Vec<Parameter>,
    pub camera: Camera,
    pub settings: RenderSettings,
}

#[derive(Deserialize)]
struct File {
    camera: CameraTable,
    look: LookTable,
    #[serde(flatten)]
    values: Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraTable {
    width: f64,
    #[serde(default)]
    centre: [f64; 3],
    #[serde(default)]
    inclination: f64,
    #[serde(default)]
    azimuth: f64,
    #[serde(default)]
    roll: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LookTable {
    exposure: f64,
    glow: Option<f32>,
}

impl Study {
    pub fn parse(text: &str) -> Result<Self, FieldError> {
        let File { camera, look, values } = toml::from_str(text).map_err(FieldError::load)?;
        Ok(Self {
            parameters: with_defaults(&values)?,
            camera: camera.checked()?,
            settings: look.checked()?,
        })
    }
}

/// Each value goes the way of a user's `--set`, and meets the same checks.
fn with_defaults(table: &Table) -> Result<Vec<Parameter>, FieldError> {
    let mut values = Values::new(parameters::all());
    for (key, value) in table {
        values.set(&as_setting(key, value))?;
    }
    let with_value = |(parameter, value): (&Parameter, &Value)| Parameter {
        default: value.clone(),
        ..parameter.clone()
    };
    Ok(values.iter().map(with_value).collect())
}

impl CameraTable {
    fn checked(self) -> Result<Camera, FieldError> {
        let Self { width, centre, inclination, azimuth, roll } = self;
        let camera = Camera { inclination, azimuth, roll, ..Camera::new(centre, width) };
        camera.check().map_err(|error| FieldError::key("camera", error))?;
        Ok(camera)
    }
}

impl LookTable {
    fn checked(self) -> Result<RenderSettings, FieldError> {
        let (plain, exposure) = (RenderSettings::default(), self.exposure);
        if !(exposure > 0.0 && exposure.is_finite()) {
            return Err(FieldError::key("look.exposure", "give a positive number"));
        }
        let glow = self.glow.unwrap_or(plain.glow);
        let settings = RenderSettings { exposure, glow, tone: Tone::Aces, seeing: 2e-4, ..plain };
        settings.check().map_err(|error| FieldError::key("look", error))?;
        Ok(settings)
    }
}
