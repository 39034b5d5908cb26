//! Per-body values that Orrery carries along without needing them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bodies::BATCH;

/// One value for each body, such as a name, a radius or an age.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    /// Real numbers. A missing one is NaN.
    Numbers(Vec<f64>),
    /// Whole numbers, such as ids, that an `f64` might round. A missing one is 0.
    Integers(Vec<u64>),
    /// Text. A missing one is empty.
    Text(Vec<String>),
}

impl Column {
    /// The number of values.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Integers(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills the column up to `len` with missing values.
    pub(crate) fn pad(&mut self, len: usize) {
        match self {
            Self::Numbers(values) => values.resize(len, f64::NAN),
            Self::Integers(values) => values.resize(len, 0),
            Self::Text(values) => values.resize(len, String::new()),
        }
    }

    /// Makes it a column of `len` that has these `values` from the index `at` on.
    pub(crate) fn overwrite(&mut self, len: usize, at: usize, values: Self) {
        self.pad(len);
        let range = at..at + values.len();
        match (self, values) {
            (Self::Numbers(all), Self::Numbers(values)) => drop(all.splice(range, values)),
            (Self::Integers(all), Self::Integers(values)) => drop(all.splice(range, values)),
            (Self::Text(all), Self::Text(values)) => drop(all.splice(range, values)),
            (all, values) => {
                *all = values.select(&[]);
                all.overwrite(len, at, values);
            }
        }
    }

    /// The values at `indices`.
    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(select(values, indices)),
            Self::Integers(values) => Self::Integers(select(values, indices)),
            Self::Text(values) => Self::Text(select(values, indices)),
        }
    }

    /// Both columns, one after the other, of the plainest kind that loses nothing.
    pub(crate) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Numbers(a), Self::Numbers(b)) => Self::Numbers([a, b].concat()),
            (Self::Integers(a), Self::Integers(b)) => Self::Integers([a, b].concat()),
            (a, b) => match a.as_numbers().zip(b.as_numbers()) {
                Some((a, b)) => Self::Numbers([a, b].concat()),
                None => Self::Text([a.into_text(), b.into_text()].concat()),
            },
        }
    }

    /// The values as real numbers, if those hold them exactly.
    fn as_numbers(&self) -> Option<Vec<f64>> {
        let exactly = |&whole: &u64| (whole <= 1 << f64::MANTISSA_DIGITS).then_some(whole as f64);
        match self {
            Self::Numbers(values) => Some(values.clone()),
            Self::Integers(values) => values.iter().map(exactly).collect(),
            Self::Text(_) => None,
        }
    }

    fn into_text(self) -> Vec<String> {
        let text = |value: &f64| if value.is_nan() { String::new() } else { value.to_string() };
        match self {
            Self::Numbers(values) => values.iter().map(text).collect(),
            Self::Integers(values) => values.iter().map(u64::to_string).collect(),
            Self::Text(values) => values,
        }
    }
}

pub(crate) fn select<T: Clone + Send + Sync>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.par_iter().with_min_len(BATCH).map(|&i| values[i].clone()).collect()
}
