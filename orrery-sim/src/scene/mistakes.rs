//! What to tell someone whose scene has a wrong key, or a value of the wrong type.

use serde::de;
use serde_path_to_error::Segment;
use toml::Table;

use super::{
    Entry, FieldTable, ForceTable, GravityTable, OutputTable, Scene, SceneError, TimeTable,
    keys::EventsTable,
};
use crate::nearest_name;

/// Serde's `error`, at its key as `--set` would name it.
pub(super) fn explain(error: serde_path_to_error::Error<toml::de::Error>) -> SceneError {
    let names = error.path().iter().map(|segment| match segment {
        Segment::Seq { index } => index.to_string(),
        other => other.to_string(),
    });
    SceneError::key(Vec::from_iter(names).join("."), reword(error.inner().message()))
}

/// Serde's `message` in a user's terms. It quotes an unknown name first and the known ones after.
fn reword(message: &str) -> String {
    if let Some(name) = message.strip_prefix("duplicate field ") {
        return format!("{name} is given twice, under two of its names; remove one");
    }
    let is_key = message.starts_with("unknown field");
    if !is_key && !message.starts_with("unknown variant") {
        return [
            ("invalid type:", "found"),
            ("invalid value:", "found"),
            ("expected f64", "expected a number"),
            ("expected u64", "expected a whole number, zero or more"),
            ("expected a sequence", "expected a list such as [0, 1.5, 3]"),
        ]
        .iter()
        .fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let typed = quoted.next().unwrap_or_default();
    let known = Vec::from_iter(quoted);
    let advice = (is_key.then(|| home_of(typed)).flatten())
        .or_else(|| {
            nearest_name(typed, known.clone()).map(|name| format!("did you mean `{name}`?"))
        })
        .unwrap_or_else(|| format!("use one of {}", known.join(", ")));
    if is_key {
        format!("unknown key; {advice}")
    } else {
        format!("`{typed}` is unknown; {advice}")
    }
}

/// Where the key `name` belongs, if a scene has it anywhere.
pub(super) fn home_of(name: &str) -> Option<String> {
    // Whatever the value, only an unknown key draws this complaint.
    fn has<T: de::DeserializeOwned>(name: &str) -> bool {
        let probe = Table::from_iter([(name.to_owned(), true.into())]);
        !T::deserialize(probe).is_err_and(|error| error.message().starts_with("unknown field"))
    }
    if has::<Scene>(name) {
        return Some("it belongs at the top of the scene, above the first [table]".to_owned());
    }
    let tables = [
        ("gravity", has::<GravityTable>(name)),
        ("time", has::<TimeTable>(name)),
        ("events", has::<EventsTable>(name)),
        ("output", has::<OutputTable>(name)),
        ("bodies.0", Entry::has_key(name)),
        ("fields.0", has::<FieldTable>(name)),
        ("forces.0", has::<ForceTable>(name)),
    ];
    let (table, _) = tables.into_iter().find(|&(_, found)| found)?;
    Some(format!("did you mean `{table}.{name}`?"))
}
