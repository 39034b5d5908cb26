//! A camera with weight.

use nalgebra::{Rotation3, Vector2, Vector3};

use crate::Camera;

/// The radians through which a drag across the whole width turns the camera.
const TURN: f64 = 5.0;
/// The seconds in which a spin, a zoom and a flight each fall by a factor of e.
const COASTING: f64 = 0.25;
const ZOOMING: f64 = 0.09;
const FLYING: f64 = 0.16;
/// A motion that has less than this many widths to go is over.
const ARRIVED: f64 = 3e-4;
/// How much narrower and wider than at first the view may get.
const ZOOMS: [f64; 2] = [1e-10, 1e4];

/// The camera, and the motions that it has yet to finish. Places and drags are in widths of the picture,
/// to the right and upward.
#[derive(Clone, Debug)]
pub struct Rig {
    /// Where it is now.
    pub camera: Camera,
    /// Whether the user has moved it. Until then a show may.
    pub is_steered: bool,
    /// Whether it keeps something in the middle. It then zooms toward that, until it is panned.
    pub is_following: bool,
    /// The place about which it turns.
    pub(super) pivot: Vector2<f64>,
    first_width: f64,
    /// In widths of drag for each second.
    spin: Vector2<f64>,
    /// The logarithm of the factor by which the width has yet to change, and the place that stays put.
    zoom: (f64, Vector2<f64>),
    /// The centre and the width that it is flying to.
    flight: Option<(Vector3<f64>, f64)>,
}

impl Rig {
    /// At rest.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            is_steered: false,
            is_following: false,
            pivot: Vector2::zeros(),
            first_width: camera.width,
            spin: Vector2::zeros(),
            zoom: (0.0, Vector2::zeros()),
            flight: None,
        }
    }

    /// Has it turn about the middle of what is left when a share of the width is `covered` at the right. It
    /// gives the `camera` that shows there what this one has in its middle.
    pub(super) fn beside(&mut self, covered: f64, camera: Camera) -> Camera {
        self.pivot = Vector2::new(-covered / 2.0, 0.0);
        Camera { centre: camera.centre - offset(&camera, self.pivot), ..camera }
    }

    /// Turns what is seen as a hand would turn a ball.
    pub(super) fn orbit(&mut self, drag: Vector2<f64>) {
        let turn = Rotation3::new(Vector3::new(-drag.y, drag.x, 0.0) * TURN);
        let axes = (turn * self.camera.rotation()).inverse();
        let before = offset(&self.camera, self.pivot);
        self.camera = self.camera.facing(axes * Vector3::z(), axes * Vector3::x());
        let after = offset(&self.camera, self.pivot);
        self.camera.centre += before - after;
        self.is_steered = true;
    }

    /// Lets it go on turning as if dragged at this `speed`, ever more slowly.
    pub(super) fn fling(&mut self, speed: Vector2<f64>) {
        self.spin = speed;
    }

    /// Slides what is seen along with a `drag`.
    pub(super) fn pan(&mut self, drag: Vector2<f64>) {
        let way = offset(&self.camera, drag);
        self.camera.centre -= way;
        (self.is_steered, self.is_following, self.flight) = (true, false, None);
    }

    /// Begins to change the width by a `factor`, about a `place` that stays where it is.
    pub(super) fn zoom(&mut self, factor: f64, place: Vector2<f64>) {
        self.is_steered = true;
        if let Some((centre, width)) = self.flight {
            self.flight = Some((centre, self.bounded(width * factor)));
        } else {
            let place = if self.is_following { self.pivot } else { place };
            self.zoom = (self.zoom.0 + factor.ln(), place);
        }
    }

    /// Begins a flight to this `centre` and `width`.
    pub fn fly_to(&mut self, centre: Vector3<f64>, width: f64) {
        (self.is_steered, self.zoom.0, self.pivot) = (true, 0.0, Vector2::zeros());
        self.flight = Some((centre, self.bounded(width)));
    }

    /// Moves it, and the end of its flight, along with what it follows.
    pub fn carry(&mut self, way: Vector3<f64>) {
        self.camera.centre += way;
        self.flight.iter_mut().for_each(|(centre, _)| *centre += way);
    }

    /// Lets some `seconds` of its motions pass.
    pub(super) fn advance(&mut self, seconds: f64) {
        let done = |time: f64| 1.0 - (-seconds / time).exp();
        if self.spin.norm() * COASTING > ARRIVED {
            self.orbit(self.spin * (COASTING * done(COASTING)));
            self.spin *= 1.0 - done(COASTING);
        }
        if let (left, place) = self.zoom
            && left != 0.0
        {
            let step = if left.abs() < ARRIVED { left } else { left * done(ZOOMING) };
            let width = self.bounded(self.camera.width * step.exp());
            let way = offset(&self.camera, place) * (1.0 - width / self.camera.width);
            self.camera.centre += way;
            (self.camera.width, self.zoom.0) = (width, left - step);
        }
        if let Some((centre, width)) = self.flight {
            let camera = &mut self.camera;
            camera.centre = camera.centre.lerp(&centre, done(FLYING / 1.5));
            camera.width *= (width / camera.width).powf(done(FLYING));
            let left = (centre - camera.centre).norm() / width + (width / camera.width).ln().abs();
            if left < 3.0 * ARRIVED {
                (camera.centre, camera.width, self.flight) = (centre, width, None);
            }
        }
    }

    /// Whether it has a motion to finish.
    pub fn is_moving(&self) -> bool {
        self.spin.norm() * COASTING > ARRIVED || self.zoom.0 != 0.0 || self.flight.is_some()
    }

    fn bounded(&self, width: f64) -> f64 {
        width.max(ZOOMS[0] * self.first_width).min(ZOOMS[1] * self.first_width)
    }
}

/// From the centre to a `place` in the picture.
fn offset(camera: &Camera, place: Vector2<f64>) -> Vector3<f64> {
    camera.rotation().inverse() * place.push(0.0) * camera.width
}
