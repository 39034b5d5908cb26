//! The leapfrog's bodies on a card, and their way there and back.

use orrery_core::{Bodies, Vec3Array, Vector3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    super::{System, host::Tracks},
    backend::{CENSUS_LENGTH, LEVELS},
};
use crate::{
    card::{Array, Commands, Context},
    gravity::{
        CardError, GravityError,
        card::{FIRST_WORDS, Lattice, Placed, Request},
    },
};

/// The greatest speed, in the card's units, that leaves the steps within the range of `f32`.
const FASTEST: f64 = 1e18;

/// What holds from the time when the bodies are put on a lattice until they might leave it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Voyage {
    lattice: Lattice,
    /// The time at which the lattice has its own origin, and the velocity with which it moves on.
    start: f64,
    frame: [f64; 3],
    /// A bound on the bodies' coordinates, and one on their speeds, in the card's units.
    pub extent: f64,
    pub fastest: f64,
    /// The length of the keys that sort the bodies.
    pub words: usize,
}

impl Voyage {
    fn speed_unit(&self) -> f64 {
        self.lattice.potential_unit.sqrt()
    }

    /// A `length` in the card's units.
    pub fn length(&self, length: f64) -> f64 {
        length * self.lattice.length
    }

    /// A `duration` in the card's units.
    pub fn duration(&self, duration: f64) -> f64 {
        duration * self.speed_unit() * self.lattice.length
    }

    /// The farthest that a body can go on the lattice in a `duration`.
    pub fn travel(&self, duration: f64) -> f64 {
        self.fastest * self.duration(duration).abs()
    }

    /// Whether every body will still be on the lattice after a `duration`.
    pub fn has_room_for(&self, duration: f64) -> bool {
        self.extent + self.travel(duration) < Lattice::ROOM
    }
}

/// The bodies with the very bits that they had on the card, which `f64` would round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stored {
    pub voyage: Voyage,
    coarse: Vec<[i32; 4]>,
    fine: Vec<[f32; 4]>,
    velocities: Vec<[f32; 4]>,
}

fn widen([x, y, z, _]: [f32; 4]) -> Vector3<f64> {
    Vector3::new(x, y, z).cast()
}

fn narrow(vector: Vector3<f64>) -> [f32; 4] {
    vector.cast::<f32>().push(0.0).into()
}

impl Stored {
    pub fn fits(&self, len: usize) -> bool {
        [self.coarse.len(), self.fine.len(), self.velocities.len()] == [len; 3]
    }

    /// The positions and the velocities in the user's units, if it is now `time`.
    pub fn phase_space(&self, time: f64) -> [Vec3Array; 2] {
        let (Voyage { lattice, start, frame, .. }, unit) = (self.voyage, self.voyage.speed_unit());
        let frame = Vector3::from(frame);
        let position = |i| lattice.position(self.coarse[i], self.fine[i]) + frame * (time - start);
        let mut arrays = [(); 2].map(|()| Vec3Array::zeros(self.coarse.len()));
        arrays[0].span_mut().par_update(|i, _| position(i));
        arrays[1].span_mut().par_update(|i, _| widen(self.velocities[i]) * unit + frame);
        arrays
    }
}

pub(super) struct Resident {
    pub voyage: Voyage,
    pub placed: Placed,
    pub velocities: Array<[f32; 4]>,
    /// At the start of each body's current step.
    pub accelerations: Array<[f32; 4]>,
    pub census: Array<u32>,
    /// The number of bodies on each level.
    pub populations: [usize; LEVELS],
}

impl Resident {
    /// Puts the system's bodies on a new lattice at `time`, with room for a drift of `duration`,
    /// unless they are too fast for it.
    pub fn embark(
        system: &mut System<'_>,
        tracks: &Tracks,
        request: Request,
        [time, duration]: [f64; 2],
    ) -> Result<Option<Self>, GravityError> {
        let (bodies, gravity) = (&*system.bodies, &mut system.forces.gravity);
        let velocity = |i: usize| bodies.velocities().at(i) - Vector3::from(tracks.frame);
        let speeds = (0..bodies.len()).into_par_iter().map(|i| velocity(i).norm());
        let fastest = speeds.reduce(|| 0.0, f64::max);
        let placed = gravity.place(bodies, fastest * duration.abs())?;
        let (start, frame, extent, words) = (time, tracks.frame, Lattice::FILLED, FIRST_WORDS);
        let mut voyage = Voyage { lattice: placed.lattice, start, frame, extent, fastest, words };
        voyage.fastest /= voyage.speed_unit();
        let velocity = |i| narrow(velocity(i) / voyage.speed_unit());
        let solver = gravity.card_solver()?;
        let (context, all) = (solver.context.clone(), request.among(bodies.len(), bodies.len(), 0));
        let embarked = context.guard(|| {
            let mut resident = Self::new(&context, voyage, placed, velocity, bodies, tracks)?;
            let Self { placed, voyage, .. } = &mut resident;
            solver.solve(&mut Commands::new(&context), placed, &all, &mut voyage.words)?;
            Ok((voyage.fastest < FASTEST).then_some(resident))
        });
        Ok(embarked?)
    }

    /// Puts `stored` bodies back as they were.
    pub fn restore(
        context: &Context,
        stored: &Stored,
        bodies: &Bodies,
        tracks: &Tracks,
    ) -> Result<Self, CardError> {
        let placed = Placed::new(
            context,
            &stored.voyage.lattice,
            bodies.len(),
            |i| stored.coarse[i],
            |i| stored.fine[i],
        )?;
        Self::new(context, stored.voyage, placed, |i| stored.velocities[i], bodies, tracks)
    }

    fn new(
        context: &Context,
        voyage: Voyage,
        placed: Placed,
        velocity: impl Fn(usize) -> [f32; 4] + Sync,
        bodies: &Bodies,
        tracks: &Tracks,
    ) -> Result<Self, CardError> {
        let (count, unit) = (bodies.len(), voyage.lattice.acceleration_unit());
        let levels = Array::from_fn(context, count, |i| tracks.levels[i].into())?;
        let mut populations = [0; LEVELS];
        tracks.levels.iter().for_each(|&level| populations[usize::from(level)] += 1);
        Ok(Self {
            voyage,
            placed: Placed { levels, ..placed }.with_black_holes(context, bodies)?,
            velocities: Array::from_fn(context, count, velocity)?,
            accelerations: Array::from_fn(context, count, |i| {
                narrow(tracks.accelerations.at(i) / unit)
            })?,
            census: Array::new(context, CENSUS_LENGTH),
            populations,
        })
    }

    /// A copy of the bodies, which also brings the `tracks` up to date. If it fails, those are unchanged.
    pub fn fetch(&self, context: &Context, tracks: &mut Tracks) -> Result<Stored, CardError> {
        let (stored, levels, accelerations) = context.guard(|| {
            let Placed { coarse, fine, levels, .. } = &self.placed;
            let (coarse, fine) = (coarse.to_vec(context)?, fine.to_vec(context)?);
            let velocities = self.velocities.to_vec(context)?;
            let stored = Stored { voyage: self.voyage, coarse, fine, velocities };
            Ok((stored, levels.to_vec(context)?, self.accelerations.to_vec(context)?))
        })?;
        let unit = self.voyage.lattice.acceleration_unit();
        tracks.levels = levels.into_iter().map(|level| level as u8).collect();
        tracks.accelerations.span_mut().par_update(|i, _| widen(accelerations[i]) * unit);
        Ok(stored)
    }
}
