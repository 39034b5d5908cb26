//! JSON Schemas of the types whose written form is not their structure.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Quantity, Species, Units, quantity::unit_spellings, units::Table};

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names = Vec::from_iter(unit_spellings().map(in_any_case)).join("|");
        let number = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?";
        let factor = format!(r"({names})(\^?-?[0-9]+)?");
        json_schema!({
            "description": "A bare number in the scene's units, or a number and a unit in quotes.",
            "type": ["number", "string"],
            "minLength": 1,
            "pattern": format!(r"^\s*({number}\s*)?({factor}([\s*/]+{factor})*\s*)?$"),
            "examples": [1.5, "3 kpc", "1e10 Msun", "200 km/s", "500 Myr"],
        })
    }
}

/// A pattern for `name`. Those of JSON Schema have no flag for letter case.
fn in_any_case(name: &str) -> String {
    let either = |c: char| format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase());
    name.chars().map(|c| if c.is_ascii_alphabetic() { either(c) } else { c.into() }).collect()
}

impl JsonSchema for Units {
    fn schema_name() -> Cow<'static, str> {
        "Units".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names = Self::NAMED.map(|(name, _)| name);
        json_schema!({ "anyOf": [{ "enum": names }, generator.subschema_for::<Table>()] })
    }
}

impl JsonSchema for Species {
    fn schema_name() -> Cow<'static, str> {
        "Species".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Self::ALL.map(Self::name) })
    }
}
