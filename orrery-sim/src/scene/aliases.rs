//! Keys that have several names, such as `Q` and `toomre_q`.

use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use super::{Entry, OrbitTable};

/// `key`, with each of its names spelt as the `scene` already has it, so that setting it replaces the value.
pub(super) fn as_spelt_in(scene: &Table, key: &str) -> String {
    let mut names = Vec::from_iter(key.split('.'));
    let ["bodies", index, ..] = names[..] else { return key.to_owned() };
    let mut place = index.parse().ok().and_then(|index: usize| scene.get("bodies")?.get(index));
    for depth in 2..names.len() {
        let Some(Value::Table(table)) = place else { break };
        let usual = if names[depth - 1] == "orbit" { usual::<OrbitTable> } else { usual::<Entry> };
        let wanted = usual(names[depth]);
        if let Some(spelt) = table.keys().find(|name| wanted.is_some() && usual(name) == wanted) {
            names[depth] = spelt;
        }
        place = table.get(names[depth]);
    }
    names.join(".")
}

/// The name under which a `T` writes the key that it reads as `name`.
pub(super) fn usual<T: Serialize + DeserializeOwned>(name: &str) -> Option<String> {
    // One of these is of the right type for any key that has several names.
    let values = [Value::from(1.0), "kroupa".into(), Table::new().into()];
    values.into_iter().find_map(|value| {
        let read: T = Table::from_iter([(name.to_owned(), value)]).try_into().ok()?;
        Table::try_from(read).ok()?.keys().next().cloned()
    })
}
