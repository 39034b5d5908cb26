//! The tone curve, the dither and the glow.

use approx::assert_relative_eq;
use orrery_viz::{Camera, Colour, Points, RenderSettings, Size};

use crate::{headless, plain, positions};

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
fn the_tone_curve_rises_without_clipping_and_keeps_hue() {
    let (settings, amber) = (RenderSettings::default(), Colour::new(1.0, 0.6, 0.2));
    let shown: Vec<_> = (-20..10).map(|octave| settings.tone(amber * 2f32.powi(octave))).collect();
    assert!(
        shown
            .windows(2)
            .all(|pair| pair[0].luminance() < pair[1].luminance() && pair[1].red <= 1.0)
    );
    for Colour { red, green, blue } in shown {
        assert_relative_eq!((green - blue) / (red - blue), 0.5, max_relative = 1e-4);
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
