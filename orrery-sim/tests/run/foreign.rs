//! Runs that start from other programs' files.

use approx::assert_relative_eq;

use crate::{shell::Shell, support::*};

#[test]
fn a_tipsy_cube_is_evolved_only_if_the_scene_vouches_for_it() {
    let shell = Shell::new();
    let rows = (0..216).map(|i| format!("0.005,{},{},{},0,0,0\n", i % 6, i / 6 % 6, i / 36));
    shell.write("cube.csv", format!("mass,x,y,z,vx,vy,vz\n{}", String::from_iter(rows)));
    shell.ok("orrery convert cube.csv cube.tipsy");
    assert_eq!(shell.json("orrery info cube.tipsy")["count"], 216);
    let run = "orrery run cube.tipsy --out run --force --set units=nbody --set time.end=0.1 --set output.every=1";
    shell.refuses(run, "fill a cube");
    for key in ["bodies.0.isolated", "isolated"] {
        shell.ok(&format!("{run} --set {key}=true"));
        shell.ok("orrery resume run --set time.end=0.2");
        shell.refuses(&format!("{run} --set {key}=false"), "periodic");
    }
}

fn horizons(target: &str, gm: f64, x: f64, vy: f64) -> String {
    format!(
        "GM, km^3/s^2 = {gm}\nTarget body name: {target}\nCenter body name: Sun (10)\nOutput units : KM-S\n\
         Output type : GEOMETRIC cartesian states\nReference frame : ICRF\n\
         $$SOE\n2451545.0 = A.D. 2000-Jan-01\n X ={x} Y =0 Z =0\n VX=0 VY={vy} VZ=0\n$$EOE\n"
    )
}

#[test]
fn tables_from_horizons_run_together_if_they_agree() {
    let shell = Shell::new();
    let (gm, au) = (132_712_440_041.0, 149_597_870.7);
    let planet = horizons("Planet (399)", 0.0, au, f64::sqrt(gm / au));
    shell.write("sun.txt", horizons("Sun (10)", gm, 0.0, 0.0));
    shell.write("planet.txt", &planet);
    shell.write(
        "both.toml",
        "units = 'solar'\n[[bodies]]\nfile = 'sun.txt'\n[[bodies]]\nfile = 'planet.txt'",
    );
    let run = "orrery run both.toml --out run --force --set output.every=1 --set 'time.end=182.628449 day'";
    shell.refuses(run, "--set time.start=0 if it is a duration");

    let run = format!("{run} --set time.start=0");
    shell.ok(&run);
    let (_, bodies) = snapshots(&shell.path("run")).pop().unwrap();
    assert_eq!(bodies.ids(), [10, 399]);
    assert_relative_eq!(bodies.at(1).position, [-1.0, 0.0, 0.0].into(), epsilon = 1e-7);

    for (from, to, why) in [
        ("Sun (10)", "Solar System Barycenter (0)", "different centres"),
        ("2451545.0", "2451545.001", "different Julian dates"),
        ("GEOMETRIC", "LT CORRECTED", "VEC_CORR=NONE"),
    ] {
        shell.write("planet.txt", planet.replace(from, to));
        shell.refuses(&run, why);
    }
}

#[test]
fn converted_snapshots_open_as_a_series() {
    let shell = Shell::new();
    shell.ok("orrery run plummer --out run --set count=50 --set time.end=1 --set output.every=1");
    for format in ["gadget", "tipsy"] {
        std::fs::create_dir(shell.path(format)).unwrap();
        for n in 0..2 {
            shell.ok(&format!(
                "orrery convert run/snapshot_000{n}.hdf5 {format}/snap_00{n}.{format}"
            ));
        }
        assert_eq!(snapshot_times(&shell.path(format)), [0.0, 1.0]);
    }
}
