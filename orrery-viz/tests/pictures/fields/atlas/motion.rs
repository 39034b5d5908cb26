use std::f64::consts::TAU;

use approx::assert_relative_eq;
use orrery_viz::{
    DepositPath, Headless,
    fields::{Probed, Sky},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{SQUARE, face_on, galaxy, harmonic, measure};
use crate::with_compute;

const DAY: f64 = 86_400.0;

fn tracers(headless: &mut Headless, sky: &Sky, time: f64) -> Vec<Probed> {
    let moment = face_on(time);
    headless.probe(&sky.sample(&moment), &moment.camera, 0..4096, 0).unwrap()
}

fn states(tracers: Vec<Probed>) -> Vec<u32> {
    tracers.iter().map(|tracer| tracer.state).collect()
}

#[test]
fn the_state_is_what_identity_and_time_give_at_any_frame_rate() {
    let sky = galaxy(&["count=4096", "period=3"]);
    let (mut stepped, mut stateless) =
        (with_compute(), Headless::with_path(DepositPath::Sprites).unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for (start, longest_step) in [(0.0, 1e-4), (-1.0, 0.02), (DAY, 0.45), (365.0 * DAY, 0.02)] {
        let mut time = start;
        for _ in 0..40 {
            tracers(&mut stepped, &sky, time);
            time += random.random_range(0.0..longest_step);
        }
        let kept = states(tracers(&mut stepped, &sky, time));
        assert_eq!(kept, states(tracers(&mut stateless, &sky, time)), "from {start}");
        assert_ne!(kept, states(tracers(&mut stateless, &sky, start)));
        assert!(kept.iter().all(|state| state & 1 == 1));
    }
}

#[test]
fn orbits_follow_the_rotation_curve_and_its_epicyclic_frequency() {
    const CORE: f64 = 0.3;
    let (sky, mut headless) = (galaxy(&["count=4096", "core=0.3", "period=20"]), with_compute());
    let [before, after] = [DAY, DAY + 1.0].map(|time| tracers(&mut headless, &sky, time));
    // In the logarithmic potential, from Newton's law by finite differences.
    let slope = |of: &dyn Fn(f64) -> f64, r: f64| (of(r + 1e-4) - of(r - 1e-4)) / 2e-4;
    let omega_squared = |r: f64| slope(&|r| 0.5 * (r * r + CORE * CORE).ln(), r) / r;
    let kappa_squared = |r: f64| r * slope(&omega_squared, r) + 4.0 * omega_squared(r);

    // The second quarter of these identities are the young stars.
    let young = before.iter().zip(&after).skip(1024).take(1024);
    let mut ratios = [vec![], vec![], vec![]];
    for (before, after) in young {
        let [from, to] = [before, after].map(|it| it.position.map(f64::from));
        let r = from[0].hypot(from[1]);
        let turned = |shift: u32| {
            let steps =
                ((after.state >> shift) as u16).wrapping_sub((before.state >> shift) as u16);
            20.0 * f64::from(steps) / 65_536.0
        };
        let angle = (to[1].atan2(to[0]) - from[1].atan2(from[0])).rem_euclid(TAU);
        ratios[0].push(turned(16) / omega_squared(r).sqrt());
        ratios[1].push(turned(0) / kappa_squared(r).sqrt());
        ratios[2].push(20.0 * angle / TAU / omega_squared(r).sqrt());
    }
    // Epicycles carry each a little from the radius that it keeps to.
    for mut ratios in ratios {
        ratios.sort_by(f64::total_cmp);
        assert_relative_eq!(ratios[ratios.len() / 2], 1.0, epsilon = 2e-3);
        assert!(ratios[ratios.len() / 5] > 0.98 && ratios[ratios.len() * 4 / 5] < 1.02);
    }
}

#[test]
fn the_arms_trail_at_their_pitch_and_turn_rigidly_at_their_own_speed() {
    let sky = galaxy(&["disc=1", "pitch=25", "period=7", "pattern_period=100"]);
    let mut headless = with_compute();
    let [first, later] =
        [0.0, DAY + 10.0].map(|time| measure(&mut headless, &sky, face_on(time), SQUARE));
    let angle = |ratio: nalgebra::Complex<f64>| ratio.im.atan2(ratio.re) / 2.0;
    for radius in [0.4, 0.6, 0.8] {
        let turned = angle(harmonic(&later, radius, 2) / harmonic(&first, radius, 2));
        assert_relative_eq!(turned, 0.1 * TAU, epsilon = 0.06);
    }
    let lag = angle(harmonic(&first, 0.45, 2) / harmonic(&first, 0.8, 2));
    assert_relative_eq!(((0.8f64 / 0.45).ln() / lag).atan().to_degrees(), 25.0, epsilon = 1.5);
}

#[test]
fn the_arms_widen_outward() {
    let sky = galaxy(&["count=1e6", "young=1", "pitch=30", "arm_width=0.07"]);
    let image = measure(&mut with_compute(), &sky, face_on(0.0), SQUARE);
    // A bell's harmonics fall as exp(-(order * angular width)^2 / 2).
    let width = |radius: f64| {
        let [low, high] = [2, 4].map(|order| harmonic(&image, radius, order).norm_sqr());
        radius * ((low / high).ln() / 12.0).sqrt()
    };
    assert!(width(0.9) > 1.4 * width(0.4), "{} and {}", width(0.4), width(0.9));
}
