//! The camera's path: what the user fixed of it, and the rest found from the bodies.

mod follow;
mod framing;
mod keyframes;
mod peak;
mod track;

use std::ops::RangeInclusive;

use orrery_core::Vector3;

pub(super) use self::follow::Followed;
use self::{
    framing::{Cloud, face},
    track::Track,
};
use super::{Source, tables::CameraTable};
use crate::Camera;

/// The positions that are to be seen at one time, from the followed point if there is one.
pub(super) type Sighting = (f64, Vec<Vector3<f64>>);

/// The camera at every time of a shot.
pub(crate) struct Path {
    wishes: CameraTable,
    /// The source's whole span, through which an orbit is made, and the part of it that is shown.
    span: RangeInclusive<f64>,
    times: RangeInclusive<f64>,
    level: Camera,
    track: Track,
}

impl Path {
    /// The path that holds the `sightings`, of which there is at least one, in their order.
    pub(super) fn new(
        source: &Source,
        sightings: Vec<Sighting>,
        are_few: bool,
        aspect: f64,
    ) -> Self {
        let wishes = source.camera.clone();
        let times = sightings[0].0..=sightings[sightings.len() - 1].0;
        let moments = Vec::from_iter(sightings.iter().map(|sighting| sighting.0));
        let positions = sightings.into_iter().map(|sighting| sighting.1);
        let clouds: Vec<Cloud> = if are_few {
            // One still frame holds the whole orbits; a moving one would swing with every turn.
            vec![Cloud::of_individuals(positions.flatten().collect())]
        } else {
            positions.map(Cloud::of_crowd).collect()
        };
        let level = Camera::new([0.0; 3], wishes.view.width.unwrap_or(1.0));
        let level = Camera { projection: wishes.projection, ..level };
        let level = match wishes.angles() {
            Some([inclination, azimuth, roll]) => Camera { inclination, azimuth, roll, ..level },
            None => face(level, &clouds, aspect),
        };
        let span = source.span();
        let centre = wishes.follow.first().map(|_| Vector3::zeros()).or(wishes.view.centre);
        let views = moments.iter().zip(&clouds).map(|(&time, cloud)| {
            (share_of(&times, time), steered(level, &wishes, &span, time), cloud)
        });
        let frames = Vec::from_iter(views.clone().map(|(share, turned, cloud)| {
            let within = || centre.unwrap_or_else(|| cloud.centre_within(&turned, aspect));
            match wishes.has_width() {
                true => (share, (within(), turned.width)),
                false => (share, cloud.frame(&turned, aspect, centre)),
            }
        }));
        let mut track = Track::new(frames.iter().copied());
        if !wishes.has_width() {
            let needs = views.zip(&frames).map(|((share, turned, cloud), (_, (middle, _)))| {
                cloud.least_width(&turned, aspect, *middle, track.at(share).0)
            });
            track.widen_to(&Vec::from_iter(needs));
        }
        Self { track, wishes, span, times, level }
    }

    /// The camera at `time`, when the point that it follows, if any, is at `followed`.
    pub fn at(&self, time: f64, followed: Option<Vector3<f64>>) -> Camera {
        let (centre, width) = self.track.at(share_of(&self.times, time));
        let camera = Camera { centre: followed.unwrap_or(centre), width, ..self.level };
        steered(camera, &self.wishes, &self.span, time)
    }
}

pub(super) fn steered(
    camera: Camera,
    wishes: &CameraTable,
    span: &RangeInclusive<f64>,
    time: f64,
) -> Camera {
    let camera = keyframes::steer(camera, &wishes.keyframes, time);
    Camera { azimuth: camera.azimuth + wishes.orbit * share_of(span, time), ..camera }
}

fn share_of(times: &RangeInclusive<f64>, time: f64) -> f64 {
    let span = times.end() - times.start();
    if span == 0.0 { 0.0 } else { ((time - times.start()) / span).clamp(0.0, 1.0) }
}
