//! The `[camera]` table.

use std::ops::RangeInclusive;

use orrery_core::{Dimension, Units, Vector3};
use toml::{Table, Value};

use super::{Keys, SourceError};
use crate::Projection;

/// The keys that the table and its keyframes share.
pub(super) const VIEW: [&str; 6] = ["centre", "follow", "width", "inclination", "azimuth", "roll"];
/// The keys of the table alone.
pub(super) const OWN: [&str; 4] = ["projection", "orbit", "keyframes", "time"];
/// A hundred turns, which keyframes may count past 360 to go round.
const LARGEST_ANGLE: f64 = 36_000.0;
const RIVALS: &str = "this sets the centre; leave out it or `centre`";

/// The parts of a view that the user fixed.
#[derive(Clone, Copy, Debug)]
pub(in crate::sources) struct View {
    pub centre: Option<Vector3<f64>>,
    pub width: Option<f64>,
    /// Inclination, azimuth and roll.
    pub angles: [Option<f64>; 3],
}

impl View {
    fn read(keys: &Keys<'_>) -> Result<Self, SourceError> {
        let advice = "give three lengths, as in [0, 0, 0]";
        let centre = keys.quantities("centre", Dimension::LENGTH, advice)?.map(Vector3::from);
        let width = keys.quantity("width", Dimension::LENGTH)?;
        if width.is_some_and(|width| width <= 0.0) {
            return Err(keys.fault("width", "give a length above 0"));
        }
        let angle = |key| keys.number(key, -LARGEST_ANGLE..=LARGEST_ANGLE);
        Ok(Self {
            centre,
            width,
            angles: [angle("inclination")?, angle("azimuth")?, angle("roll")?],
        })
    }
}

/// What is to be in the middle.
#[derive(Clone, Debug)]
pub(in crate::sources) enum Aim {
    Named(String),
    Point(Vector3<f64>),
}

impl Aim {
    /// The value of `follow`.
    fn read(keys: &Keys<'_>) -> Result<Option<Self>, SourceError> {
        let name = match keys.get("follow")? {
            Some(Value::Integer(id)) => Some(id.to_string()),
            _ => keys.get("follow")?,
        };
        if name.is_some() && keys.get::<Value>("centre")?.is_some() {
            return Err(keys.fault("follow", RIVALS));
        }
        Ok(name.map(Self::Named))
    }
}

/// What the user asked of the camera. The rest is chosen from the bodies.
#[derive(Clone, Debug)]
pub(in crate::sources) struct CameraTable {
    pub projection: Projection,
    pub view: View,
    /// What is followed at some rising times; empty if nothing ever is.
    pub follow: Vec<(f64, Aim)>,
    /// The degrees of azimuth that are added from the start to the end.
    pub orbit: f64,
    /// In rising order of time.
    pub keyframes: Vec<(f64, View)>,
    /// The time that a single picture shows.
    pub time: Option<f64>,
}

impl CameraTable {
    pub fn read(scene: &Table, units: &Units) -> Result<Self, SourceError> {
        let known = [&VIEW[..], &OWN].concat();
        let keys = Keys::of(scene.get("camera"), "camera", &known, units)?;
        let (own, mut frames) = (Aim::read(&keys)?, keyframes(&keys)?);
        let follow = if frames.iter().any(|frame| frame.2.is_some()) {
            // The centres of the other keyframes are then stops on the same way.
            let aims = frames.iter_mut().filter_map(|(time, view, aim)| {
                Some((*time, aim.take().or(view.centre.take().map(Aim::Point))?))
            });
            aims.collect()
        } else if own.is_some() && frames.iter().any(|frame| frame.1.centre.is_some()) {
            return Err(keys.fault("follow", RIVALS));
        } else {
            Vec::from_iter(own.map(|aim| (0.0, aim)))
        };
        Ok(Self {
            view: View::read(&keys)?,
            keyframes: frames.into_iter().map(|(time, view, _)| (time, view)).collect(),
            projection: keys.get("projection")?.unwrap_or_default(),
            orbit: keys.number("orbit", -LARGEST_ANGLE..=LARGEST_ANGLE)?.unwrap_or(0.0),
            time: keys.quantity("time", Dimension::TIME)?,
            follow,
        })
    }

    /// Whether it follows `centre` throughout.
    pub fn follows_the_centre(&self) -> bool {
        matches!(&self.follow[..], [(_, Aim::Named(name))] if name.trim() == "centre")
    }

    /// Its own and its keyframes'.
    fn views(&self) -> impl Iterator<Item = &View> {
        self.keyframes.iter().map(|(_, view)| view).chain([&self.view])
    }

    /// Whether the user gave the centre.
    pub fn has_centre(&self) -> bool {
        self.views().any(|view| view.centre.is_some())
    }

    /// Whether the user gave the width.
    pub fn has_width(&self) -> bool {
        self.views().any(|view| view.width.is_some())
    }

    /// The times of the first and the last keyframe, if there are two or more.
    pub fn keyframed(&self) -> Option<RangeInclusive<f64>> {
        let [first, .., last] = &self.keyframes[..] else { return None };
        Some(first.0..=last.0)
    }

    /// The angles, if the user gave any. Giving one makes the others 0.
    pub fn angles(&self) -> Option<[f64; 3]> {
        let is_given = self.views().any(|view| view.angles.iter().any(Option::is_some));
        is_given.then(|| self.view.angles.map(Option::unwrap_or_default))
    }
}

fn keyframes(camera: &Keys<'_>) -> Result<Vec<(f64, View, Option<Aim>)>, SourceError> {
    let known = [&["time"][..], &VIEW].concat();
    let mut frames = Vec::new();
    for (index, value) in camera.get::<Vec<Value>>("keyframes")?.iter().flatten().enumerate() {
        let name = format!("camera.keyframes.{index}");
        let keys = Keys::of(Some(value), &name, &known, camera.units)?;
        let time = keys.quantity("time", Dimension::TIME)?;
        let time = time.ok_or_else(|| keys.fault("time", "each keyframe needs this"))?;
        frames.push((time, View::read(&keys)?, Aim::read(&keys)?));
    }
    frames.sort_by(|a, b| a.0.total_cmp(&b.0));
    match frames.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(camera.fault("keyframes", format!("two are at time {}", pair[0].0))),
        None => Ok(frames),
    }
}
