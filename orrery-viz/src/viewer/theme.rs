//! How the panel looks: quiet glass over the sky.

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontId, Frame, Grid, RichText,
    Shadow, Stroke, TextStyle, Theme, Ui, style::HandleShape, vec2,
};

pub(super) const INK: Color32 = Color32::from_rgb(214, 219, 230);
pub(super) const FAINT: Color32 = Color32::from_rgb(128, 137, 156);
pub(super) const ACCENT: Color32 = Color32::from_rgb(240, 190, 110);
pub(super) const WELL: Color32 = Color32::from_rgb(36, 41, 54);
const GLASS: Color32 = Color32::from_rgba_premultiplied(13, 15, 22, 228);
const EDGE: Color32 = Color32::from_rgb(40, 45, 60);
/// The width of the names beside the controls, in points.
const NAMES: f32 = 78.0;

pub(super) fn context() -> Context {
    let (context, mut fonts) = (Context::default(), FontDefinitions::empty());
    fonts.font_data.insert("sans".into(), FontData::from_static(dejavu::sans::regular()).into());
    fonts.families.values_mut().for_each(|family| family.push("sans".into()));
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Body, 12.0), (TextStyle::Button, 12.0), (TextStyle::Monospace, 12.0)];
        let sizes = sizes.into_iter().chain([(TextStyle::Small, 10.0), (TextStyle::Heading, 16.0)]);
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 6.0), vec2(8.0, 3.0));
        (spacing.slider_width, spacing.slider_rail_height) = (92.0, 4.0);
        (spacing.combo_width, spacing.combo_height) = (146.0, 420.0);
        // A bar that showed only under the pointer would not tell that there is more.
        (spacing.scroll.bar_width, spacing.scroll.dormant_handle_opacity) = (6.0, 0.6);
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.window_stroke) = (GLASS.to_opaque(), Stroke::new(1.0, EDGE));
        (visuals.popup_shadow, visuals.window_shadow) = (Shadow::NONE, Shadow::NONE);
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, HandleShape::Circle);
        visuals.selection.bg_fill = Color32::from_rgb(112, 86, 46);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 232, 190));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = INK;
        widgets.noninteractive.bg_stroke.color = EDGE;
        let lit = Color32::from_rgb(56, 63, 82);
        let fills = [
            (&mut widgets.inactive, WELL),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
        ];
        for (widget, fill) in fills.into_iter().chain([(&mut widgets.open, lit)]) {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::NONE);
            (widget.fg_stroke, widget.corner_radius) =
                (Stroke::new(1.2, INK), CornerRadius::same(5));
        }
    });
    context
}

pub(super) fn glass() -> Frame {
    Frame::new().fill(GLASS).stroke(Stroke::new(1.0, EDGE)).corner_radius(10).inner_margin(12)
}

pub(super) fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

/// Begins a part of the panel.
pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(faint(title.to_uppercase()).small().extra_letter_spacing(1.5));
}

/// A control, after its `name`.
pub(super) fn row<T>(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(NAMES, 20.0),
            egui::Layout::left_to_right(egui::Align::Center),
            |ui| {
                ui.set_width(NAMES);
                ui.add(egui::Label::new(name).truncate());
            },
        );
        ui.horizontal_wrapped(control).inner
    });
    line.inner
}

/// Facts, each after its name if it has one.
pub(super) fn facts<'a>(ui: &mut Ui, id: &str, lines: impl IntoIterator<Item = (&'a str, String)>) {
    Grid::new(id).min_col_width(NAMES - 6.0).min_row_height(0.0).spacing([12.0, 4.0]).show(
        ui,
        |ui| {
            for (name, fact) in lines {
                if !name.is_empty() {
                    ui.label(faint(name));
                }
                ui.label(fact);
                ui.end_row();
            }
        },
    );
}
