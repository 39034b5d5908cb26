//! What a group moves as one point: a body, or a binary that nothing disturbs.

use serde::{Deserialize, Serialize};

use super::Orbit;
use crate::integrate::hermite::motion::Moving;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Star {
    /// Its place among the caller's bodies.
    pub index: usize,
    pub gm: f64,
    pub radius: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Unit {
    Star(Star),
    Binary(Box<Binary>),
}

/// Two units on a Kepler orbit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binary {
    pub parts: [Unit; 2],
    pub gm: f64,
    /// The second part relative to the first, at the time `epoch`.
    pub phase: Moving,
    pub epoch: f64,
    /// The radius about the centre of mass that holds both parts at all times.
    pub radius: f64,
    /// The distance at which a unit that is no heavier begins to disturb it.
    pub guard: f64,
}

impl Binary {
    pub fn orbit_at(&self, time: f64) -> Orbit {
        Orbit { gm: self.gm, phase: self.phase }.after(time - self.epoch)
    }

    /// What the relative phase is multiplied by to give each part's, from the centre of mass.
    pub fn levers(&self) -> [f64; 2] {
        levers(self.parts.each_ref().map(Unit::gm))
    }
}

pub fn levers([first, second]: [f64; 2]) -> [f64; 2] {
    [-second / (first + second), first / (first + second)]
}

/// How much further than one of its own mass a mass `other` raises the same tide on a mass `gm`. A light
/// body counts as an equal, since it must feel the parts even if they do not feel it.
pub fn influence(other: f64, gm: f64) -> f64 {
    if other > gm { (other / gm).cbrt() } else { 1.0 }
}

impl Unit {
    /// Becomes a copy of `other`, in its own memory if the two are nested alike.
    pub fn copy_from(&mut self, other: &Self) {
        match (self, other) {
            (Self::Binary(own), Self::Binary(other)) => {
                let Binary { ref parts, gm, phase, epoch, radius, guard } = **other;
                own.parts.iter_mut().zip(parts).for_each(|(own, part)| own.copy_from(part));
                (own.gm, own.phase, own.epoch, own.radius, own.guard) =
                    (gm, phase, epoch, radius, guard);
            }
            (own, other) => *own = other.clone(),
        }
    }

    pub fn gm(&self) -> f64 {
        match self {
            Self::Star(star) => star.gm,
            Self::Binary(binary) => binary.gm,
        }
    }

    pub fn radius(&self) -> f64 {
        match self {
            Self::Star(star) => star.radius,
            Self::Binary(binary) => binary.radius,
        }
    }

    pub fn first_star(&self) -> Star {
        match self {
            Self::Star(star) => *star,
            Self::Binary(binary) => binary.parts[0].first_star(),
        }
    }

    pub fn for_each_star(&self, visit: &mut impl FnMut(Star)) {
        match self {
            Self::Star(star) => visit(*star),
            Self::Binary(binary) => binary.parts.iter().for_each(|part| part.for_each_star(visit)),
        }
    }

    /// Visits each star with its position and velocity at `time`, when the unit's are `centre`.
    pub fn locate(&self, time: f64, centre: Moving, visit: &mut impl FnMut(Star, Moving)) {
        match self {
            Self::Star(star) => visit(*star, centre),
            Self::Binary(binary) => {
                let relative = binary.orbit_at(time).phase;
                for (part, lever) in binary.parts.iter().zip(binary.levers()) {
                    part.locate(time, centre + relative * lever, visit);
                }
            }
        }
    }

    /// The distance within which `other` disturbs this unit, which is 0 for a star.
    pub fn disturbed_within(&self, other: &Self) -> f64 {
        match self {
            Self::Star(_) => 0.0,
            Self::Binary(binary) => (binary.guard * influence(other.gm(), binary.gm))
                .max(1.1 * (binary.radius + other.radius())),
        }
    }

    /// The distance within which the two may touch. Tracers pass through each other.
    pub fn contact(&self, other: &Self) -> f64 {
        if self.gm() + other.gm() > 0.0 { self.radius() + other.radius() } else { 0.0 }
    }

    /// The distance within which the two cannot be moved as points: they touch, or one is disturbed.
    pub fn barrier(&self, other: &Self) -> f64 {
        let disturbed = self.disturbed_within(other).max(other.disturbed_within(self));
        disturbed.max(self.contact(other))
    }
}
