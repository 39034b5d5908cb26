//! The show of a scene, a run or a snapshot.

mod director;
mod eye;
mod kept;
mod panel;
mod picker;
mod selection;

use std::sync::Arc;

use rayon::prelude::*;
use toml::{Table, Value};

use self::{director::Director, eye::Eye, kept::Kept, picker::Picker, selection::Selection};
use super::{
    Canvas, Card, Grade, Limits, Options, SLOTS, Show, Stage, ViewerError, Waker, Work,
    opening::Opened,
};
use crate::{
    Image, RenderError,
    sources::{
        Captions, Frame, Source, StarField,
        watch::{Glide, Reel},
    },
};

/// The seconds in which a source plays at the usual speed.
const DURATION: f64 = 30.0;
/// The most bodies that are sent to the renderer anew for each frame.
const SKETCHED: usize = 1 << 21;
/// Fewer bodies than this would be hardly quicker to draw.
const FEWEST_DRAWN: usize = 16_384;
/// A run with this many snapshots is scrubbed from one to the next, which needs no interpolation.
const FINE_RUN: usize = 24;

/// From this many bodies on, about the second number of them are shown while the rest are made ready.
const PREVIEWED: [usize; 2] = [1_000_000, 80_000];

const KEYS: [(&str, &str); 2] = [
    ("Hover, click", "Show a body's name, mass, speed and orbit"),
    ("Double-click", "Fly to a body and follow it"),
];

pub(super) fn open(
    options: &Options,
    wake: &Waker,
    preview: impl FnOnce(Opened),
) -> Result<Opened, ViewerError> {
    let source = Source::open(&options.source, &options.settings())?;
    let asked = options.time_in(source.units())?.or(source.camera_time());
    let (count, aspect) = (source.count(), options.size.unwrap_or(Options::SIZE).aspect());
    let time = asked.unwrap_or(source.start());
    let show = |source: Source| {
        let (wake, is_preview) = (wake.clone(), source.count() < count);
        let reel = Reel::open(source, time, aspect, move || wake())?;
        let show = move || Box::new(BodyShow::new(reel, asked, count, is_preview)) as Box<dyn Show>;
        Ok(Box::new(show) as Opened)
    };
    // A preview fails if it lacks a body that is named, or a time that is asked for.
    if count >= PREVIEWED[0]
        && let Ok(opened) = show(source.preview(PREVIEWED[1])?)
    {
        preview(opened);
    }
    show(source)
}

struct BodyShow {
    reel: Reel,
    /// What is shown now.
    glide: Glide,
    director: Director,
    eye: Eye,
    picker: Picker,
    kept: Option<Kept>,
    /// Those of the last picture.
    captions: Captions,
    /// Until it has begun, the time that it was asked to open at.
    first_time: Option<Option<f64>>,
    has_trails: bool,
    /// Whether the panel has changed the picture.
    is_restyled: bool,
    /// Whether it has been drawn yet.
    is_drawn: bool,
    /// The bodies at the start, seen or not.
    count: usize,
    /// Whether it has only a sample of them.
    is_preview: bool,
}

impl BodyShow {
    fn new(reel: Reel, asked: Option<f64>, count: usize, is_preview: bool) -> Self {
        let glide = reel.glide();
        Self {
            director: Director::new(&glide),
            eye: Eye::default(),
            picker: Picker::default(),
            kept: None,
            captions: Captions::default(),
            first_time: Some(asked),
            has_trails: true,
            is_restyled: false,
            is_drawn: false,
            count,
            is_preview,
            glide,
            reel,
        }
    }

    /// Whether time stands still.
    fn is_held(&self, stage: &Stage) -> bool {
        self.glide.to.is_none() && !stage.clock.is_running()
    }

    fn frame(&self, mut field: Arc<StarField>, canvas: &Canvas<'_>, stage: &Stage) -> Frame {
        if !self.has_trails && self.glide.from.choices.has_trails {
            Arc::make_mut(&mut field).drop_trails();
        }
        let grade = (stage.grade.exposure, canvas.glow(&stage.grade), stage.grade.tone);
        let view = (stage.rig.camera, canvas.size);
        self.glide.from.frame(field, view, &self.eye.reading(), grade)
    }
}

impl Show for BodyShow {
    fn begin(&mut self, stage: &mut Stage) {
        match self.first_time.take() {
            Some(asked) => stage.clock.is_playing = asked.is_none(),
            None => self.reel.seek(*self.reel.span().start()),
        }
        let choices = &self.glide.from.choices;
        let (exposure, glow, tone) = (choices.exposure, choices.glow, choices.tone);
        stage.grade = Grade { exposure, glow, is_glow_forced: choices.is_glow_forced, tone };
        (stage.clock.time, stage.clock.span) = (self.reel.time(), self.reel.span());
        self.director.begin(&self.glide, &mut stage.rig);
        self.eye.blink();
        self.picker = Picker::default();
    }

    fn update(&mut self, stage: &mut Stage) -> bool {
        let (reel, clock) = (&self.reel, &mut stage.clock);
        clock.span = reel.span();
        clock.pace = (clock.span.end() - clock.span.start()).abs() / DURATION;
        if let Some(time) = clock.seek {
            reel.seek(reel.nearest_snapshot(time, FINE_RUN).unwrap_or(time));
        }
        let seconds = if clock.is_playing { stage.elapsed } else { 0.0 };
        // The first picture has the cores to itself.
        let speed = if self.is_drawn { clock.pace * clock.speed } else { 0.0 };
        reel.play(seconds, speed, stage.size.aspect());
        if !clock.is_playing {
            reel.settle();
        }
        (0..clock.steps.abs()).for_each(|_| reel.step(clock.steps > 0));
        clock.time = reel.time();
        stage.notices.extend(reel.take_notices());

        let before = std::mem::replace(&mut self.glide, reel.glide());
        let (old, new) = (&before.from, &self.glide.from);
        let is_new = !Arc::ptr_eq(old, new);
        let has_jumped = is_new && old.take != new.take;
        if has_jumped || !Arc::ptr_eq(&old.choices, &new.choices) {
            self.eye.blink();
        }
        if let Some(id) = self.picker.update(&self.glide, stage, is_new) {
            self.director.follow(id, &self.glide, &mut stage.rig);
        }
        self.director.update(&before, &self.glide, has_jumped, stage);
        let is_adapting = self.eye.adapt(stage.elapsed);
        let (is_held, field) = (self.is_held(stage), &self.glide.from.field);
        self.kept.take_if(|kept| !is_held || !kept.serves(field, &stage.rig.camera));
        is_new | is_adapting | std::mem::take(&mut self.is_restyled)
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, stage: &Stage) -> Result<Work, RenderError> {
        let (glide, allowance, camera) = (&self.glide, canvas.allowance, stage.rig.camera);
        let base = self.kept.as_ref().and_then(Kept::points).cloned();
        let mut work = Work {
            simulated: glide.from.simulated().unwrap_or(self.count.max(glide.count())) as u64,
            available: glide.count() as u64,
            is_transient: self.eye.look(glide, base.as_ref(), canvas, stage)?,
            ..Work::default()
        };
        if self.kept.is_none() && self.is_held(stage) && glide.count() >= Kept::FEWEST {
            self.kept = Some(Kept::new(&glide.from.field, camera, canvas.renderer.batching()?));
        }
        let is_loading = self.kept.as_ref().is_some_and(Kept::is_loading);
        work.is_unfinished = is_loading || self.eye.is_adapting();
        work.is_partial = is_loading || self.is_preview;
        if let Some(kept) = &mut self.kept {
            work.is_transient |= kept.load(canvas.renderer)?;
            work.bytes = kept.bytes();
        }
        let is_whole = allowance.is_at_rest && (base.is_some() || self.kept.is_none());
        let slots = if is_whole { SLOTS } else { allowance.slots };
        let selection = Selection::new(glide, base.as_ref(), slots, &camera);
        let frame = self.frame(selection.field.clone(), canvas, stage);
        paint(canvas, &selection, &frame)?;
        work.selected = selection.count as u64;

        (self.captions, self.is_drawn) = (frame.captions.clone(), true);
        let scale = stage.size.width as f32 / canvas.size.width as f32;
        for label in &mut self.captions.labels {
            (label.place, label.radius) = (label.place.map(|it| it * scale), label.radius * scale);
        }
        Ok(work)
    }

    fn forget_graphics(&mut self) {
        self.kept = None;
    }

    fn limits(&self) -> Limits {
        let ceiling = if self.is_uploaded() { SLOTS } else { self.glide.slots_for(SKETCHED) };
        Limits { floor: self.glide.slots_for(FEWEST_DRAWN), ceiling, ..Limits::default() }
    }

    fn is_uploaded(&self) -> bool {
        self.kept.as_ref().is_some_and(|kept| kept.points().is_some())
    }

    fn keys(&self) -> &[(&'static str, &'static str)] {
        &KEYS
    }

    fn panel(&mut self, ui: &mut egui::Ui, stage: &mut Stage) {
        self.controls(ui, stage);
    }

    fn captions(&self, stage: &Stage) -> Captions {
        let mut captions = self.captions.clone();
        if stage.has_panel {
            captions.scale_bar = Some(self.glide.from.scale_bar(&stage.rig.camera));
        }
        captions
    }

    fn card(&self, stage: &Stage) -> Option<Card> {
        self.picker.card(&self.glide, &stage.rig.camera)
    }

    fn word_for_selected(&self) -> &'static str {
        "drawn"
    }

    fn clock(&self, time: f64) -> String {
        self.glide.from.clock(time) + if self.reel.is_busy() { " …" } else { "" }
    }

    fn followed(&self, stage: &Stage) -> Option<Value> {
        let chosen = self.director.chosen().map(|id| id.to_string().into());
        chosen.or_else(|| self.glide.from.choices.follow.clone()).filter(|_| stage.rig.is_following)
    }

    fn save(&self, view: &mut Table, stage: &Stage) {
        let still = &self.glide.from;
        if let Some(Value::Table(look)) = view.get_mut("look") {
            let grade = std::mem::replace(look, still.look(&self.eye.reading()));
            look.extend(grade);
            if stage.grade.is_glow_forced && stage.grade.glow == still.choices.glow {
                look.insert("glow".into(), "force".into());
            }
            if !self.has_trails {
                look.insert("trail".into(), 0.into());
            }
        }
        if let Some(Value::Table(camera)) = view.get_mut("camera") {
            camera.insert("time".into(), self.glide.time().into());
            // Trails are drawn as the followed body sees them, so the export must follow it too.
            if let Some(follow) = &still.choices.follow
                && self.director.keeps_to_the_source(&stage.rig)
                && camera.remove("centre").is_some()
            {
                camera.insert("follow".into(), follow.clone());
            }
        }
    }
}

fn paint(
    canvas: &mut Canvas<'_>,
    selection: &Selection<'_>,
    frame: &Frame,
) -> Result<(), RenderError> {
    let Frame { camera, settings, size, .. } = frame;
    let Some(scale) = frame.density else {
        return selection
            .with_layers(canvas.renderer, frame, |it, all| it.draw(all, camera, settings));
    };
    let light = selection
        .with_layers(canvas.renderer, frame, |it, all| it.measure(all, camera, settings, *size))?;
    let pixels = light.pixels().par_iter().map(|it| scale.pixel(f64::from(it.green) * frame.gain));
    canvas.fill(&Image::from_top_down(frame.size, pixels.collect()));
    Ok(())
}
