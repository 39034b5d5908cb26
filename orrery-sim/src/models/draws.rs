//! Random numbers, of which any body's can be had without the others'.

use std::{f64::consts::TAU, ops::Range};

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::{Bodies, Vector3, ranks::Ranks};

/// The bodies that one thread draws at a time. It is even, to keep pairs together.
const CHUNK: usize = 1024;

/// A position and a velocity.
pub(super) type State = [Vector3<f64>; 2];

/// How the bodies of one part of a model are distributed.
pub(super) trait Distribution: Sync {
    /// Where a body is. The opposite point must be as likely.
    fn position(&self, draw: &mut Draw) -> Vector3<f64>;

    /// How a body at `position` moves. `share`, in (0, 1), ranks it by its main speed.
    fn velocity(&self, position: Vector3<f64>, share: f64, draw: &mut Draw) -> Vector3<f64>;
}

/// The random numbers of one part of a model.
pub(super) struct Draws {
    random: ChaCha8Rng,
    phases: [u64; 3],
}

/// The random numbers of one body, or one pair.
pub(super) struct Draw {
    /// Three numbers in (0, 1) that fill their cube evenly from body to body. What is drawn by them
    /// is free of the shot noise that would set a whole model ringing.
    pub even: [f64; 3],
    random: ChaCha8Rng,
}

impl Draws {
    pub fn new(seed: u64, part: usize) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&(part as u64).to_le_bytes());
        let mut random = ChaCha8Rng::from_seed(key);
        Self { phases: [(); 3].map(|()| random.next_u64()), random }
    }

    pub fn of(&self, index: usize) -> Draw {
        /// The fractional parts of the golden ratio, √2 and √3.
        const STRIDES: [u64; 3] =
            [0x9E37_79B9_7F4A_7C15, 0x6A09_E667_F3BC_C909, 0xBB67_AE85_84CA_A73B];
        let turn = |k: usize| self.phases[k].wrapping_add(STRIDES[k].wrapping_mul(index as u64));
        let mut random = self.random.clone();
        random.set_stream(index as u64 + 1);
        Draw { even: [0, 1, 2].map(|k| open_unit(turn(k))), random }
    }

    /// This rank's `slice` of `count` massless bodies, which are centred and at rest.
    ///
    /// They lie in opposite pairs, so no shift is needed that would displace a cusp; an odd count ends
    /// with a ring of three. Each has a velocity of its own, less the mean of all.
    pub fn mirrored(
        &self,
        count: usize,
        slice: Range<usize>,
        distribution: &impl Distribution,
        ranks: &Ranks,
    ) -> Bodies {
        // Pairs and the ring are drawn whole, and then cut.
        let has_ring = count > 1 && count % 2 == 1 && slice.end + 3 > count;
        let (start, end) = match has_ring {
            true => (slice.start.min(count - 3) & !1, count),
            false => (slice.start & !1, slice.end.next_multiple_of(2).min(count)),
        };
        let mut bodies = Bodies::zeros(end - start);
        let (positions, velocities) = bodies.phase_space_mut();
        let chunks = positions.par_chunks(CHUNK).zip(velocities.par_chunks(CHUNK)).enumerate();
        chunks.for_each(|(chunk, (mut positions, mut velocities))| {
            for pair in 0..positions.len() / 2 {
                let mut draw = self.of((start + chunk * CHUNK) / 2 + pair);
                let (position, share) = (distribution.position(&mut draw), draw.even[1]);
                let twins = [(position, share), (-position, (share + 0.5).fract())];
                for (i, (position, share)) in (2 * pair..).zip(twins) {
                    positions.set(i, position);
                    velocities.set(i, distribution.velocity(position, share, &mut draw));
                }
            }
        });
        if has_ring {
            let ring = bodies.len() - 3;
            let (first, mut draw) = (bodies.at(ring).position, self.of(count / 2));
            let sideways = first.norm() * Vector3::z().cross(&first).normalize();
            for third in 1..3 {
                let (sin, cos) = (TAU / 3.0 * third as f64).sin_cos();
                let position = cos * first + sin * sideways;
                let velocity = distribution.velocity(position, draw.uniform(), &mut draw);
                bodies.positions_mut().set(ring + third, position);
                bodies.velocities_mut().set(ring + third, velocity);
            }
        }
        if slice != (start..end) {
            bodies = bodies.select(&Vec::from_iter(slice.start - start..slice.end - start));
        }
        let drift = ranks.sum(bodies.velocities().iter().sum::<Vector3<f64>>()) / count as f64;
        bodies.velocities_mut().par_update(|_, velocity| velocity - drift);
        bodies
    }
}

impl Draw {
    /// A number in (0, 1).
    pub fn uniform(&mut self) -> f64 {
        open_unit(self.random.random())
    }

    pub fn angle(&mut self) -> f64 {
        TAU * self.uniform()
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * self.angle().cos()
    }

    pub fn direction(&mut self) -> Vector3<f64> {
        let (z, (sin, cos)) = (2.0 * self.uniform() - 1.0, self.angle().sin_cos());
        let across = (1.0 - z * z).sqrt();
        Vector3::new(across * cos, across * sin, z)
    }

    /// The same draw with its shot noise, for bodies that stand for single stars.
    pub fn independent(mut self) -> Self {
        Self { even: [(); 3].map(|()| self.uniform()), ..self }
    }
}

fn open_unit(bits: u64) -> f64 {
    ((bits >> 16) as f64 + 0.5) / (1u64 << 48) as f64
}

/// A `slice` of some massless bodies, each in its `state`.
pub(super) fn tracers<E: Send>(
    slice: Range<usize>,
    state: impl Fn(usize) -> Result<State, E> + Sync,
) -> Result<Bodies, E> {
    let mut bodies = Bodies::zeros(slice.len());
    let (positions, velocities) = bodies.phase_space_mut();
    let chunks = positions.par_chunks(CHUNK).zip(velocities.par_chunks(CHUNK)).enumerate();
    let outcomes = chunks.map(|(chunk, (mut positions, mut velocities))| {
        (0..positions.len()).try_for_each(|i| {
            let [position, velocity] = state(slice.start + chunk * CHUNK + i)?;
            positions.set(i, position);
            velocities.set(i, velocity);
            Ok(())
        })
    });
    outcomes.find_first(Result::is_err).unwrap_or(Ok(())).map(|()| bodies)
}
