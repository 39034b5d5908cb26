//! Drawing with no window and no display. Each system has its own way to a context.
#![expect(unsafe_code, reason = "the OpenGL edge")]

#[cfg_attr(target_os = "macos", path = "headless/cgl.rs")]
#[cfg_attr(windows, path = "headless/wgl.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "headless/egl.rs")]
mod context;

use std::{
    ffi::{CString, c_void},
    ops::Range,
    ptr,
};

use self::context::Context;
use crate::{
    Camera, Colour, DepositPath, Image, Layers, PointRenderer, Points, RenderError, RenderSettings,
    Size, Tile, Uploaded,
    fields::{Probed, Sample, Usage},
    renderer::{Pipeline, Scene},
};

/// A [`PointRenderer`] with an OpenGL context of its own: points in, pixels out.
///
/// It uses a GPU if there is one, and otherwise Mesa's software driver. Each call makes its context the
/// current one of this thread.
///
/// ```
/// use orrery_core::{Vec3Array, Vector3};
/// use orrery_viz::{Camera, Colour, Headless, Points, RenderSettings, Size};
///
/// let positions = Vec3Array::from_iter([Vector3::zeros()]);
/// let star = Points::new(positions.span(), &[Colour::WHITE]).with_sizes(&[0.1]);
/// let camera = Camera::new([0.0, 0.0, 0.0], 4.0);
/// let image = Headless::new()?.draw(&[star], &camera, &RenderSettings::default(), Size::new(64, 64))?;
/// assert!(image.at(32, 32)[0] > 200);
/// # Ok::<(), orrery_viz::RenderError>(())
/// ```
pub struct Headless {
    renderer: PointRenderer,
    device: String,
    context: Context,
}

impl Headless {
    /// Opens the first device that gives OpenGL 3.3, trying GPUs before software, and takes the fastest
    /// path for it.
    pub fn new() -> Result<Self, RenderError> {
        Self::build(None)
    }

    /// As [`new`](Self::new), on the path of the caller's choice.
    pub fn with_path(path: DepositPath) -> Result<Self, RenderError> {
        Self::build(Some(path))
    }

    fn build(path: Option<DepositPath>) -> Result<Self, RenderError> {
        let context = Context::open()?;
        // SAFETY: the context is current, and every method makes it so before it uses the renderer.
        let renderer = unsafe { PointRenderer::build(|name| entry_point(&context, name), path) }?;
        Ok(Self { device: renderer.device(), renderer, context })
    }

    /// How it sums light.
    pub fn path(&self) -> DepositPath {
        self.renderer.path()
    }

    /// The driver's name for what it draws with.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The address of an OpenGL function, for drawing of the caller's own in this context.
    pub fn entry_point(&self, name: &str) -> *const c_void {
        entry_point(&self.context, name)
    }

    /// Keeps points on the card, as [`PointRenderer::upload`] does.
    pub fn upload(
        &mut self,
        layers: &[Points<'_>],
        near: &Camera,
    ) -> Result<Uploaded, RenderError> {
        self.work(|pipeline| pipeline.upload(layers, near))
    }

    /// The finished picture, as [`PointRenderer::draw`] makes it.
    pub fn draw<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image, RenderError> {
        self.poster(layers, camera, settings, size)?.draw(Tile::whole(size))
    }

    /// The same with 16 bits a channel.
    pub fn draw_deep<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image<[u16; 4]>, RenderError> {
        self.poster(layers, camera, settings, size)?.draw_deep(Tile::whole(size))
    }

    /// The light in each pixel, as [`PointRenderer::measure`] finds it.
    pub fn measure<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Image<Colour>, RenderError> {
        self.poster(layers, camera, settings, size)?.measure(Tile::whole(size))
    }

    /// Begins a picture of up to 65,536 pixels a side, to be drawn in tiles.
    pub fn poster<'a>(
        &mut self,
        layers: impl Into<Layers<'a>>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Poster<'_>, RenderError> {
        let scene = self.work(|pipeline| pipeline.begin(layers.into(), camera, settings, size))?;
        Ok(Poster { headless: self, scene })
    }

    /// Brings a field to the `sample`'s moment, and reads back what its code gives for one `image` of
    /// those `ids` that it has. Pixels are those of a picture of 1920 by 1080.
    pub fn probe(
        &mut self,
        sample: &Sample,
        camera: &Camera,
        ids: Range<u32>,
        image: u32,
    ) -> Result<Vec<Probed>, RenderError> {
        self.work(|pipeline| {
            let (settings, size) = (RenderSettings::default(), Size::new(1920, 1080));
            pipeline.begin(sample.into(), camera, &settings, size)?;
            pipeline.field()?.probe(ids, image)
        })
    }

    /// What the last picture took, if it was of a field.
    pub fn usage(&self) -> Usage {
        self.renderer.usage()
    }

    fn work<T>(
        &mut self,
        job: impl FnOnce(&mut Pipeline) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        self.context.make_current()?;
        self.renderer.work(job)
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        if self.context.make_current().is_ok() {
            self.renderer.destroy();
            self.context.release();
        }
    }
}

/// A picture that is drawn a [`Tile`] at a time, in memory that depends on the tile's size and not the
/// picture's. Every tile is an exact crop of the whole, with its glow and its dither.
pub struct Poster<'a> {
    headless: &'a mut Headless,
    scene: Scene,
}

impl Poster<'_> {
    /// A tile of what [`Headless::draw`] gives.
    pub fn draw(&mut self, tile: Tile) -> Result<Image, RenderError> {
        self.headless.work(|pipeline| pipeline.picture(&self.scene, tile))
    }

    /// A tile of what [`Headless::draw_deep`] gives.
    pub fn draw_deep(&mut self, tile: Tile) -> Result<Image<[u16; 4]>, RenderError> {
        self.headless.work(|pipeline| pipeline.picture(&self.scene, tile))
    }

    /// A tile of what [`Headless::measure`] gives.
    pub fn measure(&mut self, tile: Tile) -> Result<Image<Colour>, RenderError> {
        self.headless.work(|pipeline| pipeline.measure(&self.scene, tile))
    }
}

fn entry_point(context: &Context, name: &str) -> *const c_void {
    CString::new(name).map_or(ptr::null(), |name| context.entry_point(&name))
}
