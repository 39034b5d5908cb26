//! Files that hold a view of a field.

use std::{fs, path::Path};

use toml::{Table, Value};

use super::{FieldSource, TABLES};
use crate::{
    fields::as_setting,
    sources::{Source, SourceError},
};

/// The settings that a `view` file makes for what `source` names, whether that is bodies or a field.
pub fn view_settings(
    source: impl AsRef<Path>,
    view: impl AsRef<Path>,
) -> Result<Vec<String>, SourceError> {
    if FieldSource::is_named(source) {
        FieldSource::settings_in(view)
    } else {
        Source::settings_in(view)
    }
}

impl FieldSource {
    /// The settings that a TOML file makes with its `[camera]`, `[look]` and `[field]`.
    fn settings_in(path: impl AsRef<Path>) -> Result<Vec<String>, SourceError> {
        let fault =
            |problem: String| SourceError::key(path.as_ref().display().to_string(), problem);
        let text = fs::read_to_string(&path).map_err(|error| fault(error.to_string()))?;
        let mut tables = text.parse::<Table>().map_err(|error| fault(error.to_string()))?;
        let of_field = match tables.remove("field") {
            Some(Value::Table(table)) => table,
            _ => Table::new(),
        };
        if let Some(stray) = tables.keys().find(|name| !TABLES.contains(&name.as_str())) {
            let advice = "a view has [camera], [look], and the field's parameters under [field]";
            return Err(fault(format!("`{stray}` does not belong here; {advice}")));
        }
        let entries = tables.iter().chain(&of_field);
        let settings = Vec::from_iter(entries.map(|(key, value)| as_setting(key, value)));
        if settings.is_empty() {
            return Err(fault("found no [camera], [look] or [field] table there".into()));
        }
        Ok(settings)
    }

    /// Adds to a `view` all else that the user has set, and the `count` if that is not the field's own.
    #[cfg(feature = "viewer")]
    pub(crate) fn complete(&self, view: &mut Table, count: Option<u32>) {
        use crate::fields::Value as Given;

        let Self { sky, wishes } = self;
        if let (Some(Value::Table(look)), Some(Value::Table(given))) =
            (view.get_mut("look"), wishes.tables.get("look"))
        {
            for (key, value) in given {
                look.entry(key).or_insert_with(|| value.clone());
            }
        }
        view.extend(wishes.pointer.map(|place| ("pointer".into(), place.to_vec().into())));
        let set = sky.values().iter().filter(|(parameter, _)| sky.values().is_set(parameter.name));
        let entries = set.map(|(parameter, value)| {
            let value = match value {
                Given::Text(text) => Value::from(text.as_str()),
                value => value.to_string().parse().unwrap_or_else(|_| value.to_string().into()),
            };
            (parameter.name.to_owned(), value)
        });
        let count = count.map(|count| ("count".to_owned(), count.into()));
        view.insert("field".into(), Table::from_iter(entries.chain(count)).into());
    }
}
