//! Files that other programs wrote, against the figures in the `answers.json` beside them.

use std::{env, fs, path::PathBuf};

use orrery_sim::{Species, io};
use serde_json::Value;

use crate::support::assert_refused;

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn each_file_gives_its_answers() {
    let folder = PathBuf::from(env::var_os("ORRERY_SNAPSHOTS").expect("ORRERY_SNAPSHOTS is set"));
    let answers: Value =
        serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap()).unwrap();
    for (name, answer) in answers.as_object().unwrap() {
        let summary = io::Summary::of(folder.join(name));
        if name.ends_with(".nemo") {
            assert_refused(summary, &["NEMO"]);
        } else if name.starts_with("horizons") {
            assert_refused(summary, &["Horizons"]);
        } else {
            check(name, &summary.unwrap(), answer);
        }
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
    close(summary.total_mass, &answer["total_mass"], 0.0);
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
