//! From the keys of a scene to the settings of its simulation.

use super::{AtKey, Scene, SceneError, part::Part, positive_time};
use crate::{Dimension, Settings, Units, gravity::GravitySettings};

impl Scene {
    pub(super) fn settings(
        &mut self,
        parts: &[Part],
        units: &Units,
    ) -> Result<Settings, SceneError> {
        if self.time.start.is_none() {
            let mut times = parts.iter().filter_map(|part| part.file.as_ref()?.1.time);
            let first = times.next().unwrap_or(0.0);
            if let Some(other) = times.find(|time| (time - first).abs() > 1e-9 * first.abs()) {
                let problem =
                    format!("the files are of different times, {first} and {other}; set this key");
                return Err(SceneError::key("time.start", problem));
            }
            self.time.start = Some(first.into());
        }
        let start = self.time.start.as_ref().map(|time| time.in_units(units, Dimension::TIME));
        let super::GravityTable { method, device, tolerance, kernel, .. } = self.gravity;
        let events = self.events.clone().unwrap_or_default();
        let escape_radius = events.escape_radius.map(|radius| {
            match radius.in_units(units, Dimension::LENGTH).at_key("events.escape_radius")? {
                radius if radius > 0.0 => Ok(radius),
                _ => Err(SceneError::key("events.escape_radius", "this must be above zero")),
            }
        });
        Ok(Settings {
            gravity: GravitySettings { method, device, tolerance, kernel },
            integrator: self.time.integrator,
            step: positive_time("time.step", &self.time.step, units)?,
            accuracy: self.time.accuracy,
            start: start.transpose().at_key("time.start")?.unwrap_or(0.0),
            fields: self.external_fields(units)?,
            // They name bodies, and so wait until those have their ids.
            forces: Vec::new(),
            pass_through: events.merge == Some(false),
            escape_radius: escape_radius.transpose()?,
        })
    }
}
