use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Dimension, Units, Vector3,
    external::{Circling, ExternalField, FieldError, Growth, Potential},
    scene::{Scene, SceneError},
};
use proptest::prelude::*;

const BAR: Potential = Potential::Logarithmic { speed: 1.2, radius: 0.3, axis_ratios: [0.8, 0.9] };
const ALL: [Potential; 8] = [
    Potential::PointMass { mass: 2.0 },
    Potential::Plummer { mass: 2.0, radius: 0.5 },
    Potential::Hernquist { mass: 2.0, radius: 0.5 },
    Potential::Nfw { mass: 2.0, radius: 5.0 },
    Potential::MiyamotoNagai { mass: 2.0, radius: 1.0, height: 0.3 },
    Potential::Logarithmic { speed: 1.2, radius: 0.0, axis_ratios: [1.0, 0.9] },
    BAR,
    Potential::MilkyWay { kiloparsec: 0.6, solar_mass: 1e-10 },
];

#[test]
fn the_milky_way_has_its_published_speeds_in_any_units() {
    let speeds = [140.46, 187.00, 222.70, 220.0, 202.79, 176.06, 155.38];
    for units in [Units::GALACTIC, Units::CLUSTER, Units::SOLAR, Units::SI] {
        let factor = |dimension| Units::GALACTIC.factor_to(&units, dimension).unwrap();
        let galaxy = Potential::milky_way(&units).unwrap();
        for (radius, speed) in [1.0, 2.0, 4.0, 8.0, 16.0, 50.0, 100.0].into_iter().zip(speeds) {
            let found = galaxy.circular_speed(units.g(), radius * factor(Dimension::LENGTH));
            assert_abs_diff_eq!(found / factor(Dimension::VELOCITY), speed, epsilon = 0.006);
        }
    }
    assert_eq!(Potential::milky_way(&Units::NBODY), Err(FieldError::NoScale));
}

#[test]
fn each_potential_has_the_density_that_its_name_promises() {
    let x = Vector3::new(0.6f64, -0.3, 0.2);
    let r = x.norm();
    let thick = x.z.hypot(0.3);
    let (planar, wide) = (x.xy().norm_squared(), (1.0 + thick).powi(2));
    let disc = (planar + (1.0 + 3.0 * thick) * wide) / (planar + wide).powf(2.5) / thick.powi(3);
    let densities = [
        0.0,
        3.0 * 2.0 * 0.25 / (4.0 * PI) * (r * r + 0.25).powf(-2.5),
        2.0 * 0.5 / (TAU * r * (r + 0.5).powi(3)),
        2.0 / (4.0 * PI * r * (r + 5.0).powi(2)),
        2.0 * 0.09 / (4.0 * PI) * disc,
    ];
    for (potential, density) in ALL.iter().zip(densities) {
        let slope = |axis| {
            let step = Vector3::ith(axis, 1e-5);
            (potential.at(3.0, x + step).0 - potential.at(3.0, x - step).0)[axis] / 2e-5
        };
        let divergence: f64 = (0..3).map(slope).sum();
        assert_abs_diff_eq!(-divergence / (4.0 * PI * 3.0), density, epsilon = 1e-8);
        assert_abs_diff_eq!(potential.at(3.0, x * 1e15).1, 0.0, epsilon = 1e-12);
    }
    assert_relative_eq!(BAR.circular_speed(3.0, 0.4), 1.2 * 0.8, max_relative = 1e-15);
    let halo = Potential::nfw_within(7.0, 2.0, 10.0).unwrap();
    assert_relative_eq!(halo.circular_speed(1.0, 20.0).powi(2), 7.0 / 20.0, max_relative = 1e-15);
}

#[test]
fn cusps_are_exact_down_to_their_tips() {
    let halo = Potential::Nfw { mass: 1.0, radius: 1.0 };
    let pull = |r: f64| -halo.at(1.0, Vector3::x() * r).0.x;
    for r in [1e-6, 1e-12, 1e-100] {
        assert_relative_eq!(pull(r), 0.5 - 2.0 * r / 3.0 + 0.75 * r * r, max_relative = 1e-15);
    }
    assert_relative_eq!(pull(0.5), pull(0.5f64.next_up()), max_relative = 2e-15);
    for potential in [ALL[2], ALL[3], ALL[7]] {
        let (pull, depth) = potential.at(1.0, Vector3::zeros());
        assert_eq!(pull, Vector3::zeros());
        assert_relative_eq!(depth, potential.at(1.0, Vector3::x() * 1e-80).1, max_relative = 1e-14);
    }
}

#[test]
fn a_field_goes_where_it_is_sent() {
    let potential =
        |field: &ExternalField, time, x: [f64; 3]| field.at(1.0, time, x.into()).potential;
    let own = |x: [f64; 3]| BAR.at(1.0, x.into()).1;
    let bar = ExternalField::new(BAR);
    let turning = ExternalField { pattern_speed: PI / 8.0, angle: PI / 8.0, ..bar.clone() };
    assert_relative_eq!(potential(&turning, 1.0, [1.0, 1.0, 0.0]), own([2f64.sqrt(), 0.0, 0.0]));
    let tilted = ExternalField { axis: [5.0, 0.0, 0.0], ..bar.clone() };
    assert_relative_eq!(potential(&tilted, 0.0, [3.0, 2.0, -1.0]), own([1.0, 2.0, 3.0]));
    let flipped = ExternalField { axis: [0.0, 0.0, -1.0], ..turning };
    assert_relative_eq!(potential(&flipped, 1.0, [1.0, -1.0, 0.0]), own([2f64.sqrt(), 0.0, 0.0]));

    let orbit = Some(Circling { centre: [1.0, 0.0, 0.0], axis: [0.0, 0.0, 2.0], period: 4.0 });
    let circling = ExternalField { position: [3.0, 0.0, 5.0], orbit, ..bar.clone() };
    let (position, velocity) = circling.centre_at(1.0);
    assert_abs_diff_eq!(position, Vector3::new(1.0, 2.0, 5.0), epsilon = 1e-15);
    assert_abs_diff_eq!(velocity, Vector3::new(-PI, 0.0, 0.0), epsilon = 1e-15);

    let growth = Some(Growth { start: 1.0, end: 3.0, from: 0.5, to: 2.5 });
    let growing = ExternalField { growth, ..bar.clone() };
    let strengths = [-9.0, 2.0, 9.0].map(|time| potential(&growing, time, [1.0; 3]));
    assert_eq!(strengths, [0.5, 1.5, 2.5].map(|strength| strength * own([1.0; 3])));
    assert!(bar.is_steady() && ![flipped, circling, growing].iter().any(ExternalField::is_steady));
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn the_force_and_the_rate_are_the_slopes_of_the_potential(
        potential in prop::sample::select(&ALL),
        [position, velocity, centre, axis, orbit_axis, x] in prop::array::uniform6([-2.0..2.0, -2.0..2.0, -2.0..2.0]),
        [angle, pattern_speed, time] in [-2.0..2.0, -2.0..2.0, -2.0..2.0],
    ) {
        let orbit = Some(Circling { centre, axis: orbit_axis, period: -7.0 });
        let growth = Some(Growth { start: -1.5, end: 1.0, from: 0.2, to: 1.0 });
        let field = ExternalField { potential, position, velocity, orbit, axis, angle, pattern_speed, growth };
        prop_assert_eq!(field.validate(), Ok(()));
        let (x, step) = (Vector3::from(x), 1e-6);
        let sample = field.at(0.7, time, x);
        let slope = |dt: f64, dx: Vector3<f64>| {
            let at = |sign: f64| field.at(0.7, time + sign * dt, x + sign * dx).potential;
            (at(1.0) - at(-1.0)) / (2.0 * step)
        };
        let gradient = Vector3::from_fn(|axis, _| slope(0.0, Vector3::ith(axis, step)));
        assert_abs_diff_eq!(sample.acceleration, -gradient, epsilon = 1e-7);
        assert_abs_diff_eq!(sample.potential_rate, slope(step, Vector3::zeros()), epsilon = 1e-7);
        let stored = rmp_serde::to_vec(&field).unwrap();
        prop_assert_eq!(rmp_serde::from_slice::<ExternalField>(&stored).unwrap(), field);
    }
}

fn fields_of(text: &str, units: Units) -> Result<Vec<ExternalField>, SceneError> {
    Scene::from_table(text.parse().unwrap())?.external_fields(&units)
}

#[test]
fn the_manuals_scene_gives_its_fields_and_survives_being_written() {
    let page = include_str!("../../../docs/fields.md");
    let text = page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    let fields = fields_of(text, Units::GALACTIC).unwrap();
    assert_eq!(fields[1].potential, Potential::Hernquist { mass: 10.0, radius: 10.0 });
    assert_relative_eq!(fields[1].orbit.unwrap().period, 1.7 / 0.97779222, max_relative = 1e-8);
    assert_relative_eq!(fields[2].pattern_speed, 40.0, max_relative = 1e-15);
    assert_relative_eq!(fields[2].angle, 25.0 * PI / 180.0);
    let written = Scene::from_table(text.parse().unwrap()).unwrap().to_toml().unwrap();
    assert_eq!(fields_of(&written, Units::GALACTIC).unwrap(), fields);
}

#[test]
fn a_faulty_table_is_refused_at_its_key() {
    let ball = "model = 'plummer', mass = 1, radius = 1";
    for (keys, key, words) in [
        ("mass = 1".to_owned(), "model", "needs this key"),
        ("model = 'milky_way'".to_owned(), "model", "did you mean `milky-way`"),
        ("model = 'Milky-Way'".to_owned(), "model", "physical size"),
        ("model = 'nfw', mass = 1".to_owned(), "radius", "needs this key"),
        ("model = 'point-mass', mass = -1".to_owned(), "mass", "above zero"),
        ("model = 'point-mass', mass = '1 kpc'".to_owned(), "mass", "a mass is needed"),
        ("model = 'logarithmic', speed = 1, axis_ratios = [1]".to_owned(), "axis_ratios", "give 2"),
        (format!("{ball}, height = 1"), "height", "it has mass, radius"),
        (format!("{ball}, positon = [1, 0, 0]"), "positon", "`position`"),
        (format!("{ball}, pattern_speed = '4 km/s'"), "pattern_speed", "km/s/kpc"),
        (format!("{ball}, pattern_speed = 4"), "pattern_speed", "round"),
        (format!("{ball}, axis = [0, 0, 0]"), "axis", "a direction"),
        (format!("{ball}, axis = [1, 0, 0]"), "axis", "spherical"),
        (format!("{ball}, orbit = {{ period = 1 }}"), "orbit", "would not move"),
        (format!("{ball}, growth = 1"), "growth", "such as { end ="),
        (format!("{ball}, growth = {{ start = 2, end = 1 }}"), "growth.end", "after the start"),
    ] {
        let text = format!("fields = [{{ {keys} }}]");
        let message = fields_of(&text, Units::NBODY).unwrap_err().to_string();
        assert!(message.starts_with(&format!("`fields.0.{key}`")), "{message}");
        assert!(message.contains(words), "{message}");
    }
}
