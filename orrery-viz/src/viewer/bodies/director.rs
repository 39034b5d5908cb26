//! Moves the camera with the bodies: as the source asks until the user steers, and then with what it follows.

use nalgebra::{Vector3, Vector4};

use crate::{
    Camera,
    sources::watch::Glide,
    viewer::{Rig, Stage},
};

/// The seconds in which the frame catches up with the bodies, by a factor of e.
const CATCHING_UP: f64 = 1.2;
/// How many widths a few bodies may stray before it does.
const STRAY: f64 = 0.15;
/// How many times narrower the view gets on a flight to a body.
const APPROACH: f64 = 3.0;

pub(super) struct Director {
    /// The body that the user chose to follow.
    chosen: Option<u64>,
    /// Where the followed point was in the last frame.
    anchor: Option<Vector3<f64>>,
    /// How far the centre and the logarithm of the width are from those that suit the latest still.
    lag: Vector4<f64>,
}

impl Director {
    pub fn new(glide: &Glide) -> Self {
        Self { chosen: None, anchor: glide.followed(), lag: Vector4::zeros() }
    }

    pub fn begin(&mut self, glide: &Glide, rig: &mut Rig) {
        *self = Self::new(glide);
        *rig = Rig::new(glide.from.camera(glide.time(), self.anchor));
        rig.is_following = self.anchor.is_some();
    }

    /// Flies to the body with this `id`, and stays with it.
    pub fn follow(&mut self, id: u64, glide: &Glide, rig: &mut Rig) {
        if let Some(position) = glide.locate(id) {
            (self.chosen, self.anchor, rig.is_following) = (Some(id), Some(position), true);
            rig.fly_to(position, rig.camera.width / APPROACH);
        }
    }

    pub fn chosen(&self) -> Option<u64> {
        self.chosen
    }

    /// Whether the camera is still on what the source follows.
    pub fn keeps_to_the_source(&self, rig: &Rig) -> bool {
        rig.is_following && self.chosen.is_none()
    }

    pub fn update(&mut self, before: &Glide, now: &Glide, has_jumped: bool, stage: &mut Stage) {
        let (covered, rig) = (stage.covered().min(now.from.spare), &mut stage.rig);
        let anchor = self.chosen.map_or_else(|| now.followed(), |id| now.locate(id));
        let way =
            anchor.zip(std::mem::replace(&mut self.anchor, anchor)).map(|(to, from)| to - from);
        if rig.is_steered {
            rig.is_following &= anchor.is_some();
            return rig.carry(way.filter(|_| rig.is_following).unwrap_or_default());
        }
        let [old, new] = [before, now].map(|glide| glide.from.camera(now.time(), anchor));
        let frame = |camera: &Camera| camera.centre.push(camera.width.ln());
        self.lag =
            if has_jumped { Vector4::zeros() } else { self.lag + (frame(&old) - frame(&new)) };
        // A frame that closed in on a few bodies would swing with every turn.
        let is_outgrown = self.lag.w < 0.0 || self.lag.xyz().norm() > STRAY * rig.camera.width;
        if stage.clock.is_running() && (is_outgrown || !now.from.is_few()) {
            self.lag *= (-stage.elapsed / CATCHING_UP).exp();
        }
        let (centre, width) = (new.centre + self.lag.xyz(), new.width * self.lag.w.exp());
        rig.camera = rig.beside(covered, Camera { centre, width, ..new });
    }
}
