//! The `orrery` binary, as people use it.

use std::{
    process::{Child, Command, Stdio},
    thread::sleep,
    time::Duration,
};

use approx::assert_relative_eq;
use orrery_sim::{Species, scene::BuiltIn};

use crate::{
    shell::{Shell, with_real_snapshots},
    support::{assert_same_results, rows, snapshots},
};

#[test]
fn the_examples_in_the_manual_work() {
    for page in [
        include_str!("../../../docs/commands.md"),
        include_str!("../../../docs/runs.md"),
        #[cfg(feature = "gpu")]
        include_str!("../../../docs/gpu.md"),
        include_str!("../../../docs/scenes.md"),
        include_str!("../../../docs/models.md"),
    ] {
        let shell = Shell::new();
        let blocks = Vec::from_iter(page.split("```").skip(1).step_by(2));
        assert!(!blocks.is_empty());
        for block in blocks {
            match block.split_once('\n').unwrap() {
                ("sh", lines) => lines.lines().for_each(|line| drop(shell.ok(line))),
                ("toml", scene) => {
                    shell.write("example.toml", scene);
                    shell.ok("orrery run example.toml --out example --force");
                }
                (language, _) => panic!("no way to run {language}"),
            }
        }
    }
}

#[test]
fn every_built_in_scene_is_listed_printed_and_runs() {
    let shell = Shell::new();
    let list = shell.ok("orrery scenes");
    for scene @ BuiltIn { name, text } in BuiltIn::ALL {
        assert!(list.lines().any(|line| line.starts_with(name) && line.ends_with(scene.summary())));
        assert_eq!(shell.ok(&format!("orrery scenes {name}")), *text);
        let count = if text.contains("\ncount =") || text.contains("{ count") {
            "--set count=400"
        } else {
            ""
        };
        let settings = format!("{count} --set time.end=0.1 --set output.every=0.1");
        let outcome = shell.json(&format!("orrery run {name} --out {name} {settings}"));
        assert!(outcome["energy_error"].as_f64().unwrap() < 1e-2, "{name}: {outcome}");
    }
}

#[test]
fn run_and_info_report_what_was_written() {
    let shell = Shell::new();
    let run = shell.json("orrery run hernquist --out run --set count=300 --set 'time.end=40 Myr'");
    let last = rows(&shell.path("run")).pop().unwrap();
    assert_relative_eq!(last.time, 0.04 / 0.977_792_22, max_relative = 1e-8);
    assert_eq!((&run["count"], &run["steps"]), (&300.into(), &last.steps.into()));
    assert_eq!(
        (&run["time"], &run["energy_error"]),
        (&last.time.into(), &last.energy_error.into())
    );
    assert!(run["seconds"].as_f64().unwrap() > 0.0);

    let info = shell.json("orrery info run");
    assert_eq!((&info["time"], &info["snapshots"]), (&run["time"], &3.into()));
    assert_eq!((&info["units"], &info["cosmological"]), (&"galactic".into(), &false.into()));

    shell.ok("orrery convert run/snapshot_0000.hdf5 suns.hdf5 --set units=cluster");
    let mass = shell.json("orrery info suns.hdf5")["total_mass"].as_f64().unwrap();
    assert_relative_eq!(mass, 1e11, max_relative = 1e-12);
}

#[test]
fn forces_are_newtons_in_the_inputs_order() {
    let shell = Shell::new();
    shell.write("pair.csv", "id,mass,x,y,z,vx,vy,vz\n9,8,0,0,0,0,0,0\n4,1,0,2,0,0,0,0\n");
    let report =
        shell.json("orrery forces pair.csv --set units=nbody --out f.csv --repeat 2 --threads 3");
    assert_eq!((&report["method"], &report["device"]), (&"direct".into(), &"cpu".into()));
    assert_eq!((&report["count"], &report["threads"]), (&2.into(), &3.into()));
    assert!(report["error_p99"].as_f64().unwrap() < 1e-14);

    let mut table = csv::Reader::from_path(shell.path("f.csv")).unwrap();
    assert_eq!(table.headers().unwrap(), vec!["id", "ax", "ay", "az", "potential"]);
    let found: Vec<f64> = table.deserialize::<[f64; 5]>().flat_map(Result::unwrap).collect();
    let expected = [9.0, 0.0, 0.25, 0.0, -0.5, 4.0, 0.0, -2.0, 0.0, -4.0];
    assert_relative_eq!(found[..], expected[..], epsilon = 1e-14);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let shell = Shell::new();
    let settings = "--set count=8000 --set time.end=0.1 --set output.every=0.05";
    for threads in [1, 3] {
        shell.ok(&format!("orrery run plummer --out {threads} --threads {threads} {settings}"));
    }
    assert_same_results(&shell.path("1"), &shell.path("3"));
}

/// Starts `line`, and sends it `signal` once `file` has appeared. Returns its exit code.
fn signal_at(shell: &Shell, line: &str, file: &str, signal: &str) -> Option<i32> {
    let mut child: Child =
        shell.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !shell.path(file).exists() {
        assert!(child.try_wait().unwrap().is_none(), "{line} ended early");
        sleep(Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    child.wait().unwrap().code()
}

#[test]
fn a_run_that_is_interrupted_and_killed_ends_with_the_bits_of_an_unbroken_one() {
    let shell = Shell::new();
    // The end is far off, so that the signals find the run still going.
    let start = "orrery run plummer --set count=1000 --set time.end=1e3 --set output.every=0.25 \
                 --set output.checkpoint=0.02";
    let mut line = format!("{start} --out broken");
    for (signal, code) in [("INT", Some(130)), ("KILL", None), ("TERM", Some(130)), ("KILL", None)]
    {
        let written =
            (0..).take_while(|n| shell.path(&format!("broken/snapshot_{n:04}.hdf5")).exists());
        let next = format!("broken/snapshot_{:04}.hdf5", written.count() + 1);
        assert_eq!(signal_at(&shell, &line, &next, signal), code);
        line = "orrery resume broken".to_owned();
    }
    let end = snapshots(&shell.path("broken")).pop().unwrap().0 + 1.0;
    shell.ok(&format!("orrery resume broken --set time.end={end}"));
    shell.ok(&format!("{start} --out whole --set time.end={end} --set output.diagnostics=0.25"));
    assert_same_results(&shell.path("broken"), &shell.path("whole"));
}

#[test]
#[ignore = "needs ORRERY_SNAPSHOTS"]
fn gadgets_galaxy_collision_starts_with_the_softenings_given() {
    let shell = with_real_snapshots();
    let outcome = shell.json(
        "orrery run real/galaxy_littleendian.dat --out run --set units=galactic \
         --set gravity.softening.halo=1.0 --set gravity.softening.disc=0.4 \
         --set time.end=0.02 --set output.every=0.02 --set output.diagnostics=0.02",
    );
    assert_eq!(outcome["count"], 60_000);
    assert!(outcome["energy_error"].as_f64().unwrap() < 2e-3);
    let (time, bodies) = snapshots(&shell.path("run")).pop().unwrap();
    assert_eq!(time, 0.02);
    assert!(
        bodies.iter().all(|b| b.softening == if b.species == Species::Halo { 1.0 } else { 0.4 })
    );
}
