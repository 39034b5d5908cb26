//! Where a card's shaders find their points.

use std::borrow::Cow;

use crate::renderer::{
    cloud::Batch,
    field::Share,
    filter::Stage,
    gl::{Buffer, Program, Uniform},
    shaders::glsl,
};

/// What stands behind the GLSL function `Point point_at(int index, int image)`.
pub enum Supply {
    Stored(Buffer),
    Computed(Share),
}

impl Batch<Supply> {
    /// The GLSL that defines `point_at` and, for sprites, `IMAGES`.
    pub fn glsl(&self, stage: Stage) -> Cow<'static, str> {
        match (&*self.numbers, stage) {
            (Supply::Computed(share), _) => share.glsl().into(),
            (_, Stage::Fragment) => concat!("#define IMAGES 1\n", glsl!("stored.vert")).into(),
            (_, Stage::Compute) => glsl!("stored.comp").into(),
        }
    }

    /// The number of points that each index stands for.
    pub fn images(&self) -> usize {
        match &*self.numbers {
            Supply::Stored(_) => 1,
            Supply::Computed(share) => share.images(),
        }
    }

    /// Offers all of its points to a compute `program`, which is the current one.
    pub fn feed_groups(&self, program: &Program) {
        program.set(&[("u_points", Uniform::Integer(self.count as i32))]);
        match &*self.numbers {
            Supply::Computed(share) => share.bind(program),
            Supply::Stored(buffer) => {
                let [x, y, z, size, red, green, blue] = self.starts.map(|start| start as i32);
                let starts = [[x, y, z, size], [red, green, blue, 0]];
                buffer.bind_storage();
                let slots = Uniform::Natural(self.slots);
                program.set(&[("u_starts", Uniform::IntegerQuads(&starts)), ("u_taken", slots)]);
            }
        }
    }

    /// Offers its points from the `first` onward to the current `program`, each for two quads.
    pub fn feed_quads(&self, program: &Program, first: usize) {
        program.set(&[("u_first_index", Uniform::Integer(first as i32))]);
        match &*self.numbers {
            Supply::Computed(share) => share.bind(program),
            Supply::Stored(buffer) => buffer.feed_attributes(&self.starts.map(|it| it + first), 2),
        }
    }
}
