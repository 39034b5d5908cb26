//! Notes on bare numbers that are so large that another unit was probably meant.

use toml::Value;

use super::Scene;
use crate::{
    Dimension, Units,
    constants::{SOLAR_MASS, YEAR},
};

/// Keys whose bare numbers deserve a note from some size on.
struct Limit {
    keys: &'static [&'static str],
    dimension: Dimension,
    /// In SI.
    size: f64,
    /// The unit that is most often meant.
    example: &'static str,
}

/// The mass of a great cluster of galaxies, and many times the age of the universe.
const LIMITS: [Limit; 2] = [
    Limit {
        keys: &["mass", "black_hole"],
        dimension: Dimension::MASS,
        size: 1e15 * SOLAR_MASS,
        example: "Msun",
    },
    Limit { keys: &["end"], dimension: Dimension::TIME, size: 1e11 * YEAR, example: "Myr" },
];

impl Scene {
    /// A notice for each bare mass or end that is beyond all that is usual, when taken in `units`.
    pub(super) fn outsized_numbers(&self, units: &Units) -> Vec<String> {
        let tables = [
            ("bodies", Value::try_from(&self.bodies)),
            ("fields", Value::try_from(&self.fields)),
            ("time", Value::try_from(&self.time)),
        ];
        let tables = tables.into_iter().filter_map(|(key, value)| Some((key, value.ok()?)));
        tables.flat_map(|(key, value)| notices(key, &value, units)).collect()
    }
}

fn notices(key: &str, value: &Value, units: &Units) -> Vec<String> {
    let within = |name: &str, value| notices(&format!("{key}.{name}"), value, units);
    match value {
        Value::Table(table) => table.iter().flat_map(|(name, value)| within(name, value)).collect(),
        Value::Array(list) => {
            list.iter().enumerate().flat_map(|(index, it)| within(&index.to_string(), it)).collect()
        }
        &Value::Float(number) => Vec::from_iter(notice(key, number, units)),
        _ => Vec::new(),
    }
}

fn notice(key: &str, number: f64, units: &Units) -> Option<String> {
    let name = key.rsplit('.').next()?;
    let Limit { dimension, size, example, .. } =
        LIMITS.iter().find(|it| it.keys.contains(&name))?;
    let spelt = units.spell(number, *dimension, 3)?;
    (number * units.scale()?.size_of(*dimension) >= *size).then(|| {
        format!(
            "`{key}` comes to {spelt}, as a bare number is in the scene's units; if you meant another unit, add it, as in \"5 {example}\""
        )
    })
}
