//! A field of one's own: a smoke ring, drawn to `ring.png` or to the file that is named.

use std::{env, error::Error, ops::ControlFlow};

use orrery_export::{FieldSource, Options, export};
use orrery_viz::fields::{Code, Field, Parameter, Sky, Values};
use orrery_viz::{Camera, RenderSettings};

const GLSL: &str = "
Point light_of(uint id, int image) {
    vec4 strand = chance(id % 300u, 0u), own = chance(id, 1u);
    float along = TAU * own.x, girth = p_girth * sqrt(strand.x);
    float roll = TAU * (strand.y + turns(0.02 / girth)) + 3.0 * along;
    vec3 position = vec3(vec2(cos(along), sin(along)) * (1.0 + girth * cos(roll)), girth * sin(roll));
    return Point(position, 0.0, mix(vec3(1.0, 0.35, 0.1), vec3(0.1, 0.4, 1.0), strand.x));
}";

struct SmokeRing;

impl Field for SmokeRing {
    fn parameters(&self) -> Vec<Parameter> {
        let girth = Parameter::number("girth", 0.4, 0.05..=1.0, "The radius of the tube.");
        vec![Parameter::count(2_000_000), girth]
    }
    fn code(&self) -> Code {
        Code::new(GLSL)
    }
    fn staging(&self, _: &Values, _time: f64) -> (Camera, RenderSettings) {
        let settings = RenderSettings { stretch: 10.0, ..RenderSettings::default() };
        (Camera { inclination: 55.0, ..Camera::new([0.0; 3], 4.2) }, settings)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let sky = Sky::new("smoke-ring", SmokeRing, &["girth=0.35"])?;
    let out = env::args().nth(1).unwrap_or("ring.png".into());
    let source = FieldSource::of_sky(sky, &["look.exposure=1.5"])?;
    export(source, out, &Options::default(), |_| ControlFlow::Continue(()))?;
    Ok(())
}
