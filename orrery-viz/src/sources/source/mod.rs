//! What is to be shown.

mod open;
mod outline;

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::Arc,
};

use orrery_core::{Bodies, Units};
use orrery_sim::{
    Settings, io,
    scene::{Entry, Scene},
};
use toml::Table;

use self::outline::Outline;
use super::{
    SourceError,
    captions::Calendar,
    tables::{CameraTable, Look},
};

/// Bodies at one or more times, with the user's wishes for the camera and the look.
pub struct Source {
    path: Option<PathBuf>,
    first: Arc<Bodies>,
    later: Later,
    times: Vec<f64>,
    units: Units,
    notices: Vec<String>,
    pub(super) calendar: Calendar,
    pub(super) outline: Outline,
    pub(super) camera: CameraTable,
    pub(super) look: Look,
    /// Those two as they were given.
    pub(super) tables: Table,
    /// Whether the camera's keyframes came with the settings, and not with the scene.
    has_path: bool,
}

/// Where the bodies come from after the start.
enum Later {
    Held(Vec<Arc<Bodies>>),
    /// Read when they are needed.
    Stored {
        outputs: Box<io::Outputs>,
        /// The indices of those that can be opened.
        sound: Vec<usize>,
        /// It says how the bodies moved.
        scene: Option<Box<Scene>>,
    },
    Simulated {
        settings: Settings,
        end: f64,
        /// Whether the scene states no end, so that one was chosen for it.
        is_endless: bool,
    },
}

impl Source {
    /// A source with the same wishes, and these bodies at these times.
    pub(super) fn recast(&self, first: Bodies, later: Vec<Arc<Bodies>>, times: Vec<f64>) -> Self {
        Self {
            path: None,
            first: first.into(),
            later: Later::Held(later),
            times,
            units: self.units,
            notices: Vec::new(),
            calendar: self.calendar,
            outline: self.outline.clone(),
            camera: self.camera.clone(),
            look: self.look.clone(),
            tables: self.tables.clone(),
            has_path: self.has_path,
        }
    }

    /// The file or folder from which the bodies come, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The time of each snapshot. There is at least one; they fall if the run went backward. A scene
    /// has only its start.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The time of the first snapshot.
    pub fn start(&self) -> f64 {
        self.times[0]
    }

    /// The time of the last snapshot.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// `camera.time`: the time that a single picture shows, unless another is asked for.
    pub fn camera_time(&self) -> Option<f64> {
        self.camera.time
    }

    /// The number of bodies at the start, seen or not.
    pub fn count(&self) -> usize {
        self.first.len()
    }

    /// Takes in the snapshots that a run has written since it was opened, and tells whether there are any.
    #[cfg(feature = "viewer")]
    pub(super) fn catch_up(&mut self) -> Result<bool, SourceError> {
        let Some(path) = self.path.as_ref().filter(|path| path.is_dir()) else { return Ok(false) };
        let known = self.times.len();
        let Later::Stored { outputs, .. } = &mut self.later else { return Ok(false) };
        // Even with none, the segments of a trajectory may have been joined.
        let fresh = io::Outputs::salvage(path)?;
        if fresh.len() >= outputs.len() {
            let first_new = std::mem::replace(&mut **outputs, fresh).len();
            self.list_from(first_new)?;
        }
        Ok(self.times.len() > known)
    }

    /// Notes the time of each stored output from the one at `first` on.
    fn list_from(&mut self, first: usize) -> Result<(), SourceError> {
        let Self { later: Later::Stored { outputs, sound, .. }, times, notices, .. } = self else {
            return Ok(());
        };
        for index in first..outputs.len() {
            let Ok((_, time)) = outputs.first_sound([index], io::Outputs::time, notices) else {
                continue;
            };
            if !continues_to(times, time) {
                return Err(SourceError::OutOfOrder(outputs.file(index).to_owned()));
            }
            sound.push(index);
            times.push(time);
        }
        Ok(())
    }

    /// The times that can be shown: those of the snapshots, or for a scene up to its `time.end`. One
    /// that has none lasts for about ten turns of a typical body.
    pub fn span(&self) -> RangeInclusive<f64> {
        match self.later {
            Later::Simulated { end, .. } => self.start()..=end,
            _ => self.start()..=self.end(),
        }
    }

    /// The part of the [span](Self::span) that a film shows. Keyframes that were given as settings, as those
    /// of a saved path are, narrow it to their own; a scene's keyframes only steer the camera.
    pub fn filmed(&self) -> RangeInclusive<f64> {
        let (start, end) = self.span().into_inner();
        let Some(path) = self.camera.keyframed().filter(|_| self.has_path) else {
            return start..=end;
        };
        let [from, to] = [start, end].map(|time| time.clamp(*path.start(), *path.end()));
        if from == to { start..=end } else { from..=to }
    }

    /// Whether it is a scene, which is simulated as it is shown.
    pub(super) fn is_scene(&self) -> bool {
        matches!(self.later, Later::Simulated { .. })
    }

    /// Whether it is a scene that states no end.
    pub(super) fn is_endless(&self) -> bool {
        matches!(self.later, Later::Simulated { is_endless: true, .. })
    }

    /// The units of the bodies and the times; N-body units if none are stated.
    pub fn units(&self) -> &Units {
        &self.units
    }

    /// What the reader assumed or passed over, to be shown to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(super) fn bodies(&self, index: usize) -> Result<Arc<Bodies>, SourceError> {
        Ok(match &self.later {
            Later::Stored { outputs, sound, .. } if index > 0 => {
                outputs.read(sound[index])?.bodies.into()
            }
            Later::Held(later) if index > 0 => later[index - 1].clone(),
            _ => self.first.clone(),
        })
    }

    /// How the bodies move, if the source says.
    pub(super) fn physics(&self) -> Result<Option<Settings>, SourceError> {
        let (first, scene) = match &self.later {
            Later::Simulated { settings, .. } => return Ok(Some(settings.clone())),
            Later::Stored { outputs, sound, scene: Some(scene) } => (outputs.file(sound[0]), scene),
            _ => return Ok(None),
        };
        // The run's own bodies stand in for the scene's, whose files may be gone.
        let (mut scene, mut entry) = (Scene::clone(scene), Entry::default());
        entry.file = Some(first.to_owned());
        (scene.bodies, scene.count, scene.gravity.softening) = (vec![entry], None, None);
        Ok(Some(scene.build()?.settings))
    }

    /// The last snapshot at or before `time`, and the share of the way from it to the next, or to
    /// the end of a scene.
    pub(super) fn locate(&self, time: f64) -> Result<(usize, f64), SourceError> {
        let (first, last) = self.span().into_inner();
        // Times that are printed and typed again, or summed from steps, differ in their last digits.
        let slack = 1e-9 * if first == last { first } else { last - first }.abs();
        let direction = if last < first { -1.0 } else { 1.0 };
        let is_reached = |stored: &f64| direction * (time - stored) >= -slack;
        let index = self.times.partition_point(is_reached).checked_sub(1);
        let index = index.filter(|_| direction * (time - last) <= slack);
        let index = index.ok_or(SourceError::Time { time, first, last })?;
        let (before, after) = (self.times[index], *self.times.get(index + 1).unwrap_or(&last));
        let is_stored = (time - before).abs() <= slack;
        Ok((index, if is_stored { 0.0 } else { (time - before) / (after - before) }))
    }
}

/// Whether `time` is a further step in the direction that the earlier `times` have taken.
fn continues_to(times: &[f64], time: f64) -> bool {
    let (start, end) = (times[0], times[times.len() - 1]);
    let step = time - end;
    step.is_finite() && step != 0.0 && step.signum() * (end - start) >= 0.0
}
