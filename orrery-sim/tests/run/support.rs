//! Making runs, and reading what they wrote.

use std::{collections::BTreeMap, fs, ops::ControlFlow, path::Path};

use orrery_sim::{
    Bodies, Diagnostics,
    io::Outputs,
    run::{Existing, Observer, Outcome, Progress, Run},
    scene::Scene,
};
use tempfile::{TempDir, tempdir};

/// Runs a small Plummer sphere to t = 1, unless `settings` say otherwise.
pub fn run_watched(dir: &Path, settings: &[&str], observer: &mut impl Observer) -> Outcome {
    let scene = Scene::open("plummer", &[&["count=100", "time.end=1"], settings].concat()).unwrap();
    Run::create(scene, dir, Existing::Refuse).unwrap().complete(observer).unwrap()
}

pub fn run(dir: &Path, settings: &[&str]) -> Outcome {
    run_watched(dir, settings, &mut ())
}

/// Stops a run once its time has passed this.
pub struct StopAfter(pub f64);

impl Observer for StopAfter {
    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        if progress.time > self.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

pub fn finished(settings: &[&str]) -> TempDir {
    let dir = tempdir().unwrap();
    run(dir.path(), settings);
    dir
}

pub fn resume(dir: &Path, settings: &[&str]) -> Outcome {
    Run::resume(dir, settings).unwrap().complete(&mut ()).unwrap()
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
    let outputs = Outputs::open(dir).unwrap();
    outputs.iter().map(Result::unwrap).map(|it| (it.header.time.unwrap(), it.bodies)).collect()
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
