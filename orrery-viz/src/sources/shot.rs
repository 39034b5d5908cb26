//! The camera and the exposure for a picture or a film.

use std::ops::RangeInclusive;

use orrery_core::Vector3;

use super::{
    FEW, Playback, SourceError,
    exposure::Meter,
    framing::{Cloud, face},
    smoothstep, spread,
    track::Track,
};
use crate::{Camera, Colour, Image, Points, RenderError, RenderSettings, Size};

/// How many snapshots are read to frame a crowd and a few bodies, to see whether the orbits are
/// resolved, and to set the exposure.
const CROWD_SAMPLES: usize = 24;
const INDIVIDUAL_SAMPLES: usize = 256;
const GAP_SAMPLES: usize = 8;
const EXPOSURE_SAMPLES: usize = 7;
/// How many bodies of each snapshot are framed.
const FRAMED_BODIES: usize = 8192;
/// The longer side of a trial picture. It is fixed, so that pictures of any size have one exposure.
const TRIAL_SIDE: f64 = 640.0;

/// How to show a stretch of a source: a camera that moves smoothly, and one exposure throughout.
pub struct Shot {
    times: RangeInclusive<f64>,
    camera: Camera,
    track: Track,
    settings: RenderSettings,
    is_fluid: bool,
}

impl Shot {
    /// Plans pictures of the shape of `size` from the first of `times` to the last, which for a still are
    /// the same. `measure` is [`PointRenderer::measure`](crate::PointRenderer::measure) or its like.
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
        let ends = [source.locate(*times.start())?, source.locate(*times.end())?];
        let first = ends[0].0.min(ends[1].0);
        let last = ends
            .map(|(index, share)| index + usize::from(share > 0.0))
            .into_iter()
            .fold(0, usize::max);
        let times = source.times()[first]..=source.times()[last];

        let mut is_fluid = true;
        for index in spread(first..=last, GAP_SAMPLES).filter(|_| first < last) {
            is_fluid = is_fluid && playback.is_resolved_after(index.min(last - 1))?;
        }
        let (camera, track) = follow(playback, first..=last, size.aspect())?;
        let look = source.look.clone();
        // The fewer the stars, the larger each is drawn, and the further it is exposed into a glow.
        let fewness = 1.0 - smoothstep(1.0, 3.7, (playback.count() as f64).log10());
        let seeing = RenderSettings::default().seeing * 4.5f32.powf(fewness as f32);
        let overexposure = 25f64.powf(fewness * fewness);
        let settings = RenderSettings { glow: look.glow, seeing, ..RenderSettings::default() };
        let mut shot = Self { times, camera, track, settings, is_fluid };

        let side = |ratio: f64| (TRIAL_SIDE * ratio.min(1.0)).ceil() as u32;
        let trial = Size::new(side(size.aspect()), side(size.aspect().recip()));
        let mut meter = Meter::default();
        for index in spread(first..=last, EXPOSURE_SAMPLES) {
            let field = playback.snapshot(index)?;
            let camera = shot.camera(field.time());
            meter.read(&measure(&field.layers(), &camera, &settings, trial)?, camera.width);
        }
        let Some((exposure, stretch)) = meter.settle() else {
            let wishes = &playback.source().camera;
            let keys = match (wishes.centre, wishes.width) {
                (None, None) => return Err(SourceError::Undrawable),
                (Some(_), None) => "`camera.centre`",
                (None, Some(_)) => "`camera.width`",
                (Some(_), Some(_)) => "`camera.centre` and `camera.width`",
            };
            let problem = format!("no body is in view; leave out {keys} to frame them");
            return Err(SourceError::Key { key: "camera".into(), problem });
        };
        shot.settings.exposure = exposure * overexposure * look.exposure;
        shot.settings.stretch = look.stretch.unwrap_or(stretch);
        Ok(shot)
    }

    /// The camera at a time.
    pub fn camera(&self, time: f64) -> Camera {
        let (centre, width) = self.track.at(share_of(&self.times, time));
        Camera { centre, width, ..self.camera }
    }

    /// The settings, at every time.
    pub fn settings(&self) -> &RenderSettings {
        &self.settings
    }

    /// Whether the snapshots are close enough for [`Playback::at`] to follow the orbits between them. If
    /// not, show [`Playback::nearest`].
    pub fn is_fluid(&self) -> bool {
        self.is_fluid
    }
}

fn share_of(times: &RangeInclusive<f64>, time: f64) -> f64 {
    let span = times.end() - times.start();
    if span == 0.0 { 0.0 } else { ((time - times.start()) / span).clamp(0.0, 1.0) }
}

/// The camera's direction, and its path through some snapshots.
fn follow(
    playback: &Playback,
    snapshots: RangeInclusive<usize>,
    aspect: f64,
) -> Result<(Camera, Track), SourceError> {
    let (wishes, times) = (&playback.source().camera, playback.source().times());
    let span = times[*snapshots.start()]..=times[*snapshots.end()];
    let positions = |index| -> Result<Vec<Vector3<f64>>, SourceError> {
        let bodies = playback.visible(index)?;
        Ok(bodies.positions().iter().step_by(bodies.len() / FRAMED_BODIES + 1).collect())
    };
    let (shares, clouds): (Vec<f64>, Vec<Cloud>) = if playback.count() <= FEW {
        // One still frame holds the whole orbits; a moving one would swing with every turn.
        let all: Result<Vec<_>, _> = spread(snapshots, INDIVIDUAL_SAMPLES).map(positions).collect();
        (vec![0.0], vec![Cloud::of_individuals(all?.concat())])
    } else {
        let sample =
            |index| Ok((share_of(&span, times[index]), Cloud::of_crowd(positions(index)?)));
        spread(snapshots, CROWD_SAMPLES).map(sample).collect::<Result<_, SourceError>>()?
    };
    let level = Camera { projection: wishes.projection, ..Camera::new([0.0; 3], 1.0) };
    let camera = match wishes.angles {
        Some([inclination, azimuth, roll]) => Camera { inclination, azimuth, roll, ..level },
        None => face(level, &clouds, aspect),
    };
    let frames = clouds.iter().map(|cloud| {
        let (centre, width) = cloud.frame(&camera, aspect, wishes.centre);
        (centre, wishes.width.unwrap_or(width))
    });
    Ok((camera, Track::new(shares.into_iter().zip(frames))))
}
