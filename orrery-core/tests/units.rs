//! Units and quantities against published constants.

use approx::assert_relative_eq;
use orrery_core::{Dimension, Quantity, Scale, UnitError, Units};
use proptest::{prelude::*, test_runner::RngSeed};

fn value(text: &str, units: Units, dimension: Dimension) -> Result<f64, UnitError> {
    text.parse::<Quantity>()?.in_units(&units, dimension)
}

fn table(json: &str) -> serde_json::Result<Units> {
    serde_json::from_str(json)
}

#[test]
fn g_has_its_published_value_in_each_system() {
    let gauss = table(r#"{"length": "au", "mass": "Msun", "time": "day"}"#).unwrap();
    let parsecs = table(r#"{"length": "pc", "mass": "Msun", "velocity": "km/s"}"#).unwrap();
    for (units, g) in [
        (Units::NBODY, 1.0),
        (Units::SI, 6.6743e-11),
        (Units::SOLAR, 39.476926421),
        (Units::GALACTIC, 43009.173),
        (Units::CLUSTER, 4.4985022e-3),
        (gauss, 0.01720209895_f64.powi(2)),
        (parsecs, 4.3009173e-3),
    ] {
        assert_relative_eq!(units.g(), g, max_relative = 2e-8);
    }
}

#[test]
fn quantities_convert_however_they_are_typed() {
    let density = Dimension { length: -3, mass: 1, time: 0 };
    for (text, dimension, expected) in [
        ("400 pc", Dimension::LENGTH, 0.4),
        (" 400PC ", Dimension::LENGTH, 0.4),
        ("kpc", Dimension::LENGTH, 1.0),
        ("1 Rearth", Dimension::LENGTH, 6378.1 / 3.08567758e16),
        ("1 R_jup", Dimension::LENGTH, 71492.0 / 3.08567758e16),
        ("-2.5", Dimension::LENGTH, -2.5),
        ("3 Gyr", Dimension::TIME, 3.0 / 0.97779222),
        ("3gyr", Dimension::TIME, 3.0 / 0.97779222),
        ("5E+10 M_sun", Dimension::MASS, 5.0),
        ("220 km / s", Dimension::VELOCITY, 220.0),
        ("220 km s-1", Dimension::VELOCITY, 220.0),
        ("1.02271217 pc/Myr", Dimension::VELOCITY, 1.0),
        ("0.1 Msun/pc^3", density, 0.01),
    ] {
        let found = value(text, Units::GALACTIC, dimension).unwrap();
        assert_relative_eq!(found, expected, epsilon = 0.0, max_relative = 1e-8);
    }
}

#[test]
fn bad_quantities_say_what_is_wrong() {
    for (text, units, advice) in [
        ("3 Gyr", Units::GALACTIC, "is a time, but a length is needed"),
        ("3 kpcs", Units::GALACTIC, "did you mean `kpc`"),
        ("1 Mearht", Units::GALACTIC, "`Rearth` for a length, or `Mearth` for a mass"),
        ("1 furlong", Units::GALACTIC, "a length takes m, cm, km, Rearth"),
        ("3 mpc", Units::GALACTIC, "did you mean `Mpc`"),
        ("3 kpc/", Units::GALACTIC, "unknown unit"),
        ("1,5 kpc", Units::GALACTIC, "decimal point"),
        ("1e999", Units::GALACTIC, "finite"),
        ("", Units::GALACTIC, "not a quantity"),
        ("3 kpc", Units::NBODY, "no physical scale"),
    ] {
        let message = value(text, units, Dimension::LENGTH).unwrap_err().to_string();
        assert!(message.contains(advice), "{text}: {message}");
    }
}

#[test]
fn bad_systems_are_refused() {
    for json in [
        r#""galactik""#,
        r#"{}"#,
        r#"{"length": "au", "mass": "kg"}"#,
        r#"{"length": 1, "mass": "kg", "time": "s"}"#,
        r#"{"length": "0 m", "mass": "kg", "time": "s"}"#,
        r#"{"length": "s", "mass": "kg", "time": "s"}"#,
        r#"{"G": -1}"#,
    ] {
        assert!(table(json).is_err(), "{json}");
    }
    assert!(Units::NBODY.factor_to(&Units::SI, Dimension::MASS).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn systems_survive_serialisation_to_the_bit(
        [length, mass, time] in [1e-3..1e22, 1e-3..1e42, 1e-3..1e17],
        g in proptest::option::of(1e-9..1e9),
    ) {
        let units = Units::new(Scale { length, mass, time }).unwrap();
        let units = g.map_or(units, |g| units.with_g(g).unwrap());
        prop_assert_eq!(table(&serde_json::to_string(&units).unwrap()).unwrap(), units);
    }

    #[test]
    fn whatever_parses_reads_back_from_its_text(text in "[-0-9.e]{0,5} ?[kmspcé☉/^ 1-3-]{0,6}") {
        if let Ok(quantity) = text.parse::<Quantity>() {
            prop_assert_eq!(quantity.to_string().parse(), Ok(quantity));
        }
    }
}

#[test]
fn angles_have_units_of_their_own() {
    let quantity = |text: &str| text.parse::<Quantity>().unwrap();
    for text in ["30", "30 deg", "30°", "1800 arcmin", "0.5235987755982988 rad"] {
        assert!((quantity(text).in_degrees().unwrap() - 30.0).abs() < 1e-12, "{text}");
    }
    assert!(quantity("30 kpc").in_degrees().is_err());
    assert!(quantity("30 deg").in_units(&Units::SI, Dimension::NONE).is_err());
    let rate = quantity("180 deg/Myr").in_units(&Units::CLUSTER, Dimension::RATE).unwrap();
    assert!((rate - std::f64::consts::PI).abs() < 1e-12);
}

#[test]
fn units_and_values_are_spelt_as_people_say_them() {
    let gadget =
        table(r#"{"length": "3.085678e21 cm", "mass": "1.989e43 g", "velocity": "1 km/s"}"#);
    let spelt = gadget.unwrap().to_string();
    assert!(spelt.starts_with("1 kpc, 1.0002") && spelt.contains("e10 Msun, 977.79"), "{spelt}");
    assert!(format!("{:#}", Units::SOLAR).starts_with("solar: 1 au, 1 Msun, 1 yr, 4.74047 km/s"));
    assert_eq!(Units::GALACTIC.spell(-0.52, Dimension::TIME, 4).unwrap(), "-508.5 Myr");
    assert_eq!(Units::NBODY.spell(1.0, Dimension::TIME, 4), None);
}
