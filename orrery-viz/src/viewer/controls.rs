//! From keys and the pointer to changes of the stage.

use std::{collections::VecDeque, iter};

use egui::{Event, Key, MouseWheelUnit, Order, PointerButton, Pos2, RawInput, Rect};
use nalgebra::Vector2;

use super::{Clock, Grade, Pointer, Stage};

/// Every control that all shows have, with what it does.
pub(super) const CONTROLS: [(&str, &str); 18] = [
    ("Drag", "Orbit"),
    ("Shift-drag, middle-drag", "Pan"),
    ("Wheel", "Zoom toward the pointer"),
    ("Arrows", "Orbit"),
    ("Page Up, Page Down", "Zoom in, zoom out"),
    ("Space", "Pause or play"),
    (". and ,", "Step forward, step back"),
    ("] and [", "Faster, slower"),
    ("R", "Reset"),
    ("= and -", "Brighter, darker"),
    ("P", "Save a picture"),
    ("V", "Save the view"),
    ("K", "Add a keyframe to the view"),
    ("Tab", "Hide or show the panel"),
    ("F", "Full screen"),
    ("?", "List the keys"),
    ("Escape", "Close the list, or leave full screen"),
    ("Q", "Quit"),
];

/// The factor by which a notch of the wheel zooms, and the points of a touchpad that count as one.
const NOTCH: f64 = 1.25;
const POINTS_IN_A_NOTCH: f64 = 40.0;
/// The speed at which an arrow key flings the camera, in widths for each second.
const ARROW: f64 = 0.2;
/// A press that strays further than this many points is a drag.
const CLICK_REACH: f32 = 4.0;
/// The most seconds between the clicks of a pair, and the least for which a pointer rests.
const DOUBLE_CLICK: f64 = 0.45;
const REST: f64 = 0.25;
/// A drag's speed is its mean over about this many seconds.
const SPEED_MEMORY: f64 = 0.05;

/// What a key or a button asks for beyond the stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Reset,
    SavePicture,
    SaveView,
    AddKeyframe,
    DropKeyframes,
    FullScreen,
    Help,
    Escape,
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Orbit,
    Pan,
    Claimed,
}

struct Press {
    button: PointerButton,
    gesture: Gesture,
    /// Where it began, while it may still be a click.
    start: Option<Pos2>,
}

#[derive(Default)]
pub(super) struct Controls {
    position: Option<Pos2>,
    press: Option<Press>,
    /// Of an orbit, in widths for each second.
    speed: Vector2<f64>,
    last_click: Option<(f64, Pos2)>,
    last_move: f64,
    /// Those that are still to act. What comes after a command waits for it to be obeyed.
    keys: VecDeque<Key>,
}

impl Controls {
    /// Applies `input` to the `stage`, and takes from it the keys that are the viewer's. Events are read
    /// one by one, so that a slow frame loses no gesture.
    pub fn read(
        &mut self,
        input: &mut RawInput,
        ui: &egui::Context,
        stage: &mut Stage,
        claims_left: bool,
    ) -> Option<Command> {
        let (now, screen) = (input.time.unwrap_or(0.0), input.screen_rect.unwrap_or(Rect::ZERO));
        let in_widths =
            |way: egui::Vec2| Vector2::new(way.x, -way.y).cast::<f64>() / f64::from(screen.width());
        let is_on_picture =
            |at: &Pos2| ui.layer_id_at(*at).is_none_or(|layer| layer.order == Order::Background);
        let place = |at: Pos2| in_widths(at - screen.center());
        let (mut turned, mut is_flung) = (Vector2::zeros(), false);
        (stage.pointer, stage.digit) = (Pointer::default(), None);
        let is_typing = ui.egui_wants_keyboard_input();
        input.events.retain(|event| {
            let over = self.position.filter(is_on_picture).map(place);
            match *event {
                Event::Key { key, pressed, modifiers, .. } if !is_typing => {
                    if pressed && !modifiers.command && !modifiers.alt {
                        self.keys.push_back(key);
                    }
                    return false;
                }
                Event::PointerMoved(to) if self.position != Some(to) => {
                    let drag = in_widths(to - self.position.replace(to).unwrap_or(to));
                    self.last_move = now;
                    let Some(press) = &mut self.press else { return true };
                    let start = press.start.take_if(|start| start.distance(to) > CLICK_REACH);
                    let drag = start.map_or(drag, |start| in_widths(to - start));
                    match press.gesture {
                        _ if press.start.is_some() => {}
                        Gesture::Orbit => {
                            stage.rig.orbit(drag);
                            turned += drag;
                        }
                        Gesture::Pan => stage.rig.pan(drag),
                        Gesture::Claimed => {}
                    }
                }
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if is_on_picture(&pos) && self.press.is_none() =>
                {
                    let gesture = match button {
                        _ if modifiers.shift => Gesture::Pan,
                        PointerButton::Middle => Gesture::Pan,
                        PointerButton::Primary if claims_left => Gesture::Claimed,
                        _ => Gesture::Orbit,
                    };
                    self.press = Some(Press { button, gesture, start: Some(pos) });
                    (self.position, self.speed) = (Some(pos), Vector2::zeros());
                    stage.rig.fling(Vector2::zeros());
                }
                Event::PointerButton { pos, button, pressed: false, .. } => {
                    match self.press.take_if(|press| press.button == button) {
                        Some(Press { button: PointerButton::Primary, start: Some(_), .. }) => {
                            self.click(now, pos, &mut stage.pointer);
                        }
                        Some(Press { gesture: Gesture::Orbit, .. }) => is_flung = true,
                        _ => {}
                    }
                }
                Event::MouseWheel { unit, delta, .. } => {
                    let notch = if unit == MouseWheelUnit::Point { POINTS_IN_A_NOTCH } else { 1.0 };
                    let factor = NOTCH.powf(-f64::from(delta.y) / notch);
                    over.into_iter().for_each(|place| stage.rig.zoom(factor, place));
                }
                Event::Zoom(spread) if spread > 0.0 => {
                    over.into_iter().for_each(|it| stage.rig.zoom(f64::from(spread).recip(), it));
                }
                Event::PointerGone if self.press.is_none() => self.position = None,
                _ => {}
            }
            true
        });

        let seconds = stage.elapsed.max(1e-3);
        self.speed = self.speed.lerp(&(turned / seconds), 1.0 - (-seconds / SPEED_MEMORY).exp());
        // A hand that stopped before it let go throws nothing.
        if is_flung && now - self.last_move < 2.0 * SPEED_MEMORY + seconds {
            stage.rig.fling(self.speed);
        }
        let press = self.press.as_ref();
        let pointer = &mut stage.pointer;
        pointer.is_held = press.is_some_and(|press| press.gesture == Gesture::Claimed);
        let is_dragging = press.is_some_and(|press| press.start.is_none());
        let is_shown = |at: &Pos2| pointer.is_held || (!is_dragging && is_on_picture(at));
        pointer.place = self.position.filter(is_shown).map(place);
        pointer.is_resting = now - self.last_move >= REST;
        iter::from_fn(|| self.keys.pop_front()).find_map(|key| press_key(key, stage))
    }

    pub fn has_keys_left(&self) -> bool {
        !self.keys.is_empty()
    }

    fn click(&mut self, now: f64, at: Pos2, pointer: &mut Pointer) {
        let is_pair = |(then, there): (f64, Pos2)| {
            now - then < DOUBLE_CLICK && there.distance(at) <= 2.0 * CLICK_REACH
        };
        pointer.is_clicked = true;
        pointer.is_double_clicked = self.last_click.take().is_some_and(is_pair);
        self.last_click = (!pointer.is_double_clicked).then_some((now, at));
    }

    /// The seconds from `now` until the pointer has rested, if it has not.
    pub fn until_rest(&self, now: f64) -> Option<f64> {
        Some(self.last_move + REST - now).filter(|&left| left > 0.0 && self.position.is_some())
    }
}

fn press_key(key: Key, stage: &mut Stage) -> Option<Command> {
    let scale = |value: &mut f64, factor: f64, range: std::ops::RangeInclusive<f64>| {
        *value = (*value * factor).clamp(*range.start(), *range.end());
    };
    let Stage { clock, rig, grade, .. } = stage;
    match key {
        Key::Space => clock.toggle(),
        Key::Period => (clock.is_playing, clock.steps) = (false, clock.steps + 1),
        Key::Comma => (clock.is_playing, clock.steps) = (false, clock.steps - 1),
        Key::CloseBracket => scale(&mut clock.speed, 2.0, Clock::SPEEDS),
        Key::OpenBracket => scale(&mut clock.speed, 0.5, Clock::SPEEDS),
        Key::Equals | Key::Plus => scale(&mut grade.exposure, 2.0, Grade::EXPOSURES),
        Key::Minus => scale(&mut grade.exposure, 0.5, Grade::EXPOSURES),
        Key::ArrowLeft => rig.fling(-Vector2::x() * ARROW),
        Key::ArrowRight => rig.fling(Vector2::x() * ARROW),
        Key::ArrowUp => rig.fling(Vector2::y() * ARROW),
        Key::ArrowDown => rig.fling(-Vector2::y() * ARROW),
        Key::PageUp => rig.zoom(NOTCH.recip(), rig.pivot),
        Key::PageDown => rig.zoom(NOTCH, rig.pivot),
        Key::Tab => stage.has_panel = !stage.has_panel,
        Key::R => return Some(Command::Reset),
        Key::P => return Some(Command::SavePicture),
        Key::V => return Some(Command::SaveView),
        Key::K => return Some(Command::AddKeyframe),
        Key::F | Key::F11 => return Some(Command::FullScreen),
        Key::Questionmark | Key::F1 => return Some(Command::Help),
        Key::Escape => return Some(Command::Escape),
        Key::Q => return Some(Command::Quit),
        _ => stage.digit = key.name().parse().ok().or(stage.digit),
    }
    None
}
