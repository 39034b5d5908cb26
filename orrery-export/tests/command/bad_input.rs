//! Each mistake gets one message, a failing exit status, and no file.

use std::{fs, process::Command};

use crate::Desk;

fn assert_refused(desk: &Desk, command: &mut Command, words: &str) {
    let before = desk.names();
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(),
        "{command:?}: {message}"
    );
    assert!(
        message.matches("error:").count() == 1 && message.contains(words),
        "{command:?}: {message}"
    );
    assert_eq!(desk.names(), before);
}

#[test]
fn wrong_arguments_are_refused() {
    let desk = Desk::new();
    fs::create_dir(desk.path("empty")).unwrap();
    for (arguments, words) in [
        ("missing.hdf5 --out a.png", "missing.hdf5"),
        ("empty --out a.png", "empty"),
        ("run --out a.jpg", "end the name in .png"),
        ("run --out nowhere/a.mp4", "cannot write nowhere/a.mp4"),
        ("run --out no/such/a.png", "its folder does not exist; check the path"),
        ("run --out a.png --size 1920", "such as 1920x1080"),
        ("run --out a.png --size 0x10", "such as 1920x1080"),
        ("run --out a.png --size 100000x100000", "too large"),
        ("run --out a.mp4 --size 100000x100000", "100000x100000"),
        ("run --out a.mp4 --size 641x361", "try --size 640x360"),
        ("run --out a.png --time -2", "from 0 to 1"),
        ("run --out a.png --time 2kpc", "a time is needed"),
        ("run --out a.mp4 --time 0.5", "--time has no meaning"),
        ("run --out a.png --duration 5", "--duration has no meaning"),
        ("run --out a.mp4 --duration 61min", "3660"),
        ("run --out a.mp4 --duration 3kpc", "a time is needed"),
        ("run --out a.mp4 --duration nan", "from 0.1 to 3600"),
        ("run/snapshot_0000.hdf5 --out a.mp4", "a film needs a run"),
        ("run --out a.png --set look.glwo=1", "did you mean `look.glow`?"),
        ("run --out a.png --set camera.width", "KEY=VALUE"),
        ("run --out a.png --set camera.width=1 --set camera.centre=[50,0,0]", "no body is in view"),
        ("run --out a.exr --bits 16", "--bits has no meaning"),
        ("run --out a.png --bits 12", "8, 16"),
        ("run --out f%04d.png --time 1", "--time has no meaning"),
        ("run --out a.png --view none.toml", "found no view there"),
        ("run --out a.png --set camera.follow=Pluto", "nothing is named `Pluto`"),
        ("run --out a.png --set look.colour=sped", "did you mean `speed`?"),
        ("figure-eight --out a.png --time 7", "from 0 to 6.3"),
        ("run --out a.png --threads 0", "--threads"),
    ] {
        assert_refused(&desk, &mut desk.command(arguments), words);
    }
}

#[test]
fn wrong_bodies_are_refused() {
    let desk = Desk::new();
    for (row, words) in [
        ("1,nan,0,0,0,0,0", "finite"),
        ("-1,0,0,0,0,0,0", "mass"),
        ("", "no bodies"),
        ("1,1e200,0,0,0,0,0\n1,0,0,0,0,0,0", "too far apart"),
    ] {
        fs::write(desk.path("bodies.csv"), format!("mass,x,y,z,vx,vy,vz\n{row}\n")).unwrap();
        assert_refused(&desk, &mut desk.command("bodies.csv --out a.png"), words);
    }
}

#[test]
fn a_snapshot_that_is_cut_off_is_named() {
    let desk = Desk::new();
    let path = desk.path("run/snapshot_0007.hdf5");
    let whole = fs::read(&path).unwrap();
    fs::write(path, &whole[..whole.len() / 2]).unwrap();
    for out in ["a.png", "a.exr"] {
        let mut command = desk.command(&format!("run/snapshot_0007.hdf5 --out {out}"));
        assert_refused(&desk, &mut command, "snapshot_0007.hdf5");
    }
}

#[test]
fn a_film_that_fails_leaves_nothing() {
    let desk = Desk::new();
    let falling = "time.end = 2\nbodies = [{ mass = 1 }, { mass = 1, position = [1, 0, 0] }]";
    fs::write(desk.path("falling.toml"), falling).unwrap();
    for out in ["a.mp4", "a.gif", "new/%d.exr"] {
        assert_refused(&desk, &mut desk.command(&format!("falling.toml --out {out}")), "collide");
    }
}

#[test]
fn the_source_is_never_overwritten() {
    let desk = Desk::new();
    let snapshot = fs::read(desk.path("run/snapshot_0000.hdf5")).unwrap();
    fs::write(desk.path("odd.png"), &snapshot).unwrap();
    assert_refused(&desk, &mut desk.command("odd.png --out run/../odd.png"), "is the source");
    assert_eq!(fs::read(desk.path("odd.png")).unwrap(), snapshot);
}

#[test]
fn with_no_driver_the_packages_are_named() {
    let desk = Desk::new();
    let mut command = desk.command("run --out a.png");
    // This is how libEGL is told where its drivers are.
    command.env("__EGL_VENDOR_LIBRARY_FILENAMES", desk.path("none.json"));
    assert_refused(&desk, &mut command, "apt install libegl1");
}
