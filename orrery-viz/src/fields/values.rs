//! The values of a field's parameters.

use super::{FieldError, Parameter, Value, error::advice};
use crate::Colour;

/// A checked value for each of a field's parameters.
///
/// A field reads its own parameters by name, so a wrong name or kind is its author's slip and not the
/// user's. Like a slice's index, the methods that read them panic at one.
#[derive(Clone, Debug, PartialEq)]
pub struct Values(Vec<(Parameter, Option<Value>)>);

impl Values {
    /// Every parameter at its default.
    pub fn new(parameters: impl IntoIterator<Item = Parameter>) -> Self {
        Self(parameters.into_iter().map(|parameter| (parameter, None)).collect())
    }

    /// Applies one `KEY=VALUE`.
    pub fn set(&mut self, setting: &str) -> Result<(), FieldError> {
        let unsplit = || FieldError::key(setting, "write KEY=VALUE, as in seed=2");
        let (key, text) = setting.split_once('=').ok_or_else(unsplit)?;
        let key = key.trim();
        let Some((parameter, value)) = self.0.iter_mut().find(|entry| entry.0.name == key) else {
            let advice = advice(key, self.0.iter().map(|entry| entry.0.name));
            return Err(FieldError::key(key, format!("unknown key; {advice}")));
        };
        *value = Some(parameter.parse(text)?);
        Ok(())
    }

    /// Each parameter with its value, in the field's order.
    pub fn iter(&self) -> impl Iterator<Item = (&Parameter, &Value)> {
        self.0
            .iter()
            .map(|(parameter, set)| (parameter, set.as_ref().unwrap_or(&parameter.default)))
    }

    /// The value of a parameter, if there is one of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|entry| entry.0.name == name).map(|entry| entry.1)
    }

    /// Whether the user gave it a value.
    pub fn is_set(&self, name: &str) -> bool {
        self.0.iter().any(|(parameter, set)| parameter.name == name && set.is_some())
    }

    /// The value of a number.
    pub fn number(&self, name: &str) -> f64 {
        let Some(&Value::Number(number)) = self.get(name) else { undeclared(name, "number") };
        number
    }

    /// The value of a whole number.
    pub fn integer(&self, name: &str) -> u32 {
        let Some(&Value::Integer(number)) = self.get(name) else { undeclared(name, "integer") };
        number
    }

    /// The value of a switch.
    pub fn switch(&self, name: &str) -> bool {
        let Some(&Value::Switch(is_on)) = self.get(name) else { undeclared(name, "switch") };
        is_on
    }

    /// The value of a colour.
    pub fn colour(&self, name: &str) -> Colour {
        let Some(&Value::Colour(colour)) = self.get(name) else { undeclared(name, "colour") };
        colour
    }

    /// The value of a text, or the word of a choice.
    pub fn text(&self, name: &str) -> &str {
        let Some(Value::Text(text)) = self.get(name) else { undeclared(name, "text or choice") };
        text
    }
}

fn undeclared(name: &str, kind: &str) -> ! {
    panic!("the field declares no {kind} called `{name}`")
}
