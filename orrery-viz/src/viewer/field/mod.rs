//! The show of a field.

mod growth;
mod panel;

use std::{mem, sync::mpsc::Receiver};

use nalgebra::{Vector2, Vector3};
use toml::Table;

use self::growth::Growth;
use super::{
    Canvas, Card, Grade, Limits, Options, Rig, Show, Stage, ViewerError, Waker, Work,
    opening::Opened,
};
use crate::{
    Camera, RenderError, RenderSettings, Size,
    fields::{Hover, Manner, Moment, SLOTS},
    smoothstep,
    sources::{Captions, FieldSource, SourceError},
};

/// The seconds that the flight after a click takes.
const FLIGHT: f64 = 1.2;
/// The longest frame that keeps all of a field's history.
const HISTORY_FRAME: f64 = 1.0 / 60.0;

pub(super) fn open(options: &Options, wake: Waker) -> Result<Opened, ViewerError> {
    let source = FieldSource::open(&options.source.to_string_lossy(), &options.settings())?;
    let first_time = options.time_in(&FieldSource::UNITS)?.or(source.camera_time());
    Ok(Box::new(move || {
        Box::new(FieldShow { first_time, wake: Some(wake), ..FieldShow::new(source) })
    }))
}

/// A [`Show`] of any field, with its parameters in the panel.
pub struct FieldShow {
    source: FieldSource,
    manner: Manner,
    keys: Vec<(&'static str, &'static str)>,
    growth: Growth,
    /// Until it has begun, the time that it was asked to open at.
    first_time: Option<f64>,
    /// That of the last update.
    moment: Moment,
    hover: Option<Hover>,
    /// What the source's own camera looked at in the last update.
    subject: Vector3<f64>,
    /// The camera that it is flying from to the source's own, and the share of the way that is done.
    flight: Option<(Camera, f64)>,
    /// The settings that take back what clicks have set.
    unclick: Vec<String>,
    has_changed: bool,
    notices: Vec<String>,
    /// A text parameter that is being typed.
    draft: Option<(&'static str, String)>,
    /// The source with a new text, which may take long to load. Only a built-in one has a waker for that.
    loading: Option<Receiver<Result<FieldSource, SourceError>>>,
    wake: Option<Waker>,
}

impl FieldShow {
    /// The show of this `source`, for [`Viewer::showing`](super::Viewer::showing).
    pub fn new(source: FieldSource) -> Self {
        let own = source.sky().staging(0.0).0;
        let mut show = Self {
            manner: Manner::default(),
            keys: Vec::new(),
            growth: Growth::default(),
            first_time: source.camera_time(),
            moment: Moment::new(0.0, own),
            hover: None,
            flight: None,
            unclick: Vec::new(),
            has_changed: false,
            notices: source.sky().field().notices(),
            draft: None,
            loading: None,
            wake: None,
            subject: own.centre,
            source,
        };
        show.take_manner();
        show
    }

    fn take_manner(&mut self) {
        let (field, values) = (self.source.sky().field(), self.source.sky().values());
        self.manner = field.manner(values);
        self.growth.start_from(self.manner.first_count.filter(|_| !values.is_set("count")));
        let left = match self.manner.takes_pointer {
            true => ("Left-drag", "Bend the light; the right button orbits"),
            false => ("Hover, click", "Name what is there, fly to it"),
        };
        let digits = (!self.manner.siblings.is_empty()).then_some(("Digits", "Open its siblings"));
        self.keys = digits.into_iter().chain([left]).collect();
        self.has_changed = true;
    }

    /// Tells whether the `settings` were taken.
    fn set(&mut self, settings: &[String]) -> bool {
        let outcome = self.source.set(&Vec::from_iter(settings.iter().map(String::as_str)));
        self.take_manner();
        outcome.map_err(|error| self.notices.push(error.to_string())).is_ok()
    }

    /// As [`set`](Self::set), for the `settings` of a click.
    fn take_click(&mut self, settings: &[String]) -> bool {
        let values = self.source.sky().values();
        let before = Vec::from_iter(settings.iter().filter_map(|setting| {
            let (key, _) = setting.split_once('=')?;
            Some(format!("{key}={}", values.get(key)?))
        }));
        // The earliest come last, and so prevail.
        self.unclick = [before, mem::take(&mut self.unclick)].concat();
        self.set(settings)
    }

    fn undo_clicks(&mut self) {
        let settings = mem::take(&mut self.unclick);
        self.set(&settings);
    }

    fn finish_loading(&mut self) {
        let Some(loaded) = self.loading.as_ref().and_then(|it| it.try_recv().ok()) else { return };
        self.loading = None;
        match loaded {
            Ok(source) => {
                self.notices.extend(source.sky().field().notices());
                self.source = source;
                self.take_manner();
            }
            Err(error) => self.notices.push(error.to_string()),
        }
    }

    /// The share of the width at the right that the field's own view keeps clear of.
    fn covered(&self, stage: &Stage) -> f64 {
        let has_room = stage.has_panel && stage.panel_share < 0.5 && !self.source.is_framed();
        if has_room { stage.panel_share } else { 0.0 }
    }

    /// The source's own moment at the stage's time, beside the panel.
    fn own_moment(&self, stage: &Stage) -> Moment {
        let (covered, Size { width, height }) = (self.covered(stage), stage.size);
        let clear = Size::new((f64::from(width) * (1.0 - covered)) as u32, height);
        let mut moment = self.source.moment(stage.clock.time, &(0.0..=0.0), clear);
        let camera = &mut moment.camera;
        camera.width /= 1.0 - covered;
        camera.centre +=
            camera.rotation().inverse() * Vector3::x() * (camera.width * covered / 2.0);
        moment
    }

    /// Keeps to the source's camera until the user steers, and to its centre after a click until they pan.
    fn direct(&mut self, own: Camera, stage: &mut Stage) {
        let pivot = Vector2::new(-self.covered(stage) / 2.0, 0.0);
        let subject = self.source.moment(stage.clock.time, &(0.0..=0.0), stage.size).camera.centre;
        let (rig, before) = (&mut stage.rig, mem::replace(&mut self.subject, subject));
        self.flight.iter_mut().for_each(|(_, share)| *share += stage.elapsed / FLIGHT);
        self.flight.take_if(|(_, share)| *share >= 1.0 || rig.is_steered);
        if !rig.is_steered {
            rig.camera = self.flight.map_or(own, |(from, share)| between(&from, &own, share));
            rig.pivot = pivot;
        } else if rig.is_following {
            rig.carry(subject - before);
        }
    }

    fn draw_with(
        &self,
        count: Option<u32>,
        canvas: &mut Canvas<'_>,
        stage: &Stage,
    ) -> Result<(), RenderError> {
        // A slow frame keeps less, or whatever moves would smear.
        let frames = (stage.elapsed / HISTORY_FRAME).max(1.0) as f32;
        let (slots, history) = match canvas.allowance.is_at_rest {
            true => (SLOTS, 0.0),
            false => (canvas.allowance.slots, self.manner.history.powf(frames)),
        };
        let (time, camera, grade) = (stage.clock.time, stage.rig.camera, &stage.grade);
        let settings = RenderSettings {
            exposure: self.source.sky().staging(time).1.exposure * grade.exposure,
            glow: canvas.glow(grade),
            tone: grade.tone,
            ..self.source.settings(time)
        };
        let moment = Moment { time, camera, slots, count, history, ..self.moment };
        canvas.renderer.draw(&self.source.sky().sample(&moment), &camera, &settings)
    }

    /// The count of a picture at rest, where that is not the field's own.
    fn count_at_rest(&self, stage: &Stage) -> Option<u32> {
        let sky = self.source.sky();
        match stage.clock.is_running() {
            true => self.growth.count(),
            false => self.growth.refined(sky.field().count(sky.values())),
        }
    }
}

impl Show for FieldShow {
    fn begin(&mut self, stage: &mut Stage) {
        self.undo_clicks();
        let asked = self.first_time.take();
        (stage.clock.time, stage.clock.is_playing) = (asked.unwrap_or(0.0), asked.is_none());
        stage.clock.span = stage.clock.time.min(0.0)..=f64::INFINITY;
        self.moment = self.own_moment(stage);
        (stage.rig, self.flight) = (Rig::new(self.moment.camera), None);
        self.direct(self.moment.camera, stage);
        let RenderSettings { glow, tone, .. } = self.source.settings(stage.clock.time);
        let (exposure, is_glow_forced) = self.source.exposure_and_forced_glow();
        stage.grade = Grade { exposure, glow, is_glow_forced, tone };
        self.growth = Growth::default();
        self.take_manner();
    }

    fn update(&mut self, stage: &mut Stage) -> bool {
        stage.clock.tick(stage.elapsed);
        self.finish_loading();
        let sibling =
            stage.digit.and_then(|it| self.manner.siblings.get(usize::from(it).checked_sub(1)?));
        stage.to_open = sibling.map(Into::into).or(stage.to_open.take());

        let own = self.own_moment(stage);
        self.direct(own.camera, stage);
        let place = stage.pointer.place.map(<[f64; 2]>::from);
        let pointer = place.filter(|_| stage.pointer.is_held).or(own.pointer);
        let now = Moment { camera: stage.rig.camera, pointer, ..own };
        let (field, values) = (self.source.sky().field(), self.source.sky().values());
        self.hover = place.and_then(|place| field.hover(values, &now, place));
        let clicked = place.filter(|_| stage.pointer.is_clicked);
        if let Some(settings) = clicked.and_then(|place| field.click(values, &now, place))
            && self.take_click(&settings)
        {
            stage.rig = Rig::new(now.camera);
            stage.rig.is_following = true;
            self.flight = Some((now.camera, 0.0));
            self.direct(self.own_moment(stage).camera, stage);
        }

        stage.notices.append(&mut self.notices);
        let now = Moment { hovered: self.hover.as_ref().map(|hover| hover.id), ..now };
        let is_another = mem::replace(&mut self.moment, now) != now;
        is_another | self.flight.is_some() | mem::take(&mut self.has_changed)
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, stage: &Stage) -> Result<Work, RenderError> {
        let held = canvas.renderer.usage();
        let count = match canvas.allowance.is_at_rest {
            true => self.count_at_rest(stage),
            false => self.growth.next(&canvas.allowance, &self.manner.slots),
        };
        match self.draw_with(count, canvas, stage) {
            Err(RenderError::OutOfMemory) if count > Some(held.simulated) && held.simulated > 0 => {
                self.growth.stop_at(held.simulated);
                self.notices.push(format!("The card has no room beyond {} points", held.simulated));
                self.draw_with(self.growth.count(), canvas, stage)?;
            }
            outcome => outcome?,
        }
        let usage = canvas.renderer.usage();
        Ok(Work {
            simulated: usage.simulated.into(),
            available: usage.simulated.into(),
            selected: usage.selected.into(),
            bytes: usage.bytes,
            is_transient: usage.bytes != held.bytes,
            ..Work::default()
        })
    }

    fn limits(&self) -> Limits {
        let (floor, ceiling) = self.manner.slots.clone().into_inner();
        // A field that keeps most of its points is soon thinned, even a slot at a time.
        let stride = if floor >= SLOTS / 2 { 1 } else { Limits::default().stride };
        Limits { floor, ceiling, stride, may_coarsen: !self.growth.has_grown() }
    }

    fn claims_left_button(&self) -> bool {
        self.manner.takes_pointer
    }

    fn keys(&self) -> &[(&'static str, &'static str)] {
        &self.keys
    }

    fn panel(&mut self, ui: &mut egui::Ui, _: &mut Stage) {
        self.controls(ui);
    }

    fn captions(&self, stage: &Stage) -> Captions {
        self.source.captions(&self.moment, stage.size)
    }

    fn card(&self, _: &Stage) -> Option<Card> {
        let mut lines = self.hover.as_ref()?.text.lines().map(str::to_owned);
        Some(Card { title: lines.next()?, lines: lines.map(|it| ("", it)).collect(), place: None })
    }

    fn save(&self, view: &mut Table, stage: &Stage) {
        // A film equals no one window, so it has the field's own count, whatever the window could afford.
        let is_path = view.get("camera").is_some_and(|it| it.get("keyframes").is_some());
        self.source.complete(view, self.count_at_rest(stage).filter(|_| !is_path));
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
