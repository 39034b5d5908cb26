//! The `orrery` command under a launcher.

use crate::shell::Shell;

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_several_ranks_once() {
    let (shell, run) =
        (Shell::new(), "orrery run plummer --out run --set count=10 --set time.end=0");
    for [rank, count] in
        [["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"], ["PMI_RANK", "PMI_SIZE"]]
    {
        shell.refuses(
            &format!("env {rank}=0 {count}=4 {run}"),
            "4 ranks were started, but this build",
        );
        assert_eq!(shell.ok(&format!("env {rank}=3 {count}=4 {run}")), "");
        assert!(!shell.path("run").exists());
    }
    shell.ok(&format!("env PMI_RANK=0 PMI_SIZE=1 {run}"));
}

#[cfg(feature = "mpi")]
mod under_mpirun {
    use std::{
        env, fs,
        process::{Child, Command, Stdio},
        thread::sleep,
        time::Duration,
    };

    use orrery_sim::ranks::Ranks;

    use super::Shell;
    use crate::support::{assert_same_results, rows};

    /// Open MPI's, with as many ranks as are asked for on any machine, and nothing leaving it.
    const MPIRUN: &str = "mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet --timeout 300 \
        --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo";

    const RUN: &str = "orrery run hernquist --set count=9000 --set time.end=0.012 --set output.every=0.002 \
        --set output.diagnostics=0.002 --set gravity.softening=0.1 --threads 1";

    #[test]
    fn the_examples_in_the_manual_work() {
        let (shell, manual) = (Shell::new(), include_str!("../../../docs/mpi.md"));
        let blocks = manual.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let lines = Vec::from_iter(blocks.flat_map(str::lines));
        assert!(lines.len() > 3);
        lines.iter().for_each(|line| drop(shell.ok(&line.replace("mpirun", MPIRUN))));
    }

    #[test]
    fn the_slurm_script_starts_a_run_and_then_resumes_it() {
        let (shell, manual) = (Shell::new(), include_str!("../../../docs/mpi.md"));
        let script = manual.split("```bash\n").nth(1).unwrap().split("```").next().unwrap();
        let script = script.replace("count=1e9", "count=300 --set time.end=0.01");
        shell.write("job", format!("srun() {{ {MPIRUN} -n 2 \"$@\"; }}\n{script}"));
        let [first, second] = [(); 2].map(|()| shell.ok("env SLURM_CPUS_PER_TASK=1 bash job"));
        assert!(first.contains("300 bodies") && second.contains("; 0.0 s"), "{first}{second}");
    }

    #[test]
    fn forces_meet_the_tolerance_and_come_in_the_order_given() {
        let (shell, forces) = (Shell::new(), "orrery forces collision --set count=12000");
        let table = |name: &str| -> Vec<(u64, [f64; 4])> {
            let table = csv::Reader::from_path(shell.path(name)).unwrap();
            table.into_deserialize().map(Result::unwrap).collect()
        };
        shell.ok(&format!("{forces} --set gravity.tolerance=0 --out exact.csv"));
        for count in [2, 3] {
            let report = shell.json(&format!("{MPIRUN} -n {count} {forces} --out found.csv"));
            assert!(report["ranks"] == count && report["count"] == 12_000, "{report}");
            assert!(report["method"] == "fmm" && report["error_p99"].as_f64().unwrap() < 1e-2);
            let (exact, found) = (table("exact.csv"), table("found.csv"));
            assert!(exact.iter().map(|row| row.0).eq(found.iter().map(|row| row.0)));
            let vector = |row: &(u64, [f64; 4])| orrery_sim::Vector3::from_row_slice(&row.1[..3]);
            let errs =
                |&(a, b): &(&_, &_)| (vector(a) - vector(b)).norm() > 1e-2 * vector(a).norm();
            assert!(exact.iter().zip(&found).filter(errs).count() < 120);
        }
    }

    #[test]
    fn an_error_on_all_ranks_or_on_one_is_said_once() {
        let shell = Shell::new();
        shell
            .write("bad.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n1,1,0,0,0,0,0\n");
        fs::create_dir(shell.path("full")).unwrap();
        shell.write("full/notes.txt", "mine");
        for (line, words) in [
            ("run plummer --out run --set cuont=5", "cuont"),
            ("run figure-eight --out run", "ias15"),
            ("run plummer --out full", "is not empty"),
            ("forces bad.csv --set units=nbody", "same place"),
        ] {
            shell.refuses(&format!("{MPIRUN} -n 3 orrery {line}"), words);
        }
        // Only the second rank does not see the folder.
        let limited =
            "test $OMPI_COMM_WORLD_RANK = 1 && cd full; exec orrery run plummer --out run";
        shell.refuses(&format!("{MPIRUN} -n 2 sh -c '{limited}'"), "checkpoint_1.1.bin");
    }

    /// Starts a run on three ranks, and returns it and its second rank's process once it is under way.
    fn under_way(shell: &Shell, dir: &str) -> (Child, String) {
        let rank = format!(
            "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec {RUN} --out {dir} --set output.checkpoint=1e-3"
        );
        let mut command = shell.command(&format!("{MPIRUN} -n 3 sh -c '{rank}'"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !shell.path(&format!("{dir}/snapshot_0001.0.hdf5")).exists() {
            assert!(run.try_wait().unwrap().is_none());
            sleep(Duration::from_millis(2));
        }
        (run, shell.read("pid1").trim().to_owned())
    }

    #[test]
    fn a_rank_that_is_stopped_or_killed_ends_all_and_the_run_resumes_to_the_bit() {
        let shell = Shell::new();
        shell.ok(&format!("{MPIRUN} -n 3 {RUN} --out whole"));
        for signal in ["TERM", "KILL"] {
            let (mut run, rank) = under_way(&shell, signal);
            let kill = format!("kill -s {signal} {rank}");
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            let code = run.wait().unwrap().code();
            assert_eq!(code, Some(if signal == "TERM" { 130 } else { 137 }));
            assert!(rows(&shell.path(signal)).len() < 7);
            shell.ok(&format!("{MPIRUN} -n 3 orrery resume {signal} --threads 1"));
            assert_same_results(&shell.path("whole"), &shell.path(signal));
        }
    }

    /// The test starts itself on two ranks.
    #[test]
    fn a_message_may_pass_two_gibibytes() {
        const LENGTH: usize = (1 << 28) + 1000;
        let ranks = Ranks::launched().unwrap();
        if !ranks.are_several() {
            let own = env::current_exe().unwrap();
            let line = format!("{MPIRUN} -n 2 '{}' two_gibibytes --test-threads 1", own.display());
            return assert_eq!(Shell::new().ok(&line).matches("1 passed").count(), 2);
        }
        // Pages that stay zero take no memory at the sender.
        let mut message = vec![0_u64; if ranks.is_first() { LENGTH } else { 0 }];
        let marks = || (0..LENGTH).rev().step_by(1 << 21);
        marks().filter(|_| ranks.is_first()).for_each(|place| message[place] = place as u64);
        let (received, lengths) = ranks.exchange(&[&[], &message]);
        if !ranks.is_first() {
            assert_eq!(lengths, [LENGTH, 0]);
            assert!(marks().all(|place| received[place] == place as u64));
        }
    }
}
