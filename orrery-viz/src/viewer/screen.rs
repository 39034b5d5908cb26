//! Draws a viewer in the current OpenGL context.
#![expect(unsafe_code, reason = "the OpenGL edge")]

use std::{ffi::c_void, sync::Arc, time::Duration};

use egui::FullOutput;
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::{
    Allowance, Governor, Grade, Limits, Viewer, Work,
    overlay::Overlay,
    timer::{Timer, Timing},
};
use crate::{DepositPath, Image, PointRenderer, RenderError, Size};

/// The seconds that a frame may take on a card, which leaves a margin at 60 a second, and without one.
const BUDGETS: [f64; 2] = [0.0145, 0.043];

/// Where a [`Show`](super::Show) draws. Its framebuffer is bound, with the viewport set.
pub struct Canvas<'a> {
    /// What it draws with.
    pub renderer: &'a mut PointRenderer,
    /// The viewport's pixels, which may be fewer than the window's.
    pub size: Size,
    /// How much it may draw.
    pub allowance: Allowance,
    gl: &'a glow::Context,
    texture: glow::Texture,
}

impl Canvas<'_> {
    /// The glow to draw with: the `grade`'s, unless the governor has dropped it.
    pub fn glow(&self, grade: &Grade) -> f32 {
        if self.allowance.has_glow || grade.is_glow_forced { grade.glow } else { 0.0 }
    }

    /// Shows an `image` of its own size.
    pub fn fill(&mut self, image: &Image) {
        let [width, height] = image.size().sides().map(|side| side as i32);
        let rows = image.pixels().rchunks(width.max(1) as usize);
        let bytes = Vec::from_iter(rows.flat_map(<[_]>::as_flattened).copied());
        // SAFETY: the context is current and owns the texture, and `bytes` fill the rectangle exactly.
        unsafe {
            let (kind, data) = (glow::TEXTURE_2D, PixelUnpackData::Slice(Some(&bytes)));
            self.gl.bind_texture(kind, Some(self.texture));
            self.gl.tex_sub_image_2d(
                kind,
                0,
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                data,
            );
        }
    }
}

/// All of a viewer that goes when its context does. Dropping it makes no call to the context.
pub struct Screen {
    gl: Arc<glow::Context>,
    timer: Timer<Drawn>,
    easel: Easel,
}

/// What is timed of a picture.
struct Drawn {
    allowance: Allowance,
    work: Work,
    /// Which governor allowed it, and for which of the viewer's shows.
    governor: usize,
    generation: u32,
}

struct Easel {
    renderer: PointRenderer,
    painter: egui_glow::Painter,
    overlay: Overlay,
    /// For points that are sent anew, and for those that are uploaded.
    governors: [Governor; 2],
    /// The share of the recent frames in which a card waited for the processor. In those, fewer pixels would
    /// have saved nothing.
    idleness: f64,
    /// That of the viewer's show, for which the governors were made.
    generation: u32,
    /// The last picture is kept, so that the panel can change without it being drawn again.
    framebuffer: glow::Framebuffer,
    texture: glow::Texture,
    drawn: Size,
}

impl Screen {
    /// Builds it in the current context, whose entry points `loader` finds by name.
    ///
    /// # Safety
    /// As for [`PointRenderer::new`].
    pub unsafe fn new(loader: impl Fn(&str) -> *const c_void) -> Result<Self, RenderError> {
        // SAFETY: the caller's promise.
        unsafe {
            let renderer = PointRenderer::new(&loader)?;
            #[allow(clippy::arc_with_non_send_sync, reason = "the painter asks for one")]
            let gl = Arc::new(glow::Context::from_loader_function(loader));
            let painter = egui_glow::Painter::new(gl.clone(), "", None, false);
            let timer = Timer::new(renderer.path() == DepositPath::Processor);
            let easel = Easel {
                painter: painter.map_err(|error| RenderError::Driver(error.to_string()))?,
                overlay: Overlay::default(),
                governors: governors(&renderer),
                idleness: 0.0,
                generation: 0,
                framebuffer: gl.create_framebuffer().map_err(RenderError::Driver)?,
                texture: gl.create_texture().map_err(RenderError::Driver)?,
                drawn: Size::new(0, 0),
                renderer,
            };
            Ok(Self { gl, timer, easel })
        }
    }

    /// The driver's name for what it draws with.
    pub fn device(&self) -> String {
        self.easel.renderer.device()
    }

    /// Draws the frame that [`Viewer::think`] gave as `output` into the bound framebuffer, and calls
    /// `present`. It gives how long to wait for input before the next frame; none if for ever.
    ///
    /// After [`RenderError::ContextLost`], call [`Viewer::forget_graphics`] and make a new screen.
    pub fn paint(
        &mut self,
        viewer: &mut Viewer,
        output: &mut FullOutput,
        present: impl FnOnce() -> Result<(), RenderError>,
    ) -> Result<Option<Duration>, RenderError> {
        let Self { gl, timer, easel } = self;
        let timed = timer.time(gl, || easel.paint(gl, viewer, output), present);
        output.textures_delta.clear();
        let timed = timed?.into_iter().filter(|(drawn, _)| drawn.generation == viewer.generation);
        for (Drawn { allowance, work, governor, .. }, Timing { seconds, is_card_idle }) in timed {
            easel.governors[governor].record(&allowance, &work, seconds);
            easel.idleness += 0.03 * (f64::from(is_card_idle) - easel.idleness);
            let shown = &mut viewer.status.seconds;
            *shown += (seconds - *shown) * if allowance.is_at_rest { 1.0 } else { 0.3 };
        }
        Ok(viewer.patience(output))
    }
}

fn governors(renderer: &PointRenderer) -> [Governor; 2] {
    [BUDGETS[usize::from(renderer.path() == DepositPath::Processor)]; 2].map(Governor::new)
}

impl Easel {
    /// Gives what is to be timed, if the picture was drawn.
    fn paint(
        &mut self,
        gl: &glow::Context,
        viewer: &mut Viewer,
        output: &mut FullOutput,
    ) -> Result<Option<Drawn>, RenderError> {
        let size = viewer.stage().size;
        // SAFETY: the context is current.
        let target = unsafe {
            gl.disable(glow::SCISSOR_TEST);
            gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING)
        };
        let done = self.draw(gl, viewer)?;
        let ([from_x, from_y], [x, y]) = (sides(self.drawn), sides(size));
        let filter = if self.drawn == size { glow::NEAREST } else { glow::LINEAR };
        // SAFETY: the context is current and owns both framebuffers.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, target);
            if self.drawn.area() == 0 {
                gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.0, 0.0, 1.0]);
            } else {
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
                gl.blit_framebuffer(
                    0,
                    0,
                    from_x,
                    from_y,
                    0,
                    0,
                    x,
                    y,
                    glow::COLOR_BUFFER_BIT,
                    filter,
                );
                viewer.offer_picture(|| read(gl, self.drawn));
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, target);
            }
        }
        self.overlay.paint(&mut self.painter, viewer.captions(), size);
        let (scale, shapes) = (output.pixels_per_point, std::mem::take(&mut output.shapes));
        let primitives = viewer.ui().tessellate(shapes, scale);
        let textures = &mut output.textures_delta;
        self.painter.paint_and_update_textures(size.sides(), scale, &primitives, textures);
        Ok(done)
    }

    fn draw(
        &mut self,
        gl: &glow::Context,
        viewer: &mut Viewer,
    ) -> Result<Option<Drawn>, RenderError> {
        let window = viewer.stage().size;
        let Some((show, is_at_rest)) = viewer.due().filter(|_| window.area() > 0) else {
            return Ok(None);
        };
        if std::mem::replace(&mut self.generation, viewer.generation) != viewer.generation {
            self.governors = governors(&self.renderer);
        }
        let (number, limits) = (usize::from(show.is_uploaded()), show.limits());
        let governor = &mut self.governors[number];
        let is_worth_it = self.idleness < 0.2 || governor.allowance(false).is_coarse;
        governor.limit(Limits { may_coarsen: limits.may_coarsen && is_worth_it, ..limits });
        let allowance = governor.allowance(is_at_rest);
        let size = if allowance.is_coarse { window.halved() } else { window };
        // SAFETY: the context is current and owns the objects, and no pixels are passed.
        unsafe {
            use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, RGBA, RGBA8, TEXTURE_2D, UNSIGNED_BYTE};
            gl.bind_framebuffer(FRAMEBUFFER, Some(self.framebuffer));
            if self.drawn != size {
                let ([x, y], none) = (sides(size), PixelUnpackData::Slice(None));
                gl.bind_texture(TEXTURE_2D, Some(self.texture));
                gl.tex_image_2d(TEXTURE_2D, 0, RGBA8 as i32, x, y, 0, RGBA, UNSIGNED_BYTE, none);
                gl.framebuffer_texture_2d(
                    FRAMEBUFFER,
                    COLOR_ATTACHMENT0,
                    TEXTURE_2D,
                    Some(self.texture),
                    0,
                );
                gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.0, 0.0, 1.0]);
            }
            gl.viewport(0, 0, size.width as i32, size.height as i32);
        }
        let (renderer, texture) = (&mut self.renderer, self.texture);
        let mut work = viewer.draw(&mut Canvas { renderer, size, allowance, gl, texture })?;
        work.is_transient |= std::mem::replace(&mut self.drawn, size) != size;
        Ok(Some(Drawn { allowance, work, governor: number, generation: self.generation }))
    }
}

fn sides(size: Size) -> [i32; 2] {
    size.sides().map(|side| side as i32)
}

/// The pixels of the framebuffer that is bound for reading.
fn read(gl: &glow::Context, size: Size) -> Image {
    let ([width, height], mut pixels) = (sides(size), vec![[0; 4]; size.area()]);
    let bytes = PixelPackData::Slice(Some(pixels.as_flattened_mut()));
    // SAFETY: the context is current, and this fills `bytes` exactly.
    unsafe { gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, bytes) };
    Image::from_bottom_up(size, pixels)
}
