//! Where the picture is taken from.

use nalgebra::{Rotation3, Vector2, Vector3};
use serde::Deserialize;

use crate::{RenderError, error::require};

/// How depth affects the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Projection {
    /// Not at all, as through a telescope.
    #[default]
    Orthographic,
    /// Nearer bodies are larger and brighter. The eye is 1.5 widths from the centre.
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
    const EYE_DISTANCE: f64 = 1.5;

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

    /// The place at which it shows a `position`, in widths to the right of the middle and above it.
    /// `None` if that is behind the eye, or nearly so.
    pub fn project(&self, position: Vector3<f64>) -> Option<Vector2<f64>> {
        self.projector()(position)
    }

    /// The same, for many positions.
    pub(crate) fn projector(&self) -> impl Fn(Vector3<f64>) -> Option<Vector2<f64>> + use<> {
        let (rotation, camera) = (self.rotation(), *self);
        move |position| {
            let view = rotation * (position - camera.centre) / camera.width;
            let depth = 1.0 - view.z * camera.convergence();
            (depth > 0.02).then(|| view.xy() / depth)
        }
    }

    /// The point of the plane z = 0 that it shows at a `place`, if it shows one there.
    pub fn on_plane(&self, place: impl Into<Vector2<f64>>) -> Option<Vector3<f64>> {
        let (place, turn) = (place.into(), self.rotation().inverse());
        let start = self.centre + turn * place.push(0.0) * self.width;
        let to_eye = turn * (place * -self.convergence()).push(1.0);
        let point = start - to_eye * (start.z / to_eye.z);
        (to_eye.z.abs() > 1e-9 && self.project(point).is_some()).then_some(point)
    }

    /// The inverse of the eye's distance in widths, which is 0 if it is orthographic.
    pub(crate) fn convergence(&self) -> f64 {
        match self.projection {
            Projection::Orthographic => 0.0,
            Projection::Perspective => Self::EYE_DISTANCE.recip(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        require("the camera's width", self.width, self.width > 0.0, "positive and finite")?;
        let angles = [self.inclination, self.azimuth, self.roll];
        let mut numbers = self.centre.iter().chain(&angles);
        numbers
            .try_for_each(|&number| require("the camera's centre or angle", number, true, "finite"))
    }
}
