//! The camera and the exposure for a picture or a film.

use std::{ops::RangeInclusive, sync::Arc};

use orrery_core::Units;

use super::{
    ColourBar, ColourMap, ColourScale, FEW, Frame, Playback, ScaleBar, Source, SourceError,
    StarField,
    camera::{Path, Sighting},
    captions::Calendar,
    exposure::{Meter, Optics},
    light::SURFACE_DENSITY,
    moment::Moment,
    spread,
    tables::{Look, Shown},
};
use crate::{Camera, Colour, Image, PointRenderer, Points, RenderError, RenderSettings, Size};

/// How many snapshots are read to frame a crowd and a few bodies, and to set the exposure.
const CROWD_SAMPLES: usize = 24;
const INDIVIDUAL_SAMPLES: usize = 256;
const EXPOSURE_SAMPLES: usize = 7;
/// How many bodies of each snapshot are framed.
const FRAMED_BODIES: usize = 8192;
/// The longer side of a trial picture. It is fixed, so that pictures of any size have one exposure.
const TRIAL_SIDE: f64 = 640.0;
/// Wider than this many pixels, a picture gets finer stars, or it would be only an enlargement.
const SCREEN_WIDTH: f32 = 2000.0;

/// How to show a stretch of a source: a camera that moves smoothly, and one exposure throughout.
pub struct Shot {
    path: Path,
    settings: RenderSettings,
    size: Size,
    look: Look,
    units: Units,
    calendar: Calendar,
    /// The time furthest from 0, which sets the clock's unit.
    latest: f64,
    /// The mass that a unit of light stands for, and the colours, in a picture of density.
    density: Option<(f64, ColourScale)>,
    colour_bar: Option<ColourBar>,
}

impl Shot {
    /// Plans pictures of this `size` from the first of `times` to the last, which for a still are the
    /// same. `measure` is [`PointRenderer::measure`] or its like.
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
        let (look, units, count) = (source.look.clone(), *source.units(), playback.count());
        let is_rehearsed = source.is_scene() && times.start() != times.end();
        let mut rehearsal = is_rehearsed.then(|| playback.rehearse(&times)).transpose()?;
        let sampled = rehearsal.as_mut().unwrap_or(playback);
        let sightings = survey(sampled, &times, count)?;
        let path = Path::new(playback.source(), sightings, count <= FEW, size.aspect());
        let optics = Optics::of(playback);

        // Its rows are counted from its whole columns, so that it holds all that the picture does.
        let columns = (TRIAL_SIDE * size.aspect().min(1.0)).ceil();
        let rows = (columns * f64::from(size.height) / f64::from(size.width)).ceil() as u32;
        let trial = Size::new(columns as u32, rows.min(PointRenderer::MAX_SIDE));
        let mut metered = |playback: &mut Playback, times: &RangeInclusive<f64>| {
            let mut meter = Meter::default();
            for_samples(playback, times, EXPOSURE_SAMPLES, |playback, moment| {
                let field = Arc::new(playback.paint(moment));
                let camera = path.at(field.time(), field.followed);
                // Single bodies are drawn to suit the exposure, and so have no say in it.
                let frame = Frame::new(field, camera, optics.settings, trial, 0.0);
                meter.read(&measure(&frame.layers(), &camera, &frame.settings, trial)?, &frame);
                Ok(())
            })?;
            Ok::<_, SourceError>(meter)
        };
        let sampled = rehearsal.as_mut().unwrap_or(playback);
        let (scale, mass_unit) = (sampled.palette.scale, sampled.palette.mass_unit);
        let mut meter = metered(sampled, &times)?;
        // A map of a place that was asked for may well find nothing there.
        let is_map = look.quantity == Shown::Density
            && mass_unit > f64::MIN_POSITIVE
            && sampled.source().camera.view.width.is_some();
        let found = meter.settle();
        let (mut exposure, stretch) =
            found.or(is_map.then_some((1.0, 1.0))).ok_or_else(|| blankness(sampled))?;
        playback.palette.scale = scale;
        if let Some(rehearsal) = &mut rehearsal {
            // Fewer stars are each brighter, by a factor that the start shows.
            let start = playback.source().start()..=playback.source().start();
            let both =
                metered(playback, &start)?.settle().zip(metered(rehearsal, &start)?.settle());
            exposure *= both.map_or(1.0, |(real, rehearsed)| real.0 / rehearsed.0);
        }
        let mut settings = optics.exposed((exposure, stretch), &look);
        settings.seeing *= (SCREEN_WIDTH / size.width as f32).min(1.0).powf(0.7);

        let density = (look.quantity == Shown::Density).then(|| {
            let levels = found.map_or([1.0, 10.0], |_| meter.range());
            let range = look.range.unwrap_or(levels.map(|level| level * mass_unit));
            let scale = ColourScale {
                map: look.map.unwrap_or(ColourMap::Inferno),
                range: range.map(|end| end / look.exposure),
                is_logarithmic: look.log.unwrap_or(true),
            };
            (playback.palette.mass_unit, scale)
        });
        let of_density = density.map(|it| ColourBar::of(&it.1, "density", SURFACE_DENSITY, &units));
        let of_number = (playback.palette.measure().zip(scale)).map(|(number, scale)| {
            ColourBar::of(&scale, &number.name(), number.dimension(), &units)
        });
        let colour_bar = of_density.or(of_number).filter(|_| look.colour_bar);
        let latest = times.start().abs().max(times.end().abs());
        let calendar = playback.source().calendar;
        Ok(Self { path, settings, size, look, units, calendar, latest, density, colour_bar })
    }

    /// The picture of a `field`.
    pub fn frame(&self, field: Arc<StarField>) -> Frame {
        let (look, time) = (&self.look, field.time());
        let camera = self.path.at(time, field.followed);
        let stars = look.stars.filter(|_| field.positions().len() <= FEW).unwrap_or(1.0);
        let mut frame = Frame::new(field, camera, self.settings, self.size, stars * look.exposure);
        if let Some((mass_unit, scale)) = self.density {
            frame.gain = mass_unit * (f64::from(self.size.width) / camera.width).powi(2);
            frame.density = Some(scale);
        }
        let captions = &mut frame.captions;
        captions.labels.retain(|label| look.names && !label.text.is_empty());
        captions.clock = look.clock.then(|| self.calendar.clock(time, self.latest, &self.units));
        captions.scale_bar = look.scale_bar.then(|| ScaleBar::for_width(camera.width, &self.units));
        captions.colour_bar.clone_from(&self.colour_bar);
        frame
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
fn sight(playback: &Playback, moment: &Arc<Moment>) -> Sighting {
    let positions = moment.bodies.positions();
    let mut seen = Vec::from_iter(positions.iter().step_by(positions.len() / FRAMED_BODIES + 1));
    if positions.len() <= FEW {
        for body in playback.paint(moment.clone()).individuals {
            let places = body.trail.iter().flat_map(|it| &it.knots).map(|knot| knot.state.position);
            let origin = body.position - places.clone().next_back().unwrap_or_default();
            seen.extend(places.map(|place| origin + place));
        }
    }
    let origin = playback.followed.as_ref().map(|it| it.position(moment)).unwrap_or_default();
    (moment.time, seen.into_iter().map(|position| position - origin).collect())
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
