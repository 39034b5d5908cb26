//! Hovering, labels, clicks and settings.

use orrery_viz::{
    Camera, Headless, Projection,
    fields::{
        Moment, Sky,
        commits::{Pose, Spiral},
    },
};

use crate::{Reader, even_history, moment, sky};

fn place_on(arm: u32, radius: f64, moment: &Moment) -> [f64; 2] {
    let point = Spiral::new(6).centre_line(arm, radius, Pose::at(moment.time));
    moment.camera.project(point.push(0.0)).unwrap().into()
}

fn click(sky: &mut Sky, moment: &Moment, place: [f64; 2]) {
    let settings = sky.field().click(sky.values(), moment, place).unwrap();
    sky.set(&Vec::from_iter(settings.iter().map(String::as_str))).unwrap();
}

#[test]
fn hovering_tells_the_repository_and_the_commit_from_any_side() {
    let sky = sky(even_history(6, 3));
    let above = sky.staging(0.0).0;
    let aslant = Camera { inclination: 55.0, azimuth: 100.0, roll: 20.0, ..above };
    for camera in [above, aslant, Camera { projection: Projection::Perspective, ..aslant }] {
        let moment = Moment::new(40.0, camera);
        let hover = |radius| sky.field().hover(sky.values(), &moment, place_on(4, radius, &moment));
        let words = "004\n3 commits on 1 branch, 1970-01-01 to 1970-01-03\n1970-01-02: c1";
        assert_eq!(hover(0.65).map(|it| (it.id, it.text)), Some((4, words.into())));
        assert_eq!([hover(0.05), hover(1.2)], [None, None]);
    }
}

#[test]
fn labels_follow_their_arms_and_the_hovered_one_is_always_named() {
    let sky = sky(even_history(200, 2));
    for time in [0.0, 50.0, 86_400.0] {
        let moment = Moment { hovered: Some(199), ..moment(&sky, time) };
        let labels = sky.field().labels(sky.values(), &moment);
        assert!(labels[0].text == "199" && labels.len() == 25);
        for label in labels {
            let place = moment.camera.project(label.position).unwrap().into();
            let hover = sky.field().hover(sky.values(), &moment, place).unwrap();
            assert_eq!(hover.text.lines().next(), Some(&*label.text));
        }
    }
}

#[test]
fn a_click_flies_to_the_arm_follows_it_and_lights_it() {
    let (mut sky, mut renderer) = (sky(even_history(6, 50)), Headless::new().unwrap());
    let start = moment(&sky, 7.0);
    let mut light_of_arms = |sky: &Sky| {
        let stars = renderer.probe(&sky.sample(&start), &start.camera, 0..300, 0).unwrap();
        let sums = stars.chunks(50).map(|arm| arm.iter().map(|star| star.light.luminance()).sum());
        Vec::<f32>::from_iter(sums)
    };
    let before = light_of_arms(&sky);
    click(&mut sky, &start, place_on(2, 0.8, &start));
    for (arm, (after, before)) in light_of_arms(&sky).into_iter().zip(&before).enumerate() {
        assert!(if arm == 2 { after > *before } else { after < 0.5 * before });
    }
    for later in [7.0, 90.0].map(|time| moment(&sky, time)) {
        assert!(later.camera.width < 0.6 * start.camera.width);
        assert!(place_on(2, 0.8, &later).iter().all(|off| off.abs() < 1e-4));
    }

    click(&mut sky, &start, [0.49, 0.0]);
    assert_eq!((moment(&sky, 7.0), light_of_arms(&sky)), (start, before));
}

#[test]
fn any_name_can_be_clicked() {
    let mut history = even_history(6, 3);
    let names = ["", "\"a\" = [1]", "site", "site", "true", "星\u{7}\n"];
    history.repositories.iter_mut().zip(names).for_each(|(it, name)| it.name = name.into());
    let mut sky = sky(history);
    let start = moment(&sky, 0.0);
    for arm in 0..6 {
        click(&mut sky, &start, place_on(arm, 0.5, &start));
        assert!(place_on(arm, 0.5, &moment(&sky, 0.0)).iter().all(|off| off.abs() < 1e-4));
    }
}

#[test]
fn settings_that_cannot_be_met_are_refused_and_change_nothing() {
    let reader = Reader::new();
    even_history(6, 3).save(reader.cache()).unwrap();
    let mut sky = Sky::open("commits", &[&format!("cache={}", reader.cache().display())]).unwrap();
    for (settings, words) in [
        (&["select=004x"][..], "did you mean `004`"),
        (&["cache=absent.json.gz"], "absent.json.gz"),
        (&["private=true"], "only with github"),
        (&["repos=.", "github=?"], "not both"),
    ] {
        let message = sky.set(settings).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert_eq!(sky.field().labels(sky.values(), &moment(&sky, 0.0)).len(), 6);
    }
}
