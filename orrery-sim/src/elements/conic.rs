//! Motion in the plane of a conic, with GM = 1.
//!
//! A point is named by its universal anomaly, counted from pericentre: E √a on an ellipse, H √-a on a
//! hyperbola. Unlike the true and the mean anomaly it stays well conditioned on parabolic and radial
//! orbits, so one set of formulae serves all.

use std::f64::consts::{PI, TAU};

/// A conic. Any two fields fix the third, but not to full precision near a circle or a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conic {
    pub pericentre: f64,
    pub eccentricity: f64,
    /// One over the semi-major axis.
    pub inverse_axis: f64,
}

impl Conic {
    /// The conic through a point at `distance`, and the anomaly there. `spread` is r·v and
    /// `momentum` is |r × v|.
    pub fn through(distance: f64, spread: f64, momentum: f64, speed_squared: f64) -> (Self, f64) {
        let inverse_axis = 2.0 / distance - speed_squared;
        let root = inverse_axis.abs().sqrt();
        let (eccentricity, anomaly) = if inverse_axis > 0.0 {
            let (e_sin, e_cos) = (spread * root, distance * speed_squared - 1.0);
            (e_sin.hypot(e_cos).min(1.0), e_sin.atan2(e_cos) / root)
        } else if inverse_axis < 0.0 {
            let eccentricity = (momentum * root).hypot(1.0);
            (eccentricity, (spread * root / eccentricity).asinh() / root)
        } else {
            (1.0, spread)
        };
        let eccentricity = if momentum == 0.0 { 1.0 } else { eccentricity };
        let pericentre = momentum * momentum / (1.0 + eccentricity);
        (Self { pericentre, eccentricity, inverse_axis }, anomaly)
    }

    pub fn is_closed(&self) -> bool {
        self.inverse_axis > 0.0
    }

    pub fn apocentre(&self) -> f64 {
        if self.is_closed() { 2.0 / self.inverse_axis - self.pericentre } else { f64::INFINITY }
    }

    pub fn momentum(&self) -> f64 {
        (self.pericentre * (1.0 + self.eccentricity)).sqrt()
    }

    /// The rate of the mean anomaly, which on a parabola is that of Barker's equation.
    pub fn mean_motion(&self) -> f64 {
        match self.inverse_axis.abs() {
            0.0 if self.pericentre > 0.0 => (0.5 / self.pericentre).sqrt() / self.pericentre,
            inverse => inverse * inverse.sqrt(),
        }
    }

    /// The position and the velocity, with x toward the pericentre.
    pub fn state(&self, anomaly: f64) -> ([f64; 2], [f64; 2]) {
        let [g0, g1, g2, _] = self.functions(anomaly);
        let distance = self.pericentre + self.eccentricity * g2;
        let momentum = self.momentum();
        ([self.pericentre - g2, momentum * g1], [-g1 / distance, momentum * g0 / distance])
    }

    pub fn true_anomaly(&self, anomaly: f64) -> f64 {
        let ([x, y], _) = self.state(anomaly);
        y.atan2(x)
    }

    /// The time since pericentre: Kepler's equation.
    pub fn time(&self, anomaly: f64) -> f64 {
        self.pericentre * anomaly + self.eccentricity * self.functions(anomaly)[3]
    }

    /// The anomaly at `time` since pericentre.
    pub fn at_time(&self, time: f64) -> f64 {
        let Self { pericentre, eccentricity, inverse_axis } = *self;
        let (root, motion) = (inverse_axis.abs().sqrt(), self.mean_motion());
        let is_past_a_turn = self.is_closed() && (time * motion).abs() > PI;
        let time = if is_past_a_turn { signed(time * motion) / motion } else { time };
        let wanted = time.abs();
        let mut anomaly = (wanted / pericentre).min((PI * PI * wanted / eccentricity).cbrt());
        if inverse_axis > 0.0 {
            anomaly = anomaly.min(PI / root);
        } else if inverse_axis < 0.0 {
            anomaly =
                anomaly.min(((wanted * motion + anomaly * root) / eccentricity).asinh() / root);
        }
        // That is an upper bound and the equation is convex, so Newton's steps fall until rounding.
        loop {
            let distance = pericentre + eccentricity * self.functions(anomaly)[2];
            let next = anomaly - (self.time(anomaly) - wanted) / distance;
            if !(0.0..anomaly).contains(&next) {
                return anomaly.copysign(time);
            }
            anomaly = next;
        }
    }

    /// The anomaly at a true anomaly; not finite beyond the asymptotes of an open orbit.
    pub fn at_true_anomaly(&self, angle: f64) -> f64 {
        let scale = (self.pericentre / (1.0 + self.eccentricity)).sqrt();
        let tangent = scale * (0.5 * angle).tan();
        2.0 * self.unbend(tangent, f64::atan, f64::atanh)
    }

    /// The anomaly at `distance` on the way out, which must be on the orbit.
    pub fn at_distance(&self, distance: f64) -> f64 {
        if distance <= self.pericentre || self.eccentricity == 0.0 {
            return 0.0;
        }
        let sine = (0.5 * (distance - self.pericentre) / self.eccentricity).sqrt();
        2.0 * self.unbend(sine, |sine| sine.min(1.0).asin(), f64::asinh)
    }

    /// Applies the inverse function that suits the conic to `value`, in units of √|a|.
    fn unbend(&self, value: f64, closed: fn(f64) -> f64, open: fn(f64) -> f64) -> f64 {
        match self.inverse_axis.abs().sqrt() {
            0.0 => value,
            root if self.is_closed() => closed(value * root) / root,
            root => open(value * root) / root,
        }
    }

    /// Stumpff's c0 to c3, each times that power of the anomaly.
    fn functions(&self, anomaly: f64) -> [f64; 4] {
        let root = self.inverse_axis.abs().sqrt();
        let sine = |anomaly: f64| match root {
            0.0 => anomaly,
            _ if self.is_closed() => (anomaly * root).sin() / root,
            _ => (anomaly * root).sinh() / root,
        };
        let (g1, g2) = (sine(anomaly), 2.0 * sine(0.5 * anomaly).powi(2));
        let z = self.inverse_axis * anomaly * anomaly;
        let g3 = if z.abs() < 4.0 {
            let term = |sum: f64, k: u32| 1.0 - sum * z / f64::from(2 * k * (2 * k + 1));
            anomaly.powi(3) / 6.0 * (2..14).rev().fold(1.0, term)
        } else {
            (anomaly - g1) / self.inverse_axis
        };
        [1.0 - self.inverse_axis * g2, g1, g2, g3]
    }
}

/// `angle` in [-π, π].
pub(super) fn signed(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// `angle` in [0, 2π). One that is short of a full turn by rounding alone becomes 0.
pub(super) fn unsigned(angle: f64) -> f64 {
    let angle = angle.rem_euclid(TAU);
    if angle > TAU - 4e-15 { 0.0 } else { angle + 0.0 }
}
