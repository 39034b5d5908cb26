//! Keeps the camera to a field's own until the user steers, and to its centre after a click until they pan.

use std::mem;

use nalgebra::Vector3;

use crate::{
    Camera, Size,
    fields::Moment,
    smoothstep,
    sources::FieldSource,
    viewer::{Rig, Stage},
};

/// The seconds that the flight after a click takes.
const FLIGHT: f64 = 1.2;

#[derive(Default)]
pub(super) struct Director {
    /// What the field's own camera looked at in the last frame.
    subject: Vector3<f64>,
    /// The camera that it is flying from to that one, and the share of the way that is done.
    flight: Option<(Camera, f64)>,
}

impl Director {
    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    /// Flies from where the camera is to the field's own, and stays with that.
    pub fn fly(&mut self, source: &FieldSource, stage: &mut Stage) {
        self.flight = Some((stage.rig.camera, 0.0));
        stage.rig = Rig::new(stage.rig.camera);
        stage.rig.is_following = true;
        self.direct(source, stage);
    }

    /// Gives the moment at the stage's time, with the camera that it then has.
    pub fn direct(&mut self, source: &FieldSource, stage: &mut Stage) -> Moment {
        let covered = if source.is_framed() { 0.0 } else { stage.covered() };
        let clear =
            Size { width: (f64::from(stage.size.width) * (1.0 - covered)) as u32, ..stage.size };
        let own = source.moment(stage.clock.time, &(0.0..=0.0), clear);
        let (rig, before) = (&mut stage.rig, mem::replace(&mut self.subject, own.camera.centre));
        self.flight.iter_mut().for_each(|(_, share)| *share += stage.elapsed / FLIGHT);
        self.flight.take_if(|(_, share)| *share >= 1.0 || rig.is_steered);
        if !rig.is_steered {
            let goal = rig.beside(
                covered,
                Camera { width: own.camera.width / (1.0 - covered), ..own.camera },
            );
            rig.camera = self.flight.map_or(goal, |(from, share)| between(&from, &goal, share));
        } else if rig.is_following {
            rig.carry(self.subject - before);
        }
        Moment { camera: rig.camera, ..own }
    }
}

/// The camera a `share` of the way through a flight, which starts and ends at rest.
fn between(from: &Camera, to: &Camera, share: f64) -> Camera {
    let eased = smoothstep(0.0, 1.0, share);
    let turn = |from: f64, to: f64| from + ((to - from + 180.0).rem_euclid(360.0) - 180.0) * eased;
    Camera {
        centre: from.centre.lerp(&to.centre, eased),
        width: from.width * (to.width / from.width).powf(eased),
        inclination: turn(from.inclination, to.inclination),
        azimuth: turn(from.azimuth, to.azimuth),
        roll: turn(from.roll, to.roll),
        projection: to.projection,
    }
}
