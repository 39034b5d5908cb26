use approx::assert_relative_eq;
use nalgebra::Vector2;
use orrery_viz::{Camera, Colour, DepositPath, Headless, Image, Size, fields::Moment};

use super::{SQUARE, face_on, galaxy, measure, placed, ring, total};
use crate::with_compute;

const WHITE_STARS: [&str; 4] =
    ["core_colour=[1,1,1]", "disc_colour=[1,1,1]", "arm_colour=[1,1,1]", "outer_colour=[1,1,1]"];

fn white(settings: &[&str]) -> orrery_viz::fields::Sky {
    galaxy(&[&WHITE_STARS[..], settings].concat())
}

#[test]
fn the_bulge_has_the_light_of_its_profile_at_any_count_selection_and_size() {
    // Hernquist's sphere under a bell, by the midpoint rule. Only 98% of the sphere is sampled.
    let (scale, step) = (0.07, 1e-4);
    let shell = |r: f64| 2.0 * scale * r / (r + scale).powi(3) * (-r * r / 0.72).exp() * step;
    let expected =
        0.1 * (0..40_000).map(|it| shell((f64::from(it) + 0.5) * step)).sum::<f64>() / 0.98;

    let (sky, mut headless) = (white(&["bulge=1"]), with_compute());
    for (count, slots, side, width) in [
        (4096, 256, 64, 8.0),
        (50_001, 160, 64, 8.0),
        (400_000, 203, 300, 6.0),
        (400_000, 256, 16, 1e4),
    ] {
        let camera = Camera::new([0.0; 3], width);
        let moment = Moment { count: Some(count), slots, ..Moment::new(0.0, camera) };
        let light = total(&measure(&mut headless, &sky, moment, Size::new(side, side)));
        // A sixteenth of the tracers are the bulge's, and their light varies by a third: this is 3 sigma.
        let chance = (f64::from(count * slots / 256) / 16.0).sqrt().recip();
        assert_relative_eq!(light, expected, max_relative = chance);
    }
}

#[test]
fn no_selection_dims_a_population() {
    let mut headless = with_compute();
    for population in ["disc=1", "young=1", "nebulae=1", "veil=1", "halo=1", "bar=1"] {
        let sky = galaxy(&[population]);
        let [all, fewest] = [256, 160].map(|slots| {
            total(&measure(&mut headless, &sky, Moment { slots, ..face_on(0.0) }, SQUARE))
        });
        assert!(all > 0.0);
        assert_relative_eq!(fewest, all, max_relative = 0.06);
    }
}

#[test]
fn the_brightest_galaxy_in_one_pixel_does_not_overflow() {
    let sky =
        white(&["bulge=4", "disc=4", "young=4", "halo=4", "ring=2", "arm_width=0.15", "arms=8"]);
    let mut headless = with_compute();
    let [spread, dot] = [8.0, 1e5].map(|width| {
        total(&measure(&mut headless, &sky, Moment::new(0.0, Camera::new([0.0; 3], width)), SQUARE))
    });
    assert_relative_eq!(dot, spread, max_relative = 0.01);
}

#[test]
fn planes_hold_what_stamps_would() {
    let sky = white(&["count=60000", "bulge=1", "disc=1", "young=1"]);
    let [planes, stamps] = [DepositPath::Compute, DepositPath::Sprites]
        .map(|path| measure(&mut Headless::with_path(path).unwrap(), &sky, face_on(3.0), SQUARE));
    assert_relative_eq!(total(&planes), total(&stamps), max_relative = 0.01);
    for radius in [0.04, 0.2, 0.5, 0.9] {
        let light = |image| ring(image, radius).map(|(_, light)| light.green).sum::<f32>();
        assert_relative_eq!(light(&planes), light(&stamps), max_relative = 0.06);
    }
}

#[test]
fn dust_darkens_and_reddens_and_its_rim_gives_a_little_back() {
    let mut headless = with_compute();
    let [clear, dusty, rimmed] = [
        ["dust=0", "rim_colour=[0,0,0]"],
        ["dust=2", "rim_colour=[0,0,0]"],
        ["dust=2", "rim_colour=[0,0.3,0]"],
    ]
    .map(|[dust, rim]| {
        measure(&mut headless, &white(&["disc=1", dust, rim]), face_on(0.0), SQUARE)
    });
    for (index, clear) in clear.pixels().iter().enumerate() {
        let (dusty, rimmed) = (dusty.pixels()[index], rimmed.pixels()[index]);
        assert!(dusty.blue <= dusty.red * 1.0001 && dusty.red <= clear.red * 1.0001);
        assert!(rimmed.green >= dusty.green && rimmed.red == dusty.red);
    }
    assert!(total(&dusty) < 0.8 * total(&clear));
    assert!((1.005..1.1).contains(&(total(&rimmed) / total(&dusty))));
}

#[test]
fn a_tilted_disc_hides_the_bulge_on_its_near_side() {
    let camera = Camera { inclination: 75.0, ..Camera::new([0.0; 3], 1.0) };
    let sky = white(&["bulge=1", "bulge_radius=0.2", "dust=2"]);
    let image = measure(&mut with_compute(), &sky, Moment::new(0.0, camera), SQUARE);
    let side = |sign: f64| -> f32 {
        let strip =
            placed(&image, 1.0).filter(|(place, _)| (0.03..0.15).contains(&(sign * place.y)));
        strip.map(|(_, light)| light.green).sum()
    };
    assert!(side(-1.0) < 0.6 * side(1.0));
}

#[test]
fn the_lens_makes_the_two_images_of_a_point_mass() {
    let (sky, mut headless) =
        (white(&["bulge=1", "bulge_radius=0.02", "lens=0.2"]), with_compute());
    let far = Moment::new(0.0, Camera::new([0.0; 3], 100.0));
    let unlensed = total(&measure(&mut headless, &sky, far, SQUARE));
    let image = measure(&mut headless, &sky, Moment { pointer: Some([0.1, 0.0]), ..far }, SQUARE);
    let side = |image: &Image<Colour>, is_beyond: bool| {
        let pixels = placed(image, 1.0).filter(|(place, _)| (place.x > 0.1) == is_beyond);
        pixels.fold((Vector2::zeros(), 0.0), |(moment, sum), (place, light)| {
            (moment + place * f64::from(light.green), sum + f64::from(light.green))
        })
    };
    for is_beyond in [false, true] {
        let (moment, light) = side(&image, is_beyond);
        let angle = moment.x / light - 0.1;
        // The lens equation, and the inverse of its Jacobian.
        assert_relative_eq!(angle - 0.04 / angle, -0.1, epsilon = 1e-3);
        let magnification = (1.0 - (0.2 / angle).powi(4)).abs().recip();
        assert_relative_eq!(light / unlensed, magnification, max_relative = 0.03);
    }
}
