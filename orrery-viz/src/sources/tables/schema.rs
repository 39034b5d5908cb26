//! What an editor is told of the keys of `[camera]` and `[look]`.
//!
//! The readers' own lists say which keys there are. This adds each one's type and description.

use std::borrow::Cow;

use orrery_core::{Quantity, Species};
use orrery_sim::scene::{BodyName, OneOrMore, Scene};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{
    Between, CameraTable, Look, Shown, View,
    camera::{OWN, VIEW},
    look::KEYS,
};
use crate::{Projection, Tone, sources::ColourMap};

/// A JSON Schema of scene files, with their `[camera]` and `[look]`.
pub fn scene_schema() -> Schema {
    Scene::schema::<CameraTable, Look>()
}

/// Gives the schema of a key's value.
type Form = fn(&mut SchemaGenerator) -> Schema;

fn of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}

fn camera_key(name: &str) -> Option<(Form, &'static str)> {
    Some(match name {
        "centre" => (of::<[Quantity; 3]>, "The point in the middle of the picture."),
        "width" => (of::<Quantity>, "The length from the left edge to the right."),
        "inclination" => (of::<f64>, "Degrees from z to the eye. 0 looks down z."),
        "azimuth" => (of::<f64>, "Degrees by which the eye is carried anticlockwise about z."),
        "roll" => (of::<f64>, "Degrees by which the camera turns about the line of sight."),
        "projection" => (of::<Projection>, "How depth affects the picture."),
        "follow" => {
            (of::<BodyName>, "A name from the scene, a body's id, `mass`, `centre` or `galaxy 2`.")
        }
        "orbit" => (of::<f64>, "Degrees that are added to the azimuth from the start to the end."),
        "keyframes" => (of::<Vec<View>>, "Views that the camera glides through."),
        "time" => (of::<Quantity>, "The time that a picture, or this keyframe, shows."),
        _ => return None,
    })
}

fn look_key(name: &str) -> Option<(Form, &'static str)> {
    let glow: Form = |_| json_schema!({ "anyOf": [{ "type": "number" }, { "const": "force" }] });
    let colour: Form = |_| {
        let names = ["crowding", "species", "group", "galaxy", "temperature", "mass", "speed"];
        json_schema!({ "anyOf": [{ "enum": names }, { "type": "string" }] })
    };
    Some(match name {
        "quantity" => (of::<Shown>, "What the pixels hold."),
        "species" => (of::<OneOrMore<Species>>, "The species to show."),
        "exposure" => (of::<f64>, "Multiplies the automatic exposure."),
        "white" => (of::<f64>, "The light for each unit of area that is taken as white."),
        "tone" => (of::<Tone>, "The curve that fits the light to a screen."),
        "stretch" => (of::<f64>, "How far the curve `asinh` lifts faint light."),
        "glow" => (glow, "The share of bright light that is added again as a halo."),
        "stars" => (of::<f64>, "The share of the light that is in sharp stars."),
        "colour" => (colour, "What colour tells. It may be a coordinate or a column's name."),
        "young" => (of::<f64>, "Multiplies the young stars and nebulae that are painted."),
        "dust" => (of::<f64>, "Multiplies the dust."),
        "map" => (of::<ColourMap>, "The colours that show a number or a density."),
        "range" => (of::<[Quantity; 2]>, "The values at the map's ends."),
        "log" => (of::<bool>, "Whether the map is logarithmic."),
        "trail" => (of::<Quantity>, "How far back in time the trails of single bodies go."),
        "names" => (of::<bool>, "Whether single bodies are named."),
        "scale_bar" => (of::<bool>, "Whether a bar shows the scale."),
        "clock" => (of::<bool>, "Whether the time is shown."),
        "title" => (of::<String>, "Words that are written at the top."),
        "colour_bar" => (of::<bool>, "Whether a bar shows the map."),
        "between" => (of::<Between>, "How times between snapshots are shown."),
        _ => return None,
    })
}

/// A table with the keys `names` and no others. One that `describe` does not know takes any value.
fn table(
    about: &str,
    names: &[&str],
    describe: fn(&str) -> Option<(Form, &'static str)>,
    generator: &mut SchemaGenerator,
) -> Schema {
    let mut keys = Schema::default();
    for &name in names {
        let key = describe(name).map(|(form, about)| {
            let mut key = form(generator);
            key.insert("description".into(), about.into());
            key
        });
        keys.insert(name.into(), key.unwrap_or_default().into());
    }
    json_schema!({
        "description": about,
        "type": "object",
        "properties": keys.as_value(),
        "additionalProperties": false,
    })
}

impl JsonSchema for CameraTable {
    fn schema_name() -> Cow<'static, str> {
        "CameraTable".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        table("Where pictures are taken from.", &[&VIEW[..], &OWN].concat(), camera_key, generator)
    }
}

impl JsonSchema for View {
    fn schema_name() -> Cow<'static, str> {
        "Keyframe".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names = [&["time"][..], &VIEW].concat();
        let mut keyframe = table("The view at one time.", &names, camera_key, generator);
        keyframe.insert("required".into(), vec!["time"].into());
        keyframe
    }
}

impl JsonSchema for Look {
    fn schema_name() -> Cow<'static, str> {
        "LookTable".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        table("How pictures show the bodies.", &KEYS, look_key, generator)
    }
}
