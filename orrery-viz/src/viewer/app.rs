//! The viewer's state from frame to frame. It needs no window and no OpenGL.

use std::{path::PathBuf, sync::mpsc::TryRecvError, time::Duration};

use egui::{FullOutput, RawInput, ViewportCommand, ViewportId};

use super::{
    Allowance, Canvas, Grade, Options, Show, Stage, ViewerError, Waker, Work,
    controls::{Command, Controls},
    farewell::Farewell,
    opening::{News, Opening},
    panel::{self, Panel},
    saving::{self, Keyframes},
    theme,
};
use crate::{Camera, Image, RenderError, Size, sources::Captions};

/// The seconds for which nothing must change before the picture is refined.
const SETTLING: f64 = 0.15;
/// A frame counts for no more seconds than the first of these; after a rest, for the second.
const LONGEST_FRAME: [f64; 2] = [0.25, 1.0 / 60.0];

/// How the last picture was drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    /// What the show did.
    pub work: Work,
    /// What it was allowed; none before the first picture.
    pub allowance: Option<Allowance>,
    /// The seconds that the last frames took to draw.
    pub seconds: f64,
}

/// A show with its stage, its controls and its panel.
pub struct Viewer {
    options: Options,
    show: Option<Box<dyn Show>>,
    opening: Option<Opening>,
    wake: Waker,
    stage: Stage,
    controls: Controls,
    ui: egui::Context,
    panel: Panel,
    keyframes: Keyframes,
    pub(super) status: Status,
    /// What the last picture was of.
    seen: Option<(Camera, f64, Grade, Size)>,
    is_stale: bool,
    /// Whether the status has changed since the panel was laid out.
    has_news: bool,
    /// In the input's seconds.
    now: f64,
    last_change: f64,
    was_idle: bool,
    wants_picture: bool,
    /// How many shows it has had.
    pub(super) generation: u32,
    /// It comes last, so that all that tells the other threads to stop has been dropped before it.
    _farewell: Farewell,
}

impl Viewer {
    /// Begins to open a source on another thread. `wake` is called, from any thread, to ask for a frame.
    pub fn open(options: Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let mut viewer = Self::empty(options.clone(), wake);
        viewer.opening = Some(Opening::begin(options, viewer.wake.clone()));
        viewer
    }

    /// One with a `show` of the caller's own.
    pub fn showing(show: impl Show + 'static, options: Options) -> Self {
        let mut viewer = Self::empty(options.clone(), || ());
        viewer.put(Box::new(show), options);
        viewer
    }

    fn empty(options: Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (wake, farewell) = Farewell::of(wake);
        Self {
            stage: Stage::new(options.size.unwrap_or(Options::SIZE), options.folder.clone()),
            options,
            show: None,
            opening: None,
            wake,
            controls: Controls::default(),
            ui: theme::context(),
            panel: Panel::default(),
            keyframes: Keyframes::default(),
            status: Status::default(),
            seen: None,
            is_stale: false,
            has_news: false,
            now: 0.0,
            last_change: f64::MIN,
            was_idle: true,
            wants_picture: false,
            generation: 0,
            _farewell: farewell,
        }
    }

    /// The camera, the clock and the grade.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// How the last picture was drawn.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The context of the panel. It is a new one after [`forget_graphics`](Self::forget_graphics).
    pub fn ui(&self) -> &egui::Context {
        &self.ui
    }

    /// Readies it for a new [`Screen`](super::Screen), after a context was lost.
    pub fn forget_graphics(&mut self) {
        self.show.iter_mut().for_each(|show| show.forget_graphics());
        (self.ui, self.seen) = (theme::context(), None);
    }

    /// Takes a frame's `input`, and gives the panel for a [`Screen`](super::Screen) to paint. It fails only
    /// if the first source cannot be opened.
    pub fn think(&mut self, mut input: RawInput) -> Result<FullOutput, ViewerError> {
        let now = input.time.unwrap_or(self.now + f64::from(input.predicted_dt));
        input.time = Some(now);
        self.stage.elapsed = (now - self.now).clamp(0.0, LONGEST_FRAME[usize::from(self.was_idle)]);
        self.now = now;
        if let Some(screen) = input.screen_rect {
            let pixels = screen.size() * input.viewport().native_pixels_per_point.unwrap_or(1.0);
            self.stage.size = Size::new(pixels.x.round() as u32, pixels.y.round() as u32);
        }
        let dropped = input.dropped_files.drain(..).next().map(|file| file.path().to_owned());
        if let Some(source) = dropped.or(self.stage.to_open.take()) {
            self.opening = Some(Opening::begin(self.options_for(source), self.wake.clone()));
        }
        self.go_on_opening()?;
        self.stage.panel_share = input.screen_rect.map_or(0.0, |it| panel::share_of(it.width()));

        let claims_left = self.show.as_ref().is_some_and(|show| show.claims_left_button());
        let of_key = self.controls.read(&mut input, &self.ui, &mut self.stage, claims_left);
        let commands = std::mem::take(&mut self.panel.commands).into_iter().chain(of_key);
        self.stage.rig.advance(self.stage.elapsed);
        let has_changed = self.show.as_mut().is_some_and(|show| show.update(&mut self.stage));
        (self.stage.clock.seek, self.stage.clock.steps) = (None, 0);
        let is_full_screen = input.viewport().fullscreen == Some(true);
        commands.for_each(|command| self.obey(command, is_full_screen));

        let Stage { rig, clock, grade, size, .. } = &self.stage;
        let seen = Some((rig.camera, clock.time, *grade, *size));
        if std::mem::replace(&mut self.seen, seen) != seen || has_changed {
            (self.is_stale, self.last_change) = (true, now);
        }
        let opening = self.opening.as_ref().map(|opening| &*opening.options.source);
        let about = (&*self.options.source, opening, &self.status, self.keyframes.len());
        Ok(self.ui.run_ui(input, |ui| {
            self.panel.lay_out(ui.ctx(), self.show.as_mut(), &mut self.stage, about);
        }))
    }

    /// How long it may wait for input after the frame that had this `output`; none if for ever.
    pub(super) fn patience(&mut self, output: &FullOutput) -> Option<Duration> {
        let (stage, is_refined) =
            (&self.stage, self.status.allowance.is_none_or(|it| it.is_at_rest));
        let is_busy = std::mem::take(&mut self.has_news)
            || self.last_change == self.now
            || stage.rig.is_moving()
            || self.status.work.is_unfinished
            || stage.to_open.is_some()
            || self.controls.has_keys_left()
            || stage.clock.seek.is_some()
            || !self.panel.commands.is_empty();
        let until_rest = (self.last_change + SETTLING - self.now).max(0.0);
        let waits = [
            is_busy.then_some(0.0),
            (!is_refined && !stage.clock.is_running()).then_some(until_rest),
            self.controls.until_rest(self.now),
        ];
        let of_panel = output.viewport_output.get(&ViewportId::ROOT).map(|it| it.repaint_delay);
        let wait = waits.into_iter().flatten().map(Duration::from_secs_f64).chain(of_panel).min();
        self.was_idle = wait != Some(Duration::ZERO) && !stage.clock.is_running();
        wait.filter(|&wait| wait < Duration::MAX)
    }

    /// The show, and whether it is at rest, if it is to be drawn in this frame.
    pub(super) fn due(&self) -> Option<(&dyn Show, bool)> {
        let has_settled = self.now - self.last_change >= SETTLING && !self.stage.clock.is_running();
        let is_refined = self.status.allowance.is_some_and(|it| it.is_at_rest);
        let is_due = self.is_stale
            || self.status.work.is_unfinished
            || self.wants_picture
            || (has_settled && !is_refined);
        let is_at_rest = has_settled || self.wants_picture;
        self.show.as_deref().filter(|_| is_due).map(|show| (show, is_at_rest))
    }

    /// Only a lost context is an error. Any other is told, and leaves the window working.
    pub(super) fn draw(&mut self, canvas: &mut Canvas<'_>) -> Result<Work, RenderError> {
        let work = self.show.as_mut().map(|show| show.draw(canvas, &self.stage));
        let work = work.unwrap_or(Ok(Work::default())).or_else(|error| match error {
            RenderError::ContextLost => Err(error),
            _ => {
                self.stage.notices.push(error.to_string());
                self.wants_picture = false;
                self.ui.request_repaint();
                Ok(Work { is_transient: true, ..Work::default() })
            }
        })?;
        (self.status.work, self.status.allowance) = (work, Some(canvas.allowance));
        (self.is_stale, self.has_news) = (false, true);
        Ok(work)
    }

    pub(super) fn captions(&self) -> Captions {
        self.show.as_ref().map(|show| show.captions(&self.stage)).unwrap_or_default()
    }

    /// Saves the picture that `read` gives, if one was asked for and the last is complete.
    pub(super) fn offer_picture(&mut self, read: impl FnOnce() -> Image) {
        let Some(show) = &self.show else { return };
        if self.wants_picture && !self.status.work.is_partial {
            let captions = show.captions(&Stage { has_panel: false, ..self.stage.clone() });
            self.stage.notices.push(saving::picture(&self.stage.folder, read(), &captions));
            self.wants_picture = false;
            self.ui.request_repaint();
        }
    }

    fn obey(&mut self, command: Command, is_full_screen: bool) {
        let (stage, window) = (&mut self.stage, |order| self.ui.send_viewport_cmd(order));
        match (command, &mut self.show) {
            (Command::Quit, _) => window(ViewportCommand::Close),
            (Command::FullScreen, _) => window(ViewportCommand::Fullscreen(!is_full_screen)),
            (Command::Help, _) => self.panel.has_help = !self.panel.has_help,
            (Command::Escape, _) if self.panel.has_help => self.panel.has_help = false,
            (Command::Escape, _) => window(ViewportCommand::Fullscreen(false)),
            (Command::DropKeyframes, _) => self.keyframes = Keyframes::default(),
            (_, None) => {}
            (Command::Reset, Some(show)) => {
                let is_playing = stage.clock.is_playing;
                show.begin(stage);
                (stage.clock.is_playing, stage.clock.speed, self.seen) = (is_playing, 1.0, None);
            }
            (Command::SavePicture, _) => self.wants_picture = true,
            (Command::AddKeyframe, _) if stage.clock.span.start() == stage.clock.span.end() => {
                stage.notices.push("This has only one time, so it can have no path".into());
            }
            (Command::AddKeyframe, Some(show)) => {
                let (time, camera) = (stage.clock.time, stage.rig.camera);
                self.keyframes.add(saving::Keyframe {
                    time,
                    camera,
                    followed: show.followed(stage),
                });
                let (count, time) = (self.keyframes.len(), show.clock(stage.clock.time));
                stage.notices.push(format!("Keyframe at {time}; that makes {count}. V saves them"));
            }
            (Command::SaveView, Some(show)) => {
                let notice = saving::view(&**show, stage, &self.keyframes, &self.options);
                stage.notices.push(notice);
            }
        }
    }

    /// A sibling, which a number key opens, keeps the settings and stays paused.
    fn options_for(&self, source: PathBuf) -> Options {
        let (size, folder) = (Some(self.stage.size), self.stage.folder.clone());
        let plain = Options { source, size, folder, ..Options::default() };
        if self.stage.digit.is_none() {
            return plain;
        }
        let (settings, is_paused) = (self.options.settings.clone(), !self.stage.clock.is_playing);
        Options {
            settings,
            is_paused,
            time: self.options.time.clone().filter(|_| is_paused),
            ..plain
        }
    }

    fn go_on_opening(&mut self) -> Result<(), ViewerError> {
        let Some(mut opening) = self.opening.take() else { return Ok(()) };
        match opening.news() {
            Ok(News::Preview(opened)) => {
                self.put(opened(), opening.options.clone());
                opening.is_previewed = true;
                self.opening = Some(opening);
            }
            Ok(News::Done(Ok(opened))) => {
                let Stage { rig, grade, .. } = self.stage.clone();
                self.put(opened(), opening.options);
                // What the user has done to the preview holds for the whole.
                if opening.is_previewed {
                    self.stage.grade = grade;
                    if rig.is_steered {
                        self.stage.rig = rig;
                    }
                }
            }
            Ok(News::Done(Err(error))) if self.show.is_none() => return Err(error),
            Ok(News::Done(Err(error))) => self.stage.notices.push(error.to_string()),
            Err(TryRecvError::Empty) => self.opening = Some(opening),
            Err(TryRecvError::Disconnected) => {}
        }
        Ok(())
    }

    fn put(&mut self, mut show: Box<dyn Show>, options: Options) {
        let fresh = Stage::new(self.stage.size, options.folder.clone());
        self.stage = Stage { has_panel: self.stage.has_panel, ..fresh };
        show.begin(&mut self.stage);
        self.stage.clock.is_playing &= !options.is_paused && options.time.is_none();
        let title = format!("{} – Orrery", options.source.display());
        self.ui.send_viewport_cmd(ViewportCommand::Title(title));
        (self.show, self.options, self.seen) = (Some(show), options, None);
        (self.keyframes, self.status) = Default::default();
        self.generation += 1;
    }
}
