//! Kills, full disks and damaged checkpoints.

use std::fs;

use orrery_sim::run::{Run, RunError};

use crate::{killer::kill_and_resume, shell::Shell, support::*};

#[test]
fn killed_runs_end_with_the_files_of_unbroken_ones() {
    kill_and_resume(18);
}

#[test]
fn a_write_that_fails_names_its_file_and_leaves_a_run_that_can_be_resumed() {
    // A limit on the size of files stands for a full disk. It counts blocks of 512 bytes.
    for (settings, blocks, file) in [
        ("count=2 output.every=0.25", 12, "snapshot_0000.hdf5"),
        ("count=2 output.every=0.5 output.diagnostics=0.001", 100, "diagnostics.csv"),
        (
            "count=20 output.every=0.001 output.diagnostics=0.5 output.trajectory=true",
            400,
            "trajectory_0001.hdf5",
        ),
    ] {
        let (shell, settings) = (Shell::new(), Vec::from_iter(settings.split(' ')));
        let run = format!(
            "orrery run plummer --out run --set time.end=1 --set {}",
            settings.join(" --set ")
        );
        let line = format!("sh -c 'trap \"\" XFSZ; ulimit -f {blocks}; {run}'");
        let output = shell.command(&line).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let last = said.lines().last().unwrap();
        assert!(output.status.code() == Some(1) && last.contains(file), "{said}");
        assert!(last.starts_with("error: ") && last.contains("raise the limit"), "{said}");
        assert!(shell.read("run/diagnostics.csv").ends_with('\n'));
        assert!(files(&shell.path("run")).keys().all(|name| !name.ends_with(".partial")));

        shell.ok("orrery resume run");
        assert_same_results(&shell.path("run"), finished(&settings).path());
    }
}

#[test]
fn a_checkpoint_that_is_cut_or_changed_anywhere_is_known_to_be_damaged() {
    let dir = finished(&["count=2", "time.end=0"]);
    fs::remove_file(dir.path().join("checkpoint.previous.bin")).unwrap();
    let path = dir.path().join("checkpoint.bin");
    let whole = fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1;
        for bytes in [&whole[..at], &changed] {
            fs::write(&path, bytes).unwrap();
            assert!(matches!(Run::resume(&dir, &[]), Err(RunError::Damaged(_))), "byte {at}");
        }
    }
}
