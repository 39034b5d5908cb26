//! Starting a run from the output of another.

use orrery_sim::io;

use crate::shell::Shell;

const SCENE: &str = r#"
units = "galactic"
gravity = { kernel = "plummer", softening = 0.5 }
events = { escape_radius = 80 }
time = { end = 0.2, integrator = "ias15" }
output.every = 0.1
fields = [{ model = "milky-way" }]
forces = [{ model = "drag", stopping_time = 1 }]
bodies = [
    { mass = 1, position = [8, 0, 0], velocity = [0, 200, 0] },
    { mass = 0.1, position = [8.5, 0, 0], velocity = [0, 220, 10] },
    { mass = 0, position = [9, 0, 0], velocity = [700, 0, 0] },
]
"#;

fn notes(shell: &Shell, line: &str) -> String {
    let output = shell.command(line).output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{line}\n{notes}");
    notes
}

#[test]
fn a_run_from_an_output_goes_on_with_the_same_physics() {
    let shell = Shell::new();
    shell.write("scene.toml", SCENE);
    shell.ok("orrery run scene.toml --out whole");
    let rest = "--set time.end=0.2 --set time.integrator=ias15 --set output.every=0.1";
    let said = notes(&shell, &format!("orrery run whole@0.1 --out rest {rest}"));
    assert!(said.contains("keeping the run's `fields`, `forces`, `events`, `gravity.kernel`"));
    let [whole, rest_of_it] =
        ["whole", "rest"].map(|run| io::read(shell.path(run)).unwrap().bodies);
    assert_eq!((whole.len(), rest_of_it.len()), (2, 2));
    assert!((whole.at(1).position - rest_of_it.at(1).position).norm() < 1e-8);

    let said = notes(&shell, &format!("orrery run whole@0.1 --out free {rest} --set 'fields=[]'"));
    assert!(said.contains("its run had `fields`, which this scene leaves out"), "{said}");
    let said =
        notes(&shell, "orrery run whole --out back --set time.end=0.15 --set output.every=1");
    assert!(said.contains("goes backward") && said.contains("`time.end` to 342.2"), "{said}");
    shell.refuses("orrery run whole --out open", "It starts at 0.2 (195.6 Myr)");
    shell.refuses("orrery run whole --out si --set units=si --set time.end=1", "its own units");
}

#[test]
fn a_namesake_of_a_built_in_scene_is_used_or_pointed_out() {
    let shell = Shell::new();
    shell.ok("orrery run figure-eight --out kozai --set time.end=0.1 --set output.every=0.1");
    assert!(notes(&shell, "orrery forces kozai").contains("write ./kozai to use that"));
    assert!(notes(&shell, "orrery forces ./kozai").contains("last of 2 outputs"));
    shell.write("trojans", "[[bodies]]\nmass = 1\n");
    assert_eq!(shell.json("orrery forces trojans")["count"], 1);
    shell.write("pythagorean.toml", "[[bodies]]\nmass = 1\n");
    assert!(notes(&shell, "orrery forces pythagorean").contains("./pythagorean.toml"));
    shell.write("latin.toml", b"# caf\xe9\n[[bodies]]\nname = '\xc9ris'\nmass = 1\n");
    shell.refuses("orrery forces latin.toml", "line 3: the text is not UTF-8");
}
