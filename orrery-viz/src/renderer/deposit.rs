//! Sums points into pixels: stamps each into the two levels that suit its size, then merges the levels.

use std::collections::{HashMap, hash_map::Entry};

use super::{
    DepositPath,
    cloud::Batches,
    compute,
    filter::Filter,
    gl::{Blend, Gl, Program, Target, Uniform},
    levels::{BORDER, Level},
    shaders::glsl,
    sprites,
};
use crate::{Camera, Projection, RenderError, Size, Tile};

/// What is summed of each point.
#[derive(Clone, Copy)]
pub(super) enum Shading<'a> {
    /// Its light, or its cross section.
    All,
    /// Its cross section times 1, its depth and the square of that.
    Depths,
    /// The share of its light that falls to the middle one of three `slices`, each given by the part
    /// of the dust that is in front of it. `depths` has the sums of [`Self::Depths`].
    Slice { slices: [f32; 3], depths: &'a Target },
}

/// Which pixels are summed, and how points fall on them.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub camera: &'a Camera,
    /// The camera that the points' coordinates refer to.
    pub origin: &'a Camera,
    /// A standard deviation that is added to every size, as a share of the picture's width.
    pub seeing: f32,
    pub picture: Size,
    pub tile: Tile,
}

/// What becomes of the sums.
pub(super) struct Output<'a> {
    pub target: &'a Target,
    pub blend: Blend,
    pub weight: f32,
    /// The sums of dust over the same pixels, and the optical depth that one of those makes in each channel.
    pub veil: Option<(&'a Target, [f32; 3])>,
}

/// The textures in which a tile is summed, which are kept for the next one of its size.
#[derive(Default)]
pub(super) struct Workspace(Option<Textures>);

struct Textures {
    atlas: Atlas,
    /// For each level, its own sums and those of all coarser ones.
    gathered: Vec<Target>,
    /// The same for all but the finest, blurred; then a black pixel.
    blurred: Vec<Target>,
}

enum Atlas {
    Sprites(sprites::Atlas),
    Compute(compute::Atlas),
}

impl Workspace {
    fn fit(
        &mut self,
        gl: &Gl,
        path: DepositPath,
        levels: &[Level],
    ) -> Result<&mut Textures, RenderError> {
        let sizes = || levels.iter().map(|level| level.size);
        let fits = |kept: &Textures| kept.gathered.iter().map(|target| target.size).eq(sizes());
        if let Some(kept) = self.0.take().filter(fits) {
            return Ok(self.0.insert(kept));
        }
        let atlas = match path {
            DepositPath::Sprites => Atlas::Sprites(sprites::Atlas::new(gl, Level::atlas(levels))?),
            DepositPath::Compute => Atlas::Compute(compute::Atlas::new(gl, Level::atlas(levels))),
        };
        let target = |size| Target::new::<f32>(gl, size);
        let gathered = sizes().map(target).collect::<Result<_, _>>()?;
        let mut blurred: Vec<_> = sizes().skip(1).map(target).collect::<Result<_, _>>()?;
        blurred.push_mut(target(Size::new(1, 1))?).clear();
        Ok(self.0.insert(Textures { atlas, gathered, blurred }))
    }
}

pub(super) struct Deposit {
    gl: Gl,
    path: DepositPath,
    /// What stamps and what gathers, by the lines that define them. Each is compiled when first needed.
    programs: HashMap<String, (Program, Filter)>,
    blur: Filter,
    veiled_blur: Filter,
}

impl Deposit {
    pub fn new(gl: &Gl, path: DepositPath) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            path,
            programs: HashMap::new(),
            blur: Filter::new(gl, path, &[glsl!("blur")])?,
            veiled_blur: Filter::new(gl, path, &["#define VEILED\n", glsl!("blur")])?,
        })
    }

    /// Sums `points`, in their quanta.
    pub fn run(
        &mut self,
        points: &Batches,
        shading: Shading<'_>,
        view: &View<'_>,
        workspace: &mut Workspace,
        output: &Output<'_>,
    ) -> Result<(), RenderError> {
        let (name, channels, slices, depths) = match shading {
            Shading::All => ("ALL", points.channels, [0.0; 3], None),
            Shading::Depths => ("DEPTHS", 3, [0.0; 3], None),
            Shading::Slice { slices, depths } => ("SLICE", points.channels, slices, Some(depths)),
        };
        let defines = format!("#define SHADE_{name}\n#define CHANNELS {channels}\n");
        let (stamp, gather) = match self.programs.entry(defines) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let programs = compile(&self.gl, self.path, entry.key())?;
                entry.insert(programs)
            }
        };
        let levels = Level::all(view.picture, view.tile);
        let Textures { atlas, gathered, blurred } = workspace.fit(&self.gl, self.path, &levels)?;

        aim(stamp.select(&[]), view, &levels).set(&[("u_slices", Uniform::Triple(slices))]);
        let sums = match atlas {
            Atlas::Sprites(atlas) => {
                atlas.stamp(stamp, depths.as_slice(), &points.list)?;
                Some(&atlas.sums)
            }
            Atlas::Compute(atlas) => {
                atlas.stamp(stamp, depths.as_slice(), &points.list, channels)?;
                None
            }
        };

        for (index, level) in levels.iter().enumerate().rev() {
            let coarser = levels.get(index + 1).unwrap_or(level).corner;
            let shift = [0, 1].map(|axis| level.corner[axis] as f32 / 2.0 - coarser[axis] as f32);
            let uniforms =
                [("u_place", Uniform::IntegerPair(level.place)), ("u_shift", Uniform::Pair(shift))];
            let inputs: Vec<_> = [&blurred[index]].into_iter().chain(sums).collect();
            gather.apply(&inputs, &uniforms, &gathered[index], Blend::Replace);
            if index > 0 {
                let uniforms =
                    [("u_border", Uniform::Float(0.0)), ("u_weight", Uniform::Float(1.0))];
                self.blur.apply(
                    &[&gathered[index]],
                    &uniforms,
                    &blurred[index - 1],
                    Blend::Replace,
                );
            }
        }
        let uniforms = [
            ("u_border", Uniform::Float(BORDER as f32)),
            ("u_weight", Uniform::Float(output.weight)),
            ("u_extinction", Uniform::Triple(output.veil.map_or([0.0; 3], |veil| veil.1))),
        ];
        let (blur, inputs) = match output.veil {
            Some((dust, _)) => (&self.veiled_blur, &[&gathered[0], dust][..]),
            None => (&self.blur, &[&gathered[0]][..]),
        };
        blur.apply(inputs, &uniforms, output.target, output.blend);
        Ok(())
    }
}

fn compile(gl: &Gl, path: DepositPath, defines: &str) -> Result<(Program, Filter), RenderError> {
    let shading = [defines, glsl!("shading")].concat();
    let (stamp, reader) = match path {
        DepositPath::Sprites => (sprites::program(gl, &shading)?, sprites::READER),
        DepositPath::Compute => (compute::program(gl, &shading)?, compute::READER),
    };
    Ok((stamp, Filter::new(gl, path, &[defines, reader, glsl!("gather")])?))
}

/// Sets the uniforms by which `shading.glsl` places a point.
fn aim<'a>(stamp: &'a Program, view: &View<'_>, levels: &[Level]) -> &'a Program {
    let &View { camera, origin, picture, .. } = view;
    let rotation = camera.rotation().into_inner();
    let (scale, width) = (origin.width / camera.width, picture.width as f32);
    let shift = rotation * ((origin.centre - camera.centre) / camera.width);
    let inverse_distance = match camera.projection {
        Projection::Orthographic => 0.0,
        Projection::Perspective => Camera::EYE_DISTANCE.recip() as f32,
    };
    let bounds: Vec<_> = levels.iter().map(Level::bounds).collect();
    let middles: Vec<_> = levels
        .iter()
        .map(|Level { place, corner, .. }| [place[0] - corner[0], place[1] - corner[1], 0, 0])
        .collect();
    stamp.set(&[
        ("u_rotation", Uniform::Matrix((rotation * scale).cast().into())),
        ("u_shift", Uniform::Triple(shift.cast().into())),
        ("u_scale", Uniform::Float(scale as f32)),
        ("u_inverse_distance", Uniform::Float(inverse_distance)),
        ("u_picture", Uniform::Pair([width, picture.height as f32])),
        ("u_seeing", Uniform::Float(view.seeing.min(1e6) * width)),
        ("u_top_level", Uniform::Integer(levels.len() as i32 - 1)),
        ("u_bounds", Uniform::IntegerQuads(&bounds)),
        ("u_middles", Uniform::IntegerQuads(&middles)),
    ])
}
