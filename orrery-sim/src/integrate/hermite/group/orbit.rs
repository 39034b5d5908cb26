//! The relative orbit of two points.

use crate::integrate::{hermite::motion::Moving, kepler};

/// A gap of less than this part of the two radii is a contact.
const TOUCHING: f64 = 1e-10;

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The two masses together, times G.
    pub gm: f64,
    /// The position and the velocity of the second point relative to the first.
    pub phase: Moving,
}

impl Orbit {
    pub fn distance(&self) -> f64 {
        self.phase.value.norm()
    }

    /// Minus twice the energy for each unit of reduced mass: GM / a.
    pub fn binding(&self) -> f64 {
        2.0 * self.gm / self.distance() - self.phase.rate.norm_squared()
    }

    pub fn eccentricity(&self) -> f64 {
        (1.0 - self.binding() * self.momentum_squared() / (self.gm * self.gm)).max(0.0).sqrt()
    }

    pub fn pericentre(&self) -> f64 {
        self.momentum_squared() / (self.gm * (1.0 + self.eccentricity()))
    }

    /// Infinite if the orbit is not bound.
    pub fn apocentre(&self) -> f64 {
        let binding = self.binding();
        if binding > 0.0 { self.gm / binding * (1.0 + self.eccentricity()) } else { f64::INFINITY }
    }

    /// The mean motion, or 0 if the orbit is not bound.
    pub fn frequency(&self) -> f64 {
        let binding = self.binding();
        if binding > 0.0 { binding * binding.sqrt() / self.gm } else { 0.0 }
    }

    /// The time in which the separation changes by about itself.
    pub fn time_scale(&self) -> f64 {
        let distance = self.distance();
        distance / (self.phase.rate.norm_squared() + self.gm / distance).sqrt()
    }

    /// Whether the points will ever be nearer than `distance`, if left alone.
    pub fn comes_within(&self, distance: f64) -> bool {
        let is_leaving = self.binding() <= 0.0 && self.phase.value.dot(&self.phase.rate) > 0.0;
        distance > (if is_leaving { self.distance() } else { self.pericentre() })
    }

    /// Whether spheres touch whose radii add up to `reach`.
    pub fn touches(&self, reach: f64) -> bool {
        reach > 0.0 && self.distance() <= reach * (1.0 + TOUCHING)
    }

    /// A time within which the points cannot come nearer than `reach`, if their relative acceleration
    /// is now at most `acceleration`.
    pub fn safe_time(&self, reach: f64, acceleration: f64) -> f64 {
        let distance = self.distance();
        // Over half the distance, gravity grows no more than fourfold.
        let (gap, acceleration) = ((distance - reach).min(0.5 * distance), 4.0 * acceleration);
        let closing = -self.phase.value.dot(&self.phase.rate) / distance;
        let last = (closing * closing + 2.0 * acceleration * gap).sqrt();
        if closing >= 0.0 { 2.0 * gap / (closing + last) } else { (last - closing) / acceleration }
    }

    /// The same shape of orbit, `factor` times as large.
    pub fn scaled(&self, factor: f64) -> Self {
        let Moving { value, rate } = self.phase;
        Self { gm: self.gm, phase: Moving { value: value * factor, rate: rate / factor.sqrt() } }
    }

    /// The orbit `elapsed` later.
    pub fn after(&self, elapsed: f64) -> Self {
        let [value, rate] = kepler::drift(self.gm, [self.phase.value, self.phase.rate], elapsed);
        Self { gm: self.gm, phase: Moving { value, rate } }
    }

    fn momentum_squared(&self) -> f64 {
        self.phase.value.cross(&self.phase.rate).norm_squared()
    }
}
