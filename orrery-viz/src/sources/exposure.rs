//! Chooses the exposure and the stretch from trial pictures.

use rayon::prelude::*;

use super::{
    FEW, Frame, Playback, quantile, smoothstep,
    tables::{Look, Shown},
};
use crate::{Colour, Image, RenderSettings, Tone};

/// The share of the light in view that may be brighter than the white point.
const HIGHLIGHTS: f64 = 0.07;
/// The least ratio of the white point to the middle of the light, so that an even field is not all white.
const HEADROOM: f64 = 13.0;
/// The share that may be too faint to see, and how far up the tone curve its upper end is put.
const SHADOWS: f64 = 0.008;
const SHADOW_LIFT: f64 = 1.3;
/// The bounds on the stretch. With more, a galaxy is a flat patch.
const STRETCH: (f64, f64) = (5.0, 50_000.0);
/// The most stretch for a picture of sharp stars. With more, they all look equally bright.
const STARRY_STRETCH: f32 = 300.0;
/// The most for a box that is filled, whose voids should be dark.
const WEB_STRETCH: f32 = 45.0;
/// The grey that every tone curve is exposed to show for the same light.
const KEY: f32 = 0.12;
/// The glow of smooth light, and of sharp stars.
const GLOW: [f32; 2] = [0.1, 0.4];
/// What dust takes from red, green and blue. It is steeper than in nature, as photographs are printed
/// with stronger colours.
const EXTINCTION: Colour = Colour::new(0.6, 1.0, 1.5);

/// The settings that suit a kind of source, before its exposure is known.
#[derive(Clone, Copy)]
pub(super) struct Optics {
    pub settings: RenderSettings,
    overexposure: f64,
    most_stretch: f32,
}

impl Optics {
    pub fn of(playback: &Playback) -> Self {
        let (look, count, usual) =
            (&playback.source().look, playback.count(), RenderSettings::default());
        let starriness =
            if count > FEW { smoothstep(0.1, 0.5, playback.palette.sharpness()) } else { 0.0 };
        // The fewer the sharp stars, the larger each is drawn, and the further it is exposed into a glow.
        let fewness = starriness * (1.0 - smoothstep(1.0, 3.7, (count as f64).log10()));
        let smooth_stretch = if playback.palette.is_web { WEB_STRETCH } else { STRETCH.1 as f32 };
        let seeing = match look.quantity {
            Shown::Light => usual.seeing * 4.5_f32.powf(fewness as f32),
            Shown::Density => 0.0,
        };
        let glow = look.glow.unwrap_or(GLOW[0] + (GLOW[1] - GLOW[0]) * starriness as f32);
        Self {
            settings: RenderSettings {
                glow,
                tone: look.tone,
                seeing,
                extinction: EXTINCTION,
                ..usual
            },
            overexposure: 25_f64.powf(fewness * fewness) * 3_f64.powf(starriness),
            most_stretch: STARRY_STRETCH
                * (smooth_stretch / STARRY_STRETCH).powf(1.0 - starriness as f32),
        }
    }

    /// The settings for what a [`Meter`] found.
    pub fn exposed(self, reading: &Reading, look: &Look) -> RenderSettings {
        let exposure = look.white.map_or(reading.exposure, f64::recip);
        let stretch = look.stretch.unwrap_or(reading.stretch.min(self.most_stretch));
        let settings = RenderSettings { stretch, ..self.settings };
        // The other curves have no stretch, and lift faint light by exposure alone.
        let metered = RenderSettings { tone: Tone::Asinh, ..settings };
        let lift = f64::from(light_showing(KEY, &settings) / light_showing(KEY, &metered));
        RenderSettings { exposure: exposure * self.overexposure * lift * look.exposure, ..settings }
    }
}

/// The exposed light that the tone curve shows as this `grey`.
pub(super) fn light_showing(grey: f32, settings: &RenderSettings) -> f32 {
    let (mut low, mut high) = (1e-8_f32, 1e3_f32);
    while high > 1.002 * low {
        let middle = (low * high).sqrt();
        let is_dark = settings.tone(Colour::WHITE * middle).green < grey;
        *(if is_dark { &mut low } else { &mut high }) = middle;
    }
    high
}

/// What a [`Meter`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    /// That of the typical picture.
    pub exposure: f64,
    /// That of the faintest picture.
    pub stretch: f32,
    /// From the faintest level worth showing to the brightest.
    pub levels: [f64; 2],
}

impl Reading {
    /// For a picture with nothing in it.
    pub const BLANK: Self = Self { exposure: 1.0, stretch: 1.0, levels: [1.0, 10.0] };
}

/// The surface brightnesses between which lies most of the light of some pictures.
///
/// Ranking by light rather than by area makes them independent of how much empty sky is in the frame.
#[derive(Default)]
pub(super) struct Meter {
    peaks: Vec<f64>,
    whites: Vec<f64>,
    shadows: Vec<f64>,
    /// The width of a picture in which a single body is seen.
    with_individual: Option<f64>,
}

impl Meter {
    /// Takes in the `light` of a `frame`.
    pub fn read(&mut self, light: &Image<Colour>, frame: &Frame) {
        let width = frame.camera.width;
        if !frame.captions.labels.is_empty() && (width * width).is_normal() {
            self.with_individual = Some(width);
        }
        let mut levels: Vec<f64> =
            light.pixels().iter().map(|pixel| pixel.luminance().into()).collect();
        levels.par_sort_unstable_by(|a, b| b.total_cmp(a));
        let total: f64 = levels.iter().sum();
        let level_after = |share: f64| {
            let mut rest = share * total;
            let level = levels.iter().find(|&level| {
                rest -= level;
                rest < 0.0
            })?;
            Some(level * (f64::from(light.size().width) / width).powi(2))
        };
        let levels = level_after(HIGHLIGHTS).zip(level_after(0.5));
        self.whites.extend(levels.map(|(bright, middle)| bright.max(HEADROOM * middle)));
        self.peaks.extend(level_after(0.0));
        self.shadows.extend(level_after(1.0 - SHADOWS));
    }

    /// Nothing if all the pictures were black.
    pub fn settle(mut self) -> Option<Reading> {
        let (white, shadow) = (quantile(&mut self.whites, 0.5), quantile(&mut self.shadows, 0.15));
        let peak = quantile(&mut self.peaks, 0.85);
        let levels = [(0.5 * shadow).clamp(1e-7 * peak, 0.1 * peak), peak];
        if white > 0.0 {
            let stretch = (SHADOW_LIFT * white / shadow).clamp(STRETCH.0, STRETCH.1) as f32;
            Some(Reading { exposure: white.recip(), stretch, levels })
        } else {
            let width = self.with_individual?;
            Some(Reading { exposure: width * width, stretch: STARRY_STRETCH, ..Reading::BLANK })
        }
    }
}
