//! A control for each of a field's parameters.

use std::{sync::mpsc, thread};

use egui::{ComboBox, DragValue, Key, ScrollArea, Slider, SliderClamping, TextEdit, Ui};

use super::FieldShow;
use crate::{
    Colour,
    fields::{Kind, Parameter, Value},
    sources::watch::rounded,
    viewer::theme::{faint, row, section},
};

/// In points. More parameters than this holds scroll, so that the display below them stays in view.
const TALLEST: f32 = 220.0;
/// What the rest of the panel and the timeline need of a low window's height.
const OTHERS: f32 = 480.0;
/// A range whose ends differ by this factor gets a logarithmic slider.
const WIDE: f64 = 20.0;
/// Whole numbers that have more values than this are dragged or typed, and get no slider.
const MANY: u32 = 1000;

impl FieldShow {
    pub(super) fn controls(&mut self, ui: &mut Ui) {
        section(ui, "Field");
        let height = TALLEST.min(ui.ctx().content_rect().height() - OTHERS).max(0.0);
        let list = ScrollArea::vertical().id_salt("parameters").max_height(height);
        list.auto_shrink([false, true]).show(ui, |ui| self.parameters(ui));
        if self.loading.is_some() {
            ui.label(faint("Loading…"));
        }
    }

    fn parameters(&mut self, ui: &mut Ui) {
        let values = self.source.sky().values().clone();
        // A field that is told what to show may have to read it again.
        let reads = values.iter().any(|(parameter, _)| parameter.kind == Kind::Text);
        for (parameter, value) in values.iter() {
            let grown = self.growth.count().filter(|_| parameter.name == "count");
            let value = grown.map_or(value.clone(), Value::Integer);
            let line = ui.scope(|ui| {
                row(ui, &parameter.name.replace('_', " "), |ui| self.control(ui, parameter, value))
            });
            line.response.on_hover_text(parameter.help);
            let Some(value) = line.inner else { continue };
            let setting = format!("{}={value}", parameter.name);
            if reads && matches!(parameter.kind, Kind::Text | Kind::Switch) {
                self.load(setting);
            } else {
                self.set(&[setting]);
            }
            ui.ctx().request_repaint();
        }
    }

    /// Gives the value, if the user has changed it.
    fn control(&mut self, ui: &mut Ui, parameter: &Parameter, before: Value) -> Option<Value> {
        let mut value = before.clone();
        let is_edited = match (&mut value, parameter.kind.clone()) {
            (Value::Number(number), Kind::Number(range)) => {
                let is_wide = *range.start() > 0.0 && range.end() / range.start() >= WIDE;
                let slider = Slider::new(number, range).logarithmic(is_wide);
                let slider = slider.clamping(SliderClamping::Edits).update_while_editing(false);
                ui.add(slider.custom_formatter(|number, _| rounded(number, 4).to_string()))
                    .changed()
            }
            (Value::Integer(number), Kind::Integer(range))
                if range.end() - range.start() > MANY =>
            {
                let speed = (f64::from(*number) / 100.0).max(0.1);
                ui.add(DragValue::new(number).range(range).speed(speed).update_while_editing(false))
                    .changed()
            }
            (Value::Integer(number), Kind::Integer(range)) => {
                ui.add(Slider::new(number, range)).changed()
            }
            (Value::Switch(is_on), _) => ui.checkbox(is_on, "").changed(),
            (Value::Colour(colour), _) => {
                // The picker knows nothing brighter than white.
                let peak = colour.channels().into_iter().fold(1.0, f32::max);
                let mut channels = colour.channels().map(|light| light / peak);
                let is_edited = ui.color_edit_button_rgb(&mut channels).changed();
                let [red, green, blue] = channels;
                *colour = Colour { red, green, blue } * peak;
                is_edited
            }
            (Value::Text(chosen), Kind::Choice(words)) => {
                ComboBox::from_id_salt(parameter.name).selected_text(&*chosen).show_ui(ui, |ui| {
                    for &word in words {
                        ui.selectable_value(chosen, word.to_owned(), word);
                    }
                });
                true
            }
            (Value::Text(text), _) => self.typed(ui, parameter.name, text),
            _ => false,
        };
        (is_edited && value != before).then_some(value)
    }

    /// Tells whether Enter has been pressed, which is when a text applies.
    fn typed(&mut self, ui: &mut Ui, name: &'static str, text: &mut String) -> bool {
        if let Some((_, draft)) = self.draft.take_if(|draft| draft.0 == name) {
            *text = draft;
        }
        let response = ui.add(TextEdit::singleline(text).desired_width(142.0));
        if response.has_focus() {
            self.draft = Some((name, text.clone()));
        }
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Applies a `setting` that may name something to read, on another thread if it can.
    fn load(&mut self, setting: String) {
        // What was clicked may not be in what is read next.
        self.undo_clicks();
        let Some(wake) = self.wake.clone() else {
            self.set(&[setting]);
            return;
        };
        let (open, (sender, receiver)) = (self.source.reopening(setting), mpsc::channel());
        thread::spawn(move || {
            // Nobody listens if another text has been given meanwhile.
            let _ = sender.send(open());
            wake();
        });
        self.loading = Some(receiver);
    }
}
