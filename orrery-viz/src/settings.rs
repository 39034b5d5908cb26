//! How the picture looks.

use crate::{
    Colour, RenderError, Tone,
    error::{require, require_not_negative},
};

/// The exposed brightness above which light glows, and the half-width of the soft step there.
pub(crate) const GLOW_THRESHOLD: f32 = 0.42;
pub(crate) const GLOW_KNEE: f32 = 0.35;

/// Everything that decides the picture apart from the points and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    /// Multiplies surface brightness (light per unit area of space). A product of 1 is nearly white.
    pub exposure: f64,
    /// How exposed light is fitted to the range of a screen.
    pub tone: Tone,
    /// How far faint light is lifted by [`Tone::Asinh`], which is linear up to about `1 / stretch`, and
    /// logarithmic above.
    pub stretch: f32,
    /// The share of the bright light that is added again as a soft halo; 0 for none.
    pub glow: f32,
    /// The blur of the optics: a standard deviation, as a share of the picture's width. It is never
    /// less than 0.7 of a pixel, so that moving points do not twinkle.
    pub seeing: f32,
    /// The colour that dust takes away: it passes `exp(-optical depth * extinction)`. The default is
    /// that of the Milky Way's dust in the R, V and B bands.
    pub extinction: Colour,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            exposure: 1.0,
            tone: Tone::default(),
            stretch: 1000.0,
            glow: 0.25,
            seeing: 3.5e-4,
            extinction: Colour::new(0.75, 1.0, 1.32),
        }
    }
}

impl RenderSettings {
    /// The linear light from 0 to 1 that the screen shows for a surface brightness that is already
    /// multiplied by the exposure.
    pub fn tone(&self, exposed: Colour) -> Colour {
        self.tone.apply(exposed, self.stretch)
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let stretch = f64::from(self.stretch);
        require("the stretch", stretch, (1.0..=1e6).contains(&stretch), "from 1 to 1e6")?;
        require_not_negative("the exposure", self.exposure)?;
        require_not_negative("the glow", self.glow.into())?;
        for channel in self.extinction.channels() {
            require_not_negative("the extinction", channel.into())?;
        }
        require_not_negative("the seeing", self.seeing.into())
    }
}
