//! Scripts that complete what is typed.

use clap::{
    CommandFactory,
    builder::{PossibleValue, PossibleValuesParser},
};
use clap_complete::Shell;
use orrery_sim::scene::BuiltIn;

use crate::arguments::Arguments;

pub fn script(shell: Shell) -> String {
    // The parser leaves these names to the library, which takes any letter case and suggests.
    // `run` and `forces` go without, as clap's scripts would offer the names in place of files.
    let names = BuiltIn::ALL.iter().map(|scene| PossibleValue::new(scene.name));
    let mut command = Arguments::command().mut_subcommand("scenes", |scenes| {
        scenes.mut_arg("name", |name| name.value_parser(PossibleValuesParser::new(names)))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "orrery", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
