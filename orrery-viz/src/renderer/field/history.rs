//! A short memory of the light, which calms a moving field's noise.

use std::{mem, rc::Rc};

use super::feed::Feed;
use crate::{
    RenderError,
    renderer::{
        filter::{Filter, Stage},
        gl::{Blend, Gl, Target, Uniform},
        shaders::glsl,
    },
};

pub struct History {
    gl: Gl,
    mix: Filter,
    /// The light that was last given, and room for the next.
    planes: [Option<Target>; 2],
    of: Option<Rc<Feed>>,
}

impl History {
    pub fn new(gl: &Gl, stage: Stage) -> Result<Self, RenderError> {
        let mix = Filter::new(gl, stage, &[glsl!("history")])?;
        Ok(Self { gl: gl.clone(), mix, planes: [None, None], of: None })
    }

    /// The `light` of a whole picture, mixed with that of the frames before unless it would leave ghosts.
    pub fn mix(&mut self, feed: &Rc<Feed>, light: &Target) -> Result<&Target, RenderError> {
        let before = self.of.take().filter(|before| continues(feed, before));
        let kept = before.as_ref().map_or(0.0, |_| feed.sample.moment.history);
        let scale = before.map_or(1.0, |it| it.sample.quantum() / feed.sample.quantum()) as f32;
        let [last, next] = &mut self.planes;
        mem::swap(last, next);
        let mixed = Target::fit::<f32>(last, &self.gl, light.size)?;
        let weights = [("u_weights", Uniform::Pair([1.0 - kept, kept * scale]))];
        self.mix.apply(&[light, next.as_ref().unwrap_or(light)], &weights, mixed, Blend::Replace);
        self.of = Some(feed.clone());
        Ok(mixed)
    }

    pub fn forget(&mut self) {
        (self.planes, self.of) = ([None, None], None);
    }

    pub fn bytes(&self) -> u64 {
        self.planes.iter().flatten().map(Target::bytes).sum()
    }
}

fn continues(now: &Feed, before: &Feed) -> bool {
    let view = |feed: &Feed| (feed.camera, feed.size, feed.sample.moment.pointer);
    now.sample.follows(&before.sample)
        && now.sample.moment.time > before.sample.moment.time
        && view(now) == view(before)
}
