//! The ways in which a source is opened.

use std::{f64::consts::TAU, path::Path};

use orrery_core::{Bodies, Dimension, Units, Vec3Span};
use orrery_sim::{io, scene::Scene};
use toml::Table;

use super::{Later, Outline, Source, continues_to};
use crate::sources::{
    SourceError,
    captions::Calendar,
    field::with_fields,
    median_point, quantile, sample,
    tables::{Between, CameraTable, Look, apply, check_keys, key_of, table_of},
};

/// How many turns of a typical body a scene lasts if it states no end, and how many bodies are asked.
const TURNS: f64 = 10.0;
const POLLED: usize = 4096;

impl Source {
    /// Opens a run's folder, a trajectory, a snapshot, or a scene, which is a `.toml` file or a
    /// built-in name. `settings` are as after `--set`: `camera.width=40 kpc`.
    pub fn open(path: impl AsRef<Path>, settings: &[&str]) -> Result<Self, SourceError> {
        let path = path.as_ref();
        let is_toml = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        if path.is_dir() || (io::without_time(path).exists() && !is_toml) {
            return Self::of_outputs(path, settings);
        }
        let (of_picture, of_scene): (Vec<&str>, Vec<&str>) =
            settings.iter().partition(|setting| Self::is_of_picture(setting));
        let scene = Scene::open(path, &of_scene).map_err(with_fields)?;
        Self::of_scene(scene, &of_picture)
    }

    /// A `scene`, which is simulated as it is shown. `settings` are for the camera and the look.
    pub fn of_scene(scene: Scene, settings: &[&str]) -> Result<Self, SourceError> {
        let setup = scene.build()?;
        let (start, units) = (setup.settings.start, setup.units);
        let end = setup.scene.time.end.as_ref().map(|end| end.in_units(&units, Dimension::TIME));
        let end = end.transpose().map_err(|error| SourceError::key("time.end", error))?;
        let is_endless = end.is_none();
        let end = end.unwrap_or_else(|| start + TURNS * typical_turn(&setup.bodies, &units));
        let source = Self::new(setup.bodies, start, Some(units), Some(&setup.scene), settings)?;
        let later = Later::Simulated { settings: setup.settings, end, is_endless };
        Ok(Self { later, notices: setup.notices, ..source })
    }

    /// Whether a `setting` is for `[camera]` or `[look]`.
    pub fn is_of_picture(setting: &str) -> bool {
        matches!(table_of(setting), "camera" | "look")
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
        let mut source = Self::of_first(&header, bodies, scene.as_ref(), settings)?;
        let mut held = Vec::new();
        for (io::Snapshot { header: own, mut bodies, .. }, index) in later.into_iter().zip(1..) {
            let time = own.time.filter(|&time| continues_to(&source.times, time));
            let problem = "it must be in the first one's units, at a time that follows the last";
            let stray = || SourceError::key(format!("snapshot {index}"), problem);
            source.times.push(time.filter(|_| own.units == header.units).ok_or_else(stray)?);
            bodies.validate()?;
            bodies.make_ids_unique();
            held.push(bodies.into());
        }
        Ok(Self { later: Later::Held(held), ..source })
    }

    /// The settings that put the `[camera]` and `[look]` of a TOML file in place of a source's own.
    pub(crate) fn settings_in(path: impl AsRef<Path>) -> Result<Vec<String>, SourceError> {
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
        let source = Self::of_first(&header, bodies, scene.as_ref(), settings)?;
        let (sound, scene) = (vec![first], scene.map(Box::new));
        let later = Later::Stored { outputs: outputs.into(), sound, scene };
        let mut source = Self { path: Some(path.to_owned()), later, notices, ..source };
        source.list_from(first + 1).map(|()| source)
    }

    /// One of only the first snapshot.
    fn of_first(
        header: &io::Header,
        bodies: Bodies,
        scene: Option<&Scene>,
        settings: &[&str],
    ) -> Result<Self, SourceError> {
        let mut source =
            Self::new(bodies, header.time.unwrap_or(0.0), header.units, scene, settings)?;
        // Comoving velocities do not tell how the positions change.
        if header.cosmological && source.look.between == Between::Auto {
            source.look.between = Between::Nearest;
        }
        Ok(Self { calendar: Calendar::of(header), ..source })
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
        let outline = scene.map(|scene| Outline::of(scene, &first, &units)).unwrap_or_default();
        let mut camera = CameraTable::read(&tables, &units)?;
        if outline.cluster_reach.is_some() && camera.follow.is_empty() && !camera.has_centre() {
            apply(&mut tables, &["camera.follow=centre"])?;
            camera = CameraTable::read(&tables, &units)?;
        }
        Ok(Self {
            path: None,
            first: first.into(),
            later: Later::Held(Vec::new()),
            times: vec![time],
            units,
            notices: Vec::new(),
            calendar: Calendar::Elapsed,
            outline,
            camera,
            look: Look::read(&tables, &units)?,
            has_path: settings.iter().any(|it| matches!(key_of(it), "camera" | "camera.keyframes")),
            tables,
        })
    }
}

fn tables_of(scene: Option<&Scene>) -> Table {
    let tables = scene.into_iter().flat_map(|it| [("camera", &it.camera), ("look", &it.look)]);
    tables.filter_map(|(name, table)| Some((name.into(), table.clone()?.into()))).collect()
}

/// The time in which a typical body would go round the middle, by its own speed or that of a circular orbit.
fn typical_turn(bodies: &Bodies, units: &Units) -> f64 {
    let typical = |vectors: Vec3Span<'_>| {
        // A lone body goes round the origin, if anything.
        let middle = median_point(sample(vectors, POLLED).filter(|_| vectors.len() > 1));
        let lengths = sample(vectors, POLLED).map(|vector| (vector - middle).norm());
        quantile(&mut Vec::from_iter(lengths.filter(|&length| length > 0.0)), 0.5)
    };
    let radius = typical(bodies.positions());
    let speed = typical(bodies.velocities()).max((units.g() * bodies.total_mass() / radius).sqrt());
    Some(TAU * radius / speed).filter(|turn| turn.is_normal()).unwrap_or(1.0)
}
