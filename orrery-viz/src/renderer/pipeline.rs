//! The stages in order: upload, deposit, dust, glow, tone. The OpenGL state is already the renderer's.

use std::rc::{Rc, Weak};

use super::{
    DepositPath,
    cloud::{Cloud, Order},
    finish::{Finish, Screen, glow_source},
    gl::{self, Gl, SavedState},
    light::{Light, Scene},
};
use crate::{
    Camera, Colour, Image, Layers, PointRenderer, Points, RenderError, RenderSettings, Size, Tile,
    Uploaded, error::require,
};

pub(crate) struct Pipeline {
    gl: Gl,
    path: DepositPath,
    light: Light,
    finish: Finish,
    /// Each is freed once its handle has gone.
    uploads: Vec<(Weak<Camera>, Rc<Cloud>)>,
    /// Whether `finish` holds the glow of the last scene.
    has_glow: bool,
    #[cfg(feature = "headless")]
    picture: Option<gl::Target>,
}

impl Pipeline {
    pub(super) fn new(gl: &Gl, path: DepositPath) -> Result<Self, RenderError> {
        Ok(Self {
            gl: gl.clone(),
            path,
            light: Light::new(gl, path)?,
            finish: Finish::new(gl, path)?,
            uploads: Vec::new(),
            has_glow: false,
            #[cfg(feature = "headless")]
            picture: None,
        })
    }

    pub(super) fn free_dropped_uploads(&mut self) {
        self.uploads.retain(|(handle, _)| handle.strong_count() > 0);
    }

    pub fn upload(
        &mut self,
        layers: &[Points<'_>],
        near: &Camera,
    ) -> Result<Uploaded, RenderError> {
        near.check()?;
        let cloud = Cloud::new(&self.gl, self.path, layers, near, Order::Spatial)?;
        let origin = Rc::new(*near);
        self.uploads.push((Rc::downgrade(&origin), Rc::new(cloud)));
        Ok(Uploaded { origin })
    }

    /// Begins a picture. Its tiles can be drawn until another is begun.
    pub fn begin(
        &mut self,
        layers: Layers<'_>,
        camera: &Camera,
        settings: &RenderSettings,
        size: Size,
    ) -> Result<Scene, RenderError> {
        camera.check()?;
        settings.check()?;
        check_size(size, PointRenderer::MAX_POSTER_SIDE)?;
        let cloud = match layers {
            Layers::Borrowed(layers) => {
                Rc::new(Cloud::new(&self.gl, self.path, layers, camera, Order::AsGiven)?)
            }
            Layers::Uploaded(points) => self.find(points, camera)?,
        };
        let scene = Scene { cloud, camera: *camera, settings: *settings, size };
        self.has_glow = false;
        self.light.survey(&scene).map(|()| scene)
    }

    fn find(&self, points: &Uploaded, camera: &Camera) -> Result<Rc<Cloud>, RenderError> {
        let handle = Rc::downgrade(&points.origin);
        let (_, cloud) = (self.uploads.iter().find(|(other, _)| other.ptr_eq(&handle)))
            .ok_or(RenderError::OtherRenderer)?;
        points.suits(camera).then(|| cloud.clone()).ok_or(RenderError::CameraTooFar)
    }

    /// The light in each pixel of a tile.
    pub fn measure(&mut self, scene: &Scene, tile: Tile) -> Result<Image<Colour>, RenderError> {
        self.check_tile(scene, tile)?;
        let quanta = self.light.sum(scene, scene.size, tile)?.read::<f32>();
        let light = |quanta: f32| (f64::from(quanta) * scene.cloud.light.quantum) as f32;
        let colour =
            |[red, green, blue, _]: [f32; 4]| Colour::new(light(red), light(green), light(blue));
        let rows = quanta.rchunks_exact(tile.size.width as usize);
        let mut pixels = Vec::with_capacity(quanta.len());
        rows.for_each(|row| pixels.extend(row.iter().copied().map(colour)));
        Ok(Image::from_top_down(tile.size, pixels))
    }

    /// Draws a tile where the `caller` was drawing.
    pub(super) fn present(
        &mut self,
        scene: &Scene,
        tile: Tile,
        caller: &SavedState,
    ) -> Result<(), RenderError> {
        let screen = Screen { corner: caller.viewport_origin(), steps: u8::MAX.into() };
        self.show(scene, tile, &screen, || caller.bind_target())
    }

    /// The finished pixels of a tile.
    #[cfg(feature = "headless")]
    pub fn picture<T: gl::Channel>(
        &mut self,
        scene: &Scene,
        tile: Tile,
    ) -> Result<Image<[T; 4]>, RenderError> {
        self.check_tile(scene, tile)?;
        let mut kept = self.picture.take();
        let target = gl::Target::fit::<T>(&mut kept, &self.gl, tile.size)?;
        let screen = Screen { corner: [0, 0], steps: 256f32.powi(size_of::<T>() as i32) - 1.0 };
        self.show(scene, tile, &screen, || target.bind())?;
        let image = Image::from_bottom_up(tile.size, target.read());
        self.picture = kept;
        Ok(image)
    }

    fn show(
        &mut self,
        scene: &Scene,
        tile: Tile,
        screen: &Screen,
        bind_screen: impl FnOnce(),
    ) -> Result<(), RenderError> {
        self.check_tile(scene, tile)?;
        let source = glow_source(scene.size);
        let lacks_glow = scene.settings.glow > 0.0 && !self.has_glow;
        let is_its_own_source = (tile.size, scene.size) == (source, source);
        if lacks_glow && !is_its_own_source {
            self.finish.take_glow(scene, self.light.sum(scene, source, Tile::whole(source))?)?;
        }
        let light = self.light.sum(scene, scene.size, tile)?;
        if lacks_glow && is_its_own_source {
            self.finish.take_glow(scene, light)?;
        }
        self.has_glow = true;
        bind_screen();
        self.finish.show(scene, tile, light, screen);
        Ok(())
    }

    /// Refuses a tile outside its picture, or whose atlas the driver could not hold.
    fn check_tile(&self, scene: &Scene, tile: Tile) -> Result<(), RenderError> {
        let texture = gl::limit(&self.gl, glow::MAX_TEXTURE_SIZE) as u32;
        check_size(tile.size, PointRenderer::MAX_SIDE.min(texture / 2))?;
        let is_within = tile.x.saturating_add(tile.size.width) <= scene.size.width
            && tile.y.saturating_add(tile.size.height) <= scene.size.height;
        is_within.then_some(()).ok_or(RenderError::TileOutside { tile, picture: scene.size })
    }
}

fn check_size(size: Size, longest: u32) -> Result<(), RenderError> {
    require("the number of pixels", size.area() as f64, size.area() > 0, "positive")?;
    if size.width.max(size.height) > longest {
        return Err(RenderError::TooLarge(size, longest));
    }
    Ok(())
}
