//! Bad input gets one message and a failing exit, and loses nothing.

use std::fs;

use crate::{
    shell::{Shell, with_real_snapshots},
    support::{files, snapshot_times},
};

const SMALL: &str = "orrery run plummer --set count=50 --set time.end=0.2 --set output.every=0.1";

#[test]
fn a_bad_scene_or_file_is_refused_before_anything_is_written() {
    let shell = Shell::new();
    let table = |name, rows| shell.write(name, format!("mass,x,y,z,vx,vy,vz\n{rows}"));
    table("good.csv", "1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n");
    table("nan.csv", "1,0,0,0,0,0,0\n1,nan,0,0,0,1,0\n");
    table("negative.csv", "1,0,0,0,0,0,0\n-1,1,0,0,0,1,0\n");
    table("coincident.csv", "1,0,0,0,0,0,0\n1,0,0,0,0,1,0\n");
    table("none.csv", "");
    shell.write("empty.toml", "");
    shell.write("lost.toml", "[[bodies]]\nfile = 'gone.dat'");
    shell.ok("orrery convert good.csv whole.gadget");
    shell.write("cut.gadget", &fs::read(shell.path("whole.gadget")).unwrap()[..300]);

    let ready = "--set units=nbody --set time.end=1";
    for (arguments, expected) in [
        ("plumer".to_owned(), "did you mean `plummer`?"),
        ("missing.dat".to_owned(), "no file or built-in scene named `missing.dat`"),
        (".".to_owned(), "the folder holds no snapshots"),
        ("lost.toml".to_owned(), "gone.dat"),
        ("empty.toml".to_owned(), "no bodies"),
        (format!("cut.gadget {ready}"), "cut off"),
        (format!("nan.csv {ready}"), "finite"),
        (format!("negative.csv {ready}"), "mass"),
        (format!("none.csv {ready}"), "no bodies"),
        (format!("coincident.csv {ready}"), "ids 1 and 2"),
        (format!("good.csv {ready} --set count=9"), "only files"),
        ("good.csv --set time.end=1".to_owned(), "--set units=nbody"),
        ("good.csv --set units=nbody".to_owned(), "--set time.end="),
        ("plummer --set time.edn=1".to_owned(), "did you mean `end`?"),
        ("hernquist --set 'time.end=3 kpc'".to_owned(), "is a length, but a time is needed"),
        ("plummer --set count=1e13".to_owned(), "of memory"),
        ("plummer --set gravity.tolerance=2".to_owned(), "`gravity.tolerance`"),
        ("plummer --set output.every=0".to_owned(), "`output.every`"),
        ("plummer --set output.every=1e-9".to_owned(), "a million"),
        ("plummer --set output.times=[-1]".to_owned(), "leads away from -1"),
        ("plummer --set count=1e6 --set output.every=3e-5".to_owned(), "GB free"),
        // Drawing the bodies would find the other fault.
        (
            "plummer --set count=1e6 --set output.every=3e-5 --set bodies.0.taper=0".to_owned(),
            "GB free",
        ),
        ("plummer --set time.step=1e-30".to_owned(), "steps; raise it, as the most is 1e12"),
    ] {
        shell.refuses(&format!("orrery run {arguments} --out run"), expected);
        assert!(!shell.path("run").exists(), "{arguments}");
    }
    shell.refuses("orrery resume .", "no checkpoint");
    shell.refuses("orrery run plummer --out good.csv", "a file is where a folder is needed");
    shell.refuses("orrery convert good.csv no/such.hdf5", "its folder does not exist");
    shell.refuses("orrery scenes hernqist", "did you mean `hernquist`?");
    shell.refuses("orrery info cut.gadget", "cut off");
    shell.refuses("orrery convert good.csv out.hdf5 --set seed=2", "no setting but `units`");
}

#[test]
fn a_run_is_replaced_only_by_force_and_only_by_a_valid_one() {
    let shell = Shell::new();
    shell.ok(&format!("{SMALL} --out run"));
    shell.write("run/notes.txt", "mine");
    let before = files(&shell.path("run"));

    shell.refuses(&format!("{SMALL} --out run"), "holds a run");
    shell.refuses(&format!("{SMALL} --out run --force --set gravity.tolerance=2"), "tolerance");
    shell.refuses("orrery run run/scene.toml --out run --force", "is an input");
    shell.refuses("orrery run run/../run/snapshot_0002.hdf5 --out run --force", "is an input");
    assert!(files(&shell.path("run")) == before);

    shell.ok(&format!("{SMALL} --out run --force --set time.end=0.1"));
    assert_eq!(snapshot_times(&shell.path("run")), [0.0, 0.1]);
    assert_eq!(shell.read("run/notes.txt"), "mine");
    shell.refuses(&format!("{SMALL} --out ."), "is not empty");
}

#[test]
fn files_that_no_run_wrote_survive_even_force() {
    let shell = Shell::new();
    shell.ok(&format!("{SMALL} --out run"));
    shell.write("body.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n");
    shell.ok("orrery convert body.csv other.hdf5");
    let assert_kept = |dir: &str, name: &str, lines: &[&str]| {
        let before = files(&shell.path(dir));
        lines.iter().for_each(|line| shell.refuses(line, &format!("own: {dir}/{name}; move")));
        assert!(files(&shell.path(dir)) == before, "{dir}/{name}");
    };
    let [plain, forced, over_run] =
        ["own", "own --force", "run --force"].map(|out| format!("{SMALL} --out {out}"));
    for name in ["scene.toml", "diagnostics.csv", "checkpoint.bin", "snapshot_0007.hdf5"] {
        fs::create_dir(shell.path("own")).unwrap();
        fs::copy(shell.path("other.hdf5"), shell.path("own").join(name)).unwrap();
        assert_kept("own", name, &[&plain, &forced]);
        shell.write("own/.lock", "");
        assert_kept("own", name, &[&plain, &forced]);
        fs::remove_dir_all(shell.path("own")).unwrap();
    }
    fs::create_dir(shell.path("own")).unwrap();
    fs::copy(shell.path("run/scene.toml"), shell.path("own/scene.toml")).unwrap();
    assert_kept("own", "scene.toml", &[&plain, &forced]);

    fs::copy(shell.path("other.hdf5"), shell.path("run/snapshot_0004.hdf5")).unwrap();
    assert_kept("run", "snapshot_0004.hdf5", &[&over_run, "orrery resume run --set time.end=1"]);
}

#[test]
fn other_commands_replace_no_input_and_no_strangers_file() {
    let shell = Shell::new();
    let table = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n";
    ["in.csv", "other.csv"].into_iter().for_each(|name| shell.write(name, table));
    shell.refuses("orrery convert in.csv other.csv", "--force");
    shell.refuses("orrery convert in.csv ./in.csv --force", "replace the input");
    shell.refuses("orrery forces in.csv --set units=si --out other.csv", "--force");
    shell
        .refuses("orrery forces in.csv --set units=si --out ./in.csv --force", "replace the input");
    assert_eq!([shell.read("in.csv"), shell.read("other.csv")], [table; 2]);
    shell.ok("orrery forces in.csv --set units=si --out other.csv --force");
    shell.ok("orrery forces in.csv --set units=si --out other.csv");
}

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn real_files_that_cannot_be_evolved_as_they_are_say_why() {
    let shell = with_real_snapshots();
    for (file, expected) in [
        ("gadget4_lcdm_001.hdf5", "comoving"),
        ("test_g2_snap.0", "comoving"),
        ("swift_perturbed.hdf5", "periodic"),
        ("galaxy_littleendian.dat", "--set units=galactic"),
        ("nbabel_input128", "--set units=nbody"),
        ("solar_system.csv", r#"length="au",mass="kg",time="day""#),
    ] {
        shell.refuses(&format!("orrery run real/{file} --out run --set time.end=1"), expected);
    }
}
