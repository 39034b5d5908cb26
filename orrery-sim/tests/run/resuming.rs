//! Stopping a run and going on with it.

use std::{fs, path::Path};

use orrery_sim::{
    run::{Existing, Run, RunError},
    scene::Scene,
};
use proptest::prelude::*;
use tempfile::tempdir;

use crate::support::*;

const EVERY: &[&str] = &["output.every=0.25"];

fn refusal(dir: &Path, settings: &[&str]) -> String {
    Run::resume(dir, settings).err().unwrap().to_string()
}

fn flip_a_bit(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
}

#[test]
fn extending_gives_the_bits_of_the_longer_run() {
    let longer = finished(&["time.end=2", "output.every=0.25", "output.diagnostics=0.05"]);
    let dir = finished(EVERY);
    assert_eq!(resume(dir.path(), &["time.end=2"]).time, 2.0);
    assert_same_results(dir.path(), longer.path());
    assert!(fs::read_to_string(dir.path().join("scene.toml")).unwrap().contains("end = 2"));
}

#[cfg(feature = "gpu")]
#[test]
fn a_run_moves_onto_a_card_or_stays_as_it_was() {
    let is_on_card = |dir: &Path| {
        fs::read(dir.join("checkpoint.bin")).unwrap().windows(7).any(|word| word == b"lattice")
    };
    let dir = finished(&["gravity.softening=0.1", "time.step=0.02"]);
    assert!(!is_on_card(dir.path()));
    resume(dir.path(), &["time.end=2", "gravity.device=gpu"]);
    assert!(is_on_card(dir.path()));

    let dir = finished(&["gravity.tolerance=0"]);
    let before = files(dir.path());
    assert!(
        refusal(dir.path(), &["time.end=2", "gravity.device=gpu"]).contains("single precision")
    );
    assert!(files(dir.path()) == before);
}

#[test]
fn parts_of_a_first_checkpoint_do_not_block_a_new_run() {
    let (old, dir) = (finished(EVERY), tempdir().unwrap());
    fs::copy(old.path().join("checkpoint.bin"), dir.path().join("checkpoint_1.0.bin")).unwrap();
    run(dir.path(), EVERY);
    assert!(files(dir.path()).keys().eq(files(old.path()).keys()));
}

#[test]
fn resuming_a_finished_run_changes_nothing() {
    let dir = finished(EVERY);
    let before = files(dir.path());
    assert!(resume(dir.path(), &[]).finished);
    assert!(files(dir.path()) == before);
}

#[test]
fn resuming_needs_nothing_but_a_checkpoint() {
    let (source, parent) = (finished(&["time.end=0"]), tempdir().unwrap());
    let start = source.path().join("snapshot_0000.hdf5");
    let [dir, moved] = ["run", "moved"].map(|name| parent.path().join(name));
    let scene = Scene::open(start, &["time.end=1", EVERY[0]]).unwrap();
    drop(Run::create(scene, &dir, Existing::Refuse).unwrap());
    drop(source);
    fs::rename(dir, &moved).unwrap();
    fs::remove_file(moved.join("scene.toml")).unwrap();
    fs::remove_file(moved.join("diagnostics.csv")).unwrap();
    resume(&moved, &[]);
    assert_same_results(&moved, finished(EVERY).path());
}

#[test]
fn a_damaged_checkpoint_is_named_and_the_one_before_it_is_used() {
    let dir = tempdir().unwrap();
    run_watched(dir.path(), EVERY, &mut StopAfter(0.3));
    Run::resume(&dir, &[]).unwrap().complete(&mut StopAfter(0.8)).unwrap();
    flip_a_bit(&dir.path().join("checkpoint.bin"));

    let mut notices = Notices::default();
    Run::resume(&dir, &[]).unwrap().complete(&mut notices).unwrap();
    assert!(notices.0.contains("checkpoint.bin is damaged"), "{}", notices.0);
    assert_same_results(dir.path(), finished(EVERY).path());

    fs::write(dir.path().join("checkpoint.bin"), "").unwrap();
    flip_a_bit(&dir.path().join("checkpoint.previous.bin"));
    assert!(matches!(Run::resume(&dir, &[]), Err(RunError::Damaged(_))));
}

#[test]
fn snapshots_from_after_the_checkpoint_do_not_outlast_a_new_schedule() {
    let dir = finished(EVERY);
    fs::remove_file(dir.path().join("checkpoint.bin")).unwrap();
    resume(dir.path(), &["output.every=0.5"]);
    assert_eq!(snapshot_times(dir.path()), [0.0, 0.5, 1.0]);
}

#[test]
fn a_checkpoint_of_a_later_format_is_not_taken_for_a_damaged_one() {
    let dir = finished(EVERY);
    let mut bytes = b"ORRERYCP\x03\0\0\0anything".to_vec();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    fs::write(dir.path().join("checkpoint.bin"), bytes).unwrap();
    assert!(matches!(Run::resume(&dir, &[]), Err(RunError::Newer(_))));
}

#[test]
fn what_cannot_change_is_refused_by_name() {
    let dir = finished(EVERY);
    let before = files(dir.path());
    for (setting, key) in [
        ("gravity.tolerance=1e-4", "`gravity.tolerance`"),
        ("gravity.softening.stars=1", "`gravity.softening.stars`"),
        ("seed=2", "`seed`"),
        ("count=50", "`count`"),
        ("time.end=0.5", "`time.end`"),
        ("time.end=-1", "`time.end`"),
    ] {
        assert!(refusal(dir.path(), &[setting]).starts_with(key), "{setting}");
    }
    assert!(files(dir.path()) == before);

    let scene = dir.path().join("scene.toml");
    fs::write(&scene, fs::read_to_string(&scene).unwrap().replace("spline", "plummer")).unwrap();
    assert!(refusal(dir.path(), &[]).starts_with("`gravity.kernel`"));
}

#[test]
fn lost_snapshots_are_named_and_not_counted() {
    let (dir, mut notices) = (finished(EVERY), Notices::default());
    let [gone, cut] = [1, 3].map(|n| dir.path().join(format!("snapshot_000{n}.hdf5")));
    fs::remove_file(&gone).unwrap();
    let whole = fs::read(&cut).unwrap();
    fs::write(&cut, &whole[..whole.len() - 100]).unwrap();
    assert_eq!(Run::resume(&dir, &[]).unwrap().complete(&mut notices).unwrap().snapshots, 3);
    let names = format!(": {}, {};", gone.display(), cut.display());
    assert!(notices.0.contains(&names), "{}", notices.0);
}

#[test]
fn without_checkpoints_the_last_snapshot_is_offered() {
    let dir = finished(EVERY);
    for name in ["checkpoint.bin", "checkpoint.previous.bin"] {
        fs::remove_file(dir.path().join(name)).unwrap();
    }
    let message = refusal(dir.path(), &[]);
    assert!(message.contains("start a new run") && message.contains("last output"), "{message}");
}

#[test]
fn a_run_has_one_writer() {
    let dir = finished(EVERY);
    let _writer = Run::resume(&dir, &[]).unwrap();
    assert!(matches!(Run::resume(&dir, &[]), Err(RunError::Busy(_))));
    let scene = Scene::open("plummer", &["count=10"]).unwrap();
    assert!(matches!(Run::create(scene, &dir, Existing::Replace), Err(RunError::Busy(_))));
    assert_eq!(snapshot_times(dir.path()).len(), 5);
}

proptest! {
    #![proptest_config(crate::seeded(6))]

    #[test]
    fn a_run_stopped_anywhere_ends_with_the_bits_of_an_unbroken_one(stop in -0.1..0.9, again in 0.0..1.0) {
        let dir = tempdir().unwrap();
        prop_assert!(!run_watched(dir.path(), EVERY, &mut StopAfter(stop)).finished);
        Run::resume(&dir, &[]).unwrap().complete(&mut StopAfter(again)).unwrap();
        prop_assert!(resume(dir.path(), &[]).finished);
        assert_same_results(dir.path(), finished(EVERY).path());
    }
}
