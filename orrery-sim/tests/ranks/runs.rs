//! Runs on several ranks: their course, their files, and resuming them.

use std::{fs, path::Path};

use orrery_sim::{
    Column, Units, io,
    ranks::Ranks,
    run::{Existing, Observer, Outcome, Run},
    scene::Scene,
};
use tempfile::tempdir;

use crate::{
    assert_same_labels,
    distributions::plummer,
    misses, refusal,
    support::{Notices, StopAfter, assert_same_results, files, rows, snapshots},
};

/// Enough bodies for multipoles and for a step each.
const CUSP: (&str, &[&str]) = (
    "hernquist",
    &[
        "count=9000",
        "time.end=0.016",
        "output.every=0.008",
        "output.diagnostics=0.008",
        "gravity.softening=0.1",
    ],
);
const SMALL: (&str, &[&str]) =
    ("plummer", &["count=60", "time.end=1", "output.every=0.25", "output.diagnostics=0.25"]);

fn run_watched<O: Observer>(
    count: usize,
    dir: &Path,
    (source, settings): (&str, &[&str]),
    observer: impl Fn(&Ranks) -> O + Sync,
) -> Outcome {
    let outcomes = Ranks::on_threads(count, |ranks| {
        let scene = Scene::open(source, settings).unwrap();
        let run = Run::create_among(scene, dir, Existing::Replace, ranks).unwrap();
        run.complete(&mut observer(ranks)).unwrap()
    });
    outcomes[0].clone()
}

fn run(count: usize, dir: &Path, scene: (&str, &[&str])) -> Outcome {
    run_watched(count, dir, scene, |_| ())
}

/// Stops a run by the word of its last rank alone.
fn run_until(time: f64, count: usize, dir: &Path, scene: (&str, &[&str])) {
    let stop = |ranks: &Ranks| StopAfter(if ranks.rank() + 1 == count { time } else { f64::MAX });
    assert!(!run_watched(count, dir, scene, stop).finished);
}

/// Returns the notices of all the ranks.
fn resume(count: usize, dir: &Path, settings: &[&str]) -> String {
    let notices = Ranks::on_threads(count, |ranks| {
        let mut notices = Notices::default();
        Run::resume_among(dir, settings, ranks).unwrap().complete(&mut notices).unwrap();
        notices.0
    });
    notices.concat()
}

/// Asserts that 99% of the bodies are within `most` of their places in every snapshot, and the
/// energies as close in every row.
#[track_caller]
fn assert_same_course(expected: &Path, found: &Path, most: f64) {
    let pairs = (snapshots(expected), snapshots(found));
    assert_eq!(pairs.0.len(), pairs.1.len());
    for ((time, expected), (other, found)) in pairs.0.iter().zip(&pairs.1) {
        assert_same_labels(expected, found, "a snapshot");
        let misses = misses(expected.positions(), found.positions());
        let miss = misses[misses.len() * 99 / 100];
        assert!(time == other && miss < most, "{miss:e} at {time}");
    }
    assert_eq!(rows(expected).len(), rows(found).len());
    for (a, b) in rows(expected).into_iter().zip(rows(found)) {
        let books = |it: orrery_sim::Diagnostics| {
            [it.kinetic_energy, it.potential_energy, it.work, it.lost_energy]
        };
        let is_close = |(x, y): (f64, f64)| (x - y).abs() <= most * a.total_energy.abs();
        assert!(
            a.count == b.count && books(a).into_iter().zip(books(b)).all(is_close),
            "{a:?}\n{b:?}"
        );
    }
}

#[test]
fn block_steps_follow_the_course_of_one_rank_through_stops_and_other_ranks() {
    let [one, three, stopped, moved] = [(); 4].map(|()| tempdir().unwrap());
    let steps = run(1, one.path(), CUSP).steps;
    let outcome = run(3, three.path(), CUSP);
    assert!(outcome.count == 9000 && outcome.steps.abs_diff(steps) < steps / 4, "{outcome}");
    assert_same_course(one.path(), three.path(), 1e-3);
    assert!(rows(three.path()).iter().all(|row| (1e-5..1e-2).contains(&row.force_error_p99)));

    run_until(0.005, 3, stopped.path(), CUSP);
    resume(3, stopped.path(), &[]);
    assert_same_results(three.path(), stopped.path());

    run_until(0.003, 1, moved.path(), CUSP);
    for (count, end) in [(4, "time.end=0.008"), (2, "time.end=0.016")] {
        resume(count, moved.path(), &[end]);
    }
    assert_same_course(one.path(), moved.path(), 1e-3);
}

#[test]
fn exact_sums_give_the_same_run_to_rounding_on_whatever_ranks() {
    let (one, many) = (tempdir().unwrap(), tempdir().unwrap());
    run(1, one.path(), SMALL);
    run_until(0.1, 3, many.path(), SMALL);
    for (count, end) in
        [(5, "time.end=0.25"), (1, "time.end=0.5"), (2, "time.end=0.75"), (1, "time.end=1")]
    {
        resume(count, many.path(), &[end]);
    }
    assert_same_course(one.path(), many.path(), 1e-10);
    resume(1, many.path(), &["time.end=1.25"]);
    assert!(!files(many.path()).keys().any(|name| name.starts_with("checkpoint_")));
}

#[test]
fn fields_escapes_columns_and_ranks_without_bodies_work() {
    let [input, one, many] = [(); 3].map(|()| tempdir().unwrap());
    let path = input.path().join("bodies.hdf5");
    for count in [1, 3, 60] {
        let mut bodies = plummer(count);
        bodies.softenings_mut().fill(0.1);
        bodies.velocities_mut().par_update(|i, v| v * if i % 7 == 1 { 30.0 } else { 1.0 });
        bodies
            .set_column("name", Column::Text((0..count).map(|i| format!("★{i}")).collect()))
            .unwrap();
        bodies.set_column("age", Column::Numbers((0..count).map(|i| i as f64).collect())).unwrap();
        io::write(&path, &io::Header::new(0.0, Units::NBODY), &bodies).unwrap();
        let field = r#"fields=[{ model = "plummer", mass = 1, radius = 1, position = [1, 0, 0], velocity = [-0.5, 0, 0] }]"#;
        let settings = [
            "time.end=2",
            "output.every=1",
            "output.diagnostics=1",
            "events.escape_radius=6",
            field,
        ];
        let scene = (path.to_str().unwrap(), &settings[..]);
        run(1, one.path(), scene);
        run_until(0.5, 4, many.path(), scene);
        resume(2, many.path(), &[]);
        assert_same_course(one.path(), many.path(), 1e-9);
        let last = rows(many.path()).pop().unwrap();
        assert!(last.work != 0.0 && (count < 60 || last.count < 55), "{last:?}");
    }
}

#[test]
fn a_checkpoint_counts_only_if_every_part_is_whole() {
    let (whole, broken) = (tempdir().unwrap(), tempdir().unwrap());
    run(3, whole.path(), SMALL);
    let part = |name: &str| broken.path().join(format!("checkpoint_{name}.bin"));
    let harms: [&dyn Fn(); 3] = [
        &|| fs::remove_file(part("2.1")).unwrap(),
        &|| fs::write(part("2.1"), &fs::read(part("2.1")).unwrap()[..500]).unwrap(),
        &|| fs::write(part("2.1"), fs::read(part("1.1")).unwrap()).unwrap(),
    ];
    for harm in harms {
        run_until(0.6, 3, broken.path(), SMALL);
        harm();
        let notices = resume(3, broken.path(), &[]);
        assert_eq!(notices.matches("checkpoint_2.1.bin is damaged").count(), 1, "{notices}");
        assert_same_results(whole.path(), broken.path());
    }
    ["1.0", "2.2"].iter().for_each(|name| fs::remove_file(part(name)).unwrap());
    let message = refusal(2, |ranks| Run::resume_among(&broken, &[], ranks));
    assert!(message.contains("checkpoint_2.2.bin is damaged, with no sound"), "{message}");
}

#[test]
fn parts_from_after_the_checkpoint_make_way_for_those_of_other_ranks() {
    let (one, dir) = (tempdir().unwrap(), tempdir().unwrap());
    run(1, one.path(), SMALL);
    for count in [2, 1] {
        run(3, dir.path(), SMALL);
        // As a kill leaves it, before the last snapshot's first part.
        for name in ["checkpoint.bin", "snapshot_0004.0.hdf5"] {
            fs::remove_file(dir.path().join(name)).unwrap();
        }
        assert_eq!(snapshots(dir.path()).len(), 4);
        resume(count, dir.path(), &[]);
        assert_same_course(one.path(), dir.path(), 1e-10);
        let names = files(dir.path()).into_keys();
        assert_eq!(names.filter(|name| name.starts_with("snapshot")).count(), 5 * count);
    }
}

#[test]
fn a_snapshot_in_parts_is_read_as_one_by_any_of_its_names_and_in_ranges() {
    let dir = tempdir().unwrap();
    run(3, dir.path(), ("collision", &["count=500", "time.end=0"]));
    let expected = Scene::open("collision", &["count=500"]).unwrap().build().unwrap().bodies;
    for name in ["", "snapshot_0000.hdf5", "snapshot_0000", "snapshot_0000.2.hdf5"] {
        let found = io::read(dir.path().join(name)).unwrap().bodies;
        assert_same_labels(&expected, &found, name);
        assert!(misses(expected.velocities(), found.velocities())[499] < 1e-12);
    }
    let middle = io::read_range(dir.path(), 100..400).unwrap().bodies;
    assert_same_labels(&expected.select(&Vec::from_iter(100..400)), &middle, "a range");
    fs::remove_file(dir.path().join("snapshot_0000.1.hdf5")).unwrap();
    let message = io::read(dir.path()).unwrap_err().to_string();
    assert!(message.contains("snapshot_0000.1.hdf5 is missing"), "{message}");
}

#[test]
fn what_cannot_be_shared_is_refused_by_name_and_writes_nothing() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("run");
    let radii = ["bodies.0.radius=0.1", "time.integrator=leapfrog"];
    for (source, settings, words) in [
        ("figure-eight", &[][..], "the integrator ias15 (chosen as there are few"),
        ("cluster", &["count=200"], "the integrator hermite"),
        ("trojans", &["count=200"], "the integrator wisdom-holman"),
        ("plummer", &["count=50", "time.integrator=yoshida4"], "the integrator yoshida4"),
        ("figure-eight", &radii, "`events.merge = false`"),
        ("plummer", &["count=50", "forces=[{ model = \"drag\", stopping_time = 1 }]"], "`forces`"),
        ("plummer", &["count=50", "output.trajectory=true"], "`output.trajectory`"),
        ("plummer", &["count=50", "gravity.device=gpu"], "under MPI"),
        ("plummer", &["count=1e15"], "GB"),
    ] {
        let create = |ranks: &Ranks| {
            Run::create_among(Scene::open(source, settings)?, &dir, Existing::Refuse, ranks)
        };
        let message = refusal(3, create);
        assert!(message.contains(words) && !dir.exists(), "{message}");
    }
    run(1, &dir, ("figure-eight", &["time.end=0.1"]));
    let before = files(&dir);
    let message = refusal(2, |ranks| Run::resume_among(&dir, &["time.end=1"], ranks));
    assert!(message.contains("ias15") && files(&dir) == before, "{message}");
}
