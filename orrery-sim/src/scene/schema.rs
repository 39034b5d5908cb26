//! The keys of a scene as a JSON Schema, for editors.

use std::borrow::Cow;

use schemars::{
    JsonSchema, Schema, SchemaGenerator,
    generate::SchemaSettings,
    json_schema,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Map, Value, json};

use super::{Entry, OneOrMore, OrbitTable, Scene, Softening, aliases::usual, softening::OTHERS};
use crate::{Quantity, Species};

/// Serde does not list its aliases, though it can be asked which key one of them stands for.
const ENTRY_ALIASES: &str =
    "scale_radius scale_length W0 mass_function scale_height thickness Q q toomre_Q disk primary";
const ORBIT_ALIASES: &str = "a q pericenter apocenter e i inc Omega longitude_of_node omega \
    argument_of_pericenter pomega longitude_of_pericenter f M L separation";

impl Scene {
    /// A JSON Schema (draft 7) of a scene file, whose `[camera]` and `[look]` have the schemas of the
    /// given types. `orrery_viz::sources::scene_schema` gives the renderer's.
    pub fn schema<Camera: JsonSchema, Look: JsonSchema>() -> Schema {
        let mut generator = SchemaSettings::draft07().into_generator();
        let mut schema = Self::json_schema(&mut generator);
        let unlisted = [
            ("camera", generator.subschema_for::<Camera>().into()),
            ("look", generator.subschema_for::<Look>().into()),
            (
                "isolated",
                json!({ "description": "Sets `isolated` for every file.", "type": "boolean" }),
            ),
        ];
        let keys = schema.ensure_object().entry("properties").or_insert(Value::Null);
        unlisted.into_iter().for_each(|(name, key)| keys[name] = key);

        let mut definitions = Value::Object(generator.take_definitions(false));
        add_aliases(&mut definitions[&*Entry::schema_name()], ENTRY_ALIASES, usual::<Entry>);
        let orbit = &mut definitions[&*OrbitTable::schema_name()];
        add_aliases(orbit, ORBIT_ALIASES, usual::<OrbitTable>);
        schema.ensure_object().extend([
            ("$schema".into(), json!(generator.settings().meta_schema)),
            ("title".into(), "Orrery scene".into()),
            ("description".into(), "What to simulate, and how to show it.".into()),
            ("definitions".into(), definitions),
        ]);
        RecursiveTransform(for_toml).transform(&mut schema);
        generator.transforms_mut().for_each(|transform| transform.transform(&mut schema));
        schema
    }
}

/// Lets a `table` take the `aliases` too, though editors are asked not to suggest them.
fn add_aliases(table: &mut Value, aliases: &str, usual: fn(&str) -> Option<String>) {
    let keys = &mut table["properties"];
    for (alias, name) in aliases.split(' ').filter_map(|alias| Some((alias, usual(alias)?))) {
        let mut key = keys[&name].clone();
        key["description"] = format!("Another name for `{name}`.").into();
        key["x-taplo"] = json!({ "hidden": true });
        keys[alias] = key;
    }
}

/// TOML has no null: a key that is `None` is left out. And an editor shows no rustdoc links.
fn for_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|name, value| match name.as_str() {
        "default" => value.is_string(),
        name => name != "format",
    });
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace("[`", "`").replace("`]", "`").replace('\n', " ");
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.retain(|form| form["type"] != "null");
        if let [Value::Object(only)] = &mut forms[..] {
            let only = std::mem::take(only);
            schema.remove("anyOf");
            schema.extend(only);
        }
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMore<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMore_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let forms = [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()];
        json_schema!({ "anyOf": forms })
    }
}

impl JsonSchema for Softening {
    fn schema_name() -> Cow<'static, str> {
        "Softening".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let length = generator.subschema_for::<Quantity>();
        let names = Species::ALL.map(Species::name).into_iter().chain(["disk", OTHERS]);
        let keys = Map::from_iter(names.map(|name| {
            let mut key = length.clone().to_value();
            key["description"] = format!("The length for the {}.", name.replace('_', " ")).into();
            (name.to_owned(), key)
        }));
        let table = json!({ "type": "object", "properties": keys, "additionalProperties": false });
        json_schema!({ "anyOf": [length, table] })
    }
}
