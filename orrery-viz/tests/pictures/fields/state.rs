//! The clock, the compute stage and the history.

use orrery_viz::{
    Camera, Headless, Size,
    fields::{Code, Moment, Sky},
};

use super::{above, both_paths, sky_of};
use crate::{headless, plain, total_red, with_compute};

#[test]
fn a_phase_is_exact_after_years_and_before_the_start() {
    let clock = "Point light_of(uint id, int image) {
        float rate = 6.0 * chance(id, 0u).x - 3.0;
        return Point(vec3(rate, turns(rate), 0.0), 0.0, vec3(0.0));
    }";
    let (sky, mut gpu) = (sky_of(Code::new(clock), &[]), headless());
    for time in [0.0, 0.3, 86_400.123, -1234.56, 1e8 + 0.7] {
        let points = gpu.probe(&sky.sample(&Moment::new(time, above())), &above(), 0..200, 0);
        for [rate, turns, _] in points.unwrap().into_iter().map(|it| it.position.map(f64::from)) {
            let error = (rate * time - turns + 0.5).rem_euclid(1.0) - 0.5;
            assert!(error.abs() < 1e-6, "{error} at {time}");
        }
    }
}

/// It counts the frames since its state was last lost, which no real field may.
pub const COUNTER: &str = "uint advance(uint id, uint state) { return state + 1u; }
    Point light_of(uint id, int image) { return Point(vec3(0.0), 0.0, vec3(state_of(id))); }";

fn states(gpu: &mut Headless, sky: &Sky, moment: Moment, first: u32) -> Vec<u32> {
    let points = gpu.probe(&sky.sample(&moment), &above(), first..first + 2, 0).unwrap();
    points.iter().map(|point| point.state).collect()
}

#[test]
fn state_is_kept_for_every_identity_through_growth_and_dropped_at_a_jump() {
    const BATCH: u32 = 1 << 22;
    let (mut sky, mut gpu) = (sky_of(Code::new(COUNTER).with_state(), &[]), with_compute());
    let at = |time, count| Moment { count: Some(count), slots: 1, ..Moment::new(time, above()) };
    assert_eq!(states(&mut gpu, &sky, at(0.0, 1000), 998), [1, 1]);
    let bytes = gpu.usage().bytes;
    assert_eq!(states(&mut gpu, &sky, at(0.1, BATCH), 999), [2, 1]);
    assert_eq!(states(&mut gpu, &sky, at(0.2, BATCH + 1), BATCH - 1), [2, 1]);
    assert_eq!(gpu.usage().bytes - bytes, 4 * u64::from(BATCH));
    assert_eq!(states(&mut gpu, &sky, at(0.3, 512), 0), [4, 4]);
    let light = gpu.measure(&sky.sample(&at(0.4, 512)), &above(), &plain(), Size::new(8, 8));
    assert!((total_red(&light.unwrap()) - 5.0).abs() < 1e-4);

    assert_eq!(states(&mut gpu, &sky, at(9.0, 512), 0), [1, 1]);
    assert_eq!(states(&mut gpu, &sky, at(8.9, 512), 0), [1, 1]);
    sky.set(&["seed=2"]).unwrap();
    assert_eq!(states(&mut gpu, &sky, at(9.0, 512), 0), [1, 1]);
}

#[test]
fn a_state_that_is_stepped_is_the_same_at_any_frame_rate_and_on_either_path() {
    let stepped = "uint advance(uint id, uint state) {
        float rate = chance(id, 0u).x;
        return state == 0u ? phase(rate) + 1u : state + phase(rate) - phase_before(rate);
    }
    Point light_of(uint id, int image) { return NO_POINT; }";
    let sky = sky_of(Code::new(stepped).with_state(), &[]);
    let mut ends = Vec::new();
    for (mut gpu, frames) in both_paths().into_iter().chain(both_paths()).zip([1, 1, 37, 5]) {
        let times = (1..=frames).map(|frame| 2.0 * f64::from(frame) / f64::from(frames));
        let all =
            Vec::from_iter(times.map(|time| states(&mut gpu, &sky, Moment::new(time, above()), 5)));
        ends.extend(all.last().cloned());
    }
    assert!(ends.iter().all(|end| end == &ends[0] && end[0] != end[1]), "{ends:?}");
}

#[test]
fn history_is_short_and_is_dropped_at_any_jump() {
    let lamp =
        "Point light_of(uint id, int image) { return Point(vec3(0.0), 0.0, vec3(u_hovered + 1)); }";
    let sky = sky_of(Code::new(lamp), &[]);
    let dark = |time| Moment { history: 0.5, ..Moment::new(time, above()) };
    for mut gpu in both_paths() {
        let mut light = |moment: Moment| {
            let image =
                gpu.measure(&sky.sample(&moment), &moment.camera, &plain(), Size::new(8, 8));
            (total_red(&image.unwrap()) * 100.0).round()
        };
        for (next, expected) in [
            (dark(0.1), 50.0),
            (Moment { count: Some(4000), ..dark(0.1) }, 50.0),
            (dark(0.0), 0.0),
            (dark(5.0), 0.0),
            (Moment { pointer: Some([0.0; 2]), ..dark(0.1) }, 0.0),
            (Moment { camera: Camera { azimuth: 1.0, ..above() }, ..dark(0.1) }, 0.0),
        ] {
            assert_eq!(light(Moment { hovered: Some(0), ..dark(0.0) }), 100.0);
            assert_eq!(light(next), expected, "{next:?}");
        }
    }
}
