//! Opens what is to be shown.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use orrery_core::{Bodies, Units};
use orrery_sim::{
    io,
    scene::{Scene, apply_setting},
};
use toml::Table;

use super::{
    SourceError,
    tables::{CameraTable, Look, check_keys},
};

/// Bodies at one or more times, with the user's wishes for the camera and the look.
pub struct Source {
    path: Option<PathBuf>,
    first: Bodies,
    /// Where the snapshots after the first are read from when they are needed.
    outputs: Option<io::Outputs>,
    times: Vec<f64>,
    units: Units,
    notices: Vec<String>,
    pub(super) camera: CameraTable,
    pub(super) look: Look,
}

impl Source {
    /// Opens a run's folder, a trajectory, a snapshot, or the start of a scene, which is a `.toml`
    /// file or a built-in name. `settings` are as after `--set`: `camera.width=40 kpc`.
    pub fn open(path: impl AsRef<Path>, settings: &[&str]) -> Result<Self, SourceError> {
        let path = path.as_ref();
        let is_toml = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        if path.is_dir() || (io::without_time(path).exists() && !is_toml) {
            Self::of_outputs(path, settings)
        } else {
            let setup = Scene::open(path, settings)?.build()?;
            let (time, scene) = (setup.settings.start, Some(setup.scene));
            let source = Self::new(setup.bodies, time, Some(setup.units), scene, &[])?;
            Ok(Self { notices: setup.notices, ..source })
        }
    }

    /// Bodies that are already in memory, at time 0. `settings` are as for [`open`](Self::open).
    pub fn of_bodies(bodies: Bodies, units: Units, settings: &[&str]) -> Result<Self, SourceError> {
        Self::new(bodies, 0.0, Some(units), None, settings)
    }

    fn of_outputs(path: &Path, settings: &[&str]) -> Result<Self, SourceError> {
        let outputs = io::Outputs::open(path)?;
        let io::Snapshot { header, bodies, notices } = outputs.read(0)?;
        // The folder's scene may have been edited since the run stored it in its outputs.
        let scene = match io::RunFolder::new(path).scene_path() {
            edited if edited.exists() => Some(Scene::open(edited, &[])?),
            _ => header.scene.map(|text| text.parse()).transpose()?,
        };
        let start = header.time.unwrap_or(0.0);
        let mut source = Self::new(bodies, start, header.units, scene, settings)?;
        for index in 1..outputs.len() {
            let time = Some(outputs.time(index)?).filter(|&time| source.continues_to(time));
            let out_of_order = || SourceError::OutOfOrder(outputs.file(index).to_owned());
            source.times.push(time.ok_or_else(out_of_order)?);
        }
        Ok(Self { path: Some(path.to_owned()), outputs: Some(outputs), notices, ..source })
    }

    fn new(
        first: Bodies,
        time: f64,
        stated_units: Option<Units>,
        scene: Option<Scene>,
        settings: &[&str],
    ) -> Result<Self, SourceError> {
        first.validate()?;
        // The rest of the scene has done its work, so to set any of it would change nothing.
        let tables =
            scene.into_iter().flat_map(|scene| [("camera", scene.camera), ("look", scene.look)]);
        let mut scene: Table =
            tables.filter_map(|(name, table)| Some((name.into(), table?.into()))).collect();
        settings.iter().try_for_each(|setting| apply_setting(&mut scene, setting))?;
        check_keys(&scene, "", &["camera", "look", "units"])?;
        let wrong_units = |problem| SourceError::Key { key: "units".into(), problem };
        let given = scene.remove("units").map(toml::Value::try_into::<Units>).transpose();
        let units =
            match (stated_units, given.map_err(|error| wrong_units(error.message().into()))?) {
                (Some(stated), Some(given)) if stated != given => {
                    return Err(wrong_units(format!(
                        "the source states its own ({stated}); leave this out"
                    )));
                }
                (stated, given) => stated.or(given).unwrap_or(Units::NBODY),
            };
        let (camera, look) = (CameraTable::read(&scene, &units)?, Look::read(&scene)?);
        Ok(Self {
            path: None,
            first,
            outputs: None,
            times: vec![time],
            units,
            notices: Vec::new(),
            camera,
            look,
        })
    }

    /// Whether `time` is a further step in the direction that the run has taken.
    fn continues_to(&self, time: f64) -> bool {
        let step = time - self.end();
        step.is_finite() && step != 0.0 && step.signum() * (self.end() - self.start()) >= 0.0
    }

    /// The file or folder from which the bodies come, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The time of each snapshot. There is at least one; they fall if the run went backward.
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

    /// The units of the bodies and the times; N-body units if none are stated.
    pub fn units(&self) -> &Units {
        &self.units
    }

    /// What the reader assumed or passed over, to be shown to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(super) fn bodies(&self, index: usize) -> Result<Cow<'_, Bodies>, SourceError> {
        Ok(match &self.outputs {
            Some(outputs) if index > 0 => Cow::Owned(outputs.read(index)?.bodies),
            _ => Cow::Borrowed(&self.first),
        })
    }

    /// The last snapshot at or before `time`, and the share of the way from it to the next.
    pub(super) fn locate(&self, time: f64) -> Result<(usize, f64), SourceError> {
        let (first, last) = (self.start(), self.end());
        // Times that are printed and typed again, or summed from steps, differ in their last digits.
        let slack = 1e-9 * if first == last { first } else { last - first }.abs();
        let is_here = |stored: &f64| (stored - time).abs() <= slack;
        let within = |pair: &[f64]| {
            Some((time - pair[0]) / (pair[1] - pair[0])).filter(|share| (0.0..1.0).contains(share))
        };
        (self.times.iter().position(is_here).map(|index| (index, 0.0)))
            .or_else(|| {
                self.times.windows(2).enumerate().find_map(|(i, pair)| Some((i, within(pair)?)))
            })
            .ok_or(SourceError::Time { time, first, last })
    }
}
