//! How the picture looks.

use crate::{
    Colour, RenderError,
    error::{require, require_not_negative},
};

/// The power that takes the tone curve's level to linear light. At 2.2 the level would be what the eye
/// perceives; more keeps contrast in the cores while the faintest light still shows.
pub(crate) const GAMMA: f32 = 4.0;
/// The level at the white point, before the shoulder rolls it off toward 1.
pub(crate) const WHITE_LEVEL: f32 = 1.8;
/// The exposed brightness above which light glows, and the half-width of the soft step there.
pub(crate) const GLOW_THRESHOLD: f32 = 0.42;
pub(crate) const GLOW_KNEE: f32 = 0.35;

/// Everything that decides the picture apart from the points and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    /// Multiplies surface brightness (light per unit area of space). A product of 1 is nearly white.
    pub exposure: f64,
    /// How far faint light is lifted. The tone curve is linear up to about `1 / stretch`, and
    /// logarithmic above.
    pub stretch: f32,
    /// The share of the bright light that is added again as a soft halo; 0 for none.
    pub glow: f32,
    /// The blur of the optics: a standard deviation, as a share of the picture's width. It is never
    /// less than 0.7 of a pixel, so that moving points do not twinkle.
    pub seeing: f32,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self { exposure: 1.0, stretch: 1000.0, glow: 0.25, seeing: 3.5e-4 }
    }
}

impl RenderSettings {
    /// The linear light from 0 to 1 that the screen shows for a surface brightness that is already
    /// multiplied by the exposure. The hue is kept, and no brightness is clipped.
    pub fn tone(&self, exposed: Colour) -> Colour {
        let luminance = exposed.luminance();
        if luminance <= 0.0 {
            return Colour::BLACK;
        }
        let level =
            WHITE_LEVEL * ((self.stretch * luminance).asinh() / self.stretch.asinh()).powf(GAMMA);
        let grey = level / level.hypot(1.0);
        // The colour pales just enough to keep its strongest channel below 1, as in a photograph.
        let colour = exposed * (grey / luminance);
        let excess = colour.channels().into_iter().fold(0.0, f32::max) - grey;
        let headroom = (1.0 - grey).max(1e-6);
        (Colour::WHITE * grey).mix(colour, headroom / headroom.hypot(excess))
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let stretch = f64::from(self.stretch);
        require("the stretch", stretch, (1.0..=1e6).contains(&stretch), "from 1 to 1e6")?;
        require_not_negative("the exposure", self.exposure)?;
        require_not_negative("the glow", self.glow.into())?;
        require_not_negative("the seeing", self.seeing.into())
    }
}
