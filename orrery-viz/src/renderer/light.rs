//! The light that reaches each pixel through the dust.
//!
//! Light is summed in three slices of depth, and each is dimmed by the dust in front of it. The slices
//! follow the dust's own depth across the picture, so that three are enough for a thin, tilted disc.

use super::{
    DepositPath,
    cloud::Cloud,
    deposit::{Deposit, Output, Shading, View, Workspace},
    gl::{Blend, Gl, Target},
};
use crate::{Camera, RenderError, RenderSettings, Size, Tile};

/// The share of the dust that is in front of each slice, between two that no light falls to. Thick dust
/// shows only its near side, so the slices are closer there.
const SLICES: [f32; 5] = [-1.0, 0.0, 0.25, 1.0, 2.0];

/// The longer side of the map of the dust's depth, whatever the picture's size.
const DEPTH_MAP_SIDE: f64 = 256.0;
/// The blurs and weights of its two parts. The broad one serves large points that lie beside the dust.
const DEPTH_MAP_PARTS: [(f32, f32, Blend); 2] =
    [(0.004, 1.0, Blend::Replace), (0.125, 1e-3, Blend::Add)];

/// All that decides a picture.
pub(crate) struct Scene {
    pub(super) cloud: std::rc::Rc<Cloud>,
    pub(super) camera: Camera,
    pub(super) settings: RenderSettings,
    pub(super) size: Size,
}

impl Scene {
    /// What turns a sum of quanta, in a `picture` of any size, into a sum for a unit of area.
    pub(super) fn per_area(&self, quantum: f64, picture: Size) -> f64 {
        let pixel = self.camera.width / f64::from(picture.width);
        quantum / pixel / pixel
    }

    fn view(&self, picture: Size, tile: Tile) -> View<'_> {
        let (camera, origin) = (&self.camera, &self.cloud.origin);
        View { camera, origin, seeing: self.settings.seeing, picture, tile }
    }
}

pub(super) struct Light {
    gl: Gl,
    deposit: Deposit,
    workspace: Workspace,
    light: Option<Target>,
    dust: Option<Target>,
    depths_workspace: Workspace,
    /// The map of the last scene that was surveyed, if it had dust.
    depths: Option<Target>,
}

impl Light {
    pub fn new(gl: &Gl, path: DepositPath) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            deposit: Deposit::new(gl, path)?,
            workspace: Workspace::default(),
            light: None,
            dust: None,
            depths_workspace: Workspace::default(),
            depths: None,
        })
    }

    /// Finds how deep the dust lies across the whole picture. It comes before [`Self::sum`].
    pub fn survey(&mut self, scene: &Scene) -> Result<(), RenderError> {
        if scene.cloud.dust.list.is_empty() {
            (self.depths, self.dust) = (None, None);
            return Ok(());
        }
        let width = (DEPTH_MAP_SIDE * scene.size.aspect().min(1.0)).ceil();
        let height = (width / scene.size.aspect()).ceil().min(2.0 * DEPTH_MAP_SIDE);
        let size = Size::new(width as u32, height as u32);
        let target = Target::fit::<f32>(&mut self.depths, &self.gl, size)?;
        DEPTH_MAP_PARTS.into_iter().try_for_each(|(seeing, weight, blend)| {
            let view = View { seeing, ..scene.view(size, Tile::whole(size)) };
            let (dust, output) = (&scene.cloud.dust, Output { target, blend, weight, veil: None });
            self.deposit.run(dust, Shading::Depths, &view, &mut self.depths_workspace, &output)
        })
    }

    /// The quanta of light in each pixel of a `tile`, with the scene drawn at the size of `picture`.
    pub fn sum(
        &mut self,
        scene: &Scene,
        picture: Size,
        tile: Tile,
    ) -> Result<&Target, RenderError> {
        let (Cloud { light, dust, .. }, view) = (&*scene.cloud, scene.view(picture, tile));
        let mut run = |points, shading, target, blend, veil| {
            let output = Output { target, blend, weight: 1.0, veil };
            self.deposit.run(points, shading, &view, &mut self.workspace, &output)
        };
        let total = Target::fit::<f32>(&mut self.light, &self.gl, tile.size)?;
        let Some(depths) = &self.depths else {
            return run(light, Shading::All, total, Blend::Replace, None).map(|()| total);
        };
        let column = Target::fit::<f32>(&mut self.dust, &self.gl, tile.size)?;
        run(dust, Shading::All, column, Blend::Replace, None)?;
        let per_area = scene.per_area(dust.quantum, picture).min(f32::MAX.into());
        let mut blend = Blend::Replace;
        for &slices in SLICES.array_windows::<3>().rev() {
            let extinction = scene.settings.extinction * slices[1] * per_area as f32;
            let veil = Some((column, extinction.channels().map(|depth| depth.min(f32::MAX))));
            run(light, Shading::Slice { slices, depths }, total, blend, veil)?;
            blend = Blend::Add;
        }
        Ok(total)
    }
}
