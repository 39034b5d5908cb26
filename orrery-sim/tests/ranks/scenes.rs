//! Ranks draw and read slices of the bodies that one would have.

use std::{fs, path::Path};

use orrery_sim::{
    Bodies, Column, Species, Units,
    io::{self, Header},
    ranks::Ranks,
    scene::{BuiltIn, Scene},
};

use crate::{
    assert_same_labels,
    distributions::{cube, plummer},
    misses, refusal,
};

#[track_caller]
fn assert_built_alike(source: impl AsRef<Path>, settings: &[&str], count: usize) {
    let (source, case) = (source.as_ref(), &format!("{:?} on {count}", source.as_ref()));
    let whole = Scene::open(source, settings).unwrap().build().unwrap();
    let mut bodies = Bodies::default();
    for slice in Ranks::on_threads(count, |ranks| {
        Scene::open(source, settings).unwrap().build_among(ranks).unwrap()
    }) {
        assert!(slice.bodies.len() <= whole.bodies.len().div_ceil(count), "{case}");
        assert_eq!((&slice.scene, &slice.notices), (&whole.scene, &whole.notices), "{case}");
        bodies.append(slice.bodies);
    }
    assert_same_labels(&whole.bodies, &bodies, case);
    // Speeds within a galaxy come from forces to a tolerance of 1e-4.
    for (vectors, most) in [
        (Bodies::positions as fn(&Bodies) -> orrery_sim::Vec3Span<'_>, 1e-10),
        (Bodies::velocities, 1e-3),
    ] {
        let worst = misses(vectors(&whole.bodies), vectors(&bodies)).pop().unwrap();
        assert!(worst < most, "{case}: {worst:e}");
    }
}

#[test]
fn every_built_in_scene_has_the_bodies_that_one_rank_would_draw() {
    for BuiltIn { name, text } in BuiltIn::ALL.iter().filter(|it| !it.text.contains("\n[[forces]]"))
    {
        let has_models = text.contains("\ncount =") || text.contains("{ count");
        assert_built_alike(name, if has_models { &["count=1001"] } else { &[] }, 3);
    }
}

#[test]
fn slices_may_cut_pairs_rings_and_binaries_anywhere() {
    for (bodies, ranks) in [(1, 2), (2, 3), (3, 3), (5, 4), (7, 7), (9, 2), (12, 5)] {
        assert_built_alike("plummer", &[&format!("count={bodies}")], ranks);
    }
    assert_built_alike("cluster", &["count=301", "bodies.0.binary_fraction=0.6"], 4);
    assert_built_alike("cold-collapse", &["count=777", "bodies.0.virial_ratio=0.3"], 3);
}

#[test]
fn entries_are_placed_about_bodies_that_other_ranks_hold() {
    let folder = tempfile::tempdir().unwrap();
    let table = "name,mass,x,y,z,vx,vy,vz\na,1,0,0,0,0,0,0\nb,2,900,0,0,0,1,0\nc,3,0,900,0,0,0,1\n";
    fs::write(folder.path().join("three.csv"), table).unwrap();
    let scene = r#"
        units = "nbody"
        bodies = [
            { file = "three.csv" },
            { mass = 1e-3, around = "b", orbit = { semi_major_axis = 1, eccentricity = 0.3 } },
            { name = "host", model = "hernquist", count = 900, black_hole = 1e-3, position = [0, 0, 500] },
            { model = "plummer", count = 50, mass = 0.01, radius = 0.1, around = "host", orbit = { pericentre = 2, eccentricity = 0.4 } },
            { model = "ring", count = 70, inner_radius = 1, outer_radius = 2, around = "host" },
            { model = "belt", count = 31, around = "host", orbit = { semi_major_axis = [3, 4] } },
        ]"#;
    fs::write(folder.path().join("all.toml"), scene).unwrap();
    assert_built_alike(folder.path().join("all.toml"), &[], 3);
}

#[test]
fn files_are_read_in_slices_with_the_same_ids_and_softenings() {
    let (folder, mut bodies) = (tempfile::tempdir().unwrap(), plummer(1000));
    bodies.species_mut()[..600].fill(Species::Halo);
    bodies
        .ids_mut()
        .iter_mut()
        .for_each(|id| *id = [*id % 37, *id, *id % 5 + (1 << 31)][*id as usize % 3]);
    bodies.set_column("name", Column::Text((0..1000).map(|i| format!("é{i}")).collect())).unwrap();
    let formats = ["a.gadget", "a.tipsy", "a.csv"].into_iter();
    for name in formats.chain(cfg!(feature = "hdf5").then_some("a.hdf5")) {
        let path = folder.path().join(name);
        io::write(&path, &Header::new(0.0, Units::NBODY), &bodies).unwrap();
        assert_built_alike(&path, &["units=nbody"], 3);
    }
}

/// A table of 9,000 rows, which is several blocks of text. `row` gets a number and seven numbers.
fn table(path: &Path, heading: &str, row: impl Fn(usize, String) -> String) {
    let rows = (0..9000).map(|i| row(i, format!("1,{i},{},0.5,0.25,-0.125,{}", i % 97, i % 3)));
    fs::write(path, format!("{heading}{}\n", Vec::from_iter(rows).join("\n"))).unwrap();
}

#[test]
fn a_column_of_a_table_is_judged_by_the_rows_of_all_the_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let (path, state) = (&folder.path().join("a.csv"), "mass,x,y,z,vx,vy,vz");
    for (column, usual, last) in [
        ("age", "7", "7.5"),
        ("age", "7.5", "old"),
        ("age", "7", "007"),
        ("age", "", "1234567890123456789012"),
        ("group", "2", "disc"),
        ("id", "-1", "5"),
        ("id", "4", "M31"),
        ("name", "\"two\nlines\"", "é"),
    ] {
        table(path, &format!("{state},{column}\n"), |i, numbers| {
            format!("{numbers},{}", if i == 8999 { last } else { usual })
        });
        assert_built_alike(path, &["units=nbody"], 3);
    }
    table(path, "", |i, numbers| format!("{i},{numbers}"));
    assert_built_alike(path, &["units=nbody"], 4);

    // In each of these the fault shows only between the first rank's rows and the last one's.
    let build = |ranks: &Ranks| Scene::open(path, &["units=nbody"])?.build_among(ranks);
    for (heading, cause) in [("", "does not hold ids"), ("id,mass,x,y,z,vx,vy,vz,t\n", "varies")] {
        let epoch = |i| if heading.is_empty() { String::new() } else { format!(",{}", i / 3000) };
        table(path, heading, |i, numbers| format!("{},{numbers}{}", i % 8999, epoch(i)));
        let message = refusal(3, build);
        assert!(message.contains(cause), "{message}");
        assert_eq!(message, build(&Ranks::alone()).unwrap_err().to_string());
    }
}

#[test]
#[cfg(feature = "hdf5")]
fn an_output_of_a_trajectory_is_read_in_slices() {
    let folder = tempfile::tempdir().unwrap();
    crate::support::run(folder.path(), &["output.trajectory=true", "output.every=0.25"]);
    for (name, ranks) in [("trajectory.hdf5", 3), ("trajectory.hdf5@0.5", 7)] {
        assert_built_alike(folder.path().join(name), &[], ranks);
    }
}

#[test]
fn what_only_all_the_bodies_show_is_refused_as_by_one_rank() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bodies, settings) in
        [("box.tipsy", cube(2000), &["units=nbody"][..]), ("unitless.gadget", plummer(2000), &[])]
    {
        let path = folder.path().join(name);
        io::write(&path, &Header::new(0.0, Units::NBODY), &bodies).unwrap();
        let build = |ranks: &Ranks| Scene::open(&path, settings)?.build_among(ranks);
        assert_eq!(refusal(3, build), build(&Ranks::alone()).unwrap_err().to_string());
    }
}
