//! The `orrery` command.

mod arguments;
mod commands;
mod completions;
mod terminal;

use std::{fmt::Display, process::ExitCode};

use clap::Parser;
use orrery_sim::ranks::{Failure, Ranks};

fn main() -> ExitCode {
    let ranks = match Ranks::launched() {
        Ok(ranks) => ranks,
        // A launcher that saw this rank fail might end the first before that has said why.
        Err(Failure::Elsewhere) => return ExitCode::SUCCESS,
        Err(Failure::Here(error)) => return fail(error),
    };
    let arguments = match arguments::Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(words) => {
            if ranks.is_first() {
                let _ = words.print();
            }
            return ExitCode::from(words.exit_code() as u8);
        }
    };
    match ranks.together(|| commands::execute(arguments, &ranks)) {
        Ok(code) => code,
        Err(Failure::Here(error)) => fail(error),
        Err(Failure::Elsewhere) => ExitCode::FAILURE,
    }
}

fn fail(error: impl Display) -> ExitCode {
    terminal::tell(format_args!("error: {error}"));
    ExitCode::FAILURE
}
