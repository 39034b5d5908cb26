//! The camera and the exposure for a picture or a film.

use std::{ops::RangeInclusive, sync::Arc};

use super::{
    ColourScale, FEW, Frame, Playback, Source, SourceError, StarField,
    camera::{Path, Sighting},
    exposure::{Meter, Reading},
    moment::Moment,
    sample, spread,
    style::Style,
    tables::Shown,
};
use crate::{Camera, Colour, Image, Points, RenderError, RenderSettings, Size};

/// How many snapshots are read to frame a crowd and a few bodies, and to set the exposure.
const CROWD_SAMPLES: usize = 24;
const INDIVIDUAL_SAMPLES: usize = 256;
const EXPOSURE_SAMPLES: usize = 7;
/// How many bodies of each snapshot are framed.
const FRAMED_BODIES: usize = 8192;

/// How to show a stretch of a source: a camera that moves smoothly, and one exposure throughout.
pub struct Shot {
    path: Path,
    style: Style,
    reading: Reading,
    size: Size,
}

impl Shot {
    /// Plans pictures of this `size` from the first of `times` to the last, which for a still are the
    /// same. `measure` is the renderer's [own](crate::PointRenderer::measure) or its like.
    ///
    /// A film of a scene is planned on a rehearsal, with at most a thousand bodies of each kind.
    pub fn plan(
        playback: &mut Playback,
        times: RangeInclusive<f64>,
        size: Size,
        mut measure: impl FnMut(
            &[Points<'_>],
            &Camera,
            &RenderSettings,
            Size,
        ) -> Result<Image<Colour>, RenderError>,
    ) -> Result<Self, SourceError> {
        let source = playback.source();
        source.locate(*times.start()).and(source.locate(*times.end()))?;
        let count = playback.count();
        let is_rehearsed = source.is_scene() && times.start() != times.end();
        let mut rehearsal = is_rehearsed.then(|| playback.rehearse(&times)).transpose()?;
        let sampled = rehearsal.as_mut().unwrap_or(playback);
        let sightings = survey(sampled, &times, count)?;
        playback.palette.scale = sampled.palette.scale;
        let path = Path::new(playback.source(), sightings, count <= FEW, size.aspect());
        let style = Style::of(playback, times.start().abs().max(times.end().abs()));

        let mut metered = |playback: &mut Playback, times: &RangeInclusive<f64>| {
            let mut meter = Meter::default();
            for_samples(playback, times, EXPOSURE_SAMPLES, |playback, moment| {
                let field = Arc::new(playback.paint(moment));
                let camera = path.at(field.time(), field.followed.map(|it| it.position));
                let trial = style.trial(field, camera, size);
                meter
                    .read(&measure(&trial.layers(), &camera, &trial.settings, trial.size)?, &trial);
                Ok(())
            })?;
            Ok::<_, SourceError>(meter.settle())
        };
        let sampled = rehearsal.as_mut().unwrap_or(playback);
        let mass_unit = sampled.palette.mass_unit;
        // A map of a place that was asked for may well find nothing there, and so may a saved view.
        let is_map = style.look.quantity == Shown::Density
            && mass_unit > f64::MIN_POSITIVE
            && sampled.source().camera.view.width.is_some();
        let blank = (is_map || style.look.white.is_some()).then_some(Reading::BLANK);
        let mut reading = metered(sampled, &times)?.or(blank).ok_or_else(|| blankness(sampled))?;
        if let Some(rehearsal) = &mut rehearsal {
            // Fewer stars are each brighter, by a factor that the start shows.
            let start = playback.source().start()..=playback.source().start();
            let both = metered(playback, &start)?.zip(metered(rehearsal, &start)?);
            reading.exposure *= both.map_or(1.0, |(real, trial)| real.exposure / trial.exposure);
            reading.levels = reading.levels.map(|level| level * (mass_unit / style.mass_unit));
        }
        Ok(Self { path, style, reading, size })
    }

    /// The picture of a `field`.
    pub fn frame(&self, field: Arc<StarField>) -> Frame {
        let camera = self.path.at(field.time(), field.followed.map(|it| it.position));
        self.style.frame(field, camera, self.size, &self.reading)
    }
}

/// Visits the one moment of a still, or up to `most` snapshots that cover a film's `times`.
fn for_samples(
    playback: &mut Playback,
    times: &RangeInclusive<f64>,
    most: usize,
    mut visit: impl FnMut(&Playback, Arc<Moment>) -> Result<(), SourceError>,
) -> Result<(), SourceError> {
    if times.start() == times.end() {
        let moment = playback.moment(*times.start())?;
        return visit(playback, moment);
    }
    let [a, b] =
        [playback.source().locate(*times.start())?, playback.source().locate(*times.end())?];
    let last = (a.0 + usize::from(a.1 > 0.0)).max(b.0 + usize::from(b.1 > 0.0));
    spread(a.0.min(b.0)..=last, most).try_for_each(|index| {
        let moment = playback.snapshot(index)?;
        visit(playback, moment)
    })
}

/// What the camera should hold through `times`, of a source with `count` bodies. The scale of colour
/// is fitted to the same times.
fn survey(
    playback: &mut Playback,
    times: &RangeInclusive<f64>,
    count: usize,
) -> Result<Vec<Sighting>, SourceError> {
    let (mut sightings, mut values) = (Vec::new(), Vec::new());
    let samples = if count <= FEW { INDIVIDUAL_SAMPLES } else { CROWD_SAMPLES };
    for_samples(playback, times, samples, |playback, moment| {
        sightings.push(sight(playback, &moment));
        let all = playback.palette.measure().map(|number| number.values(&moment.bodies));
        values.extend(all.into_iter().flatten().step_by(playback.count() / FRAMED_BODIES + 1));
        Ok(())
    })?;
    let look = &playback.source().look;
    playback.palette.scale = playback.palette.scale.map(|_| ColourScale::fitted(values, look));
    Ok(sightings)
}

/// What the camera should hold of a `moment`: a sample of its bodies, and the trails of a few.
pub(super) fn sight(playback: &Playback, moment: &Arc<Moment>) -> Sighting {
    let positions = moment.bodies.positions();
    let mut seen = Vec::from_iter(sample(positions, FRAMED_BODIES));
    if positions.len() <= FEW {
        for body in playback.paint(moment.clone()).individuals {
            let places = body.trail.iter().flat_map(|it| &it.knots).map(|knot| knot.state.position);
            let origin = body.position - places.clone().next_back().unwrap_or_default();
            seen.extend(places.map(|place| origin + place));
        }
    }
    let origin = playback.followed.as_ref().map(|it| it.state(moment).position).unwrap_or_default();
    seen.iter_mut().for_each(|position| *position -= origin);
    let Source { camera, outline, .. } = playback.source();
    if let Some(reach) = outline.cluster_reach.filter(|_| camera.follows_the_centre()) {
        // Its tails grow without end, and would leave a cluster a dot.
        seen.sort_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        seen.truncate(seen.partition_point(|offset| offset.norm() <= reach).max(FEW));
    }
    (moment.time, seen)
}

/// Why every trial picture was black.
fn blankness(playback: &Playback) -> SourceError {
    let (Source { look, camera, .. }, mass) = (playback.source(), playback.palette.mass_unit);
    let keys = match (camera.view.centre, camera.view.width) {
        _ if !camera.keyframes.is_empty() => "`camera.keyframes`",
        _ if look.quantity == Shown::Density && mass <= f64::MIN_POSITIVE => {
            return SourceError::key("look.quantity", "the bodies have no mass; use `light`");
        }
        (None, None) => return SourceError::Undrawable,
        (Some(_), None) => "`camera.centre`",
        (None, Some(_)) => "`camera.width`",
        (Some(_), Some(_)) => "`camera.centre` and `camera.width`",
    };
    SourceError::key("camera", format!("no body is in view; leave out {keys} to frame them"))
}
