//! Opens what is to be shown.

use std::{
    borrow::Cow,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use orrery_core::{Bodies, Dimension, Units};
use orrery_sim::{
    Settings, io,
    scene::{Entry, Scene},
};
use toml::Table;

use super::{
    SourceError,
    captions::Calendar,
    tables::{Between, CameraTable, Look, apply, check_keys, key_of},
};

/// Bodies at one or more times, with the user's wishes for the camera and the look.
pub struct Source {
    path: Option<PathBuf>,
    first: Bodies,
    later: Later,
    times: Vec<f64>,
    units: Units,
    notices: Vec<String>,
    pub(super) calendar: Calendar,
    pub(super) camera: CameraTable,
    pub(super) look: Look,
    /// Those two as they were given.
    pub(super) tables: Table,
    /// Whether the camera's keyframes came with the settings, and not with the scene.
    has_path: bool,
}

/// Where the bodies come from after the start.
enum Later {
    Held(Vec<Bodies>),
    /// Read when they are needed.
    Stored {
        outputs: Box<io::Outputs>,
        /// The indices of those that can be opened.
        sound: Vec<usize>,
        /// It says how the bodies moved.
        scene: Option<Box<Scene>>,
    },
    /// Simulated, as far as this time.
    Simulated(Settings, f64),
}

impl Source {
    /// Opens a run's folder, a trajectory, a snapshot, or a scene, which is a `.toml` file or a
    /// built-in name. `settings` are as after `--set`: `camera.width=40 kpc`.
    pub fn open(path: impl AsRef<Path>, settings: &[&str]) -> Result<Self, SourceError> {
        let path = path.as_ref();
        let is_toml = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        if path.is_dir() || (io::without_time(path).exists() && !is_toml) {
            return Self::of_outputs(path, settings);
        }
        super::field::refuse_misspelt(path)?;
        let (of_picture, of_scene): (Vec<&str>, Vec<&str>) =
            settings.iter().partition(|setting| Self::is_of_picture(setting));
        Self::of_scene(Scene::open(path, &of_scene)?, &of_picture)
    }

    /// A `scene`, which is simulated as it is shown. `settings` are for the camera and the look.
    pub fn of_scene(scene: Scene, settings: &[&str]) -> Result<Self, SourceError> {
        let setup = scene.build()?;
        let (start, units) = (setup.settings.start, setup.units);
        let end = setup.scene.time.end.as_ref().map(|end| end.in_units(&units, Dimension::TIME));
        let end = end.transpose().map_err(|error| SourceError::key("time.end", error))?;
        let source = Self::new(setup.bodies, start, Some(units), Some(&setup.scene), settings)?;
        let later = Later::Simulated(setup.settings, end.unwrap_or(start));
        Ok(Self { later, notices: setup.notices, ..source })
    }

    /// Whether a `setting` is for `[camera]` or `[look]`.
    pub(crate) fn is_of_picture(setting: &str) -> bool {
        matches!(setting.split(['.', '=']).next().map(str::trim), Some("camera" | "look"))
    }

    /// Bodies that are already in memory, at time 0. `settings` are as for [`open`](Self::open).
    pub fn of_bodies(bodies: Bodies, units: Units, settings: &[&str]) -> Result<Self, SourceError> {
        Self::new(bodies, 0.0, Some(units), None, settings)
    }

    /// The `first` and the `later` snapshots of one run, which are already in memory.
    pub fn of_snapshots(
        first: io::Snapshot,
        later: Vec<io::Snapshot>,
        settings: &[&str],
    ) -> Result<Self, SourceError> {
        let io::Snapshot { header, bodies, .. } = first;
        let scene = header.scene.as_ref().map(|text| text.parse()).transpose()?;
        let start = header.time.unwrap_or(0.0);
        let mut source = Self::new(bodies, start, header.units, scene.as_ref(), settings)?;
        if header.cosmological && source.look.between == Between::Auto {
            source.look.between = Between::Nearest;
        }
        let mut held = Vec::new();
        for (io::Snapshot { header: own, mut bodies, .. }, index) in later.into_iter().zip(1..) {
            let time = own.time.filter(|&time| continues_to(&source.times, time));
            let problem = "it must be in the first one's units, at a time that follows the last";
            let stray = || SourceError::key(format!("snapshot {index}"), problem);
            source.times.push(time.filter(|_| own.units == header.units).ok_or_else(stray)?);
            bodies.validate()?;
            bodies.make_ids_unique();
            held.push(bodies);
        }
        Ok(Self { later: Later::Held(held), calendar: Calendar::of(&header), ..source })
    }

    /// The settings that put the `[camera]` and `[look]` of a TOML file in place of a source's own.
    pub fn settings_in(path: impl AsRef<Path>) -> Result<Vec<String>, SourceError> {
        let path = path.as_ref();
        let scene = path.is_file().then(|| Scene::open(path, &[])).transpose()?;
        let tables = tables_of(scene.as_ref());
        if tables.is_empty() {
            let problem =
                "found no view there; name a .toml file with a [camera] or a [look] table";
            return Err(SourceError::key(path.display().to_string(), problem));
        }
        Ok(tables.iter().map(|(name, table)| format!("{name}={table}")).collect())
    }

    fn of_outputs(path: &Path, settings: &[&str]) -> Result<Self, SourceError> {
        let outputs = io::Outputs::salvage(path)?;
        let mut notices = outputs.notices();
        let (first, snapshot) =
            outputs.first_sound(0..outputs.len(), io::Outputs::read, &mut notices)?;
        let io::Snapshot { header, bodies, notices: of_reader } = snapshot;
        notices.extend(of_reader);
        // The folder's scene may have been edited since the run stored it in its outputs.
        let scene = match io::RunFolder::new(path).scene_path() {
            edited if edited.exists() => Some(Scene::open(edited, &[])?),
            _ => header.scene.as_ref().map(|text| text.parse()).transpose()?,
        };
        let start = header.time.unwrap_or(0.0);
        let mut source = Self::new(bodies, start, header.units, scene.as_ref(), settings)?;
        // Comoving velocities do not tell how the positions change.
        if header.cosmological && source.look.between == Between::Auto {
            source.look.between = Between::Nearest;
        }
        let (sound, scene) = (vec![first], scene.map(Box::new));
        let later = Later::Stored { outputs: outputs.into(), sound, scene };
        let calendar = Calendar::of(&header);
        let mut source = Self { path: Some(path.to_owned()), later, calendar, notices, ..source };
        source.list_from(first + 1).map(|()| source)
    }

    fn new(
        mut first: Bodies,
        time: f64,
        stated_units: Option<Units>,
        scene: Option<&Scene>,
        settings: &[&str],
    ) -> Result<Self, SourceError> {
        first.validate()?;
        first.make_ids_unique();
        // The rest of the scene has done its work, so to set any of it would change nothing.
        let mut tables = tables_of(scene);
        apply(&mut tables, settings)?;
        check_keys(&tables, "", &["camera", "look", "units"])?;
        let given = tables.remove("units").map(toml::Value::try_into::<Units>).transpose();
        let given = given.map_err(|error| SourceError::key("units", error.message()))?;
        let units = match (stated_units, given) {
            (Some(stated), Some(given)) if stated != given => {
                let problem = format!("the source states its own ({stated}); leave this out");
                return Err(SourceError::key("units", problem));
            }
            (stated, given) => stated.or(given).unwrap_or(Units::NBODY),
        };
        Ok(Self {
            path: None,
            first,
            later: Later::Held(Vec::new()),
            times: vec![time],
            units,
            notices: Vec::new(),
            calendar: Calendar::Elapsed,
            camera: CameraTable::read(&tables, &units)?,
            look: Look::read(&tables, &units)?,
            has_path: settings.iter().any(|it| matches!(key_of(it), "camera" | "camera.keyframes")),
            tables,
        })
    }

    /// A source with the same wishes, and these bodies at these times.
    pub(super) fn recast(&self, first: Bodies, later: Vec<Bodies>, times: Vec<f64>) -> Self {
        Self {
            path: None,
            first,
            later: Later::Held(later),
            times,
            units: self.units,
            notices: Vec::new(),
            calendar: self.calendar,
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
    pub fn catch_up(&mut self) -> Result<bool, SourceError> {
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

    /// The times that can be shown: those of the snapshots, or for a scene up to its `time.end`.
    pub fn span(&self) -> RangeInclusive<f64> {
        match self.later {
            Later::Simulated(_, end) => self.start()..=end,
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
    pub fn is_scene(&self) -> bool {
        matches!(self.later, Later::Simulated(..))
    }

    /// The units of the bodies and the times; N-body units if none are stated.
    pub fn units(&self) -> &Units {
        &self.units
    }

    /// What the reader assumed or passed over, to be shown to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(super) fn bodies(&self, index: usize) -> Result<Cow<'_, Bodies>, SourceError> {
        Ok(match &self.later {
            Later::Stored { outputs, sound, .. } if index > 0 => {
                Cow::Owned(outputs.read(sound[index])?.bodies)
            }
            Later::Held(later) if index > 0 => Cow::Borrowed(&later[index - 1]),
            _ => Cow::Borrowed(&self.first),
        })
    }

    /// How the bodies move, if the source says.
    pub(super) fn physics(&self) -> Result<Option<Settings>, SourceError> {
        let (first, scene) = match &self.later {
            Later::Simulated(settings, _) => return Ok(Some(settings.clone())),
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

fn tables_of(scene: Option<&Scene>) -> Table {
    let tables = scene.into_iter().flat_map(|it| [("camera", &it.camera), ("look", &it.look)]);
    tables.filter_map(|(name, table)| Some((name.into(), table.clone()?.into()))).collect()
}
