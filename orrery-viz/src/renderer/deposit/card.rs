//! Sums points with shaders: as sprites, or in compute shaders.

use std::borrow::Cow;

use super::{Deposit, Output, Pyramid, Shading, Supply, View, compute, levels::Level, sprites};
use crate::{
    RenderError, Size,
    renderer::{
        cloud::{ARRAYS, Batches},
        filter::{Filter, Stage},
        gl::{self, Buffer, Gl, Program, Target, Uniform},
        packing::Batching,
        shaders::{Variants, glsl},
    },
};

/// The most points in a batch, if the driver's buffers hold as many.
const BATCH: usize = 1 << 23;
/// What stands for the [`Supply`] where there is no batch.
const NO_POINTS: &str =
    "#define IMAGES 1\n#define point_at(index, image) Point(vec3(0), 0.0, vec3(0))\n";

#[derive(Default)]
pub struct Workspace(Option<Textures>);

struct Textures {
    atlas: Atlas,
    pyramid: Pyramid,
}

enum Atlas {
    Sprites(sprites::Atlas),
    Compute(compute::Atlas),
}

impl Workspace {
    fn fit(
        &mut self,
        gl: &Gl,
        stage: Stage,
        levels: &[Level],
    ) -> Result<&mut Textures, RenderError> {
        if let Some(kept) = self.0.take().filter(|kept| kept.pyramid.fits(levels)) {
            return Ok(self.0.insert(kept));
        }
        let atlas = match stage {
            Stage::Fragment => Atlas::Sprites(sprites::Atlas::new(gl, Level::atlas(levels))?),
            Stage::Compute => Atlas::Compute(compute::Atlas::new(gl, Level::atlas(levels))),
        };
        Ok(self.0.insert(Textures { atlas, pyramid: Pyramid::new(gl, levels)? }))
    }
}

pub struct Card {
    gl: Gl,
    stage: Stage,
    /// What stamps and what gathers.
    programs: Variants<(Program, Filter)>,
    blur: Filter,
    veiled_blur: Filter,
}

impl Card {
    pub fn new(gl: &Gl, stage: Stage) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            stage,
            programs: Variants::new(),
            blur: Filter::new(gl, stage, &[glsl!("blur")])?,
            veiled_blur: Filter::new(gl, stage, &["#define VEILED\n", glsl!("blur")])?,
        })
    }
}

impl Deposit for Card {
    type Numbers = Supply;
    type Plane = Target;
    type Workspace = Workspace;

    fn batching(&self) -> Batching {
        if self.stage == Stage::Fragment {
            return Batching { capacity: BATCH, is_spatial: false };
        }
        let bytes = gl::limit(&self.gl, glow::MAX_SHADER_STORAGE_BLOCK_SIZE) as usize;
        let capacity = BATCH.min(1 << (bytes / size_of::<[f32; ARRAYS]>()).max(1).ilog2());
        Batching { capacity, is_spatial: true }
    }

    fn keep(&self, numbers: Vec<f32>) -> Result<Supply, RenderError> {
        Buffer::new(&self.gl, &numbers).map(Supply::Stored)
    }

    fn fit<'a>(
        &self,
        slot: &'a mut Option<Target>,
        size: Size,
    ) -> Result<&'a mut Target, RenderError> {
        Target::fit::<f32>(slot, &self.gl, size)
    }

    fn run(
        &mut self,
        points: &Batches<Supply>,
        shading: Shading<'_, Target>,
        view: &View,
        workspace: &mut Workspace,
        output: Output<'_, Target>,
    ) -> Result<(), RenderError> {
        let channels = shading.channels(points);
        let (name, slices, depths) = match shading {
            Shading::All => ("ALL", [0.0; 3], None),
            Shading::Depths => ("DEPTHS", [0.0; 3], None),
            Shading::Slice { slices, depths } => ("SLICE", slices, Some(depths)),
        };
        let defines = format!("#define SHADE_{name}\n#define CHANNELS {channels}\n");
        let supply = points.list.first().map_or(NO_POINTS.into(), |batch| batch.glsl(self.stage));
        let (stamp, gather) = self
            .programs
            .get(defines.clone() + &supply, |_| compile(&self.gl, self.stage, &defines, &supply))?;
        let levels = Level::all(view.picture, view.tile);
        let Textures { atlas, pyramid } = workspace.fit(&self.gl, self.stage, &levels)?;

        aim(stamp.select(&[]), view, &levels).set(&[("u_slices", Uniform::Triple(slices))]);
        let sums = match atlas {
            Atlas::Sprites(atlas) => {
                atlas.stamp(stamp, depths.as_slice(), &points.list, view)?;
                Some(&atlas.sums)
            }
            Atlas::Compute(atlas) => {
                atlas.stamp(stamp, depths.as_slice(), &points.list, view, channels)?;
                None
            }
        };

        let finest = pyramid.merge(&levels, gather, sums, &self.blur);
        let (blur, inputs) = match output.veil {
            Some((dust, extinction)) => {
                self.veiled_blur.program().set(&[("u_extinction", Uniform::Triple(extinction))]);
                (&self.veiled_blur, &[finest, dust][..])
            }
            None => (&self.blur, &[finest][..]),
        };
        blur.apply(inputs, &Pyramid::last_blur(output.weight), output.plane, output.blend);
        Ok(())
    }

    fn texture<'a>(&'a mut self, plane: &'a Target) -> Result<&'a Target, RenderError> {
        Ok(plane)
    }

    fn pixels(plane: &Target) -> Cow<'_, [[f32; 4]]> {
        Cow::Owned(plane.read())
    }
}

fn compile(
    gl: &Gl,
    stage: Stage,
    defines: &str,
    supply: &str,
) -> Result<(Program, Filter), RenderError> {
    let shading = [defines, glsl!("shading"), supply].concat();
    let (stamp, reader) = match stage {
        Stage::Fragment => (sprites::program(gl, &shading)?, sprites::READER),
        Stage::Compute => (compute::program(gl, &shading)?, compute::READER),
    };
    Ok((stamp, Filter::new(gl, stage, &[defines, reader, glsl!("gather")])?))
}

/// Sets the uniforms by which `shading.glsl` places a point.
pub fn aim<'a>(stamp: &'a Program, view: &View, levels: &[Level]) -> &'a Program {
    let bounds: Vec<_> = levels.iter().map(Level::bounds).collect();
    let middles: Vec<_> = levels
        .iter()
        .map(|Level { place, corner, .. }| [place[0] - corner[0], place[1] - corner[1], 0, 0])
        .collect();
    place(stamp, view).set(&[
        ("u_rotation", Uniform::Matrix(view.rotation.into())),
        ("u_inverse_distance", Uniform::Float(view.inverse_distance)),
        ("u_picture", Uniform::Pair(view.picture.sides().map(|side| side as f32))),
        ("u_seeing", Uniform::Float(view.seeing)),
        ("u_top_level", Uniform::Integer(levels.len() as i32 - 1)),
        ("u_bounds", Uniform::IntegerQuads(&bounds)),
        ("u_middles", Uniform::IntegerQuads(&middles)),
    ])
}

/// Sets those of them that differ from batch to batch.
pub(super) fn place<'a>(stamp: &'a Program, view: &View) -> &'a Program {
    stamp.set(&[
        ("u_shift", Uniform::Triple(view.shift.into())),
        ("u_scale", Uniform::Float(view.scale)),
    ])
}
