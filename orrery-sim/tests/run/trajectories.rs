//! Runs that gather their outputs into one file.

use std::{fs, path::Path};

use orrery_sim::{
    io::{self, Format, Outputs, RunFolder},
    run::{Existing, Run},
    scene::Scene,
};
use proptest::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::{shell::Shell, support::*};

const SEPARATE: &[&str] = &["count=20", "output.every=0.02"];
const GATHERED: &[&str] = &["count=20", "output.every=0.02", "output.trajectory=true"];

fn output_names(dir: &Path) -> Vec<String> {
    files(dir).into_keys().filter(|name| name.ends_with(".hdf5")).collect()
}

fn trajectory(dir: &TempDir) -> Vec<u8> {
    fs::read(dir.path().join("trajectory.hdf5")).unwrap()
}

#[test]
fn a_trajectory_holds_what_the_snapshots_would() {
    for end in ["time.end=1", "time.end=-1", "time.end=0"] {
        let [gathered, separate] = [GATHERED, SEPARATE].map(|it| finished(&[it, &[end]].concat()));
        assert_eq!(output_names(gathered.path()), ["trajectory.hdf5"]);
        assert_same_results(gathered.path(), separate.path());
        assert!(snapshots(&gathered.path().join("trajectory.hdf5")) == snapshots(separate.path()));
    }
}

#[test]
fn many_small_outputs_are_gathered_unasked_with_fewer_rows() {
    let (dir, mut notices) = (tempdir().unwrap(), Notices::default());
    let outcome = run_watched(dir.path(), &["count=3", "output.every=1e-4"], &mut notices);
    assert_eq!(output_names(dir.path()), ["trajectory.hdf5"]);
    assert!(notices.0.contains("gathered into trajectory.hdf5"), "{}", notices.0);
    let times = Outputs::open(&dir).unwrap().times().unwrap();
    assert_eq!((outcome.snapshots, times.len(), times[1234]), (10_001, 10_001, 0.1234));
    assert_eq!(rows(dir.path()).len(), 1001);
}

#[test]
fn outputs_can_be_read_in_any_order() {
    let dir = finished(&["count=100", "output.every=0.01", "output.trajectory=true"]);
    let (outputs, all) = (Outputs::open(&dir).unwrap(), snapshots(dir.path()));
    for index in [100, 0, 57, 20, 21, 99] {
        let io::Snapshot { header, bodies, .. } = outputs.read(index).unwrap();
        assert_eq!((header.format, header.count), (Format::Trajectory, 100));
        assert!((header.time.unwrap(), bodies) == all[index]);
    }
    assert!(outputs.read(101).unwrap_err().to_string().contains("there are 101"));
}

#[test]
fn a_run_is_readable_while_it_is_written_and_when_its_segments_are_joined() {
    let dir = tempdir().unwrap();
    run_watched(dir.path(), GATHERED, &mut StopAfter(0.5));
    assert!(output_names(dir.path()).contains(&"trajectory_0000.hdf5".to_owned()));
    let early = Outputs::open(&dir).unwrap();
    resume(dir.path(), &[]);
    let read = early.iter().map(|output| output.unwrap().bodies);
    assert!(
        early.len() > 25
            && read.eq(snapshots(dir.path()).into_iter().map(|it| it.1).take(early.len()))
    );
}

#[test]
fn extending_gives_the_file_of_the_longer_run() {
    let longer = finished(&[GATHERED, &["time.end=2", "output.diagnostics=0.02"]].concat());
    let dir = finished(GATHERED);
    resume(dir.path(), &["time.end=2"]);
    assert_eq!(output_names(dir.path()), ["trajectory.hdf5"]);
    assert!(trajectory(&dir) == trajectory(&longer));
}

#[test]
fn a_run_may_change_how_it_stores_its_outputs() {
    let dir = finished(SEPARATE);
    resume(dir.path(), &["time.end=1.2", "output.trajectory=true"]);
    resume(dir.path(), &["time.end=1.4", "output.trajectory=false"]);
    resume(dir.path(), &["time.end=1.6", "output.trajectory=true"]);
    assert_eq!(output_names(dir.path()).len(), 51 + 10 + 1);
    assert_same_results(dir.path(), finished(&[SEPARATE, &["time.end=1.6"]].concat()).path());
}

#[test]
fn an_earlier_checkpoint_cuts_the_joined_file_back() {
    for stop in [0.3, 2.0] {
        let dir = tempdir().unwrap();
        run_watched(dir.path(), GATHERED, &mut StopAfter(stop));
        resume(dir.path(), &[]);
        fs::write(dir.path().join("checkpoint.bin"), "damaged").unwrap();
        let count = resume(dir.path(), &["output.every=0.5"]).snapshots;
        let times = snapshot_times(dir.path());
        assert!(times.len() == count && times.ends_with(&[0.5, 1.0]) && !times.contains(&0.48));
    }
}

#[test]
fn a_trajectory_follows_bodies_that_merge() {
    let shell = Shell::new();
    shell.write(
        "in.csv",
        "name,mass,x,y,z,vx,vy,vz,radius,age\nA,1,0,0,0,0,0,0,0.1,\nB,1,1,0,0,0,0,0,0.1,2\nC,1,4,0,0,0,0,0,0.1,\n",
    );
    let run = "orrery run in.csv --set units=nbody --set output.every=0.05 --out";
    shell.ok(&format!("{run} many --set time.end=6"));
    shell.ok(&format!("{run} one --set time.end=0.5 --set output.trajectory=true"));
    shell.ok("orrery resume one --set time.end=6");
    let [one, many] = ["one", "many"].map(|name| snapshots(&shell.path(name)));
    // Missing numbers are NaN, which is unequal to itself.
    assert_eq!(format!("{one:?}"), format!("{many:?}"));
    let mut counts = Vec::from_iter(one.iter().map(|(_, bodies)| bodies.len()));
    counts.dedup();
    assert_eq!(counts, [3, 2, 1]);
    let file = hdf5::File::open(shell.path("one/trajectory.hdf5")).unwrap();
    assert_eq!(file.member_names().unwrap(), ["Orrery", "Stretch0", "Stretch1", "Stretch2"]);
}

#[test]
fn a_lost_segment_is_counted_and_the_others_are_kept() {
    let (dir, mut notices) = (tempdir().unwrap(), Notices::default());
    run_watched(dir.path(), GATHERED, &mut StopAfter(0.5));
    fs::remove_file(RunFolder::new(&dir).segment_path(0)).unwrap();
    assert_eq!(Run::resume(&dir, &[]).unwrap().complete(&mut notices).unwrap().snapshots, 50);
    assert!(notices.0.contains("lost 1 output, from number 0"), "{}", notices.0);
    assert!(snapshots(dir.path()) == snapshots(finished(SEPARATE).path())[1..]);
}

#[test]
fn damage_to_a_trajectory_is_found_where_it_is_read() {
    let dir = finished(&["count=300", "output.every=0.02", "output.trajectory=true"]);
    let mut bytes = trajectory(&dir);
    let within_positions = bytes.len() / 4;
    bytes[within_positions] ^= 1;
    fs::write(dir.path().join("trajectory.hdf5"), &bytes).unwrap();
    let outputs = Outputs::open(&dir).unwrap();
    assert!(outputs.last().is_ok());
    let error = outputs.iter().find_map(Result::err).unwrap().to_string();
    assert!(error.contains("trajectory.hdf5: the file is damaged"), "{error}");
}

#[test]
fn a_trajectory_is_replaced_only_by_force_and_never_by_a_run_that_reads_it() {
    let dir = finished(GATHERED);
    let replace = |scene, existing| Run::create(scene, &dir, existing).map(drop);
    let plummer = || Scene::open("plummer", &["count=10"]).unwrap();
    assert!(replace(plummer(), Existing::Refuse).is_err());
    for source in [dir.path().display().to_string(), format!("{}@0.5", dir.path().display())] {
        let error = replace(Scene::open(source, &["time.end=2"]).unwrap(), Existing::Replace);
        assert!(error.unwrap_err().to_string().contains("is an input"));
    }
    replace(plummer(), Existing::Replace).unwrap();
    assert_eq!(output_names(dir.path()), [""; 0]);
}

#[test]
fn every_command_takes_a_run_however_it_is_stored() {
    let shell = Shell::new();
    for (name, gathers) in [("one", true), ("many", false)] {
        shell.ok(&format!(
            "orrery run plummer --out {name} --set count=20 --set time.end=1 --set output.every=0.1 --set output.trajectory={gathers}"
        ));
    }
    shell.ok("orrery convert many/snapshot_0003.hdf5 third.csv");
    for run in ["one", "one/trajectory.hdf5", "many"] {
        let info = shell.json(&format!("orrery info {run}"));
        assert_eq!([&info["snapshots"], &info["count"]], [11, 20]);
        assert_eq!(info["time"], 1.0);
        assert_eq!(shell.json(&format!("orrery forces {run}"))["count"], 20);
        shell.ok(&format!("orrery convert {run}@0.3 out.csv --force"));
        assert_eq!(shell.read("out.csv"), shell.read("third.csv"));
        let converted = shell.json(&format!("orrery convert {run} out.hdf5 --force"));
        assert!(converted["notices"].to_string().contains("the last of 11 outputs"));
        shell.refuses(&format!("orrery info {run}@0.33"), "the nearest is @0.3");

        shell.write("on.toml", format!("time.end = 0.6\n[[bodies]]\nfile = '{run}@0.5'"));
        shell.ok("orrery run on.toml --out on --force --set output.every=1");
        assert_eq!(snapshot_times(&shell.path("on")), [0.5, 0.6]);
    }
    shell.refuses("orrery convert one one/trajectory.hdf5 --force", "replace the input");
}

proptest! {
    #![proptest_config(crate::seeded(6))]

    #[test]
    fn the_joined_file_does_not_depend_on_where_the_run_stopped(stop in -0.1..0.9, again in 0.0..1.0) {
        let dir = tempdir().unwrap();
        run_watched(dir.path(), GATHERED, &mut StopAfter(stop));
        Run::resume(&dir, &[]).unwrap().complete(&mut StopAfter(again)).unwrap();
        resume(dir.path(), &[]);
        prop_assert!(trajectory(&dir) == trajectory(&finished(GATHERED)));
    }
}

#[test]
fn a_damaged_segment_is_passed_over_only_on_request() {
    let dir = tempdir().unwrap();
    run_watched(dir.path(), GATHERED, &mut StopAfter(0.5));
    fs::write(RunFolder::new(&dir).segment_path(0), b"\x89HDF\r\n\x1a\n").unwrap();
    assert!(Outputs::open(&dir).is_err());
    let notices = Outputs::salvage(&dir).unwrap().notices().concat();
    assert!(notices.contains("trajectory_0000.hdf5") && notices.contains("1 output is missing"));
}
