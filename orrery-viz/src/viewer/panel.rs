//! Everything that is laid over the picture but for its captions.

use std::{io::Write, path::Path};

use egui::{
    Align2, Area, ComboBox, Context, Id, Margin, Order, RichText, ScrollArea, Slider,
    SliderClamping, Stroke, Ui, Vec2, vec2,
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{
    Card, Grade, Show, Stage, Status,
    controls::{CONTROLS, Command},
    opening,
    theme::{self, facts, faint, glass, row, section},
    transport,
};
use crate::{Projection, Tone, sources::watch::rounded};

/// In points: the panel's width within its frame, and its distance from the window's edges.
const WIDTH: f32 = 232.0;
const MARGIN: f32 = 14.0;
/// The part of the frame's margin that holds the scroll bar.
const GUTTER: i8 = 8;
/// The room that is left for captions at the foot, and for a colour bar at its right.
const FOOT: Vec2 = vec2(330.0, 90.0);
/// The seconds for which a notice is shown, and more for each of its letters.
const READING: [f64; 2] = [3.0, 0.04];
const TONES: [Tone; 3] = [Tone::Asinh, Tone::Aces, Tone::Exponential];

/// The source that is shown, the one that is being opened, the last picture, and the number of keyframes.
pub(super) type About<'a> = (&'a Path, Option<&'a Path>, &'a Status, usize);

/// The share of a window of this `width`, in points, that the panel takes at its right.
pub(super) fn share_of(width: f32) -> f64 {
    f64::from((WIDTH + glass().total_margin().sum().x + MARGIN) / width)
}

#[derive(Default)]
pub(super) struct Panel {
    pub has_help: bool,
    /// What its buttons have asked for.
    pub commands: Vec<Command>,
    /// Each with the time until which it is shown.
    notices: Vec<(String, f64)>,
    /// The bytes that the process holds, and when they were counted.
    memory: Option<(u64, f64)>,
}

impl Panel {
    pub fn lay_out(
        &mut self,
        ui: &Context,
        show: Option<&mut Box<dyn Show>>,
        stage: &mut Stage,
        about: About<'_>,
    ) {
        let window = ui.content_rect();
        let float = |name: &str, side: Align2, offset: Vec2| {
            Area::new(Id::unique(name)).anchor(side, offset)
        };
        self.tell(ui, stage, about.1);
        let Some(show) = show else { return };
        if stage.has_panel {
            float("panel", Align2::RIGHT_TOP, vec2(-MARGIN, MARGIN)).show(ui, |ui| {
                let mut frame = glass();
                frame.inner_margin.right -= GUTTER;
                frame.show(ui, |ui| {
                    ui.set_width(WIDTH + f32::from(GUTTER));
                    let height = (window.height() - FOOT.y - 2.0 * MARGIN).max(60.0);
                    ui.set_max_height(height);
                    ScrollArea::vertical()
                        .content_margin(Margin { right: GUTTER, ..Margin::ZERO })
                        .show(ui, |ui| self.controls(ui, &mut **show, stage, about));
                });
            });
        }
        if stage.has_panel && stage.clock.span.start() != stage.clock.span.end() {
            let width = (window.width() - 2.0 * FOOT.x).clamp(300.0, 720.0);
            float("transport", Align2::CENTER_BOTTOM, vec2(0.0, -MARGIN)).show(ui, |ui| {
                glass().inner_margin(8).show(ui, |ui| {
                    ui.set_width(width);
                    let time = show.clock(stage.clock.time);
                    transport::lay_out(ui, &mut stage.clock, &time, &mut self.commands);
                });
            });
        }
        if let Some(card) = show.card(stage).filter(|_| !self.has_help) {
            lay_out_card(ui, card, stage.covered());
        }
        if self.has_help {
            float("help", Align2::CENTER_CENTER, Vec2::ZERO).order(Order::Foreground).show(
                ui,
                |ui| {
                    glass().inner_margin(20).show(ui, |ui| {
                        ui.heading("Controls");
                        let keys = show.keys().iter().chain(&CONTROLS);
                        facts(ui, "keys", keys.map(|&(key, deed)| (key, deed.to_owned())));
                    });
                },
            );
        }
    }

    fn controls(&mut self, ui: &mut Ui, show: &mut dyn Show, stage: &mut Stage, about: About<'_>) {
        let (source, _, status, keyframes) = about;
        let name = source.file_name().unwrap_or(source.as_os_str()).to_string_lossy();
        let title = RichText::new(&*name).size(14.0).color(theme::ACCENT);
        ComboBox::from_id_salt("scenes").selected_text(title).width(WIDTH).truncate().show_ui(
            ui,
            |ui| {
                for (scene, summary) in opening::built_in() {
                    if ui.selectable_label(scene == name, scene).on_hover_text(summary).clicked() {
                        stage.to_open = Some(scene.into());
                    }
                }
            },
        );

        section(ui, "Picture");
        grade(ui, &mut stage.grade);
        row(ui, "Lens", |ui| {
            let projection = &mut stage.rig.camera.projection;
            let flat = ui.selectable_value(projection, Projection::Orthographic, "flat");
            let deep = ui.selectable_value(projection, Projection::Perspective, "perspective");
            stage.rig.is_steered |= flat.changed() || deep.changed();
        });
        show.panel(ui, stage);

        section(ui, "Save");
        ui.horizontal_wrapped(|ui| {
            let mut button = |text: &str, hint: &str, command| {
                self.commands
                    .extend(ui.button(text).on_hover_text(hint).clicked().then_some(command));
            };
            button("Picture", "Every point, without the panel (P)", Command::SavePicture);
            button("View", "For orrery-export --view (V)", Command::SaveView);
            button("Keyframe", "Make the saved view a path (K)", Command::AddKeyframe);
            if keyframes > 0 {
                button(&format!("{keyframes} ✕"), "Drop the keyframes", Command::DropKeyframes);
            }
        });

        section(ui, "Frame");
        let memory = self.memory(ui.input(|input| input.time));
        facts(ui, "status", readings(status, show.word_for_selected(), &stage.grade, memory));
        ui.label(faint("? lists the keys, Tab hides this").small());
    }

    /// Prints the stage's new notices, and shows the recent ones.
    fn tell(&mut self, ui: &Context, stage: &mut Stage, opening: Option<&Path>) {
        let now = ui.input(|input| input.time);
        self.notices.retain(|(_, until)| *until > now);
        for notice in stage.notices.drain(..) {
            if self.notices.iter().all(|(shown, _)| *shown != notice) {
                // A window goes on if its terminal has gone.
                let _ = writeln!(std::io::stderr(), "{notice}");
                let until = now + READING[0] + READING[1] * notice.len() as f64;
                self.notices.push((notice, until));
            }
        }
        self.notices
            .iter()
            .for_each(|(_, until)| ui.request_repaint_after_secs((until - now) as f32));
        let opening = opening.map(|source| format!("Opening {}…", source.display()));
        let shown = self.notices.iter().rev().take(4).map(|(notice, _)| notice.clone());
        let lines = Vec::from_iter(opening.into_iter().chain(shown));
        if !lines.is_empty() {
            let area =
                Area::new(Id::unique("notices")).anchor(Align2::LEFT_TOP, Vec2::splat(MARGIN));
            area.interactable(false).show(ui, |ui| {
                ui.set_max_width(
                    (ui.ctx().content_rect().width() - WIDTH - 6.0 * MARGIN).clamp(120.0, 520.0),
                );
                for line in lines {
                    glass().inner_margin(8).show(ui, |ui| ui.label(line));
                }
            });
        }
    }

    fn memory(&mut self, now: f64) -> u64 {
        self.memory.take_if(|(_, then)| now - *then > 1.0);
        let count = || {
            let (mut system, id) = (System::new(), sysinfo::get_current_pid().ok()?);
            let kind = ProcessRefreshKind::nothing().without_tasks().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, kind);
            Some(system.process(id)?.memory())
        };
        self.memory.get_or_insert_with(|| (count().unwrap_or(0), now)).0
    }
}

fn grade(ui: &mut Ui, grade: &mut Grade) {
    let figures = |value: f64, _| rounded(value, 2).to_string();
    row(ui, "Exposure", |ui| {
        let slider = Slider::new(&mut grade.exposure, 0.01..=100.0).logarithmic(true);
        ui.add(slider.clamping(SliderClamping::Edits).custom_formatter(figures));
    });
    row(ui, "Glow", |ui| {
        let slider = Slider::new(&mut grade.glow, 0.0..=1.0);
        ui.add(slider.clamping(SliderClamping::Edits).custom_formatter(figures));
    });
    row(ui, "Tone", |ui| {
        ComboBox::from_id_salt("tone").selected_text(tone_name(grade.tone)).show_ui(ui, |ui| {
            TONES.map(|tone| ui.selectable_value(&mut grade.tone, tone, tone_name(tone)))
        });
    });
}

fn readings(
    status: &Status,
    selected: &'static str,
    grade: &Grade,
    memory: u64,
) -> Vec<(&'static str, String)> {
    let Status { work, allowance, seconds } = status;
    let lacks_glow = allowance.is_some_and(|it| !it.has_glow && !grade.is_glow_forced);
    let picture = match (allowance.is_some_and(|it| it.is_coarse), lacks_glow) {
        (false, false) => "full size",
        (false, true) => "full size, no glow",
        (true, false) => "half size",
        (true, true) => "half size, no glow",
    };
    let bytes = |bytes: u64| match bytes as f64 / 1e6 {
        megabytes @ ..1e3 => format!("{megabytes:.0} MB"),
        megabytes => format!("{:.1} GB", megabytes / 1e3),
    };
    let points = (work.bytes > 0).then(|| format!(", points {}", bytes(work.bytes)));
    vec![
        ("simulated", grouped(work.simulated)),
        (selected, grouped(work.selected)),
        ("picture", picture.to_owned()),
        ("time", format!("{:.1} ms", 1e3 * seconds)),
        ("memory", bytes(memory) + &points.unwrap_or_default()),
    ]
}

/// It keeps off the share of the width that is `covered` by the panel, if there is more room at the left.
fn lay_out_card(ui: &Context, Card { title, lines, place }: Card, covered: f64) {
    let window = ui.content_rect();
    let ring = place.map(|it| window.center() + vec2(it.x as f32, -it.y as f32) * window.width());
    let Some(at) = ring.or(ui.pointer_latest_pos()).filter(|at| window.contains(*at)) else {
        return;
    };
    if ring.is_some() {
        ui.layer_painter(egui::LayerId::background()).circle_stroke(
            at,
            10.0,
            Stroke::new(1.2, theme::ACCENT),
        );
    }
    let (id, gap) = (Id::unique("card"), vec2(16.0, 14.0));
    let width = ui.memory(|memory| memory.area_rect(id)).map_or(0.0, |last| last.width());
    let room = window.right() - covered as f32 * window.width() - at.x;
    let (corner, gap) = match room < (gap.x + width).min(at.x - window.left()) {
        true => (Align2::RIGHT_TOP, vec2(-gap.x, gap.y)),
        false => (Align2::LEFT_TOP, gap),
    };
    let area = Area::new(id).pivot(corner).fixed_pos(at + gap).interactable(false);
    area.order(Order::Tooltip).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        glass().inner_margin(10).show(ui, |ui| {
            ui.label(RichText::new(title).color(theme::ACCENT));
            facts(ui, "card", lines);
        });
    });
}

/// As in `[look]`.
pub(super) fn tone_name(tone: Tone) -> &'static str {
    match tone {
        Tone::Asinh => "asinh",
        Tone::Aces => "aces",
        Tone::Exponential => "exponential",
    }
}

/// With commas between the thousands.
fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
