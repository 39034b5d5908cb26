//! Draws on a real driver, reads the pixels back, and compares them with the CPU's answer.

mod dust;
mod embedding;
mod fields;
mod finish;
mod light;
mod measurement;
mod neighbours;
#[cfg(feature = "sources")]
mod sources;
mod tiles;
mod uploads;

use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Colour, DepositPath, Headless, Image, Points, RenderSettings, neighbour_sizes};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn headless() -> Headless {
    Headless::new().unwrap()
}

fn every_path() -> [Headless; 3] {
    [DepositPath::Compute, DepositPath::Sprites, DepositPath::Processor]
        .map(|path| Headless::with_path(path).unwrap())
}

/// A Plummer sphere of unit scale, in which every body has a colour and some dust.
struct Sphere {
    at: Vec3Array,
    sizes: Vec<f64>,
    lights: Vec<Colour>,
    dust: Vec<f64>,
}

impl Sphere {
    fn new(count: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(7);
        let body = |index: usize| {
            let radius = (((index as f64 + 0.5) / count as f64).powf(-2.0 / 3.0) - 1.0).powf(-0.5);
            let z: f64 = random.random_range(-1.0..1.0);
            let (y, x) = random.random_range(0.0..std::f64::consts::TAU).sin_cos();
            let across = (1.0 - z * z).sqrt();
            Vector3::new(x * across, y * across, z) * radius
        };
        let at: Vec3Array = (0..count).map(body).collect();
        let light = |_| Colour::new(1.0, random.random(), random.random()) * (1.0 / count as f32);
        let lights = (0..count).map(light).collect();
        Self {
            sizes: neighbour_sizes(at.span()),
            at,
            lights,
            dust: vec![3.0 / count as f64; count],
        }
    }

    fn stars(&self) -> Points<'_> {
        Points::new(self.at.span(), &self.lights).with_sizes(&self.sizes)
    }

    /// Its stars, some of which are sharp, and its dust.
    fn layers(&self) -> [Points<'_>; 3] {
        let sharp = Points::new(self.at.span().slice(900..1000), &self.lights[..100]);
        [self.stars(), sharp, Points::of_dust(self.at.span(), &self.dust).with_sizes(&self.sizes)]
    }
}

fn with_compute() -> Headless {
    Headless::with_path(DepositPath::Compute).unwrap()
}

fn positions(points: &[[f64; 3]]) -> Vec3Array {
    points.iter().map(|&point| Vector3::from(point)).collect()
}

/// No glow, and the sharpest optics.
fn plain() -> RenderSettings {
    RenderSettings { glow: 0.0, seeing: 0.0, ..RenderSettings::default() }
}

fn total_red(image: &Image<Colour>) -> f64 {
    image.pixels().iter().map(|pixel| f64::from(pixel.red)).sum()
}

/// The largest difference in any channel of any pixel, over the light there or a millionth of the peak.
fn discrepancy(a: &Image<Colour>, b: &Image<Colour>) -> f32 {
    assert_eq!(a.size(), b.size());
    let floor = 1e-6 * a.pixels().iter().map(|pixel| pixel.red).fold(0.0, f32::max);
    let pixels = a.pixels().iter().zip(b.pixels());
    let channels = pixels.flat_map(|(a, b)| a.channels().into_iter().zip(b.channels()));
    channels.map(|(a, b)| (a - b).abs() / a.max(floor)).max_by(f32::total_cmp).unwrap()
}

/// The largest difference between two pictures in any channel of any pixel.
fn difference(a: &Image, b: &Image) -> u8 {
    assert_eq!(a.size(), b.size());
    let channels = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
