//! A disc of glowing gas round a black hole that does not spin. Lengths are in GM/c².

mod rays;

use std::sync::LazyLock;

use super::{Code, Field, FieldError, Manner, Parameter, Table, Values};
use crate::{Camera, RenderSettings, Size, Tone, black_body::black_body};

/// The gas is in filaments, and each is cut into pieces that are drawn together.
const FILAMENTS: u32 = 4096;
const PIECES: u32 = 32;
/// Straight to the eye, round the far side of the hole, and once right round it.
const IMAGES: u32 = 3;
/// The temperatures at the ends of the table of colours, in kelvin.
const KELVINS: [f64; 2] = [1000.0, 100_000.0];

/// Each tier draws a quarter as many particles as the next.
const TIERS: [&str; 3] = ["low", "medium", "high"];

static COLOURS: LazyLock<Table> = LazyLock::new(|| {
    let kelvin = |share: f64| KELVINS[0] * (KELVINS[1] / KELVINS[0]).powf(share);
    let item = |step: u8| {
        let [red, green, blue] = black_body(kelvin(f64::from(step) / 255.0)).channels();
        [red, green, blue, 0.0]
    };
    Table::of_rows(Size::new(256, 1), |_| (0..=255).map(item).collect())
});

pub(super) struct BlackHole;

impl Field for BlackHole {
    fn parameters(&self) -> Vec<Parameter> {
        use Parameter as P;
        vec![
            P::count(8_000_000),
            P::choice("quality", "high", &TIERS, "Draws the first 1/16, 1/4 or all of the count."),
            P::switch("disc", true, "Shows the disc."),
            P::number("inner", 6.0, 4.0..=30.0, "The disc's inner radius, in GM/c²."),
            P::number("outer", 30.0, 8.0..=100.0, "Its outer radius."),
            P::number("thickness", 0.008, 0.0..=0.1, "Its height over its radius."),
            P::number("opacity", 4.0, 0.0..=20.0, "Its optical depth to what lies behind it."),
            P::number("temperature", 3700.0, 2000.0..=40_000.0, "Its peak, in kelvin."),
            P::number("period", 6.0, 0.5..=600.0, "The seconds that an orbit at radius 6 takes."),
            P::number(
                "infall",
                0.2,
                0.01..=0.5,
                "The share of its radius that gas loses in a cycle.",
            ),
            P::switch("lensing", true, "Bends the light."),
            P::switch("redshift", true, "Shifts its colour and brightness by motion and gravity."),
            P::number("stars", 1.0, 0.0..=100.0, "The brightness of the stars behind."),
            P::number("background", 0.0, 0.0..=100.0, "An even light from the whole sky."),
            P::number("swirl", 2.0, -10.0..=10.0, "The angle that the pointer stirs, in radians."),
        ]
    }

    fn code(&self) -> Code {
        let constants = [
            ("FILAMENTS", format!("{FILAMENTS}u")),
            ("PIECES", format!("{PIECES}u")),
            ("KELVINS", format!("vec2({:?}, {:?})", KELVINS[0], KELVINS[1])),
            ("RADII", format!("vec2({:?}, {:?})", rays::RADII[0], rays::RADII[1])),
            ("LONGEST_SWEEP", format!("{:?}", rays::LONGEST_SWEEP)),
            ("MIDDLE_IMPACT", format!("{:?}", rays::MIDDLE_IMPACT)),
        ];
        let constants = constants.map(|(name, value)| format!("#define {name} {value}\n")).concat();
        let parts = [&constants, include_str!("disc.glsl"), include_str!("lens.glsl")];
        let code = Code::new([&parts.concat(), include_str!("sky.glsl")].concat());
        code.images(IMAGES).in_flocks(FILAMENTS * PIECES).with_backdrop()
    }

    fn staging(&self, values: &Values, _: f64) -> (Camera, RenderSettings) {
        let outer = values.number("outer");
        let level = Camera::new([0.0, 0.0, 0.06 * outer], 2.0 * outer);
        let settings =
            RenderSettings { exposure: 0.18, tone: Tone::Aces, glow: 0.5, ..Default::default() };
        (Camera { inclination: 81.0, roll: -8.0, ..level }, settings)
    }

    fn prepare(&mut self, values: &Values) -> Result<(), FieldError> {
        let least = 1.5 * values.number("inner");
        if values.number("outer") < least {
            return Err(FieldError::key(
                "outer",
                format!("give at least {least}, 1.5 times `inner`"),
            ));
        }
        Ok(())
    }

    fn count(&self, values: &Values) -> u32 {
        let below_best = TIERS.iter().rev().take_while(|&&tier| tier != values.text("quality"));
        let count = values.integer("count").div_ceil(4_u32.pow(below_best.count() as u32));
        if values.switch("disc") { count } else { 0 }
    }

    fn tables(&self) -> Vec<(&'static str, Table)> {
        let tables = [("t_aims", &rays::AIMS), ("t_rays", &rays::RAYS), ("t_colours", &COLOURS)];
        tables.map(|(name, table)| (name, Table::clone(table))).into()
    }

    fn manner(&self, values: &Values) -> Manner {
        let grows = values.switch("disc") && !values.is_set("quality");
        Manner { first_count: grows.then_some(1 << 17), takes_pointer: true, ..Manner::default() }
    }
}
