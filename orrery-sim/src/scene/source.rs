//! From a name or a file, and settings, to a [`Scene`].

use std::{path::Path, str::FromStr};

use toml::{Table, Value};

use super::{BuiltIn, Scene, SceneError, aliases, apply_setting, setting, softening};
use crate::io;

impl Scene {
    /// Opens a TOML file, a built-in scene or anything that [`io::read`] takes, and applies
    /// `settings` such as `time.end=3` to it.
    ///
    /// Paths in a TOML file start from that file's folder; those in settings, from the current one.
    pub fn open(source: impl AsRef<Path>, settings: &[&str]) -> Result<Self, SceneError> {
        let source = source.as_ref();
        let name = source.to_string_lossy();
        let stored = io::without_time(source);
        let scene = match BuiltIn::named(&name) {
            _ if is_scene(source) => Self::with_settings(read(source)?, settings)?,
            // A run's folder is often named after its scene.
            Ok(built_in) if !source.is_file() => {
                let scene = Self::with_settings(parse(built_in.text, built_in.name)?, settings)?;
                let namesakes = [stored.into_owned(), source.with_extension("toml")];
                let notices = namesakes.iter().filter(|path| path.exists()).map(|path| {
                    format!(
                        "using the built-in scene `{name}`; write ./{} to use that instead",
                        path.display()
                    )
                });
                return Ok(Self { notices: notices.collect(), ..scene });
            }
            Err(unknown) if !stored.exists() => return Err(unknown),
            _ => Self::of_snapshot(source, settings)?,
        };
        Ok(Self { path: Some(source.to_owned()), ..scene })
    }

    /// The scene that `table` describes, after `settings` are applied to it.
    pub fn with_settings(mut table: Table, settings: &[&str]) -> Result<Self, SceneError> {
        for (key, _) in settings.iter().filter_map(|setting| setting::split(setting)) {
            make_way(&mut table, key);
        }
        for setting in settings {
            let respelt = setting::split(setting)
                .map(|(key, value)| format!("{}={value}", aliases::as_spelt_in(&table, key)));
            apply_setting(&mut table, respelt.as_deref().unwrap_or(setting))?;
        }
        // At the top of a scene, it speaks for each file.
        if entries(&mut table).any(|entry| entry.contains_key("file"))
            && let Some(isolated) = table.remove("isolated")
        {
            let files = entries(&mut table).filter(|entry| entry.contains_key("file"));
            files.for_each(|entry| drop(entry.insert("isolated".to_owned(), isolated.clone())));
        }
        Self::from_table(table)
    }
}

impl FromStr for Scene {
    type Err = SceneError;

    /// Reads a scene's TOML. Paths in it start from the current folder.
    fn from_str(text: &str) -> Result<Self, SceneError> {
        Self::with_settings(parse(text, "the scene")?, &[])
    }
}

/// Changes what the scene says wherever that would keep a setting of `key` from taking effect.
fn make_way(scene: &mut Table, key: &str) {
    let mut displace = |table: &str, rivals: [&str; 2]| {
        if rivals.iter().any(|name| key == format!("{table}.{name}"))
            && let Some(Value::Table(table)) = scene.get_mut(table)
        {
            table.retain(|name, _| !rivals.contains(&name));
        }
    };
    displace("output", ["every", "times"]);
    displace("time", ["step", "accuracy"]);
    if key == "gravity.softening" {
        entries(scene).for_each(|entry| drop(entry.remove("softening")));
    }
    if key.starts_with("gravity.softening.")
        && let Some(length) = scene.get_mut("gravity").and_then(|table| table.get_mut("softening"))
        && !length.is_table()
    {
        *length = Table::from_iter([(softening::OTHERS.to_owned(), length.clone())]).into();
    }
}

fn entries(scene: &mut Table) -> impl Iterator<Item = &mut Table> {
    let entries = scene.get_mut("bodies").and_then(Value::as_array_mut);
    entries.into_iter().flatten().filter_map(Value::as_table_mut)
}

/// Whether `path` is a file of TOML, by its name or else by its opening.
fn is_scene(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_entry =
        |text: String| text.lines().any(|line| line.trim_start().starts_with("[[bodies]]"));
    let is_text = || matches!(io::Format::of_content(path), Ok(io::Format::Table));
    let is_named = name.split('.').skip(1).any(|part| part.eq_ignore_ascii_case("toml"));
    (is_named && path.exists() && !path.is_dir())
        || (is_text() && io::text::read(path, 1 << 14).is_ok_and(has_entry))
}

fn read(path: &Path) -> Result<Table, SceneError> {
    let text = io::text::read(path, u64::MAX).map_err(|problem| io::Error::new(path, problem))?;
    let origin = path.to_string_lossy();
    let mut table = parse(&text, &origin)?;
    // Letters that were lost in a comment do no harm.
    let is_spoilt = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    if is_spoilt(&text) && is_spoilt(&table.to_string()) {
        let index = text.lines().position(|line| is_spoilt(line.split('#').next().unwrap_or(line)));
        let problem = "the text is not UTF-8; save the file as UTF-8".to_owned();
        return Err(SceneError::Syntax {
            origin: origin.into(),
            line: index.unwrap_or(0) + 1,
            problem,
        });
    }
    for entry in entries(&mut table) {
        if let Some(Value::String(file)) = entry.get_mut("file") {
            *file = path.parent().unwrap_or(path).join(&*file).to_string_lossy().into_owned();
        }
    }
    Ok(table)
}

fn parse(text: &str, origin: &str) -> Result<Table, SceneError> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let index = before.filter(|&byte| byte == b'\n').count();
        let line = text.lines().nth(index).unwrap_or_default();
        let cause = usual_cause(line).unwrap_or(error.message().trim_end());
        let shown: String = line.chars().take_while(|&c| c != '\r').take(100).collect();
        let problem = format!("{cause}\n    {}", shown.trim());
        SceneError::Syntax { origin: origin.to_owned(), line: index + 1, problem }
    })
}

/// What is likely wrong with a `line` that is not TOML, where the parser's own words would puzzle.
fn usual_cause(line: &str) -> Option<&'static str> {
    let code = line.split('#').next().unwrap_or(line);
    let value = code.split_once('=').map_or("", |(_, value)| value.trim());
    let is_bare_number = value.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c));
    let cause = if line.contains('\r') {
        "the lines end in a bare carriage return; save the file with Unix or Windows line endings"
    } else if code.contains('\u{a0}') {
        "the line has a no-break space; retype its spaces"
    } else if code.contains(['“', '”', '„', '‘', '’']) {
        "the line has curly quotes; use straight ones"
    } else if code.starts_with("```") {
        "this is a Markdown fence; remove it, and the one at the end"
    } else if value.starts_with('"') && value.contains('\\') {
        "a backslash within double quotes starts an escape; use / in a path, or single quotes"
    } else if is_bare_number && value.parse::<Value>().is_err() {
        "write a number as 0.5, 3 or 1e-2, and put one that has a unit in quotes, as in \"3 Gyr\""
    } else {
        return None;
    };
    Some(cause)
}
