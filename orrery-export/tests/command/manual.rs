//! The commands in the manual work.

use crate::{Desk, report};

#[test]
fn the_manuals_commands_work() {
    let desk = Desk::new();
    let manual = include_str!("../../../docs/pictures.md");
    let commands: Vec<_> =
        manual.lines().filter_map(|line| line.strip_prefix("orrery-export ")).collect();
    assert!(commands.len() >= 4);
    for arguments in commands {
        let arguments = arguments.split('#').next().unwrap();
        assert!(
            report(desk.command(arguments).args(["--size", "64x36"]))["points"].as_u64() > Some(1)
        );
    }
}

#[test]
fn the_readmes_commands_work() {
    let script =
        include_str!("../../../README.md").split("```").find_map(|b| b.strip_prefix("sh\n"));
    let desk = Desk::empty();
    desk.shell(script.unwrap());
    assert!(desk.path("film.mp4").metadata().unwrap().len() > 1000);
}

#[test]
fn the_manuals_keyframes_work() {
    let (desk, manual) = (Desk::new(), include_str!("../../../docs/pictures.md"));
    let view = manual.split("```").find_map(|block| block.strip_prefix("toml\n"));
    std::fs::write(desk.path("view.toml"), view.unwrap()).unwrap();
    report(&mut desk.command("run --out a.png --size 301x301 --view view.toml"));
    assert!(desk.png("a.png").is_lit(250, 150));
}
