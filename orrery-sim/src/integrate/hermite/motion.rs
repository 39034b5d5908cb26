//! The fourth-order Hermite scheme for one point (Makino & Aarseth 1992).

use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

pub type Vector = orrery_core::Vector3<f64>;

/// A vector and its rate of change: a position and a velocity, or an acceleration and a jerk.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Moving {
    pub value: Vector,
    pub rate: Vector,
}

impl Moving {
    /// The acceleration and the jerk toward a mass `gm` at this relative position and velocity.
    pub fn pull(self, gm: f64) -> Self {
        let inverse_square = self.value.norm_squared().recip();
        let widening = 3.0 * self.value.dot(&self.rate) * inverse_square;
        Self { value: self.value, rate: self.rate - self.value * widening }
            * (gm * inverse_square * inverse_square.sqrt())
    }

    /// The least length that the vector has within `horizon` if its rate does not change.
    pub fn least_within(self, horizon: f64) -> f64 {
        let when = (-self.value.dot(&self.rate) / self.rate.norm_squared()).max(0.0).min(horizon);
        (self.value + self.rate * when).norm()
    }
}

impl Add for Moving {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, rate: self.rate + other.rate }
    }
}

impl AddAssign for Moving {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Moving {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, rate: self.rate - other.rate }
    }
}

impl Mul<f64> for Moving {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { value: self.value * factor, rate: self.rate * factor }
    }
}

/// The Taylor series of a point's path, about the end of its last step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Motion {
    pub time: f64,
    /// The position and its first five derivatives.
    pub terms: [Vector; 6],
}

impl Motion {
    /// A point on which no force has been found yet.
    pub fn new(time: f64, phase: Moving) -> Self {
        let mut terms = [Vector::zeros(); 6];
        (terms[0], terms[1]) = (phase.value, phase.rate);
        Self { time, terms }
    }

    /// The derivative of this `order`, `elapsed` after the series' own time.
    #[inline(always)]
    pub fn derivative(&self, order: usize, elapsed: f64) -> Vector {
        (order..5).rev().fold(self.terms[5], |sum, k| {
            self.terms[k] + sum * (elapsed * (1.0 / (k + 1 - order) as f64))
        })
    }

    /// The position and the velocity at the series' own time.
    pub fn start(&self) -> Moving {
        Moving { value: self.terms[0], rate: self.terms[1] }
    }

    /// The position and the velocity at `time`.
    pub fn at(&self, time: f64) -> Moving {
        let elapsed = time - self.time;
        Moving { value: self.derivative(0, elapsed), rate: self.derivative(1, elapsed) }
    }

    /// Ends a step at `time`, where the acceleration and the jerk are `pull`. A step of no length only
    /// takes note of them.
    pub fn correct(&mut self, time: f64, pull: Moving) {
        let h = time - self.time;
        let ([x0, v0, a0, j0, ..], a1, j1) = (self.terms, pull.value, pull.rate);
        if h == 0.0 {
            (self.terms[2], self.terms[3]) = (a1, j1);
            return;
        }
        let (half, twelfth, inverse) = (0.5 * h, h * h * (1.0 / 12.0), h.recip());

        let crackle = ((a0 - a1) * (2.0 * inverse) + j0 + j1) * (6.0 * inverse * inverse);
        let snap = (j1 - j0) * inverse + crackle * half;
        let v1 = v0 + ((a0 + a1) * half + (j0 - j1) * twelfth);
        let x1 = x0 + ((v0 + v1) * half + (a0 - a1) * twelfth);
        *self = Self { time, terms: [x1, v1, a1, j1, snap, crackle] };
    }

    /// Aarseth's time scale, given the size of the `acceleration` that must be followed.
    pub fn time_scale(&self, acceleration: f64) -> f64 {
        let [jerk, snap, crackle] = [3, 4, 5].map(|order| self.terms[order].norm());
        let square = (acceleration * snap + jerk * jerk) / (jerk * crackle + snap * snap);
        if square > 0.0 { square.sqrt() } else { f64::INFINITY }
    }
}
