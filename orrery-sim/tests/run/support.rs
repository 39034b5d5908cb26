//! Making runs, and reading what they wrote.

use std::{collections::BTreeMap, fs, path::Path};

use orrery_sim::{
    Bodies, Diagnostics,
    io::{self, RunFolder},
    run::{Existing, Observer, Outcome, Run},
    scene::Scene,
};

/// Runs a small Plummer sphere to t = 1, unless `settings` say otherwise.
pub fn run_watched(dir: &Path, settings: &[&str], observer: &mut impl Observer) -> Outcome {
    let scene = Scene::open("plummer", &[&["count=100", "time.end=1"], settings].concat()).unwrap();
    Run::create(scene, dir, Existing::Refuse).unwrap().complete(observer).unwrap()
}

pub fn run(dir: &Path, settings: &[&str]) -> Outcome {
    run_watched(dir, settings, &mut ())
}

/// Keeps a run's notices, one to a line.
#[derive(Default)]
pub struct Notices(pub String);

impl Observer for Notices {
    fn notice(&mut self, text: &str) {
        self.0.extend([text, "\n"]);
    }
}

pub fn snapshots(dir: &Path) -> Vec<(f64, Bodies)> {
    let read = |path| io::read(path).map(|it| (it.header.time.unwrap(), it.bodies)).unwrap();
    RunFolder::new(dir).snapshots().unwrap().into_iter().map(read).collect()
}

pub fn snapshot_times(dir: &Path) -> Vec<f64> {
    snapshots(dir).into_iter().map(|(time, _)| time).collect()
}

pub fn rows(dir: &Path) -> Vec<Diagnostics> {
    let table = csv::Reader::from_path(dir.join("diagnostics.csv")).unwrap();
    table.into_deserialize().map(Result::unwrap).collect()
}

pub fn assert_same_results(left: &Path, right: &Path) {
    assert_eq!(rows(left), rows(right));
    assert!(snapshots(left) == snapshots(right), "the snapshots differ");
}

/// The name and the bytes of every file in `dir`.
pub fn files(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(dir).unwrap().map(Result::unwrap);
    entries
        .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
        .collect()
}
