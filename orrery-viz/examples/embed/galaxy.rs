//! Something to look at: a bulge, a disc, and two arms of young stars with dust along them.

use std::f64::consts::{PI, TAU};

use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Colour, Points, neighbour_sizes};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const COUNT: usize = 150_000;

struct Part<T> {
    positions: Vec3Array,
    sizes: Vec<f64>,
    amounts: Vec<T>,
}

impl<T: Copy> Part<T> {
    /// `place` takes four numbers between 0 and 1 to a radius, an angle and a height.
    fn new(seed: u64, each: T, place: impl Fn([f64; 4]) -> [f64; 3]) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let point = |_| {
            let [radius, angle, height] = place([(); 4].map(|()| random.random_range(1e-9..1.0)));
            Vector3::new(radius * angle.cos(), radius * angle.sin(), height)
        };
        let positions: Vec3Array = (0..COUNT).map(point).collect();
        Self { sizes: neighbour_sizes(positions.span()), positions, amounts: vec![each; COUNT] }
    }
}

pub struct Galaxy {
    stars: [Part<Colour>; 3],
    dust: Part<f64>,
}

impl Galaxy {
    pub fn new() -> Self {
        let bell = |share: f64| (share / (1.0 - share)).ln();
        let arms = |lead: f64, breadth: f64| {
            move |[a, b, c, d]: [f64; 4]| {
                let (radius, arm) = (0.3 - 1.1 * (a * b).ln(), PI * (2.0 * c).floor());
                let angle = 3.0 * radius.ln() + arm + lead + breadth * bell((2.0 * c).fract());
                [radius, angle, 0.02 * bell(d)]
            }
        };
        let light = |red, green, blue| Colour::new(red, green, blue) * (1.0 / COUNT as f32);
        let bulge = Part::new(1, light(0.3, 0.22, 0.13), |[a, b, c, _]| {
            let (radius, up) = (0.3 / (1.1 / a.sqrt() - 1.0), 2.0 * b - 1.0);
            [radius * (1.0 - up * up).sqrt(), TAU * c, 0.7 * radius * up]
        });
        let disc = Part::new(2, light(0.3, 0.26, 0.22), |[a, b, c, d]| {
            [-(a * b).ln(), TAU * c, 0.07 * bell(d)]
        });
        let young = Part::new(3, light(0.2, 0.3, 0.55), arms(0.0, 0.25));
        Self {
            stars: [bulge, disc, young],
            dust: Part::new(4, 15.0 / COUNT as f64, arms(0.4, 0.15)),
        }
    }

    pub fn layers(&self) -> Vec<Points<'_>> {
        let Part { positions, sizes, amounts } = &self.dust;
        let stars = self.stars.iter();
        let stars = stars
            .map(|part| Points::new(part.positions.span(), &part.amounts).with_sizes(&part.sizes));
        stars.chain([Points::of_dust(positions.span(), amounts).with_sizes(sizes)]).collect()
    }
}
