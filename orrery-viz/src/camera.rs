//! Where the picture is taken from.

use nalgebra::{Rotation3, Vector3};
use serde::Deserialize;

use crate::{RenderError, error::require};

/// How depth affects the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Projection {
    /// Not at all, as through a telescope.
    #[default]
    Orthographic,
    /// Nearer bodies are larger and brighter. The eye is [`Camera::EYE_DISTANCE`] from the centre.
    Perspective,
}

/// A view of space. Angles are in degrees; with all three at 0 it looks down z, with x to the right
/// and y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub centre: Vector3<f64>,
    /// The length that the picture spans from left to right, at the depth of the centre.
    pub width: f64,
    /// The angle between z and the direction to the eye. At 90 the eye is on -y and z is up.
    pub inclination: f64,
    /// How far the eye is carried anticlockwise about z.
    pub azimuth: f64,
    /// How far the camera is turned anticlockwise about the line of sight.
    pub roll: f64,
    /// How depth affects the picture.
    pub projection: Projection,
}

impl Camera {
    /// How far the eye of a perspective camera is from the centre, in widths.
    pub const EYE_DISTANCE: f64 = 1.5;

    /// An orthographic camera that looks down z.
    pub fn new(centre: impl Into<Vector3<f64>>, width: f64) -> Self {
        let (centre, projection) = (centre.into(), Projection::default());
        Self { centre, width, inclination: 0.0, azimuth: 0.0, roll: 0.0, projection }
    }

    /// Turns a direction in space into its parts to the right, upward and toward the eye.
    pub fn rotation(&self) -> Rotation3<f64> {
        let turn = |axis, degrees: f64| Rotation3::from_axis_angle(&axis, -degrees.to_radians());
        turn(Vector3::z_axis(), self.roll)
            * turn(Vector3::x_axis(), self.inclination)
            * turn(Vector3::z_axis(), self.azimuth)
    }

    /// The same camera, turned so that `eye` points at the viewer and `right` to the right.
    pub fn facing(self, eye: Vector3<f64>, right: Vector3<f64>) -> Self {
        let inclination = eye.xy().norm().atan2(eye.z).to_degrees();
        let azimuth = eye.x.atan2(-eye.y).to_degrees();
        let level = Self { inclination, azimuth, roll: 0.0, ..self };
        let right = level.rotation() * right;
        Self { roll: right.y.atan2(right.x).to_degrees(), ..level }
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        require("the camera's width", self.width, self.width > 0.0, "positive and finite")?;
        let angles = [self.inclination, self.azimuth, self.roll];
        let mut numbers = self.centre.iter().chain(&angles);
        numbers
            .try_for_each(|&number| require("the camera's centre or angle", number, true, "finite"))
    }
}
