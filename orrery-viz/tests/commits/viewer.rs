//! The pointer's way through the viewer, with no window.

use orrery_viz::{
    fields::commits::{Pose, Spiral},
    sources::FieldSource,
    viewer::{
        FieldShow, Options, Viewer,
        egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, pos2},
    },
};

use crate::{even_history, sky};

/// Gives the viewer these events, lets so many frames pass, and returns the words that it then shows.
fn send(viewer: &mut Viewer, mut events: Vec<Event>, frames: usize) -> Vec<String> {
    let mut words = Vec::new();
    for _ in 0..frames {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 720.0)));
        let input = RawInput { screen_rect, events: events.split_off(0), ..RawInput::default() };
        let mut output = viewer.think(input).unwrap();
        output.textures_delta.clear();
        words.clear();
        for clipped in output.shapes {
            if let Shape::Text(text) = clipped.shape {
                words.push(text.galley.text().to_owned());
            }
        }
    }
    words
}

#[test]
fn hovering_shows_a_card_and_a_click_flies_there() {
    let source = FieldSource::of_sky(sky(even_history(6, 3)), &[]).unwrap();
    let options = Options { is_paused: true, ..Options::default() };
    let mut viewer = Viewer::showing(FieldShow::new(source), options);
    send(&mut viewer, Vec::new(), 3);
    let (start, time) = (viewer.stage().rig.camera, viewer.stage().clock.time);
    let point = Spiral::new(6).centre_line(4, 0.5, Pose::at(time)).push(0.0);
    let place = start.project(point).unwrap().cast::<f32>() * 1280.0;
    let pos = pos2(640.0 + place.x, 360.0 - place.y);

    let words = send(&mut viewer, vec![Event::PointerMoved(pos)], 3);
    assert!(words.iter().any(|it| it == "004") && words.iter().any(|it| it.contains("3 commits")));

    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let click =
        [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
    send(&mut viewer, click.into(), 120);
    let camera = viewer.stage().rig.camera;
    let [middle, place] =
        [(start, Default::default()), (camera, point)].map(|(it, at)| it.project(at));
    assert!((place.unwrap() - middle.unwrap()).norm() < 1e-3 && camera.width < 0.6 * start.width);
}
