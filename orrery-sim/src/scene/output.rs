//! The keys that say what a run writes.

use serde::{Deserialize, Serialize};

use crate::Quantity;

/// The `[output]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an [output] table")]
#[non_exhaustive]
pub struct OutputTable {
    /// The time between snapshots.
    pub every: Option<Quantity>,
    /// Times at which to take snapshots.
    pub times: Option<Vec<Quantity>>,
    /// Whether the snapshots are gathered into one file. By default they are if they are many and small.
    pub trajectory: Option<bool>,
    /// The time between rows of `diagnostics.csv`.
    pub diagnostics: Option<Quantity>,
    /// The seconds of wall-clock time between checkpoints.
    pub checkpoint: Option<Quantity>,
}
