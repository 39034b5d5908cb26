//! External fields, as a model at their centre feels them.

use std::f64::consts::TAU;

use nalgebra::{Matrix3, Vector2};

use super::{ModelError, placing::turn_to, shells::Shells, tables::Grid};
use crate::{Units, Vector3, external::ExternalField};

/// The points round a circle, and the circles on a sphere, over which a pull is averaged.
const AZIMUTHS: u32 = 12;
const LATITUDES: u32 = 24;

/// External fields at one time, each seen from its own centre. A model that is built in them is in
/// equilibrium once it is put there.
///
/// ```
/// use orrery_sim::{Units, external::{ExternalField, Potential}, models::{Background, Disc, Galaxy}};
///
/// let halo = ExternalField::new(Potential::Nfw { mass: 50.0, radius: 16.0 });
/// let background = Background::new(vec![halo], &Units::GALACTIC, 0.0);
/// let galaxy = Galaxy::new().disc(Disc::new(5.0, 3.0, 2000)).background(background);
/// assert!(galaxy.rotation_curve(&Units::GALACTIC, &[30.0])?[0] > 180.0);
/// # Ok::<(), orrery_sim::models::ModelError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Background {
    fields: Vec<ExternalField>,
    g: f64,
    time: f64,
    /// From the model's axes to the fields'.
    turn: Matrix3<f64>,
}

impl Default for Background {
    fn default() -> Self {
        Self::new(Vec::new(), &Units::NBODY, 0.0)
    }
}

impl Background {
    /// The `fields` as they are at `time`.
    pub fn new(fields: Vec<ExternalField>, units: &Units, time: f64) -> Self {
        Self { fields, g: units.g(), time, turn: Matrix3::identity() }
    }

    /// The same fields, for a model that will be [tilted](super::tilt) to this `spin`.
    pub(crate) fn for_spin(self, spin: impl Into<Vector3<f64>>) -> Result<Self, ModelError> {
        Ok(Self { turn: turn_to(spin.into())?, ..self })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Each field by itself, with the position and the velocity of its centre.
    pub(crate) fn each(&self) -> impl Iterator<Item = (Self, (Vector3<f64>, Vector3<f64>))> {
        let alone = |field: &ExternalField| Self { fields: vec![field.clone()], ..*self };
        self.fields.iter().map(move |field| (alone(field), field.centre_at(self.time)))
    }

    /// The fields whose centres are within `distance` of `place`, and the others.
    pub(crate) fn split(&self, place: Vector3<f64>, distance: f64) -> [Self; 2] {
        let is_near = |it: &ExternalField| (it.centre_at(self.time).0 - place).norm() <= distance;
        let (near, far) = self.fields.iter().cloned().partition(is_near);
        [near, far].map(|fields| Self { fields, ..*self })
    }

    /// The acceleration at `offset` from the centre, with G = 1.
    pub(crate) fn pull(&self, offset: Vector3<f64>) -> Vector3<f64> {
        let pull = |field: &ExternalField| {
            let place = field.centre_at(self.time).0 + self.turn * offset;
            field.at(self.g, self.time, place).acceleration
        };
        self.turn.tr_mul(&self.fields.iter().map(pull).sum::<Vector3<f64>>()) / self.g
    }

    /// The mean inward and downward pull on the two circles at this distance from the axis and the plane.
    pub(crate) fn on_circles(&self, place: Vector2<f64>) -> Vector2<f64> {
        if self.is_empty() {
            return Vector2::zeros();
        }
        let at = |point: u32| {
            let (sin, cos) = (TAU * f64::from(point / 2) / f64::from(AZIMUTHS)).sin_cos();
            let (outward, up) =
                (Vector3::new(cos, sin, 0.0), if point.is_multiple_of(2) { 1.0 } else { -1.0 });
            let pull = self.pull(outward * place.x + Vector3::z() * (up * place.y));
            -Vector2::new(pull.dot(&outward), pull.z * up)
        };
        (0..2 * AZIMUTHS).map(at).sum::<Vector2<f64>>() / f64::from(2 * AZIMUTHS)
    }

    /// The mass within `radius`, by Gauss's theorem.
    pub(crate) fn mass_within(&self, radius: f64) -> f64 {
        let inward = |circle: u32| {
            let sine = (f64::from(circle) + 0.5) / f64::from(LATITUDES);
            let outward = Vector2::new((1.0 - sine * sine).sqrt(), sine);
            self.on_circles(radius * outward).dot(&outward)
        };
        radius * radius * (0..LATITUDES).map(inward).sum::<f64>() / f64::from(LATITUDES)
    }

    /// The fields, averaged over spheres, as a source of gravity on `grid`; `None` if they have no pull.
    pub(super) fn source(&self, grid: Grid) -> Option<Shells> {
        Shells::enclosing(grid, |radius| self.mass_within(radius))
    }
}
