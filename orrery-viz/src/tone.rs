//! The tone curves. `shaders/tone.frag.glsl` has the same ones for the card.

use serde::Deserialize;

use crate::Colour;

/// The power that takes the asinh curve's level to linear light. At 2.2 the level would be what the eye
/// perceives; more keeps contrast in the cores while the faintest light still shows.
pub(crate) const GAMMA: f32 = 4.0;
/// The level at the white point, before the shoulder rolls it off toward 1.
pub(crate) const WHITE_LEVEL: f32 = 1.8;
/// Narkowicz's fit to the ACES curve is `x (a x + b) / (x (c x + d) + e)`.
pub(crate) const ACES: [f32; 5] = [2.51, 0.03, 2.43, 0.59, 0.14];

/// How exposed light, which has no upper bound, is fitted to the range of a screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// An astronomer's curve, which shows faint tails beside bright cores. It keeps hue and never clips.
    #[default]
    Asinh,
    /// The film industry's curve, applied to luminance so that it keeps hue. It is white from 7.24 up.
    Aces,
    /// `1 - exp(-light)` in each channel, like a photographic plate.
    Exponential,
}

impl Tone {
    pub(crate) fn apply(self, light: Colour, stretch: f32) -> Colour {
        let luminance = light.luminance();
        if luminance <= 0.0 {
            return Colour::BLACK;
        }
        match self {
            Self::Asinh => {
                let level = (stretch * luminance).asinh() / stretch.asinh();
                let level = WHITE_LEVEL * level.powf(GAMMA);
                with_luminance(light, level / level.hypot(1.0))
            }
            Self::Aces => {
                let ([a, b, c, d, e], x) = (ACES, luminance.min(1e10));
                with_luminance(light, (x * (a * x + b) / (x * (c * x + d) + e)).min(1.0))
            }
            Self::Exponential => {
                let [red, green, blue] = light.channels().map(|light| -(-light).exp_m1());
                Colour { red, green, blue }
            }
        }
    }
}

/// The colour pales just enough to keep its strongest channel below 1, as in a photograph.
fn with_luminance(light: Colour, grey: f32) -> Colour {
    let colour = light * (grey / light.luminance());
    let excess = colour.channels().into_iter().fold(0.0, f32::max) - grey;
    let headroom = (1.0 - grey).max(1e-6);
    (Colour::WHITE * grey).mix(colour, headroom / headroom.hypot(excess))
}
