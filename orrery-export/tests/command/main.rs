//! Runs the real `orrery-export`, and decodes what it writes.

mod bad_input;
#[cfg(feature = "commits")]
mod commits;
mod density;
mod fields;
mod films;
mod manual;
mod sources;
mod stills;
mod tutorials;

use std::{
    env,
    f64::consts::TAU,
    fs,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use orrery_sim::{
    Bodies, Body, Units,
    io::{self, Header, RunFolder},
};
use serde_json::Value;
use tempfile::TempDir;

/// A folder to work in. It holds `run`: a sun, and a planet that goes once round it in a year.
struct Desk(TempDir);

impl Desk {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn new() -> Self {
        let desk = Self::empty();
        fs::create_dir(desk.path("run")).unwrap();
        for number in 0..=12 {
            let time = number as f64 / 12.0;
            let (sin, cos) = (TAU * time).sin_cos();
            let planet = Body::new(1e-3, [cos, sin, 0.0], [-TAU * sin, TAU * cos, 0.0]);
            let bodies = Bodies::from_iter([Body::new(1.0, [0.0; 3], [0.0; 3]), planet]);
            let path = RunFolder::new(desk.path("run")).snapshot_path(number);
            io::write(path, &Header::new(time, Units::SOLAR), &bodies).unwrap();
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orrery-export"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// The standard output of a `script` that must succeed. Cargo builds the `orrery` program beside this one
    /// when it tests the whole workspace.
    fn shell(&self, script: &str) -> String {
        let built = Path::new(env!("CARGO_BIN_EXE_orrery-export")).parent().unwrap().to_owned();
        let others = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([built].into_iter().chain(env::split_paths(&others))).unwrap();
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-ec", script]).current_dir(&self.0).env("PATH", path).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn png(&self, name: &str) -> Picture {
        let file = BufReader::new(fs::File::open(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        assert!(reader.info().srgb.is_some());
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut rgb).unwrap().width as usize;
        Picture { width, rgb }
    }
}

#[derive(PartialEq)]
struct Picture {
    width: usize,
    rgb: Vec<u8>,
}

impl Picture {
    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.rgb.as_chunks().0[y * self.width + x]
    }

    fn is_lit(&self, x: usize, y: usize) -> bool {
        self.at(x, y).iter().any(|&level| level > 150)
    }
}

/// A view of the run in which the sun is at (80, 60), and the planet 40 pixels from it.
const VIEW: &str =
    "--size 160x120 --set camera.width=4 --set camera.centre=[0,0,0] --set camera.inclination=0";

fn report(command: &mut Command) -> Value {
    let Output { status, stdout, stderr } = command.arg("--json").output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(status.success() && stderr.lines().all(|line| line.starts_with("note: ")), "{stderr}");
    serde_json::from_slice(&stdout).unwrap()
}
