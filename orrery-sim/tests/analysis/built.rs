//! Systems whose every figure is known, built without the library's models.

use std::f64::consts::{PI, TAU};

use orrery_sim::{Bodies, Body, Species, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const PLUMMER_RADIUS: f64 = 3.0 * PI / 16.0;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    pub fn normal(&mut self) -> Vector3<f64> {
        Vector3::from_fn(|_, _| {
            (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (TAU * self.uniform()).cos()
        })
    }

    /// A sphere of unit mass, from the radius that holds each share of it and the dispersion there.
    pub fn sphere(
        &mut self,
        count: usize,
        radius: fn(f64) -> f64,
        dispersion: fn(f64) -> f64,
    ) -> Bodies {
        let body = |i| {
            let r = radius((i as f64 + 0.5) / count as f64);
            Body::new(
                1.0 / count as f64,
                self.normal().normalize() * r,
                self.normal() * dispersion(r),
            )
        };
        (0..count).map(body).collect()
    }

    /// A Plummer sphere in Hénon units, with Gaussian velocities of the right dispersion.
    pub fn plummer(&mut self, count: usize) -> Bodies {
        let radius = |share: f64| PLUMMER_RADIUS / (share.powf(-2.0 / 3.0) - 1.0).sqrt();
        self.sphere(count, radius, plummer_dispersion)
    }

    /// An exponential disc of unit mass and scale, with a sech²(z / 0.1) profile, that turns at unit
    /// speed with dispersions of 0.2, 0.14 and 0.1. Its density goes as 1 + 2 `bar` cos 2(φ - 0.5).
    pub fn disc(&mut self, count: usize, bar: f64) -> Bodies {
        let body = |_| {
            let radius = -((1.0 - self.uniform()) * (1.0 - self.uniform())).ln();
            let angle = loop {
                let angle = TAU * self.uniform();
                if 2.0 * self.uniform() < 1.0 + 2.0 * bar * (2.0 * (angle - 0.5)).cos() {
                    break angle;
                }
            };
            let outward = Vector3::new(angle.cos(), angle.sin(), 0.0);
            let position =
                outward * radius + Vector3::z() * 0.1 * (2.0 * self.uniform() - 1.0).atanh();
            let v = self.normal().component_mul(&Vector3::new(0.2, 0.14, 0.1));
            let velocity =
                outward * v.x + Vector3::z().cross(&outward) * (1.0 + v.y) + Vector3::z() * v.z;
            Body { species: Species::Disc, ..Body::new(1.0 / count as f64, position, velocity) }
        };
        (0..count).map(body).collect()
    }
}

pub fn plummer_dispersion(radius: f64) -> f64 {
    (6.0 * radius.hypot(PLUMMER_RADIUS)).powf(-0.5)
}

pub fn moved(mut bodies: Bodies, position: [f64; 3], velocity: [f64; 3]) -> Bodies {
    bodies.shift(position.into(), velocity.into());
    bodies
}

/// The `parts` together, each as a group.
pub fn joined(parts: impl IntoIterator<Item = Bodies>) -> Bodies {
    let mut all = Bodies::default();
    for (mut part, group) in parts.into_iter().zip(0..) {
        part.groups_mut().fill(group);
        all.append(part);
    }
    all.ids_mut().iter_mut().zip(1..).for_each(|(id, number)| *id = number);
    all
}
