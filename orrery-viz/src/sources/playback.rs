//! A source at any time.

use std::{collections::VecDeque, sync::Arc};

use orrery_core::Bodies;

use super::{Source, SourceError, StarField, palette::Palette, star_field::orbits_are_resolved};

/// Turns a [`Source`] into light, holding no more than two of its snapshots besides the first.
pub struct Playback {
    source: Source,
    palette: Palette,
    recent: VecDeque<(usize, Arc<StarField>)>,
}

impl Playback {
    /// Chooses which bodies are seen, and their colours.
    pub fn new(source: Source) -> Result<Self, SourceError> {
        let palette = Palette::new(&*source.bodies(0)?, &source.look)?;
        Ok(Self { source, palette, recent: VecDeque::new() })
    }

    /// What is being shown.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The number of bodies that are seen at the start.
    pub fn count(&self) -> usize {
        self.palette.len()
    }

    /// The snapshot that is nearest to `time`.
    pub fn nearest(&mut self, time: f64) -> Result<Arc<StarField>, SourceError> {
        let (index, share) = self.source.locate(time)?;
        self.snapshot(index + usize::from(share > 0.5))
    }

    /// The bodies at `time`, interpolated between snapshots with their velocities. Where that is true to
    /// the orbits, [`Shot::is_fluid`](super::Shot::is_fluid) says so.
    pub fn at(&mut self, time: f64) -> Result<Arc<StarField>, SourceError> {
        let (index, share) = self.source.locate(time)?;
        let before = self.snapshot(index)?;
        if share == 0.0 {
            return Ok(before);
        }
        match before.toward(&*self.snapshot(index + 1)?, share) {
            Some(between) => Ok(Arc::new(between)),
            None => self.nearest(time),
        }
    }

    pub(super) fn snapshot(&mut self, index: usize) -> Result<Arc<StarField>, SourceError> {
        if let Some((_, field)) = self.recent.iter().find(|(held, _)| *held == index) {
            return Ok(field.clone());
        }
        self.recent.truncate(1);
        let (time, bodies) = (self.source.times()[index], self.source.bodies(index)?);
        let field = Arc::new(StarField::new(time, &bodies, &self.palette));
        self.recent.push_front((index, field.clone()));
        Ok(field)
    }

    /// The bodies of a snapshot that are seen, in order of id.
    pub(super) fn visible(&self, index: usize) -> Result<Bodies, SourceError> {
        Ok(self.palette.visible(&*self.source.bodies(index)?))
    }

    /// Whether the orbits can be followed from a snapshot to the next.
    pub(super) fn is_resolved_after(&self, index: usize) -> Result<bool, SourceError> {
        let gap = self.source.times()[index + 1] - self.source.times()[index];
        Ok(orbits_are_resolved(&self.visible(index)?, &self.visible(index + 1)?, gap))
    }
}
