//! Sums a field at one atomic addition a point, where stamps take up to 54.
//!
//! Three families of light and one of dust each have two planes of one channel: a shard for what is in
//! front of the dust, and a shard for what is behind it. The field colours them once they are merged.

use super::feed::{Feed, Share};
use crate::{
    RenderError, Size, Tile,
    fields::{FAMILIES, SLOTS},
    renderer::{
        deposit::{Pyramid, aim, compute::GROUP_THREADS, levels::Level},
        filter::{Filter, Stage},
        gl::{self, Blend, Counters, Gl, Program, Target, Uniform},
        light::Scene,
        shaders::{self, glsl},
    },
};

/// The layers that are merged together: the light in front, the light behind, and the dust.
const MERGED: [[i32; 4]; 3] = [[0, 1, 2, -1], [4, 5, 6, -1], [3, 7, -1, -1]];
const PLANES: usize = 2 * FAMILIES;

pub struct Planes {
    gl: Gl,
    /// The feed's text, for which the shaders were made.
    text: String,
    /// How many blocks of identities each family has in a cycle.
    blocks: [u32; FAMILIES],
    /// One for each family, so that no thread goes through another's code.
    deposits: Vec<Program>,
    gather: Filter,
    blur: Filter,
    develop: Filter,
    room: Option<Room>,
}

/// What a tile is summed in.
struct Room {
    sums: Counters,
    atlas: Size,
    pyramid: Pyramid,
    merged: [Target; MERGED.len()],
    light: Target,
}

impl Room {
    fn new(gl: &Gl, levels: &[Level], tile: Size) -> Result<Self, RenderError> {
        let (atlas, target) = (Level::atlas(levels), || Target::new::<f32>(gl, tile));
        Ok(Self {
            sums: Counters::new(gl, atlas, PLANES)?,
            atlas,
            pyramid: Pyramid::new(gl, levels)?,
            merged: [target()?, target()?, target()?],
            light: target()?,
        })
    }
}

impl Planes {
    /// Compiles every shader, and takes no memory for pixels.
    pub fn new(gl: &Gl, text: &str, blocks: [u32; FAMILIES]) -> Result<Self, RenderError> {
        let cycle: u32 = blocks.iter().sum();
        let deposit = |family| {
            let defines = format!(
                "#define FAMILY {family}\n#define FAMILIES {FAMILIES}\n#define CYCLE_BLOCKS {cycle}u\n"
            );
            let parts = [&defines, glsl!("shading"), text, glsl!("planes"), glsl!("plane.comp")];
            Program::computing(gl, &shaders::computing(&parts))
        };
        let filter = |parts: &[&str]| Filter::new(gl, Stage::Compute, parts);
        Ok(Self {
            gl: gl.clone(),
            text: text.to_owned(),
            blocks,
            deposits: (0..FAMILIES).map(deposit).collect::<Result<_, _>>()?,
            gather: filter(&[glsl!("planes"), glsl!("gather")])?,
            blur: filter(&[glsl!("blur")])?,
            develop: filter(&[text, glsl!("develop")])?,
            room: None,
        })
    }

    pub fn are_for(&self, feed: &Feed) -> bool {
        self.text == feed.text
    }

    /// The quanta of light in each pixel of a `tile`, with the scene drawn at the size of `picture`.
    pub fn sum(
        &mut self,
        (feed, shares): (&Feed, &[Share]),
        scene: &Scene,
        picture: Size,
        tile: Tile,
    ) -> Result<&Target, RenderError> {
        let levels = Level::all(picture, tile);
        // The old room is given up only once there is a new one.
        if !self.room.as_ref().is_some_and(|room| room.pyramid.fits(&levels)) {
            self.room = Some(Room::new(&self.gl, &levels, tile.size)?);
        }
        let Room { sums, pyramid, merged, light, .. } = self.room.as_ref().expect("just made");
        let pixel = ("u_pixel", Uniform::Float((picture.width as f32).recip()));

        sums.bind_image();
        let view = scene.view(scene.settings.seeing, picture, tile);
        for (family, program) in self.deposits.iter().enumerate() {
            feed.bind(aim(program.select(&[]), &view, &levels));
            program.set(&[pixel]);
            self.deposit(family, feed, shares);
        }
        gl::finish_writes(&self.gl);

        for (layers, plane) in MERGED.iter().zip(merged) {
            self.gather.program().set(&[("u_layers", Uniform::IntegerQuads(&[*layers]))]);
            let finest = pyramid.merge(&levels, &self.gather, None, &self.blur);
            self.blur.apply(&[finest], &Pyramid::last_blur(1.0), plane, Blend::Replace);
        }

        let uniforms = [
            pixel,
            ("u_corner", Uniform::Pair(tile.corner_from_middle(picture))),
            ("u_extinction", Uniform::Triple(scene.settings.extinction.channels())),
            ("u_light_per_quantum", Uniform::Float(feed.sample.quantum() as f32)),
        ];
        feed.bind(self.develop.program());
        self.develop.apply(&merged.each_ref(), &uniforms, light, Blend::Replace);
        Ok(light)
    }

    /// Runs the program of a `family`, which is the current one, over every batch.
    fn deposit(&self, family: usize, feed: &Feed, shares: &[Share]) {
        let (program, own) = (&self.deposits[family], self.blocks[family]);
        let first: u32 = self.blocks[..family].iter().sum();
        let (cycle, slots) = (self.blocks.iter().sum::<u32>() * SLOTS, feed.sample.moment.slots);
        let selected = f64::from(feed.sample.count) * f64::from(slots) / f64::from(SLOTS);
        program.set(&[
            ("u_blocks", Uniform::IntegerPair([first as i32, own as i32])),
            ("u_light_per_point", Uniform::Float(selected.recip() as f32)),
        ]);
        for share in shares {
            share.bind_batch(program);
            let threads = (share.ids.len() as u32).div_ceil(cycle) * own * slots;
            program.dispatch([threads.div_ceil(GROUP_THREADS as u32), 1]);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.room.as_ref().map_or(0, |Room { atlas, pyramid, merged, light, .. }| {
            let targets: u64 = merged.iter().chain([light]).map(Target::bytes).sum();
            (atlas.area() * PLANES * size_of::<u32>()) as u64 + pyramid.bytes() + targets
        })
    }
}
