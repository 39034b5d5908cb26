//! Integrators, extra forces, events and the energy bound, through the commands.

use orrery_sim::{Event, EventKind};

use crate::{
    shell::Shell,
    support::{assert_same_results, rows, snapshots},
};

const FALLING: &str = r#"
time.end = 2
output.every = 0.5
bodies = [
    { name = "Sun", mass = 1, radius = 0.1 },
    { name = "Rock", mass = 0.001, position = [1, 0, 0] },
    { name = "Comet", mass = 0.001, position = [0, 3, 0], velocity = [0, 9, 0] },
]
"#;

fn events(shell: &Shell, run: &str) -> Vec<Event> {
    let table = csv::Reader::from_path(shell.path(run).join("events.csv")).unwrap();
    table.into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_manual_runs() {
    let (shell, manual) = (Shell::new(), include_str!("../../../docs/orbits.md"));
    let block = |language| manual.split(language).nth(1).unwrap().split("```").next().unwrap();
    block("```sh\n").lines().for_each(|line| drop(shell.ok(line)));
    assert_eq!(events(&shell, "three")[0].kind, EventKind::Escape);
    shell.write("mercury.toml", block("```toml\n"));
    shell.ok("orrery run mercury.toml --out mercury");
    let last = rows(&shell.path("mercury")).pop().unwrap();
    assert!(last.work != 0.0 && last.energy_error < 1e-14, "{last:?}");
}

#[test]
fn events_are_logged_once_across_a_resume_and_go_with_their_run() {
    let shell = Shell::new();
    shell.write("falling.toml", FALLING);
    let run = "orrery run falling.toml --set events.escape_radius=8";
    shell.ok(&format!("{run} --out whole"));
    shell.ok(&format!("{run} --out parts --set time.end=1"));
    shell.ok("orrery resume parts --set time.end=2");
    let logged = events(&shell, "whole");
    let kinds = Vec::from_iter(logged.iter().map(|event| (event.kind, event.id, event.into)));
    assert_eq!(kinds, [(EventKind::Escape, 3, None), (EventKind::Merger, 2, Some(1))]);
    assert_eq!(logged, events(&shell, "parts"));
    let states = |run| {
        let all = snapshots(&shell.path(run));
        Vec::from_iter(
            all.iter().flat_map(|(time, bodies)| bodies.iter().map(move |it| (*time, it))),
        )
    };
    assert_eq!(states("whole"), states("parts"));
    assert_eq!(snapshots(&shell.path("whole")).pop().unwrap().1.masses(), [1.001]);

    shell.ok("orrery run falling.toml --out whole --force --set time.end=0.5");
    assert!(!shell.path("whole/events.csv").exists());
}

#[test]
fn a_run_that_loses_its_energy_stops_at_a_checkpoint() {
    let shell = Shell::new();
    let run = "orrery run pythagorean --set time.integrator=leapfrog --set time.step=0.01 --set time.end=20";
    let output = shell.command(&format!("{run} --out stopped")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("the fixed step is probably too long"), "{message}");
    let written = rows(&shell.path("stopped"));
    assert_eq!(written.iter().position(|row| row.energy_error > 1e-2), Some(written.len() - 1));

    shell.ok("orrery resume stopped --set time.max_energy_error=1e9");
    shell.ok(&format!("{run} --out lax --set time.max_energy_error=1e9"));
    assert_same_results(&shell.path("stopped"), &shell.path("lax"));
}

#[test]
fn a_body_that_starts_with_almost_no_energy_is_not_stopped() {
    let shell = Shell::new();
    let scene = "time.end = 10
        bodies = [{ mass = 1, position = [1, 0, 0], velocity = [0, 1e-7, 0] }]
        fields = [{ model = 'plummer', mass = 1, radius = 1, growth = { start = 0, end = 3 } }]";
    shell.write("late.toml", scene);
    shell.ok("orrery run late.toml --out late");
    assert!(rows(&shell.path("late")).pop().unwrap().work < -0.5);
}

#[test]
fn wrong_forces_are_named_by_their_key() {
    let shell = Shell::new();
    for (force, expected) in [
        ("model = 'relativity'", "`forces.0.speed_of_light`: the model needs this key"),
        ("model = 'j2', source = 'Snu', j2 = 1, radius = 1", "did you mean `sun`?"),
        ("model = 'j2', source = 9, j2 = 1, radius = 1", "`forces.0.source`"),
        ("model = 'drag', stopping_time = -1", "`forces.0.stopping_time`: this must be"),
        ("model = 'drag', j2 = 1", "it has stopping_time, bodies"),
        ("model = 'darg'", "did you mean `drag`?"),
    ] {
        shell.write("scene.toml", format!("{FALLING}forces = [{{ {force} }}]"));
        shell.refuses("orrery run scene.toml --out run", expected);
    }
    shell.write("scene.toml", format!("{FALLING}[forces]\nmodel = 'drag'"));
    shell.refuses("orrery run scene.toml --out run", "[[forces]]");
}

#[test]
fn a_clusters_orbit_does_not_hide_the_loss_of_its_own_energy() {
    let shell = Shell::new();
    let scene = "units = 'cluster'
        time.end = '20 Myr'
        bodies = [{ model = 'cluster', count = 60, mass = 60, half_mass_radius = 0.5, orbit = { a = 8000 } }]
        fields = [{ model = 'milky-way' }]";
    shell.write("open.toml", scene);
    shell.ok("orrery run open.toml --out exact");
    let rough = "--set time.integrator=leapfrog --set time.step=0.05";
    let output =
        shell.command(&format!("orrery run open.toml --out rough {rough}")).output().unwrap();
    assert!(
        String::from_utf8(output.stderr).unwrap().contains("the fixed step is probably too long")
    );
    assert!(rows(&shell.path("rough")).pop().unwrap().energy_error < 1e-4);
}

#[test]
fn planets_get_the_outputs_that_their_cycles_need_and_fewer_are_not_joined_up() {
    let shell = Shell::new();
    let scene = "units = 'solar'
        time = { end = '1 Myr', integrator = 'wisdom-holman' }
        bodies = [
            { mass = 1 },
            { mass = 9.55e-4, orbit = { a = 5.2, e = 0.05 } },
            { mass = 2.86e-4, orbit = { a = 10.2, e = 0.02, omega = 90 } },
        ]";
    shell.write("pair.toml", scene);
    let notes = |line| String::from_utf8(shell.command(line).output().unwrap().stderr).unwrap();
    shell.ok("orrery run pair.toml --out pair");
    assert_eq!(
        orrery_sim::io::Outputs::open(shell.path("pair")).unwrap().times().unwrap().len(),
        501
    );
    assert!(!notes("orrery plot pair --out pair.png").contains("drawn as dots"));
    shell.ok("orrery run pair.toml --out sparse --set output.every=9e4");
    assert!(notes("orrery plot sparse --out sparse.png").contains("`output.every`, under 0.00"));
    // Heavier planets go through hundreds of cycles, of which a second panel shows the first.
    let heavy = "--set bodies.1.mass=0.01 --set bodies.2.mass=0.003 --set bodies.2.orbit.a=13";
    shell.ok(&format!("orrery run pair.toml --out quick {heavy} --set time.end=1e7"));
    for (run, is_crowded) in [("pair", false), ("quick", true)] {
        shell.ok(&format!("orrery plot {run} --out s.svg --panel eccentricity"));
        assert_eq!(shell.read("s.svg").contains("in the first cycles"), is_crowded);
    }
}
