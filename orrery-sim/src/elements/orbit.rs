//! An orbit as people state it.

use std::f64::consts::{PI, TAU};

use super::{
    Elements, ElementsError,
    conic::{Conic, signed, unsigned},
    finite, positive, require,
};

/// An orbit, by whichever elements are at hand. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// How large it is.
    pub size: Size,
    /// The eccentricity: 0 for a circle, 1 for a parabola or a radial orbit.
    pub eccentricity: f64,
    /// The inclination to the x-y plane. A negative one turns the node and the argument by π.
    pub inclination: f64,
    /// The longitude of the ascending node.
    pub node: f64,
    /// Where the pericentre lies.
    pub apse: Apse,
    /// Where the body is.
    pub phase: Phase,
}

/// The size of an [`Orbit`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// The semi-major axis, negative for a hyperbola. With an eccentricity of 1 the orbit is radial.
    SemiMajorAxis(f64),
    /// The least distance, which suits every conic.
    Pericentre(f64),
    /// The period of a bound orbit.
    Period(f64),
}

/// The direction of an [`Orbit`]'s pericentre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Apse {
    /// The argument of pericentre, ω: its angle from the node.
    Argument(f64),
    /// The longitude of pericentre, ϖ: the node plus the argument.
    Longitude(f64),
}

/// A body's place on its [`Orbit`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// The angle from the pericentre.
    TrueAnomaly(f64),
    /// The [mean anomaly](Elements::mean_anomaly).
    MeanAnomaly(f64),
    /// The longitude of pericentre plus the true anomaly.
    TrueLongitude(f64),
    /// The longitude of pericentre plus the mean anomaly, on a bound orbit.
    MeanLongitude(f64),
    /// The time since a passage of pericentre; negative before it.
    SincePericentre(f64),
    /// At this distance, on the way in.
    Approaching(f64),
}

impl Orbit {
    /// An orbit in the x-y plane, with the body at its pericentre on the x axis.
    pub fn new(size: Size, eccentricity: f64) -> Self {
        let (apse, phase) = (Apse::Argument(0.0), Phase::SincePericentre(0.0));
        Self { size, eccentricity, inclination: 0.0, node: 0.0, apse, phase }
    }

    /// Checks and resolves the orbit. For two bodies, `gm` is G times the sum of their masses.
    pub fn elements(&self, gm: f64) -> Result<Elements, ElementsError> {
        let conic = self.conic(positive("GM", gm)?)?;
        let node = finite("longitude of the node", self.node)?;
        let argument = match self.apse {
            Apse::Argument(angle) => finite("argument of pericentre", angle)?,
            Apse::Longitude(angle) => finite("longitude of pericentre", angle)? - node,
        };
        let anomaly = self.phase.anomaly(&conic, gm, node + argument)?;
        if conic.pericentre == 0.0 && anomaly == 0.0 {
            return Err(ElementsError::AtCentre);
        }
        let inclination = signed(finite("inclination", self.inclination)?);
        let turned = |angle| unsigned(if inclination < 0.0 { angle + PI } else { angle });
        let (node, argument) = (turned(node), turned(argument));
        let elements =
            Elements { gm, conic, inclination: inclination.abs(), node, argument, anomaly };
        let (position, velocity) = elements.state();
        finite("distance", position.norm())?;
        finite("speed", velocity.norm()).map(|_| elements)
    }

    fn conic(&self, gm: f64) -> Result<Conic, ElementsError> {
        let e = self.eccentricity;
        require("eccentricity", e, e >= 0.0, "zero or more")?;
        let axis = match self.size {
            Size::Pericentre(q) => {
                require("pericentre", q, q > 0.0 || (q == 0.0 && e == 1.0), "above zero")?;
                let inverse_axis = if e == 1.0 { 0.0 } else { (1.0 - e) / q };
                return Ok(Conic { pericentre: q, eccentricity: e, inverse_axis });
            }
            Size::SemiMajorAxis(a) => {
                let rule = "above zero for an ellipse and below zero for a hyperbola";
                require("semi-major axis", a, a != 0.0 && a * (1.0 - e) >= 0.0, rule)?
            }
            Size::Period(period) => {
                require("eccentricity", e, e <= 1.0, "at most 1 on an orbit with a period")?;
                (gm * (positive("period", period)? / TAU).powi(2)).cbrt()
            }
        };
        let pericentre = (axis * (1.0 - e)).abs();
        Ok(Conic { pericentre, eccentricity: e, inverse_axis: axis.recip() })
    }
}

impl Phase {
    /// The universal anomaly on `conic`, whose pericentre is at the longitude `apse`.
    fn anomaly(self, conic: &Conic, gm: f64, apse: f64) -> Result<f64, ElementsError> {
        let at_angle = |name, value: f64, origin: f64| {
            let rule = "left out on a radial orbit; give a mean anomaly, a time or a distance";
            let angle = signed(require(name, value, conic.pericentre > 0.0, rule)? - origin);
            let anomaly = conic.at_true_anomaly(angle);
            let is_reached = conic.is_closed() || (anomaly.is_finite() && angle.abs() < PI);
            let limit = (-conic.eccentricity.recip()).acos();
            let degrees = limit.to_degrees();
            let rule = format_args!(
                "less than {limit:.4} ({degrees:.2} degrees) from the pericentre of this open orbit"
            );
            require(name, value, is_reached, rule).map(|_| anomaly)
        };
        let at_mean = |name, value: f64, origin: f64| {
            let motion = conic.mean_motion();
            require(name, value, motion > 0.0, "left out on this orbit; give a time or a distance")
                .map(|_| conic.at_time((value - origin) / motion))
        };
        match self {
            Self::TrueAnomaly(angle) => at_angle("true anomaly", angle, 0.0),
            Self::TrueLongitude(angle) => at_angle("true longitude", angle, apse),
            Self::MeanAnomaly(angle) => at_mean("mean anomaly", angle, 0.0),
            Self::MeanLongitude(angle) => {
                let rule = "left out on an open orbit; give a mean anomaly";
                require("mean longitude", angle, conic.is_closed(), rule)?;
                at_mean("mean longitude", angle, apse)
            }
            Self::SincePericentre(time) => {
                Ok(conic.at_time(finite("time since pericentre", time)? * gm.sqrt()))
            }
            Self::Approaching(distance) => {
                /// An apocentre that was worked out by hand may be off by its rounding.
                const SLACK: f64 = 1.0 + 1e-12;
                let (least, most) = (conic.pericentre, conic.apocentre());
                let rule = format_args!("at least the pericentre, {least}");
                require("distance", distance, distance * SLACK >= least, rule)?;
                let rule = format_args!("at most the apocentre, {most}");
                require("distance", distance, distance <= most * SLACK, rule)?;
                Ok(-conic.at_distance(distance))
            }
        }
    }
}
