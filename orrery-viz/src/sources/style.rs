//! How the fields of one source are finished, from any camera.

use std::sync::Arc;

use orrery_core::Units;

use super::{
    ColourBar, ColourMap, ColourScale, FEW, Frame, Playback, ScaleBar, StarField,
    captions::Calendar,
    exposure::{Optics, Reading},
    light::{Measure, SURFACE_DENSITY},
    tables::{Look, Shown},
};
use crate::{Camera, PointRenderer, RenderSettings, Size};

/// The longer side of a trial picture. It is fixed, so that pictures of any size have one exposure.
const TRIAL_SIDE: f64 = 640.0;
/// Wider than this many pixels, a picture gets finer stars, or it would be only an enlargement.
const SCREEN_WIDTH: f32 = 2000.0;

/// All that makes a field a [`Frame`], but for the camera and what a meter reads.
#[derive(Clone)]
pub(crate) struct Style {
    pub(super) look: Look,
    pub(super) optics: Optics,
    pub(super) units: Units,
    calendar: Calendar,
    /// The time furthest from 0, which sets the clock's unit.
    pub(super) latest: f64,
    /// The mass that a unit of light stands for in a picture of density.
    pub(super) mass_unit: f64,
    /// The number that colour shows, if it shows one.
    pub(super) number: Option<(Measure, ColourScale)>,
}

impl Style {
    pub(super) fn of(playback: &Playback, latest: f64) -> Self {
        let (source, palette) = (playback.source(), &playback.palette);
        Self {
            look: source.look.clone(),
            optics: Optics::of(playback),
            units: *source.units(),
            calendar: source.calendar,
            latest,
            mass_unit: palette.mass_unit,
            number: palette.measure().cloned().zip(palette.scale),
        }
    }

    /// The picture that is metered for one of this `size`.
    pub(super) fn trial(&self, field: Arc<StarField>, camera: Camera, size: Size) -> Frame {
        // Its rows are counted from its whole columns, so that it holds all that the picture does.
        let columns = (TRIAL_SIDE * size.aspect().min(1.0)).ceil();
        let rows = (columns * f64::from(size.height) / f64::from(size.width)).ceil() as u32;
        let trial = Size::new(columns as u32, rows.min(PointRenderer::MAX_SIDE));
        // Single bodies are drawn to suit the exposure, and so have no say in it.
        Frame::new(field, camera, self.optics.settings, trial, 0.0)
    }

    pub fn settings(&self, reading: &Reading) -> RenderSettings {
        self.optics.exposed(reading, &self.look)
    }

    /// What the clock shows at `time`.
    pub fn clock(&self, time: f64) -> String {
        self.calendar.clock(time, self.latest, &self.units)
    }

    pub fn frame(
        &self,
        field: Arc<StarField>,
        camera: Camera,
        size: Size,
        reading: &Reading,
    ) -> Frame {
        let (look, units, time) = (&self.look, &self.units, field.time());
        let mut settings = self.settings(reading);
        settings.seeing *= (SCREEN_WIDTH / size.width as f32).min(1.0).powf(0.7);
        let stars = look.stars.filter(|_| field.moment.bodies.len() <= FEW).unwrap_or(1.0);
        let mut frame = Frame::new(field, camera, settings, size, stars * look.exposure);
        if look.quantity == Shown::Density {
            frame.gain = self.mass_unit * (f64::from(size.width) / camera.width).powi(2);
            frame.density = Some(ColourScale {
                map: look.map.unwrap_or(ColourMap::Inferno),
                range: self.densities(reading).map(|end| end / look.exposure),
                is_logarithmic: look.log.unwrap_or(true),
            });
        }
        let captions = &mut frame.captions;
        captions.labels.retain(|label| look.names && !label.text.is_empty());
        captions.title.clone_from(&look.title);
        captions.clock = look.clock.then(|| self.clock(time));
        captions.scale_bar = look.scale_bar.then(|| ScaleBar::for_width(camera.width, units));
        captions.colour_bar = match (&frame.density, &self.number) {
            _ if !look.colour_bar => None,
            (Some(scale), _) => Some(ColourBar::of(scale, "density", SURFACE_DENSITY, units)),
            (_, Some((it, scale))) => Some(ColourBar::of(scale, &it.name(), it.dimension(), units)),
            _ => None,
        };
        frame
    }

    /// The densities at the two ends of a map, before the exposure shifts them.
    pub(super) fn densities(&self, reading: &Reading) -> [f64; 2] {
        self.look.range.unwrap_or(reading.levels.map(|level| level * self.mass_unit))
    }
}
