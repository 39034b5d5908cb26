//! The light that reaches each pixel through the dust.
//!
//! Light is summed in three slices of depth, and each is dimmed by the dust in front of it. The slices
//! follow the dust's own depth across the picture, so that three are enough for a thin, tilted disc.

use std::rc::{Rc, Weak};

use rayon::prelude::*;

use super::{
    cloud::Cloud,
    deposit::{Deposit, Output, Shading, View},
    gl::{Blend, Target},
    packing::{Batching, Packer},
    slotted::Slotted,
};
use crate::{Camera, Colour, Image, Points, RenderError, RenderSettings, Size, Tile, Uploaded};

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
    pub(super) points: Uploaded,
    pub(super) camera: Camera,
    pub(super) settings: RenderSettings,
    pub(super) size: Size,
    pub(super) is_field: bool,
}

impl Scene {
    /// What turns a sum of quanta, in a `picture` of any size, into a sum for a unit of area.
    pub(super) fn per_area(&self, quantum: f64, picture: Size) -> f32 {
        let pixel = self.camera.width / f64::from(picture.width);
        ((quantum / pixel / pixel) as f32).min(f32::MAX)
    }

    pub(super) fn view(&self, seeing: f32, picture: Size, tile: Tile) -> View {
        View::new(&self.camera, &self.points.origin, seeing, picture, tile)
    }
}

/// Sums the light of a scene that has been begun.
pub(super) trait Sum {
    /// The quanta of light in each pixel of a `tile`, with the scene drawn at the size of `picture`.
    fn sum(&mut self, scene: &Scene, picture: Size, tile: Tile) -> Result<&Target, RenderError>;

    /// The light itself, at the scene's own size.
    fn measure(&mut self, scene: &Scene, tile: Tile) -> Result<Image<Colour>, RenderError>;
}

/// Keeps points and sums their light, on any path.
pub(super) trait Light: Sum + Slotted {
    /// Points that are `for_reuse` are worth putting in order.
    fn upload(
        &mut self,
        layers: &[Points<'_>],
        origin: &Camera,
        for_reuse: bool,
    ) -> Result<Uploaded, RenderError>;

    /// Frees the points whose handles have gone.
    fn free_dropped(&mut self);

    /// Finds how deep the dust lies across the whole picture. It comes before any sum.
    fn survey(&mut self, scene: &Scene) -> Result<(), RenderError>;
}

/// Points, and the handle that keeps them.
type Kept<Numbers> = (Weak<Camera>, Rc<Cloud<Numbers>>);

/// What the light is summed in. It is kept for the next tile of its size.
struct Sheets<D: Deposit> {
    workspace: D::Workspace,
    light: Option<D::Plane>,
    dust: Option<D::Plane>,
}

pub(super) struct Slices<D: Deposit> {
    pub deposit: D,
    clouds: Vec<Kept<D::Numbers>>,
    /// For pictures and for measurements, which a viewer takes in turn at different sizes.
    sheets: [Sheets<D>; 2],
    depths_workspace: D::Workspace,
    /// The map of the last scene that was surveyed, if it had dust.
    depths: Option<D::Plane>,
}

impl<D: Deposit> Slices<D> {
    pub fn new(deposit: D) -> Self {
        Self {
            deposit,
            clouds: Vec::new(),
            sheets: [(); 2].map(|()| Sheets {
                workspace: Default::default(),
                light: None,
                dust: None,
            }),
            depths_workspace: Default::default(),
            depths: None,
        }
    }

    /// Holds a `cloud` whose lengths refer to `origin`, for as long as the handle lasts.
    pub fn keep(&mut self, cloud: Cloud<D::Numbers>, origin: &Camera) -> Uploaded {
        let points = Uploaded { origin: Rc::new(*origin), quantum: cloud.light.quantum };
        self.clouds.push((Rc::downgrade(&points.origin), Rc::new(cloud)));
        points
    }

    /// The same, with more points. Those that are `for_reuse` are worth putting in order.
    pub fn keep_with(
        &mut self,
        mut cloud: Cloud<D::Numbers>,
        packers: &[Packer<'_>],
        origin: &Camera,
        for_reuse: bool,
    ) -> Result<Uploaded, RenderError> {
        let liked = self.deposit.batching();
        let batching = Batching { is_spatial: liked.is_spatial && for_reuse, ..liked };
        let mut parcels = packers.iter().flat_map(|packer| packer.parcels(batching));
        parcels.try_for_each(|parcel| cloud.add(&self.deposit, parcel))?;
        Ok(self.keep(cloud, origin))
    }

    pub fn cloud(&self, points: &Uploaded) -> Result<Rc<Cloud<D::Numbers>>, RenderError> {
        let handle = Rc::downgrade(&points.origin);
        let found = self.clouds.iter().find(|(other, _)| other.ptr_eq(&handle));
        found.map(|(_, cloud)| cloud.clone()).ok_or(RenderError::OtherRenderer)
    }

    /// Gives the deposit back with its plane, which may need it to be read.
    fn compose(
        &mut self,
        scene: &Scene,
        picture: Size,
        tile: Tile,
        is_measured: bool,
    ) -> Result<(&mut D, &D::Plane), RenderError> {
        let Cloud { light, dust } = &*self.cloud(&scene.points)?;
        let view = scene.view(scene.settings.seeing, picture, tile);
        let (deposit, sheets) = (&mut self.deposit, &mut self.sheets[usize::from(is_measured)]);
        let workspace = &mut sheets.workspace;
        let whole = |plane| Output { plane, blend: Blend::Replace, weight: 1.0, veil: None };
        let total = deposit.fit(&mut sheets.light, tile.size)?;
        let Some(depths) = &self.depths else {
            deposit.run(light, Shading::All, &view, workspace, whole(total))?;
            return Ok((deposit, total));
        };
        let column = deposit.fit(&mut sheets.dust, tile.size)?;
        deposit.run(dust, Shading::All, &view, workspace, whole(column))?;
        let mut blend = Blend::Replace;
        for &slices in SLICES.array_windows::<3>().rev() {
            let extinction =
                scene.settings.extinction * slices[1] * scene.per_area(dust.quantum, picture);
            let extinction = extinction.channels().map(|depth| depth.min(f32::MAX));
            let veil = (slices[1] > 0.0).then_some((&*column, extinction));
            let output = Output { plane: total, blend, weight: 1.0, veil };
            deposit.run(light, Shading::Slice { slices, depths }, &view, workspace, output)?;
            blend = Blend::Add;
        }
        Ok((deposit, total))
    }
}

impl<D: Deposit> Light for Slices<D> {
    fn upload(
        &mut self,
        layers: &[Points<'_>],
        origin: &Camera,
        for_reuse: bool,
    ) -> Result<Uploaded, RenderError> {
        self.keep_with(Cloud::empty(), &Packer::all(layers, origin)?, origin, for_reuse)
    }

    fn free_dropped(&mut self) {
        self.clouds.retain(|(handle, _)| handle.strong_count() > 0);
    }

    fn survey(&mut self, scene: &Scene) -> Result<(), RenderError> {
        let dust = &self.cloud(&scene.points)?.dust;
        if dust.list.is_empty() {
            self.depths = None;
            self.sheets.iter_mut().for_each(|sheets| sheets.dust = None);
            return Ok(());
        }
        let width = (DEPTH_MAP_SIDE * scene.size.aspect().min(1.0)).ceil();
        let height = (width / scene.size.aspect()).ceil().min(2.0 * DEPTH_MAP_SIDE);
        let size = Size::new(width as u32, height as u32);
        let plane = self.deposit.fit(&mut self.depths, size)?;
        DEPTH_MAP_PARTS.into_iter().try_for_each(|(seeing, weight, blend)| {
            let view = scene.view(seeing, size, Tile::whole(size));
            let output = Output { plane, blend, weight, veil: None };
            self.deposit.run(dust, Shading::Depths, &view, &mut self.depths_workspace, output)
        })
    }
}

impl<D: Deposit> Sum for Slices<D> {
    fn sum(&mut self, scene: &Scene, picture: Size, tile: Tile) -> Result<&Target, RenderError> {
        let (deposit, plane) = self.compose(scene, picture, tile, false)?;
        deposit.texture(plane)
    }

    fn measure(&mut self, scene: &Scene, tile: Tile) -> Result<Image<Colour>, RenderError> {
        let quanta = D::pixels(self.compose(scene, scene.size, tile, true)?.1);
        Ok(colours(&quanta, scene.points.quantum, tile.size))
    }
}

/// The light that `quanta` stand for, which are from the bottom row up.
pub(super) fn colours(quanta: &[[f32; 4]], quantum: f64, size: Size) -> Image<Colour> {
    let (width, light) = (size.width as usize, |quanta: f32| (f64::from(quanta) * quantum) as f32);
    let mut pixels = vec![Colour::BLACK; quanta.len()];
    pixels.par_chunks_mut(width).zip(quanta.par_rchunks(width)).for_each(|(row, quanta)| {
        for (pixel, &[red, green, blue, _]) in row.iter_mut().zip(quanta) {
            *pixel = Colour::new(light(red), light(green), light(blue));
        }
    });
    Image::from_top_down(size, pixels)
}
