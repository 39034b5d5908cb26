//! A source, a shot of it and a renderer, ready to give pictures.

use std::{ops::RangeInclusive, sync::Arc, time::Instant};

use orrery_viz::{
    Headless, Image,
    sources::{Playback, Shot, StarField},
};

use crate::{ExportError, Report, Size, Source};

pub(crate) struct Studio {
    playback: Playback,
    shot: Shot,
    renderer: Headless,
    size: Size,
}

impl Studio {
    pub fn new(
        source: Source,
        times: RangeInclusive<f64>,
        size: Size,
    ) -> Result<Self, ExportError> {
        let mut renderer = Headless::new()?;
        let mut playback = Playback::new(source)?;
        let shot = Shot::plan(&mut playback, times, size, |layers, camera, settings, size| {
            renderer.measure(layers, camera, settings, size)
        })?;
        Ok(Self { playback, shot, renderer, size })
    }

    /// Whether [`field`](Self::field) gives the very time that it is asked for.
    pub fn is_fluid(&self) -> bool {
        self.shot.is_fluid()
    }

    /// The bodies at `time`, or as near to it as can be shown truly.
    pub fn field(&mut self, time: f64) -> Result<Arc<StarField>, ExportError> {
        Ok(if self.is_fluid() { self.playback.at(time) } else { self.playback.nearest(time) }?)
    }

    pub fn draw(&mut self, field: &StarField) -> Result<Image, ExportError> {
        let camera = self.shot.camera(field.time());
        Ok(self.renderer.draw(&field.layers(), &camera, self.shot.settings(), self.size)?)
    }

    pub fn report(&self, frames: usize, started: Instant, encoder: &'static str) -> Report {
        Report {
            frames,
            points: self.playback.count(),
            seconds_per_frame: started.elapsed().as_secs_f64() / frames as f64,
            renderer: self.renderer.device().to_owned(),
            encoder,
            notices: self.playback.source().notices().to_vec(),
        }
    }
}
