//! Fields, drawn by the real shaders.

#[cfg(feature = "sources")]
mod atlas;
mod black_hole;
mod drawing;
mod memory;
mod parameters;
mod state;

use orrery_viz::{
    Camera, DepositPath, Headless, RenderSettings,
    fields::{Code, Field, Parameter, Sky, Table, Values},
};

/// A field of any code, with a parameter of each kind, and a table whose items count up.
struct Written(Code, Table);

impl Field for Written {
    fn parameters(&self) -> Vec<Parameter> {
        vec![
            Parameter::count(1000),
            Parameter::number("reach", 0.3, 0.0..=1.0, ""),
            Parameter::switch("lit", true, ""),
            Parameter::choice("shape", "disc", &["ring", "disc"], ""),
            Parameter::colour("hue", orrery_viz::Colour::WHITE, ""),
            Parameter::text("title", "", ""),
        ]
    }

    fn code(&self) -> Code {
        self.0.clone()
    }

    fn staging(&self, _: &Values, _: f64) -> (Camera, RenderSettings) {
        (above(), RenderSettings::default())
    }

    fn tables(&self) -> Vec<(&'static str, Table)> {
        vec![("t_numbers", self.1.clone())]
    }
}

fn sky_of(code: Code, settings: &[&str]) -> Sky {
    let numbers = Table::list((0..10_000).map(|number| [number as f32; 4]).collect());
    Sky::new("written", Written(code, numbers), settings).unwrap()
}

fn above() -> Camera {
    Camera::new([0.0; 3], 1.0)
}

fn both_paths() -> [Headless; 2] {
    [DepositPath::Compute, DepositPath::Sprites].map(|path| Headless::with_path(path).unwrap())
}
