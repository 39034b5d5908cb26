//! The compute stage: four bytes for each identity, brought to the present in every frame.

use std::rc::Rc;

use super::feed::{BATCH_IDS, Feed, Share};
use crate::{
    RenderError,
    renderer::{
        deposit::compute::GROUP_THREADS,
        gl::{self, Buffer, Gl, Program, Uniform},
        shaders::{self, Variants, glsl},
    },
};

const BATCH_BYTES: usize = BATCH_IDS as usize * size_of::<u32>();

pub struct States {
    gl: Gl,
    programs: Variants<Program>,
    /// One for each batch. They start with any bits.
    buffers: Vec<Rc<Buffer>>,
}

impl States {
    pub fn new(gl: &Gl) -> Self {
        Self { gl: gl.clone(), programs: Variants::new(), buffers: Vec::new() }
    }

    /// Advances every identity, of which the first `kept` have a state that is a frame old.
    ///
    /// The code is compiled before any memory is taken. If there is not enough, nothing changes.
    pub fn advance(&mut self, feed: &Rc<Feed>, kept: u32) -> Result<Vec<Share>, RenderError> {
        let program = self.programs.get(feed.text.clone(), |text| {
            Program::computing(&self.gl, &shaders::computing(&[text, glsl!("advance.comp")]))
        })?;
        let batches = feed.sample.count.div_ceil(BATCH_IDS) as usize;
        let more = (self.buffers.len()..batches).map(|_| Buffer::reserve(&self.gl, BATCH_BYTES));
        let more: Vec<_> = more.collect::<Result<_, _>>()?;
        self.buffers.extend(more.into_iter().map(Rc::new));
        self.buffers.truncate(batches);

        let shares = feed.shares(feed.sample.count, &self.buffers);
        program.select(&[]);
        for share in &shares {
            share.bind(program);
            program.set(&[("u_kept", Uniform::Natural(kept.saturating_sub(share.ids.start)))]);
            program.dispatch([share.ids.len().div_ceil(GROUP_THREADS) as u32, 1]);
        }
        gl::finish_writes(&self.gl);
        Ok(shares)
    }

    pub fn free(&mut self) {
        self.buffers.clear();
    }

    pub fn bytes(&self) -> u64 {
        (self.buffers.len() * BATCH_BYTES) as u64
    }
}
