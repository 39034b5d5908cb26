//! Draws on a real driver, reads the pixels back, and compares them with the CPU's answer.

mod embedding;
mod finish;
mod light;
#[cfg(feature = "sources")]
mod sources;

use orrery_core::{Vec3Array, Vector3};
use orrery_viz::{Colour, Headless, Image, RenderSettings};

fn headless() -> Headless {
    Headless::new().unwrap()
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

/// The largest difference between two pictures in any channel of any pixel.
fn difference(a: &Image, b: &Image) -> u8 {
    assert_eq!(a.size(), b.size());
    let channels = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
