//! Fields in the viewer.

use orrery_core::Vector3;
use orrery_viz::{
    Camera, Colour, RenderSettings,
    fields::{Code, Field, Hover, Label, Manner, Moment, Parameter, Sky, Values},
    sources::FieldSource,
    viewer::{
        FieldShow, Options, Viewer,
        egui::{
            Event, Key, Modifiers,
            PointerButton::{Primary, Secondary},
            pos2, vec2,
        },
    },
};

use super::{Graphics, Seat};
use crate::{SIZE, button, click, frame_with, key};

#[test]
fn the_black_hole_is_set_stirred_reset_and_exported() {
    let mut seat = Seat::open("black-hole", &["count=20000", "look.stretch=3", "stars=0"]);
    seat.until(|seat| seat.find("20,000").is_some() && seat.find("disc").is_some());
    let switch = seat.find("disc").unwrap() + vec2(80.0, 0.0);
    for is_lit in [false, true] {
        seat.send(click(switch));
        seat.until(|seat| seat.is_refined() && seat.picture().is_lit(185, 326) == is_lit);
    }
    seat.send(key(Key::Tab));
    seat.until(|seat| seat.words.is_empty() && seat.is_refined());
    let first = seat.picture();

    let camera = seat.viewer.stage().rig.camera;
    seat.send(button(Primary, [260.0, 300.0], true, Modifiers::NONE));
    seat.send(vec![Event::PointerMoved(pos2(300.0, 300.0))]);
    assert!(seat.picture().difference(&first) > 100 && seat.viewer.stage().rig.camera == camera);
    seat.send(button(Primary, [300.0, 300.0], false, Modifiers::NONE));
    seat.send([Key::Period, Key::PageUp].map(key).concat());
    seat.send(key(Key::R));
    seat.until(Seat::is_refined);
    assert_eq!(seat.picture().difference(&first), 0);

    seat.send([Key::Period, Key::Minus, Key::PageUp, Key::Tab].map(key).concat());
    seat.assert_equals_export();
}

/// Two lamps, at x = -1 and 1. The one that is pointed at is red.
struct Lamps;

impl Field for Lamps {
    fn parameters(&self) -> Vec<Parameter> {
        vec![Parameter::count(2048), Parameter::number("chosen", 0.0, -1.0..=1.0, "")]
    }

    fn code(&self) -> Code {
        Code::new(
            "Point light_of(uint id, int image) {
                int side = int(id % 2u);
                return Point(vec3(2 * side - 1, 0, 0), 0.1, side == u_hovered ? vec3(1, 0, 0) : vec3(1));
            }",
        )
    }

    fn staging(&self, values: &Values, _: f64) -> (Camera, RenderSettings) {
        (Camera::new([values.number("chosen"), 0.0, 0.0], 8.0), RenderSettings::default())
    }

    fn manner(&self, _: &Values) -> Manner {
        let (first_count, siblings) = (Some(512), &["plummer", "black-hole"]);
        Manner { slots: 160..=192, first_count, siblings, ..Manner::default() }
    }

    fn labels(&self, _: &Values, _: &Moment) -> Vec<Label> {
        let position = Vector3::new(-3.0, 2.0, 0.0);
        vec![Label { text: "WWWW".into(), position, colour: Colour::WHITE }]
    }

    fn hover(&self, _: &Values, moment: &Moment, place: [f64; 2]) -> Option<Hover> {
        let id = u32::from(moment.camera.on_plane(place)?.x > 0.0);
        Some(Hover { id, text: format!("Lamp {id}\nIt is lit") })
    }

    fn click(&self, _: &Values, _: &Moment, place: [f64; 2]) -> Option<Vec<String>> {
        Some(vec![format!("chosen={}", place[0].signum())])
    }
}

#[test]
fn a_fields_hooks_all_reach_the_window() {
    let source = FieldSource::of_sky(Sky::new("lamps", Lamps, &[]).unwrap(), &[]).unwrap();
    let options = Options { size: Some(SIZE), is_paused: true, ..Options::default() };
    let (viewer, folder) =
        (Viewer::showing(FieldShow::new(source), options), tempfile::tempdir().unwrap());
    let mut seat = Seat { viewer, graphics: Some(Graphics::new()), folder, words: Vec::new() };
    seat.send(key(Key::Tab));
    seat.until(Seat::is_refined);
    let (picture, work) = (seat.picture(), seat.viewer.status().work);
    assert_eq!((work.simulated, work.selected), (2048, 2048));
    let is_inked = |y| (20..180).any(|x| picture.is_lit(x, y));
    assert!((70..130).any(is_inked), "the label is written by its point, at (100, 100)");

    seat.send(vec![Event::PointerMoved(pos2(300.0, 300.0))]);
    seat.until(|seat| seat.find("Lamp 0").is_some() && seat.find("It is lit").is_some());
    // Their middles are too bright to have a colour.
    let [hovered, other] = [265, 535].map(|x| seat.picture().at(x, 300).map(i32::from));
    assert!(hovered[0] - hovered[2] > 60 && other[0] == other[2], "{hovered:?} and {other:?}");

    seat.send(click([300.0, 300.0]));
    seat.send(Vec::new());
    assert!((-0.9..0.0).contains(&seat.viewer.stage().rig.camera.centre.x), "it flies");
    seat.until(|seat| seat.viewer.stage().rig.camera.centre.x == -1.0);

    seat.send(key(Key::Space));
    seat.until(|seat| seat.viewer.status().allowance.is_some_and(|it| !it.is_at_rest));
    let work = seat.viewer.status().work;
    assert!(work.simulated < 2048 && (160..=192).contains(&(256 * work.selected / work.simulated)));

    seat.send([Key::Num2, Key::Tab].map(key).concat());
    seat.until(|seat| seat.find("black-hole").is_some());
}

#[test]
fn a_field_stands_beside_the_panel_and_turns_about_its_own_middle() {
    let source = FieldSource::of_sky(Sky::new("lamps", Lamps, &[]).unwrap(), &[]).unwrap();
    let mut viewer = Viewer::showing(FieldShow::new(source), Options::default());
    let mut column_of = |x: f64, events| {
        viewer.think(frame_with(events)).unwrap().textures_delta.clear();
        400.0 + 800.0 * viewer.stage().rig.camera.project(Vector3::x() * x).unwrap().x
    };
    // The panel begins 272 pixels from the right.
    assert!(
        column_of(-4.0, Vec::new()).abs() < 1.0 && (column_of(4.0, Vec::new()) - 528.0).abs() < 1.0
    );
    column_of(0.0, button(Secondary, [100.0, 100.0], true, Modifiers::NONE));
    assert!((column_of(0.0, vec![Event::PointerMoved(pos2(260.0, 100.0))]) - 264.0).abs() < 1.0);
    column_of(0.0, [Key::Tab, Key::R].map(key).concat());
    assert!((column_of(4.0, Vec::new()) - 800.0).abs() < 1e-9);
}

#[test]
fn every_built_in_field_opens_with_its_parameters_and_equals_its_export() {
    for name in orrery_viz::fields::names() {
        let has_count = Sky::open(name, &[]).unwrap().values().get("count").is_some();
        let mut seat = Seat::open(name, if has_count { &["count=20000"] } else { &[] });
        seat.until(|seat| seat.find("FIELD").is_some());
        seat.send(key(Key::Period));
        seat.assert_equals_export();
    }
}

#[test]
fn the_atlas_is_lensed_and_orbited_and_resets_to_the_same_picture() {
    let mut seat = Seat::open("astral-crown", &["count=20000"]);
    seat.until(|seat| ["simulated", "selected", "memory"].iter().all(|it| seat.find(it).is_some()));
    seat.send(key(Key::Tab));
    seat.until(|seat| seat.words.is_empty() && seat.is_refined());
    let (first, camera) = (seat.picture(), seat.viewer.stage().rig.camera);
    for which in [Primary, Secondary] {
        seat.send(button(which, [420.0, 300.0], true, Modifiers::NONE));
        seat.send(vec![Event::PointerMoved([450.0, 260.0].into())]);
        seat.until(|seat| seat.is_refined() && seat.picture().difference(&first) > 100);
        assert_eq!(seat.viewer.stage().rig.camera == camera, which == Primary);
        seat.send(button(which, [450.0, 260.0], false, Modifiers::NONE));
    }
    seat.send(key(Key::Space));
    seat.until(|seat| seat.time() > 0.0);
    seat.send([Key::Space, Key::R].map(key).concat());
    seat.until(|seat| seat.time() == 0.0 && seat.picture() == first);

    seat.send([Key::Tab, Key::Num3].map(key).concat());
    seat.until(|seat| seat.find("dragonwake").is_some() && seat.is_refined());
    assert_eq!((seat.viewer.status().work.simulated, seat.time()), (20_000, 0.0));
}
