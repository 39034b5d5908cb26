//! Sums points without the driver, for machines on which that is only software. It does what the shaders
//! do, stamp for stamp, about ten times as fast as they would there.

mod bands;
mod merge;
mod shading;

use std::borrow::Cow;

use self::{bands::Bands, shading::Shader};
use super::{Deposit, Output, Shading, View, levels::Level};
use crate::{
    RenderError, Size,
    renderer::{
        cloud::Batches,
        gl::{Gl, Target},
        packing::Batching,
    },
};

/// The points of a batch are sorted into bands together, which takes up to 48 bytes for each.
const BATCH: usize = 1 << 20;

pub struct Processor {
    gl: Gl,
    texture: Option<Target>,
}

impl Processor {
    pub fn new(gl: &Gl) -> Self {
        Self { gl: gl.clone(), texture: None }
    }
}

pub struct Plane {
    size: Size,
    /// As in a texture.
    pixels: Vec<[f32; 4]>,
}

#[derive(Default)]
pub struct Workspace {
    grey: Bands<1>,
    coloured: Bands<3>,
}

impl Deposit for Processor {
    type Numbers = Vec<f32>;
    type Plane = Plane;
    type Workspace = Workspace;

    fn batching(&self) -> Batching {
        Batching { capacity: BATCH, is_spatial: false }
    }

    fn keep(&self, numbers: Vec<f32>) -> Result<Vec<f32>, RenderError> {
        Ok(numbers)
    }

    fn fit<'a>(
        &self,
        slot: &'a mut Option<Plane>,
        size: Size,
    ) -> Result<&'a mut Plane, RenderError> {
        slot.take_if(|plane| plane.size != size);
        Ok(slot.get_or_insert_with(|| Plane { size, pixels: vec![[0.0; 4]; size.area()] }))
    }

    fn run(
        &mut self,
        points: &Batches<Vec<f32>>,
        shading: Shading<'_, Plane>,
        view: &View,
        workspace: &mut Workspace,
        output: Output<'_, Plane>,
    ) -> Result<(), RenderError> {
        let (channels, levels) = (shading.channels(points), Level::all(view.picture, view.tile));
        let shader = Shader { shading: &shading, view: *view, top_level: levels.len() as i32 - 1 };
        if channels == 1 {
            merge::merge(workspace.grey.stamp(&points.list, &shader, &levels), &levels, output);
        } else {
            merge::merge(workspace.coloured.stamp(&points.list, &shader, &levels), &levels, output);
        }
        Ok(())
    }

    fn texture<'a>(&'a mut self, plane: &'a Plane) -> Result<&'a Target, RenderError> {
        let target = Target::fit::<f32>(&mut self.texture, &self.gl, plane.size)?;
        target.write(&plane.pixels);
        Ok(target)
    }

    fn pixels(plane: &Plane) -> Cow<'_, [[f32; 4]]> {
        Cow::Borrowed(&plane.pixels)
    }
}
