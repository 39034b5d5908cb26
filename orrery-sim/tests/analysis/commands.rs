//! `orrery info --measure` and `orrery plot`, as people use them.

use std::{collections::BTreeMap, fs};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orrery_sim::{
    Bodies, Units, Vector3,
    io::{self, Header},
};

use crate::{
    built::{Dice, PLUMMER_RADIUS, joined, moved},
    shell::{Shell, with_real_snapshots},
};

const HEADINGS: &str = "name,mass,x,y,z,vx,vy,vz\n";
/// Masses 1 and 0.001, with a = 1 and e = 0.5 where G = 1.
const PAIR: &str = "Sun,1,0,0,0,0,0,0\nComet,0.001,0.5,0,0,0,1.7329166165744962,0\n";

fn save(shell: &Shell, name: &str, units: Units, bodies: &Bodies) {
    io::write(shell.path(name), &Header::new(0.0, units), bodies).unwrap();
}

/// The rows of one `table` in a sheet's CSV file.
fn rows(shell: &Shell, name: &str, table: &str) -> Vec<BTreeMap<String, String>> {
    let all = csv::Reader::from_path(shell.path(name)).unwrap().into_deserialize();
    let all = all.map(Result::<BTreeMap<String, String>, _>::unwrap);
    all.filter(|row| row["table"] == table).collect()
}

fn number(row: &BTreeMap<String, String>, heading: &str) -> f64 {
    row[heading].parse().unwrap()
}

#[test]
fn the_examples_in_the_manual_work() {
    let shell = Shell::new();
    let blocks = include_str!("../../../docs/analysis.md").split("```").skip(1).step_by(2);
    let lines =
        Vec::from_iter(blocks.filter_map(|block| block.strip_prefix("sh\n")).flat_map(str::lines));
    assert!(!lines.is_empty());
    lines.into_iter().for_each(|line| drop(shell.ok(line)));
}

#[test]
fn info_measures_only_when_asked() {
    let (shell, mut dice) = (Shell::new(), Dice::new(1));
    let bodies =
        joined([dice.disc(4000, 0.0), moved(dice.plummer(4000), [50.0, 0.0, 0.0], [0.0; 3])]);
    save(&shell, "two.hdf5", Units::GALACTIC, &bodies);
    assert!(shell.json("orrery info two.hdf5").get("parts").is_none());
    let info = shell.json("orrery info two.hdf5 --measure --link '900 pc'");
    let value = |pointer| info.pointer(pointer).unwrap().as_f64().unwrap();
    assert_eq!((value("/count"), info["parts"][2]["name"].as_str()), (8000.0, Some("stars")));
    assert_relative_eq!(value("/parts/2/lagrangian_radii/2"), 0.7686, max_relative = 0.02);
    assert_relative_eq!(value("/parts/1/disc/half_mass_radius"), 1.678, max_relative = 0.05);
    assert_relative_eq!(value("/parts/0/bound_mass"), 2.0, max_relative = 1e-9);
    assert_relative_eq!(value("/friends_of_friends/linking_length"), 0.9, max_relative = 1e-9);
    assert!(shell.ok("orrery info two.hdf5 --measure").contains("2 groups"));
    shell.refuses("orrery info two.hdf5 --measure --link 0", "above zero");
    shell.refuses("orrery info two.hdf5 --measure --link '1 Gyr'", "a length is needed");
    shell.refuses("orrery info two.hdf5 --measure --set units=si", "states its units");
}

#[test]
fn elements_need_units_and_never_guess_them() {
    let shell = Shell::new();
    shell.write("pair.csv", [HEADINGS, PAIR].concat());
    assert_eq!(shell.json("orrery info pair.csv --measure")["orbits"], serde_json::json!([]));
    let info = shell.json("orrery info pair.csv --measure --set units=nbody");
    assert_eq!(info["orbits"][0]["name"], "Comet");
    assert_abs_diff_eq!(info["orbits"][0]["eccentricity"].as_f64().unwrap(), 0.5, epsilon = 1e-12);
}

#[test]
fn a_run_of_few_bodies_gives_its_elements_at_every_output() {
    let shell = Shell::new();
    shell.write("pair.csv", [HEADINGS, PAIR].concat());
    let settings =
        "--set units=nbody --set time.end=5 --set time.step=1e-3 --set output.every=0.01";
    shell.ok(&format!("orrery run pair.csv --out run {settings} --set output.trajectory=true"));
    shell.ok("orrery plot run --out run.csv --out run.svg");
    let comet = Vec::from_iter(
        rows(&shell, "run.csv", "orbits").into_iter().filter(|row| row["of"] == "Comet"),
    );
    assert_eq!(comet.len(), 501);
    for row in &comet {
        let mean_anomaly = (number(row, "time") * 1.001f64.sqrt()).to_degrees();
        assert_abs_diff_eq!(
            number(row, "mean_anomaly [deg]").rem_euclid(360.0),
            mean_anomaly,
            epsilon = 0.01
        );
        assert_abs_diff_eq!(number(row, "semi_major_axis"), 1.0, epsilon = 1e-4);
    }
    assert!(!rows(&shell, "run.csv", "conservation").is_empty());
    for words in [">Orbits<", ">Eccentricity<", ">Energy error<", ">relative to Sun<"] {
        assert!(shell.read("run.svg").contains(words), "{words}");
    }
}

#[test]
fn a_sheet_is_in_round_units_and_the_same_on_any_threads() {
    let shell = Shell::new();
    let mut bodies = Dice::new(2).plummer(1000);
    bodies.softenings_mut().fill(0.1);
    bodies.velocities_mut().par_update(|_, velocity| velocity * Units::GALACTIC.g().sqrt());
    save(&shell, "ball.hdf5", Units::GALACTIC, &bodies);
    shell.ok("orrery run ball.hdf5 --out run --set 'time.end=20 Myr' --set 'output.every=10 Myr'");
    shell.ok("orrery plot run --out a.csv --out a.png --out a.svg --threads 1");
    shell.ok("orrery plot run --out b.png --threads 3");
    assert!(fs::read(shell.path("a.png")).unwrap() == fs::read(shell.path("b.png")).unwrap());
    let radii = rows(&shell, "a.csv", "radii");
    assert_relative_eq!(number(&radii[2], "time [Myr]"), 20.0, max_relative = 1e-12);
    assert_relative_eq!(number(&radii[0], "r50 [kpc]"), 0.7686, max_relative = 0.05);
    let bound = number(&rows(&shell, "a.csv", "bound mass")[0], "bound_mass [Msun]");
    assert_relative_eq!(bound, 1e10, max_relative = 0.05);
    assert!(shell.read("a.svg").contains("[M☉/kpc³]"));

    let file = std::io::BufReader::new(fs::File::open(shell.path("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let row = reader.next_frame(&mut pixels).unwrap().line_size;
    let is_inked = |rows: &[u8]| rows.iter().any(|&value| value < 64);
    assert!(!is_inked(&pixels[..30 * row]) && is_inked(&pixels[50 * row..80 * row]), "no title");
}

#[test]
fn names_stay_text() {
    let shell = Shell::new();
    let table = PAIR.replace("Sun", "<b>R&D</b>").replace("Comet", "\"=SUM(A1,A2)\u{1b}\"");
    shell.write("a&b.csv", [HEADINGS, &table].concat());
    shell.ok("orrery plot 'a&b.csv' --set units=nbody --out s.svg --out s.csv --out s.png");
    let svg = shell.read("s.svg");
    assert!(svg.contains(">&lt;b&gt;R&amp;D&lt;/b&gt;<") && svg.contains(">a&amp;b.csv<"));
    assert!(!svg.contains("<b>") && !svg.contains('\u{1b}'));
    assert!(rows(&shell, "s.csv", "orbits")[1]["of"].starts_with("'=SUM(A1,A2)"));
    assert!(!shell.ok("orrery info 'a&b.csv' --measure --set units=nbody").contains('\u{1b}'));
}

#[test]
fn only_an_earlier_sheet_is_replaced_unasked_and_an_input_never() {
    let shell = Shell::new();
    shell.write("pair.csv", [HEADINGS, PAIR].concat());
    shell.ok(
        "orrery run pair.csv --out run --set units=nbody --set time.end=0.1 --set output.every=0.1",
    );
    for _ in 0..2 {
        shell.ok("orrery plot pair.csv --out s.png --out s.SVG --out s.csv");
    }
    shell.write("photo.png", "precious");
    shell.refuses("orrery plot pair.csv --out new.svg --out photo.png", "--force");
    assert!(shell.read("photo.png") == "precious" && !shell.path("new.svg").exists());
    shell.ok("orrery plot pair.csv --out photo.png --force");
    shell.refuses("orrery plot pair.csv --out ./pair.csv --force", "replace the input");
    shell.refuses("orrery plot run --out run/diagnostics.csv --force", "replace the input");
    shell.refuses("orrery plot run --out s.pdf", ".png, .svg or .csv");
    shell.refuses("orrery plot run --out nowhere/s.png", "folder does not exist");
    shell.refuses("orrery plot missing.hdf5 --out s.png", "check the path");
    shell.refuses("orrery plot run --out s.png --set time.end=1", "no setting but `units`");
}

#[test]
fn long_runs_of_planets_are_told_of_the_quicker_integrator_and_of_sparse_outputs() {
    let shell = Shell::new();
    let page = include_str!("../../../docs/tutorials/planets.md");
    shell.write("giants.toml", page.split("```").find_map(|it| it.strip_prefix("toml")).unwrap());
    // The cycle of Jupiter and Saturn takes 54,000 years.
    for (every, is_sparse) in [(2_000, false), (20_000, true)] {
        shell.ok(&format!(
            "orrery run giants.toml --out run --force --set output.every={every} --set time.end={}",
            50 * every
        ));
        let notices = shell.json("orrery plot run --out s.svg")["notices"].to_string();
        assert_eq!(notices.contains("output.every"), is_sparse, "{notices}");
    }
    // A bound that no run can keep stops this one at its first row.
    let exact = "--set time.integrator=auto --set time.max_energy_error=1e-30";
    let told =
        shell.command(&format!("orrery run giants.toml --out exact {exact}")).output().unwrap();
    assert!(String::from_utf8_lossy(&told.stderr).contains("time.integrator=wisdom-holman"));
}

#[test]
fn a_sheet_keeps_the_panels_that_are_asked_for() {
    let shell = Shell::new();
    save(&shell, "ball.hdf5", Units::NBODY, &Dice::new(3).plummer(500));
    shell.ok("orrery plot ball.hdf5 --out s.svg --panel SHAPE --panel dispersion");
    let svg = shell.read("s.svg");
    let [shape, dispersion] = [">Shape<", ">Velocity dispersion<"].map(|it| svg.find(it).unwrap());
    assert!(shape < dispersion && !svg.contains(">Density<") && !svg.contains("<image"));
    shell.refuses("orrery plot ball.hdf5 --out s.svg --panel bar", "Density; Cumulative profile");
    shell.refuses("orrery plot ball.hdf5 --out s.svg --panel bar", "from: All bodies; Density");
    shell.ok("orrery run cluster --out run --set count=100 --set time.end=0.01");
    let sheet = shell.json("orrery plot run --out s.svg --panel core --panel segregation");
    assert!(sheet["notices"].to_string().contains("`segregation` is left out"));
    assert!(shell.read("s.svg").contains(">Core radius<"));
    shell.ok("orrery plot ball.hdf5 --out s.svg --panel densities --panel shapes");
    assert!([">Density<", ">Shape<"].iter().all(|title| shell.read("s.svg").contains(title)));
}

#[test]
fn stars_are_measured_together_once_their_galaxies_share_a_centre() {
    let (shell, mut dice) = (Shell::new(), Dice::new(4));
    for (distance, is_merged) in [(0.0, true), (20.0, false)] {
        let other = moved(dice.plummer(2000), [distance, 0.0, 0.0], [0.0; 3]);
        let mut pair = joined([dice.plummer(2000), other]);
        pair.softenings_mut().fill(0.05);
        save(&shell, "pair.hdf5", Units::NBODY, &pair);
        let info = shell.json("orrery info pair.hdf5 --measure");
        let last = info["parts"].as_array().unwrap().last().unwrap();
        let radius = last["projection"]["effective_radius"].as_f64();
        assert_eq!(radius.is_some_and(|it| (it / PLUMMER_RADIUS - 1.0).abs() < 0.02), is_merged);
        shell.ok("orrery plot pair.hdf5 --out s.svg");
        assert_eq!(shell.read("s.svg").contains("All stars: shape"), is_merged);
    }
}

#[test]
fn a_clusters_sheet_has_the_binding_energy_of_its_hardest_binary() {
    let shell = Shell::new();
    let cluster =
        "--set count=100 --set bodies.0.binary_fraction=0.1 --set bodies.0.binary_separation=1e-4";
    shell.ok(&format!("orrery run cluster --out run {cluster} --set time.end=0.01"));
    shell.ok("orrery plot run --out s.csv");
    // G m² / 2a, against two thirds of the kinetic energy of 1/4 that 91 systems share.
    let exact = 0.01 * 0.01 / 2e-4 / (0.25 / (1.5 * 91.0));
    let hardest = number(&rows(&shell, "s.csv", "core")[0], "hardest_binary_in_kT");
    assert_relative_eq!(hardest, exact, max_relative = 0.02);
    // Those that were there at the start say nothing of a collapse.
    for row in rows(&shell, "s.csv", "core") {
        let new = row.get("hardest_new_binary_in_kT").and_then(|cell| cell.parse::<f64>().ok());
        assert!(new.is_none_or(|energy| energy < 10.0), "{new:?}");
    }
}

#[test]
fn a_new_binary_shows_while_a_star_passes_it_and_an_old_one_never() {
    let (shell, mut stars) = (Shell::new(), Dice::new(6).plummer(200));
    let mass = stars.masses()[0];
    let place_by = |stars: &mut Bodies, index: usize, host: usize, distance: f64| {
        let (host, speed) = (stars.at(host), (2.0 * mass / distance.abs()).sqrt());
        stars.positions_mut().set(index, host.position + Vector3::x() * distance);
        stars.velocities_mut().set(index, host.velocity + Vector3::y() * speed);
    };
    fs::create_dir(shell.path("run")).unwrap();
    let write = |number: u8, stars: &Bodies| {
        let path = shell.path(&format!("run/snap_00{number}.hdf5"));
        io::write(path, &Header::new(number.into(), Units::NBODY), stars).unwrap();
    };
    // This pair has about 7 kT, and the next twenty times as much.
    place_by(&mut stars, 1, 0, 2e-3);
    write(0, &stars);
    place_by(&mut stars, 3, 2, 1e-4);
    place_by(&mut stars, 4, 2, -2e-4);
    write(1, &stars);
    shell.ok("orrery plot run --out s.csv");
    let [start, end] = &rows(&shell, "s.csv", "core")[..] else { panic!() };
    let old = number(start, "hardest_binary_in_kT");
    assert!(!start["hardest_new_binary_in_kT"].parse().is_ok_and(|new: f64| new > 0.5 * old));
    assert_relative_eq!(number(end, "hardest_new_binary_in_kT"), 20.0 * old, max_relative = 1e-6);
}

#[test]
fn galaxies_bind_together_once_they_have_merged_and_not_as_they_pass() {
    let (shell, mut dice) = (Shell::new(), Dice::new(5));
    fs::create_dir(shell.path("run")).unwrap();
    // Twice the mass in one place takes twice the square of the speed.
    for (number, distance, speed, heat) in
        [(0, 30.0, 0.0, 1.0), (1, 0.0, 4.0, 1.0), (2, 0.0, 0.0, 2f64)]
    {
        let other = moved(dice.plummer(600), [distance, 0.0, 0.0], [speed, 0.0, 0.0]);
        let mut pair = joined([dice.plummer(600), other]);
        pair.velocities_mut().par_update(|_, velocity| velocity * heat.sqrt());
        pair.softenings_mut().fill(0.05);
        let header = Header::new(number.into(), Units::NBODY);
        io::write(shell.path(&format!("run/snap_00{number}.hdf5")), &header, &pair).unwrap();
    }
    shell.ok("orrery plot run --out s.csv");
    let plotted = rows(&shell, "s.csv", "bound mass");
    assert_eq!(plotted.len(), 6);
    for row in plotted {
        let info = shell.json(&format!("orrery info run@{} --measure", row["time"]));
        let part = info["parts"].as_array().unwrap().iter().find(|it| it["name"] == *row["of"]);
        let mass = number(&row, "bound_mass");
        assert_relative_eq!(mass, part.unwrap()["bound_mass"].as_f64().unwrap(), epsilon = 1e-9);
        assert!(mass > 0.95, "{row:?}");
    }
}

#[test]
fn the_rotation_curve_is_about_the_centre_of_all_and_not_of_a_light_part() {
    let (shell, mut dice) = (Shell::new(), Dice::new(6));
    let mut light = moved(dice.plummer(200), [10.0, 0.0, 0.0], [0.0; 3]);
    light.masses_mut().fill(1e-4);
    let mut bodies = joined([light, dice.plummer(4000)]);
    bodies.softenings_mut().fill(0.05);
    save(&shell, "two.hdf5", Units::NBODY, &bodies);
    shell.ok("orrery plot two.hdf5 --out s.csv");
    let row = &rows(&shell, "s.csv", "rotation curve")[15];
    let exact = number(row, "radius") / number(row, "radius").hypot(PLUMMER_RADIUS).powf(1.5);
    assert_relative_eq!(number(row, "circular_speed"), exact, max_relative = 0.02);
}

#[test]
fn a_clump_is_a_system_only_if_it_is_bound() {
    let (shell, mut dice) = (Shell::new(), Dice::new(7));
    for (heat, parts) in [(1.0, 3), (10.0, 1)] {
        let mut clump = moved(dice.plummer(400), [40.0, 0.0, 0.0], [0.0; 3]);
        clump.velocities_mut().par_update(|_, velocity| velocity * heat);
        let mut bodies = joined([dice.plummer(400), clump]);
        bodies.groups_mut().fill(0);
        save(&shell, "two.hdf5", Units::NBODY, &bodies);
        let info = shell.json("orrery info two.hdf5 --measure");
        assert_eq!(info["parts"].as_array().unwrap().len(), parts);
    }
}

#[test]
fn a_time_that_is_not_stored_is_answered_in_the_unit_that_was_typed() {
    let shell = Shell::new();
    let header = Header::new(1.2 / 0.977_792_22, Units::GALACTIC);
    io::write(shell.path("ball.hdf5"), &header, &Dice::new(8).plummer(5)).unwrap();
    shell.refuses("orrery info ball.hdf5@1.21Gyr", "at time 1.21 Gyr; the nearest is @1.2Gyr\n");
    shell.refuses("orrery info ball.hdf5@0Myr", "at time 0 Myr; the nearest is @1200Myr\n");
    shell.refuses("orrery info ball.hdf5@1", "the nearest is @1.227255\n");
    for time in ["1.2Gyr", "1200Myr", "1.227255"] {
        shell.ok(&format!("orrery info ball.hdf5@{time}"));
    }
}

fn assert_sound_sheet(shell: &Shell, arguments: &str) {
    shell.ok(&format!("orrery info {arguments} --measure"));
    shell.ok(&format!("orrery plot {arguments} --out s.svg --out s.csv"));
    let svg = shell.read("s.svg");
    let mut drawn = svg.lines().filter(|line| !line.starts_with("<image"));
    assert!(
        svg.contains("<path") && !drawn.any(|line| line.contains("NaN") || line.contains("inf")),
        "{arguments}"
    );
    assert!(!shell.read("s.csv").contains("NaN"), "{arguments}");
}

#[test]
fn odd_systems_give_sound_sheets() {
    let shell = Shell::new();
    let many = |row: fn(i32) -> String| String::from_iter((0..50).map(row));
    for rows in [
        "One,1,0,0,0,0,0,0\n".to_owned(),
        "A,1,0,0,0,0,0,0\nB,1,0,0,0,0,0,0\nC,0,1e30,0,0,0,0,0\n".to_owned(),
        many(|i| format!("t{i},0,{i},1,2,0,1,0\n")),
        many(|i| format!("c{i},1,3,3,3,0,0,0\n")),
        many(|i| format!("d{i},1,{:e},0,0,0,0,0\n", 0.5f64.powi(i))),
    ] {
        shell.write("odd.csv", [HEADINGS, &rows].concat());
        assert_sound_sheet(&shell, "odd.csv");
        assert_sound_sheet(&shell, "odd.csv --set units=si");
    }
}

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn other_programs_snapshots_give_sound_sheets() {
    let shell = with_real_snapshots();
    for name in [
        "arepo_isolated_32.hdf5",
        "dat.10 --set units=nbody",
        "gadget4_galaxy_001.hdf5",
        "gadget4_lcdm_001.hdf5",
        "model3_littleendian.tipsy",
        "solar_system.csv",
        "swift_perturbed.hdf5",
    ] {
        assert_sound_sheet(&shell, &format!("real/{name}"));
    }
}
