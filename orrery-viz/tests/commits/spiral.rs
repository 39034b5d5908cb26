//! The spiral in Rust, in the shader and by the textbook.

use std::f64::consts::{PI, TAU};

use nalgebra::{Vector2, Vector3};
use orrery_viz::{
    DepositPath, Headless, Size,
    fields::{
        Sky,
        commits::{History, Pose, Spiral},
    },
};
use proptest::prelude::*;

use crate::{even_history, moment, sky};

const DAY: f64 = 86_400.0;

/// The radius and the angle of a point, with the squeeze undone.
fn polar(point: Vector2<f64>) -> (f64, f64) {
    (point.x.hypot(point.y / 0.78), (point.y / 0.78).atan2(point.x))
}

fn angle_between(a: f64, b: f64) -> f64 {
    (a - b + PI).rem_euclid(TAU) - PI
}

/// Where the real shader puts the first `count` stars.
fn stars(renderer: &mut Headless, sky: &Sky, time: f64, count: u32) -> Vec<Vector2<f64>> {
    let moment = moment(sky, time);
    let probed = renderer.probe(&sky.sample(&moment), &moment.camera, 0..count, 0).unwrap();
    assert_eq!(probed.len(), count as usize);
    probed.iter().map(|star| Vector3::from(star.position).xy().cast()).collect()
}

/// The label of a commit is where Rust puts its star.
#[test]
fn the_shader_and_rust_agree_within_half_a_pixel_at_4k() {
    const EACH: usize = 40;
    let mut worst: f64 = 0.0;
    for path in [DepositPath::Compute, DepositPath::Sprites] {
        let mut renderer = Headless::with_path(path).unwrap();
        for arms in [1, 7, 200] {
            let mut sky = sky(even_history(arms, EACH));
            for time in [0.0, 33.3, DAY + 0.37, 365.0 * DAY] {
                let drawn = stars(&mut renderer, &sky, time, (arms * EACH) as u32);
                for arm in 0..arms {
                    sky.set(&[&format!("select={arm:03}")]).unwrap();
                    let moment = moment(&sky, time);
                    let labels = sky.field().labels(sky.values(), &moment);
                    let mut compared = 0;
                    for label in labels {
                        let Some(rank) = label.text.strip_prefix('c') else { continue };
                        let star = drawn[arm * EACH + rank.parse::<usize>().unwrap()];
                        let pixels =
                            (star - label.position.xy()).norm() / moment.camera.width * 3840.0;
                        (worst, compared) = (worst.max(pixels), compared + 1);
                    }
                    assert!(compared >= 10);
                }
            }
        }
    }
    println!("the worst is {worst:.4} pixel");
    assert!(worst < 0.5);
}

#[test]
fn no_star_of_the_shader_leaves_its_lane() {
    let mut renderer = Headless::new().unwrap();
    for arms in [2, 30, 200] {
        let history = History::made_up(arms, 60 * arms);
        let mut sizes = Vec::from_iter(crate::sizes(&history));
        sizes.sort();
        let owners = sizes.iter().enumerate().flat_map(|(arm, size)| vec![arm as u32; size.1]);
        let owners = Vec::from_iter(owners);
        let sky = sky(history);
        for time in [0.0, 11.0, 23.0, DAY] {
            let moment = moment(&sky, time);
            let drawn = stars(&mut renderer, &sky, time, owners.len() as u32);
            for (star, &owner) in drawn.iter().zip(&owners) {
                let place = moment.camera.project(star.push(0.0)).unwrap().into();
                let hover = sky.field().hover(sky.values(), &moment, place);
                assert_eq!(hover.map(|hover| hover.id), Some(owner));
            }
        }
    }
}

#[test]
fn the_wave_has_two_crests_that_are_more_open_than_the_arms() {
    let (arms, each) = (360, 30);
    let (sky, mut renderer) = (sky(even_history(arms, each)), Headless::new().unwrap());
    let moment = moment(&sky, 0.0);
    let stars = renderer.probe(&sky.sample(&moment), &moment.camera, 0..10_800, 0).unwrap();
    let strength = |winding: f64, crests: f64| {
        let waves = stars.iter().map(|star| {
            let (radius, angle) = polar(Vector3::from(star.position).xy().cast());
            let phase = crests * (angle - winding * (radius / Spiral::INNER_RADIUS).ln());
            f64::from(star.light.luminance()).ln() * phase.cos()
        });
        waves.sum::<f64>() / stars.len() as f64
    };
    let others = [(1.55, 1.0), (1.55, 3.0), (1.2, 2.0), (1.9, 2.0), (2.75, 2.0)];
    let best = strength(1.55, 2.0);
    assert!(
        best > 0.3
            && others.iter().all(|&(winding, crests)| strength(winding, crests) < 0.8 * best)
    );
}

#[test]
fn the_same_history_seed_and_time_give_the_same_picture() {
    let draw = |seed| {
        let mut sky = sky(History::made_up(5, 2000));
        sky.set(&[seed]).unwrap();
        let ((camera, settings), sample) = (sky.staging(DAY), sky.sample(&moment(&sky, DAY)));
        Headless::new().unwrap().draw(&sample, &camera, &settings, Size::new(160, 90)).unwrap()
    };
    let picture = draw("seed=1");
    assert!(picture.at(80, 45)[0] > 200 && picture.at(0, 0)[0] < 20);
    assert!(picture == draw("seed=1") && picture != draw("seed=2"));
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn every_point_of_a_centre_line_picks_its_own_arm(
        arms in prop_oneof![1..12_u32, 1..=10_000_u32], arm: u32, radius in 0.1..=1.0, time in 0.0..DAY,
    ) {
        let (spiral, arm, pose) = (Spiral::new(arms), arm % arms, Pose::at(time));
        let (picked, at) = spiral.arm_at(spiral.centre_line(arm, radius, pose), pose);
        prop_assert!(picked == arm && (at - radius).abs() < 1e-12);
        for across in [-1.0, 1.0] {
            prop_assert_eq!(spiral.arm_at(spiral.star(arm, radius, across, pose), pose).0, arm);
        }
    }

    #[test]
    fn arms_keep_their_pitch_turn_rigidly_and_drift_within_bounds(
        arms in 1..40_u32, arm: u32, radius in 0.1..=1.0, time in 0.0..DAY,
    ) {
        let (spiral, arm) = (Spiral::new(arms), arm % arms);
        let angle = |radius, time| polar(spiral.centre_line(arm, radius, Pose::at(time))).1;
        let wound = angle_between(angle(1.01 * radius, time), angle(radius, time));
        prop_assert!((1.01_f64.ln().atan2(wound).to_degrees() - 20.0).abs() <= 0.15 + 1e-9);
        let turned = angle_between(angle(radius, time), angle(radius, time + 210.0 / 4.0));
        prop_assert!((turned - PI / 2.0).abs() < 1e-9);
        let (radius, drifted) = polar(spiral.star(arm, radius, 0.0, Pose::at(time)));
        prop_assert!(angle_between(drifted, angle(radius, time)).abs() <= 0.35 + 1e-9);
    }
}
