//! The black hole beside closed forms, and beside geodesics that are integrated here in another way.

use std::f64::consts::{PI, TAU};

use orrery_core::Vector3;
use orrery_viz::{
    Camera, Colour, Headless, Image, Size,
    fields::{Moment, Probed, Sky},
};

use super::both_paths;
use crate::{difference, headless, plain, total_red};

const SIZE: Size = Size::new(160, 90);

fn hole(settings: &[&str]) -> Sky {
    Sky::open("black-hole", settings).unwrap()
}

fn inclined(inclination: f64) -> Camera {
    Camera { inclination, azimuth: 25.0, roll: 10.0, ..Camera::new([0.0; 3], 80.0) }
}

/// One image of a particle from each of 120 filaments.
fn particles(gpu: &mut Headless, settings: &[&str], moment: Moment, image: u32) -> Vec<Probed> {
    let sample = hole(settings).sample(&moment);
    gpu.probe(&sample, &moment.camera, 0..120 * 32, image)
        .unwrap()
        .into_iter()
        .step_by(32)
        .collect()
}

fn position(point: &Probed) -> Vector3<f64> {
    Vector3::from(point.position).cast()
}

fn light(gpu: &mut Headless, settings: &[&str], moment: Moment, size: Size) -> Image<Colour> {
    gpu.measure(&hole(settings).sample(&moment), &moment.camera, &plain(), size).unwrap()
}

/// Follows a ray back from far along z, where it is at x = `impact`, until it has gone this `sweep`
/// round the hole. Gives its position and velocity; in these coordinates it feels 3 L² / r⁴.
fn geodesic(impact: f64, sweep: f64) -> (Vector3<f64>, Vector3<f64>) {
    let pull = |at: Vector3<f64>| at * (-3.0 * impact * impact / at.norm().powi(5));
    let (mut at, mut velocity) = (Vector3::new(impact, 0.0, 1e7), -Vector3::z());
    let mut swept = (impact / 1e7).atan();
    while (sweep - swept).abs() > 1e-11 && (2.0..2e7).contains(&at.norm()) {
        let step = (0.03 * at.norm()).min((sweep - swept) * at.norm_squared() / impact);
        let first = pull(at);
        let middle = pull(at + velocity * (step / 2.0) + first * (step * step / 8.0));
        let last = pull(at + velocity * step + middle * (step * step / 2.0));
        let next = at + velocity * step + (first + middle * 2.0) * (step * step / 6.0);
        swept += at.cross(&next).y.atan2(at.dot(&next));
        (at, velocity) = (next, velocity + (first + middle * 4.0 + last) * (step / 6.0));
    }
    (at, velocity)
}

/// The impact parameter of the ray that is at `radius` after this `sweep`, by bisection.
fn impact_of(radius: f64, sweep: f64) -> f64 {
    let (low, high) = (0..40).fold((0.0, radius + 2.0), |(low, high), _| {
        let middle = (low + high) / 2.0;
        if geodesic(middle, sweep).0.norm() < radius { (middle, high) } else { (low, middle) }
    });
    (low + high) / 2.0
}

#[test]
fn the_shadow_has_the_radius_root_27() {
    let settings = ["disc=false", "stars=0", "background=1"];
    for (mut gpu, inclination) in both_paths().into_iter().zip([0.0, 80.0]) {
        let camera = Camera { width: 16.0, ..inclined(inclination) };
        let image = light(&mut gpu, &settings, Moment::new(0.0, camera), Size::new(400, 400));
        let radius = ((16.0 * 16.0 - total_red(&image)) / PI).sqrt();
        assert!((radius / 27_f64.sqrt() - 1.0).abs() < 0.002, "{radius}");
        // It is round and black: 130 pixels is that radius.
        for angle in (0..16).map(|step| f64::from(step) * TAU / 16.0) {
            let at = |pixels: f64| {
                image.at(
                    (200.0 + pixels * angle.cos()) as u32,
                    (200.0 + pixels * angle.sin()) as u32,
                )
            };
            assert!(at(128.0).red == 0.0 && at(132.0).red > 0.99 / 625.0);
        }
    }
}

#[test]
fn images_are_where_geodesics_put_them_and_as_bright_as_they_are_magnified() {
    let mut gpu = headless();
    let bare = ["redshift=false", "opacity=0", "outer=60", "inner=4"];
    let (mut worst_place, mut worst_gain, mut checked) = (0.0_f64, 0.0_f64, 0);
    for (inclination, image) in [20.0, 84.0].into_iter().flat_map(|it| [(it, 0), (it, 1), (it, 2)])
    {
        let moment = Moment::new(3.0, inclined(inclination));
        let sources = particles(&mut gpu, &[&bare[..], &["lensing=false"]].concat(), moment, 0);
        let images = particles(&mut gpu, &bare, moment, image);
        for (source, seen) in sources.iter().zip(&images).filter(|pair| pair.0.light.red > 0.0) {
            let [truly, apparently] =
                [source, seen].map(|it| moment.camera.rotation() * position(it));
            let (radius, direct) = (truly.norm(), truly.angle(&Vector3::z()));
            let sweep = [direct, TAU - direct, TAU + direct][image as usize];
            let impact = impact_of(radius, sweep);
            let expected = truly.xy().normalize() * if image == 1 { -impact } else { impact };
            worst_place = worst_place.max((apparently.xy() - expected).norm() / impact);

            // The area of a thin bundle of rays at the eye, over its area as it leaves the source.
            let nudge = 1e-3 * (impact - 27_f64.sqrt()).abs().min(1.0);
            let [inner, outer] = [-nudge, nudge].map(|by| geodesic(impact + by, sweep).0.norm());
            let sine = impact * (1.0 - 2.0 / radius).sqrt() / radius;
            let breadth = (outer - inner) / (1.0 - 2.0 / radius).sqrt() * sine;
            let magnification = 2.0 * nudge / breadth * impact / truly.xy().norm();
            // One particle in eight draws the third image for them all.
            let gain =
                f64::from(seen.light.red / source.light.red) / [1.0, 1.0, 8.0][image as usize];
            worst_gain = worst_gain.max((gain / magnification - 1.0).abs());
            checked += 1;
        }
    }
    println!(
        "{checked} images: places within {worst_place:.1e}, magnifications within {worst_gain:.1e}"
    );
    assert!(checked > 600 && worst_place < 0.002 && worst_gain < 0.01);
}

#[test]
fn one_particle_in_eight_has_a_third_image() {
    let moment = Moment::new(3.0, inclined(60.0));
    let (sample, mut gpu) = (hole(&[]).sample(&moment), headless());
    let [first, third] = [0, 2].map(|image| {
        let points = gpu.probe(&sample, &moment.camera, 0..4096, image).unwrap();
        points.iter().filter(|point| point.light.red > 0.0).count() as f64
    });
    assert!((first / third - 8.0).abs() < 0.1, "{first} and {third}");
}

#[test]
fn the_light_is_shifted_by_gravity_and_by_motion() {
    let mut gpu = headless();
    for inclination in [0.0, 70.0] {
        let moment = Moment::new(1.0, inclined(inclination));
        let sources = particles(&mut gpu, &["lensing=false"], moment, 0);
        let [shifted, plain] =
            [&[][..], &["redshift=false"]].map(|it| particles(&mut gpu, it, moment, 0));
        for ((source, shifted), plain) in
            sources.iter().zip(shifted).zip(plain).filter(|it| it.1.light.red > 0.0)
        {
            // Doppler's factor for an observer at rest beside the gas, then the climb from there.
            let (at, turn) = (position(source), moment.camera.rotation());
            let (radius, eye) = (at.norm(), turn.inverse() * Vector3::z());
            let lapse = (1.0 - 2.0 / radius).sqrt();
            let sine = (turn * position(&shifted)).xy().norm() * lapse / radius;
            let sideways = (eye - at * (at.dot(&eye) / radius / radius)).normalize() * sine;
            let velocity = Vector3::z().cross(&at) / (radius * (radius - 2.0).sqrt());
            let shift =
                lapse * (1.0 - velocity.norm_squared()).sqrt() / (1.0 - velocity.dot(&sideways));
            let gain = f64::from(shifted.light.luminance() / plain.light.luminance());
            assert!((gain / shift.powi(4) - 1.0).abs() < 0.002, "{gain} for {shift}");
            let blueness = |light: Colour| light.green / light.red;
            assert!(
                (shift - 1.0).abs() < 0.01
                    || (blueness(shifted.light) > blueness(plain.light)) == (shift > 1.0)
            );
        }
    }
}

#[test]
fn the_gas_sinks_in_a_thin_disc_at_keplers_speed_even_after_a_day() {
    let (mut gpu, step) = (headless(), 1.0 / 60.0);
    for time in [0.0, 86_400.0, 3.2e7] {
        let [before, after] = [time, time + step].map(|time| {
            particles(&mut gpu, &["lensing=false"], Moment::new(time, inclined(0.0)), 0)
        });
        let mut sinking = 0;
        for (from, to) in before.iter().map(position).zip(after.iter().map(position)) {
            // The rest are dark, or have begun another cycle.
            if to.norm() < from.norm() && to.norm() > 0.0 {
                let speed = from.cross(&to).z.atan2(from.xy().dot(&to.xy())) / step;
                let keplers = TAU / 6.0 * (12.0 / (from.norm() + to.norm())).powf(1.5);
                assert!((speed / keplers - 1.0).abs() < 0.005, "{speed} for {keplers} at {time}");
                assert!(from.z.abs() < 0.03 * from.norm());
                sinking += 1;
            }
        }
        assert!(sinking > 110, "{sinking}");
    }
}

#[test]
fn the_same_seed_and_time_give_the_same_picture_in_any_context() {
    let picture = |gpu: &mut Headless, seed, time| {
        let sky = hole(&["count=20000", seed]);
        let (camera, settings) = sky.staging(time);
        gpu.draw(&sky.sample(&Moment::new(time, camera)), &camera, &settings, SIZE).unwrap()
    };
    let [mut compute, mut sprites] = both_paths();
    let first = picture(&mut compute, "seed=1", 86_400.5);
    assert!(difference(&first, &picture(&mut compute, "seed=1", 86_401.0)) > 30);
    assert!(difference(&first, &picture(&mut compute, "seed=2", 86_400.5)) > 30);
    assert_eq!(first, picture(&mut compute, "seed=1", 86_400.5));
    assert_eq!(first, picture(&mut headless(), "seed=1", 86_400.5));
    assert!(difference(&first, &picture(&mut sprites, "seed=1", 86_400.5)) <= 1);
}

#[test]
fn tiers_are_prefixes_of_equal_brightness_and_the_pointer_only_moves_light() {
    let (mut gpu, moment) = (headless(), Moment::new(2.0, inclined(75.0)));
    let [low, high] = ["quality=low", "quality=high"].map(|tier| {
        let settings = ["count=400000", "stars=0", tier];
        let places = Vec::from_iter(particles(&mut gpu, &settings, moment, 0).iter().map(position));
        (light(&mut gpu, &settings, moment, SIZE), places, gpu.usage().selected)
    });
    assert_eq!((low.2, high.2, &low.1), (25_000, 400_000, &high.1));
    assert!((total_red(&low.0) / total_red(&high.0) - 1.0).abs() < 0.03);

    let held = Moment { pointer: Some([0.2, 0.0]), ..moment };
    let stirred = light(&mut gpu, &["count=400000", "stars=0", "quality=low"], held, SIZE);
    assert!((total_red(&stirred) / total_red(&low.0) - 1.0).abs() < 1e-4);
    let moved = |x| (0..90).map(|y| (stirred.at(x, y).red - low.0.at(x, y).red).abs()).sum::<f32>();
    assert!(moved(112) > 1000.0 * moved(40), "{} and {}", moved(112), moved(40));
}

#[test]
fn the_far_side_arches_over_and_under_the_shadow() {
    let moment = Moment::new(0.0, Camera { inclination: 85.0, ..Camera::new([0.0; 3], 80.0) });
    let mut gpu = headless();
    let [bent, straight] = ["lensing=true", "lensing=false"]
        .map(|it| light(&mut gpu, &["count=100000", "stars=0", it], moment, SIZE));
    for rows in [20..30, 57..63] {
        let along = |image: &Image<Colour>| rows.clone().map(|y| image.at(80, y).red).sum::<f32>();
        assert!(along(&bent) > 0.1 && along(&straight) == 0.0, "{}", along(&bent));
    }
}
