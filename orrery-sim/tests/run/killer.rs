//! Killing runs at random moments. The quick tests and the long ones share it.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use orrery_sim::io::{Outputs, RunFolder};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PLANETS: &str = "mass,x,y,z,vx,vy,vz
1,0,0,0,0,0,0
1e-3,1,0,0,0,1,0.01
3e-4,0,1.9,0.02,-0.72,0,0
0,-3.1,0,0,0,-0.57,0
";

/// For each integrator, a scene and its settings.
const RUNS: [(&str, &str); 6] = [
    ("plummer", "time.integrator=leapfrog count=300 time.end=2 output.every=0.1"),
    ("planets.csv", "time.integrator=leapfrog units=nbody time.end=200 output.every=0.05"),
    ("planets.csv", "time.integrator=yoshida4 units=nbody time.end=500 output.every=25"),
    ("planets.csv", "time.integrator=ias15 units=nbody time.end=1000 output.every=0.25"),
    ("planets.csv", "time.integrator=wisdom-holman units=nbody time.end=1e4 output.every=2.5"),
    ("plummer", "time.integrator=hermite count=64 gravity.softening=0 time.end=4 output.every=0.2"),
];

/// Kills runs of every integrator, `kills` times in all. Nothing that a killed run leaves may be
/// damaged, and resuming must end with the files of an unbroken run.
pub fn kill_and_resume(kills: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (scene, settings) in RUNS {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("planets.csv"), PLANETS).unwrap();
        let [whole, broken] = ["whole", "broken"].map(|name| scratch.path().join(name));
        let go_on = |dir: &Path| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_orrery"));
            command.current_dir(&scratch).stdout(Stdio::null()).stderr(Stdio::null());
            if ["checkpoint.bin", "checkpoint.previous.bin"].iter().any(|it| dir.join(it).exists())
            {
                command.arg("resume").arg(dir);
            } else {
                // Checkpoints are so frequent that many kills fall within the writing of a file.
                command.args(["run", scene, "--set=output.checkpoint=0.005", "--out"]).arg(dir);
                command.args(settings.split(' ').map(|setting| format!("--set={setting}")));
            }
            command.spawn().unwrap()
        };
        let finish = |dir: &Path| {
            assert!(go_on(dir).wait().unwrap().success(), "{settings}");
            results(dir)
        };
        let began = Instant::now();
        let expected = finish(&whole);
        let mut patience = began.elapsed().min(Duration::from_secs(1)) / 2;

        let mut left = kills.div_ceil(RUNS.len());
        while left > 0 {
            let mut run = go_on(&broken);
            sleep(patience.mul_f64(random.random()));
            run.kill().unwrap();
            match run.wait().unwrap().code() {
                None => left -= 1,
                Some(code) => {
                    assert!(code == 0 && results(&broken) == expected, "{settings}");
                    fs::remove_dir_all(&broken).unwrap();
                    patience = patience.mul_f64(0.95);
                }
            }
            if RunFolder::new(&broken).output_files().is_ok_and(|files| !files.is_empty()) {
                Outputs::open(&broken).unwrap().iter().for_each(|output| drop(output.unwrap()));
            }
        }
        assert!(finish(&broken) == expected, "{settings}");
    }
}

/// The bytes of each file but the checkpoints.
fn results(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let names = fs::read_dir(dir).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| !name.starts_with("checkpoint"));
    names.map(|name| (name.clone(), fs::read(dir.join(name)).unwrap())).collect()
}
