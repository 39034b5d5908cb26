//! Sums points into pixels. Each point is stamped, three pixels square, into the two levels of resolution
//! that suit its size; then the levels are blurred, enlarged and added.

mod card;
pub(super) mod compute;
pub(super) mod levels;
mod processor;
mod pyramid;
mod sprites;
mod supply;

use std::borrow::Cow;

use nalgebra::{Matrix3, Vector3};

pub(super) use self::{
    card::{Card, aim},
    processor::Processor,
    pyramid::Pyramid,
    supply::Supply,
};
use super::{
    cloud::{Batch, Batches},
    gl::{Blend, Target},
    packing::Batching,
};
use crate::{Camera, RenderError, Size, Tile, fields::SLOTS};

/// The nearest that a point is drawn to the eye, as a share of the centre's distance.
pub(super) const NEAR: f32 = 0.05;
/// The variance, in square pixels, of a stamp in the finest level once that is blurred.
pub(super) const LEAST_VARIANCE: f32 = 0.5;
/// Added to the sums of [`Shading::Depths`]. Where there is no dust, a trace is imagined about the centre.
pub(super) const TRACE_OF_DUST: [f32; 3] = [1e-6, 5e-7, 3e-7];
/// A variance of the dust's nearness that is smaller than this is lost in the rounding of f32.
pub(super) const THINNEST_DUST: f32 = 1e-6;

/// Somewhere that points can be kept and summed.
pub(super) trait Deposit {
    /// The numbers of a batch of points.
    type Numbers;
    /// A sum for each pixel.
    type Plane;
    /// What a tile is summed in, which is kept for the next one of its size.
    type Workspace: Default;

    fn batching(&self) -> Batching;

    fn keep(&self, numbers: Vec<f32>) -> Result<Self::Numbers, RenderError>;

    /// The plane in `slot`, made anew unless it already has this size.
    fn fit<'a>(
        &self,
        slot: &'a mut Option<Self::Plane>,
        size: Size,
    ) -> Result<&'a mut Self::Plane, RenderError>;

    /// Sums `points`, in their quanta.
    fn run(
        &mut self,
        points: &Batches<Self::Numbers>,
        shading: Shading<'_, Self::Plane>,
        view: &View,
        workspace: &mut Self::Workspace,
        output: Output<'_, Self::Plane>,
    ) -> Result<(), RenderError>;

    fn texture<'a>(&'a mut self, plane: &'a Self::Plane) -> Result<&'a Target, RenderError>;

    /// From the bottom row up.
    fn pixels(plane: &Self::Plane) -> Cow<'_, [[f32; 4]]>;
}

/// What is summed of each point.
pub(super) enum Shading<'a, Plane> {
    /// Its light, or its cross section.
    All,
    /// Its cross section times 1, its nearness and the square of that.
    Depths,
    /// The share of its light that falls to the middle one of three `slices`, each given by the part
    /// of the dust that is in front of it. `depths` has the sums of [`Self::Depths`].
    Slice { slices: [f32; 3], depths: &'a Plane },
}

impl<Plane> Shading<'_, Plane> {
    fn channels<Numbers>(&self, points: &Batches<Numbers>) -> usize {
        if matches!(self, Self::Depths) { 3 } else { points.channels }
    }
}

/// Which pixels are summed, and how points fall on them.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// These take a stored position to the camera's axes and widths.
    rotation: Matrix3<f32>,
    shift: Vector3<f32>,
    /// Takes a stored size to those widths.
    scale: f32,
    /// Of the eye. 0 is orthographic.
    inverse_distance: f32,
    /// In pixels.
    seeing: f32,
    picture: Size,
    tile: Tile,
}

impl View {
    /// `origin` is the camera that the points' coordinates refer to. `seeing` is a standard deviation
    /// that is added to every size, as a share of the picture's width.
    pub fn new(camera: &Camera, origin: &Camera, seeing: f32, picture: Size, tile: Tile) -> Self {
        let (rotation, scale) = (camera.rotation().into_inner(), origin.width / camera.width);
        Self {
            rotation: (rotation * scale).cast(),
            shift: (rotation * ((origin.centre - camera.centre) / camera.width)).cast(),
            scale: scale as f32,
            inverse_distance: camera.convergence() as f32,
            seeing: seeing.min(1e6) * picture.width as f32,
            picture,
            tile,
        }
    }

    /// How the points of one `batch` fall. Fewer are further apart, and must be spread further to merge.
    fn of<Numbers>(&self, batch: &Batch<Numbers>) -> Self {
        let spread = (SLOTS as f32 / batch.slots as f32).cbrt();
        let shift = self.shift + Vector3::z() * (batch.lift * self.scale);
        Self { shift, scale: self.scale * spread, ..*self }
    }
}

/// What becomes of the sums.
pub(super) struct Output<'a, Plane> {
    pub plane: &'a mut Plane,
    pub blend: Blend,
    pub weight: f32,
    /// The sums of dust over the same pixels, and the optical depth that one of those makes in each channel.
    pub veil: Option<(&'a Plane, [f32; 3])>,
}
