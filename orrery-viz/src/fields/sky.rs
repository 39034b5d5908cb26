//! A field with values for its parameters.

use std::sync::Arc;

use super::{Code, Field, FieldError, Moment, Parameter, Sample, Values, registry};
use crate::{Camera, RenderSettings};

/// A [`Field`] with checked values for its parameters.
pub struct Sky {
    name: String,
    field: Box<dyn Field>,
    values: Arc<Values>,
    code: Code,
}

impl Sky {
    /// Opens one of the [built-in fields](super::names). `settings` are as after `--set`: `seed=2`.
    pub fn open(name: &str, settings: &[&str]) -> Result<Self, FieldError> {
        Self::of_boxed(name, registry::make(name)?, settings)
    }

    /// The same for a field of the caller's own.
    pub fn new(
        name: &str,
        field: impl Field + 'static,
        settings: &[&str],
    ) -> Result<Self, FieldError> {
        Self::of_boxed(name, Box::new(field), settings)
    }

    fn of_boxed(
        name: &str,
        mut field: Box<dyn Field>,
        settings: &[&str],
    ) -> Result<Self, FieldError> {
        let (mut parameters, seed) = (field.parameters(), Parameter::seed());
        if !parameters.iter().any(|own| (own.name, &own.kind) == (seed.name, &seed.kind)) {
            parameters.push(seed);
        }
        let values = prepared(&mut *field, Values::new(parameters), settings)?;
        Ok(Self { name: name.to_owned(), code: field.code(), field, values })
    }

    /// Applies all of `settings`, or none if one is wrong.
    pub fn set(&mut self, settings: &[&str]) -> Result<(), FieldError> {
        self.values = prepared(&mut *self.field, Values::clone(&self.values), settings)?;
        self.code = self.field.code();
        Ok(())
    }

    /// The name that it was opened by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field, whose methods take the [`values`](Self::values).
    pub fn field(&self) -> &dyn Field {
        &*self.field
    }

    /// Its parameters and their values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// How it is best seen at this time, in a picture of 16 by 9.
    pub fn staging(&self, time: f64) -> (Camera, RenderSettings) {
        self.field.staging(&self.values, time)
    }

    /// What to give the renderer. Its cost does not depend on the number of points.
    pub fn sample(&self, moment: &Moment) -> Sample {
        let of_parameters = self.values.iter().filter_map(|(parameter, value)| {
            Some((format!("p_{}", parameter.name), parameter.uniform(value)?))
        });
        let of_field = self.field.uniforms(&self.values, moment).into_iter();
        Sample {
            code: self.code.clone(),
            values: self.values.clone(),
            moment: *moment,
            count: moment.count.unwrap_or_else(|| self.field.count(&self.values)),
            uniforms: of_parameters.chain(of_field.map(|(name, it)| (name.into(), it))).collect(),
            tables: self.field.tables(),
        }
    }
}

fn prepared(
    field: &mut dyn Field,
    mut values: Values,
    settings: &[&str],
) -> Result<Arc<Values>, FieldError> {
    settings.iter().try_for_each(|setting| values.set(setting))?;
    field.prepare(&values).map(|()| values.into())
}
