//! Stamps points into an atlas of 64-bit integers with a compute shader. It needs OpenGL 4.3.

use super::{Supply, View, card::place};
use crate::renderer::{
    cloud::Batch,
    gl::{self, Counters, Gl, Program, Target},
    shaders::{self, glsl},
};
use crate::{RenderError, Size};

/// The threads of a work group, and the points that they stamp.
pub const GROUP_THREADS: usize = 256;
pub const GROUP_POINTS: usize = 2048;
/// The pixels that a work group sums in shared memory. Twice as many leave room for too few groups at once.
pub const CACHE_SLOTS: usize = 1024;

/// How the sums are read. That leaves them at zero, ready for the next picture.
pub(super) const READER: &str = glsl!("counters");

pub(super) fn program(gl: &Gl, shading: &str) -> Result<Program, RenderError> {
    Program::computing(gl, &shaders::computing(&[shading, READER, glsl!("stamp.comp")]))
}

pub(super) struct Atlas {
    gl: Gl,
    size: Size,
    /// A low and a high word for each channel.
    sums: Option<Counters>,
}

impl Atlas {
    pub fn new(gl: &Gl, size: Size) -> Self {
        Self { gl: gl.clone(), size, sums: None }
    }

    /// Adds `batches` to the sums, as `program` shades them from `inputs`.
    pub fn stamp(
        &mut self,
        program: &Program,
        inputs: &[&Target],
        batches: &[Batch<Supply>],
        view: &View,
        channels: usize,
    ) -> Result<(), RenderError> {
        let kept = self.sums.take().filter(|sums| sums.layers >= 2 * channels);
        let sums = kept.map_or_else(|| Counters::new(&self.gl, self.size, 2 * channels), Ok)?;
        self.sums.insert(sums).bind_image();
        program.select(inputs);
        for batch in batches {
            batch.feed_groups(place(program, &view.of(batch)));
            program.dispatch([batch.count.div_ceil(GROUP_POINTS) as u32, batch.images() as u32]);
        }
        gl::finish_writes(&self.gl);
        Ok(())
    }
}
