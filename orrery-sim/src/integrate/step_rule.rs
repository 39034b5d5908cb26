//! How long a step a body may take.

use orrery_core::{Bodies, Vector3};
use serde::{Deserialize, Serialize};

use super::{IntegrationError, System, system::Pulls};
use crate::ranks::Ranks;

/// The share of its time scale that a point mass may step, as a fraction of a softened body's share.
/// Point masses stand for single objects, whose orbits matter one by one.
pub(super) const POINT_MASS_CAUTION: f64 = 0.03;

/// The least share of its turning time that a body steps for the sake of more finely softened ones.
/// It spares the outskirts, and bounds what one finely softened black hole can cost a galaxy.
pub(super) const COMPANY_CAUTION: f64 = 0.1;

/// How much shorter a point mass's first step is, when nothing is known of how its force changes.
const FIRST_STEP_CAUTION: f64 = 1.0 / 16.0;

/// The first step of a body with no time scale yet: the forces may set in later, or it is at rest
/// where its potential is zero.
const BLIND_STEP: f64 = 1e-9;

/// The most softened bodies that share one step.
const SMALL_SYSTEM: usize = 8192;

/// How steps are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepRule {
    /// Every step has this length.
    Fixed(f64),
    /// Steps follow the accelerations, with this accuracy.
    Adaptive(f64),
}

/// What is known of a body when its step is chosen.
pub(super) struct Motion {
    softening: f64,
    /// Relative to the centre of mass.
    velocity: Vector3<f64>,
    acceleration: Vector3<f64>,
    /// The mean rate of change of the acceleration over the last step.
    jerk: Vector3<f64>,
    potential: f64,
    /// The shortest time in which an external field could change much.
    field_time: f64,
}

impl StepRule {
    /// The accuracy of adaptive steps, unless another is given.
    pub(super) const DEFAULT_ACCURACY: f64 = 0.025;

    /// Whether all the `bodies` take the shortest step that any needs, as point masses and small
    /// systems do. Among few bodies single encounters matter, and two that step differently do not
    /// pull on each other equally, which makes momentum and energy drift.
    pub(super) fn is_shared_among(bodies: &Bodies, ranks: &Ranks) -> bool {
        ranks.sum(bodies.len()) <= SMALL_SYSTEM
            || !ranks.any(bodies.softenings().iter().any(|&softening| softening != 0.0))
    }
}

/// The finest softening of the `bodies` that have both a softening and a mass.
pub(super) fn finest_softening(bodies: &Bodies, ranks: &Ranks) -> Option<f64> {
    let sources = bodies.softenings().iter().zip(bodies.masses()).filter(|(_, mass)| **mass > 0.0);
    let softenings = sources.map(|(&softening, _)| softening).filter(|&softening| softening > 0.0);
    let finest = ranks.reduce(softenings.fold(f64::INFINITY, f64::min), f64::min);
    finest.is_finite().then_some(finest)
}

impl Motion {
    /// That of a `body` at `time`, which was this `target` of the `pulls`. The centre of mass moves
    /// with the velocity `frame`.
    #[inline]
    pub fn of(
        (bodies, body): (&Bodies, usize),
        (pulls, target): (Pulls<'_>, usize),
        time: f64,
        frame: Vector3<f64>,
        jerk: Vector3<f64>,
    ) -> Self {
        let velocity = bodies.velocities().at(body);
        Self {
            softening: bodies.softenings()[body],
            velocity: velocity - frame,
            acceleration: pulls.acceleration(target),
            jerk,
            potential: pulls.depth(target, velocity),
            field_time: pulls.time_scale(time, bodies, body),
        }
    }

    /// The longest step of this `accuracy`; infinite for a body that feels no force.
    pub fn longest_step(&self, accuracy: f64) -> f64 {
        let (acceleration, depth) = (self.acceleration.norm(), self.potential.abs());
        // Both are the inverse of the angular speed on a circular Kepler orbit. The second also sees
        // an encounter coming, and holds where the acceleration passes through zero.
        let turning = depth.sqrt() / acceleration;
        let changing = (depth.sqrt() / self.jerk.norm()).sqrt();
        // The time to cover the distance to what attracts it, which limits a fast body from afar.
        let passing = depth / (acceleration * self.velocity.norm());
        // `min` passes over the NaN that 0 / 0 gives.
        let orbit = f64::INFINITY.min(turning).min(changing);
        let limit = match self.softening > 0.0 {
            true => orbit.min((2.0 * self.softening / acceleration).sqrt()),
            false => orbit * POINT_MASS_CAUTION,
        };
        accuracy.sqrt() * limit.min(passing).min(self.field_time)
    }

    /// The longest step that keeps pace with bodies of the `finest` softening in the same place.
    /// Where a dense mixture steps unequally its pairs pull unequally, and it loses energy steadily.
    pub fn longest_step_in_company(&self, accuracy: f64, finest: f64) -> f64 {
        let acceleration = self.acceleration.norm();
        let turning = self.potential.abs().sqrt() / acceleration;
        accuracy.sqrt() * (2.0 * finest / acceleration).sqrt().max(COMPANY_CAUTION * turning)
    }
}

/// The longest first step of each body, from the forces at `time`.
///
/// A force may vanish just where a body starts, as at the centre of a softened body or a field. So no
/// first step is longer than the time to cross, or to fall through, the finest structure there is.
pub(super) fn first_steps<'a>(
    accuracy: f64,
    time: f64,
    system: &'a System<'_>,
) -> impl Iterator<Item = f64> + use<'a> {
    let (bodies, forces) = (&*system.bodies, &*system.forces);
    let (pulls, frame) = (forces.pulls(), forces.ranks.centre_of_mass_velocity(bodies));
    let softenings = bodies.softenings().iter().copied().filter(|&softening| softening > 0.0);
    let finest = forces.ranks.reduce(softenings.fold(f64::INFINITY, f64::min), f64::min);
    let falls = forces.extras.fields.iter().map(|field| {
        let size = field.potential.size();
        size / field.potential.circular_speed(forces.g, size)
    });
    let in_fields = accuracy.sqrt() * falls.fold(f64::INFINITY, f64::min);
    let has_forces = forces.extras.forces().next().is_some();
    (0..bodies.len()).map(move |i| {
        let motion = Motion::of((bodies, i), (pulls, i), time, frame, Vector3::zeros());
        let speed = (motion.velocity.norm_squared() + motion.potential).sqrt();
        let crossing = motion.softening.max(finest) / speed;
        let caution = if motion.softening > 0.0 { 1.0 } else { FIRST_STEP_CAUTION };
        match caution * motion.longest_step(accuracy).min(crossing).min(in_fields) {
            f64::INFINITY if has_forces => BLIND_STEP,
            _ if speed == 0.0 && motion.acceleration != Vector3::zeros() => BLIND_STEP,
            longest => longest,
        }
    })
}

/// The shortest of the [`first_steps`].
pub(super) fn shortest_first_step(
    accuracy: f64,
    time: f64,
    system: &System<'_>,
) -> Result<f64, IntegrationError> {
    match first_steps(accuracy, time, system).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((body, 0.0)) => Err(IntegrationError::stall_among(system, body, 0.0, time)),
        shortest => Ok(system
            .forces
            .ranks
            .reduce(shortest.map_or(f64::INFINITY, |(_, step)| step), f64::min)),
    }
}
