//! The atlas, against closed forms and the harmonic analysis that astronomers apply to real galaxies.

mod light;
mod memory;
mod motion;
mod running;
mod studies;

use nalgebra::{Complex, Vector2};
use orrery_viz::{
    Camera, Colour, Headless, Image, Size,
    fields::{Atlas, Moment, Sky},
};

use crate::plain;

/// Two smooth arms in a disc of unit radius, with every light off.
const DARK: &str = "count = 200_000
radius = 1
raggedness = 0
segments = 0
feathers = 0
flocculence = 0
halo = 0
bulge = 0
disc = 0
young = 0
nebulae = 0
dust = 0
sky = 0
diffraction = 0
camera.width = 3
look.exposure = 1";

const SQUARE: Size = Size::new(128, 128);

fn galaxy(settings: &[&str]) -> Sky {
    Sky::new("dark", Atlas::from_toml(DARK).unwrap(), settings).unwrap()
}

/// From above, with the whole disc in view.
fn face_on(time: f64) -> Moment {
    Moment::new(time, Camera::new([0.0; 3], 3.0))
}

fn measure(headless: &mut Headless, sky: &Sky, moment: Moment, size: Size) -> Image<Colour> {
    headless.measure(&sky.sample(&moment), &moment.camera, &plain(), size).unwrap()
}

/// Each pixel with its position, in a picture that is `width` wide.
fn placed(image: &Image<Colour>, width: f64) -> impl Iterator<Item = (Vector2<f64>, Colour)> {
    let [across, up] = [image.size().width, image.size().height].map(f64::from);
    (0..).zip(image.pixels()).map(move |(index, &light): (u32, _)| {
        let (column, row) = (f64::from(index) % across, (f64::from(index) / across).floor());
        let pixel = Vector2::new(column + 0.5 - across / 2.0, up / 2.0 - row - 0.5);
        (pixel * width / across, light)
    })
}

fn total(image: &Image<Colour>) -> f64 {
    image.pixels().iter().map(|light| f64::from(light.luminance())).sum()
}

/// The pixels of a picture that is 3 radii wide, in a narrow ring.
fn ring(image: &Image<Colour>, radius: f64) -> impl Iterator<Item = (Vector2<f64>, Colour)> {
    placed(image, 3.0).filter(move |(place, _)| (place.norm() - radius).abs() < 0.04)
}

/// The light of a ring that repeats `order` times round it. Its argument is `order` times a crest's angle.
fn harmonic(image: &Image<Colour>, radius: f64, order: i32) -> Complex<f64> {
    let term = |(place, light): (Vector2<f64>, Colour)| {
        (Complex::new(place.x, place.y) / place.norm()).powi(order) * f64::from(light.luminance())
    };
    ring(image, radius).map(term).sum()
}
