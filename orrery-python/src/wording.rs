//! The command line's notation for options, as Python writes it. See `adr/0145`.

use toml::Value;

/// The library's `advice`, with `--set KEY=VALUE` as a keyword argument, and any other `--option` as
/// the keyword of its name.
pub fn in_keywords(advice: &str) -> String {
    let mut words = advice.split_inclusive(char::is_whitespace);
    let mut text = String::new();
    while let Some(word) = words.next() {
        let is_set = word == "--set ";
        let word = if is_set { words.next().unwrap_or_default() } else { word };
        let core = word.trim_end_matches(|c: char| c.is_whitespace() || ",.:;".contains(c));
        text += &match (core.split_once('='), core.strip_prefix("--")) {
            (Some((key, value)), _) if is_set => argument(key, value),
            (_, Some(name)) if name.starts_with(char::is_lowercase) => format!("`{name}`"),
            _ => core.to_owned(),
        };
        text += &word[core.len()..];
    }
    text
}

fn argument(key: &str, value: &str) -> String {
    let is_placeholder = value.chars().all(char::is_uppercase);
    let value = match value.trim_matches('\'').parse() {
        Ok(value) => literal(&value),
        Err(_) if is_placeholder => value.to_owned(),
        Err(_) => format!("{value:?}"),
    };
    match key.rsplit_once('.') {
        None => format!("{key}={value}"),
        Some(("gravity" | "time" | "events" | "bodies.0", name)) => format!("{name}={value}"),
        Some(_) => format!("settings={{{key:?}: {value}}}"),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Boolean(true) => "True".to_owned(),
        Value::Boolean(false) => "False".to_owned(),
        Value::Table(table) => {
            let items = table.iter().map(|(key, value)| format!("{key:?}: {}", literal(value)));
            format!("{{{}}}", Vec::from_iter(items).join(", "))
        }
        _ => value.to_string(),
    }
}
