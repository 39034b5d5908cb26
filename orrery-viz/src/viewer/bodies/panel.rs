//! The controls that only bodies have.

use egui::{Align2, ComboBox, FontId, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::BodyShow;
use crate::viewer::{
    Stage, saving,
    theme::{self, row, section},
};

/// What the list of colourings calls a map of the mass.
const DENSITY: &str = "density";
/// An energy error below this is rounding.
const LEAST_ERROR: f64 = 1e-16;

impl BodyShow {
    pub(super) fn controls(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let still = self.glide.from.clone();
        let choices = &still.choices;
        section(ui, "Bodies");
        row(ui, "Colour", |ui| {
            let chosen =
                if choices.is_density { Some(DENSITY) } else { choices.colouring.as_deref() };
            let list =
                ComboBox::from_id_salt("colour").selected_text(chosen.unwrap_or("automatic"));
            list.truncate().show_ui(ui, |ui| {
                for name in choices.colourings.iter().map(String::as_str).chain([DENSITY]) {
                    if ui.selectable_label(chosen == Some(name), name).clicked() {
                        self.reel.restyle(match name {
                            DENSITY => vec!["look.quantity=density".into()],
                            _ => {
                                vec!["look.quantity=light".into(), format!("look.colour={name:?}")]
                            }
                        });
                    }
                }
            });
        });
        row(ui, "Show", |ui| {
            for &(species, is_shown) in &choices.species {
                if ui.selectable_label(is_shown, species.name()).clicked() {
                    let shown = choices.species.iter().filter(|it| it.1 != (it.0 == species));
                    let names = Vec::from_iter(shown.map(|it| it.0.name()));
                    self.reel
                        .restyle((!names.is_empty()).then(|| format!("look.species={names:?}")));
                }
            }
            if choices.has_trails {
                self.is_restyled |= ui.toggle_value(&mut self.has_trails, "trails").changed();
            }
        });
        if still.simulated().is_some() {
            row(ui, "", |ui| {
                if ui.button("Save a snapshot").clicked() {
                    let name = ("bodies", "hdf5");
                    stage
                        .notices
                        .push(saving::numbered(&stage.folder, name, |path| still.write(path)));
                }
            });
        }
        let errors = self.reel.energy_errors();
        if stage.clock.span.start() != stage.clock.span.end()
            && (errors.len() > 1 || still.simulated().is_some())
        {
            section(ui, "Energy error");
            plot(ui, &errors, stage);
        }
    }
}

/// Draws `errors` over the clock's span, on a logarithmic scale of whole decades.
fn plot(ui: &mut Ui, errors: &[[f64; 2]], stage: &Stage) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 58.0), Sense::hover());
    let (start, end) = stage.clock.span.clone().into_inner();
    let share = |time: f64| ((time - start) / (end - start)).clamp(0.0, 1.0) as f32;
    let errors = errors.iter().filter(|[_, error]| *error > 0.0);
    let points = Vec::from_iter(
        errors.map(|[time, error]| (share(*time), error.max(LEAST_ERROR).log10() as f32)),
    );
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 5, theme::WELL.gamma_multiply(0.5));
    let Some(highest) = points.iter().map(|point| point.1).reduce(f32::max) else {
        painter.text(
            area.center(),
            Align2::CENTER_CENTER,
            "not measured yet",
            FontId::proportional(10.0),
            theme::FAINT,
        );
        return;
    };
    let top = highest.floor() + 1.0;
    let bottom =
        points.iter().map(|point| point.1).fold(top - 2.0, f32::min).floor().max(top - 5.0);
    let inner = area.shrink(5.0).with_min_x(area.left() + 40.0);
    let place =
        |(x, y): (f32, f32)| inner.lerp_inside(vec2(x, ((top - y) / (top - bottom)).min(1.0)));
    for (decade, side) in [(top, Align2::LEFT_TOP), (bottom, Align2::LEFT_BOTTOM)] {
        let (at, text) = (pos2(area.left() + 5.0, place((0.0, decade)).y), format!("1e{decade}"));
        painter.text(at, side, text.replace('-', "−"), FontId::proportional(9.0), theme::FAINT);
    }
    let now = share(stage.clock.time);
    painter.vline(
        place((now, top)).x,
        area.y_range(),
        Stroke::new(1.0, theme::FAINT.gamma_multiply(0.5)),
    );
    painter.add(Shape::line(
        points.iter().copied().map(place).collect(),
        Stroke::new(1.3, theme::ACCENT),
    ));
    let latest = points.iter().rfind(|point| point.0 <= now).unwrap_or(&points[0]);
    let text = format!("{:.1e}", 10_f32.powf(latest.1)).replace('-', "−");
    painter.text(
        inner.right_bottom(),
        Align2::RIGHT_BOTTOM,
        text,
        FontId::proportional(10.0),
        theme::INK,
    );
}
