use orrery_viz::{
    Camera, Colour, Image,
    fields::{Atlas, Moment, Sky},
};

use super::{DARK, SQUARE, harmonic, measure, ring};
use crate::with_compute;

fn colour_at(image: &Image<Colour>, radius: f64) -> [f32; 3] {
    [0, 1, 2].map(|channel| ring(image, radius).map(|(_, light)| light.channels()[channel]).sum())
}

/// The channels, from the strongest.
fn hue(colour: [f32; 3]) -> String {
    let mut channels: Vec<_> = colour.into_iter().zip("rgb".chars()).collect();
    channels.sort_by(|a, b| b.0.total_cmp(&a.0));
    channels.iter().map(|channel| channel.1).collect()
}

#[test]
fn each_study_has_its_arms_and_its_colours() {
    let mut headless = with_compute();
    // The arms; how the hue ends at the core and at the rim. Turquoise lacks red, and violet green.
    let expected =
        [(4, "rgb", "bgr"), (2, "", "bgr"), (3, "rgb", "brg"), (5, "rgb", "r"), (2, "rgb", "brg")];
    for (name, (arms, core, rim)) in Atlas::STUDIES.into_iter().zip(expected) {
        let sky = Sky::open(name, &["count=300000", "radius=1", "sky=0"]).unwrap();
        let image =
            measure(&mut headless, &sky, Moment::new(0.0, Camera::new([0.0; 3], 3.0)), SQUARE);
        let power = |order| -> f64 {
            [0.5, 0.6, 0.7].map(|radius| harmonic(&image, radius, order).norm_sqr()).iter().sum()
        };
        let strongest = (2..=8).max_by(|&a, &b| power(a).total_cmp(&power(b)));
        assert_eq!(strongest, Some(arms), "{name}");
        assert!(hue(colour_at(&image, 0.05)).ends_with(core), "{name}");
        assert!(hue(colour_at(&image, 1.15)).ends_with(rim), "{name}");
    }
}

#[test]
fn a_faulty_study_is_refused_by_its_key() {
    for (sound, faulty, named) in [
        ("dust = 0", "arms = 0", "`arms`"),
        ("dust = 0", "arms = 2.5", "`arms`"),
        ("dust = 0", "pitch = 90", "from 5 to 45"),
        ("dust = 0", "pitch = nan", "`pitch`"),
        ("dust = 0", "pich = 20", "did you mean `pitch`"),
        ("dust = 0", "arm_colour = [1, 0]", "`arm_colour`"),
        ("dust = 0", "quality = 'best'", "`quality`"),
        ("dust = 0", "dust = ", "line 12"),
        ("radius = 1", "radius = -1", "`radius`"),
        ("count = 200_000", "count = 4294967296", "`count`"),
        ("count = 200_000", "count = 100", "from 4096"),
        ("look.exposure = 1", "look.exposure = 0", "`look.exposure`"),
        ("look.exposure = 1", "look.exposure = 1\nlook.glow = -1", "glow"),
        ("camera.width = 3", "camera.width = 0", "width"),
        ("camera.width = 3", "camera.width = 3\ncamera.roll = inf", "`camera`"),
        ("camera.width = 3", "camera.width = 3\ncamera.tilt = 3", "tilt"),
        ("camera.width = 3", "", "camera"),
    ] {
        let error = Atlas::from_toml(&DARK.replace(sound, faulty)).unwrap_err().to_string();
        assert!(error.contains(named), "{faulty}: {error}");
    }
}

#[test]
fn a_study_saved_on_windows_is_the_same() {
    let values = |text: &str| {
        Sky::new("own", Atlas::from_toml(text).unwrap(), &[]).unwrap().values().clone()
    };
    assert_eq!(values(&format!("\u{feff}{}\r\n", DARK.replace('\n', "\r\n"))), values(DARK));
}

#[test]
fn a_quality_caps_the_selection_above_one_floor() {
    for (quality, cap) in [("low", 160), ("medium", 192), ("high", 224), ("full", 256)] {
        let sky = Sky::open("dragonwake", &[&format!("quality={quality}")]).unwrap();
        assert_eq!(sky.field().manner(sky.values()).slots, 160..=cap);
    }
}
