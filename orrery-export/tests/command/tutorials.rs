//! The tutorials work as they are written, at a small size.

use std::{f64::consts::TAU, fs};

use orrery_sim::io;

use crate::Desk;

/// Saves a page's files and types its commands, once each of the `changes` is made. Returns what they print.
fn follow(desk: &Desk, page: &str, changes: &[[&str; 2]]) -> String {
    let page = changes.iter().fold(page.to_owned(), |page, [from, to]| {
        assert!(page.contains(from), "{from}");
        page.replace(from, to)
    });
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => printed += &desk.shell(script),
            ("toml", text) => {
                fs::write(desk.path(text.split_whitespace().nth(1).unwrap()), text).unwrap();
            }
            (language, _) => panic!("no way to run {language}"),
        }
    }
    printed
}

/// A column of a sheet's numbers, from the rows that begin so and have a value.
fn column(desk: &Desk, file: &str, rows: &str, heading: &str) -> Vec<f64> {
    let text = fs::read_to_string(desk.path(file)).unwrap();
    let index = text.split([',', '\n']).position(|cell| cell == heading).unwrap();
    let rows = text.lines().filter(|line| line.starts_with(rows));
    rows.filter_map(|line| line.split(',').nth(index)?.parse().ok()).collect()
}

#[test]
fn two_galaxies_merge_and_are_filmed() {
    let desk = Desk::empty();
    let page = include_str!("../../../docs/tutorials/merger.md");
    let small = "--out merger --set count=1500 --set gravity.softening=1 --set output.every=0.1";
    assert!(follow(&desk, page, &[["--out merger", small]]).contains("Sérsic index"));
    let densities =
        column(&desk, "remnant.csv", "projection,all stars", "surface_density [Msun/kpc^2]");
    // So few bodies have a flat and noisy core, within the first few rings.
    assert!(densities.len() > 12 && densities[4..].is_sorted_by(|inner, outer| inner > outer));

    let changes = [
        ["--size 640x360", "--size 64x36"],
        ["--size 320x180 --duration 3", "--size 64x36 --duration 0.1"],
        ["--duration 30", "--size 64x36 --duration 0.2"],
    ];
    follow(&desk, include_str!("../../../docs/tutorials/film.md"), &changes);
    assert!(desk.path("lecture.mp4").metadata().unwrap().len() > 1000);
}

#[test]
fn jupiter_and_saturn_trade_eccentricity_at_laskars_period() {
    let desk = Desk::empty();
    let page = include_str!("../../../docs/tutorials/planets.md");
    follow(&desk, page, &[["end = \"10 Myr\"", "end = \"4.2 Myr\""]]);
    let published = 360.0 * 3600.0 / (28.245 - 4.257_452);
    for planet in ["orbits,Jupiter", "orbits,Saturn"] {
        let values = column(&desk, "giants.csv", planet, "eccentricity");
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let gap = 4.2e6 / (values.len() - 1) as f64;
        let power = |years: f64| {
            let waves =
                values.iter().zip(0..).map(|(e, i)| (e - mean, TAU * gap * f64::from(i) / years));
            let [x, y] = waves
                .fold([0.0; 2], |[x, y], (e, phase)| [x + e * phase.cos(), y + e * phase.sin()]);
            f64::hypot(x, y)
        };
        let periods =
            (4000..7000).map(|tens| f64::from(10 * tens)).map(|years| (power(years), years));
        let (_, period) = periods.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        assert!((period / published - 1.0).abs() < 2e-3, "{planet}: {period}");
    }
}

#[test]
fn a_cluster_forms_a_hard_binary_and_loses_stars() {
    let desk = Desk::empty();
    let page = include_str!("../../../docs/tutorials/cluster.md");
    follow(&desk, page, &[["count = 2000", "count = 200"]]);
    let hardest = column(&desk, "cluster.csv", "core", "hardest_binary_in_kT");
    assert!(hardest.iter().any(|&energy| energy > 30.0), "{hardest:?}");
    assert!(column(&desk, "cluster.csv", "bound mass", "bound_share").last() < Some(&0.9));
}

#[test]
fn a_gadget_file_comes_back_with_its_own_bodies_later() {
    let desk = Desk::empty();
    desk.shell(
        "orrery run collision --out start --set count=1000 --set time.end=0
        orrery convert start start.gadget
        mv start.gadget galaxy_littleendian.dat",
    );
    let page = include_str!("../../../docs/tutorials/snapshot.md");
    follow(
        &desk,
        page,
        &[["time.end=1.25", "time.end=0.1 --set output.every=0.1"], ["800x450", "64x36"]],
    );
    let [before, run, after] = ["galaxy_littleendian.dat", "continued", "galaxy_later.dat"]
        .map(|name| io::read(desk.path(name)).unwrap());
    assert_eq!((after.header.format, after.header.time), (io::Format::Gadget, Some(0.1)));
    let (before, run, after) = (before.bodies, run.bodies, after.bodies);
    assert!(after.ids() == before.ids() && after.species() == before.species());
    let mut pairs = after.positions().iter().zip(run.positions().iter());
    assert!(pairs.all(|(single, double)| (single - double).norm() < 1e-6 * double.norm()));
}
