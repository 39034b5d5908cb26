//! The tone curve, the dither and the glow.

use approx::assert_relative_eq;
use orrery_viz::{Camera, Colour, Points, RenderSettings, Size, Tone};

use crate::{every_path, headless, plain, positions};

/// The transfer function of IEC 61966-2-1, in steps of 8 bits.
fn srgb(linear: f32) -> f32 {
    255.0 * if linear < 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn pixels_follow_the_tone_curve_and_dither_about_it() {
    let mut gpu = headless();
    let at = positions(&[[0.0; 3]]);
    let layers =
        [Points::new(at.span(), &[Colour { red: 1.0, green: 0.6, blue: 0.3 }]).with_sizes(&[20.0])];
    // A pixel has an area of 4.
    let (camera, size) = (Camera::new([0.0; 3], 256.0), Size::new(128, 128));
    let settings = RenderSettings { exposure: 1e4, ..plain() };
    let light = gpu.measure(&layers, &camera, &settings, size).unwrap();
    let picture = gpu.draw(&layers, &camera, &settings, size).unwrap();
    let mut errors = Vec::new();
    for (&light, pixel) in light.pixels().iter().zip(picture.pixels()) {
        let expected = settings.tone(light * (1e4 / 4.0)).channels().map(srgb);
        errors.extend(
            expected.iter().zip(pixel).map(|(expected, &found)| f32::from(found) - expected),
        );
    }
    assert!(errors.iter().all(|error| error.abs() < 1.0));
    assert!(errors.iter().any(|error| error.abs() > 0.8), "plain rounding would band");
    assert!((errors.iter().sum::<f32>() / errors.len() as f32).abs() < 0.01);
    assert_eq!(picture.at(0, 0), [0, 0, 0, 255]);
}

#[test]
fn each_tone_curve_follows_its_formula_in_sixteen_bits() {
    let asinh = |x: f64| {
        let level = 1.8 * ((1000.0 * x).asinh() / 1000f64.asinh()).powi(4);
        level / level.hypot(1.0)
    };
    let aces = |x: f64| (x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)).min(1.0);
    type Formula = fn(f64) -> f64;
    let curves: [(_, Formula); 3] =
        [(Tone::Asinh, asinh), (Tone::Aces, aces), (Tone::Exponential, |x| 1.0 - (-x).exp())];
    let mut gpu = headless();
    let at = positions(&[[0.0; 3]]);
    let (camera, size) = (Camera::new([0.0; 3], 128.0), Size::new(128, 128));
    for (tone, formula) in curves {
        let settings = RenderSettings { exposure: 2e4, tone, ..plain() };
        for colour in [Colour::WHITE, Colour::new(1.0, 0.6, 0.3)] {
            let lights = [colour];
            let layers = [Points::new(at.span(), &lights).with_sizes(&[10.0])];
            let light = gpu.measure(&layers, &camera, &settings, size).unwrap();
            let picture = gpu.draw_deep(&layers, &camera, &settings, size).unwrap();
            assert!(light.at(64, 64).red * 2e4 > 20.0 && picture.at(0, 0) == [0, 0, 0, u16::MAX]);
            for (&light, pixel) in light.pixels().iter().zip(picture.pixels()) {
                let (exposed, shown) = (light * 2e4, settings.tone(light * 2e4));
                let (from, to) = match tone {
                    Tone::Exponential => (exposed.blue, shown.blue),
                    _ => (exposed.luminance(), shown.luminance()),
                };
                assert_relative_eq!(f64::from(to), formula(from.into()), epsilon = 1e-6);
                for (expected, &found) in shown.channels().map(srgb).iter().zip(pixel) {
                    assert!(
                        (257.0 * expected - f32::from(found)).abs() < 2.0,
                        "{tone:?} of {exposed:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_tone_curve_rises_without_clipping_and_keeps_hue() {
    for (tone, top) in [(Tone::Asinh, 10), (Tone::Aces, 3)] {
        let (settings, amber) = (RenderSettings { tone, ..plain() }, Colour::new(1.0, 0.6, 0.2));
        let shown: Vec<_> =
            (-20..top).map(|octave| settings.tone(amber * 2f32.powi(octave))).collect();
        assert!(
            shown
                .windows(2)
                .all(|pair| pair[0].luminance() < pair[1].luminance() && pair[1].red <= 1.0)
        );
        for Colour { red, green, blue } in shown {
            assert_relative_eq!((green - blue) / (red - blue), 0.5, max_relative = 1e-4);
        }
    }
}

#[test]
fn only_bright_light_glows_and_evenly_all_round() {
    let mut gpu = headless();
    let at = positions(&[[0.0; 3]]);
    let layers = [Points::new(at.span(), &[Colour::WHITE]).with_sizes(&[2.0])];
    let mut picture = |exposure, glow| {
        let settings = RenderSettings { exposure, glow, ..plain() };
        gpu.draw(&layers, &Camera::new([0.0; 3], 512.0), &settings, Size::new(512, 256)).unwrap()
    };
    assert_eq!(picture(1.0, 0.5), picture(1.0, 0.0));
    assert_eq!(picture(1e3, 0.0).at(270, 128)[0], 0);
    let glowing = picture(1e3, 0.5);
    let around = [(270, 128), (241, 128), (256, 142), (256, 113)].map(|(x, y)| glowing.at(x, y)[0]);
    assert!(around.iter().all(|&level| level > 40 && level.abs_diff(around[0]) <= 1), "{around:?}");
}

#[test]
fn the_glow_adds_its_share_of_the_light_over_the_soft_threshold() {
    let at = positions(&[[0.0; 3]]);
    let layers = [Points::new(at.span(), &[Colour::WHITE]).with_sizes(&[12.0])];
    let (camera, size) = (Camera::new([0.0; 3], 384.0), Size::new(384, 256));
    let settings = RenderSettings { exposure: 1e3, glow: 0.5, tone: Tone::Exponential, ..plain() };
    let linear = |pixel: &[u16; 4]| {
        let coded = f64::from(pixel[0]) / 65535.0;
        let shown =
            if coded < 0.04045 { coded / 12.92 } else { ((coded + 0.055) / 1.055).powf(2.4) };
        -(1.0 - shown).ln()
    };
    let over = |pixel: &Colour| match f64::from(pixel.red) * 1e3 {
        ..0.07 => 0.0,
        light @ ..0.77 => (light - 0.07).powi(2) / 1.4,
        light => light - 0.42,
    };
    for mut gpu in every_path() {
        let light = gpu.measure(&layers, &camera, &settings, size).unwrap();
        let picture = gpu.draw_deep(&layers, &camera, &settings, size).unwrap();
        let added = picture.pixels().iter().map(linear).sum::<f64>() - 1e3;
        let bright: f64 = light.pixels().iter().map(over).sum();
        assert_relative_eq!(added, 0.5 * bright, max_relative = 0.01);
    }
}

#[test]
fn a_moving_star_does_not_twinkle() {
    let mut gpu = headless();
    let (camera, size) = (Camera::new([0.0; 3], 192.0), Size::new(192, 96));
    for exposure in [0.03, 3.0, 300.0] {
        let settings = RenderSettings { exposure, seeing: 0.0, ..RenderSettings::default() };
        let mut shown = |step: u32| {
            let at = positions(&[[0.125 * f64::from(step), 0.125 * f64::from(step), 0.0]]);
            let layers = [Points::new(at.span(), &[Colour::WHITE])];
            let picture = gpu.draw_deep(&layers, &camera, &settings, size).unwrap();
            picture.pixels().iter().map(|pixel| (f64::from(pixel[0]) / 65535.0).powf(2.2)).sum()
        };
        let totals: Vec<f64> = (0..32).map(&mut shown).collect();
        let mean = totals.iter().sum::<f64>() / 32.0;
        assert!(totals.iter().all(|total| (total / mean - 1.0).abs() < 0.05), "{totals:?}");
    }
}
