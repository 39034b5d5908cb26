//! A potential that is placed, and may move, turn and grow.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{FieldError, Potential, not_negative, require};
use crate::Vector3;

/// The share of its whole growth within which a field's strength changes much.
const GROWTH_SHARE: f64 = 0.25;

/// A [`Potential`] in space and time. Positions and angles are those at time 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalField {
    /// The potential, in its own axes.
    pub potential: Potential,
    /// Where its centre is.
    pub position: [f64; 3],
    /// The steady velocity of its centre, on top of any `orbit`.
    pub velocity: [f64; 3],
    /// A circle on which its centre moves.
    pub orbit: Option<Circling>,
    /// Where its z axis points. It gets there by the shortest turn; to -z, by a turn about x.
    pub axis: [f64; 3],
    /// How far it is turned about `axis`, in radians.
    pub angle: f64,
    /// How fast it turns about `axis`, in radians for each unit of time.
    pub pattern_speed: f64,
    /// A change of its strength.
    pub growth: Option<Growth>,
}

/// Steady motion on a circle, anticlockwise about an axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circling {
    /// A point on the axis.
    pub centre: [f64; 3],
    /// The direction of the axis.
    pub axis: [f64; 3],
    /// The time of one turn; negative for the other sense.
    pub period: f64,
}

/// A change of a field's strength, along a quintic step whose slope and curvature vanish at both ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// When the change begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// What multiplies the potential up to the start.
    pub from: f64,
    /// What multiplies it from the end on.
    pub to: f64,
}

/// A field at one place and time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// The acceleration.
    pub acceleration: Vector3<f64>,
    /// The potential, per unit mass.
    pub potential: f64,
    /// The rate of change of the potential at that fixed place, which is the rate at which the energy
    /// of a unit mass there changes.
    pub potential_rate: f64,
}

impl ExternalField {
    /// `potential` at rest at the origin, upright and at full strength.
    pub fn new(potential: Potential) -> Self {
        Self {
            potential,
            position: [0.0; 3],
            velocity: [0.0; 3],
            orbit: None,
            axis: [0.0, 0.0, 1.0],
            angle: 0.0,
            pattern_speed: 0.0,
            growth: None,
        }
    }

    /// Checks that every parameter is in its range. Only then does [`at`](Self::at) make sense.
    pub fn validate(&self) -> Result<(), FieldError> {
        let length = |vector| Vector3::from(vector).norm();
        let finite = |name, value| require(name, value, true, "");
        let direction = |name, axis| {
            require(name, length(axis), length(axis) > 0.0, "a direction, such as [0, 0, 1]")
        };
        self.potential.validate()?;
        finite("position", length(self.position))?;
        finite("velocity", length(self.velocity))?;
        direction("axis", self.axis)?;
        finite("angle", self.angle)?;
        finite("pattern_speed", self.pattern_speed)?;
        if let Some(Circling { centre, axis, period }) = self.orbit {
            finite("orbit.centre", length(centre))?;
            direction("orbit.axis", axis)?;
            require("orbit.period", period, period != 0.0, "other than zero")?;
        }
        if let Some(Growth { start, end, from, to }) = self.growth {
            finite("growth.start", start)?;
            require("growth.end", end, end > start, "after the start of the growth")?;
            not_negative("growth.from", from)?;
            not_negative("growth.to", to)?;
        }
        Ok(())
    }

    /// Whether the field is the same at all times, and so does no work.
    pub fn is_steady(&self) -> bool {
        let turns = self.pattern_speed != 0.0 && !self.potential.is_axisymmetric();
        self.velocity == [0.0; 3] && self.orbit.is_none() && self.growth.is_none() && !turns
    }

    /// The shortest time in which its pull on a body at this `position` and `velocity` could change
    /// by as much as itself. Unlike the pull, this foretells a field that is yet to grow or to pass.
    pub(crate) fn time_scale(
        &self,
        time: f64,
        position: Vector3<f64>,
        velocity: Vector3<f64>,
    ) -> f64 {
        let (centre, motion) = self.centre_at(time);
        let room = (position - centre).norm_squared() + self.potential.size().powi(2);
        let passing = (room / (velocity - motion).norm_squared()).sqrt();
        let turning = (!self.potential.is_axisymmetric()).then(|| self.pattern_speed.abs().recip());
        let circling = self.orbit.map(|orbit| orbit.period.abs() / TAU);
        let growing = self.growth.map(|Growth { start, end, .. }| {
            (time - time.clamp(start, end)).abs() + GROWTH_SHARE * (end - start)
        });
        // `min` passes over the NaN that 0 / 0 gives.
        [turning, circling, growing]
            .into_iter()
            .flatten()
            .fold(f64::INFINITY.min(passing), f64::min)
    }

    /// The position and the velocity of the field's centre at `time`.
    #[inline]
    pub fn centre_at(&self, time: f64) -> (Vector3<f64>, Vector3<f64>) {
        let (start, velocity) = (Vector3::from(self.position), Vector3::from(self.velocity));
        let Some(Circling { centre, axis, period }) = self.orbit else {
            return (start + velocity * time, velocity);
        };
        let (axis, rate) = (Vector3::from(axis).normalize(), TAU / period);
        let ahead = axis.cross(&(start - Vector3::from(centre)));
        let outward = ahead.cross(&axis);
        let (sin, cos) = (rate * time).sin_cos();
        let position = start + velocity * time + outward * (cos - 1.0) + ahead * sin;
        (position, velocity + (ahead * cos - outward * sin) * rate)
    }

    /// The field at `position` and `time`, where the constant of gravitation is `g`.
    #[inline]
    pub fn at(&self, g: f64, time: f64, position: Vector3<f64>) -> Sample {
        let (strength, strength_rate) = self.growth.map_or((1.0, 0.0), |growth| growth.at(time));
        let (centre, mut motion) = self.centre_at(time);
        let offset = position - centre;
        let (pull, potential) = match self.axes_at(time) {
            None => self.potential.at(g, offset),
            Some(axes @ [x, y, z]) => {
                motion += z.cross(&offset) * self.pattern_speed;
                let (pull, potential) = self.potential.at(g, axes.map(|e| e.dot(&offset)).into());
                (x * pull.x + y * pull.y + z * pull.z, potential)
            }
        };
        let acceleration = pull * strength;
        let potential_rate = potential * strength_rate + acceleration.dot(&motion);
        Sample { acceleration, potential: potential * strength, potential_rate }
    }

    /// The potential's own axes, unless the simulation's will do.
    #[inline]
    fn axes_at(&self, time: f64) -> Option<[Vector3<f64>; 3]> {
        let is_upright = self.axis[..2] == [0.0; 2];
        if self.potential.is_spherical() || (is_upright && self.potential.is_axisymmetric()) {
            return None;
        }
        let z = Vector3::from(self.axis).normalize();
        let hinge = Vector3::z().cross(&z).try_normalize(0.0).unwrap_or(Vector3::x());
        let x = hinge * hinge.x - z.cross(&hinge) * hinge.y;
        let (sin, cos) = (self.angle + self.pattern_speed * time).sin_cos();
        let x = x * cos + z.cross(&x) * sin;
        Some([x, z.cross(&x), z])
    }
}

impl Growth {
    /// The strength at `time`, and its rate of change.
    #[inline]
    fn at(&self, time: f64) -> (f64, f64) {
        let (span, change) = (self.end - self.start, self.to - self.from);
        let s = ((time - self.start) / span).clamp(0.0, 1.0);
        let step = s.powi(3) * (10.0 + s * (6.0 * s - 15.0));
        (self.from + change * step, change * 30.0 * (s * (1.0 - s)).powi(2) / span)
    }
}
