//! What a run writes, and when.

use std::{f64::consts::TAU, fs, num::NonZero};

use approx::assert_relative_eq;
use orrery_sim::{
    run::{Existing, Forces, Run},
    scene::Scene,
};
use proptest::prelude::*;
use tempfile::tempdir;

use crate::support::*;

fn row_times(dir: &std::path::Path) -> Vec<f64> {
    rows(dir).iter().map(|row| row.time).collect()
}

#[test]
fn snapshots_are_at_exactly_the_times_asked_for() {
    let tenths = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0];
    let cases: [(&[&str], &[f64]); 8] = [
        (&["output.every=0.1", "time.step=0.03"], &tenths),
        (&["output.every=0.4"], &[0.0, 0.4, 0.8, 1.0]),
        (&["output.every=5"], &[0.0, 1.0]),
        (&["output.times=[0.75, 0, 0.498046875, 0.75, 1, 7]"], &[0.0, 0.498046875, 0.75, 1.0]),
        (&["output.every=0.5", "output.times=[0.2, 0.5]"], &[0.0, 0.2, 0.5, 1.0]),
        (&["time.end=-1", "output.every=0.4"], &[0.0, -0.4, -0.8, -1.0]),
        (&["time.start=-0.3", "time.end=0.1", "output.every=0.1"], &[-0.3, -0.2, -0.1, 0.0, 0.1]),
        (&["time.end=0"], &[0.0]),
    ];
    for (settings, times) in cases {
        let dir = tempdir().unwrap();
        assert!(run(dir.path(), settings).finished);
        assert_eq!(snapshot_times(dir.path()), times, "{settings:?}");
    }
}

#[test]
fn each_snapshot_holds_the_state_at_its_stamped_time() {
    let dir = tempdir().unwrap();
    let (table, out) = (dir.path().join("orbit.csv"), dir.path().join("run"));
    fs::write(&table, "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n").unwrap();
    let settings = ["units=nbody", &format!("time.end={TAU}"), "time.step=0.003", "output.every=1"];
    let run = Run::create(Scene::open(table, &settings).unwrap(), &out, Existing::Refuse);
    assert_eq!(run.unwrap().complete(&mut ()).unwrap().snapshots, 8);
    for (time, bodies) in snapshots(&out) {
        let on_the_circle = [time.cos(), time.sin(), 0.0].into();
        assert_relative_eq!(bodies.at(1).position, on_the_circle, epsilon = 1e-4);
    }
}

#[test]
fn by_default_there_are_a_hundred_outputs_and_a_row_for_each() {
    let dir = tempdir().unwrap();
    run(dir.path(), &["time.end=0.7"]);
    assert_eq!(snapshot_times(dir.path()).len(), 101);
    assert_eq!(row_times(dir.path()), snapshot_times(dir.path()));
}

#[test]
fn diagnostics_have_their_own_interval() {
    let dir = tempdir().unwrap();
    run(dir.path(), &["output.every=0.5", "output.diagnostics=0.3"]);
    assert_eq!(row_times(dir.path()), [0.0, 0.3, 0.6, 0.9, 1.0]);
    assert_eq!(snapshot_times(dir.path()), [0.0, 0.5, 1.0]);
}

#[test]
fn outputs_and_checkpoints_change_no_bit() {
    let end_state = |settings: &[&str]| {
        let dir = tempdir().unwrap();
        run(dir.path(), settings);
        snapshots(dir.path()).into_iter().find(|(time, _)| *time == 1.0).unwrap()
    };
    let unwatched = end_state(&["output.every=1", "output.diagnostics=1"]);
    assert!(unwatched == end_state(&["output.every=0.07", "output.checkpoint=1e-9"]));
    assert!(unwatched == end_state(&["time.end=1.5", "output.times=[1]"]));
}

#[test]
fn the_resolved_scene_leaves_nothing_open_and_gives_the_same_bits() {
    for (name, count) in [("plummer", "count=100"), ("collision", "count=6000")] {
        let [first, second] = [(); 2].map(|()| tempdir().unwrap());
        let scene = Scene::open(name, &[count, "time.end=0.02", "output.every=0.01"]).unwrap();
        Run::create(scene, &first, Existing::Refuse).unwrap().complete(&mut ()).unwrap();

        let resolved = first.path().join("scene.toml");
        let text = fs::read_to_string(&resolved).unwrap();
        for key in ["units", "seed", "taper", "softening", "tolerance", "leapfrog", "diagnostics"] {
            assert!(text.contains(key), "{key} is not in {text}");
        }
        let again = Run::create(Scene::open(resolved, &[]).unwrap(), &second, Existing::Refuse);
        again.unwrap().complete(&mut ()).unwrap();
        assert_same_results(first.path(), second.path());
        let again = fs::read_to_string(second.path().join("scene.toml")).unwrap();
        assert_eq!(text.parse::<Scene>().unwrap(), again.parse().unwrap());
    }
}

#[test]
fn a_missed_tolerance_is_called_out_once() {
    // Rounding alone misses the first.
    for (tolerance, expected) in [("1e-20", 1), ("1e-2", 0), ("0", 0)] {
        let settings = [
            "count=3000",
            "time.end=0.01",
            "output.every=0.01",
            &format!("gravity.tolerance={tolerance}"),
        ];
        let (dir, mut notices) = (tempdir().unwrap(), Notices::default());
        run_watched(dir.path(), &settings, &mut notices);
        let forces =
            Forces::measure(Scene::open("plummer", &settings).unwrap(), NonZero::<u32>::MIN, None);
        for text in [notices.0, forces.unwrap().notices.concat()] {
            assert_eq!(text.matches("above the tolerance").count(), expected, "{text}");
        }
    }
}

#[test]
fn one_of_a_kind_is_reported_in_the_singular() {
    let dir = tempdir().unwrap();
    let text = run(dir.path(), &["count=1", "time.step=1", "output.every=1"]).to_string();
    assert!(text.starts_with("1 body at t = 1 after 1 step;"), "{text}");
}

proptest! {
    #![proptest_config(crate::seeded(16))]

    #[test]
    fn any_span_in_equal_parts_has_one_more_snapshot_than_parts(
        start in prop_oneof![-1.0..1.0, Just(2_460_676.5)],
        length in prop_oneof![-0.1..-0.01, 0.01..0.1],
        parts in 1..12_usize,
    ) {
        let (dir, end) = (tempdir().unwrap(), start + length);
        let every = format!("output.every={}", f64::abs(length) / parts as f64);
        run(dir.path(), &["count=4", &format!("time.start={start}"), &format!("time.end={end}"), &every]);
        let (times, row_times) = (snapshot_times(dir.path()), row_times(dir.path()));
        prop_assert_eq!((times.len(), times[0], times[parts]), (parts + 1, start, end));
        prop_assert_eq!(row_times.len(), 20_usize.next_multiple_of(parts) + 1);
        prop_assert!(times.iter().all(|time| row_times.contains(time)));
    }
}
