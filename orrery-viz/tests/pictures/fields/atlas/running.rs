use orrery_viz::{
    Headless, Size, Tile,
    fields::{Moment, Sky},
};

use super::{SQUARE, face_on, galaxy, measure};
use crate::{difference, with_compute};

#[test]
fn the_same_name_seed_and_time_give_the_same_picture_and_its_tiles() {
    let (size, tile) = (Size::new(160, 90), Tile { x: 60, y: 25, size: Size::new(50, 40) });
    let draw = |headless: &mut Headless, seed, time, tile| {
        let sky = Sky::open("void-cathedral", &["count=50000", seed]).unwrap();
        let (camera, settings) = sky.staging(time);
        let sample = sky.sample(&Moment::new(time, camera));
        headless.poster(&sample, &camera, &settings, size).unwrap().draw(tile).unwrap()
    };
    let (mut headless, whole) = (with_compute(), Tile::whole(size));
    let first = draw(&mut headless, "seed=7", 12.5, whole);
    assert!(difference(&first, &draw(&mut headless, "seed=8", 12.5, whole)) > 50);
    draw(&mut headless, "seed=7", 12.25, whole);
    assert_eq!(difference(&first, &draw(&mut headless, "seed=7", 12.5, whole)), 0);
    assert_eq!(difference(&first, &draw(&mut Headless::new().unwrap(), "seed=7", 12.5, whole)), 0);

    let part = draw(&mut headless, "seed=7", 12.5, tile);
    for (x, y) in (0..50).flat_map(|x| (0..40).map(move |y| (x, y))) {
        let mut channels = part.at(x, y).into_iter().zip(first.at(x + tile.x, y + tile.y));
        assert!(channels.all(|(a, b)| a.abs_diff(b) <= 1), "at {x}, {y}");
    }
}

#[test]
fn history_is_kept_from_frame_to_frame_and_dropped_at_a_jump() {
    let (sky, mut headless) = (galaxy(&["count=20000", "young=1", "period=5"]), with_compute());
    let history = sky.field().manner(sky.values()).history;
    let mut is_fresh = |next: Moment| {
        let fresh = measure(&mut headless, &sky, next, SQUARE);
        measure(&mut headless, &sky, Moment { history, ..face_on(1.0) }, SQUARE);
        measure(&mut headless, &sky, Moment { history, ..next }, SQUARE).pixels() == fresh.pixels()
    };
    let next = face_on(1.02);
    assert!(!is_fresh(next));
    assert!(is_fresh(face_on(0.0)) && is_fresh(face_on(30.0)));
    assert!(is_fresh(Moment { pointer: Some([0.1, 0.0]), ..next }));
    assert!(is_fresh(Moment {
        camera: orrery_viz::Camera { azimuth: 1.0, ..next.camera },
        ..next
    }));
}
