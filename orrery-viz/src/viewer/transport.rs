//! The bar that plays, steps and scrubs.

use egui::{Align, Button, Label, Layout, Sense, Stroke, Ui, pos2, vec2};

use super::{Clock, controls::Command, theme};
use crate::sources::watch::rounded;

/// `time` is the clock's in words.
pub(super) fn lay_out(ui: &mut Ui, clock: &mut Clock, time: &str, commands: &mut Vec<Command>) {
    let button = |ui: &mut Ui, sign: &str, hint: &str| {
        ui.add_sized([28.0, 22.0], Button::new(sign)).on_hover_text(hint).clicked()
    };
    ui.horizontal(|ui| {
        if button(ui, if clock.is_running() { "❚❚" } else { "▶" }, "Pause or play (Space)") {
            clock.toggle();
        }
        if button(ui, "▸❙", "Step (.)") {
            (clock.is_playing, clock.steps) = (false, 1);
        }
        commands.extend(button(ui, "↺", "Reset (R)").then_some(Command::Reset));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let speed = egui::DragValue::new(&mut clock.speed).range(Clock::SPEEDS).suffix("×");
            let speed = speed.custom_formatter(|speed, _| rounded(speed, 2).to_string());
            ui.add(speed.speed(0.01)).on_hover_text("Speed ([ and ])");
            ui.add_sized([76.0, 22.0], Label::new(time));
            if clock.span.end().is_finite() {
                timeline(ui, clock);
            }
        });
    });
}

fn timeline(ui: &mut Ui, clock: &mut Clock) {
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::click_and_drag());
    let (rail, (start, end)) = (area.shrink2(vec2(10.0, 9.0)), clock.span.clone().into_inner());
    let is_moved = response.clicked() || response.drag_started() || response.drag_delta().x != 0.0;
    if let Some(at) = response.interact_pointer_pos().filter(|_| is_moved) {
        let share = f64::from((at.x - rail.left()) / rail.width()).clamp(0.0, 1.0);
        clock.seek = Some(start * (1.0 - share) + end * share);
    }
    let share = (clock.seek.unwrap_or(clock.time) - start) / (end - start);
    let now = pos2(rail.left() + share as f32 * rail.width(), rail.center().y);
    let painter = ui.painter();
    painter.rect_filled(rail, 2, theme::WELL);
    painter.rect_filled(rail.with_max_x(now.x), 2, theme::ACCENT.gamma_multiply(0.7));
    painter.circle(now, if response.hovered() { 6.5 } else { 5.0 }, theme::ACCENT, Stroke::NONE);
}
