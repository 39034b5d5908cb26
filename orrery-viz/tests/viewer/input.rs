//! Keys and the pointer, with no window and no OpenGL.

use approx::assert_abs_diff_eq;
use nalgebra::{Vector2, Vector3};
use orrery_viz::{
    Camera, RenderError,
    viewer::{
        Canvas, Card, Options, Rig, Show, Stage, Viewer, Work,
        egui::{
            Event, FullOutput, Key, Modifiers, MouseWheelSource, MouseWheelUnit,
            PointerButton::{self, Middle, Primary, Secondary},
            TouchPhase, ViewportCommand, ViewportId, vec2,
        },
    },
};

use crate::{button, click, frame_with, key, words};

const HOME: Camera = Camera {
    centre: Vector3::new(1.0, 2.0, 3.0),
    width: 8.0,
    inclination: 40.0,
    azimuth: 25.0,
    roll: 70.0,
    projection: orrery_viz::Projection::Orthographic,
};

struct Blank {
    claims_left: bool,
}

impl Show for Blank {
    fn begin(&mut self, stage: &mut Stage) {
        (stage.rig, stage.grade) = (Rig::new(HOME), Default::default());
        (stage.clock.time, stage.clock.span, stage.clock.pace) = (0.0, 0.0..=100.0, 6.0);
    }

    fn draw(&mut self, _: &mut Canvas<'_>, _: &Stage) -> Result<Work, RenderError> {
        Ok(Work::default())
    }

    fn claims_left_button(&self) -> bool {
        self.claims_left
    }
}

struct Hand(Viewer);

impl Hand {
    fn new(claims_left: bool) -> Self {
        let options = Options { is_paused: true, ..Options::default() };
        let mut hand = Self(Viewer::showing(Blank { claims_left }, options));
        hand.wait(3);
        hand
    }

    fn send(&mut self, events: Vec<Event>) -> FullOutput {
        let mut output = self.0.think(frame_with(events)).unwrap();
        output.textures_delta.clear();
        output
    }

    fn wait(&mut self, frames: usize) -> Vec<String> {
        let last = (0..frames).map(|_| self.send(Vec::new())).reduce(|_, later| later).unwrap();
        words(&last).into_iter().map(|(text, _)| text).collect()
    }

    /// From (100, 300), and holds still before it lets go.
    fn drag(&mut self, which: PointerButton, to: [f32; 2], modifiers: Modifiers) {
        self.send(button(which, [100.0, 300.0], true, modifiers));
        self.send(vec![Event::PointerMoved(to.into())]);
        self.wait(12);
        self.send(button(which, to, false, modifiers));
    }

    fn stage(&self) -> &Stage {
        self.0.stage()
    }

    /// Where a point is seen, in pixels to the right of the middle and above it.
    fn sees(&self, point: Vector3<f64>) -> Vector2<f64> {
        let camera = self.stage().rig.camera;
        (camera.rotation() * (point - camera.centre)).xy() * (800.0 / camera.width)
    }
}

/// The point that the first camera sees at these pixels to the right, up and toward the eye.
fn point(pixels: [f64; 3]) -> Vector3<f64> {
    HOME.centre + HOME.rotation().inverse() * Vector3::from(pixels) / 100.0
}

fn wheel(at: [f32; 2], notches: f32) -> Vec<Event> {
    let (unit, phase, source) = (MouseWheelUnit::Line, TouchPhase::Move, MouseWheelSource::Wheel);
    let turn = Event::MouseWheel {
        unit,
        delta: vec2(0.0, notches),
        phase,
        source,
        modifiers: Modifiers::NONE,
    };
    vec![Event::PointerMoved(at.into()), turn]
}

#[test]
fn either_button_turns_the_near_side_along_with_the_pointer() {
    for (which, to, way) in
        [(Primary, [180.0, 300.0], [1.0, 0.0]), (Secondary, [100.0, 220.0], [0.0, 1.0])]
    {
        let mut hand = Hand::new(false);
        hand.drag(which, to, Modifiers::NONE);
        hand.wait(30);
        let expected = Vector2::from(way) * 100.0 * 0.5_f64.sin();
        assert_abs_diff_eq!(hand.sees(point([0.0, 0.0, 100.0])), expected, epsilon = 1e-4);
    }
}

#[test]
fn a_pan_keeps_a_point_under_the_pointer() {
    for (which, modifiers) in [(Primary, Modifiers::SHIFT), (Middle, Modifiers::NONE)] {
        let mut hand = Hand::new(true);
        hand.drag(which, [130.0, 260.0], modifiers);
        assert_abs_diff_eq!(hand.sees(HOME.centre), Vector2::new(30.0, 40.0), epsilon = 1e-4);
    }
}

#[test]
fn a_flick_coasts_and_comes_to_rest_even_within_one_frame() {
    let mut hand = Hand::new(false);
    let [press, release] = [([100.0, 300.0], true), ([120.0, 300.0], false)]
        .map(|(at, pressed)| button(Primary, at, pressed, Modifiers::NONE));
    hand.send([press, release].concat());
    let let_go = hand.sees(point([0.0, 0.0, 100.0])).x;
    hand.wait(3);
    assert!(let_go > 10.0 && hand.sees(point([0.0, 0.0, 100.0])).x > let_go + 1.0);
    hand.wait(150);
    assert!(!hand.stage().rig.is_moving());
}

#[test]
fn the_wheel_zooms_toward_the_pointer_by_nine_decades() {
    let mut hand = Hand::new(false);
    hand.send(wheel([200.0, 200.0], 93.0));
    assert!(hand.stage().rig.is_moving());
    hand.wait(90);
    assert_abs_diff_eq!(hand.stage().rig.camera.width * 1.25_f64.powi(93), 8.0, epsilon = 1e-9);
    assert_abs_diff_eq!(
        hand.sees(point([-200.0, 100.0, 0.0])),
        Vector2::new(-200.0, 100.0),
        epsilon = 0.01
    );
}

#[test]
fn the_panel_keeps_the_pointer_until_tab_hides_it() {
    let mut hand = Hand::new(false);
    assert!(hand.wait(1).contains(&"Exposure".into()));
    hand.send(wheel([700.0, 24.0], 1.0));
    assert!(!hand.stage().rig.is_steered && hand.stage().pointer.place.is_none());
    hand.send(key(Key::Tab));
    assert!(hand.wait(2).is_empty());
    hand.send(wheel([700.0, 24.0], 1.0));
    assert!(hand.stage().rig.is_steered);
}

#[test]
fn a_show_may_claim_the_left_button_and_gets_clicks_and_digits() {
    let mut hand = Hand::new(true);
    hand.send(button(Primary, [100.0, 300.0], true, Modifiers::NONE));
    hand.send(vec![Event::PointerMoved([200.0, 100.0].into())]);
    let pointer = hand.stage().pointer;
    assert!(pointer.is_held && pointer.place == Some(Vector2::new(-0.25, 0.25)));
    hand.send(button(Primary, [200.0, 100.0], false, Modifiers::NONE));
    assert!(hand.stage().rig.camera == HOME && !hand.stage().pointer.is_clicked);
    for is_second in [false, true, false] {
        hand.send(click([50.0, 50.0]));
        let pointer = hand.stage().pointer;
        assert_eq!((pointer.is_clicked, pointer.is_double_clicked), (true, is_second));
    }
    hand.send(key(Key::Num4));
    assert_eq!(hand.stage().digit, Some(4));
    hand.drag(Secondary, [150.0, 300.0], Modifiers::NONE);
    assert!(hand.stage().digit.is_none() && hand.stage().rig.camera != HOME);
}

#[test]
fn keys_play_step_hurry_brighten_and_reset() {
    let mut hand = Hand::new(false);
    hand.send(
        [Key::CloseBracket, Key::Equals, Key::Equals, Key::Minus, Key::Space].map(key).concat(),
    );
    hand.wait(59);
    assert_abs_diff_eq!(hand.stage().clock.time, 12.0, epsilon = 1e-4);
    hand.send([Key::Period, Key::Period, Key::Comma, Key::ArrowLeft].map(key).concat());
    hand.wait(5);
    assert_abs_diff_eq!(hand.stage().clock.time, 12.4, epsilon = 1e-4);
    assert!(hand.stage().grade.exposure == 2.0 && hand.stage().rig.camera != HOME);
    hand.send(key(Key::R));
    hand.wait(5);
    let Stage { clock, grade, rig, .. } = hand.stage();
    assert_eq!((clock.time, clock.speed, grade.exposure, rig.camera), (0.0, 1.0, 1.0, HOME));
    // Keys act in their order, however many a slow frame gathers.
    hand.send([Key::Minus, Key::R, Key::Equals].map(key).concat());
    hand.wait(1);
    assert_eq!(hand.stage().grade.exposure, 2.0);
}

#[test]
fn f_asks_for_the_full_screen_and_q_to_close() {
    for (pressed, order) in
        [(Key::F, ViewportCommand::Fullscreen(true)), (Key::Q, ViewportCommand::Close)]
    {
        let output = Hand::new(false).send(key(pressed));
        assert!(output.viewport_output[&ViewportId::ROOT].commands.contains(&order));
    }
}

#[test]
fn the_manual_has_every_control_that_the_window_lists() {
    let mut hand = Hand::new(false);
    hand.send([Key::Tab, Key::Questionmark].map(key).concat());
    let (listed, manual) = (hand.wait(3), include_str!("../../../docs/viewer.md").replace('`', ""));
    assert!(listed.len() > 30);
    for [keys, _] in listed[1..].as_chunks().0 {
        assert!(manual.contains(&format!("| {keys} |")), "{keys}");
    }
    hand.send(key(Key::Escape));
    assert!(hand.wait(1).is_empty());
}

struct Telling;

impl Show for Telling {
    fn begin(&mut self, _: &mut Stage) {}

    fn draw(&mut self, _: &mut Canvas<'_>, _: &Stage) -> Result<Work, RenderError> {
        Ok(Work::default())
    }

    fn card(&self, _: &Stage) -> Option<Card> {
        Some(Card { title: "What is under the pointer".into(), ..Card::default() })
    }
}

#[test]
fn a_card_turns_away_from_the_panel() {
    let mut hand = Hand(Viewer::showing(Telling, Options::default()));
    // The panel begins at 528.
    for (x, is_at_the_left) in [(100.0, false), (500.0, true)] {
        hand.send(vec![Event::PointerMoved([x, 200.0].into())]);
        hand.wait(3);
        let shown = words(&hand.send(Vec::new()));
        let (_, middle) = shown.iter().find(|(text, _)| text.starts_with("What is")).unwrap();
        assert_eq!(middle.x < x, is_at_the_left);
    }
}
