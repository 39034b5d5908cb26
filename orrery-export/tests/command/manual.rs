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
