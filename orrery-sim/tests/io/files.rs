//! What holds for every format: whole files, conversions, run folders and summaries.

use std::{fs, io::Write};

use orrery_sim::{Bodies, Species, Units, io};

use crate::support::*;

const TABLE: &str = "m (Msun),x (au),y,z,vx (au/yr),vy,vz\n3,0,0,0,0,0,0\n1,4,0,0,0,8,0\n";

#[test]
fn what_is_no_snapshot_is_refused_by_name() {
    let scratch = Scratch::new();
    assert_refused(io::read(scratch.path("absent")), &["absent", "check the path"]);
    assert_refused(io::read(scratch.0.path()), &["or a file"]);
    assert_refused(read(""), &["empty"]);
    assert_refused(read(b"\x92\x0bc\0Headline\0"), &["NEMO"]);
    assert_refused(read(b"\x1f\x8b\x08\0\0\0"), &["compressed"]);
    assert_refused(read(b"PK\x03\x04\x14\0"), &["CSV"]);
    assert_refused(read([7, 0, 0, 0, 1, 2, 3]), &["unknown format"]);
}

#[cfg(not(feature = "hdf5"))]
#[test]
fn hdf5_asks_for_its_feature() {
    assert_refused(read(b"\x89HDF\r\n\x1a\n"), &["feature `hdf5`"]);
    let path = Scratch::new().path("out.hdf5");
    assert_refused(io::write(path, &io::Header::default(), &Bodies::zeros(1)), &["feature `hdf5`"]);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    let path = scratch.file("out.csv", "old");
    let result = io::write_atomically(&path, |file| {
        file.write_all(b"half").and_then(|()| file.flush())?;
        assert_eq!(fs::read(&path)?, b"old");
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert_refused(result, &["make room"]);
    assert_refused(io::write(&path, &io::Header::default(), &Bodies::default()), &["no bodies"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(scratch.0.path()).unwrap().count(), 1);
}

#[test]
fn a_written_file_has_ordinary_permissions() {
    let scratch = Scratch::new();
    io::write_atomically(scratch.path("new"), |file| file.write_all(b"whole")).unwrap();
    assert_eq!(fs::read(scratch.path("new")).unwrap(), b"whole");
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(scratch.path("new")), permissions(scratch.file("plain", "")));
}

#[test]
fn conversion_replaces_an_output_only_if_asked_and_never_the_input() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.file("in.csv", TABLE), scratch.file("out.GADGET", "old"));
    let overwrite = io::ConvertOptions { overwrite: true, ..Default::default() };
    assert_refused(io::convert(&input, &output, Default::default()), &["exists"]);
    assert_refused(
        io::convert(&input, scratch.path("./in.csv"), overwrite),
        &["replace the input"],
    );
    assert_refused(io::convert(&input, scratch.path("out.xyz"), overwrite), &[".hdf5, .csv"]);
    assert_eq!(fs::read(&output).unwrap(), b"old");

    assert_says(&io::convert(&input, &output, overwrite).unwrap(), "the units (solar)");
    assert_eq!(io::read(&output).unwrap().bodies, io::read(&input).unwrap().bodies);
    assert_eq!(fs::read_to_string(&input).unwrap(), TABLE);
}

#[test]
fn no_snapshot_of_another_codes_folder_is_replaced() {
    let scratch = Scratch::new();
    let paths = ["snap_000.gadget", "snap_001.gadget"].map(|name| scratch.path(name));
    for path in &paths {
        io::write(path, &io::Header::default(), &bodies_of(&[Species::Halo])).unwrap();
    }
    let overwrite = io::ConvertOptions { overwrite: true, ..Default::default() };
    for path in &paths {
        assert_refused(io::convert(scratch.0.path(), path, overwrite), &["replace the input"]);
    }
    io::convert(scratch.0.path(), scratch.path("last.gadget"), overwrite).unwrap();
}

#[test]
fn conversion_can_change_the_units() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.file("in.csv", TABLE), scratch.path("out.csv"));
    let to = |units| io::ConvertOptions { overwrite: true, units: Some(units) };
    io::convert(&input, &output, to(Units::SI)).unwrap();
    let body = io::read(&output).unwrap().bodies.at(1);
    approx::assert_relative_eq!(body.mass, 1.98841e30, max_relative = 1e-5);
    assert_eq!(body.position.x, 4.0 * 149_597_870_700.0);
    approx::assert_relative_eq!(body.velocity.y, 8.0 * 4740.470, max_relative = 1e-6);
    assert_refused(io::convert(&input, &output, to(Units::NBODY)), &["no physical scale"]);
}

#[test]
fn snapshots_are_listed_by_number() {
    let scratch = Scratch::new();
    for stranger in
        ["scene.toml", "snapshot_3.hdf5", "snapshot_0002.hdf5.bak", "snapshot_+004.hdf5"]
    {
        scratch.file(stranger, "");
    }
    assert_refused(io::Outputs::open(scratch.0.path()), &["no snapshot"]);
    let names = ["snapshot_0000.hdf5", "snapshot_9999.hdf5", "snapshot_10000.hdf5"];
    let paths = names.map(|name| scratch.file(name, ""));
    let folder = io::RunFolder::new(scratch.0.path());
    assert_eq!(folder.output_files().unwrap(), paths);
    assert_eq!([0, 9999, 10_000].map(|number| folder.snapshot_path(number)), paths);
}

#[test]
fn a_summary_serves_scripts_and_people() {
    let summary = io::Summary::from(&read(TABLE).unwrap());
    let json = serde_json::to_value(&summary).unwrap();
    let expected = serde_json::json!({
        "format": "table", "count": 2, "total_mass": 4.0, "centre_of_mass": [1.0, 0.0, 0.0],
        "centre_of_mass_velocity": [0.0, 2.0, 0.0], "rms_radius": 3f64.sqrt(), "time": null,
        "units": "solar", "cosmological": false, "periodic": false, "softening": null,
        "counts_by_species": { "stars": 2 }, "columns": [],
    });
    assert_eq!(json, expected);
    assert!(summary.to_string().contains("2 (2 stars)\ntime            not stated\n"));
    assert_eq!(summary.counts_by_species[&Species::Stars], 2);
}

#[cfg(feature = "hdf5")]
#[test]
fn a_runs_summary_is_of_its_last_snapshot() {
    let scratch = Scratch::new();
    let folder = io::RunFolder::new(scratch.0.path());
    for (number, time) in [1.0, 0.0, -1.0].into_iter().enumerate() {
        let header = io::Header::new(time, Units::NBODY);
        io::write(folder.snapshot_path(number), &header, &Bodies::zeros(number + 1)).unwrap();
    }
    let json = serde_json::to_value(io::Summary::of(folder.path()).unwrap()).unwrap();
    let found =
        ["snapshots", "time_range", "time", "count", "rms_radius"].map(|key| json[key].to_string());
    assert_eq!(found, ["3", "[1.0,-1.0]", "-1.0", "3", "0.0"]);
}

#[cfg(feature = "hdf5")]
#[test]
fn a_time_may_have_a_unit_and_other_outputs_may_be_lost() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("run")).unwrap();
    let folder = io::RunFolder::new(scratch.path("run"));
    for number in [0, 1, 2, 5, 6] {
        let header = io::Header::new(500.0 * number as f64, Units::CLUSTER);
        io::write(folder.snapshot_path(number), &header, &Bodies::zeros(number + 1)).unwrap();
    }
    for number in [0, 6] {
        std::fs::write(folder.snapshot_path(number), b"\x89HDF\r\n\x1a\n").unwrap();
    }
    for name in ["run@1000", "run@1Gyr", "run@1e9 yr", "run/snapshot_0002.hdf5@1 Gyr"] {
        assert_eq!(io::read(scratch.path(name)).unwrap().bodies.len(), 3, "{name}");
    }
    assert_refused(io::read(scratch.path("run@1kpc")), &["a time is needed"]);
    assert_refused(io::read(scratch.path("run@3Gyr")), &["snapshot_0000.hdf5"]);
    // What would be evolved or converted is never replaced by an earlier output.
    assert_refused(io::read(folder.path()), &["snapshot_0006.hdf5"]);

    let summary = io::Summary::of(folder.path()).unwrap();
    assert_eq!(summary.run.unwrap().time_range, Some([500.0, 2500.0]));
    for words in
        ["snapshot_0000.hdf5", "snapshot_0006.hdf5", "2 outputs are missing, from number 3"]
    {
        assert_says(&summary.notices, words);
    }
}
