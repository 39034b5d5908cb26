//! Sums the light of points into pixels.

use std::ops::Range;

use super::{
    Gl,
    levels::Level,
    objects::{self, Blend, Pass, Target, Uniform},
};
use crate::{Camera, Points, Projection, RenderError, RenderSettings, Size};

/// The most sprites that are blended into one sum. An f32 sum of this many equal terms is good to 0.2%.
const BATCH: usize = 1 << 16;

/// The least standard deviation of a sprite in pixels. At this size its samples sum to its light within
/// 0.2%, wherever its centre lies.
const LEAST_BLUR: f32 = 0.7;

/// Anything further than this many widths from the centre is brought in to it, so that its square in
/// pixels fits an f32.
const FAR: f64 = 1e12;

pub(super) struct Deposit {
    gl: Gl,
    sprites: Pass,
    copy: Pass,
    merge: Pass,
    targets: Option<Targets>,
}

struct Targets {
    frame: Size,
    levels: Vec<Level>,
    atlas: Target,
    /// Where every batch but the first is summed, made when first needed.
    batch: Option<Target>,
    /// For each level, its light and that of all coarser ones; then a black pixel.
    merged: Vec<Target>,
}

impl Targets {
    fn new(gl: &Gl, frame: Size) -> Result<Self, RenderError> {
        objects::check_frame(gl, frame)?;
        let levels = Level::all(frame);
        let sizes = levels.iter().map(|level| level.size).chain([Size::new(1, 1)]);
        let merged = sizes.map(|size| Target::for_light(gl, size)).collect::<Result<_, _>>()?;
        let atlas = Target::for_light(gl, Level::atlas(&levels))?;
        Ok(Self { frame, levels, atlas, batch: None, merged })
    }
}

impl Deposit {
    pub fn new(gl: &Gl) -> Result<Self, RenderError> {
        let vertex = include_str!("../shaders/sprite.vert.glsl");
        let fragment = include_str!("../shaders/sprite.frag.glsl");
        Ok(Self {
            gl: gl.clone(),
            sprites: Pass::new(gl, vertex, fragment, &[1, 1, 1, 1, 3])?,
            copy: Pass::covering(gl, include_str!("../shaders/copy.frag.glsl"))?,
            merge: Pass::covering(gl, include_str!("../shaders/merge.frag.glsl"))?,
            targets: None,
        })
    }

    /// The light in each pixel of the frame, inside a [border](super::levels::BORDER).
    pub fn run(
        &mut self,
        layers: &[Points<'_>],
        camera: &Camera,
        settings: &RenderSettings,
        frame: Size,
    ) -> Result<&Target, RenderError> {
        camera.check()?;
        settings.check()?;
        layers.iter().try_for_each(Points::check)?;
        let kept = self.targets.take().filter(|targets| targets.frame == frame);
        let targets = kept.map_or_else(|| Targets::new(&self.gl, frame), Ok)?;
        let Targets { levels, atlas, batch, merged, .. } = self.targets.insert(targets);

        let rotation = camera.rotation().into_inner().cast::<f32>();
        let bounds: Vec<_> =
            levels.iter().map(|level| level.bounds().map(|edge| edge as f32)).collect();
        let inverse_distance = match camera.projection {
            Projection::Orthographic => 0.0,
            Projection::Perspective => Camera::EYE_DISTANCE.recip() as f32,
        };
        let uniforms = [
            ("u_rotation", Uniform::Matrix(rotation.as_slice())),
            ("u_inverse_distance", Uniform::Float(inverse_distance)),
            ("u_frame", frame.into()),
            ("u_atlas", atlas.size.into()),
            ("u_blur", Uniform::Float(LEAST_BLUR.max(settings.seeing * frame.width as f32))),
            ("u_top_level", Uniform::Float((levels.len() - 1) as f32)),
            ("u_levels", Uniform::Quads(&bounds)),
        ];

        atlas.clear();
        let total: usize = layers.iter().map(|layer| layer.lights.len()).sum();
        for start in (0..total).step_by(BATCH) {
            let range = start..total.min(start + BATCH);
            let (count, attributes) = (range.len(), attributes(layers, range, camera));
            let draw = || self.sprites.select(&[], &uniforms).draw(count, &attributes, Blend::Add);
            if start == 0 {
                draw();
                continue;
            }
            let made = batch.take().map_or_else(|| Target::for_light(&self.gl, atlas.size), Ok)?;
            let batch = batch.insert(made);
            batch.clear();
            draw();
            atlas.bind();
            self.copy.select(&[batch], &[]).cover(Blend::Add);
        }

        for (index, level) in levels.iter().enumerate().rev() {
            let origin = ("u_origin", Uniform::Pair(level.origin.map(|edge| edge as f32)));
            merged[index].bind();
            self.merge.select(&[atlas, &merged[index + 1]], &[origin]).cover(Blend::Replace);
        }
        Ok(&merged[0])
    }
}

/// The x, y, z, size and light of a `range` of the points, counted through all the layers.
///
/// Lengths are taken from the camera's centre and divided by its width before they are narrowed, so
/// neither the origin nor the unit affects the picture.
fn attributes(layers: &[Points<'_>], range: Range<usize>, camera: &Camera) -> [Vec<f32>; 5] {
    let narrow = |length: f64| (length / camera.width).clamp(-FAR, FAR) as f32;
    let mut attributes: [Vec<f32>; 5] = Default::default();
    let [coordinates @ .., sizes, lights] = &mut attributes;
    let mut first = 0;
    for layer in layers {
        let within = |index: usize| index.saturating_sub(first).min(layer.lights.len());
        let part = within(range.start)..within(range.end);
        first += layer.lights.len();
        let axes = layer.positions.slice(part.clone()).components();
        for ((narrowed, axis), centre) in coordinates.iter_mut().zip(axes).zip(&camera.centre) {
            narrowed.extend(axis.iter().map(|coordinate| narrow(coordinate - centre)));
        }
        sizes.extend(part.clone().map(|index| layer.sizes.map_or(0.0, |all| narrow(all[index]))));
        lights.extend(layer.lights[part].iter().flat_map(|light| light.channels()));
    }
    attributes
}
