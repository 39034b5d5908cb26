//! Files that other programs wrote, against the figures in the `answers.json` beside them.

use std::{env, fs, path::PathBuf};

use orrery_sim::{Species, constants::GRAVITATIONAL_CONSTANT, io};
use serde_json::Value;

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn each_file_gives_its_answers() {
    let folder = PathBuf::from(env::var_os("ORRERY_SNAPSHOTS").expect("ORRERY_SNAPSHOTS is set"));
    let answers: Value =
        serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap()).unwrap();
    for (name, answer) in answers.as_object().unwrap() {
        check(name, &io::Summary::of(folder.join(name)).unwrap(), answer);
    }
}

fn check(name: &str, summary: &io::Summary, answer: &Value) {
    let close = |found: f64, expected: &Value, scale: f64| {
        let expected = expected.as_f64().unwrap();
        assert!(
            (found - expected).abs() <= 1e-10 * scale.max(expected.abs()),
            "{name}: {found} for {expected}"
        );
    };
    assert_eq!(answer["count"], summary.count, "{name}");
    assert_eq!(answer["time"].as_f64(), summary.time, "{name}");
    assert_eq!(answer["cosmological"], summary.cosmological, "{name}");
    if answer["total_mass"].is_null() {
        close(summary.total_mass * GRAVITATIONAL_CONSTANT / 1e9, &answer["gm_km3_s2"], 0.0);
        assert_eq!(answer["epochs"], summary.epochs.unwrap(), "{name}");
    } else {
        close(summary.total_mass, &answer["total_mass"], 0.0);
    }
    close(summary.rms_radius, &answer["rms_radius"], 0.0);
    for axis in 0..3 {
        close(summary.centre_of_mass[axis], &answer["centre_of_mass"][axis], summary.rms_radius);
        close(
            summary.centre_of_mass_velocity[axis],
            &answer["centre_of_mass_velocity"][axis],
            1e-2,
        );
    }
    for (kind, count) in answer["counts_by_type"].as_object().unwrap() {
        let species = match kind.parse::<usize>() {
            Ok(index) => Species::ALL[index],
            Err(_) if kind == "all" => Species::default(),
            Err(_) => kind.parse().unwrap(),
        };
        assert_eq!(*count, summary.counts_by_species[&species], "{name}");
    }
}
