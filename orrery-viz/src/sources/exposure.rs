//! Chooses the exposure and the stretch from trial pictures.

use super::{quantile, tune};
use crate::{Colour, Image};

/// The least ratio of the white point to the middle of the light, so that an even field is not all white.
const HEADROOM: f64 = 3.0;
/// The bounds on the stretch. With more, a galaxy is a flat patch.
const STRETCH: (f64, f64) = (5.0, 50_000.0);

/// The surface brightnesses between which lies most of the light of some pictures.
///
/// Ranking by light rather than by area makes them independent of how much empty sky is in the frame.
#[derive(Default)]
pub(super) struct Meter {
    peaks: Vec<f64>,
    whites: Vec<f64>,
    shadows: Vec<f64>,
}

impl Meter {
    /// Takes in a picture that is `width` across.
    pub fn read(&mut self, light: &Image<Colour>, width: f64) {
        let mut levels: Vec<f64> =
            light.pixels().iter().map(|pixel| pixel.luminance().into()).collect();
        levels.sort_unstable_by(|a, b| b.total_cmp(a));
        let total: f64 = levels.iter().sum();
        let level_after = |share: f64| {
            let mut rest = share * total;
            let level = levels.iter().find(|&level| {
                rest -= level;
                rest < 0.0
            })?;
            Some(level * (f64::from(light.size().width) / width).powi(2))
        };
        let levels = level_after(tune("high", 0.07)).zip(level_after(0.5));
        self.whites.extend(levels.map(|(bright, middle)| bright.max(HEADROOM * middle)));
        self.peaks.extend(level_after(0.0));
        self.shadows.extend(level_after(1.0 - tune("shadows", 0.008)));
    }

    /// The exposure for the typical picture and the stretch for the faintest, unless all were black.
    pub fn settle(&mut self) -> Option<(f64, f32)> {
        let (white, shadow) = (quantile(&mut self.whites, 0.5), quantile(&mut self.shadows, 0.15));
        (white > 0.0).then(|| {
            (white.recip(), (tune("lift", 2.5) * white / shadow).clamp(STRETCH.0, STRETCH.1) as f32)
        })
    }

    /// From the faintest level worth showing to the brightest.
    pub fn range(&mut self) -> [f64; 2] {
        let peak = quantile(&mut self.peaks, 0.85);
        [(0.5 * quantile(&mut self.shadows, 0.15)).clamp(1e-7 * peak, 0.1 * peak), peak]
    }
}
