//! One picture, ready to draw.

use std::{f64::consts::TAU, sync::Arc};

use nalgebra::{Vector2, Vector3};
use orrery_core::Vec3Array;

use super::{
    Captions, ColourScale, Label, StarField,
    exposure::light_showing,
    star_field::{Carried, Individual, Speck, Specks},
    trails::Trail,
};
use crate::{Camera, Colour, Points, RenderSettings, Size};

/// The renderer's least blur, in pixels.
const SHARPEST: f64 = 0.7;
/// The bells of a single body: each one's size in those of its core, and the grey that it alone would show.
const MARKER: [(f64, f32); 4] = [(1.0, 0.9), (2.0, 0.12), (4.5, 0.015), (11.0, 0.002)];
/// The size of the core of a tracer, and of the heaviest body.
const CORE: [f64; 2] = [0.0009, 0.0027];
/// The grey of a trail where it meets its body.
const TRAIL_GREY: f64 = 0.3;
/// The most specks between two knots of a trail, however far the view is zoomed in.
const LONGEST_STRETCH: f64 = 20_000.0;

/// A [`StarField`] with the camera, the settings and the captions that its [`Shot`](super::Shot) gives it.
#[derive(Clone, Debug)]
pub struct Frame {
    field: Arc<StarField>,
    marks: Specks<Colour>,
    settled: Option<Vec3Array>,
    /// Where it is seen from.
    pub camera: Camera,
    /// How it is finished.
    pub settings: RenderSettings,
    /// The pixels that it is meant for.
    pub size: Size,
    /// What is written over it.
    pub captions: Captions,
    /// What the renderer's light in a pixel is multiplied by to give the picture's linear value: mass
    /// for each unit of area in a picture of density, and otherwise exposed light.
    pub gain: f64,
    /// In a picture of density, the colours of those values.
    pub density: Option<ColourScale>,
}

impl Frame {
    /// `strength` multiplies the light of single bodies.
    pub(super) fn new(
        field: Arc<StarField>,
        camera: Camera,
        settings: RenderSettings,
        size: Size,
        strength: f64,
    ) -> Self {
        let mut pen = Pen { camera, settings, size, strength, specks: Vec::new(), carrier: 0 };
        let mut individuals = Vec::from_iter(&field.individuals);
        individuals.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
        let labels = individuals.into_iter().filter_map(|body| pen.draw(body)).collect();
        Self {
            marks: Specks::of_light(&pen.specks),
            settled: field.settled(&camera),
            captions: Captions { labels, ..Captions::default() },
            gain: settings.exposure * (f64::from(size.width) / camera.width).powi(2),
            density: None,
            field,
            camera,
            settings,
            size,
        }
    }

    /// The time that it shows.
    pub fn time(&self) -> f64 {
        self.field.time()
    }

    /// What to give the renderer.
    pub fn layers(&self) -> Vec<Points<'_>> {
        self.field.layers(self.settled.as_ref()).chain(self.marks.layer()).collect()
    }
}

/// Draws single bodies and their trails, equally large and bright at any zoom and under any exposure.
/// Lengths in here are in widths of the view.
struct Pen {
    camera: Camera,
    settings: RenderSettings,
    size: Size,
    strength: f64,
    specks: Vec<Carried<Colour>>,
    /// The place of the body that is being drawn.
    carrier: usize,
}

impl Pen {
    fn blur(&self) -> f64 {
        f64::from(self.settings.seeing).max(SHARPEST / f64::from(self.size.width))
    }

    /// The colour's light, for each square width, that the tone curve shows as this `grey`.
    fn light_for(&self, colour: Colour, grey: f32) -> Colour {
        let exposed = light_showing(grey, &self.settings);
        let gain = self.strength * self.camera.width.powi(2) / self.settings.exposure;
        colour * (f64::from(exposed / colour.luminance()) * gain) as f32
    }

    /// Puts a bell in the plane through the camera's centre, where perspective changes nothing.
    fn dab(&mut self, place: Vector2<f64>, size: f64, amount: Colour) {
        let Camera { centre, width, .. } = self.camera;
        let offset = self.camera.rotation().inverse() * Vector3::new(place.x, place.y, 0.0);
        let speck = Speck { position: centre + offset * width, size: size * width, amount };
        self.specks.push((self.carrier, speck));
    }

    /// Draws a body, and gives its label if it is in view.
    fn draw(&mut self, body: &Individual) -> Option<Label> {
        self.carrier = body.index;
        if let Some(trail) = &body.trail {
            self.draw_trail(trail, body);
        }
        let place = self.camera.project(body.position).filter(|place| place.amax() < 1e3)?;
        let core = (CORE[0] + (CORE[1] - CORE[0]) * body.prominence).max(self.blur());
        for (size, grey) in MARKER.map(|(size, grey)| (size * core, grey)) {
            let area = TAU * (size * size + self.blur().powi(2));
            self.dab(place, size, self.light_for(body.colour, grey) * area as f32);
        }
        let (width, height) = (f64::from(self.size.width), f64::from(self.size.height));
        let [x, y] = [width * (0.5 + place.x), 0.5 * height - width * place.y];
        ((0.0..=width).contains(&x) && (0.0..=height).contains(&y)).then(|| Label {
            text: body.name.clone(),
            place: [x as f32, y as f32],
            lean: [1.0; 2],
            radius: (3.0 * core * width) as f32,
            colour: body.colour,
        })
    }

    fn draw_trail(&mut self, trail: &Trail, body: &Individual) {
        const SHADES: usize = 32;
        let (project, blur) = (self.camera.projector(), self.blur());
        let shades: [Colour; SHADES + 1] = std::array::from_fn(|shade| {
            let grey = TRAIL_GREY * (shade as f64 / SHADES as f64).powf(1.6);
            self.light_for(body.colour, grey as f32) * (TAU.sqrt() * blur) as f32
        });
        let Some(now) = trail.knots.back() else { return };
        // A trail that is seen from a followed body is relative to it.
        let origin = body.position - now.state.position;
        let corner = Vector2::new(0.5, 0.5 / self.size.aspect()).add_scalar(4.0 * blur);
        for (from, to) in trail.knots.iter().zip(trail.knots.iter().skip(1)) {
            let at = |share: f64| project(origin + from.state.toward(&to.state, share).position);
            let (Some(mut last), Some(middle), Some(end)) = (at(0.0), at(0.5), at(1.0)) else {
                continue;
            };
            let length = (middle - last).norm() + (end - middle).norm();
            if (middle.abs() - corner).max() > length {
                continue;
            }
            let steps = (length / blur).ceil().min(LONGEST_STRETCH);
            let [faintest, brightest] = [from, to].map(|knot| trail.strength(knot));
            for share in (1..=steps as usize).map(|step| step as f64 / steps) {
                let Some(place) = at(share) else { break };
                let shade =
                    (faintest + (brightest - faintest) * share).clamp(0.0, 1.0) * SHADES as f64;
                let light =
                    shades[shade as usize].mix(shades[shade.ceil() as usize], shade.fract() as f32);
                if (place.abs() - corner).max() < 0.0 {
                    self.dab((place + last) / 2.0, 0.0, light * (place - last).norm() as f32);
                }
                last = place;
            }
        }
    }
}
