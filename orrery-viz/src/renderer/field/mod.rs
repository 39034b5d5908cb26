//! The light of a field. Its points are worked out inside the shaders that stamp them.

mod feed;
mod history;
mod planes;
mod state;

use std::{rc::Rc, sync::Arc};

pub(super) use self::feed::Share;
use self::{feed::Feed, history::History, planes::Planes, state::States};
use super::{
    cloud::{ARRAYS, Batch, Batches, Cloud},
    deposit::{Card, Supply},
    filter::{Filter, Stage},
    gl::{self, Blend, Gl, TABLES, Target, Uniform},
    light::{Light, Scene, Slices, Sum, colours},
    shaders::{Variants, glsl},
};
use crate::{
    Camera, Colour, Image, RenderError, RenderSettings, Size, Tile,
    error::require,
    fields::{POINT_QUANTA, Sample, Table, Usage},
};

/// About what the stamps and the glow hold for each pixel of a picture.
const STAMPS_BYTES: u64 = 95;
const GLOW_BYTES: u64 = 5;

pub(crate) struct FieldLight {
    gl: Gl,
    stage: Stage,
    slices: Slices<Card>,
    /// What takes the place of the slices, for code that has planes.
    planes: Option<Planes>,
    states: States,
    history: History,
    filters: Variants<Filter>,
    /// The last sample that was begun, and its batches.
    begun: Option<(Rc<Feed>, Vec<Share>)>,
}

impl FieldLight {
    pub(super) fn new(gl: &Gl, stage: Stage) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            stage,
            slices: Slices::new(Card::new(gl, stage)?),
            planes: None,
            states: States::new(gl),
            history: History::new(gl, stage)?,
            filters: Variants::new(),
            begun: None,
        })
    }

    /// Brings the field to the sample's moment. Its tiles can be summed until another is begun.
    pub fn begin(
        &mut self,
        sample: &Sample,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Scene, RenderError> {
        sample.check()?;
        let keeps_state = sample.is_worth_state() && self.stage == Stage::Compute;
        let last = self.begun.as_ref().filter(|it| it.0.keeps_state).map(|it| &it.0.sample);
        let last = last.filter(|last| keeps_state && sample.follows(last));
        let feed = Rc::new(Feed {
            sample: sample.clone(),
            text: Feed::text_of(sample, keeps_state),
            keeps_state,
            before: last.unwrap_or(sample).moment.time,
            camera: *camera,
            size,
            tables: self.tables(sample)?,
        });
        let kept = last.map_or(0, |last| last.count);
        self.compile(&feed)?;
        let shares = if keeps_state {
            self.states.advance(&feed, kept)?
        } else {
            self.states.free();
            feed.shares(feed.reach(), &[])
        };
        let of_dust = shares.iter().filter(|_| sample.code.has_dust && self.planes.is_none());
        let cloud = Cloud {
            light: batches(sample, shares.iter().cloned(), 3),
            dust: batches(sample, of_dust.map(|it| Share { is_dust: true, ..it.clone() }), 1),
        };
        self.begun = Some((feed, shares));
        self.slices.free_dropped();
        // A field's positions are in its own units, from its own origin.
        let points = self.slices.keep(cloud, &Camera::new([0.0; 3], 1.0));
        let scene = Scene { points, camera: *camera, settings: *settings, size, is_field: true };
        self.slices.survey(&scene).map(|()| scene)
    }

    /// Makes the shaders of its planes and its backdrop, so that a fault in them costs no memory.
    fn compile(&mut self, feed: &Feed) -> Result<(), RenderError> {
        let code = &feed.sample.code;
        if code.has_backdrop {
            backdrop(&mut self.filters, &self.gl, self.stage, feed)?;
        }
        match code.planes.filter(|_| self.stage == Stage::Compute) {
            None => self.planes = None,
            Some(_) if self.planes.as_ref().is_some_and(|planes| planes.are_for(feed)) => {}
            Some(blocks) => self.planes = Some(Planes::new(&self.gl, &feed.text, blocks)?),
        }
        Ok(())
    }

    /// The sample's tables on the card. Those that the last sample had are there already.
    fn tables(&self, sample: &Sample) -> Result<Vec<Rc<Target>>, RenderError> {
        let count = sample.tables.len();
        require("the number of a field's tables", count as f64, count <= TABLES, "at most 4")?;
        let last = self.begun.iter().flat_map(|(it, _)| it.sample.tables.iter().zip(&it.tables));
        let send = |Table { size, items }: &Table| {
            if let Some((_, sent)) = last.clone().find(|((_, it), _)| Arc::ptr_eq(&it.items, items))
            {
                return Ok(sent.clone());
            }
            let side = size.width.max(size.height);
            let fits = u64::from(side) <= gl::limit(&self.gl, glow::MAX_TEXTURE_SIZE);
            require("a side of a field's table", side.into(), fits, "within the driver's limit")?;
            let target = Target::new::<f32>(&self.gl, *size)?;
            target.write(items);
            Ok(Rc::new(target))
        };
        sample.tables.iter().map(|(_, table)| send(table)).collect()
    }

    /// What the code gives for one `image` of some identities of the last sample.
    #[cfg(feature = "headless")]
    pub fn probe(
        &mut self,
        ids: std::ops::Range<u32>,
        image: u32,
    ) -> Result<Vec<crate::fields::Probed>, RenderError> {
        const ROWS: u32 = 1024;
        let mut points = Vec::new();
        for share in self.begun.iter().flat_map(|(_, shares)| shares) {
            let text = [&share.feed.text, glsl!("probe")].concat();
            let filter =
                self.filters.get(text, |text| Filter::new(&self.gl, self.stage, &[text]))?;
            let end = ids.end.min(share.ids.end);
            for first in (ids.start.max(share.ids.start)..end).step_by(ROWS as usize) {
                let rows = Target::new::<f32>(&self.gl, Size::new(3, ROWS.min(end - first)))?;
                let uniforms = [
                    ("u_probed", Uniform::Natural(first)),
                    ("u_image", Uniform::Integer(image as i32)),
                ];
                share.bind(filter.program());
                filter.apply(&[], &uniforms, &rows, Blend::Replace);
                points.extend(rows.read::<f32>().as_chunks().0.iter().map(|&row| {
                    let [[x, y, z, _], [red, green, blue, _], [size, high, low, _]] = row;
                    let (light, state) =
                        (Colour { red, green, blue }, (high as u32) << 16 | low as u32);
                    crate::fields::Probed { position: [x, y, z], size, light, state }
                }));
            }
        }
        Ok(points)
    }

    /// Frees what depends on the last sample, which may be most of the card's memory.
    pub fn release(&mut self) {
        (self.begun, self.planes) = (None, None);
        self.states.free();
        self.history.forget();
        self.slices.free_dropped();
    }

    pub fn usage(&self) -> Usage {
        let Some((feed, _)) = &self.begun else { return Usage::default() };
        let tables: u64 = feed.tables.iter().map(|table| table.bytes()).sum();
        let area = feed.size.area() as u64;
        let sums = self.planes.as_ref().map_or(STAMPS_BYTES * area, Planes::bytes);
        let pixels = sums + GLOW_BYTES * area + self.history.bytes();
        Usage {
            simulated: feed.sample.count,
            selected: feed.sample.selected(),
            bytes: self.states.bytes() + tables + pixels,
        }
    }
}

impl Sum for FieldLight {
    fn sum(&mut self, scene: &Scene, picture: Size, tile: Tile) -> Result<&Target, RenderError> {
        let (feed, shares) = self.begun.as_ref().expect("a scene comes from `begin`");
        let light = match &mut self.planes {
            Some(planes) => planes.sum((feed, shares), scene, picture, tile)?,
            None => self.slices.sum(scene, picture, tile)?,
        };
        if feed.sample.code.has_backdrop {
            let filter = backdrop(&mut self.filters, &self.gl, self.stage, feed)?;
            let weight = scene.per_area(feed.sample.quantum() * f64::from(POINT_QUANTA), picture);
            let uniforms = [
                ("u_corner", Uniform::Pair(tile.corner_from_middle(picture))),
                ("u_weight", Uniform::Float(weight.recip())),
                ("u_pixel", Uniform::Float((picture.width as f32).recip())),
            ];
            feed.bind(filter.program());
            filter.apply(&[], &uniforms, light, Blend::Add);
        }
        if feed.sample.moment.history == 0.0 {
            self.history.forget();
        } else if tile.size == scene.size {
            return self.history.mix(feed, light);
        }
        Ok(light)
    }

    fn measure(&mut self, scene: &Scene, tile: Tile) -> Result<Image<Colour>, RenderError> {
        let quanta = self.sum(scene, scene.size, tile)?.read();
        Ok(colours(&quanta, scene.points.quantum, tile.size))
    }
}

fn backdrop<'a>(
    filters: &'a mut Variants<Filter>,
    gl: &Gl,
    stage: Stage,
    feed: &Feed,
) -> Result<&'a Filter, RenderError> {
    filters.get([&feed.text, glsl!("backdrop")].concat(), |text| Filter::new(gl, stage, &[text]))
}

fn batches(
    sample: &Sample,
    shares: impl Iterator<Item = Share>,
    channels: usize,
) -> Batches<Supply> {
    let batch = |share: Share| Batch {
        count: share.indices(),
        numbers: Supply::Computed(share).into(),
        starts: [0; ARRAYS],
        // The share is thinned already.
        slots: crate::fields::SLOTS,
        lift: 0.0,
    };
    Batches { list: shares.map(batch).collect(), quantum: sample.quantum(), channels }
}
