//! Each command, as a call to the library.

use std::{
    collections::BTreeMap,
    error::Error,
    fmt::Display,
    io::{ErrorKind, Write, stdout},
    path::{Path, PathBuf},
    process::ExitCode,
};

use orrery_sim::{
    Dimension, Quantity, Units,
    analysis::{Report, ReportOptions},
    elements::Frame,
    io::{self, ConvertOptions, Summary},
    plot::{self, Sheet},
    ranks::Ranks,
    run::{Existing, Forces, Run},
    scene::{BuiltIn, Scene},
};
use serde::Serialize;
use serde_json::json;

use crate::{
    arguments::{Arguments, Command, Settings},
    completions,
    terminal::{self, INTERRUPTED, Monitor},
};

type Exit = Result<ExitCode, Box<dyn Error>>;

pub fn execute(Arguments { command, threads, json }: Arguments, ranks: &Ranks) -> Exit {
    if let Some(threads) = threads.map(usize::from).or(ranks.are_several().then(|| ranks.threads()))
    {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    let existing = |force| if force { Existing::Replace } else { Existing::Refuse };
    match command {
        Command::Run { scene, out, force, settings } => {
            let scene = Scene::open(scene, &settings.list())?;
            complete(Run::create_among(scene, &out, existing(force), ranks)?, &out, json, ranks)
        }
        Command::Resume { dir, settings } => {
            complete(Run::resume_among(&dir, &settings.list(), ranks)?, &dir, json, ranks)
        }
        Command::Forces { file, out, repeat, force, settings } => {
            let scene = Scene::open(file, &settings.list())?;
            let out = out.as_deref().map(|path| (path, existing(force)));
            let forces = Forces::measure_among(scene, repeat, out, ranks)?;
            if !ranks.is_first() {
                return Ok(ExitCode::SUCCESS);
            }
            terminal::notify(&forces.notices);
            report(json, &forces, &forces)
        }
        // The other commands are one rank's work.
        _ if !ranks.is_first() => Ok(ExitCode::SUCCESS),
        Command::Completions { shell } => {
            let script = completions::script(shell);
            report(json, &json!({ "script": script }), script.trim_end())
        }
        Command::Scenes { name: None } => {
            let scenes = BTreeMap::from_iter(BuiltIn::ALL.iter().map(|s| (s.name, s.summary())));
            let width = scenes.keys().map(|name| name.len() + 2).max().unwrap_or(0);
            let lines =
                Vec::from_iter(scenes.iter().map(|(name, about)| format!("{name:<width$}{about}")));
            report(json, &scenes, lines.join("\n"))
        }
        Command::Scenes { name: Some(name) } => {
            let BuiltIn { name, text } = BuiltIn::named(&name)?;
            report(json, &json!({ "name": name, "toml": text }), text.trim_end())
        }
        Command::Info { path, measure: false, settings, .. } => {
            if !settings.list().is_empty() {
                return Err("`info` takes a setting only with --measure; add that".into());
            }
            let summary = Summary::of(path)?;
            terminal::notify(&summary.notices);
            report(json, &summary, &summary)
        }
        Command::Info { path, link, frame, settings, .. } => {
            measure(&path, only_units("info", &settings)?, link, frame.into(), json)
        }
        Command::Plot { path, out, panel, frame, force, settings } => {
            let options =
                plot::Options { units: only_units("plot", &settings)?, frame: frame.into() };
            draw(&path, &out, &panel, options, force, json)
        }
        Command::Convert { input, output, like, force, settings } => {
            let units = only_units("convert", &settings)?;
            convert(&input, &output, like, ConvertOptions { overwrite: force, units }, json)
        }
    }
}

fn complete(run: Run, dir: &Path, json: bool, ranks: &Ranks) -> Exit {
    let outcome = run.complete(&mut Monitor::new(ranks.is_first())?)?;
    if !ranks.is_first() {
        return Ok(ExitCode::SUCCESS);
    }
    report(json, &outcome, format_args!("{}: {outcome}", dir.display()))?;
    if outcome.finished {
        return Ok(ExitCode::SUCCESS);
    }
    terminal::tell("stopped at a checkpoint; `orrery resume` on the folder goes on from there");
    Ok(INTERRUPTED.into())
}

fn convert(
    input: &Path,
    output: &Path,
    like: Option<PathBuf>,
    options: ConvertOptions,
    json: bool,
) -> Exit {
    let notices = match like {
        Some(original) => io::convert_like(input, output, original, options)?,
        None => io::convert(input, output, options)?,
    };
    terminal::notify(&notices);
    let text = format_args!("wrote {}", output.display());
    report(json, &json!({ "output": output.to_string_lossy(), "notices": notices }), text)
}

fn measure(
    path: &Path,
    units: Option<Units>,
    link: Option<Quantity>,
    frame: Frame,
    json: bool,
) -> Exit {
    #[derive(Serialize)]
    struct Both<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        #[serde(flatten)]
        measured: &'a Report,
    }

    let (summary, mut snapshot) = Summary::with_snapshot(path)?;
    snapshot.assume_units(units).map_err(|problem| io::Error::new(path, problem))?;
    let units = snapshot.header.units.unwrap_or(Units::NBODY);
    let linking_length = match link.map(|length| length.in_units(&units, Dimension::LENGTH)) {
        Some(Ok(..=0.0)) => return Err("--link must be above zero".into()),
        length => length.transpose().map_err(|problem| format!("--link: {problem}"))?,
    };
    let measured = Report::of(snapshot, ReportOptions { linking_length, frame });
    terminal::notify(&summary.notices);
    terminal::notify(&measured.notices);
    report(
        json,
        &Both { summary: &summary, measured: &measured },
        format_args!("{summary}\n\n{measured}"),
    )
}

fn draw(
    path: &Path,
    outputs: &[PathBuf],
    panels: &[String],
    options: plot::Options,
    force: bool,
    json: bool,
) -> Exit {
    outputs.iter().try_for_each(|output| plot::ensure_writable(output, path, force))?;
    let mut sheet = Sheet::of(path, &options, &terminal::progress_bar())?;
    sheet.keep_panels(panels)?;
    outputs.iter().try_for_each(|output| sheet.write(output, force))?;
    terminal::notify(sheet.notices());
    let names = Vec::from_iter(outputs.iter().map(|output| output.to_string_lossy()));
    let text = format!("wrote {}", names.join(", "));
    report(json, &json!({ "outputs": names, "notices": sheet.notices() }), text)
}

/// The `units` among the settings of a `command` that takes no other.
fn only_units(command: &str, settings: &Settings) -> Result<Option<Units>, Box<dyn Error>> {
    let mut rest = Scene::with_settings(Default::default(), &settings.list())?;
    let units = rest.units.take();
    if rest != Scene::default() {
        return Err(format!("`{command}` takes no setting but `units`; remove the others").into());
    }
    Ok(units)
}

/// Prints a command's result, for a script or for a person.
fn report(json: bool, object: &impl Serialize, text: impl Display) -> Exit {
    let text = if json { serde_json::to_string(object)? } else { text.to_string() };
    match writeln!(stdout(), "{text}") {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
