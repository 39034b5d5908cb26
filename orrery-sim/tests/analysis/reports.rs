//! What `info --measure` and `plot` make of runs of several things.

use approx::assert_relative_eq;
use serde_json::Value;

use crate::shell::Shell;

/// The measurements of the start of `scene`, whose run is left in the folder `run`.
fn measured(shell: &Shell, scene: &str) -> Value {
    shell.write("scene.toml", scene);
    shell.ok("orrery run scene.toml --out run --force --set time.end=0");
    shell.json("orrery info run --measure")
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("nothing is named {name}"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_part_is_bound_by_its_own_system_and_goes_by_its_name() {
    let shell = Shell::new();
    let info = measured(
        &shell,
        "bodies = [
            { name = 'Host', model = 'galaxy', count = 2000, disc = { mass = 1, radius = 1 }, halo = { mass = 30, radius = 5 } },
            { name = 'Puff', model = 'uniform', count = 200, mass = 0.01, radius = 0.3, virial_ratio = 30, position = [12, 0, 0] },
            { name = 'Shot', model = 'plummer', count = 200, mass = 0.1, radius = 0.2, position = [0, 40, 0], velocity = [9, 0, 0] },
        ]",
    );
    let share = |name| {
        let part = named(&info["parts"], name);
        number(&part["bound_mass"]) / number(&part["mass"])
    };
    assert!(share("disc") > 0.99 && share("stars of Shot") > 0.95 && share("stars of Puff") < 0.05);
    assert_relative_eq!(share("all"), 31.01 / 31.11, max_relative = 0.01);
    shell.ok("orrery plot run --out s.svg");
    assert!(shell.read("s.svg").contains(">stars of Puff<"));
}

#[test]
fn a_disc_in_a_field_gets_the_fields_rotation_curve_and_no_bound_mass() {
    let shell = Shell::new();
    let scene = "units = 'galactic'\nfields = [{ model = 'logarithmic', speed = 200 }]\n\
                 bodies = [{ model = 'galaxy', count = 500, disc = { mass = 1e-3, radius = 3 } }]";
    assert!(measured(&shell, scene)["parts"][0]["bound_mass"].is_null());
    shell.ok("orrery plot run --out s.csv");
    let table = shell.read("s.csv");
    let column = table.split(',').position(|name| name.starts_with("circular_speed")).unwrap();
    let row = table.lines().rfind(|line| line.starts_with("rotation curve")).unwrap();
    assert_relative_eq!(
        row.split(',').nth(column).unwrap().parse::<f64>().unwrap(),
        200.0,
        epsilon = 0.1
    );
}

#[test]
fn binaries_do_not_heat_a_cluster() {
    let shell = Shell::new();
    let [single, paired] = [0.0, 0.5].map(|fraction| {
        let scene = format!(
            "bodies = [{{ model = 'cluster', count = 1500, binary_fraction = {fraction} }}]"
        );
        let info = measured(&shell, &scene);
        let shells = info["parts"][0]["shells"].as_array().unwrap();
        let sum = |power| -> f64 {
            shells
                .iter()
                .map(|it| number(&it["count"]) * number(&it["radial_dispersion"]).powi(power))
                .sum()
        };
        (sum(2) / sum(0)).sqrt()
    });
    // In Hénon units the mean square speed is a half.
    assert_relative_eq!([single, paired][..], [6f64.powf(-0.5); 2][..], max_relative = 0.07);
}

#[test]
fn a_moon_orbits_its_planet_and_a_planet_both_stars() {
    let shell = Shell::new();
    let info = measured(
        &shell,
        "units = 'solar'\nbodies = [
            { name = 'A', mass = 1 },
            { name = 'B', mass = 0.3, orbit = { a = 0.1 } },
            { name = 'Planet', mass = 1e-3, orbit = { a = 2, e = 0.1 } },
            { name = 'Moon', mass = 0, around = 'Planet', orbit = { a = 0.01, e = 0.2 } },
        ]",
    );
    for (name, primary, axis) in
        [("B", "A", 0.1), ("Planet", "A + B", 2.0), ("Moon", "Planet", 0.01)]
    {
        let orbit = named(&info["orbits"], name);
        assert_eq!(orbit["primary"], primary);
        assert_relative_eq!(number(&orbit["semi_major_axis"]), axis, max_relative = 1e-9);
    }
    shell.ok("orrery plot run --out s.svg");
    assert!(shell.read("s.svg").contains(">Moon, about Planet<"));
}

#[test]
fn a_sheet_passes_over_damaged_and_missing_outputs_and_names_them() {
    let shell = Shell::new();
    shell.ok(
        "orrery run plummer --out run --set count=100 --set time.end=0.5 --set output.every=0.1",
    );
    for number in [0, 3, 5] {
        shell.write(&format!("run/snapshot_000{number}.hdf5"), b"\x89HDF\r\n\x1a\n");
    }
    std::fs::remove_file(shell.path("run/snapshot_0002.hdf5")).unwrap();
    let notices = shell.json("orrery plot run --out s.csv")["notices"].to_string();
    for words in ["0000.hdf5", "0003.hdf5", "0005.hdf5", "1 output is missing, from number 2"] {
        assert!(notices.contains(words), "{notices}");
    }
    assert_eq!(shell.read("s.csv").lines().filter(|line| line.starts_with("radii")).count(), 2);
    assert_eq!(shell.json("orrery info run --measure")["time"], 0.4);
}
