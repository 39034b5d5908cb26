//! The visible bodies at one time, and between two.

use std::sync::{Arc, OnceLock};

use orrery_core::{Bodies, Vector3};
use rayon::prelude::*;

use super::{FEW, kin::Kin};

/// On a circle, the chord and the mean velocity disagree by this share after an eighth of a turn.
const MISMATCH: f64 = 0.051;

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    pub time: f64,
    pub position: Vector3<f64>,
    pub velocity: Vector3<f64>,
}

impl State {
    /// The state a `share` of the way to `next`, on the cubic that matches both.
    pub fn toward(&self, next: &Self, share: f64) -> Self {
        let (gap, rest) = (next.time - self.time, 1.0 - share);
        let chord = next.position - self.position;
        let bend = self.velocity * rest - next.velocity * share;
        Self {
            time: self.time + share * gap,
            position: self.position
                + chord * (share * share * (3.0 - 2.0 * share))
                + bend * (gap * share * rest),
            velocity: chord * (6.0 * share * rest / gap)
                + self.velocity * (rest * (1.0 - 3.0 * share))
                + next.velocity * (share * (3.0 * share - 2.0)),
        }
    }
}

/// The visible bodies at one time, in order of id.
#[derive(Debug)]
pub(super) struct Moment {
    pub time: f64,
    pub bodies: Arc<Bodies>,
    /// Their order and their sizes, which one search finds.
    layout: OnceLock<(Arc<Kin>, Vec<f64>)>,
}

impl Moment {
    pub fn new(time: f64, bodies: Arc<Bodies>) -> Self {
        Self { time, bodies, layout: OnceLock::new() }
    }

    fn layout(&self) -> &(Arc<Kin>, Vec<f64>) {
        self.layout.get_or_init(|| {
            let (kin, sizes) = Kin::of(&self.bodies);
            (kin.into(), sizes)
        })
    }

    pub fn kin(&self) -> &Kin {
        &self.layout().0
    }

    /// How far each body's light is spread.
    pub fn sizes(&self) -> &[f64] {
        &self.layout().1
    }

    /// The place of the body with this `id`. If no body has come or gone, that is `guess`.
    pub fn find(&self, id: u64, guess: usize) -> Option<usize> {
        let ids = self.bodies.ids();
        if ids.get(guess) == Some(&id) { Some(guess) } else { ids.binary_search(&id).ok() }
    }

    pub fn state(&self, index: usize) -> State {
        let (positions, velocities) = (self.bodies.positions(), self.bodies.velocities());
        State { time: self.time, position: positions.at(index), velocity: velocities.at(index) }
    }

    /// That of a body a `share` of the way to `next`. One that is gone by then keeps straight on.
    pub fn state_toward(&self, index: usize, next: &Self, share: f64) -> State {
        let (now, elapsed) = (self.state(index), share * (next.time - self.time));
        match next.find(self.bodies.ids()[index], index) {
            Some(other) => now.toward(&next.state(other), share),
            None => State {
                time: now.time + elapsed,
                position: now.position + now.velocity * elapsed,
                ..now
            },
        }
    }

    /// The bodies a `share` of the way to `next`.
    pub fn toward(&self, next: &Self, share: f64) -> Self {
        let elapsed = share * (next.time - self.time);
        let partner = |index: usize| next.find(self.bodies.ids()[index], index);
        let state = |index: usize| self.state_toward(index, next, share);
        let mut bodies = Bodies::clone(&self.bodies);
        bodies.positions_mut().par_update(|index, _| state(index).position);
        bodies.velocities_mut().par_update(|index, _| state(index).velocity);
        let later = next.sizes();
        let size = |(index, &size): (usize, &f64)| {
            partner(index).map_or(size, |other| size + (later[other] - size) * share)
        };
        let sizes: Vec<f64> = self.sizes().par_iter().enumerate().map(size).collect();
        let layout = (self.layout().0.clone(), sizes).into();
        Self { time: self.time + elapsed, bodies: bodies.into(), layout }
    }

    /// Whether the bodies turn less than an eighth of an orbit until `next`: all of a few, or half of
    /// a crowd, whose dense core no eye can follow.
    pub fn leads_smoothly_to(&self, next: &Self) -> bool {
        let (count, gap) = (self.bodies.len(), next.time - self.time);
        let drift =
            (self.bodies.centre_of_mass_velocity() + next.bodies.centre_of_mass_velocity()) / 2.0;
        let is_resolved = |&index: &usize| {
            next.find(self.bodies.ids()[index], index).is_some_and(|other| {
                let (a, b) = (self.state(index), next.state(other));
                let mismatch = b.position - a.position - (a.velocity + b.velocity) * (gap / 2.0);
                let speed = (a.velocity - drift).norm().max((b.velocity - drift).norm());
                mismatch.norm() <= MISMATCH * (speed + 1e-5 * drift.norm()) * gap.abs()
            })
        };
        let needed = if count <= FEW { count } else { count / 2 };
        (0..count).into_par_iter().filter(is_resolved).count() >= needed
    }
}
