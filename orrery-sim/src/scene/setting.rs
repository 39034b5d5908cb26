//! Changes to a scene given as `KEY=VALUE`, the argument of `--set`.

use toml::{Table, Value};

use super::SceneError;

/// Applies a `setting` such as `time.end=3 Gyr` or `bodies.0.count=5000` to a scene's `table`.
///
/// The value is TOML, except that text needs no quotes. Tables on the way to the key are made, and
/// a list's items are numbered from 0. Whether a scene has such a key is not checked here.
///
/// ```
/// let mut table = toml::Table::new();
/// orrery_sim::scene::apply_setting(&mut table, "camera.width=40 kpc")?;
/// assert_eq!(table["camera"]["width"].as_str(), Some("40 kpc"));
/// # Ok::<(), orrery_sim::scene::SceneError>(())
/// ```
pub fn apply_setting(table: &mut Table, setting: &str) -> Result<(), SceneError> {
    let fault = |problem: String| SceneError::Setting { setting: setting.to_owned(), problem };
    let (key, value) =
        split(setting).ok_or_else(|| fault("write KEY=VALUE, as in time.end=3".to_owned()))?;
    let empty = || Value::Table(Table::new());
    let mut names = key.split('.');
    let mut parent = names.next().unwrap_or(key);
    let mut place = table.entry(parent).or_insert_with(empty);
    for name in names {
        place = match place {
            Value::Table(table) => table.entry(name).or_insert_with(empty),
            Value::Array(items) => {
                let count = items.len();
                name.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or_else(|| {
                    fault(format!(
                        "`{parent}` is a list of {count}, numbered from 0; name an item, as in `{parent}.0`"
                    ))
                })?
            }
            single => {
                let problem = format!("`{parent}` is {single}, which has no parts; set it whole");
                return Err(fault(problem));
            }
        };
        parent = name;
    }
    *place = parse(value);
    Ok(())
}

/// The key and the value of a setting.
pub(super) fn split(setting: &str) -> Option<(&str, &str)> {
    let (key, value) = setting.split_once('=')?;
    let (key, value) = (key.trim(), value.trim());
    (!value.is_empty() && !key.split('.').any(str::is_empty)).then_some((key, value))
}

/// Shells remove quotes, so what is not TOML is taken as a number, a list or text.
fn parse(text: &str) -> Value {
    let list = || {
        let items = text.strip_prefix('[')?.strip_suffix(']')?.split(',');
        Some(Value::Array(items.map(|item| parse(item.trim())).collect()))
    };
    (text.parse().ok())
        .or_else(|| text.parse().ok().map(Value::Float))
        .or_else(list)
        .unwrap_or_else(|| text.into())
}
