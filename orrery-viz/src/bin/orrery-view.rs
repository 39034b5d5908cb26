//! The `orrery-view` command.

use std::{
    error::Error,
    io::{self, Write},
    num::NonZero,
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use orrery_sim::Quantity;
use orrery_viz::{
    Size,
    sources::{limit_threads, view_settings},
    viewer::{self, Options},
};

/// Shows a simulation in a window. Press ? there for the keys.
#[derive(Parser)]
#[command(name = "orrery-view", version)]
struct Arguments {
    /// A scene, which is simulated as you watch; a run's folder; a snapshot file; or a field such as black-hole
    #[arg(default_value_os_t = Options::default().source)]
    source: PathBuf,
    /// The window's width and height in pixels [default: 1280x720, more on a dense screen]
    #[arg(long)]
    size: Option<Size>,
    /// Opens paused at this time, such as 1.5 or "800 Myr"
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Option<Quantity>,
    /// Opens paused
    #[arg(long)]
    paused: bool,
    /// A TOML file whose camera and look replace the source's own, such as a saved view
    #[arg(long, value_name = "FILE")]
    view: Option<PathBuf>,
    /// Sets a key of the scene or field, the camera or the look, such as count=1e6 or look.exposure=2
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The folder in which pictures, views and snapshots are saved [default: this one]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The number of threads to simulate and to draw with [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Prints a script that completes this command in a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

#[expect(unsafe_code, reason = "Mesa's software driver is configured only through the environment")]
fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { source, size, time, paused, view, set, out, threads, completions } = arguments;
    if let Some(shell) = completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "orrery-view", &mut script);
        return Ok(io::stdout().write_all(&script)?);
    }
    if let Some(threads) = threads {
        // SAFETY: no other thread has been started yet.
        unsafe { limit_threads(threads) }?;
    }
    let view = view.map(|view| view_settings(&source, view)).transpose()?.unwrap_or_default();
    let (settings, folder) = ([view, set].concat(), out.unwrap_or_default());
    Ok(viewer::run(Options { source, settings, time, is_paused: paused, size, folder })?)
}
