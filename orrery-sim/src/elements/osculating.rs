//! The orbit that a body would keep under one point mass.

use std::f64::consts::TAU;

use super::{
    Apse, ElementsError, Orbit, Phase, Size,
    conic::{Conic, signed, unsigned},
    finite, positive,
};
use crate::Vector3;

/// A dimensionless number below this is rounding error, and a convention takes its place.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A Kepler orbit and a body's place on it. The [module](super) states the conventions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elements {
    pub(super) gm: f64,
    pub(super) conic: Conic,
    pub(super) inclination: f64,
    pub(super) node: f64,
    pub(super) argument: f64,
    /// The universal anomaly.
    pub(super) anomaly: f64,
}

impl Elements {
    /// The orbit of a body with this `position` and `velocity` relative to a centre. For two bodies,
    /// `gm` is G times the sum of their masses.
    pub fn of(
        gm: f64,
        position: impl Into<Vector3<f64>>,
        velocity: impl Into<Vector3<f64>>,
    ) -> Result<Self, ElementsError> {
        let (position, velocity) = (position.into(), velocity.into() / positive("GM", gm)?.sqrt());
        let distance = finite("distance", position.norm())?;
        let speed = finite("speed", velocity.norm())?;
        if distance == 0.0 {
            return Err(ElementsError::AtCentre);
        }
        let outward = position / distance;
        let across = |vector: Vector3<f64>| vector - outward * outward.dot(&vector);
        // On a nearly radial orbit, rounding tips the cross product off the perpendicular.
        let spin = across(position.cross(&velocity));
        let (momentum, normal) = match spin.try_normalize(ROUNDING * distance * speed) {
            Some(normal) => (spin.norm(), normal),
            None => {
                let level = Vector3::z().cross(&outward).try_normalize(0.0);
                (0.0, level.map_or(-Vector3::y(), |level| outward.cross(&level)))
            }
        };
        let tilt = normal.x.hypot(normal.y);
        let node = if tilt > ROUNDING { normal.x.atan2(-normal.y) } else { 0.0 };
        let to_node = Vector3::new(node.cos(), node.sin(), 0.0);
        let from_node = outward.dot(&normal.cross(&to_node)).atan2(outward.dot(&to_node));

        let spread = position.dot(&velocity);
        let (mut conic, mut anomaly) =
            Conic::through(distance, spread, momentum, velocity.norm_squared());
        let argument = if conic.eccentricity > ROUNDING {
            unsigned(from_node - conic.true_anomaly(anomaly))
        } else {
            conic =
                Conic { pericentre: distance, eccentricity: 0.0, inverse_axis: distance.recip() };
            anomaly = from_node * distance.sqrt();
            0.0
        };
        let inclination = tilt.atan2(normal.z);
        Ok(Self { gm, conic, inclination, node: unsigned(node), argument, anomaly })
    }

    /// The position and the velocity, relative to the centre.
    pub fn state(&self) -> (Vector3<f64>, Vector3<f64>) {
        let ([x, y], [vx, vy]) = self.conic.state(self.anomaly);
        let (sin_node, cos_node) = self.node.sin_cos();
        let (sin_tilt, cos_tilt) = self.inclination.sin_cos();
        let (sin, cos) = self.argument.sin_cos();
        let to_node = Vector3::new(cos_node, sin_node, 0.0);
        let past_node = Vector3::new(-sin_node * cos_tilt, cos_node * cos_tilt, sin_tilt);
        let (to_apse, past_apse) =
            (to_node * cos + past_node * sin, past_node * cos - to_node * sin);
        (to_apse * x + past_apse * y, (to_apse * vx + past_apse * vy) * self.gm.sqrt())
    }

    /// The same orbit, with the body where it is `interval` later.
    pub fn after(&self, interval: f64) -> Self {
        let time = self.conic.time(self.anomaly) + interval * self.gm.sqrt();
        Self { anomaly: self.conic.at_time(time), ..*self }
    }

    /// The orbit as a statement that can be edited, and resolved again.
    pub fn orbit(&self) -> Orbit {
        let size = if self.is_radial() && self.conic.inverse_axis != 0.0 {
            Size::SemiMajorAxis(self.semi_major_axis())
        } else {
            Size::Pericentre(self.pericentre())
        };
        Orbit {
            inclination: self.inclination,
            node: self.node,
            apse: Apse::Argument(self.argument),
            phase: Phase::SincePericentre(self.time_since_pericentre()),
            ..Orbit::new(size, self.eccentricity())
        }
    }

    /// G times the mass that attracts the body.
    pub fn gm(&self) -> f64 {
        self.gm
    }

    /// Whether the energy is negative.
    pub fn is_bound(&self) -> bool {
        self.conic.is_closed()
    }

    /// Whether the body moves on a line through the centre.
    pub fn is_radial(&self) -> bool {
        self.conic.pericentre == 0.0
    }

    /// The semi-major axis: negative for a hyperbola, and infinite for a parabola.
    pub fn semi_major_axis(&self) -> f64 {
        self.conic.inverse_axis.recip()
    }

    /// The eccentricity.
    pub fn eccentricity(&self) -> f64 {
        self.conic.eccentricity
    }

    /// The least distance from the centre.
    pub fn pericentre(&self) -> f64 {
        self.conic.pericentre
    }

    /// The greatest distance from the centre, if the orbit is bound.
    pub fn apocentre(&self) -> Option<f64> {
        self.is_bound().then(|| self.conic.apocentre())
    }

    /// The period, if the orbit is bound.
    pub fn period(&self) -> Option<f64> {
        self.is_bound().then(|| TAU / (self.conic.mean_motion() * self.gm.sqrt()))
    }

    /// The inclination, from 0 to π. Past π/2 the orbit is retrograde.
    pub fn inclination(&self) -> f64 {
        self.inclination
    }

    /// The longitude of the ascending node.
    pub fn node(&self) -> f64 {
        self.node
    }

    /// The angle from the node to the pericentre, in the direction of motion.
    pub fn argument_of_pericentre(&self) -> f64 {
        self.argument
    }

    /// The node plus the argument of pericentre.
    pub fn longitude_of_pericentre(&self) -> f64 {
        unsigned(self.node + self.argument)
    }

    /// The angle from the pericentre to the body.
    pub fn true_anomaly(&self) -> f64 {
        self.conic.true_anomaly(self.anomaly)
    }

    /// E - e sin E on an ellipse, e sinh H - H on a hyperbola, and D + D³/3 on a parabola, where D is
    /// the tangent of half the true anomaly.
    pub fn mean_anomaly(&self) -> f64 {
        let angle = self.conic.time(self.anomaly) * self.conic.mean_motion();
        if self.is_bound() { signed(angle) } else { angle }
    }

    /// The longitude of pericentre plus the true anomaly.
    pub fn true_longitude(&self) -> f64 {
        unsigned(self.node + self.argument + self.true_anomaly())
    }

    /// The longitude of pericentre plus the mean anomaly, if the orbit is bound.
    pub fn mean_longitude(&self) -> Option<f64> {
        self.is_bound().then(|| unsigned(self.node + self.argument + self.mean_anomaly()))
    }

    /// The time since the nearest passage of pericentre; negative if that is still to come.
    pub fn time_since_pericentre(&self) -> f64 {
        self.conic.time(self.anomaly) / self.gm.sqrt()
    }
}
