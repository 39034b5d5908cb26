//! Isotropic spheres, each in equilibrium under its own gravity.

use std::f64::consts::TAU;

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{softening, speed};
use crate::{
    Bodies, BodiesError, Species, Units, Vector3,
    memory::{NotEnoughMemory, ensure_fits},
};

/// The shape of a sphere, in units that make G, its whole mass and its scale radius 1.
pub trait Profile: Sync {
    /// The mass in a unit of volume.
    fn density(&self, radius: f64) -> f64;
    /// The radius that holds `fraction` of the mass.
    fn radius_holding(&self, fraction: f64) -> f64;
    /// The potential, with its sign changed.
    fn depth(&self, radius: f64) -> f64;
    /// The density in phase space, up to a factor. It must rise with the `binding` energy.
    fn distribution(&self, binding: f64) -> f64;
}

/// Why a model cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A parameter is out of range.
    #[error("the model's `{name}` is {value}; it must be {requirement}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it should be.
        requirement: &'static str,
    },
    /// The parameters give bodies that cannot be used.
    #[error(transparent)]
    Bodies(#[from] BodiesError),
    /// The bodies do not fit in memory.
    #[error(transparent)]
    Memory(#[from] NotEnoughMemory),
}

/// A sphere of equal bodies: a [`Plummer`](super::Plummer) or a [`Hernquist`](super::Hernquist).
///
/// The profiles reach to infinity, so they are [cut](Self::cut). The bodies are
/// [softened](Self::softening_length) unless [told otherwise](Self::softening).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sphere<P> {
    profile: P,
    mass: f64,
    radius: f64,
    count: usize,
    cut: f64,
    softening: Option<f64>,
    species: Species,
    position: Vector3<f64>,
    velocity: Vector3<f64>,
}

impl<P: Profile + Default> Sphere<P> {
    /// `count` stars that weigh `mass` in all, with the scale `radius`, at rest at the origin.
    pub fn new(mass: f64, radius: f64, count: usize) -> Self {
        Self {
            profile: P::default(),
            mass,
            radius,
            count,
            cut: Self::DEFAULT_CUT,
            softening: None,
            species: Species::default(),
            position: Vector3::zeros(),
            velocity: Vector3::zeros(),
        }
    }
}

impl<P: Profile> Sphere<P> {
    /// The share of the endless profile's mass that is kept, unless [`cut`](Self::cut) is called.
    pub const DEFAULT_CUT: f64 = 0.99;

    /// Ends the sphere at the radius that holds this share, from 0.9 to 0.9999, of the endless
    /// profile's mass. The bodies still weigh the sphere's `mass` in all.
    pub fn cut(self, cut: f64) -> Self {
        Self { cut, ..self }
    }

    /// Sets the softening length; 0 makes point masses.
    pub fn softening(self, length: f64) -> Self {
        Self { softening: Some(length), ..self }
    }

    /// Sets what the bodies stand for.
    pub fn species(self, species: Species) -> Self {
        Self { species, ..self }
    }

    /// Puts the centre at `position`.
    pub fn at(self, position: impl Into<Vector3<f64>>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Gives the whole sphere a `velocity`.
    pub fn moving(self, velocity: impl Into<Vector3<f64>>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// The radius that holds `fraction` of the bodies.
    pub fn radius_holding(&self, fraction: f64) -> f64 {
        self.radius * self.profile.radius_holding(fraction * self.cut)
    }

    /// The bodies' softening length: the one that was set, or else what
    /// [`estimate_softening`](super::estimate_softening) would find, free of sampling noise.
    pub fn softening_length(&self) -> f64 {
        self.softening.unwrap_or_else(|| {
            let radius = self.profile.radius_holding(softening::DENSE_SHARE * self.cut);
            let number_density = self.profile.density(radius) * self.count as f64 / self.cut;
            self.radius * softening::for_number_density(number_density)
        })
    }

    /// Draws the bodies. Each depends only on the sphere, `seed` and its own place in the list.
    pub fn sample(&self, units: &Units, seed: u64) -> Result<Bodies, ModelError> {
        self.check()?;
        ensure_fits(self.count, Bodies::BYTES_EACH)?;
        let mut bodies = Bodies::zeros(self.count);
        bodies.masses_mut().fill(self.mass / self.count as f64);
        bodies.softenings_mut().fill(self.softening_length());
        bodies.species_mut().fill(self.species);

        const CHUNK: usize = 1024;
        let unit_speed = (units.g() * self.mass / (self.cut * self.radius)).sqrt();
        let draws = Draws::new(seed);
        let (positions, velocities) = bodies.phase_space_mut();
        let chunks = positions.par_chunks(CHUNK).zip(velocities.par_chunks(CHUNK)).enumerate();
        chunks.for_each(|(chunk, (mut positions, mut velocities))| {
            for i in 0..positions.len() {
                let [position, velocity] = self.body(&draws, chunk * CHUNK + i);
                positions.set(i, self.position + self.radius * position);
                velocities.set(i, self.velocity + unit_speed * velocity);
            }
        });
        bodies.validate()?;
        Ok(bodies)
    }

    /// The position and velocity of a body, in the profile's units.
    ///
    /// Bodies come in pairs, opposite each other on orbits of one shape, so the sphere is centred
    /// and at rest with no shift that would displace a cusp. An odd count ends with a ring of three.
    fn body(&self, draws: &Draws, index: usize) -> [Vector3<f64>; 2] {
        let Some(last_pair) = (self.count / 2).checked_sub(1) else {
            return [Vector3::zeros(); 2];
        };
        let pair = (index / 2).min(last_pair);
        let (fraction, mut random) = draws.for_pair(pair as u64);
        let radius = self.profile.radius_holding(fraction * self.cut);
        let speed = speed::draw(&self.profile, self.profile.depth(radius), &mut random);
        let state = [radius * direction(&mut random), speed * direction(&mut random)];

        let place = index - 2 * pair;
        if pair == last_pair && self.count % 2 == 1 {
            let normal = state[0].cross(&state[1]).normalize();
            let (sin, cos) = (TAU / 3.0 * place as f64).sin_cos();
            return state.map(|vector| cos * vector + sin * normal.cross(&vector));
        }
        if place == 0 { state } else { state.map(|vector| -vector) }
    }

    fn check(&self) -> Result<(), ModelError> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let softening = self.softening.unwrap_or(0.0);
        let rules = [
            ("count", self.count as f64, self.count > 0, "at least 1"),
            ("mass", self.mass, positive(self.mass), "a positive number"),
            ("radius", self.radius, positive(self.radius), "a positive number"),
            ("cut", self.cut, (0.9..=0.9999).contains(&self.cut), "from 0.9 to 0.9999"),
            ("softening", softening, softening == 0.0 || positive(softening), "zero or more"),
        ];
        match rules.into_iter().find(|&(_, _, holds, _)| !holds) {
            Some((name, value, _, requirement)) => {
                Err(ModelError::Parameter { name, value, requirement })
            }
            None => Ok(()),
        }
    }
}

/// The random numbers of one sphere, of which any pair's can be had without the others'.
struct Draws {
    random: ChaCha8Rng,
    phase: u64,
}

impl Draws {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Self { phase: random.next_u64(), random }
    }

    /// The share of the mass that lies inside a pair, in (0, 1), and a stream for all else about it.
    ///
    /// The shares advance by the golden ratio, which spreads them evenly: the mass profile is then
    /// free of the shot noise that would set the whole sphere ringing.
    fn for_pair(&self, pair: u64) -> (f64, ChaCha8Rng) {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let turn = self.phase.wrapping_add(pair.wrapping_mul(GOLDEN_RATIO));
        let mut random = self.random.clone();
        random.set_stream(pair + 1);
        (((turn >> 16) as f64 + 0.5) / (1u64 << 48) as f64, random)
    }
}

fn direction(random: &mut impl Rng) -> Vector3<f64> {
    let z = 2.0 * random.random::<f64>() - 1.0;
    let (sin, cos) = (TAU * random.random::<f64>()).sin_cos();
    let across = (1.0 - z * z).sqrt();
    Vector3::new(across * cos, across * sin, z)
}
