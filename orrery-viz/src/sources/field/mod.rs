//! A field with the user's wishes for the camera and the look.

mod views;

use std::{ops::RangeInclusive, path::Path};

use nalgebra::{Vector2, Vector3};
use orrery_core::{Dimension, Units, nearest_name};
use orrery_sim::scene::{BuiltIn, SceneError};
use toml::{Table, Value};

pub use self::views::view_settings;
use super::{
    Captions, Label, SourceError,
    camera::steered,
    tables::{CameraTable, FieldLook, Keys, apply, table_of},
};
use crate::{
    Camera, Projection, RenderSettings, Size,
    fields::{self, FieldError, Moment, Sample, Sky},
};

/// The aspect for which fields are staged.
const STAGE: f64 = 16.0 / 9.0;
/// The keys that are not the field's own.
const TABLES: [&str; 3] = ["camera", "look", "pointer"];

/// A [`Sky`] with a `[camera]` and a `[look]`, which change its own staging where they are given.
pub struct FieldSource {
    sky: Sky,
    wishes: Wishes,
}

/// One picture of a field, ready to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldFrame {
    /// What to give the renderer. Its moment has the camera.
    pub sample: Sample,
    /// How it is finished.
    pub settings: RenderSettings,
    /// The pixels that it is meant for.
    pub size: Size,
    /// What is written over it.
    pub captions: Captions,
}

#[derive(Clone)]
struct Wishes {
    tables: Table,
    camera: CameraTable,
    projection: Option<Projection>,
    look: FieldLook,
    pointer: Option<[f64; 2]>,
}

impl Wishes {
    fn read(mut tables: Table, settings: &[&str]) -> Result<Self, SourceError> {
        apply(&mut tables, settings)?;
        let camera = CameraTable::read(&tables, &FieldSource::UNITS)?;
        tables.get("camera").map_or(Ok(()), refuse_units)?;
        if !camera.follow.is_empty() {
            return Err(SourceError::key("camera.follow", "a field has no bodies; leave this out"));
        }
        let has_projection = tables.get("camera").is_some_and(|it| it.get("projection").is_some());
        let advice = "give a place in widths to the right of the middle and up, as in [0.2, 0]";
        Ok(Self {
            projection: has_projection.then_some(camera.projection),
            look: FieldLook::read(&tables)?,
            pointer: Keys::outermost(&tables).quantities("pointer", Dimension::NONE, advice)?,
            camera,
            tables,
        })
    }
}

/// A length with a unit would be turned into metres, in which no field is measured.
fn refuse_units(camera: &Value) -> Result<(), SourceError> {
    let has_unit = |length: &Value| {
        length.is_str() || length.as_array().is_some_and(|all| all.iter().any(Value::is_str))
    };
    let keyframes = camera.get("keyframes").and_then(Value::as_array).into_iter().flatten();
    for view in keyframes.chain([camera]) {
        for key in ["centre", "width"] {
            if view.get(key).is_some_and(has_unit) {
                let problem = "a field's lengths are its own; give a bare number";
                return Err(SourceError::key(format!("camera.{key}"), problem));
            }
        }
    }
    Ok(())
}

impl FieldSource {
    /// A field's time is in seconds. Its lengths are its own, and are given as bare numbers.
    pub const UNITS: Units = Units::SI;

    /// Whether `name` is that of a built-in field, and of no file or folder.
    pub fn is_named(name: impl AsRef<Path>) -> bool {
        let name = name.as_ref();
        fields::names().any(|field| name == Path::new(field)) && !name.exists()
    }

    /// Opens a built-in field. `settings` are as after `--set`: its parameters, keys of `camera` and
    /// `look`, and `pointer`.
    pub fn open(name: &str, settings: &[&str]) -> Result<Self, SourceError> {
        let (of_picture, of_field) = split(settings);
        let wishes = Wishes::read(Table::new(), &of_picture)?;
        Ok(Self { sky: Sky::open(name, &of_field).map_err(with_tables)?, wishes })
    }

    /// The same for any `sky`.
    pub fn of_sky(sky: Sky, settings: &[&str]) -> Result<Self, SourceError> {
        let mut source = Self { sky, wishes: Wishes::read(Table::new(), &[])? };
        source.set(settings).map(|()| source)
    }

    /// Applies all of `settings`, or none if one is wrong.
    pub fn set(&mut self, settings: &[&str]) -> Result<(), SourceError> {
        let (of_picture, of_field) = split(settings);
        let wishes = Wishes::read(self.wishes.tables.clone(), &of_picture)?;
        if !of_field.is_empty() {
            self.sky.set(&of_field).map_err(with_tables)?;
        }
        self.wishes = wishes;
        Ok(())
    }

    /// The field and its values.
    pub fn sky(&self) -> &Sky {
        &self.sky
    }

    /// The time that the `[camera]` names, for a single picture.
    pub fn camera_time(&self) -> Option<f64> {
        self.wishes.camera.time
    }

    /// The times of the first and the last of the camera's keyframes, if there are two or more.
    pub fn keyframed(&self) -> Option<RangeInclusive<f64>> {
        self.wishes.camera.keyframed()
    }

    /// The moment at `time` in a picture of this `size`. `camera.orbit` is made through the `span`.
    pub fn moment(&self, time: f64, span: &RangeInclusive<f64>, size: Size) -> Moment {
        let (own, Wishes { camera: wishes, projection, pointer, .. }) =
            (self.sky.staging(time).0, &self.wishes);
        let [inclination, azimuth, roll] = wishes.view.angles;
        let camera = Camera {
            centre: wishes.view.centre.unwrap_or(own.centre),
            width: wishes.view.width.unwrap_or(own.width * (size.aspect() / STAGE).max(1.0)),
            inclination: inclination.unwrap_or(own.inclination),
            azimuth: azimuth.unwrap_or(own.azimuth),
            roll: roll.unwrap_or(own.roll),
            projection: projection.unwrap_or(own.projection),
        };
        Moment { pointer: *pointer, ..Moment::new(time, steered(camera, wishes, span, time)) }
    }

    /// The picture of a `moment`.
    pub fn frame(&self, moment: &Moment, size: Size) -> FieldFrame {
        let (settings, captions) = (self.settings(moment.time), self.captions(moment, size));
        FieldFrame { sample: self.sky.sample(moment), settings, size, captions }
    }

    pub(crate) fn settings(&self, time: f64) -> RenderSettings {
        self.wishes.look.applied_to(self.sky.staging(time).1)
    }

    pub(crate) fn captions(&self, moment: &Moment, size: Size) -> Captions {
        let labels =
            self.wishes.look.names.then(|| self.sky.field().labels(self.sky.values(), moment));
        let [width, height] = size.sides().map(f64::from);
        let origin = moment.camera.project(Vector3::zeros()).unwrap_or_default();
        let labels = labels.into_iter().flatten().filter_map(|label| {
            let place = moment.camera.project(label.position)? * width;
            let is_in_view = place.x.abs() < width / 2.0 && place.y.abs() < height / 2.0;
            // Names stand away from the field's origin, where its light is, and swing round smoothly.
            let outward = (place - origin * width).try_normalize(0.0).unwrap_or(Vector2::y());
            let lean = [3.0 * outward.x, 1.5 * outward.y].map(|it| it.clamp(-1.0, 1.0) as f32);
            let place = [width / 2.0 + place.x, height / 2.0 - place.y].map(|along| along as f32);
            is_in_view.then_some(Label {
                text: label.text,
                place,
                lean,
                radius: 0.0,
                colour: label.colour,
            })
        });
        Captions { labels: labels.collect(), ..Captions::default() }
    }
}

#[cfg(feature = "viewer")]
impl FieldSource {
    /// `look.exposure`, and whether `look.glow` is `force`.
    pub(crate) fn exposure_and_forced_glow(&self) -> (f64, bool) {
        (self.wishes.look.exposure, self.wishes.look.is_glow_forced)
    }

    /// Whether the user has said what is to be in view.
    pub(crate) fn is_framed(&self) -> bool {
        self.wishes.camera.has_width() || self.wishes.camera.has_centre()
    }

    /// What opens this built-in field anew on any thread, with one `setting` more.
    pub(crate) fn reopening(
        &self,
        setting: String,
    ) -> impl FnOnce() -> Result<Self, SourceError> + Send + use<> {
        let (name, wishes, values) =
            (self.sky.name().to_owned(), self.wishes.clone(), self.sky.values());
        let set = values.iter().filter(|(parameter, _)| values.is_set(parameter.name));
        let settings = set.map(|(parameter, value)| format!("{}={value}", parameter.name));
        let settings = Vec::from_iter(settings.chain([setting]));
        move || {
            let sky = Sky::open(&name, &Vec::from_iter(settings.iter().map(String::as_str)))?;
            Ok(Self { sky, wishes })
        }
    }
}

/// A scene does not know of the fields, so it cannot suggest them.
pub(super) fn with_fields(error: SceneError) -> SourceError {
    let name = match &error {
        SceneError::NotFound(name) if !name.contains(['.', '/']) => name.clone(),
        _ => return error.into(),
    };
    let known = fields::names().chain(BuiltIn::ALL.iter().map(|scene| scene.name));
    match nearest_name(&name, known) {
        Some(field) if field != name && fields::names().any(|it| it == field) => {
            FieldError::Unknown { name, advice: format!("did you mean `{field}`?") }.into()
        }
        Some(_) => error.into(),
        None => SourceError::NotFound(error),
    }
}

/// The settings of the picture, and those of the field.
fn split<'a>(settings: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    settings.iter().partition(|setting| TABLES.contains(&table_of(setting)))
}

/// A field does not know of the tables, so it cannot suggest them.
fn with_tables(error: FieldError) -> SourceError {
    if let FieldError::Key { key, .. } = &error
        && let Some((table, rest)) = key.split_once('.')
        && let Some(table) = nearest_name(table, TABLES)
    {
        return SourceError::key(key, format!("unknown key; did you mean `{table}.{rest}`?"));
    }
    error.into()
}
