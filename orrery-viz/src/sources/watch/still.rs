//! A source at one time, exactly as an export would draw it.

use std::{path::Path as FilePath, sync::Arc};

use orrery_core::{Bodies, Species, Vector3};
use orrery_sim::io;
use toml::{Table, Value};

use super::{Glide, Reading};
use crate::{
    Camera, Colour, Image, RenderError, Size, Tone,
    sources::{
        FEW, Frame, Playback, ScaleBar, SourceError, StarField,
        camera::{Followed, Path},
        exposure::Meter,
        light::{colourings, species_of},
        moment::Moment,
        shot::sight,
        style::Style,
        tables::Shown,
    },
};

/// The share of a window's width that the bodies are framed in, to keep them clear of its panel.
const CLEAR: f64 = 0.75;

/// What can be changed in a source's look, and how that now stands.
#[derive(Clone)]
pub(crate) struct Choices {
    /// Each species that the source has, and whether it is shown.
    pub species: Vec<(Species, bool)>,
    pub colourings: Vec<String>,
    /// Unless it is left to the source.
    pub colouring: Option<String>,
    pub is_density: bool,
    pub has_trails: bool,
    pub exposure: f64,
    pub glow: f32,
    pub is_glow_forced: bool,
    pub tone: Tone,
    /// `camera.follow`, as it was given.
    pub follow: Option<Value>,
    /// The `[look]` table.
    look: Table,
}

impl Choices {
    pub(super) fn of(playback: &Playback) -> Result<Self, SourceError> {
        let (source, palette) = (playback.source(), &playback.palette);
        let (bodies, look) = (source.bodies(0)?, &source.look);
        let present = species_of(&bodies).into_iter();
        let table = |name| source.tables.get(name).and_then(Value::as_table);
        let given = |name, key| table(name).and_then(|table| table.get(key));
        Ok(Self {
            species: present.map(|kind| (kind, palette.species.contains(&kind))).collect(),
            colourings: colourings(&bodies).map(str::to_owned).collect(),
            colouring: given("look", "colour").and_then(Value::as_str).map(str::to_owned),
            is_density: look.quantity == Shown::Density,
            has_trails: !palette.individual_ids().is_empty() && look.trail != Some(0.0),
            exposure: look.exposure,
            glow: Style::of(playback, 0.0).optics.settings.glow,
            is_glow_forced: look.is_glow_forced,
            tone: look.tone,
            follow: given("camera", "follow").cloned(),
            look: table("look").cloned().unwrap_or_default(),
        })
    }
}

#[derive(Clone)]
pub(crate) struct Still {
    /// The time that was asked for. The field's is that of the nearest snapshot if it cannot be reached.
    pub time: f64,
    pub field: Arc<StarField>,
    pub choices: Arc<Choices>,
    /// How many jumps in time came before it.
    pub take: u32,
    /// Whether the bodies can be interpolated from the still before.
    pub(super) follows_smoothly: bool,
    /// The most simulated time for each second at which such stills can be made.
    pub(super) top_speed: f64,
    pub(super) followed_body: Option<u64>,
    pub(super) style: Style,
    pub(super) path: Arc<Path>,
    /// Multiplies the path's width.
    pub(super) margin: f64,
    /// The share of the width by which that leaves the bodies free to be moved aside.
    pub spare: f64,
    /// Those of a scene, seen or not. They are stored nowhere else.
    pub(super) bodies: Option<Arc<Bodies>>,
}

impl Still {
    pub(super) fn take(
        playback: &mut Playback,
        time: f64,
        aspect: f64,
        choices: Arc<Choices>,
    ) -> Result<Self, SourceError> {
        let moment = playback.moment(time)?;
        let bodies = match &playback.simulation {
            _ if !playback.source().is_scene() => None,
            Some((_, simulation)) if simulation.time() == time => {
                Some(simulation.bodies().clone().into())
            }
            _ => Some(playback.source().bodies(0)?),
        };
        let sighting = vec![sight(playback, &moment)];
        let wishes = &playback.source.camera;
        let clear = if aspect * CLEAR >= 1.0 && !wishes.has_width() { CLEAR } else { 1.0 };
        let spare =
            if wishes.has_centre() || !wishes.follow.is_empty() { 0.0 } else { 1.0 - clear };
        let path = Path::new(playback.source(), sighting, playback.count() <= FEW, aspect * clear);
        // The first still decides from which side all are seen.
        if playback.source.camera.angles().is_none() {
            let Camera { inclination, azimuth, roll, .. } = path.at(playback.source.start(), None);
            playback.source.camera.view.angles = [inclination, azimuth, roll].map(Some);
        }
        Ok(Self {
            time,
            field: playback.paint(moment).into(),
            choices,
            take: 0,
            follows_smoothly: false,
            top_speed: f64::INFINITY,
            followed_body: playback.followed.as_ref().and_then(Followed::body),
            style: style_of(playback),
            path: path.into(),
            margin: clear.recip(),
            spare,
            bodies,
        })
    }

    /// The same still of a scene, in the look that `playback` now has.
    pub(super) fn repainted(&self, playback: &Playback, choices: Arc<Choices>) -> Option<Self> {
        let visible = playback.palette.visible(self.bodies.clone()?);
        let mut field = playback.paint(Moment::new(self.time, visible).into());
        for body in &mut field.individuals {
            let id = field.moment.bodies.ids()[body.index];
            let ids = self.field.moment.bodies.ids();
            let before = self.field.individuals.iter().find(|it| ids[it.index] == id);
            body.trail = before.and_then(|it| it.trail.clone());
        }
        Some(Self { field: field.into(), choices, style: style_of(playback), ..self.clone() })
    }

    /// The camera that the source asks for, with the rest chosen to hold this still.
    pub fn camera(&self, time: f64, followed: Option<Vector3<f64>>) -> Camera {
        let camera = self.path.at(time, followed);
        Camera { width: camera.width * self.margin, ..camera }
    }

    /// The number of bodies, seen or not, if it is a scene's.
    pub fn simulated(&self) -> Option<usize> {
        self.bodies.as_ref().map(|bodies| bodies.len())
    }

    pub fn is_few(&self) -> bool {
        self.field.moment.bodies.len() <= FEW
    }

    /// Whether the look leaves the exposure to a meter.
    pub fn is_metered(&self) -> bool {
        self.style.look.white.is_none()
    }

    pub fn clock(&self, time: f64) -> String {
        self.style.clock(time)
    }

    pub fn scale_bar(&self, camera: &Camera) -> ScaleBar {
        ScaleBar::for_width(camera.width, &self.style.units)
    }

    /// The picture of a `field` that was made from this still, with these three keys of its look.
    pub fn frame(
        &self,
        field: Arc<StarField>,
        (camera, size): (Camera, Size),
        reading: &Reading,
        (exposure, glow, tone): (f64, f32, Tone),
    ) -> Frame {
        let mut style = self.style.clone();
        (style.look.exposure, style.latest) = (exposure, field.time.abs());
        (style.optics.settings.glow, style.optics.settings.tone) = (glow, tone);
        style.frame(field, camera, size, reading)
    }

    /// The `[look]` table with which an export has nothing left to meter or to fit.
    pub fn look(&self, reading: &Reading) -> Table {
        let (mut table, style) = (self.choices.look.clone(), &self.style);
        table.entry("white").or_insert(reading.exposure.recip().into());
        table.insert("stretch".into(), f64::from(style.settings(reading).stretch).into());
        let range = match &style.number {
            _ if self.choices.is_density => Some(style.densities(reading)),
            number => number.as_ref().map(|(_, scale)| scale.range),
        };
        if let Some(range) = range.filter(|[low, high]| low < high) {
            table.insert("range".into(), range.to_vec().into());
        }
        table
    }

    /// Writes all the bodies of a scene.
    pub fn write(&self, path: &FilePath) -> Result<(), io::Error> {
        let bodies = self.bodies.as_ref().unwrap_or(&self.field.moment.bodies);
        io::write(path, &io::Header::new(self.field.time, self.style.units), bodies).map(drop)
    }
}

fn style_of(playback: &Playback) -> Style {
    let (start, end) = playback.source().span().into_inner();
    Style::of(playback, start.abs().max(end.abs()))
}

impl Glide {
    /// What a meter reads from `camera` of a `field` that was made from it, unless nothing is in view.
    pub fn meter(
        &self,
        field: Arc<StarField>,
        camera: Camera,
        size: Size,
        measure: impl FnOnce(&Frame) -> Result<Image<Colour>, RenderError>,
    ) -> Result<Option<Reading>, RenderError> {
        let trial = self.from.style.trial(field, camera, size);
        let mut meter = Meter::default();
        meter.read(&measure(&trial)?, &trial);
        Ok(meter.settle())
    }

    /// The most slots that hold no more than so many `bodies`.
    pub fn slots_for(&self, bodies: usize) -> u32 {
        let all = super::SLOTS as usize;
        (all * bodies / self.count().max(1)).clamp(1, all) as u32
    }
}
