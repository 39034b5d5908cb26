//! The `orrery-export` command.

use std::{
    error::Error,
    io::{self, Write},
    num::NonZero,
    ops::ControlFlow,
    path::PathBuf,
    process::{self, ExitCode},
    sync::atomic::{AtomicBool, Ordering},
};

use clap::{Args, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use orrery_export::{ExportError, Options, Report, Size, Subject, export};
use orrery_sim::{Dimension, Quantity, Units};
use orrery_viz::sources::{limit_threads, scene_schema};

/// Makes a picture or a film of a simulation. It needs no window and no GPU.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A run's folder, a snapshot file, a scene, which is simulated as it is drawn, or a field such as black-hole
    source: PathBuf,
    /// The file to write: a .png or .exr picture, an .mp4 or .gif film, or frames such as f/%04d.png
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// The width and height in pixels
    #[arg(long, default_value_t = Options::default().size)]
    size: Size,
    /// The time that a picture shows, such as 1.5 or "800 Myr" [default: the last; a scene's start]. A field's is in seconds, and starts its film too
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Option<Quantity>,
    /// The length of a film, such as 30, 30s or "2 min" [default: about 10]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = seconds)]
    duration: Option<f64>,
    /// The bits in each channel of a .png [default: 8]
    #[arg(long, value_parser = ["8", "16"])]
    bits: Option<String>,
    /// A TOML file whose [camera] and [look] replace the source's own
    #[arg(long, value_name = "FILE")]
    view: Option<PathBuf>,
    /// Sets a key of [camera], [look] or a field, such as camera.inclination=60 or look.exposure=2
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The number of threads to read and to draw with [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Prints the result as one JSON object
    #[arg(long)]
    json: bool,
}

// These need no source and no output, so they are read first.
#[derive(Args)]
struct Printouts {
    /// Prints a JSON Schema of scene files, for an editor
    #[arg(long, exclusive = true)]
    schema: bool,
    /// Prints a script that completes this command in a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

const BAR_STEPS: u64 = 10_000;

static STOP: AtomicBool = AtomicBool::new(false);

/// A bare number of seconds, or a time with its unit.
fn seconds(text: &str) -> Result<f64, Box<dyn Error + Send + Sync>> {
    text.parse().or_else(|_| Ok(text.parse::<Quantity>()?.in_units(&Units::SI, Dimension::TIME)?))
}

fn main() -> ExitCode {
    match start() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn start() -> Result<(), Box<dyn Error>> {
    let mut command = Printouts::augment_args(Arguments::command());
    let matches = command.clone().get_matches();
    let mut text = Vec::new();
    match Printouts::from_arg_matches(&matches)? {
        Printouts { completions: Some(shell), .. } => {
            clap_complete::generate(shell, &mut command, "orrery-export", &mut text);
        }
        Printouts { schema: true, .. } => serde_json::to_writer_pretty(&mut text, &scene_schema())?,
        _ => return run(Arguments::from_arg_matches(&matches)?),
    }
    Ok(writeln!(io::stdout(), "{}", String::from_utf8_lossy(text.trim_ascii_end()))?)
}

#[expect(unsafe_code, reason = "Mesa's software driver is configured only through the environment")]
fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { source, out, size, time, duration, bits, view, set, threads, json } = arguments;
    if let Some(threads) = threads {
        // SAFETY: no other thread has been started yet.
        unsafe { limit_threads(threads) }?;
    }
    let source =
        Subject::open(source, view.as_deref(), &Vec::from_iter(set.iter().map(String::as_str)))?;
    let kind = if matches!(source, Subject::Field(_)) { "points" } else { "visible bodies" };
    let options = Options { size, time, duration, is_deep: bits.as_deref() == Some("16") };
    // From here on there is a draft to remove, unless a second signal says not to wait.
    ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            process::exit(1);
        }
    })?;
    let is_stopped = || STOP.load(Ordering::Relaxed);

    let style = ProgressStyle::with_template("{bar:30} {msg}, {eta} left")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    let report = export(source, &out, &options, move |progress| {
        bar.set_message(format!("frame {} of {}", progress.done + 1, progress.frames));
        bar.set_position((progress.share * BAR_STEPS as f32) as u64);
        if is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
    // Ctrl-C reaches ffmpeg too, which may fail first.
    .map_err(|error| if is_stopped() { ExportError::Stopped } else { error })?;

    report.notices.iter().for_each(|notice| eprintln!("note: {notice}"));
    if json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?;
    } else {
        let (out, Report { points, frames, width, .. }) = (out.display(), report);
        // The last digits of a double are the noise of the camera's glide.
        let width = width as f32;
        writeln!(
            io::stdout(),
            "Wrote {out} (size {size}, frames {frames}, {kind} {points}, camera.width {width})"
        )?;
    }
    Ok(())
}
