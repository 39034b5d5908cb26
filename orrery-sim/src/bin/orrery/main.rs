//! The `orrery` command.

mod arguments;
mod commands;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::execute(arguments::Arguments::parse()).unwrap_or_else(|error| {
        terminal::tell(format_args!("error: {error}"));
        ExitCode::FAILURE
    })
}
