//! The stages in order: upload, deposit, dust, glow, tone. The OpenGL state is already the renderer's.

use super::{
    DepositPath,
    deposit::{Card, Processor},
    field::FieldLight,
    filter::Stage,
    finish::{Finish, Screen, glow_source},
    gl::{self, Gl, SavedState},
    light::{Light, Scene, Slices, Sum},
};
use crate::{
    Camera, Colour, Image, Layers, PointRenderer, Points, RenderError, RenderSettings, Size, Tile,
    Uploaded, fields::Usage,
};

pub(crate) struct Pipeline {
    gl: Gl,
    pub(super) light: Box<dyn Light>,
    /// It is made when the first field is drawn. A field needs shaders, even from a software driver.
    field: Option<FieldLight>,
    field_stage: Stage,
    finish: Finish,
    /// Whether `finish` holds the glow of the last scene.
    has_glow: bool,
    #[cfg(feature = "headless")]
    picture: Option<gl::Target>,
}

impl Pipeline {
    pub(super) fn new(gl: &Gl, path: DepositPath) -> Result<Self, RenderError> {
        let stage = if path == DepositPath::Compute { Stage::Compute } else { Stage::Fragment };
        let light: Box<dyn Light> = match path {
            DepositPath::Processor => Box::new(Slices::new(Processor::new(gl))),
            DepositPath::Sprites | DepositPath::Compute => {
                Box::new(Slices::new(Card::new(gl, stage)?))
            }
        };
        let computes = path != DepositPath::Sprites && gl::has_compute(gl);
        Ok(Self {
            gl: gl.clone(),
            light,
            field: None,
            field_stage: if computes { Stage::Compute } else { Stage::Fragment },
            finish: Finish::new(gl, stage)?,
            has_glow: false,
            #[cfg(feature = "headless")]
            picture: None,
        })
    }

    pub(super) fn free_dropped_uploads(&mut self) {
        self.light.free_dropped();
    }

    pub fn upload(
        &mut self,
        layers: &[Points<'_>],
        near: &Camera,
    ) -> Result<Uploaded, RenderError> {
        near.check()?;
        self.light.upload(layers, near, true)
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
        size.check(PointRenderer::MAX_POSTER_SIDE)?;
        self.has_glow = false;
        let points = match layers {
            Layers::Field(sample) => return self.field()?.begin(sample, camera, settings, size),
            Layers::Borrowed(layers) => self.light.upload(layers, camera, false)?,
            Layers::Uploaded(points) if points.suits(camera) => points.clone(),
            Layers::Uploaded(_) => return Err(RenderError::CameraTooFar),
        };
        self.field.iter_mut().for_each(FieldLight::release);
        let scene = Scene { points, camera: *camera, settings: *settings, size, is_field: false };
        self.light.survey(&scene).map(|()| scene)
    }

    pub fn field(&mut self) -> Result<&mut FieldLight, RenderError> {
        let kept = self.field.take();
        Ok(self.field.insert(kept.map_or_else(|| FieldLight::new(&self.gl, self.field_stage), Ok)?))
    }

    pub fn usage(&self) -> Usage {
        self.field.as_ref().map(FieldLight::usage).unwrap_or_default()
    }

    /// The light in each pixel of a tile.
    pub fn measure(&mut self, scene: &Scene, tile: Tile) -> Result<Image<Colour>, RenderError> {
        self.check_tile(scene, tile)?;
        if scene.is_field {
            self.field()?.measure(scene, tile)
        } else {
            self.light.measure(scene, tile)
        }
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
        let summer: &mut dyn Sum = match &mut self.field {
            Some(field) if scene.is_field => field,
            _ => &mut *self.light,
        };
        if lacks_glow && !is_its_own_source {
            self.finish.take_glow(scene, summer.sum(scene, source, Tile::whole(source))?)?;
        }
        let light = summer.sum(scene, scene.size, tile)?;
        if lacks_glow && is_its_own_source {
            self.finish.take_glow(scene, light)?;
        }
        self.has_glow = true;
        bind_screen();
        self.finish.show(scene, tile, light, screen)
    }

    /// Refuses a tile outside its picture, or whose atlas the driver could not hold.
    fn check_tile(&self, scene: &Scene, tile: Tile) -> Result<(), RenderError> {
        let texture = gl::limit(&self.gl, glow::MAX_TEXTURE_SIZE) as u32;
        tile.size.check(PointRenderer::MAX_SIDE.min(texture / 2))?;
        let is_within = tile.x.saturating_add(tile.size.width) <= scene.size.width
            && tile.y.saturating_add(tile.size.height) <= scene.size.height;
        is_within.then_some(()).ok_or(RenderError::TileOutside { tile, picture: scene.size })
    }
}
