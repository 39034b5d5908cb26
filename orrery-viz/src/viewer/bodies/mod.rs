//! The show of a scene, a run or a snapshot.

mod director;
mod eye;
mod kept;
mod panel;
mod picker;

use std::sync::Arc;

use rayon::prelude::*;
use toml::{Table, Value};

use self::{director::Director, eye::Eye, kept::Kept, picker::Picker};
use super::{
    Canvas, Card, Grade, Limits, Options, SLOTS, Show, Stage, ViewerError, Waker, Work,
    catalogue::Opened,
};
use crate::{
    DepositPath, Image, Layers, RenderError,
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

const KEYS: [(&str, &str); 2] = [
    ("Hover, click", "Show a body's name, mass, speed and orbit"),
    ("Double-click", "Fly to a body and follow it"),
];

pub(super) fn open(options: &Options, wake: Waker) -> Result<Opened, ViewerError> {
    let settings = Vec::from_iter(options.settings.iter().map(String::as_str));
    let source = Source::open(&options.source, &settings)?;
    let asked = options.time_in(source.units())?.or(source.camera_time());
    let (span, aspect) = (source.span(), options.size.unwrap_or(Options::SIZE).aspect());
    let time = asked.unwrap_or(*span.start());
    let (count, waker) = (source.count(), wake.clone());
    let reel = Reel::open(source, time, aspect, move || waker())?;
    Ok(Box::new(move || {
        let glide = reel.glide();
        Box::new(BodyShow {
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
            glide,
            reel,
            wake,
        })
    }))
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
    wake: Waker,
}

impl BodyShow {
    fn frame(
        &self,
        mut field: Arc<StarField>,
        canvas: &Canvas<'_>,
        stage: &Stage,
        share: f64,
    ) -> Frame {
        if !self.has_trails && self.glide.from.choices.has_trails {
            Arc::make_mut(&mut field).drop_trails();
        }
        let grade = (stage.grade.exposure, canvas.glow(&stage.grade), stage.grade.tone);
        let view = (stage.rig.camera, canvas.size);
        self.glide.from.frame(field, view, &self.eye.reading(), grade).standing_for(share)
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
        let is_sorted = self.kept.as_mut().is_some_and(Kept::take_order);
        is_new | is_adapting | is_sorted | std::mem::take(&mut self.is_restyled)
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, stage: &Stage) -> Result<Work, RenderError> {
        let (glide, allowance, camera) = (&self.glide, canvas.allowance, stage.rig.camera);
        let mut work = Work {
            simulated: glide.from.simulated().unwrap_or(self.count.max(glide.count())) as u64,
            available: glide.count() as u64,
            is_transient: self.eye.look(glide, canvas, stage)?,
            ..Work::default()
        };
        work.is_unfinished = self.eye.is_adapting();
        let is_held = glide.to.is_none() && !stage.clock.is_running();
        self.kept.take_if(|kept| !is_held || !kept.is_of(&glide.from.field));
        if is_held && glide.count() >= Kept::FEWEST {
            let kept =
                self.kept.get_or_insert_with(|| Kept::new(&glide.from.field, self.wake.clone()));
            work.is_transient |= kept.load(canvas.renderer, &camera)?;
            work.is_unfinished |= kept.is_loading();
            work.is_partial = !kept.is_complete();
            work.bytes = kept.bytes();
        }
        let slots = allowance.slots;
        let tier = self.kept.as_ref().and_then(|kept| kept.tier(slots, allowance.is_at_rest));
        // A sketch spreads few bodies to fill the gaps, but beside a card's work it is far too slow.
        let has_card = canvas.renderer.path() != DepositPath::Processor;
        let (frame, base) = match tier.filter(|tier| has_card || tier.count >= Kept::FEWEST) {
            Some(tier) => {
                let share = tier.count as f64 / glide.count() as f64;
                let mut field = glide.adornments(tier.slots);
                field.dim(share as f32);
                work.selected = tier.count as u64;
                (self.frame(field.into(), canvas, stage, share), Some(&tier.points))
            }
            None => {
                let is_whole = allowance.is_at_rest && self.kept.is_none();
                let field = glide.sketch(if is_whole {
                    SLOTS
                } else {
                    slots.min(glide.slots_for(SKETCHED))
                });
                work.selected = field.drawn() as u64;
                (self.frame(field, canvas, stage, 1.0), None)
            }
        };
        let layers = frame.layers();
        let joined = base.map(|base| canvas.renderer.extend(base, &layers)).transpose()?;
        paint(canvas, joined.as_ref().map_or((&layers).into(), Layers::from), &frame)?;

        (self.captions, self.is_drawn) = (frame.captions.clone(), true);
        let scale = stage.size.width as f32 / canvas.size.width as f32;
        for label in &mut self.captions.labels {
            (label.place, label.radius) = (label.place.map(|it| it * scale), label.radius * scale);
        }
        Ok(work)
    }

    fn forget_graphics(&mut self) {
        self.kept.iter_mut().for_each(Kept::unload);
    }

    fn limits(&self) -> Limits {
        Limits { floor: self.glide.slots_for(FEWEST_DRAWN), ..Limits::default() }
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

fn paint(canvas: &mut Canvas<'_>, layers: Layers<'_>, frame: &Frame) -> Result<(), RenderError> {
    let Some(scale) = frame.density else {
        return canvas.renderer.draw(layers, &frame.camera, &frame.settings);
    };
    let light = canvas.renderer.measure(layers, &frame.camera, &frame.settings, frame.size)?;
    let pixels = light.pixels().par_iter().map(|it| scale.pixel(f64::from(it.green) * frame.gain));
    canvas.fill(&Image::from_top_down(frame.size, pixels.collect()));
    Ok(())
}
