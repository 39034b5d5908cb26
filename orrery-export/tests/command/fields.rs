//! Stills and films of fields.

use std::fs;

use crate::{Desk, report};

const HOLE: &str = "black-hole --size 96x54 --set count=5000";

#[test]
fn a_still_is_the_same_twice_and_is_a_frame_of_the_film() {
    let desk = Desk::new();
    let still = report(&mut desk.command(&format!("{HOLE} --out a.png --time 86400")));
    assert_eq!((&still["points"], &still["frames"]), (&5000.into(), &1.into()));
    report(&mut desk.command(&format!("{HOLE} --out b.png --time 1day")));
    let film = format!("{HOLE} --out %d.png --time 86399.9 --duration 0.2");
    assert_eq!(report(&mut desk.command(&film))["frames"], 6);
    let picture = desk.png("a.png");
    assert!(picture == desk.png("b.png") && picture == desk.png("3.png"));
    assert!(picture != desk.png("0.png") && picture.is_lit(36, 30));
}

#[test]
fn opengl_3_3_draws_the_same_picture() {
    let desk = Desk::new();
    report(&mut desk.command(&format!("{HOLE} --out new.png")));
    report(desk.command(&format!("{HOLE} --out old.png")).env("MESA_GL_VERSION_OVERRIDE", "3.3"));
    let (new, old) = (desk.png("new.png").rgb, desk.png("old.png").rgb);
    assert!(new.iter().zip(old).all(|(new, old)| new.abs_diff(old) <= 1));
}

#[test]
fn a_view_file_sets_what_the_command_line_would() {
    let desk = Desk::new();
    let view = "pointer = [0.1, 0]\n[camera]\ninclination = 40\n[look]\nexposure = 3\n\
                [field]\nquality = \"medium\"\nouter = 20.0\n";
    fs::write(desk.path("view.toml"), view).unwrap();
    report(&mut desk.command(&format!("{HOLE} --out a.png --view view.toml")));
    let settings =
        "--set camera.inclination=40 --set look.exposure=3 --set quality=medium --set outer=20";
    report(&mut desk.command(&format!("{HOLE} --out b.png {settings} --set pointer=[0.1,0]")));
    report(&mut desk.command(&format!("{HOLE} --out c.png {settings}")));
    assert!(desk.png("a.png") == desk.png("b.png") && desk.png("a.png") != desk.png("c.png"));
}

#[test]
fn a_wrong_name_or_key_is_refused_with_advice_and_nothing_is_written() {
    let desk = Desk::new();
    for (arguments, words) in [
        ("blackhole", "did you mean `black-hole`?"),
        ("colision", "collision"),
        ("black-hole --set temprature=3000", "did you mean `temperature`?"),
        ("black-hole --set camra.width=3", "did you mean `camera.width`?"),
        ("black-hole --set look.species=gas", "`look.species`"),
        ("black-hole --set camera.follow=1", "a field has no bodies"),
        ("black-hole --set inner=25", "`outer`: give at least 37.5"),
        ("black-hole --set pointer=[1]", "`pointer`: give a place"),
        ("astral-crown --set camera.width=40kpc", "give a bare number"),
        ("black-hole --time 3kpc", "--time"),
        ("black-hole --time 1e12", "within 2e9 seconds"),
        ("black-hole --view missing.toml", "missing.toml"),
    ] {
        let output = desk.command(&format!("{arguments} --out a.png")).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(words), "{arguments}: {error}");
    }
    assert_eq!(desk.names(), ["run"]);
}

#[test]
fn the_manuals_commands_work() {
    let (desk, manual) = (Desk::new(), include_str!("../../../docs/skies.md"));
    let commands =
        Vec::from_iter(manual.lines().filter_map(|it| it.strip_prefix("orrery-export ")));
    assert!(commands.len() >= 3);
    for arguments in commands {
        let mut command = desk.command(arguments.split('#').next().unwrap());
        let made = report(command.args(["--size", "32x18", "--set", "count=100"]));
        assert_eq!(made["points"], 100);
    }
}
