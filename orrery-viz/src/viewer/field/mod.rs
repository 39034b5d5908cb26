//! The show of a field.

mod director;
mod growth;
mod panel;

use std::{mem, sync::mpsc::Receiver};

use toml::Table;

use self::{director::Director, growth::Growth};
use super::{
    Canvas, Card, Grade, Limits, Options, Rig, Show, Stage, ViewerError, Waker, Work,
    opening::Opened,
};
use crate::{
    RenderError, RenderSettings,
    fields::{Hover, Manner, Moment, SLOTS},
    sources::{Captions, FieldSource, SourceError},
};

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
    director: Director,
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
            director: Director::default(),
            unclick: Vec::new(),
            has_changed: false,
            notices: source.sky().field().notices(),
            draft: None,
            loading: None,
            wake: None,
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
        (stage.rig.is_steered, self.director) = (false, Director::default());
        self.moment = self.director.direct(&self.source, stage);
        stage.rig = Rig::new(self.moment.camera);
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

        let own = self.director.direct(&self.source, stage);
        let place = stage.pointer.place.map(<[f64; 2]>::from);
        let pointer = place.filter(|_| stage.pointer.is_held).or(own.pointer);
        let now = Moment { pointer, ..own };
        let (field, values) = (self.source.sky().field(), self.source.sky().values());
        self.hover = place.and_then(|place| field.hover(values, &now, place));
        let clicked = place.filter(|_| stage.pointer.is_clicked);
        if let Some(settings) = clicked.and_then(|place| field.click(values, &now, place))
            && self.take_click(&settings)
        {
            self.director.fly(&self.source, stage);
        }

        stage.notices.append(&mut self.notices);
        let now = Moment { hovered: self.hover.as_ref().map(|hover| hover.id), ..now };
        let is_another = mem::replace(&mut self.moment, now) != now;
        is_another | self.director.is_flying() | mem::take(&mut self.has_changed)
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
